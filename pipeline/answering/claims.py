"""Questions with a closed set of answers, decided by the checker passage by passage."""

import re
from collections.abc import Sequence

from pincite.pipeline.answering.evidence import Evidence, Finding, spans_of
from pincite.pipeline.answering.grounding import is_negative
from pincite.pipeline.question import Question
from pincite.readers.checker import Checker, Verdict

ROUND = 4  # Passages judged at a time. A second round runs only if the first settles nothing.
SUPPORTED = 0.6
CONTRADICTED = 0.9
CHOSEN = 0.7
CLOSE = 0.15


def decide_claim(question: Question, candidates: Sequence[Evidence], checker: Checker) -> Finding:
    judged: dict[Evidence, Verdict] = {}
    for first in range(0, len(candidates), ROUND):
        batch = candidates[first : first + ROUND]
        judged |= zip(batch, checker.verdicts([each.text for each in batch], question.claim), strict=True)
        if any(verdict.supports >= SUPPORTED for verdict in judged.values()):
            break
    shown = spans_of(list(judged))
    by_support = sorted(judged, key=lambda each: -judged[each].supports)
    supporting = [each for each in by_support if judged[each].supports >= SUPPORTED][:2]
    refuting = [each for each in candidates[:2] if _refutes(question.claim, each, judged[each])]
    if supporting and refuting:
        reason = "One passage says yes and another says no."
        return Finding("needs_review", (supporting[0], refuting[0]), reason=reason, shown=shown)
    if supporting:
        return Finding("answered", tuple(supporting), question.choice_for(True), shown=shown)
    close = [each for each in by_support if judged[each].supports >= CLOSE]
    if refuting and not close:
        return Finding("answered", (refuting[0],), question.choice_for(False), shown=shown)
    doubted = [each for each in candidates[:2] if judged[each].contradicts >= 0.5]
    if bearing := list(dict.fromkeys([*refuting, *close, *doubted]))[:3]:
        reason = "These passages bear on the question, but none settles it."
        return Finding("needs_review", tuple(bearing), reason=reason, shown=shown)
    return Finding("not_found", shown=shown)


def _refutes(claim: str, evidence: Evidence, verdict: Verdict) -> bool:
    """The checker's "no" is often mere absence, so it counts only where logic allows a refutation.

    No one passage shows that a clause exists nowhere, and the checker misreads negated claims.
    """
    if verdict.contradicts < CONTRADICTED or is_negative(claim) or claim.startswith("There "):
        return False
    return is_negative(evidence.words) or any(re.search(r"(?i)\bonly\b", text) for text in (claim, evidence.words))


def confirm_choice(question: Question, reply: str | None, candidates: Sequence[Evidence], checker: Checker) -> Finding:
    """Whether the checker, choosing for itself, picks the reader's choice from some passage."""
    shares = checker.choose([each.text for each in candidates], question.direct, question.choices)
    shown = spans_of(list(candidates))
    sure = [
        (each, question.choices[row.index(max(row))])
        for each, row in zip(candidates, shares, strict=True)
        if max(row) >= CHOSEN
    ]
    if sure and sure[0][1] == reply:
        return Finding("answered", (sure[0][0],), reply, shown=shown)
    if close := [each for each, row in zip(candidates, shares, strict=True) if sum(row) >= 0.5]:
        reason = "The reader and the checker do not agree on a choice."
        return Finding("needs_review", tuple(close[:3]), reason=reason, shown=shown)
    return Finding("not_found", shown=shown)
