"""Ollama, through its own API. Its OpenAI-compatible one cuts long prompts silently."""

import threading
import time
from typing import Any

from pincite.readers.connection import Connection, ServerFailed
from pincite.readers.reading import Effort
from pincite.readers.servers.estimate import estimate_tokens
from pincite.readers.servers.server import (
    TOP_LOGPROBS,
    Completion,
    Messages,
    Request,
    choose_model,
    overflow_recognised,
    top_logprobs,
)
from pincite.readers.window import Overflow

_FIRST_CONTEXT = 8192


class Ollama:
    """Ollama sets aside memory for all of `num_ctx` and reloads the model when it changes.

    So the context starts small and doubles as prompts need, and never shrinks.
    """

    kind = "Ollama"
    has_tokenizer = False
    slots: int | None = None

    def __init__(
        self, connection: Connection, tags: list[dict[str, Any]], model: str | None, window: int | None, effort: Effort
    ) -> None:
        names = [tag["name"] for tag in tags]
        if model and f"{model}:latest" in names:
            model = f"{model}:latest"
        self._connection, self.name = connection, choose_model(names, model)
        details = tags[names.index(self.name)] | connection.call("/api/show", {"model": self.name})
        if host := details.get("remote_host"):
            raise ServerFailed(f"{self.name} is a cloud model, and Ollama would pass the documents on to {host}")
        facts = details.get("model_info") or {}
        lengths = [value for key, value in facts.items() if key.split(".")[1:] == ["context_length"]]
        if window:
            lengths.append(window)
        if not lengths:
            raise ServerFailed(f"it does not tell the window of {self.name}; give it with --server-window TOKENS")
        self.window = int(min(lengths))
        self._think = _think_value(details, effort)
        running = connection.probe("/api/ps").get("models") or ()
        loaded = [each.get("context_length", 0) for each in running if each.get("name") == self.name]
        self._context: int = min(max([_FIRST_CONTEXT, *loaded]), self.window)
        self._growing = threading.Lock()

    def count(self, messages: Messages) -> int:
        return estimate_tokens(messages)

    def complete(self, request: Request) -> Completion:
        needed = request.tokens + request.most_output
        while True:
            context = self._context_for(needed)
            try:
                with overflow_recognised():
                    return self._complete(request, context)
            except Overflow:  # The estimate fell short.
                if context >= self.window:
                    raise
                needed = context + 1

    def _context_for(self, tokens: int) -> int:
        with self._growing:
            while self._context < min(tokens, self.window):
                self._context = min(2 * self._context, self.window)
            return self._context

    def _complete(self, request: Request, context: int) -> Completion:
        options: dict[str, float] = {"num_ctx": context, "num_predict": request.most_output, "temperature": 0}
        options |= {"repeat_penalty": 1.0, "presence_penalty": 0, "frequency_penalty": 0}
        body: dict[str, Any] = {"model": self.name, "messages": request.messages, "options": options}
        body |= {"truncate": False, "shift": False, "think": self._think}
        if request.schema:
            body["format"] = request.schema
        if request.logprobs:
            body |= {"logprobs": True, "top_logprobs": TOP_LOGPROBS}
        events = self._connection.stream_lines("/api/chat", body)
        ended, last = time.perf_counter(), events[-1]
        if "error" in last:
            raise ServerFailed(f"it failed during a reply: {last['error']}")
        if (read := last.get("prompt_eval_count", 0)) + request.allowance > context:
            raise Overflow(
                f"the prompt has {read:,} tokens or more and the answer may take {request.allowance:,},"
                f" but the server holds {context:,}"
            )
        tokens = [token for event in events for token in event.get("logprobs") or ()]
        return Completion(
            text="".join(event["message"]["content"] for event in events),
            end=last.get("done_reason", ""),
            prompt_tokens=read,
            output_tokens=last.get("eval_count", 0),
            first_token_at=ended - last.get("eval_duration", 0) / 1e9,
            last_token_at=ended,
            first_logprobs=top_logprobs(tokens[0]) if tokens else (),
            thought=any(event["message"].get("thinking") for event in events),
        )


def _think_value(details: dict[str, Any], effort: Effort) -> bool | str:
    """Ollama refuses thinking from a model that cannot think, and ignores `false` for one that cannot stop."""
    if "thinking" not in (details.get("capabilities") or ()):
        return False
    is_gpt_oss = (details.get("details") or {}).get("family") in ("gptoss", "gpt-oss")
    # Only newer versions list a model's values.
    values = (details.get("thinking") or {}).get("values") or (["low", "medium", "high"] if is_gpt_oss else [False])
    if effort == "off":
        return "low" if False not in values and "low" in values else False
    return effort if effort in values else True
