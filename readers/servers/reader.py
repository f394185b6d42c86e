"""A `Reader` on any kind of server. It budgets each prompt, and trusts no reply that it has not checked."""

import hashlib
import json
import math
import re
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TypeVar

from pincite.readers.callers import current_caller, interleaved
from pincite.readers.connection import ServerFailed
from pincite.readers.reading import OnProgress, Prompt, Reading, Thinking, Usage
from pincite.readers.servers import choices
from pincite.readers.servers.estimate import least_tokens
from pincite.readers.servers.repeats import Repeats
from pincite.readers.servers.server import Completion, Messages, Request, Server, understood
from pincite.readers.servers.thoughts import without_thoughts
from pincite.readers.slots import Slots
from pincite.readers.window import Overflow, Scaling

Result = TypeVar("Result")
CONCURRENCY = 8
_CONTROL_TOKEN = re.compile(r"<(?=[|｜]|/?[A-Za-z_]\w*>|<)|\[(?=/?[A-Z][A-Z_]+\])")
_FENCED = re.compile(r"```(?:json)?\s*(.*?)\s*```", re.DOTALL)
_OPENING_TOKENS = 12  # Enough of a reply to see how it starts.
_TEMPLATE_SLACK = 16  # Tokens by which a server's counting and reading may differ, over the chat template.
_MORE_ROOM = 3  # Times the allowance for thinking, on a reply's second try.
_SHARED_PREFIX = 6_000  # Characters. Past the instructions, so prompts that share so many share a document.
_GREETING = Prompt("Reply with one word.", "Say hello.")


