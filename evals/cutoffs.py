"""Measure, on a labelled set, the cut-offs that belong to the reranker, the checker and the reader."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from pincite.evals.compare.corpus import Corpus
from pincite.evals.scoring import words
from pincite.pipeline import Library, Models
from pincite.pipeline.answering.small_reader.verifier import Verifier
from pincite.pipeline.core.evidence import Evidence, evidence_under
from pincite.pipeline.core.question import Question
from pincite.pipeline.models import Role
from pincite.pipeline.storage.scopes import scope_of
from pincite.pipeline.teaching.labelled import Case, read_labelled

Sample = tuple[float, bool]  # A score, and whether acting on it would have been right.
MIN_SAMPLES = 10
_PRECISIONS = {"plain_match": 0.9, "answerable": 0.9, "verdict_margin": 0.9}
_OWNERS: dict[str, Role] = {
    "plain_match": "reranker",
    "remote": "reranker",
    "answerable": "checker",
    "verdict_margin": "reader",
}
_LOST = 0.05  # The share of the evidence that may fall below `remote`.
_MAX_SENTENCES = 6


def measure_cutoffs(path: Path, models: Models, first: int | None = None) -> dict[str, dict[str, float]]:
    """By model. A cut-off is left out where the set has too few samples for it, or no score is safe enough."""
    samples = defaultdict[str, list[Sample]](list)
    with Library(None, models=models) as library:
        cases = [case for case in Corpus(read_labelled(path), library, first).cases if case.evidence]
        for done, case in enumerate(cases, 1):
            for name, sample in _samples(case, library):
                samples[name].append(sample)
            models.progress.advance("Measuring", done, len(cases))
    values = {name: lowest_safe(samples[name], precision) for name, precision in _PRECISIONS.items()}
    if len(samples["remote"]) >= MIN_SAMPLES:
        values["remote"] = float(np.quantile([score for score, _ in samples["remote"]], _LOST))
    measured = defaultdict[str, dict[str, float]](dict)
    for name, value in values.items():
        if value is not None:
            measured[models.name(_OWNERS[name])][name] = round(value, 3)
    return dict(measured)


def lowest_safe(samples: Sequence[Sample], precision: float) -> float | None:
    """The lowest score from which up at least this share of the samples is right."""
    for least in sorted(score for score, is_right in samples if is_right):
        above = [is_right for score, is_right in samples if score >= least]
        if len(above) >= MIN_SAMPLES and sum(above) >= precision * len(above):
            return least
    return None


def _samples(case: Case, library: Library) -> Iterator[tuple[str, Sample]]:
    question = Question(case.question, case.choices)
    verifier = Verifier(question, library.models)
    labelled = [each for span in case.evidence for each in evidence_under(library.document(span.document), span)]
    with library.in_engine() as engine:
        hits = engine.searcher.search(question, scope_of(engine.store, case.documents)).hits
    ranked = [
        Evidence(document, document.passage_at(hit.span.start), hit.relevance)
        for hit in hits
        if hit.relevance is not None
        for document in [library.document(hit.span.document)]
    ]
    if ranked:
        yield "plain_match", (max(each.relevance or 0 for each in ranked[:3]), any(e in labelled for e in ranked[:3]))
    if found := [each.relevance or 0 for each in ranked if each in labelled]:
        yield "remote", (max(found), True)
    if not (evidence := labelled[:_MAX_SENTENCES]):
        return
    answer = case.answers[0] if case.answers else ""
    if (verdict := words(answer)[:1]) in (["yes"], ["no"]):
        readers = verifier.reader_log_odds(evidence)
        belief = np.sign(readers) + readers + verifier.verdict_log_odds(evidence)
        yield "verdict_margin", (float(abs(belief)), (belief > 0) == (verdict == ["yes"]))
        return
    yield "answerable", (verifier.answerability(evidence), True)
    for other in [each for each in ranked if each not in labelled][:1]:
        yield "answerable", (verifier.answerability([other]), False)
