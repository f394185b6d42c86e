"""Figures that code reads and works with, in any language that it can parse."""

import re
from collections.abc import Sequence
from dataclasses import replace

from pincite.pipeline.answering.small_reader.adjustments import HEDGED
from pincite.pipeline.answering.small_reader.revisions import Revision
from pincite.pipeline.answering.small_reader.subjects import Subject
from pincite.pipeline.core.evidence import Evidence, Finding, spans_of
from pincite.pipeline.core.ledger import Ledger
from pincite.pipeline.core.question import Question
from pincite.pipeline.models import Models
from pincite.pipeline.quantities import Incompatible, Quantity, QuantityMatch, find_quantities, sole_quantity

_ANSWERABLE = 0.5
_HAN = re.compile("[\u3400-\u9fff]")
_SAYS_FROM = re.compile(r"(?i)(?:\b(?:from|references?\s+to|instead\s+of|in\s+(?:place|lieu)\s+of)|由|从|原)\s*$")
_ASKS_HOW_MUCH = re.compile(
    r"(?i)\b(?:how\s+much|amount|budget|cost|fee|price|rent)\b|是多少|为多少|多少钱|多久|多长时间"
)


def read_figure(
    question: Question, ranked: Sequence[Evidence], revisions: Sequence[Revision], models: Models, ledger: Ledger
) -> Finding | None:
    """The figure that the passages plainly state for the subject, if code needs it or the models cannot read it.

    That is where it may be adjusted, or is written in Chinese.
    """
    subject = Subject(question)
    steps = [each.change.amount for each in revisions if each.change and each.change.amount]
    money_only = bool(steps) and all(step.is_money for step in steps)
    stated: dict[Evidence, QuantityMatch] = {}
    for each in ranked:
        found = [s for s in find_quantities(each.words) if s.quantity.is_money or not money_only]
        if len(found) == 1 and subject.is_stated_in(each) and not HEDGED.search(each.words):
            stated[each] = found[0]
    english = [each for each in stated if not _HAN.search(each.words)]
    known = " ".join(each.words for each in stated)
    adjusted = any(each.adjusts and subject.is_touched_by(each.lead, known) for each in revisions)
    if english and not adjusted:
        return None
    if english:
        odds = models.checker.answerable([each.text for each in english], question.text)
        doubted = [each for each, share in zip(english, odds, strict=True) if share < _ANSWERABLE]
        stated = {each: figure for each, figure in stated.items() if each not in doubted}
    if not stated:
        return None
    (first, figure), shown = next(iter(stated.items())), spans_of(list(stated))
    alike = (each for each in stated if stated[each].quantity.dimension == figure.quantity.dimension)
    rival = next((each for each in alike if not stated[each].quantity.equals(figure.quantity)), None)
    if rival and (revisions or _ASKS_HOW_MUCH.search(question.text)):
        reason = (
            f'The passages give different answers: "{_spelled(first, figure)}" and "{_spelled(rival, stated[rival])}".'
        )
        return ledger.record(question.text, Finding("conflict", (first, rival), reason=reason, shown=shown))
    if adjusted or any(each.turn for each in revisions):
        return ledger.record(question.text, Finding("answered", (first,), _spelled(first, figure), shown=shown))
    return None


def read_new_figure(passages: Sequence[Evidence], was: Quantity | None) -> Finding | None:
    """From an amending passage: "from 30 days to 45 days", or in Chinese its one figure of the kind."""
    lead = passages[0]
    figures = [
        (e, s) for e in passages for s in find_quantities(e.words) if was and s.quantity.dimension == was.dimension
    ]
    old = [s for each, s in figures if was and s.quantity.equals(was) and _SAYS_FROM.search(each.words[: s.start])]
    fresh = [(each, s) for each, s in figures if s not in old]
    if len(fresh) != 1 or not (old or _HAN.search(lead.words)):
        return None
    evidence = tuple(dict.fromkeys((lead, fresh[0][0])))
    return Finding("answered", evidence, _spelled(*fresh[0]), shown=spans_of(evidence))


def _spelled(evidence: Evidence, figure: QuantityMatch) -> str:
    return evidence.words[figure.start : figure.end]


def add(start: Finding, step: Finding, sign: int) -> Finding:
    """One finding's figure plus or minus another's."""
    both = replace(start, evidence=(*start.evidence, *step.evidence), superseded=(*start.superseded, *step.superseded))
    one = sole_quantity(start.answer or "")
    other = sole_quantity(step.answer or "")
    try:
        if one is None or other is None:
            raise Incompatible(f'"{step.answer if one else start.answer}" is not one figure with a unit')
        total = one.plus(other, sign)
        if total.value < 0:
            raise Incompatible("the result would be negative")
    except Incompatible as cause:
        return both.unsettled(f"There is no total: {cause}.")
    working = f"{one} {'+' if sign > 0 else '-'} {other} = {total}"
    return replace(both, answer=str(total), reason=working, claims=(), calculated=True)
