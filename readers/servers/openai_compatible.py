"""Any other server that offers /v1/chat/completions, such as LM Studio or a firm's gateway."""

import threading
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from pincite.readers.connection import Connection, Refused, ServerFailed
from pincite.readers.servers.chat_api import CHAT, NO_THINKING, completion_of, optional_fields
from pincite.readers.servers.estimate import estimate_tokens
from pincite.readers.servers.server import Completion, Messages, Request, overflow_recognised

_BAD_FIELD = (400, 422, 501)
# What the allowance is called, and what else is sent. Strict servers refuse a field that they do not know.
_DIALECTS: tuple[tuple[str, dict[str, Any]], ...] = (
    ("max_tokens", {"temperature": 0, **NO_THINKING}),
    ("max_tokens", {"temperature": 0}),
    ("max_completion_tokens", {"temperature": 0}),
    ("max_completion_tokens", {}),
)


class OpenAICompatible:
    """What the server takes is learned from its refusals. Replies are not streamed: streams often lack usage."""

    has_tokenizer = False
    slots: int | None = None

    def __init__(self, connection: Connection, name: str | None, window: int, note: Callable[[str], None]) -> None:
        self._connection, self._note = connection, note
        self._model = {"model": name} if name else {}
        self.name, self.window = name or "default", window
        self._dialects = _DIALECTS
        self._refused_fields: set[str] = set()
        self._proven = 0  # The server has read a prompt this long, by our estimate, without cutting it.
        self._proving = threading.Lock()

    def count(self, messages: Messages) -> int:
        return estimate_tokens(messages)

    def complete(self, request: Request) -> Completion:
        completion = self._complete(request)
        with self._proving:
            if request.tokens > self._proven:
                self._proven = self._prove_uncut(request, completion.prompt_tokens)
        return completion

    def _prove_uncut(self, request: Request, read: int) -> int:
        """With no tokenizer, one count cannot show a cut. But a cut prompt's count stays put when the prompt grows."""
        if not read:
            self._note("The server reports no token counts, so a prompt that it cuts cannot be detected.")
            return self.window
        words = min(request.tokens // 4, self.window - max(request.tokens, read) - 1)
        if words < 2:
            return self._proven
        *earlier, last = request.messages
        padded = [*earlier, last | {"content": last["content"] + " the" * words}]
        longer = self._complete(Request(padded, request.tokens + words, 1)).prompt_tokens
        if longer - read < words // 2:
            raise ServerFailed(
                f"it cuts prompts at about {max(read, longer):,} tokens, although its window was given as"
                f" {self.window:,}; raise its context length, or lower --server-window"
            )
        return request.tokens + words

    def _complete(self, request: Request) -> Completion:
        optional = optional_fields(request)
        if optional and self._refused_fields.isdisjoint(optional):
            try:
                return self._in_its_dialect(request)
            except Refused as refusal:
                if refusal.status not in _BAD_FIELD:
                    raise
        completion = self._in_its_dialect(replace(request, schema=None, logprobs=False))
        self._refused_fields.update(optional)
        return completion

    def _in_its_dialect(self, request: Request) -> Completion:
        refusals = []
        for allowance, fields in self._dialects:
            body = {**self._model, "messages": request.messages, allowance: request.allowance, **fields}
            try:
                with overflow_recognised():
                    reply = self._connection.call(CHAT, body | optional_fields(request))
            except Refused as refusal:
                if refusal.status not in _BAD_FIELD:
                    raise
                refusals.append(refusal)
                continue
            if reply.get("error"):
                raise ServerFailed(f"it failed during a reply: {reply['error']}")
            self._dialects = ((allowance, fields),)
            return completion_of(reply["choices"][:1], reply.get("usage") or {})
        hint = "" if self._model else "; if it needs a model's name, give --reader MODEL"
        raise Refused(f"{refusals[-1]}{hint}", refusals[-1].status)
