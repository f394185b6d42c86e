"""What a reader is asked and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from pincite.readers.window import Scaling

OnProgress = Callable[[int, int], None]  # (done, total)
Effort = Literal["off", "low", "medium", "high"]


@dataclass(frozen=True)
class Thinking:
    """How hard a reasoning model is asked to think, and the tokens that it may take for that on top of its reply."""

    effort: Effort = "off"
    tokens: int = 4_096

    def kept_free(self, window: int) -> int:
        """The part of a window that no prompt may fill."""
        return 0 if self.effort == "off" else min(self.tokens, window // 4)


@dataclass(frozen=True)
class Prompt:
    """Chat turns. The question ends the last one, so that all before it can come from a cache.

    With `choices`, the reply is held to one of them. With `schema`, a JSON Schema as JSON text, it is held to that
    where the reader can do so: the instructions describe the fields, and the caller parses and validates the reply.
    With `examples`, all before the request may be kept on disk, so it must hold nothing of a user's.
    """

    instructions: str
    request: str
    examples: tuple[tuple[str, str], ...] = ()
    choices: tuple[str, ...] = ()
    schema: str = ""

    def messages(self) -> list[dict[str, str]]:
        turns = [("system", self.instructions)]
        for request, reply in self.examples:
            turns += [("user", request), ("assistant", reply)]
        return [{"role": role, "content": text} for role, text in [*turns, ("user", self.request)]]


@dataclass(frozen=True)
class Usage:
    """`cached_tokens` are among the `prompt_tokens`. A sum keeps the wait of its first reading."""

    prompt_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0
    seconds_to_first_token: float | None = None
    output_seconds: float = 0.0  # After the first token. Replies that were decoded together share it out.
    requests: int = 0

    def __add__(self, later: "Usage") -> "Usage":
        return Usage(
            self.prompt_tokens + later.prompt_tokens,
            self.cached_tokens + later.cached_tokens,
            self.output_tokens + later.output_tokens,
            later.seconds_to_first_token if self.seconds_to_first_token is None else self.seconds_to_first_token,
            round(self.output_seconds + later.output_seconds, 3),
            self.requests + later.requests,
        )


@dataclass(frozen=True)
class Reading:
    """`finished` is false where the reply ran out of its allowance."""

    text: str
    finished: bool
    scaling: Scaling
    usage: Usage


class Reader(Protocol):
    @property
    def longest(self) -> int:
        """The most tokens that a prompt and its reply may have together."""

    def count(self, prompt: Prompt) -> int:
        """Prompt tokens, chat template included."""

    def read(self, prompts: Sequence[Prompt], allowance: int, on_progress: OnProgress | None = None) -> list[Reading]:
        """A reply to each prompt. What they share is read once. Raises Overflow and never cuts."""

    def odds(self, prompts: Sequence[Prompt], replies: Sequence[str]) -> list[list[float]]:
        """For each prompt, the probability that the reply starts as each of these does, in either case."""

    def cache_for(self, owner: str) -> None:
        """From now on, use nothing that was cached for another owner."""
