"""Questions with a closed set of answers, decided by the checker passage by passage.

The thresholds were set for the `cpu` profile, on labelled questions apart from those in the reported figures.
"""

import math
import re
from collections.abc import Sequence

from pincite.pipeline.answering.evidence import Evidence, Finding, spans_of
from pincite.pipeline.answering.grounding import is_negative
from pincite.pipeline.question import Question
from pincite.readers.checker import Checker, Verdict

ROUND = 3  # Passages judged at a time. A second round runs only if the first settles nothing.
CONFIDENT = 0.5
ON_TOPIC = 0.4
CONTRADICTED = 0.9
CHOSEN = 0.7
CLOSE = 0.2
PLAINLY_RELEVANT = 5.0


def decide_claim(question: Question, candidates: Sequence[Evidence], checker: Checker) -> Finding:
    judged: dict[Evidence, Verdict] = {}
    supporting: list[Evidence] = []
    for first in range(0, len(candidates), ROUND):
        batch = candidates[first : first + ROUND]
        judged |= zip(batch, checker.verdicts([each.text for each in batch], question.claim), strict=True)
        confidence = {each: _confidence(each, judged[each], candidates.index(each)) for each in batch}
        likely = sorted((each for each in batch if confidence[each] > CONFIDENT), key=lambda each: -confidence[each])[
            :2
        ]
        # Asked to judge a claim, the checker also accepts what merely fits with it.
        topical = checker.concerns([each.text for each in likely], question.label or question.claim)
        if supporting := [each for each, share in zip(likely, topical, strict=True) if share > ON_TOPIC]:
            break
    shown = spans_of(list(judged))
    refuting = [each for each in candidates[:2] if refutes(question.claim, each, judged[each])]
    if supporting and refuting:
        reason = "One passage says yes and another says no."
        apart = supporting[0].document is not refuting[0].document
        return Finding(
            "conflict" if apart else "needs_review", (supporting[0], refuting[0]), reason=reason, shown=shown
        )
    if supporting:
        return Finding("answered", tuple(supporting), question.choice_for(True), shown=shown)
    close = [each for each, verdict in judged.items() if verdict.supports >= CLOSE and not each.is_remote]
    if refuting and not close:
        return Finding("answered", (refuting[0],), question.choice_for(False), shown=shown)
    close.sort(key=lambda each: -_confidence(each, judged[each], candidates.index(each)))
    doubted = [each for each in candidates[:2] if judged[each].contradicts >= 0.7 and not each.is_remote]
    relevant = [each for each in judged if (each.relevance or 0) >= PLAINLY_RELEVANT or each.is_headed(question)]
    if bearing := list(dict.fromkeys([*refuting, *close, *doubted, *relevant]))[:3]:
        reason = "These passages bear on the question, but none settles it."
        return Finding("needs_review", tuple(bearing), reason=reason, shown=shown)
    return Finding("not_found", shown=shown)


def _confidence(evidence: Evidence, verdict: Verdict, rank: int) -> float:
    """The checker's log-odds, held to a higher bar the less retrieval thought of the passage."""
    if verdict.supports <= 0.5:
        return verdict.supports - 100
    odds = verdict.supports / max(1 - verdict.supports, 1e-3)
    return math.log(odds) + 0.3 * min(evidence.relevance or 0, 4) - 0.4 * rank


def refutes(claim: str, evidence: Evidence, verdict: Verdict) -> bool:
    """The checker's "no" is often mere absence, so it counts only where logic allows a refutation.

    No one passage shows that a clause exists nowhere, and the checker misreads negated claims.
    """
    if verdict.contradicts < CONTRADICTED or is_negative(claim) or claim.startswith("There "):
        return False
    limits = any(re.search(r"(?i)\bonly\b", text) for text in (claim, evidence.words))
    return (evidence.relevance or 0) >= 0 and (limits or is_negative(evidence.words))


def confirm_choice(question: Question, reply: str | None, candidates: Sequence[Evidence], checker: Checker) -> Finding:
    """Whether the checker, choosing for itself, picks the reader's choice from some passage."""
    rows = checker.choose([each.text for each in candidates], question.direct, question.choices)
    shares, shown = dict(zip(candidates, rows, strict=True)), spans_of(list(candidates))
    sure = next((each for each, row in shares.items() if max(row) >= CHOSEN and not each.is_remote), None)
    if sure and question.choices[shares[sure].index(max(shares[sure]))] == reply:
        return Finding("answered", (sure,), reply, shown=shown)
    close = [each for each, row in shares.items() if (sum(row) >= 0.5 and not each.is_remote) or each.is_near]
    if close:
        reason = "The reader and the checker do not agree on a choice."
        return Finding("needs_review", tuple(close[:3]), reason=reason, shown=shown)
    return Finding("not_found", shown=shown)
