"""A review: contracts by items, each cell with its evidence, flag and decision."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from pincite.pipeline.answer import Answer, Status
from pincite.pipeline.document import Citation
from pincite.pipeline.playbooks.flags import Flag, flag_for
from pincite.pipeline.playbooks.items import Item
from pincite.pipeline.playbooks.values import Value
from pincite.pipeline.review.decisions import Decision

_VERDICTS = {"accept": "Accepted", "correct": "Corrected", "reject": "Rejected", "missed": "Passage added"}
STATUS_WORDS = {
    "answered": "Answered",
    "not_found": "Not found",
    "needs_review": "Needs review",
    "conflict": "Conflict",
    "error": "Error",
}


@dataclass(frozen=True)
class Cell:
    """A standing decision takes the place of what was found. A stale one is kept beside it, and counts for nothing."""

    document: str
    item: str
    status: Status
    answer: str | None
    value: Value | None
    flag: Flag | None
    reason: str
    citations: tuple[Citation, ...]
    nearest: tuple[Citation, ...]
    warnings: tuple[str, ...]
    decision: Decision | None

    @classmethod
    def of(cls, document: str, item: Item, found: Answer, decision: Decision | None) -> "Cell":
        held = decision.as_answer() if decision and not decision.stale else found
        value = item.value_of(held)
        flag = flag_for(item, held.status, value)
        evidence = held.citations, held.nearest, found.warnings
        return cls(document, item.title, held.status, held.answer, value, flag, held.reason, *evidence, decision)

    @property
    def shown(self) -> str:
        """What a table prints."""
        return self.value.text if self.value else self.answer or STATUS_WORDS[self.status]

    @property
    def decided(self) -> str:
        if not (decision := self.decision):
            return ""
        said = f"{_VERDICTS[decision.verdict]} by {decision.by} on {decision.at[:10]}"
        said += f": {decision.note}" * bool(decision.note)
        return f"Stale, as the document or question has changed. {said}" if decision.stale else said

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class ReviewRow:
    """`cells` follow the review's items. One is None while it has not been worked out."""

    document: str
    amendments: tuple[str, ...]
    cells: tuple[Cell | None, ...]


@dataclass(frozen=True)
class Review:
    playbook: str
    items: tuple[Item, ...]
    rows: tuple[ReviewRow, ...]

    @property
    def cells(self) -> Iterator[Cell]:
        return (cell for row in self.rows for cell in row.cells if cell)

    @property
    def counts(self) -> Counter[str]:
        """Of each status, and of the cells that break a rule as `flagged`."""
        counts = Counter[str](cell.status for cell in self.cells)
        return counts + Counter("flagged" for cell in self.cells if cell.flag and cell.flag.level == "breach")
