"""A review: contracts by items, each cell with its evidence, flag and decision."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from pincite.pipeline.core.answer import Answer, Status, Term
from pincite.pipeline.documents.document import Citation
from pincite.pipeline.playbooks.flags import Flag, flag_for, for_our_side
from pincite.pipeline.playbooks.items import CARVE_OUT, WHO, Item
from pincite.pipeline.playbooks.sides import Sides
from pincite.pipeline.playbooks.values import DIMENSIONS, Value
from pincite.pipeline.quantities.discrepancies import find_discrepancies
from pincite.pipeline.review.decisions import Decision
from pincite.pipeline.review.stored_cells import Maker

STATUS_WORDS = {
    "answered": "Answered",
    "not_found": "Not found",
    "needs_review": "Needs review",
    "conflict": "Conflict",
    "error": "Error",
}
_IN_A_LINE, _OF_A_CARVE_OUT = 260, 380  # Characters of a quote.


def clipped(text: str, most: int = _IN_A_LINE) -> str:
    """With plain spacing, and "…" where it was cut."""
    plain = " ".join(text.split())
    if len(plain) <= most:
        return plain
    kept = plain[:most].rpartition(" ")[0] or plain[:most]
    return f"{kept} …”" if kept.count("“") > kept.count("”") else f"{kept} …"


@dataclass(frozen=True)
class Cell:
    """A standing decision takes the place of what was found. A stale one is kept beside it, and counts for nothing.

    `builds_on` are the earlier decisions that gave the same answer, such as the correction that was then accepted.
    `decided` says all of them in words, a line for each. `line` is what the contract provides, from its `terms` or in
    its own words. It is `unconfirmed` while only the scorer has seen it. `made_by` is of what was found.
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
    line: str = ""
    terms: tuple[Term, ...] = ()
    unconfirmed: bool = False
    made_by: Maker | None = None

    @classmethod
    def of(
        cls, document: str, item: Item, found: Answer | None, decisions: Sequence[Decision], sides: Sides | None = None
    ) -> "Cell":
        """The last of the decisions stands, and builds on the others."""
        decision = decisions[-1] if decisions else None
        held = _as_decided(decision, found) if decision and decision.is_shown else found or Answer()
        value, warnings = item.value_of(held), found.warnings if found else ()
        flag = flag_for(item, held.status, value)
        who = next((term.text for term in held.terms if term.name == WHO), None)
        if sides and (who or held is found):  # A reviewer who names no side leaves the rule as it is.
            flag = for_our_side(item, flag, sides.side_of(who) if who else None)
        if held is found and (clash := _discrepancy(held)):
            flag = flag or Flag("check", "Words and figures disagree", item.rule.severity)
            warnings += (f'Words and figures disagree in "{clash}"',)
        if decision and decision.to_confirm:
            flag = flag or Flag("check", "To be confirmed")
            warnings += (f'This was decided for the question "{decision.question}". Accept it to confirm it.',)
            if found and found.status != "error":
                warnings += (f"For the new question the review gives: {found.answer or STATUS_WORDS[found.status]}",)
        own_words = value is not None and value.type in (*DIMENSIONS, "text") and value.text != held.answer
        outcome = held.status, held.answer, value, flag, held.reason, held.citations, held.nearest, warnings
        decided = decision, tuple(decisions[:-1]), _in_words(decisions, own_words)
        return cls(document, item.title, *outcome, *decided, _line(item, held, value), held.terms, held.unconfirmed)

    @property
    def is_decided(self) -> bool:
        return self.decision is not None and self.decision.is_shown

    @property
    def is_settled(self) -> bool:
        """Whether nothing about it is left for a person to check."""
        open_question = (self.flag and self.flag.level == "check") or (self.decision and self.decision.stale)
        return self.status in ("answered", "not_found") and not open_question and not self.unconfirmed

    @property
    def is_breach(self) -> bool:
        return self.flag is not None and self.flag.level == "breach"

    @property
    def live_citations(self) -> tuple[Citation, ...]:
        return tuple(each for each in self.citations if not each.superseded)

    def field(self, name: str) -> str | None:
        return next((term.text for term in self.terms if term.name == name), None)

    @property
    def shown(self) -> str:
        """Its value alone."""
        return self.value.text if self.value else self.answer or STATUS_WORDS[self.status]

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


