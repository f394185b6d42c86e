"""Progress callbacks for long-running work."""

from collections.abc import Sequence

from pincite.pipeline.core.answer import Entry
from pincite.pipeline.documents.document import Citation


class Progress:
    """Every callback does nothing. Subclass it, and override the ones that you need."""

    def note(self, message: str) -> None:
        """Something that the user should read once, such as a download starting."""

    def advance(self, task: str, done: int, total: int) -> None:
        """`task` is over when `done` reaches `total`."""

    def stage(self, mode: str, why: str) -> None:
        """A question has gone into a mode."""

    def reading(self, passages: Sequence[Citation]) -> None:
        """What best matches a question, before a slow reader has read it."""

    def entered(self, entry: Entry) -> None:
        """A question's ledger has a new entry."""


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"
