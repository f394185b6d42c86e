"""Validate a reviewer's input on a cell, and turn it into the decision that is stored."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import get_args

from pincite.pipeline.core.answer import Answer
from pincite.pipeline.documents.document import Citation, Document, find_quote
from pincite.pipeline.documents.spans import Span, trim
from pincite.pipeline.errors import PinciteError
from pincite.pipeline.playbooks.items import Item
from pincite.pipeline.playbooks.term_facts import EXPIRES, role_of, with_end_worked_out
from pincite.pipeline.playbooks.values import AS_WORDED, DIMENSIONS, SAMPLES, typed
from pincite.pipeline.quantities import find_quantities
from pincite.pipeline.review.decisions import Decision, StaleDecision, Verdict
from pincite.pipeline.review.field_corrections import corrected_terms
from pincite.retrievers.terms import words

_LONGEST_QUOTE = 20_000
_MINUS = re.compile(r"(?:^[-−–]\s*|[-−–]|\b(?:minus|negative)\s+)[^\w\s]*$", re.IGNORECASE)


@dataclass(frozen=True)
class DecisionInput:
    """A decision as a reviewer gives it. A passage is a span, or words to look for.

    `over` is the id of the decision that they saw on the cell, or 0 if they saw none. `fields` correct its terms.
    """

    verdict: Verdict
    by: str
    value: str | None = None
    passages: Sequence[Span | str] = ()
    note: str = ""
    over: int | None = None
    fields: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.verdict not in get_args(Verdict):
            raise PinciteError(f"a verdict is one of {', '.join(get_args(Verdict))}")
        if not self.by.strip():
            raise PinciteError("a decision needs the reviewer's name")
        if self.verdict in ("accept", "reject", "undo") and (self.value or self.passages or self.fields):
            raise PinciteError(f'"{self.verdict}" takes no value, field or passage; use "correct" or "missed"')

    def refuse_unseen(self, standing: Decision | None) -> None:
        """Without `over`, a reviewer may only change their own decision or accept a colleague's."""
        if self.over is not None:
            if self.over != (standing.id if standing else 0):
                raise StaleDecision(standing)
        elif standing and standing.by != self.by:
            overrules = standing.is_shown and self.verdict != "accept"
            if overrules or self.verdict == "undo":
                raise StaleDecision(standing)

    def undoing(self, standing: Decision | None) -> Decision:
        if standing is None:
            raise PinciteError("this cell has no decision to undo")
        blank = replace(standing, answer=None, citations=(), as_worded=False, stale=False, to_confirm=False, id=0)
        blank = replace(blank, terms=None, sentence="")
        return replace(blank, verdict="undo", by=self.by, at=_now(), note=self.note, over=standing.id)

    def on(self, item: Item, found: Answer, documents: Mapping[str, Document]) -> Decision:
        """`found` is what the cell holds now, and `documents` are its row's, the contract first."""
        marked = tuple(_cited(each, documents) for each in self.passages)
        answer, citations = self._outcome(item, found, marked)
        as_worded = found.reason == AS_WORDED and answer == found.answer and not self.value
        # Terms go with the clause. A reviewer's own wording of it, or of the term's end, takes their place.
        is_reworded = answer != found.answer and (
            answer != "Yes" if item.type == "clause" else role_of(item) == EXPIRES
        )
        is_same_clause = bool(answer) and overlap(found.citations, citations) and not is_reworded
        terms = corrected_terms(item, found, found.terms if is_same_clause else (), self.fields, marked or citations)
        if answer and self.fields and role_of(item) == EXPIRES:
            counted = with_end_worked_out(
                Answer(status="answered", answer=answer, citations=citations, terms=terms), {}
            )
            answer, as_worded = counted.answer, counted.reason == AS_WORDED or (as_worded and answer == counted.answer)
        is_as_read = is_same_clause and answer == found.answer and not self.fields
        return Decision(
            document=next(iter(documents)),
            item=item.title,
            question=item.question,
            verdict=self.verdict,
            answer=answer,
            citations=citations,
            by=self.by,
            at=_now(),
            versions={name: document.version for name, document in documents.items()},
            note=self.note,
            as_worded=as_worded,
            terms=terms if terms or found.terms or is_reworded else None,
            sentence=found.statements[0].text if is_as_read and found.statements else "",
            type=item.type,
        )

    def _outcome(
        self, item: Item, found: Answer, marked: tuple[Citation, ...]
    ) -> tuple[str | None, tuple[Citation, ...]]:
        if self.verdict == "reject" and found.status == "not_found":
            raise PinciteError('nothing was found here; to say that the contract has it, use "missed" with the passage')
        if self.verdict == "reject" or (self.verdict == "accept" and found.status == "not_found"):
            return None, ()
        if self.verdict == "missed" and not marked:
            raise PinciteError('"missed" needs the passage')
        if self.verdict == "correct" and not (self.value or marked or self.fields):
            raise PinciteError('"correct" needs a value, a field or a passage')
        if item.type == "clause" and marked and found.answer == "No" and not self.value:
            return "Yes", marked
        kept = found.citations if self.verdict != "missed" or found.status == "answered" else ()
        citations = marked if marked and self.verdict == "correct" else tuple(dict.fromkeys((*kept, *marked)))
        if not citations:
            raise PinciteError("an answer needs the passage that it rests on")
        if self.value:
            return _checked(item, self.value, citations), citations
        if found.answer and not (marked and self.verdict == "correct" and len(item.labels) == 1):
            return found.answer, citations
        if item.type == "clause":
            return "Yes", citations
        if self.fields and role_of(item) == EXPIRES:
            return " ".join(citations[0].quote.split()), citations
        if len(item.labels) > 1 or not marked:
            raise PinciteError('the cell has no answer yet; use "correct" or "missed" with the value')
        quoted, held = " ".join(marked[0].quote.split()), item.value_of(found)
        if item.type in DIMENSIONS and held and held != typed(item.type, quoted):
            raise PinciteError(f"that passage does not plainly say {held.text}; give the value too")
        return quoted, citations