def _as_decided(decision: Decision, found: Answer | None) -> Answer:
    """What was read from the clause stays while the reviewer holds to the same answer and passages."""
    held = decision.as_answer()
    same = found and (found.answer, set(found.citations)) == (held.answer, set(held.citations))
    return replace(held, terms=found.terms) if found and same else held


def _discrepancy(answer: Answer) -> str | None:
    cited = (each.quote for each in answer.citations if not each.superseded)
    return next((each.said for quote in cited for each in find_discrepancies(quote)), None)


def _line(item: Item, answer: Answer, value: Value | None) -> str:
    """Terms stand in for a clause's words only where every field was read."""
    stated = [term for term in answer.terms if term.name not in (WHO, CARVE_OUT)]
    cited = best_sentence(stated[0].citations if stated and answer.answer else answer.citations)
    words = " ".join(word for each in cited for word in each.quote.split())
    if not answer.answer:
        status = STATUS_WORDS[answer.status]
        return f"{status}: “{clipped(words)}”" if words else status
    terms = {term.name: term.text for term in answer.terms}
    carve_out = terms.pop(CARVE_OUT, "")
    parts = [f"{name[0].upper()}{name[1:]}: {text}" for name, text in terms.items()]
    if answer.answer not in ("Yes", "No"):
        said = value.text if value and value.type not in ("clause", "yes/no") else answer.answer
        parts.insert(0, clipped(said))
    elif words and (not stated or len(terms) < len(item.fields) or words.lower().startswith("except")):
        parts.append(f"“{clipped(words.removesuffix(carve_out).rstrip(' ,;('))}”")
    if answer.answer == "No" or (answer.answer == "Yes" and item.type != "clause"):
        parts.insert(0, answer.answer)
    if carve_out:
        parts.append(f"Carve-out: “{clipped(carve_out, _OF_A_CARVE_OUT)}”")
    return "; ".join(parts)


def best_sentence(cited: Sequence[Citation]) -> Sequence[Citation]:
    """The first that is cited, with its item where it is only a lead-in."""
    count = next((count for count, each in enumerate(cited, 1) if not each.quote.rstrip().endswith(":")), len(cited))
    return cited[:count]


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
    """`cells` follow the review's items. One is None while it has not been worked out.

    `title`, `parties` and `date` are as the contract's first page gives them. `standing` says whether it is clean.
    """

    document: str
    amendments: tuple[str, ...]
    cells: tuple[Cell | None, ...]
    title: str | None = None
    parties: tuple[str, ...] = ()
    date: str | None = None
    warnings: tuple[str, ...] = ()
    standing: str = ""


def standing_of(cells: Sequence[Cell | None], warnings: Sequence[str]) -> str:
    """A row with anything unsettled is never "Clean"."""
    flagged = sum(cell.is_breach for cell in cells if cell)
    unsettled = len(warnings) + sum(not (cell and cell.is_settled) for cell in cells)
    counts = ((flagged, "flagged"), (unsettled, "to check"))
    return ", ".join(f"{count} {word}" for count, word in counts if count) or "Clean"


@dataclass(frozen=True)
class Review:
    playbook: str
    items: tuple[Item, ...]
    rows: tuple[ReviewRow, ...]
    warnings: tuple[str, ...] = ()
    party: tuple[str, ...] = ()

    @property
    def cells(self) -> Iterator[Cell]:
        return (cell for row in self.rows for cell in row.cells if cell)

    @property
    def counts(self) -> Counter[str]:
        """Of each status, and of the cells that break a rule as `flagged`, and of the `unconfirmed` ones."""
        counts = Counter[str](cell.status for cell in self.cells)
        counts.update("flagged" for cell in self.cells if cell.is_breach)
        counts.update("unconfirmed" for cell in self.cells if cell.unconfirmed)
        return counts
