"""A reader behind vLLM's or llama-server's OpenAI-compatible API."""

import json
import math
import re
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, TypeVar

from pincite.readers.connection import Connection, Missing, ServerFailed
from pincite.readers.reading import OnProgress, Prompt, Reading, Usage
from pincite.readers.window import Overflow, Scaling

Result = TypeVar("Result")
_CONCURRENT = 8
_WRAPPING_TOKENS = 16  # For {"answer": ""}, and the white space that a grammar allows around it.
_TEMPLATE = {"chat_template_kwargs": {"enable_thinking": False}}
# Left to itself, vLLM takes its sampling settings from the model.
_GREEDY = {"temperature": 0, "repetition_penalty": 1.0}
_CONTROL_TOKEN = re.compile(r"<(?=[|｜]|/?[A-Za-z_]\w*>|<)|\[(?=/?[A-Z][A-Z_]+\])")


class ServedReader:
    def __init__(self, connection: Connection, model: str | None = None) -> None:
        self._connection, self._owner, self._last_owner = connection, "", ""
        with _understood():
            cards = {card["id"]: card for card in connection.call("/v1/models")["data"]}
            if model is not None and model not in cards:
                raise ServerFailed(f"it serves {', '.join(cards)}, not {model}")
            self.name: str = model or next(iter(cards))
            self._vllm = bool(cards[self.name].get("max_model_len"))
            try:
                window = (
                    cards[self.name].get("max_model_len")
                    or connection.call("/props")["default_generation_settings"]["n_ctx"]
                )
            except Missing:
                raise ServerFailed(
                    "it does not tell its window, so it might cut prompts silently; use vLLM or llama-server"
                ) from None
        self.longest = int(window)

    def count(self, prompt: Prompt) -> int:
        return self._count(_messages(_in_json(prompt)))

    def read(self, prompts: Sequence[Prompt], allowance: int, on_progress: OnProgress | None = None) -> list[Reading]:
        started = time.perf_counter()
        return _together(lambda prompt: self._read(prompt, allowance, started), prompts, on_progress)

    def odds(self, prompts: Sequence[Prompt], replies: Sequence[str]) -> list[list[float]]:
        return _together(lambda prompt: self._odds(prompt, replies), prompts, None)

    def cache_for(self, owner: str) -> None:
        self._owner = owner

    def _count(self, messages: list[dict[str, str]]) -> int:
        body = {"model": self.name, "messages": messages, **_TEMPLATE}
        with _understood():
            if self._vllm:
                return int(self._connection.call("/tokenize", body)["count"])
            text = self._connection.call("/apply-template", body)["prompt"]
            return len(self._connection.call("/tokenize", {"content": text, "add_special": True})["tokens"])

    def _complete(self, prompt: Prompt, allowance: int, **fields: Any) -> tuple[list[tuple[float, Any]], Any]:
        """The streamed choices with their times, and the usage. vLLM would shorten the allowance silently."""
        messages = _messages(prompt)
        if (tokens := self._count(messages)) + allowance > self.longest:
            raise Overflow(
                f"the prompt has {tokens:,} tokens and the answer may take {allowance:,},"
                f" but the server holds {self.longest:,}"
            )
        body = {"model": self.name, "messages": messages, "max_completion_tokens": allowance, **_TEMPLATE, **_GREEDY}
        if self._owner != self._last_owner and not self._vllm:
            body["cache_prompt"] = False
        body |= {"cache_salt": self._owner} if self._owner and self._vllm else {}
        streaming = {"stream": True, "stream_options": {"include_usage": True}}
        events = self._connection.stream("/v1/chat/completions", body | streaming | fields)
        if failure := next((event["error"] for _, event in events if "error" in event), None):
            raise ServerFailed(f"it failed during a reply: {failure}")
        usage = [event["usage"] for _, event in events if event.get("usage")][-1]
        if usage["prompt_tokens"] < tokens - 1:  # Counting and reading may differ over a start token.
            raise ServerFailed(f"it read only {usage['prompt_tokens']:,} of the prompt's {tokens:,} tokens")
        self._last_owner = self._owner
        return [(when, choice) for when, event in events for choice in event["choices"]], usage

    def _read(self, prompt: Prompt, allowance: int, started: float) -> Reading:
        answer = {"type": "string"} | ({"enum": list(prompt.choices)} if prompt.choices else {})
        schema = {
            "type": "object",
            "properties": {"answer": answer},
            "required": ["answer"],
            "additionalProperties": False,
        }
        shape = {"type": "json_schema", "json_schema": {"name": "answer", "strict": True, "schema": schema}}
        allowance = max([allowance, *map(len, prompt.choices)]) + _WRAPPING_TOKENS
        with _understood():
            choices, usage = self._complete(_in_json(prompt), allowance, response_format=shape)
            if (end := choices[-1][1].get("finish_reason")) != "stop":
                raise ServerFailed(f"its reply was cut off ({end}) within {allowance} tokens; see answer_tokens")
            pieces = [(when, text) for when, choice in choices if (text := choice["delta"].get("content"))]
            text = json.loads("".join(text for _, text in pieces))["answer"]
            if prompt.choices and text not in prompt.choices:
                raise ServerFailed("its reply is none of the choices, so it does not apply the schema")
            cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
            times = round(pieces[0][0] - started, 3), round(choices[-1][0] - pieces[0][0], 3)
            used = Usage(usage["prompt_tokens"], cached, usage["completion_tokens"], *times)
            return Reading(text if prompt.choices else text.strip(), True, Scaling("server", None, self.longest), used)

    def _odds(self, prompt: Prompt, replies: Sequence[str]) -> list[float]:
        with _understood():
            choices, _ = self._complete(prompt, 1, logprobs=True, top_logprobs=20)
            first = next(choice["logprobs"]["content"][0] for _, choice in choices if choice.get("logprobs"))
            beliefs = [(each["token"].strip().lower(), math.exp(each["logprob"])) for each in first["top_logprobs"]]
        return [sum(p for token, p in beliefs if token and reply.lower().startswith(token)) for reply in replies]


@contextmanager
def _understood() -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, StopIteration) as error:
        raise ServerFailed(f"its reply does not have the form asked for ({type(error).__name__}: {error})") from error


def _together(
    ask: Callable[[Prompt], Result], prompts: Sequence[Prompt], on_progress: OnProgress | None
) -> list[Result]:
    """The first goes alone, so that the others find what they share in the server's prefix cache."""
    results = list(map(ask, prompts[:1]))
    with ThreadPoolExecutor(_CONCURRENT) as pool:
        for result in pool.map(ask, prompts[1:]):
            results.append(result)
            if on_progress:
                on_progress(len(results), len(prompts))
    return results


def _in_json(prompt: Prompt) -> Prompt:
    examples = tuple((request, json.dumps({"answer": reply}, ensure_ascii=False)) for request, reply in prompt.examples)
    return replace(
        prompt, instructions=f'{prompt.instructions} Reply in JSON, as {{"answer": "..."}}.', examples=examples
    )


def _messages(prompt: Prompt) -> list[dict[str, str]]:
    """A server would obey "<|im_end|>" wherever it stood. With a space in it, it is only text."""
    return [message | {"content": _CONTROL_TOKEN.sub(r"\g<0> ", message["content"])} for message in prompt.messages()]
