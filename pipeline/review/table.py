"""A review: contracts by items, each cell with its evidence, flag and decision."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import date
from typing import Any

from pincite.pipeline.core.answer import Answer, Status, Term
from pincite.pipeline.documents.document import Citation
from pincite.pipeline.playbooks.flags import Flag, flag_for
from pincite.pipeline.playbooks.items import CARVE_OUT, WHO, Item
from pincite.pipeline.playbooks.sides import Sides
from pincite.pipeline.playbooks.term_facts import (
    EXPIRES,
    FROM,
    DecidedDay,
    fields_of,
    is_counted,
    role_of,
    with_end_worked_out,
)
from pincite.pipeline.playbooks.values import DIMENSIONS, Value
from pincite.pipeline.quantities.discrepancies import find_discrepancies
from pincite.pipeline.review.decision_input import overlap
from pincite.pipeline.review.decisions import Decision
from pincite.pipeline.review.stored_cells import Maker
from pincite.pipeline.storage.records import Details, DocumentStatus

STATUS_WORDS = {
    "answered": "Answered",
    "not_found": "Not found",
    "needs_review": "Needs review",
    "conflict": "Conflict",
    "error": "Error",
}
NOT_FOUND_BY_THE_SCAN = "Not found by the scan"


def clipped(text: str, most: int = 260) -> str:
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

    `sentence` is a capable reader's checked wording. It is `scanned` where neither such a reader nor a person has read
    for it. `field_names` are those that a reviewer may correct.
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
    sentence: str = ""
    scanned: bool = False
    field_names: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        document: str,
        item: Item,
        found: Answer | None,
        decisions: Sequence[Decision],
        sides: Sides | None = None,
        days: Mapping[str, DecidedDay] | None = None,
        made_by: Maker | None = None,
    ) -> "Cell":
        """The last of the decisions stands, and builds on the others. `days` may move the end of the term."""
        decision = decisions[-1] if decisions else None
        is_decided, is_read = bool(decision and decision.is_shown), bool(made_by and made_by.capable)
        held = _as_decided(decision, found) if decision and is_decided else found or Answer()
        if not (is_decided or is_read):
            held = replace(held, statements=())  # A small reader's are only quotes.
        working = ""
        if role_of(item) == EXPIRES and is_counted(held):
            held = with_end_worked_out(held, days or {})
            working = held.reason if item.value_of(held) else ""
        value, warnings, scanned = item.value_of(held), found.warnings if found else (), not (is_decided or is_read)
        who = next((term.text for term in held.terms if term.name == WHO), None)
        flag = flag_for(item, held.status, value, who, sides, scanned)
        if not is_decided and (clash := _discrepancy(held)):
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
        sentence = " ".join(filter(None, (*(each.text for each in held.statements[:1]), working)))
        line = _line(item, held, value, sentence, scanned)
        cell = cls(document, item.title, *outcome, *decided, line, held.terms, held.unconfirmed)
        names = tuple(dict.fromkeys([*fields_of(item), *(term.name for term in held.terms)]))
        return replace(cell, made_by=made_by, sentence=sentence, scanned=scanned, field_names=names)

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
        return self.value.text if self.value else self.answer or _status_words(self.status, self.scanned)

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


def _status_words(status: Status, scanned: bool) -> str:
    return NOT_FOUND_BY_THE_SCAN if scanned and status == "not_found" else STATUS_WORDS[status]


def _as_decided(decision: Decision, found: Answer | None) -> Answer:
    """A decision that has no terms of its own takes those that were read from the same clause, for the same answer."""
    held = decision.as_answer()
    same = found and decision.terms is None and found.answer == held.answer and overlap(found.citations, held.citations)
    return replace(held, terms=found.terms) if found and same else held


def _discrepancy(answer: Answer) -> str | None:
    cited = (each.quote for each in answer.citations if not each.superseded)
    return next((each.said for quote in cited for each in find_discrepancies(quote)), None)


def _line(item: Item, answer: Answer, value: Value | None, sentence: str, scanned: bool) -> str:
    """The reader's sentence, or else the terms. Those stand in for a clause's words only where every field was read."""
    stated = [term for term in answer.terms if term.name not in (WHO, CARVE_OUT)]
    cited = best_sentence(stated[0].citations if stated and answer.answer else answer.citations)
    words = " ".join(word for each in cited for word in each.quote.split())
    if not answer.answer:
        status = _status_words(answer.status, scanned)
        return f"{status}: “{words}”" if words else status
    if sentence and (item.type == "clause" or not value):
        return sentence
    if sentence and not item.has_a_value:
        return f"{answer.answer}. {sentence}"
    terms = {term.name: term.text for term in answer.terms if not (role_of(item) and term.name == FROM)}
    carve_out = terms.pop(CARVE_OUT, "")
    parts = [f"{name[0].upper()}{name[1:]}: {text}" for name, text in terms.items()]
    if answer.answer not in ("Yes", "No"):
        parts.insert(0, value.text if value and value.type not in ("clause", "yes/no") else answer.answer)
    elif words and (not stated or len(terms) < len(item.fields) or words.lower().startswith("except")):
        parts.append(f"“{words}”")
        carve_out = "" if carve_out in words else carve_out
    if answer.answer == "No" or (answer.answer == "Yes" and item.type != "clause"):
        parts.insert(0, answer.answer)
    if carve_out:
        parts.append(f"Carve-out: “{carve_out}”")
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

    `standing` says whether it is clean. A draft or a superseded version is `set_aside`, unless it was asked for: its
    cells are filled, but give no findings. `notes` say what could not be read.
    """

    document: str
    amendments: tuple[str, ...]
    cells: tuple[Cell | None, ...]
    title: str | None = None
    parties: tuple[str, ...] = ()
    date: str | None = None
    warnings: tuple[str, ...] = ()
    standing: str = ""
    status: DocumentStatus | None = None
    set_aside: bool = False
    notes: tuple[str, ...] = ()


