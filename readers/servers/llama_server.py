"""llama.cpp's llama-server, with one model or as a router in front of several."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlencode

from pincite.readers.connection import Connection, ServerFailed
from pincite.readers.reading import Effort
from pincite.readers.servers.chat_api import stream_completion, template_fields
from pincite.readers.servers.server import Completion, Messages, Request, overflow_recognised

_CACHE_FULL = "Context size has been exceeded"
_GPT_OSS_TOKEN = "<|channel|>"


class LlamaServer:
    kind = "llama-server"
    has_tokenizer = True

    def __init__(self, connection: Connection, name: str, router: bool, effort: Effort) -> None:
        properties = connection.call(f"/props?{urlencode({'model': name})}" if router else "/props")
        self._connection, self.name = connection, name
        self.window = int(properties["default_generation_settings"]["n_ctx"])
        self.slots: int | None = properties.get("total_slots")
        cannot_stop = _GPT_OSS_TOKEN in properties.get("chat_template", "")
        self._thinking = template_fields("low" if effort == "off" and cannot_stop else effort)
        self._slots_share_window = False
        self._tokens_in_flight = 0
        self._freed = threading.Condition()

    def count(self, messages: Messages) -> int:
        rendered = self._connection.call("/apply-template", {"model": self.name, "messages": messages} | self._thinking)
        body = {"model": self.name, "content": rendered["prompt"], "add_special": True}
        return len(self._connection.call("/tokenize", body)["tokens"])

    def complete(self, request: Request) -> Completion:
        with overflow_recognised():
            try:
                return self._complete(request)
            except ServerFailed as failure:
                if _CACHE_FULL not in str(failure):
                    raise
            # By default all slots share one window's memory. The server tells that only by failing them all.
            self._slots_share_window = True
            return self._complete(request)

    def _complete(self, request: Request) -> Completion:
        fields = self._thinking | {"repeat_penalty": 1.0}
        if request.owner:  # Under --cache-reuse it would also find another owner's text in the middle of a prompt.
            fields["n_cache_reuse"] = 0
        with self._room_for(request.tokens + request.most_output):
            return stream_completion(self._connection, self.name, request, fields)

    @contextmanager
    def _room_for(self, tokens: int) -> Iterator[None]:
        with self._freed:
            while self._slots_share_window and self._tokens_in_flight and self._tokens_in_flight + tokens > self.window:
                self._freed.wait()
            self._tokens_in_flight += tokens
        try:
            yield
        finally:
            with self._freed:
                self._tokens_in_flight -= tokens
                self._freed.notify_all()
