"""Answer from the text as it first stood, then apply each later change in turn. This runs around every mode."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from pincite.pipeline.answering.evidence import Evidence, Finding
from pincite.pipeline.answering.figures import add, read_figure, read_new_figure
from pincite.pipeline.answering.grounding import agree, locate
from pincite.pipeline.answering.inquiry import CHECKED, Inquiry
from pincite.pipeline.answering.revisions import Revision
from pincite.pipeline.answering.subjects import Subject
from pincite.pipeline.quantities import Quantity, find_quantities, sole_quantity
from pincite.pipeline.structure.adjustments import asks_about_a_change, periods, seems_to_adjust
from pincite.pipeline.structure.changes import Change
from pincite.pipeline.structure.clauses import enclosing

_ORIGINAL = re.compile(
    r"(?i),?\s*\b(?:originally|initially|at\s+first|(?:(?<=was the )|(?<=is the )|(?<=in the )|(?<=under the ))original"
    r"|(?:before|prior\s+to)\s+(?:the|any|it\s+was)\s+amend\w+)\b|最初|原定|原始"
)
_ASKS_FOR_A_TIME = re.compile(
    r"(?i)\b(?:(?:in|during|as\s+(?:of|at)|on|before)\s+(?:\w+,?\s+){0,2}(?:19|20)\d\d|(?:before|prior\s+to)\b.*amend)"
)
_WANTS_NO_FIGURE = re.compile(r"(?i)^\W*(?:who|whom|where|why|which\s+(?:law|party|court))\b")
_PART_OF_A_CLAUSE = re.compile(r"(?i)\b(?:paragraph|sentence|words?|phrase|proviso|reference)\b|[\"“]")
_INCLUDES = re.compile(r"(?i)\binclud(?:es|ing|ed)\b|\balready\b|\bof which\b|已含|包含|包括|其中")
_ADJUSTABLE = {("money", "money"), ("money", "%"), ("time", "time"), ("date", "time")}
_NO_BASE = "There is no total: a change to the figure is stated, but the figure that it changes was not found."


def answer_as_revised(inquiry: Inquiry, revisions: Sequence[Revision], run: Callable[[Inquiry], Finding]) -> Finding:
    question, subject = inquiry.question, Subject(inquiry.question)
    wants_figure = not (question.is_polar or question.choices or _WANTS_NO_FIGURE.match(question.main))
    counted = wants_figure and not asks_about_a_change(question.text)
    revisions = [each for each in revisions if not subject.excludes(each.lead) and (counted or not each.adjusts)]
    original = inquiry.without(frozenset(each for revision in revisions for each in revision.passages))
    if not original.ranked and not any(each.adjusts for each in revisions):
        return run(inquiry)
    if revisions and _ORIGINAL.search(question.text):
        return run(replace(original, question=replace(question, text=_ORIGINAL.sub("", question.text).strip())))
    state = (read_figure(original, revisions) if wants_figure else None) or run(original)
    state = _History(inquiry, state).apply([each for each in revisions if not each.is_own_business])
    if state.status == "not_found" and (unread := [each for each in inquiry.ranked[:3] if each in original.hidden]):
        reason = "The nearest passages only change or amend something, and what they act on was not found."
        return inquiry.record(Finding("needs_review", tuple(unread), reason=reason), (state.entry,))
    if counted and (loose := _loose_end(inquiry, state)):
        reason = "Another passage seems to change this figure, in a way that could not be worked out."
        return inquiry.record(replace(state, evidence=(*state.evidence, loose)).unsettled(reason), (state.entry,))
    return state


def _loose_end(inquiry: Inquiry, finding: Finding) -> Evidence | None:
    """A sum with a term left out is a wrong answer, so an unread change stops it."""
    figure, subject = sole_quantity(finding.answer or ""), Subject(inquiry.question)
    for each in inquiry.ranked[: 2 * CHECKED] if figure and figure.is_money and not finding.superseded else ():
        unused = each not in finding.evidence and any(s.quantity.is_money for s in find_quantities(each.words))
        if unused and seems_to_adjust(each.words) and subject.is_stated_in(each) and subject.is_touched_by(each, ""):
            return each
    return None


class _History:
    """Each step gives the next finding, or None where the revision is about something else."""

    def __init__(self, inquiry: Inquiry, original: Finding) -> None:
        self._inquiry, self._subject = inquiry, Subject(inquiry.question)
        self._original = self._state = original
        self._last: Revision | None = None  # The latest that took effect.
        self._known = " ".join(each.words for each in original.evidence if original.answer)

    def apply(self, revisions: Sequence[Revision]) -> Finding:
        for revision in sorted(revisions, key=lambda revision: revision.turn):
            change, before, last = revision.change, self._state, self._last
            after = self._adjusted(revision, change) if change and change.amount else self._amended(revision)
            if after is None:
                continue
            unordered = last and last.turn == revision.turn and last.lead.document.name != revision.lead.document.name
            if _ASKS_FOR_A_TIME.search(self._inquiry.question.text):
                after = self._doubt(revision, "This was changed, and the question is about a particular time.")
            elif not revision.sure:
                reason = f"{revision.lead.document.name} changes this, but it is unclear which agreement it amends."
                after = self._doubt(revision, reason)
            elif unordered and last and after.answer != before.answer and not (revision.adjusts and last.adjusts):
                reason = "Two amendments change this, and neither a date nor a number says which is later."
                clash = replace(before.unsettled(reason), status="conflict", evidence=(*before.evidence, revision.lead))
                return self._inquiry.record(clash, (before.entry, after.entry))
            self._state, self._last = after, revision
        return self._state

    def _target(self, revision: Revision) -> str | None:
        """By the numbers that it gives: the answer's "whole" clause, a "part" of it, or "another"."""
        numbers, found = revision.change.clauses if revision.change else (), None
        for each in (*self._state.evidence, *self._state.superseded):
            if each.document.name not in revision.bases or each in revision.passages:
                continue
            path = [c.number.removeprefix("Article ") for c in enclosing(each.document.clauses, each.passage.body)]
            if any(number.removeprefix("Article ") in path for number in numbers):
                return "whole"
            if path and any(number.startswith((f"{path[-1]}(", f"{path[-1]}.")) for number in numbers):
                return "part"
            found = "another" if path and numbers and self._original.answer else found
        return found

    def _amended(self, revision: Revision) -> Finding | None:
        change, state, subject, target = revision.change, self._state, self._subject, self._target(revision)
        elsewhere = self._original.answer and all(
            e.document.name not in revision.bases for e in self._original.evidence
        )
        if elsewhere or target == "another":
            return None
        if change and target and change.kind == "delete":
            return self._deleted(revision, change, target)
        if change and change.kind == "mention" and not target:
            change = None
        touched = any(subject.is_touched_by(each, "") for each in revision.passages)
        if change and change.swaps and state.answer and (target or touched):
            for old, new in change.swaps:
                if (spelled := locate(old, state.answer)) or agree(old, state.answer):
                    if len(set(change.clauses)) > 1 or self._known.count(old) > 1:
                        return self._doubt(revision, "A later text changes these words, perhaps in another place.")
                    answer = state.answer.replace(spelled, new) if spelled else new
                    return self._supersede(Finding("answered", (revision.lead,), answer))
            if not touched and all(map(sole_quantity, (state.answer, *(old for old, _ in change.swaps)))):
                return None  # Other figures of the same clause.
        stated = any(map(subject.is_stated_in, revision.passages))
        if not target and not (touched and (change or stated or revision.lead in self._inquiry.ranked[:2])):
            return None
        inquiry = replace(self._inquiry, ranked=revision.passages[:CHECKED])
        newer = read_new_figure(inquiry, sole_quantity(state.answer or "")) or inquiry.by_retrieval()
        if newer.answer and state.answer and change and change.kind in ("add", "mention"):
            return self._doubt(revision, "A later text adds to this clause.")
        if newer.answer and (target or stated or not state.answer):
            return self._supersede(newer)
        if target or newer.answer or (stated and (change or newer.status != "not_found")):
            return self._doubt(revision, "A later text changes this, and what now holds could not be read from it.")
        return None

    def _deleted(self, revision: Revision, change: Change, target: str) -> Finding:
        question, state = self._inquiry.question, self._state
        if target == "part" or not state.answer or _PART_OF_A_CLAUSE.search(revision.lead.words):
            return self._doubt(revision, "A later text deletes words of this clause.")
        if question.choices or (question.is_polar and state.answer != question.choice_for(True)):
            gone = Finding("needs_review", (revision.lead,), superseded=(*state.superseded, *state.evidence))
            return self._inquiry.record(gone.unsettled("The clause that answered this is deleted."), (state.entry,))
        clauses = ", ".join("§" * number[0].isdigit() + number for number in change.clauses)
        answer = f"{'No' if question.is_polar else 'No longer applies'}: {clauses} deleted"
        return self._supersede(Finding("answered", (revision.lead,), answer))

    def _supersede(self, newer: Finding) -> Finding:
        state = self._state
        replaced = tuple(each for each in state.evidence if state.answer or self._subject.is_stated_in(each))
        if not replaced:
            return replace(self._inquiry.record(newer, (state.entry, newer.entry)), superseded=state.superseded)
        old = self._inquiry.trail.note(
            "superseded", self._inquiry.question.direct, state.answer, replaced, (state.entry,)
        )
        current = replace(newer, reason="The later text wins.", superseded=(*state.superseded, *replaced))
        return self._inquiry.record(current, (old, newer.entry))

    def _doubt(self, revision: Revision, reason: str) -> Finding:
        unsettled = replace(self._state, evidence=(*revision.passages[:2], *self._state.evidence)).unsettled(reason)
        return self._inquiry.record(unsettled, (self._state.entry,))

    def _adjusted(self, revision: Revision, change: Change) -> Finding | None:
        state, lead, target = self._state, revision.lead, self._target(revision)
        was, step = sole_quantity(state.answer or ""), change.amount
        if not step or state.status == "conflict" or target == "another":
            return None
        if not target and not self._subject.is_touched_by(lead, self._known):
            return None
        if was is None:
            bears = not state.answer or target or self._subject.is_stated_in(lead)
            return (
                self._doubt(revision, state.reason if self._last and not state.answer else _NO_BASE) if bears else None
            )
        if was.dimension == step.dimension == "%":
            return self._doubt(revision, f"{step} may mean percentage points, or a share of the rate.")
        if (was.dimension, step.dimension) not in _ADJUSTABLE:
            return None
        if step.is_money and periods(self._known) and periods(lead.words) - periods(self._known):
            return self._doubt(revision, "The figure and its change are for different periods.")
        if reason := self._unclear(revision, change):
            return self._doubt(revision, reason)
        found = Finding("answered", (lead,), str(step), shown=tuple(lead.spans))
        entry = self._inquiry.trail.record(f"What is later {'added' if change.sign > 0 else 'taken off'}?", found)
        total = add(self._inquiry, state, entry, change.sign)
        if (result := sole_quantity(total.answer or "")) and _names_another_figure(lead.words, (was, step, result)):
            return self._doubt(revision, "The change names a figure that does not agree with the calculation.")
        return total

    def _unclear(self, revision: Revision, change: Change) -> str:
        lead, subject, last = revision.lead, self._subject, self._last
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
