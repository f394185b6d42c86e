"""Open questions. An answer is words of a passage that the reader and the checker both picked."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from pincite.pipeline.answering.evidence import Evidence, Finding, spans_of
from pincite.pipeline.answering.grounding import agree, is_circular, locate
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
        if extract and (is_circular(extract, question.text) or not locate(extract, each.words)):
            extract = None
        opinions.append(Opinion(each, odds[each], extract))
    return opinions


def confirm_reply(reply: str | None, opinions: Sequence[Opinion]) -> Finding:
    """`reply` is the reader's answer, or None where it found none. `opinions` come best first."""
    shown = spans_of([opinion.evidence for opinion in opinions])
    sure = [opinion for opinion in opinions if opinion.extract]
    agreeing = [opinion for opinion in sure if reply and agree(reply, opinion.extract or "")]
    if reply and agreeing:
        best = max(agreeing, key=lambda opinion: opinion.confidence)
        if rival := next((other for other in sure if _contests(other, best)), None):
            reason = f'The passages give different answers: "{_wording(reply, best)}" and "{_wording("", rival)}".'
            apart = rival.evidence.document is not best.evidence.document
            return Finding(
                "conflict" if apart else "needs_review", (best.evidence, rival.evidence), reason=reason, shown=shown
            )
        return Finding("answered", (best.evidence,), _wording(reply, best), shown=shown)
    close = [
        o for o in opinions if o.extract or o.evidence.is_near or (o.answerable >= CLOSE and not o.evidence.is_remote)
    ]
    if not close:
        return Finding("not_found", shown=shown)
    close.sort(key=lambda opinion: opinion.extract is None)
    reason = (
        "The reader and the checker do not agree on an answer."
        if sure
        else "These passages come close, but none plainly answers."
    )
    return Finding("needs_review", tuple(opinion.evidence for opinion in close[:3]), reason=reason, shown=shown)


def _contests(other: Opinion, best: Opinion) -> bool:
    differs = not agree(other.extract or "", best.extract or "")
    apart = other.evidence.document is not best.evidence.document
    return differs and other.answerable >= CERTAIN and other.confidence >= best.confidence - (3 if apart else 1)


def _wording(reply: str, opinion: Opinion) -> str:
    """The fuller of the two answers, as the passage spells it. A model's own words are never shown."""
    found = [locate(phrase, opinion.evidence.words) or "" for phrase in (opinion.extract or "", reply)]
    return max(found, key=lambda words: len(words) * (len(words) <= _LONGEST_ANSWER)) or found[0]
