"""Search in made-up libraries of 100,000 and a million chunks."""

import hashlib
import tempfile
import time
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from statistics import mean

import numpy as np
from numpy.typing import NDArray

from pincite.evals.bench.line import Line, Setup, in_a_new_process, peak_memory, seconds
from pincite.pipeline import Document, Library, Models, Progress, Settings
from pincite.pipeline.core.question import Question
from pincite.pipeline.documents.formats import FORMATS
from pincite.pipeline.documents.source_map import SourceMap
from pincite.pipeline.retrieval.lookup import Lookup
from pincite.pipeline.storage.clusters import update_clusters
from pincite.pipeline.storage.records import Chunk, Details, Origin
from pincite.pipeline.storage.store import Store

_SIZES, _EACH, _QUERIES = (100_000, 1_000_000), 500, 50
_DIMENSIONS, _LATENT, _TOPICS, _VOCABULARY = 384, 64, 2_000, 50_000


class MadeUp:
    """Words follow Zipf's law. Vectors lie around overlapping topics in 64 dimensions, with noise in all 384."""

    dimensions = _DIMENSIONS

    def __init__(self, seed: int) -> None:
        shared = np.random.default_rng(0)
        self._random = np.random.default_rng(seed)
        self._topics = shared.standard_normal((_TOPICS, _LATENT), np.float32)
        self._basis = shared.standard_normal((_LATENT, _DIMENSIONS), np.float32) / _LATENT**0.5
        self._words = np.array(["".join(shared.choice(list("bcdfghklmnprtvz"), 6)) for _ in range(_VOCABULARY)])
        self._odds = np.cumsum(1 / np.arange(10, _VOCABULARY + 10))  # The very commonest would be stop words.

    def texts(self, count: int, words: int) -> list[str]:
        drawn = np.searchsorted(self._odds, self._random.random((count, words)) * self._odds[-1])
        return [" ".join(row) for row in self._words[drawn].tolist()]

    def embed(self, texts: Sequence[str], role: str = "document") -> NDArray[np.float32]:
        count, random = len(texts), self._random
        latent = self._topics[random.integers(_TOPICS, size=count)] + random.standard_normal(
            (count, _LATENT), np.float32
        )
        vectors = latent @ self._basis + 0.4 * random.standard_normal((count, _DIMENSIONS), np.float32)
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def measure(setup: Setup) -> Iterator[Line]:
    small, large = (max(size // setup.shrink, _EACH) for size in _SIZES)
    with tempfile.TemporaryDirectory() as folder:
        figures = []
        for size in (small, large):
            _grow(Path(folder), size, setup.models.progress)
            figures.append(in_a_new_process(_search, Path(folder)) | {"removal": _removal(Path(folder))})
    less, more = figures
    beside = f"at {small:,}"
    yield Line(f"BM25 and vector lookup at {large:,} chunks", "ms", more["lookup"], less["lookup"], beside)
    yield Line("a whole search there, before reranking", "ms", more["search"], less["search"], beside)
    yield Line("share of exact search's top 10", "", more["recall"], less["recall"], beside)
    yield Line("the same under a filter of 10 documents", "", more["narrow"], less["narrow"], beside)
    yield Line("opening it and the first search", "s", more["first"], less["first"], beside)
    yield Line("its peak memory, without the models", "GiB", more["memory"], less["memory"], beside)
    yield Line("removing one document", "s", more["removal"], less["removal"], beside)


def _removal(folder: Path) -> float:
    with Library(folder, Settings(profile="cpu")) as library:
        return seconds(library.remove, min(library.list(), key=lambda record: record.id).name)


def _grow(folder: Path, size: int, progress: Progress) -> None:
    store = Store(folder)
    made_up, kind = MadeUp(size), FORMATS["text"]
    store.set_indexing("made-up", approximate=False)
    for number in range(len(store.records()), size // _EACH):
        progress.advance("Making a library", number, size // _EACH)
        lines = [f"{each.capitalize()}.\n\n" for each in made_up.texts(_EACH, 14)]
        name = f"{number}.txt"
        text, ends = "".join(lines), accumulate(map(len, lines))
        chunks = [Chunk(end - len(line), end - 2, line.strip()) for line, end in zip(lines, ends, strict=True)]
        origin = Origin(name, name, hashlib.sha256(text.encode()).hexdigest(), kind.name, kind.extractor)
        store.put(
            origin, b"", Details(characters=len(text)), Document(name, text, SourceMap()), chunks, made_up.embed(lines)
        )
    progress.advance("Making a library", 1, 1)
    update_clusters(store, progress)
    store.close()


def _search(folder: Path) -> dict[str, float]:
    models = Models(Settings(profile="cpu", embedder="made-up", without=frozenset({"reranker"})))
    made_up = MadeUp(1)
    vars(models).update(embedder=made_up, device="cpu")
    texts = made_up.texts(_QUERIES, 5)
    vectors, started = made_up.embed(texts), time.perf_counter()
    with peak_memory() as peak, Library(folder, models=models) as library:
        library.search(texts[0])
        first = time.perf_counter() - started
        whole = mean(seconds(library.search, text) for text in texts)
        library.forget()
        with library.in_engine() as engine:
            lookup, scope = Lookup(engine.store, models), engine.store.records()
            found = [list(lookup.by_vector(vector, scope, 200))[:10] for vector in vectors]
            looking = sum(seconds(lookup.by_vector, vector, scope, 200) for vector in vectors)
            looking += sum(seconds(lookup.by_terms, Question(text).terms, scope, 200) for text in texts)
            narrow = [list(lookup.by_vector(vector, scope[:10], 10)) for vector in vectors]
    return {
        "first": first,
        "search": 1000 * whole,
        "lookup": 1000 * looking / _QUERIES,
        "memory": peak[0],
        "recall": _agreement(folder, None, vectors, found),
        "narrow": _agreement(folder, 10, vectors, narrow),
    }


def _agreement(folder: Path, documents: int | None, queries: NDArray[np.float32], found: list[list[int]]) -> float:
    """With the ten best by plain multiplication."""
    store = Store(folder)
    parts = [(ids, queries @ held.T) for ids, held in (store.vectors.indexed([r]) for r in store.records()[:documents])]
    ids = np.concatenate([ids for ids, _ in parts])
    scores = np.hstack([scores for _, scores in parts])
    best = (set(ids[np.argpartition(-row, 10)[:10]].tolist()) for row in scores)
    store.close()
    return mean(len(exact.intersection(ours)) / 10 for exact, ours in zip(best, found, strict=True))
