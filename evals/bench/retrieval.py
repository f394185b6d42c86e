"""Indexing and searching a real set, beside stock LlamaIndex with the same embedder."""

import tempfile
import time
from collections.abc import Iterator

from pincite.evals.bench.line import Line, Setup, seconds
from pincite.pipeline import Library
from pincite.pipeline.question import Question


def measure(setup: Setup) -> Iterator[Line]:
    from pincite.evals import baseline

    models, cases, embedder = setup.models, setup.cases(10_000), baseline.stock_embedder(setup.models)
    models.embedder.embed(["warm"])
    with tempfile.TemporaryDirectory() as folder:
        with Library(folder, models=models) as library:
            ours = sum(seconds(setup.add, library, name) for name in setup.documents)
            texts = {record.name: library.text(record.name) for record in library.list()}
        started, index = time.perf_counter(), baseline.stock_index(texts, embedder)
        yield Line(f"indexing {len(texts):,} documents", "s", ours, time.perf_counter() - started, "LlamaIndex")

        with Library(folder, models=models) as library:  # Opened anew, so that nothing is in memory.
            started = time.perf_counter()
            for case in cases:
                with library.answerer("rag", case.documents) as answerer:
                    answerer.candidates(Question(case.question))
            ours = (time.perf_counter() - started) / len(cases)
    some = cases[:: max(len(cases) // 50, 1)]  # It compares every vector every time, so a sample tells its pace.
    theirs = sum(seconds(baseline.stock_search, index, case.question, case.documents) for case in some) / len(some)
    yield Line("a search before reranking", "ms", 1000 * ours, 1000 * theirs, "LlamaIndex")
