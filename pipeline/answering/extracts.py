"""Open questions. An answer is words of a passage that the reader and the checker both picked."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from pincite.pipeline.answering.evidence import Evidence, Finding, spans_of
from pincite.pipeline.answering.grounding import agree, is_circular, locate, mistakes_an_end, with_units
from pincite.pipeline.answering.subjects import Subject
from pincite.pipeline.quantities import sole_quantity
from pincite.pipeline.question import Question
from pincite.readers.checker import Checker

SURE = 0.7
CERTAIN = 0.9
CLOSE = 0.35
_LONGEST_ANSWER = 240  # Characters.


@dataclass(frozen=True)
class Opinion:
    """The checker's view of one passage. `extract` is set only where it is sure of real words."""

    evidence: Evidence
    answerable: float
    extract: str | None

    @property
    def confidence(self) -> float:
        return _confidence(self.evidence, self.answerable)


def _confidence(evidence: Evidence, answerable: float) -> float:
    """The checker's log-odds, lowered where the reranker doubts the passage."""
    return math.log(max(answerable, 1e-3) / max(1 - answerable, 1e-3)) + min(evidence.relevance or 0, 0) / 4


def screen(question: Question, candidates: Sequence[Evidence], checker: Checker) -> list[Opinion]:
    odds = dict(zip(candidates, checker.answerable([each.text for each in candidates], question.direct), strict=True))
    sure = [each for each in candidates if odds[each] >= SURE and _confidence(each, odds[each]) > 0]
    extracts = dict(zip(sure, checker.extract([each.text for each in sure], question.direct), strict=True))
    opinions = []
    for each in candidates:
        extract = extracts.get(each)
        spelled = locate(extract, each.words) if extract else None
        if not spelled or is_circular(spelled, question.text) or mistakes_an_end(spelled, question.direct, each.words):
            extract = None
        opinions.append(Opinion(each, odds[each], extract))
    return opinions


def confirm_reply(question: Question, reply: str | None, opinions: Sequence[Opinion]) -> Finding:
    """`reply` is the reader's answer, or None where it has given none. `opinions` come best first."""
    shown, subject = spans_of([opinion.evidence for opinion in opinions]), Subject(question)
    sure = [opinion for opinion in opinions if opinion.extract]
    agreeing = [opinion for opinion in sure if reply and agree(reply, opinion.extract or "")]
    best = max(agreeing or sure, key=lambda opinion: opinion.confidence, default=None)
    if best and (rival := next((other for other in sure if _contests(other, best, subject)), None)):
        both = best.evidence, rival.evidence
        reason = f'The passages give different answers: "{_wording("", best)}" and "{_wording("", rival)}".'
        if all(map(subject.is_stated_in, both)) and (_are_apart(best, rival) or _are_like_figures(best, rival)):
            return Finding("conflict", both, reason=reason, shown=shown)
        if agreeing:
            return Finding("conflict" if _are_apart(best, rival) else "needs_review", both, reason=reason, shown=shown)
    if reply and best and agreeing:
        return Finding("answered", (best.evidence,), _wording(reply, best), shown=shown)
    close = [opinion for opinion in opinions if _is_close(opinion, question)]
    if not close:
        return Finding("not_found", shown=shown)
    close.sort(key=lambda opinion: opinion.extract is None)
    reason = (
        "The reader and the checker do not agree on an answer."
        if sure
        else "These passages come close, but none plainly answers."
    )
    return Finding("needs_review", tuple(opinion.evidence for opinion in close[:3]), reason=reason, shown=shown)


def _is_close(opinion: Opinion, question: Question) -> bool:
    evidence = opinion.evidence
    faint = opinion.answerable >= CLOSE and not evidence.is_remote
    return bool(opinion.extract) or faint or evidence.is_near or evidence.is_headed(question)


def _contests(other: Opinion, best: Opinion, subject: Subject) -> bool:
    if agree(other.extract or "", best.extract or ""):
        return False
    stated, comparable = subject.is_stated_in(other.evidence), _are_apart(other, best) or _are_like_figures(other, best)
    as_sure = other.confidence >= best.confidence - 1
    return other.answerable >= CERTAIN and (stated + comparable + as_sure >= 2 or other.confidence > best.confidence)


def _are_apart(one: Opinion, other: Opinion) -> bool:
    return one.evidence.document.name != other.evidence.document.name


def _are_like_figures(one: Opinion, other: Opinion) -> bool:
    first, second = (sole_quantity(_wording("", opinion)) for opinion in (one, other))
    return bool(first and second and first.dimension == second.dimension)


def _wording(reply: str, opinion: Opinion) -> str:
    """The fuller of the two answers, as the passage spells it. A model's own words are never shown."""
    found = [locate(phrase, opinion.evidence.words) or "" for phrase in (opinion.extract or "", reply)]
    fuller = max(found, key=lambda words: len(words) * (len(words) <= _LONGEST_ANSWER)) or found[0]
    return with_units(fuller, opinion.evidence.words)