class ServedReader:
    """Threads may share one. Between them, at most `concurrency` replies are asked for at a time."""

    def __init__(
        self, server: Server, window: int, concurrency: int = CONCURRENCY, thinking: Thinking | None = None
    ) -> None:
        self._server, self.kind, self.name, self._window = server, server.kind, server.name, window
        self._thinking = thinking or Thinking()
        self.longest = window - self._thinking.kept_free(window)
        self.concurrency = concurrency
        self.thinks: bool | None = None  # As its replies have shown, whatever it was asked for.
        self.slots = Slots(min(concurrency, server.slots or concurrency))
        self._repeats = Repeats()
        self._salt = ""
        self._gives_logprobs = False
        self._count = lru_cache(maxsize=4 * concurrency)(self._count_anew)  # A prompt is counted, and then read.

    def count(self, prompt: Prompt) -> int:
        return self._count(prompt, self._owner)

    def read(self, prompts: Sequence[Prompt], allowance: int, on_progress: OnProgress | None = None) -> list[Reading]:
        started, owner = time.perf_counter(), self._owner  # The owner may change while these wait their turn.
        return self._together(lambda prompt: self._read(prompt, allowance, owner, started), prompts, on_progress)

    def odds(self, prompts: Sequence[Prompt], replies: Sequence[str]) -> list[list[float]]:
        """Without log-probabilities, the reply that greedy decoding starts with gets probability 1."""
        owner = self._owner
        return self._together(lambda prompt: self._odds(replace(prompt, choices=()), replies, owner), prompts, None)

    def cache_for(self, owner: str) -> None:
        if owner != self._salt:
            self._count.cache_clear()
        self._salt = owner

    @property
    def _owner(self) -> str:
        owner = self._salt + current_caller().owner
        return owner and hashlib.sha256(owner.encode(errors="replace")).hexdigest()[:32]

    def _count_anew(self, prompt: Prompt, owner: str) -> int:
        with understood():
            return self._server.count(_messages(prompt, owner))

    def _read(self, prompt: Prompt, allowance: int, owner: str, started: float) -> Reading:
        completion = self._complete(prompt, choices.allowance(prompt.choices) if prompt.choices else allowance, owner)
        text, finished = completion.text.strip(), not completion.ran_out
        if prompt.schema and (fenced := _FENCED.fullmatch(text)):  # As from a server that applies no schema.
            text = fenced[1]
        if prompt.choices:
            if (choice := choices.chosen(text, prompt.choices)) is None:
                raise ServerFailed(f"it applies no schema, and its reply {text[:80]!r} is none of the choices")
            text, finished = choice, True
        usage = Usage(completion.prompt_tokens, completion.cached_tokens, completion.output_tokens, requests=1)
        if completion.is_repeat:
            usage = Usage()
        elif (first := completion.first_token_at) and (last := completion.last_token_at):
            usage = replace(
                usage, seconds_to_first_token=round(first - started, 3), output_seconds=round(last - first, 3)
            )
        return Reading(text, finished, Scaling("server", None, self._window), usage)

    def _odds(self, prompt: Prompt, replies: Sequence[str], owner: str) -> list[float]:
        completion = self._complete(prompt, 1 if self._gives_logprobs else _OPENING_TOKENS, owner, logprobs=True)
        if completion.thought or completion.text.startswith("\n") or not completion.first_logprobs:
            opening = choices.starts_with(completion.text, replies)
            return [float(reply == opening) for reply in replies]
        self._gives_logprobs = True
        beliefs = [(token.strip().lower(), math.exp(logprob)) for token, logprob in completion.first_logprobs]
        return [sum(p for token, p in beliefs if token and reply.lower().startswith(token)) for reply in replies]

    def _complete(self, prompt: Prompt, allowance: int, owner: str, logprobs: bool = False) -> Completion:
        """A reply that is not empty, and holds no thoughts. One that runs out while thinking is tried once more."""
        tokens = self._count(prompt, owner)
        self._require_room(tokens, allowance, self._server.has_tokenizer)  # vLLM would shorten the allowance silently.
        schema = choices.schema(prompt.choices) if prompt.choices else json.loads(prompt.schema or "null")
        request = Request(_messages(prompt, owner), tokens, allowance, owner, schema, logprobs)
        if self.thinks or self._thinking.effort != "off":
            request = self._with_room(request, self._thinking.tokens)
        completion = self._send(request)
        if self._ran_out_thinking(completion):
            roomier = self._with_room(request, _MORE_ROOM * self._thinking.tokens)
            if roomier.thinking_tokens > request.thinking_tokens:
                spent, completion = completion.output_tokens, self._send(request := roomier)
                completion = replace(completion, output_tokens=spent + completion.output_tokens)
            if self._ran_out_thinking(completion) and not (completion.thought and completion.text.strip()):
                raise ServerFailed(self._out_of_thinking(request))
        if not completion.text.strip():
            raise ServerFailed("its reply is empty")
        return completion

    def _with_room(self, request: Request, tokens: int) -> Request:
        return replace(request, thinking_tokens=max(min(tokens, self._window - request.tokens - request.allowance), 0))

    def _ran_out_thinking(self, completion: Completion) -> bool:
        if not completion.ran_out:
            return False
        if not completion.text.strip():
            return True
        if self.thinks is None:
            # Where the template opens the thoughts, those that are cut off have no tag. A whole reply shows one.
            greeting = Request(_messages(_GREETING, ""), self._count(_GREETING, ""), _OPENING_TOKENS)
            self.thinks = self._send(self._with_room(greeting, self._thinking.tokens)).thought or bool(self.thinks)
        return self.thinks

    def _out_of_thinking(self, request: Request) -> str:
        if request.thinking_tokens == _MORE_ROOM * self._thinking.tokens:
            advice = "raise thinking_tokens in pincite.toml, or lower thinking"
        elif self._thinking.effort == "off":
            advice = 'set thinking = "low" in pincite.toml, so that prompts leave room for it'
        else:
            advice = "give the server a longer window, or lower thinking in pincite.toml"
        return f"the model was still thinking after {request.most_output:,} tokens; {advice}"

    def _send(self, request: Request) -> Completion:
        return self._repeats.once(request, lambda: self._send_anew(request))

    def _send_anew(self, request: Request) -> Completion:
        """One request. The prompt must have been read whole, and the reply must have ended by itself or run out."""
        with self.slots.taken(_prefix_of(request.messages)), understood():
            completion = without_thoughts(self._server.complete(request))
        exact = self._server.has_tokenizer
        least = request.tokens - _TEMPLATE_SLACK if exact else least_tokens(request.messages)
        if 0 < completion.prompt_tokens < least:
            raise ServerFailed(f"it read only {completion.prompt_tokens:,} of at least {least:,} tokens in the prompt")
        if not exact:
            self._require_room(completion.prompt_tokens, request.allowance, exact=True)
        if completion.end == "content_filter" or (exact and not (completion.end == "stop" or completion.ran_out)):
            raise ServerFailed(f"it ended its reply early ({completion.end or 'no reason given'})")
        if not completion.end and completion.output_tokens >= request.most_output:
            completion = replace(completion, end="length")
        if completion.thought:
            self.thinks = True
        return completion

    def _require_room(self, tokens: int, allowance: int, exact: bool) -> None:
        if tokens + allowance > self._window:
            raise Overflow(
                f"the prompt {'has' if exact else 'is estimated at'} {tokens:,} tokens and the answer may take"
                f" {allowance:,}, but the server holds {self._window:,}"
            )

    def _together(
        self, ask: Callable[[Prompt], Result], prompts: Sequence[Prompt], on_progress: OnProgress | None
    ) -> list[Result]:
        if len(prompts) == 1:
            return [ask(prompts[0])]
        results = dict[int, Result]()
        streams = (zip([place], map(ask, [prompt]), strict=True) for place, prompt in enumerate(prompts))
        for place, result in interleaved(streams, self.concurrency, in_bulk=False):
            results[place] = result
            if on_progress:
                on_progress(len(results), len(prompts))
        return [results[place] for place in range(len(prompts))]


def _prefix_of(messages: Messages) -> int | None:
    text = "".join(message["content"] for message in messages)
    return hash(text[:_SHARED_PREFIX]) if len(text) > _SHARED_PREFIX else None


def _messages(prompt: Prompt, owner: str) -> Messages:
    if owner:  # Prompts that differ from their first words share no prefix, so no server can share their cache.
        prompt = replace(prompt, instructions=f"Session {owner}\n\n{prompt.instructions}")
    if prompt.choices:  # At the end, so that the material before it can still come from the server's cache.
        prompt = replace(prompt, request=f"{prompt.request}\n\n{choices.instruction(prompt.choices)}")
    # A server would obey "<|im_end|>" wherever it stood. With a space in it, it is only text.
    return [message | {"content": _CONTROL_TOKEN.sub(r"\g<0> ", message["content"])} for message in prompt.messages()]
