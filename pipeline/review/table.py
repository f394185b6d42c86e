"""A review: contracts by items, each cell with its evidence, flag and decision."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from pincite.pipeline.answer import Answer, Status
from pincite.pipeline.document import Citation
from pincite.pipeline.playbooks.flags import Flag, flag_for
from pincite.pipeline.playbooks.items import Item
from pincite.pipeline.playbooks.values import DIMENSIONS, Value
from pincite.pipeline.review.decisions import Decision

STATUS_WORDS = {
    "answered": "Answered",
    "not_found": "Not found",
    "needs_review": "Needs review",
    "conflict": "Conflict",
    "error": "Error",
}


@dataclass(frozen=True)
class Cell:
    """A standing decision takes the place of what was found. A stale one is kept beside it, and counts for nothing.

    `builds_on` are the earlier decisions that gave the same answer, such as the correction that was then accepted.
    `decided` says all of them in words, a line for each.
    """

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
    builds_on: tuple[Decision, ...] = ()
    decided: str = ""

    @classmethod
    def of(cls, document: str, item: Item, found: Answer | None, decisions: Sequence[Decision]) -> "Cell":
        """The last of the decisions stands, and builds on the others."""
        decision = decisions[-1] if decisions else None
        held = decision.as_answer() if decision and decision.is_shown else found or Answer()
        value, warnings = item.value_of(held), found.warnings if found else ()
        flag = flag_for(item, held.status, value)
        if decision and decision.to_confirm:
            flag = flag or Flag("check", "To be confirmed")
            warnings += (f'This was decided for the question "{decision.question}". Accept it to confirm it.',)
            if found and found.status != "error":
                warnings += (f"For the new question the review gives: {found.answer or STATUS_WORDS[found.status]}",)
        own_words = value is not None and value.type in (*DIMENSIONS, "text") and value.text != held.answer
        outcome = held.status, held.answer, value, flag, held.reason, held.citations, held.nearest, warnings
        return cls(document, item.title, *outcome, decision, tuple(decisions[:-1]), _in_words(decisions, own_words))

    @property
    def shown(self) -> str:
        """What a table prints."""
        return self.value.text if self.value else self.answer or STATUS_WORDS[self.status]

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


def _in_words(decisions: Sequence[Decision], own_words: bool) -> str:
    """With the answer wherever the cell does not show it as the reviewer gave it."""
    if not decisions:
        return ""
    first, last = decisions[0], decisions[-1]
    with_answer = not last.is_shown or (own_words and first.verdict != "accept")
    said = "\n".join(each.described(with_answer and each is first) for each in decisions)
    if last.to_confirm:
        return f"To be confirmed, as the question has changed. {said}"
    return f"Stale, as the document or the item has changed. {said}" if last.stale else said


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
    warnings: tuple[str, ...] = ()

    @property
    def cells(self) -> Iterator[Cell]:
        return (cell for row in self.rows for cell in row.cells if cell)

    @property
    def counts(self) -> Counter[str]:
        """Of each status, and of the cells that break a rule as `flagged`."""
        counts = Counter[str](cell.status for cell in self.cells)
        return counts + Counter("flagged" for cell in self.cells if cell.flag and cell.flag.level == "breach")
