"""Every figure of a comparison, each as a question's part of a numerator and a denominator."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from pincite.evals import scoring
from pincite.evals.compare.attempt import Attempt
from pincite.evals.compare.outcomes import Outcome
from pincite.evals.statistics import Bootstrap, Estimate

Part = tuple[float, float]


@dataclass(frozen=True)
class Prices:
    """For a million tokens. The checker's are priced as input."""

    input: float = 1.0
    cached: float = 0.1
    output: float = 4.0

    def of_a_thousand(self, attempt: Attempt) -> float:
        usage = attempt.answer.usage
        fresh = usage.prompt_tokens - usage.cached_tokens + attempt.checker_tokens
        return (fresh * self.input + usage.cached_tokens * self.cached + usage.output_tokens * self.output) / 1_000


def figures(outcomes: Sequence[Outcome], bootstrap: Bootstrap, prices: Prices) -> dict[str, Estimate]:
    groups = Counter(each.case.group for each in outcomes if each.case.evidence)
    shares = [_answers(each) | _evidence(each, 1 / (groups[each.case.group] or 1)) for each in outcomes]
    found = {}
    for rows, is_share in ((shares, True), ([_costs(each, prices) for each in outcomes], False)):
        for name in dict.fromkeys(name for row in rows for name in row):
            if estimate := bootstrap.ratio([row.get(name, (0, 0)) for row in rows], is_share):
                found[name] = estimate
    return found


def _among(counts: object, value: float) -> Part:
    return (value, 1) if counts else (0, 0)


def _answers(outcome: Outcome) -> dict[str, Part]:
    case = outcome.case
    answer = outcome.attempt.answer
    right = outcome.right
    said = answer.answer is not None
    present = case.is_answerable
    abstained = answer.status == "not_found"
    return {
        "accuracy": (right, 1),
        "precision": _among(said, right),
        "found_f1": (2 if present and right else 0, int(said) + int(present)),
        "answer_f1": _among(case.answers and not case.choices, scoring.word_f1(answer.answer or "", case.answers)),
        "wrong_figures": _among(
            right and case.answers and not case.points, not scoring.has_its_figures(answer.answer or "", case.answers)
        ),
        "false_not_found": _among(present, abstained),
        "abstains_when_absent": _among(not present, abstained),
        "needs_review": (answer.status in ("needs_review", "conflict"), 1),
        "evidence_shown": _among(present, outcome.shown),
        "utilization": _among(outcome.shown, right),
    }


def _evidence(outcome: Outcome, weight: float) -> dict[str, Part]:
    """`weight` makes each group of questions count alike in recall at a depth."""
    case, answer = outcome.case, outcome.attempt.answer
    if outcome.attempt.stand_in is not None or not case.is_answerable:
        return {}
    parts: dict[str, Part] = {"evidence_retrieved": (outcome.retrieved, 1), "evidence_reranked": (outcome.reranked, 1)}
    if not answer.retrieved:  # Nothing was searched.
        del parts["evidence_reranked"]
    parts |= {step: (share, 1) for step, share in outcome.pages.items()}
    if not case.evidence:
        return parts
    for depth in (2_000, 8_000) if answer.retrieved else ():
        recall = scoring.covered(case.evidence, scoring.first_characters(answer.retrieved, depth))
        parts[f"recall@{depth}"] = weight * recall, weight
    cited = scoring.cited_spans(answer)
    precision = scoring.covered(cited, case.evidence)
    recall = scoring.covered(case.evidence, cited)
    return parts | {
        "citation_precision": _among(cited, precision),
        "citation_recall": (recall, 1),
        "citation_f1": (2 * precision * recall / (precision + recall or 1), 1),
    }


def _costs(outcome: Outcome, prices: Prices) -> dict[str, Part]:
    attempt, usage = outcome.attempt, outcome.attempt.answer.usage
    waited = usage.seconds_to_first_token
    return {
        "shown_characters": _among(outcome.case.is_answerable, scoring.size(attempt.answer.shown)),
        "requests": (usage.requests, 1),
        "prompt_tokens": (usage.prompt_tokens, 1),
        "uncached_tokens": (usage.prompt_tokens - usage.cached_tokens, 1),
        "cached_tokens": (usage.cached_tokens, 1),
        "output_tokens": (usage.output_tokens, 1),
        "checker_tokens": (attempt.checker_tokens, 1),
        "cost_per_1000": (prices.of_a_thousand(attempt), 1),
        "seconds": (attempt.seconds, 1),
        "seconds_to_first_token": _among(waited is not None, waited or 0),
        "seconds_per_output_token": (usage.output_seconds, usage.output_tokens) if usage.output_tokens > 1 else (0, 0),
    }
