"""A `Reader` on any kind of server. It budgets each prompt, and trusts no reply that it has not checked."""

import json
import math
import re
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import lru_cache
from typing import TypeVar

from pincite.readers.connection import ServerFailed
from pincite.readers.reading import OnProgress, Prompt, Reading, Usage
from pincite.readers.servers import choices
from pincite.readers.servers.estimate import least_tokens
from pincite.readers.servers.server import Completion, Messages, Request, Server, understood
from pincite.readers.turns import waiting
from pincite.readers.window import Overflow, Scaling

Result = TypeVar("Result")
CONCURRENCY = 8
_CONTROL_TOKEN = re.compile(r"<(?=[|｜]|/?[A-Za-z_]\w*>|<)|\[(?=/?[A-Z][A-Z_]+\])")
_THOUGHTS = re.compile(r".*?</think>|\s*<think>.*", re.DOTALL)  # Some templates hold the opening tag themselves.
_CUT_SHORT = ("length", "max_tokens", "model_length")
_OPENING_TOKENS = 12  # Enough of a reply to see how it starts.


class ServedReader:
    """Threads may share one. Between them, at most `concurrency` replies are asked for at a time."""

    def __init__(self, server: Server, longest: int, concurrency: int = CONCURRENCY) -> None:
        self._server, self.name, self.longest = server, server.name, longest
        self.concurrency = concurrency
        self._slots = threading.Semaphore(min(concurrency, server.slots or concurrency))
        self._owner = ""
        self._gives_logprobs = False
        self._count = lru_cache(maxsize=4 * concurrency)(self._count_anew)  # A prompt is counted, and then read.

    def count(self, prompt: Prompt) -> int:
        return self._count(prompt)

    def read(self, prompts: Sequence[Prompt], allowance: int, on_progress: OnProgress | None = None) -> list[Reading]:
        started, owner = time.perf_counter(), self._owner  # The owner may change while these wait their turn.
        return self._together(lambda prompt: self._read(prompt, allowance, owner, started), prompts, on_progress)

    def odds(self, prompts: Sequence[Prompt], replies: Sequence[str]) -> list[list[float]]:
        """Without log-probabilities, the reply that greedy decoding starts with gets probability 1."""
        owner = self._owner
        return self._together(lambda prompt: self._odds(replace(prompt, choices=()), replies, owner), prompts, None)

    def cache_for(self, owner: str) -> None:
        if owner != self._owner:
            self._count.cache_clear()
        self._owner = owner

    def _count_anew(self, prompt: Prompt) -> int:
        with understood():
            return self._server.count(_messages(prompt))

    def _read(self, prompt: Prompt, allowance: int, owner: str, started: float) -> Reading:
        completion = self._complete(prompt, choices.allowance(prompt.choices) if prompt.choices else allowance, owner)
        text = completion.text.strip()
        finished = completion.end not in _CUT_SHORT
        if prompt.choices:
            if (choice := choices.chosen(text, prompt.choices)) is None:
                raise ServerFailed(f"it applies no schema, and its reply {text[:80]!r} is none of the choices")
            text, finished = choice, True
        usage = Usage(completion.prompt_tokens, completion.cached_tokens, completion.output_tokens, requests=1)
        if (first := completion.first_token_at) and (last := completion.last_token_at):
            usage = replace(
                usage, seconds_to_first_token=round(first - started, 3), output_seconds=round(last - first, 3)
            )
        return Reading(text, finished, Scaling("server", None, self.longest), usage)

    def _odds(self, prompt: Prompt, replies: Sequence[str], owner: str) -> list[float]:
        completion = self._complete(prompt, 1 if self._gives_logprobs else _OPENING_TOKENS, owner, logprobs=True)
        if not completion.first_logprobs or completion.thought:
            opening = choices.starts_with(completion.text, replies)
            return [float(reply == opening) for reply in replies]
        self._gives_logprobs = True
        beliefs = [(token.strip().lower(), math.exp(logprob)) for token, logprob in completion.first_logprobs]
        return [sum(p for token, p in beliefs if token and reply.lower().startswith(token)) for reply in replies]

    def _complete(self, prompt: Prompt, allowance: int, owner: str, logprobs: bool = False) -> Completion:
        tokens, exact = self._count(prompt), self._server.has_tokenizer
        self._require_room(tokens, allowance, exact)  # vLLM would shorten the allowance silently.
        schema = choices.schema(prompt.choices) if prompt.choices else json.loads(prompt.schema or "null")
        request = Request(_messages(prompt), tokens, allowance, owner, schema, logprobs)
        with self._slots, understood():
            completion = self._server.complete(request)
        # Counting and reading may differ over a start token.
        least = tokens - 1 if exact else least_tokens(request.messages)
        if 0 < completion.prompt_tokens < least:
            raise ServerFailed(f"it read only {completion.prompt_tokens:,} of at least {least:,} tokens in the prompt")
        if not exact:
            self._require_room(completion.prompt_tokens, allowance, exact=True)
        if completion.end == "content_filter" or (exact and completion.end not in ("stop", *_CUT_SHORT)):
            raise ServerFailed(f"it ended its reply early ({completion.end or 'no reason given'})")
        if not completion.end and completion.output_tokens >= allowance:
            completion = replace(completion, end="length")
        return _without_thoughts(completion)

    def _require_room(self, tokens: int, allowance: int, exact: bool) -> None:
        if tokens + allowance > self.longest:
            raise Overflow(
                f"the prompt {'has' if exact else 'is estimated at'} {tokens:,} tokens and the answer may take"
                f" {allowance:,}, but the server holds {self.longest:,}"
            )

    def _together(
        self, ask: Callable[[Prompt], Result], prompts: Sequence[Prompt], on_progress: OnProgress | None
    ) -> list[Result]:
        """The first goes alone, so that the others find what they share in the server's prefix cache."""
        with waiting():
            results = list(map(ask, prompts[:1]))
        pool = ThreadPoolExecutor(self.concurrency)
        try:
            for future in [pool.submit(ask, prompt) for prompt in prompts[1:]]:
                with waiting():
                    results.append(future.result())
                if on_progress:
                    on_progress(len(results), len(prompts))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        return results


def _without_thoughts(completion: Completion) -> Completion:
    """Thinking is asked to be off, but not every server can turn it off."""
    if thoughts := _THOUGHTS.match(completion.text):
        completion = replace(completion, text=completion.text[thoughts.end() :], thought=True)
    if completion.thought and not completion.text.strip():
        raise ServerFailed("the model spent its allowance on thinking; turn that off there, or use an instruct model")
    return completion


def _messages(prompt: Prompt) -> Messages:
    if prompt.choices:  # At the end, so that the material before it can still come from the server's cache.
        prompt = replace(prompt, request=f"{prompt.request}\n\n{choices.instruction(prompt.choices)}")
    # A server would obey "<|im_end|>" wherever it stood. With a space in it, it is only text.
    return [message | {"content": _CONTROL_TOKEN.sub(r"\g<0> ", message["content"])} for message in prompt.messages()]
