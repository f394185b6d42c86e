"""A comparison's outcomes as its report: figures, paired differences, failures and the recommendation."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import permutations
from statistics import fmean
from typing import Any

from pincite.evals import scoring
from pincite.evals.compare.arms import MODES
from pincite.evals.compare.corpus import Corpus
from pincite.evals.compare.figures import Prices, figures
from pincite.evals.compare.outcomes import CAUSES, Outcome
from pincite.evals.statistics import Bootstrap, Estimate, wilson
from pincite.pipeline.teaching.labelled import Case

MARGIN = 0.05  # Of accuracy. A cheaper mode that is surely within it counts as good enough.
_MIN_DOCUMENTS = 5
_TOO_FEW = "Too few questions to tell"
_UNRANKED = ("evidence_retrieved", "evidence_reranked", "recall@2000", "recall@8000")
_LONGEST_QUOTE = 1_500


def summarise(by_arm: Mapping[str, Sequence[Outcome]], corpus: Corpus, prices: Prices, seed: int) -> dict[str, Any]:
    documents = [case.documents[:1] or tuple(s.document for s in case.evidence[:1]) or case.id for case in corpus.cases]
    by_document = len(set(documents)) >= _MIN_DOCUMENTS
    bootstrap = Bootstrap(documents if by_document else range(len(documents)), seed)
    found = {arm: figures(outcomes, bootstrap, prices) for arm, outcomes in by_arm.items()}
    for name in _UNRANKED:
        found.get("evidence-only", {}).pop(name, None)
    right = {arm: [(each.right, 1) for each in outcomes] for arm, outcomes in by_arm.items()}
    differences = {
        (one, other): bootstrap.difference(right[one], right[other]) for one, other in permutations(right, 2)
    }
    mode, sentence = recommend({arm: found[arm] for arm in found if arm in MODES}, differences)
    order = list(by_arm)
    causes = {arm: Counter(each.cause for each in by_arm[arm]) for arm in by_arm}
    return {
        "recommendation": sentence,
        "recommended_mode": mode,
        "questions": len(corpus.cases),
        "answerable": sum(case.is_answerable for case in corpus.cases),
        "documents": len(corpus.names),
        "resampled": "documents" if by_document else "questions",
        "prices": asdict(prices),
        "figures": {arm: {name: asdict(each) for name, each in found[arm].items()} for arm in found},
        "differences": [
            {"first": one, "second": other, **asdict(estimate)}
            for (one, other), estimate in differences.items()
            if one in MODES and order.index(one) < order.index(other)
        ],
        "causes": {arm: {cause: causes[arm][cause] for cause in CAUSES} for arm in by_arm},
        "cause_names": CAUSES,
        "by_length": {arm: _by_length(outcomes, corpus, prices) for arm, outcomes in by_arm.items()},
        "judge": _agreement(by_arm),
        "failures": [_failure(arm, each, corpus) for arm in by_arm for each in by_arm[arm] if each.cause],
    }


def recommend(
    modes: Mapping[str, Mapping[str, Estimate]], differences: Mapping[tuple[str, str], Estimate]
) -> tuple[str | None, str]:
    """The cheapest mode that is surely no worse than any other, once all cheaper ones are surely worse than one."""
    if len(modes) < 2:
        return None, "Nothing to recommend: fewer than two modes were run."
    if not any(each["accuracy"].value for each in modes.values()):
        return None, "Nothing to recommend: no mode got any question right."
    for mode in sorted(modes, key=lambda mode: (modes[mode]["cost_per_1000"].value, mode != "auto")):
        against = {other: differences[mode, other] for other in modes if other != mode}
        rival = min(against, key=lambda other: against[other].low)
        if against[rival].low >= -MARGIN:
            return mode, (
                f"Use {mode}: it gets {modes[mode]['accuracy'].value:.0%} right, and is the cheapest mode"
                f" that is within {100 * MARGIN:.0f} points of the best at 95% confidence."
            )
        if all(each.high >= 0 for each in against.values()):
            low, high = (100 * edge for edge in (against[rival].low, against[rival].high))
            return None, (
                f"{_TOO_FEW}: {mode} is the cheapest mode not shown to be worse, but it may be"
                f" from {-low:.0f} points behind {rival} to {high:.0f} ahead."
            ) + "".join(f" It is surely better than {other}." for other, gap in against.items() if gap.low > 0)
    return None, f"{_TOO_FEW}."


def _by_length(outcomes: Sequence[Outcome], corpus: Corpus, prices: Prices) -> dict[str, dict[str, float]]:
    """Accuracy and cost by the size of the scope, in steps that double."""
    steps = defaultdict[int, list[Outcome]](list)
    for each in outcomes:
        steps[4_000 << (max(scoring.size(corpus.whole(each.case)) - 1, 0) // 4_000).bit_length()].append(each)
    return {
        f"to {most:,}": asdict(wilson(sum(each.right for each in own), len(own)))
        | {"cost_per_1000": fmean(prices.of_a_thousand(each.attempt) for each in own)}
        for most, own in sorted(steps.items())
    }


def _agreement(by_arm: Mapping[str, Sequence[Outcome]]) -> dict[str, Any] | None:
    """How often the judge and the rule agree, and each answer on which they do not."""
    graded = [(arm, each, each.grade) for arm, outcomes in by_arm.items() for each in outcomes if each.grade]
    differing = [
        {"arm": arm, "id": each.case.id, "question": each.case.question, "expected": _expected(each.case)}
        | {"answer": each.attempt.answer.answer, "judged_right": grade.right, "reason": grade.reason}
        for arm, each, grade in graded
        if grade.right != each.right_by_rule
    ]
    if not graded:
        return None
    return {"agreement": asdict(wilson(len(graded) - len(differing), len(graded))), "disagreements": differing}


def _failure(arm: str, outcome: Outcome, corpus: Corpus) -> dict[str, Any]:
    case, answer = outcome.case, outcome.attempt.answer
    labelled = [(span.document, corpus.quote(span)) for span in case.evidence] + [("", each) for each in case.quotes]
    return {
        "arm": arm,
        "id": case.id,
        "cause": outcome.cause,
        "question": case.question,
        "documents": case.documents,
        "expected": _expected(case),
        "status": answer.status,
        "answer": answer.answer,
        "reason": answer.reason,
        "evidence": [_quoted(*each) for each in labelled],
        "cited": [_quoted(f"{each.document}, {each.pincite}", each.quote) for each in answer.citations],
    }


def _expected(case: Case) -> str:
    return " or ".join(case.answers) or ("the labelled passage" if case.is_answerable else "not found")


def _quoted(source: str, text: str) -> dict[str, str]:
    rest = f" [and {len(text) - _LONGEST_QUOTE:,} more characters]" if len(text) > _LONGEST_QUOTE else ""
    return {"source": source, "quote": text[:_LONGEST_QUOTE] + rest}
