"""Take the answer of the text as it first stood, and apply each later change in turn."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from pincite.pipeline.answering.small_reader.adjustments import asks_about_a_change, seems_to_adjust
from pincite.pipeline.answering.small_reader.changes import Change
from pincite.pipeline.answering.small_reader.figures import add, read_new_figure
from pincite.pipeline.answering.small_reader.revisions import Revision
from pincite.pipeline.answering.small_reader.subjects import Subject
from pincite.pipeline.core.evidence import Evidence, Finding
from pincite.pipeline.core.ledger import Ledger
from pincite.pipeline.core.question import Question
from pincite.pipeline.core.wording import agree, locate
from pincite.pipeline.quantities import Quantity, find_quantities, sole_quantity
from pincite.pipeline.quantities.rates import periods

_ORIGINAL = re.compile(
    r"(?i)\b(?:originally|initially|at\s+first|(?:was|is|in|under)\s+the\s+original"
    r"|(?:before|prior\s+to)\s+(?:the|any|it\s+was)\s+amend\w+)\b|最初|原定|原始"
)
_ASKS_FOR_A_TIME = re.compile(r"(?i)\b(?:in|during|as\s+(?:of|at)|on|before)\s+(?:\w+,?\s+){0,2}(?:19|20)\d\d")
_PART_OF_A_CLAUSE = re.compile(r"(?i)\b(?:paragraph|sentence|words?|phrase|proviso|reference)\b|[\"“]")
_INCLUDES = re.compile(r"(?i)\binclud(?:es|ing|ed)\b|\balready\b|\bof which\b|已含|包含|包括|其中")
_ADJUSTABLE = {("money", "money"), ("money", "%"), ("time", "time"), ("date", "time")}
_NO_BASE = "There is no total: a change to the figure is stated, but the figure that it changes was not found."


def asks_for_the_original(question: Question) -> bool:
    return bool(_ORIGINAL.search(question.text))


def relevant(question: Question, revisions: Sequence[Revision], wants_value: bool) -> list[Revision]:
    """Leave out revisions on another subject, and increases or decreases unless a total is asked for."""
    counted = wants_value and not asks_about_a_change(question.text)
    subject = Subject(question)
    return [each for each in revisions if not subject.excludes(each.lead) and (counted or not each.adjusts)]


class Resolver:
    """`read` answers the question from some passages. `bearing` are those that a model has found to bear on it.

    Afterwards `applied` holds the revisions that took effect, and `is_in_doubt` says whether something is open that
    no reading of the words could settle, such as which agreement is amended.
    """

    def __init__(
        self,
        question: Question,
        ledger: Ledger,
        read: Callable[[Sequence[Evidence]], Finding],
        bearing: Collection[Evidence],
    ) -> None:
        self._question = question
        self._subject = Subject(question)
        self._ledger = ledger
        self._read, self._bearing = read, bearing
        self._original = self._state = Finding("not_found")
        self.applied: list[Revision] = []
        self.is_in_doubt = False

    def resolve(
        self, original: Finding, revisions: Sequence[Revision], ranked: Sequence[Evidence], wants_value: bool
    ) -> Finding:
        self._original = self._state = original
        for revision in sorted(revisions, key=lambda revision: revision.turn):
            if not revision.is_about_the_amendment and self._state.status != "conflict":
                self._apply(revision)
        state = self._state
        later = {each for revision in revisions for each in revision.passages}
        unread = tuple(each for each in ranked[:3] if each in later and state.status == "not_found")
        if any(each in self._bearing or self._subject.is_touched_by(each, "") for each in unread):
            reason = "The nearest passages only change or amend something, and what they act on was not found."
            return self._record(Finding("needs_review", unread, reason=reason), state.entry)
        if wants_value and not asks_about_a_change(self._question.text) and (loose := self._loose_end(ranked)):
            reason = "Another passage seems to change this figure, in a way that could not be worked out."
            return self._record(replace(state, evidence=(*state.evidence, loose)).unsettled(reason), state.entry)
        return state

    @property
    def _known(self) -> str:
        return " ".join(each.words for each in self._original.evidence if self._original.answer)

    def _record(self, finding: Finding, *sources: int | None) -> Finding:
        return self._ledger.record(self._question.text, finding, sources)

    def _loose_end(self, ranked: Sequence[Evidence]) -> Evidence | None:
        """A sum with a term left out is a wrong answer, so an unread change stops it."""
        state = self._state
        subject = self._subject
        figure = sole_quantity(self._state.answer or "")
        for each in ranked[:12] if figure and figure.is_money and not state.superseded else ():
            counted = each in state.evidence and (state.calculated or each is state.evidence[0])
            unused = not counted and any(s.quantity.is_money for s in find_quantities(each.words))
            if (
                unused
                and seems_to_adjust(each.words)
                and subject.is_stated_in(each)
                and subject.is_touched_by(each, "")
            ):
                return each
        return None

    def _apply(self, revision: Revision) -> None:
        change = revision.change
        before = self._state
        last = self.applied[-1] if self.applied else None
        after = self._adjusted(revision, change) if change and change.amount else self._amended(revision)
        if after is None:
            return
        unordered = last and last.turn == revision.turn and last.lead.document.name != revision.lead.document.name
        if _ASKS_FOR_A_TIME.search(self._question.text):
            after = self._unread(revision, "This was changed, and the question is about a particular time.")
        elif not revision.sure:
            reason = f"{revision.lead.document.name} changes this, but it is unclear which agreement it amends."
            after = self._doubt(revision, reason)
        elif unordered and last and after.answer != before.answer and not (revision.adjusts and last.adjusts):
            reason = "Two amendments change this, and neither a date nor a number says which is later."
            clash = replace(before.unsettled(reason), status="conflict", evidence=(*before.evidence, revision.lead))
            after = self._record(clash, before.entry, after.entry)
        self._state = after
        self.applied.append(revision)

    def _target(self, revision: Revision) -> str | None:
        """By the numbers that it gives: the answer's "whole" clause, a "part" of it, or "another"."""
        reaches = [revision.reach(each) for each in (*self._state.evidence, *self._state.superseded)]
        found = next((each for each in ("whole", "part", "another") if each in reaches), None)
        return found if found != "another" or self._original.evidence else None

    def _amended(self, revision: Revision) -> Finding | None:
        change = revision.change
        state = self._state
        subject = self._subject
        target = self._target(revision)
        read_for_it = any(each in self._bearing for each in revision.passages)
        elsewhere = all(each.document.name not in revision.bases for each in self._original.evidence)
        if (self._original.answer and elsewhere) or (target == "another" and not read_for_it):
            return None
        target = None if target == "another" else target
        if change and target and change.kind == "delete":
            return self._deleted(revision, change, target)
        if change and change.kind == "mention" and not target:
            change = None
        touched = read_for_it or any(subject.is_touched_by(each, "") for each in revision.passages)
        if change and change.swaps and state.answer and (target or touched):
            for old, new in change.swaps:
                if (spelled := locate(old, state.answer)) or agree(old, state.answer):
                    if len(set(change.clauses)) > 1 or self._known.count(old) > 1:
                        return self._unread(revision, "An amendment changes these words, perhaps in another place.")
                    answer = state.answer.replace(spelled, new) if spelled else new
                    return self._supersede(Finding("answered", (revision.lead,), answer))
            if not touched and all(map(sole_quantity, (state.answer, *(old for old, _ in change.swaps)))):
                return None  # Other figures of the same clause.
        stated = any(map(subject.is_stated_in, revision.passages))
        if not (target or read_for_it or (touched and (change or stated)) or revision.names(state.evidence)):
            return None
        figure = read_new_figure(revision.passages, sole_quantity(state.answer or ""))
        newer = self._record(figure) if figure else self._read(revision.passages)
        if newer.answer and state.answer and not target and agree(newer.answer, state.answer):
            return None  # It says the same again.
        if newer.answer and state.answer and change and change.kind in ("add", "mention"):
            return self._unread(revision, "An amendment adds to this clause.")
        if newer.answer and (target or stated or not state.answer or (change and read_for_it)):
            return self._supersede(newer)
        unsettled = read_for_it and newer.status == "needs_review"
        if target or newer.answer or unsettled or ((stated or revision.names(state.evidence)) and change):
            return self._unread(revision, "An amendment changes this, and what now holds could not be read from it.")
        return None

    def _deleted(self, revision: Revision, change: Change, target: str) -> Finding:
        question, state = self._question, self._state
        if target == "part" or not state.answer or _PART_OF_A_CLAUSE.search(revision.lead.words):
            return self._unread(revision, "An amendment deletes words of this clause.")
        if question.choices or state.answer == "No":
            gone = Finding("needs_review", (revision.lead,), superseded=(*state.superseded, *state.evidence))
            return self._record(gone.unsettled("The clause that answered this is deleted."), state.entry)
        clauses = ", ".join(f"§{number}" if number[0].isdigit() else number for number in change.clauses)
        answer = f"{'No' if state.answer.startswith('Yes') else 'No longer applies'}: {clauses} deleted"
        return self._supersede(Finding("answered", (revision.lead,), answer))

    def _supersede(self, newer: Finding) -> Finding:
        state = self._state
        # Of several cited sentences, only those that hold the old value have lost their force.
        holding = [each for each in state.evidence if state.answer and locate(state.answer, each.words)]
        replaced = tuple(holding or (e for e in state.evidence[:1] if state.answer or self._subject.is_stated_in(e)))
        if not replaced:
            return replace(self._record(newer, state.entry, newer.entry), superseded=state.superseded)
        old = self._ledger.note("superseded", self._question.text, state.answer, replaced, (state.entry,))
        current = replace(newer, reason="The amendment wins.", superseded=(*state.superseded, *replaced))
        return self._record(current, old, newer.entry)

    def _unread(self, revision: Revision, reason: str) -> Finding:
        unsettled = replace(self._state, evidence=(*revision.passages[:2], *self._state.evidence)).unsettled(reason)
        return self._record(unsettled, self._state.entry)

    def _doubt(self, revision: Revision, reason: str) -> Finding:
        self.is_in_doubt = True
        return self._unread(revision, reason)

    def _adjusted(self, revision: Revision, change: Change) -> Finding | None:
        state, lead, target = self._state, revision.lead, self._target(revision)
        was, step = sole_quantity(state.answer or ""), change.amount
        if not step or target == "another":
            return None
        if not target and not self._subject.is_touched_by(lead, self._known):
            return None
        if was is None:
            bears = not state.answer or target or self._subject.is_stated_in(lead)
            reason = state.reason if self.applied and not state.answer else _NO_BASE
            return self._unread(revision, reason) if bears else None
        if was.dimension == step.dimension == "%":
            return self._doubt(revision, f"{step} may mean percentage points, or a share of the rate.")
        if (was.dimension, step.dimension) not in _ADJUSTABLE:
            return None
        if step.is_money and periods(self._known) and periods(lead.words) - periods(self._known):
            return self._doubt(revision, "The figure and its change are for different periods.")
        if reason := self._unclear(revision, change):
            return self._doubt(revision, reason)
        found = Finding("answered", (lead,), str(step), shown=tuple(lead.spans))
        entry = self._ledger.record(f"What is later {'added' if change.sign > 0 else 'taken off'}?", found)
        total = self._record(add(state, entry, change.sign), state.entry, entry.entry)
        if (result := sole_quantity(total.answer or "")) and _names_another_figure(lead.words, (was, step, result)):
            return self._doubt(revision, "The change names a figure that does not agree with the calculation.")
        return total

    def _unclear(self, revision: Revision, change: Change) -> str:
        lead = revision.lead
        subject = self._subject
        last = self.applied[-1] if self.applied else None
        named = subject.members_in(lead)
        if last and last.change and last.turn == revision.turn and _same_step(last.change, change):
            return f"{change.amount} is mentioned twice, and may be one change or two."
        if subject.named and not named and subject.has_siblings(lead.document):
            return "A change is stated without saying which of several it belongs to."
        if named - subject.named:
            return "A change is stated for several together."
        if _INCLUDES.search(f"{self._known} {lead.words}"):
            return "The figure may already include this change."
        apart = revision.turn == 0 and lead.document.name != self._state.evidence[0].document.name
        if apart and not named:
            return "Another document states a change that may belong to this figure."
        return ""


def _same_step(one: Change, other: Change) -> bool:
    return bool(one.amount and other.amount and one.amount.equals(other.amount) and one.sign == other.sign)


def _names_another_figure(words: str, expected: Sequence[Quantity]) -> bool:
    alike = (s.quantity for s in find_quantities(words) if s.quantity.unit == expected[0].unit != "date")
    return not all(any(quantity.equals(each) for each in expected) for quantity in alike)