def standing_of(cells: Sequence[Cell | None], warnings: Sequence[str], details: Details) -> str:
    """A row is "Clean" only if nothing is unsettled, and no cell rests on the scan alone."""
    flagged = sum(cell.is_breach for cell in cells if cell)
    unsettled = len(warnings) + sum(not (cell and cell.is_settled) for cell in cells)
    counts = ((flagged, "flagged"), (unsettled, "to check"))
    standing = ", ".join(f"{count} {word}" for count, word in counts if count)
    standing = standing or ("Nothing flagged by the scan" if any(cell and cell.scanned for cell in cells) else "Clean")
    return f"{(details.status or '').title()}: {standing}" if details.is_set_aside else standing


@dataclass(frozen=True)
class Review:
    """`left_out` are the library's documents that have no place in it, and `items_left_out` the playbook's items."""

    playbook: str
    items: tuple[Item, ...]
    rows: tuple[ReviewRow, ...]
    warnings: tuple[str, ...] = ()
    party: tuple[str, ...] = ()
    matter: str = ""
    as_of: date | None = None
    left_out: tuple[str, ...] = ()
    items_left_out: tuple[str, ...] = ()
    not_redone: int = 0  # Cells that keep their earlier answers, as working them out again failed.

    @property
    def cells(self) -> Iterator[Cell]:
        return (cell for row in self.rows for cell in row.cells if cell)

    @property
    def counts(self) -> Counter[str]:
        """Of each status, and of the cells that break a rule as `flagged`, and of the `unconfirmed` ones."""
        counts = Counter[str](cell.status for cell in self.cells)
        counts.update("flagged" for row in self.rows if not row.set_aside for c in row.cells if c and c.is_breach)
        counts.update("unconfirmed" for cell in self.cells if cell.unconfirmed)
        counts.update(["error"] * self.not_redone)
        return counts
