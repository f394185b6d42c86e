"""All that is settled before the first step."""

from dataclasses import dataclass

from pincite.readers.window import Scaling

RULE = (
    "Of the checkpoints whose short tasks are within the tolerance, the one with the highest long accuracy is kept;"
    " of equals, the one with the lowest long loss."
)


@dataclass(frozen=True)
class Recipe:
    """Sequences have the lengths in `buckets`. In all but the shortest, positions skip across the scaled window.

    `texts` and `tokenizer` are digests; the second covers the chat template.
    """

    base: str
    revision: str | None
    tokenizer: str
    texts: str
    native: int
    target: int
    scaling: Scaling
    buckets: tuple[int, ...]
    budget: int
    tolerance: float
    seed: int
    evaluations: int = 4
    rank: int = 16
    learning_rate: float = 5e-4

    @property
    def steps(self) -> int:
        """Each reads at most the longest bucket's tokens."""
        return max(self.budget // self.buckets[-1], 1)

    def is_evaluated(self, step: int) -> bool:
        return step * self.evaluations // self.steps > (step - 1) * self.evaluations // self.steps
