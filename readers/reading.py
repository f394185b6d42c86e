"""What a reader is asked and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from pincite.readers.window import Scaling, Window

OnProgress = Callable[[int, int], None]  # (done, total)


@dataclass(frozen=True)
class Prompt:
    """Chat turns. The question ends the last one, so that all before it can come from a cache."""

    instructions: str
    request: str
    examples: tuple[tuple[str, str], ...] = ()

    def messages(self) -> list[dict[str, str]]:
        turns = [("system", self.instructions)]
        for request, reply in self.examples:
            turns += [("user", request), ("assistant", reply)]
        return [{"role": role, "content": text} for role, text in [*turns, ("user", self.request)]]


@dataclass(frozen=True)
class Usage:
    prompt_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0
    seconds_to_first_token: float = 0.0


@dataclass(frozen=True)
class Reading:
    """`finished` is false where the reply ran out of its allowance."""

    text: str
    finished: bool
    scaling: Scaling
    usage: Usage


class Reader(Protocol):
    @property
    def window(self) -> Window: ...

    def count(self, prompt: Prompt) -> int:
        """Prompt tokens, chat template included."""

    def read(
        self,
        prompt: Prompt,
        allowance: int,
        choices: Sequence[str] = (),
        on_progress: OnProgress | None = None,
    ) -> Reading:
        """The reply, which is one of `choices` if there are any. Raises Overflow and never cuts."""