def overlap(some: Sequence[Citation], others: Sequence[Citation]) -> bool:
    return any(a.document == b.document and a.start < b.end and b.start < a.end for a in some for b in others)


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _checked(item: Item, value: str, citations: Sequence[Citation]) -> str:
    """The reviewer's own words, if they are an answer of the item's type."""
    if len(item.labels) > 1:
        if label := item.label_for(value):
            return label if item.choices else label.title()
        raise PinciteError(f'the answers to "{item.title}" are {", ".join(item.labels)}')
    read = typed(item.type, value)
    if item.type == "clause" and (not read or read.text != "Yes"):
        raise PinciteError('a clause is there or not: give its passage, or its terms after "Yes:", or use "reject"')
    if item.type in DIMENSIONS:
        kind = item.type.replace("money", "sum of money")
        sample = SAMPLES[item.type]
        if read and item.type != "date" and _is_below_zero(value.strip()):
            raise PinciteError(f'"{value}" is below zero, or a range; write a {kind} like "{sample}"')
        # A clause may have no single value, such as "the later of the two signatures".
        if not read and not any(_has_words(each.quote, value) for each in citations):
            raise PinciteError(
                f'"{value}" is not a {kind} with one reading; write it like "{sample}", or in the words of the passage'
            )
    return "Yes" if item.type == "clause" and len(words(value)) == 1 else value.strip()


def _is_below_zero(value: str) -> bool:
    stated = find_quantities(value)[0]
    return stated.quantity.value < 0 or bool(_MINUS.search(value[: stated.start]))


def _has_words(quote: str, said: str) -> bool:
    """Whole words, and not just figures: "2024" stands in a date, but is none."""
    return any(map(str.isalpha, said)) and f" {' '.join(words(said))} " in f" {' '.join(words(quote))} "


def _cited(passage: Span | str, documents: Mapping[str, Document]) -> Citation:
    if isinstance(passage, str):
        for document in documents.values():
            if len(passage) <= _LONGEST_QUOTE and (place := find_quote(document.text, passage)):
                return document.cite(*place)
        raise PinciteError(f"those words do not stand in {' or '.join(documents)}")
    holder = documents.get(passage.document)
    if not holder or not 0 <= passage.start < passage.end <= min(len(holder.text), passage.start + _LONGEST_QUOTE):
        raise PinciteError(f"a passage must lie within {' or '.join(documents)}, and have at most 20,000 characters")
    start, end = trim(holder.text, passage.start, passage.end)
    if start == end:
        raise PinciteError("the passage is blank")
    return holder.cite(start, end)
