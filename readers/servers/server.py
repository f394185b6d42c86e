"""What each kind of server is asked and gives back."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol

from pincite.readers.connection import ServerFailed
from pincite.readers.window import Overflow

Messages = list[dict[str, str]]
TOP_LOGPROBS = 20  # The most that vLLM, Ollama and OpenAI's API give.
_TOO_LONG = re.compile(r"context[ _](length|size|window)|maximum (model )?length|prompt is too long", re.IGNORECASE)


@dataclass(frozen=True)
class Request:
    """`tokens` is what the server's `count` gave for the messages. `owner` is whose cache may be used."""

    messages: Messages
    tokens: int
    allowance: int
    owner: str = ""
    schema: dict[str, Any] | None = None
    logprobs: bool = False
    thinking_tokens: int = 0

    @property
    def most_output(self) -> int:
        """Servers have one limit for thoughts and reply together."""
        return self.allowance + self.thinking_tokens


@dataclass(frozen=True)
class Completion:
    """`end` is the finish reason. Times are on `time.perf_counter`. What the server did not say is 0, empty or None."""

    text: str
    end: str
    prompt_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0
    first_token_at: float | None = None
    last_token_at: float | None = None
    first_logprobs: tuple[tuple[str, float], ...] = ()
    thought: bool = False
    is_repeat: bool = False  # It was sent for an identical request, which bears its cost.

    @property
    def ran_out(self) -> bool:
        return self.end in ("length", "max_tokens", "model_length")


class Server(Protocol):
    kind: str
    name: str
    window: int
    has_tokenizer: bool
    slots: int | None  # How many requests it works on at once, where it tells.

    def count(self, messages: Messages) -> int:
        """Exact with a tokenizer, and otherwise an estimate with a margin."""

    def complete(self, request: Request) -> Completion:
        """A greedy reply. A schema or log-probabilities that the server cannot give are left out."""


def choose_model(served: Sequence[str], asked: str | None) -> str:
    if asked is not None:
        if asked not in served:
            raise ServerFailed(f"it serves {_listed(served)}, not {asked}")
        return asked
    readers = [name for name in served if "embed" not in name.lower()]
    if len(readers) != 1:
        raise ServerFailed(f"it serves {_listed(served)}; name the model to read with, as --reader MODEL")
    return readers[0]


def _listed(names: Sequence[str]) -> str:
    if len(names) > 12:
        return f"{', '.join(names[:10])} and {len(names) - 10} more"
    return ", ".join(names) or "no model"


def top_logprobs(first_token: dict[str, Any]) -> tuple[tuple[str, float], ...]:
    return tuple((each["token"], each["logprob"]) for each in first_token.get("top_logprobs") or ())


@contextmanager
def overflow_recognised() -> Iterator[None]:
    """Servers have no common code for a prompt that is too long, so it is told by its message."""
    try:
        yield
    except ServerFailed as failure:
        if _TOO_LONG.search(str(failure)):
            raise Overflow(f"the prompt does not fit the server's window ({failure})") from None
        raise


@contextmanager
def understood() -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise ServerFailed(f"its reply does not have the form asked for ({type(error).__name__}: {error})") from error
