"""Any other server that offers OpenAI's chat completions, such as LM Studio, Azure or a firm's gateway."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from pincite.readers.connection import Connection, Refused, ServerFailed
from pincite.readers.reading import Effort
from pincite.readers.servers.chat_api import CHAT, completion_of, logprob_fields, schema_fields, template_fields
from pincite.readers.servers.estimate import estimate_tokens
from pincite.readers.servers.server import TOP_LOGPROBS, Completion, Messages, Request, overflow_recognised
from pincite.readers.window import Overflow

Fields = dict[str, Any]
_BAD_FIELD = (400, 422, 501)
_FORBIDDEN = 403  # OpenAI's status for log-probabilities from a reasoning model.
_JSON_MODE: Fields = {"response_format": {"type": "json_object"}}
# Azure's older versions give five.
_LOGPROB_WAYS: tuple[Fields, ...] = (logprob_fields(TOP_LOGPROBS), logprob_fields(5), {})
_PROBE_ALLOWANCES = (1, 16)  # Some hosts refuse an allowance below 16.


class OpenAICompatible:
    """What the server takes is learned from its refusals. Replies are not streamed: streams often lack usage."""

    kind = "OpenAI-compatible"
    has_tokenizer = False
    slots: int | None = None

    def __init__(
        self, connection: Connection, name: str | None, window: int, note: Callable[[str], None], effort: Effort = "off"
    ) -> None:
        self._connection, self._note = connection, note
        self._model = {"model": name} if name else {}
        self.name, self.window = name or "default", window
        self._dialects = _dialects(effort)
        self._first_way = {"schema": 0, "logprobs": 0}  # Of those to ask for each, the best that is not refused.
        self._takes_schemas = False
        self._proven = 0  # The server has read a prompt this long, by our estimate, without cutting it.
        self._proving = threading.Lock()
        self._unproven: dict[int, tuple[Request, int]] = {}  # By estimate, with the server's count.

    def count(self, messages: Messages) -> int:
        return estimate_tokens(messages)

    def complete(self, request: Request) -> Completion:
        completion = self._complete(request)
        if request.tokens > self._proven:
            self._unproven[request.tokens] = request, completion.prompt_tokens
            with self._proving:  # The longest prompt that waits here proves the others too.
                waiting, self._unproven = self._unproven, {}
                if (longest := max(waiting.copy(), default=0)) > max(self._proven, request.tokens):
                    with suppress(ServerFailed):  # That is for its own thread to report.
                        self._proven = self._prove_uncut(*waiting[longest])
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
        for allowance in _PROBE_ALLOWANCES:
            try:
                longer = self._in_its_dialect(Request(padded, request.tokens + words, allowance), {}).prompt_tokens
            except Overflow:  # It refuses what is too long, so it does not cut it.
                return self.window
            except Refused:
                continue
            if longer - read < words // 2:
                raise ServerFailed(
                    f"it cuts prompts at about {max(read, longer):,} tokens, although its window was given as"
                    f" {self.window:,}; raise its context length, or lower --server-window"
                )
            return request.tokens + words
        self._note("The server refuses the request that tests its window, so only a deep cut to a prompt is detected.")
        return self.window

    def _complete(self, request: Request) -> Completion:
        if request.schema:
            completion, way = self._first_accepted(request, "schema", (schema_fields(request.schema), _JSON_MODE, {}))
            self._takes_schemas |= way == 0
            if not self._takes_schemas:  # Otherwise it was this one schema that it refused.
                self._first_way["schema"] = way
        elif request.logprobs:
            completion, way = self._first_accepted(request, "logprobs", _LOGPROB_WAYS)
            if way > self._first_way["logprobs"] and not _LOGPROB_WAYS[way]:
                self._note("The server refuses log-probabilities, so the reader's first word is taken as its verdict.")
            self._first_way["logprobs"] = way
        else:
            completion = self._in_its_dialect(request, {})
        return completion

    def _first_accepted(self, request: Request, wanted: str, ways: tuple[Fields, ...]) -> tuple[Completion, int]:
        last = len(ways) - 1
        for way in range(self._first_way[wanted], last):
            try:
                return self._in_its_dialect(request, ways[way]), way
            except Refused as refusal:
                if refusal.status not in (*_BAD_FIELD, _FORBIDDEN):
                    raise
        return self._in_its_dialect(request, ways[last]), last

    def _in_its_dialect(self, request: Request, optional: Fields) -> Completion:
        refusals = []
        for allowance, fields in self._dialects:
            body = {**self._model, "messages": request.messages, allowance: request.most_output, **fields, **optional}
            try:
                with overflow_recognised():
                    reply = self._connection.call(CHAT, body)
            except Refused as refusal:
                if refusal.status not in _BAD_FIELD:
                    raise
                refusals.append(refusal)
                continue
            if reply.get("error"):
                raise ServerFailed(f"it failed during a reply: {reply['error']}")
            self._dialects = [(allowance, fields)]
            return completion_of(reply["choices"][:1], reply.get("usage") or {})
        hint = "" if self._model else "; if it needs a model's name, give --reader MODEL"
        raise Refused(f"{refusals[-1]}{hint}", refusals[-1].status)


def _dialects(effort: Effort) -> list[tuple[str, Fields]]:
    """What the allowance is called, and what else is sent. Strict servers refuse a field that they do not know."""
    asked: Fields = {} if effort == "off" else {"reasoning_effort": effort}
    greedy = asked | {"temperature": 0}
    return [
        ("max_tokens", greedy | template_fields(effort)),
        ("max_tokens", greedy),
        ("max_completion_tokens", greedy),
        ("max_completion_tokens", asked),
    ]
