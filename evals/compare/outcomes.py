"""Judge an attempt, and give each wrong one its cause."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from pincite.evals import scoring
from pincite.evals.compare.attempt import Attempt, Failure
from pincite.evals.compare.corpus import Corpus
from pincite.evals.compare.judge import Grade
from pincite.pipeline import Answer, Span
from pincite.pipeline.teaching.labelled import Case

_RERANKED = 6  # Passages.
_ALL_OF_IT = 0.99  # Of a scope's characters. White space is not shown.
Cause = Literal[Failure, "not_retrieved", "dropped", "misread", "rejected", "unsupported"]
CAUSES: dict[Cause, str] = {
    "not_extracted": "not extracted",
    "not_retrieved": "not retrieved",
    "dropped": "dropped by reranking or budget",
    "misread": "shown but misread",
    "rejected": "rejected by verification",
    "unsupported": "unsupported",
    "unreadable": "unreadable reply",
    "overflow": "overflow",
    "time_out": "time-out",
}


@dataclass(frozen=True)
class Outcome:
    """`retrieved`, `reranked` and `shown` say whether all the needed evidence got that far.

    It is `right` by the judge's `grade` if there is one, and otherwise as it is `right_by_rule`.
    """

    case: Case
    attempt: Attempt
    right: bool
    retrieved: bool
    reranked: bool
    shown: bool
    cause: Cause | None
    right_by_rule: bool
    grade: Grade | None = None
    pages: Mapping[str, float] = field(default_factory=dict)  # The share of labelled pages, by step.


def outcome_of(case: Case, attempt: Attempt, corpus: Corpus, grade: Grade | None = None) -> Outcome:
    answer, needed = attempt.answer, corpus.needed(case)

    def holds(spans: tuple[Span, ...]) -> bool:
        if case.pages:
            return corpus.share_of_pages(case, spans) == 1
        return case.is_answerable and not case.quotes and scoring.holds_all(needed, spans)

    right, shown = scoring.is_right(case, answer), holds(answer.shown)
    if attempt.stand_in is not None:
        labelled = [*map(corpus.quote, case.evidence), *case.quotes]
        shown = case.is_answerable and _survives(case, labelled, attempt.stand_in)
        if case.points or case.verdict:  # There are no offsets to hold against the evidence.
            right = scoring.is_right(replace(case, evidence=()), answer)
        elif case.is_answerable and not case.answers and answer.answer:
            said = (answer.answer, *(each.quote for each in answer.citations))
            right = any(scoring.word_f1(each, labelled) >= 0.5 for each in said)
    retrieved = holds(attempt.candidates)
    in_reach = retrieved or (attempt.stand_in is None and holds(answer.retrieved))
    by_rule, right = right, grade.right if grade else right
    cause = None if right else _cause(case, attempt, in_reach, shown)
    steps = {"pages_shown": answer.shown, "pages_cited": scoring.cited_spans(answer)}
    pages = {step: corpus.share_of_pages(case, spans) for step, spans in steps.items() if case.pages}
    reranked = holds(answer.retrieved[:_RERANKED])
    return Outcome(case, attempt, right, retrieved, reranked, shown, cause, by_rule, grade, pages)


def _survives(case: Case, labelled: list[str], summary: str) -> bool:
    """Whether a summary has an answer's words, or failing that most words of each labelled passage."""
    kept = set(scoring.words(summary))
    if case.answers and not case.choices and not {"yes", "no"} & set(scoring.words(case.answers[0])):
        return any(kept.issuperset(scoring.words(answer)) for answer in case.answers)
    passages = [set(scoring.words(each)) for each in labelled]
    return bool(passages) and all(len(each & kept) > len(each) / 2 for each in passages)


def _was_rejected(answer: Answer) -> bool:
    """The last entry is the outcome, and the one before it says how it came about."""
    return answer.status == "needs_review" and [entry.kind for entry in answer.ledger[-2:-1]] == ["objection"]


def _cause(case: Case, attempt: Attempt, in_reach: bool, shown: bool) -> Cause:
    """The earliest step at which it went wrong."""
    said = attempt.answer.answer is not None
    if attempt.failure:
        return attempt.failure
    if said and (not case.is_answerable or not attempt.answer.citations):
        return "unsupported"
    if _was_rejected(attempt.answer):
        return "rejected"
    if case.quotes:
        return "not_extracted"
    coverage = attempt.answer.coverage
    if not case.is_answerable and coverage.shown_characters < _ALL_OF_IT * coverage.characters:
        return "dropped"  # Silence could not be shown from a part.
    if shown or not case.is_answerable:
        return "misread"
    return "dropped" if in_reach else "not_retrieved"
