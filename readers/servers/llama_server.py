"""llama.cpp's llama-server, with one model or as a router in front of several."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlencode

from pincite.readers.connection import Connection, ServerFailed
from pincite.readers.servers.chat_api import NO_THINKING, stream_completion
from pincite.readers.servers.server import Completion, Messages, Request, overflow_recognised

_CACHE_FULL = "Context size has been exceeded"


class LlamaServer:
    has_tokenizer = True

    def __init__(self, connection: Connection, name: str, router: bool) -> None:
        properties = connection.call(f"/props?{urlencode({'model': name})}" if router else "/props")
        self._connection, self.name = connection, name
        self.window = int(properties["default_generation_settings"]["n_ctx"])
        self.slots: int | None = properties.get("total_slots")
        self._last_owner = ""
        self._slots_share_window = False
        self._tokens_in_flight = 0
        self._freed = threading.Condition()

    def count(self, messages: Messages) -> int:
        rendered = self._connection.call("/apply-template", {"model": self.name, "messages": messages, **NO_THINKING})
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
        fresh = {"cache_prompt": False} if request.owner != self._last_owner else {}
        with self._room_for(request.tokens + request.allowance):
            completion = stream_completion(self._connection, self.name, request, repeat_penalty=1.0, **fresh)
        self._last_owner = request.owner
        return completion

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
