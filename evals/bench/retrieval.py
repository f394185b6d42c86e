"""Indexing and searching a real set, beside stock LlamaIndex with the same embedder."""

import math
import tempfile
import time
from collections.abc import Iterator, Sequence
from itertools import islice
from statistics import mean

from pincite.evals.bench.line import Line, Setup, seconds
from pincite.pipeline import Library
from pincite.pipeline.core.question import Question
from pincite.pipeline.retrieval.lookup import mask
from pincite.pipeline.teaching.labelled import Case
from pincite.retrievers.bm25 import Postings
from pincite.retrievers.vectors import ClusteredIndex, ExactIndex

_FIRST = 20  # Questions.


def measure(setup: Setup) -> Iterator[Line]:
    from pincite.evals import baseline

    models = setup.models
    embedder = baseline.stock_embedder(setup.models)
    some = setup.cases(_FIRST)
    models.embedder.embed(["warm"])
    models.reranker.score("warm", ["warm"])
    with tempfile.TemporaryDirectory() as folder:
        with Library(folder, models=models) as library:
            ours = sum(seconds(setup.add, library, name) for name in setup.documents)
            first = setup.labelled.cases[: setup.questions or _FIRST] if setup.labelled else []
            asked = ours + sum(seconds(library.search, case.question, documents=case.documents) for case in first)
            texts = {record.name: library.text(record.name) for record in library.list()}
        started = time.perf_counter()
        index = baseline.stock_index(texts, embedder)
        yield Line(
            f"indexing {len(texts):,} documents", "s", ours, theirs := time.perf_counter() - started, "LlamaIndex"
        )
        theirs += sum(seconds(baseline.stock_search, index, case.question, case.documents) for case in first)
        yield Line(f"that, and searching for the first {len(first)} questions", "s", asked, theirs, "LlamaIndex")

        with Library(folder, models=models) as library:  # Opened anew, so that nothing is in memory.
            fresh, again = (mean(seconds(_candidates, library, case) for case in some) for _ in range(2))
            agreement = list(_agreement(library, [Question(case.question) for case in some]))
    theirs = sum(seconds(baseline.stock_search, index, case.question, case.documents) for case in some) / len(some)
    yield Line("a search before reranking", "ms", 1000 * fresh, 1000 * theirs, "LlamaIndex")
    yield Line("the same, once its candidates are embedded", "ms", 1000 * again, 1000 * theirs, "LlamaIndex")
    yield from agreement


def _candidates(library: Library, case: Case) -> None:
    with library.answerer("rag", case.documents) as answerer:
        answerer.candidates(Question(case.question))


def _agreement(library: Library, questions: Sequence[Question]) -> Iterator[Line]:
    """How near a large scope's searches come to exact ones, on real text and vectors."""
    with library.in_engine() as engine:
        scope = [record for record in engine.store.records() if record.chunk_ids]
        (ids, vectors), postings, allowed = (
            engine.store.vectors.indexed(scope),
            Postings(engine.store.terms.of(scope)),
            mask(scope),
        )
        exact = ExactIndex(ids, vectors)
        clustered = ClusteredIndex.trained(vectors, math.isqrt(len(ids)))
        clustered.add(ids, clustered.encode(vectors))
        embedder = engine.models.embedder
        wordings = [question.wording for question in questions]
        queries = embedder.approximate(wordings) if engine.store.is_approximate else embedder.embed(wordings, "query")
        pairs = {
            "BM25": [
                (postings.search(q.terms, len(ids)), engine.store.terms.match(q.terms, allowed, 10)) for q in questions
            ],
            "vector search": [(exact.search(query, 200), clustered.search(query, allowed, 10)) for query in queries],
        }
    for name, results in pairs.items():
        tenths = ((best, found, min(islice(best.values(), 10))) for best, found in results if best)
        shares = [
            sum(best.get(key, -1) >= tenth for key in found) / min(len(best), 10) for best, found, tenth in tenths
        ]
        yield Line(f"share of exact {name}'s top 10 among {len(ids):,} real chunks", "", mean(shares or [1]))
