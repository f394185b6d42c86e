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
from pincite.retrievers.bm25 import Postings
from pincite.retrievers.vectors import ClusteredIndex, ExactIndex


def measure(setup: Setup) -> Iterator[Line]:
    from pincite.evals import baseline

    models = setup.models
    cases = setup.cases(10_000)
    embedder = baseline.stock_embedder(setup.models)
    some = cases[:: max(len(cases) // 50, 1)]  # The peer compares every vector every time, so a sample tells its pace.
    models.embedder.embed(["warm"])
    with tempfile.TemporaryDirectory() as folder:
        with Library(folder, models=models) as library:
            ours = sum(seconds(setup.add, library, name) for name in setup.documents)
            texts = {record.name: library.text(record.name) for record in library.list()}
        started = time.perf_counter()
        index = baseline.stock_index(texts, embedder)
        yield Line(f"indexing {len(texts):,} documents", "s", ours, time.perf_counter() - started, "LlamaIndex")

        with Library(folder, models=models) as library:  # Opened anew, so that nothing is in memory.
            started = time.perf_counter()
            for case in cases:
                with library.answerer("rag", case.documents) as answerer:
                    answerer.candidates(Question(case.question))
            ours = (time.perf_counter() - started) / len(cases)
            agreement = list(_agreement(library, [Question(case.question) for case in some]))
    theirs = sum(seconds(baseline.stock_search, index, case.question, case.documents) for case in some) / len(some)
    yield Line("a search before reranking", "ms", 1000 * ours, 1000 * theirs, "LlamaIndex")
    yield from agreement


def _agreement(library: Library, questions: Sequence[Question]) -> Iterator[Line]:
    """How near a large scope's searches come to exact ones, on real text and vectors."""
    with library.in_engine() as engine:
        scope = [record for record in engine.store.records() if record.chunk_ids]
        (ids, vectors), postings, allowed = (
            engine.store.vectors(scope),
            Postings(engine.store.terms(scope)),
            mask(scope),
        )
        exact = ExactIndex(ids, vectors)
        clustered = ClusteredIndex.trained(vectors, math.isqrt(len(ids)))
        clustered.add(ids, vectors)
        queries = engine.models.embedder.embed([question.wording for question in questions], "query")
        pairs = {
            "BM25": [(postings.search(q.terms, len(ids)), engine.store.match(q.terms, allowed, 10)) for q in questions],
            "vector search": [(exact.search(query, 200), clustered.search(query, allowed, 10)) for query in queries],
        }
    for name, results in pairs.items():
        tenths = ((best, found, min(islice(best.values(), 10))) for best, found in results if best)
        shares = [
            sum(best.get(key, -1) >= tenth for key in found) / min(len(best), 10) for best, found, tenth in tenths
        ]
        yield Line(f"share of exact {name}'s top 10 among {len(ids):,} real chunks", "", mean(shares or [1]))
