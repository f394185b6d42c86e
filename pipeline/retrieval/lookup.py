"""A scope's best chunks by words and by vector: exactly where it is small, and from the indexes where it is large."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from pincite.pipeline.models import Models
from pincite.pipeline.storage import clusters
from pincite.pipeline.storage.preparation import embed
from pincite.pipeline.storage.records import Record
from pincite.pipeline.storage.store import Store
from pincite.retrievers.bm25 import Postings
from pincite.retrievers.fusion import best_first, reciprocal_rank_fusion

Held = TypeVar("Held")
_EMBEDDED_WHOLE, _CANDIDATES = 400, 120  # Chunks. Most contracts have fewer than the first.
_MAX_HELD = 300_000  # Chunks, counted once for their terms and once for their vectors.


class Lookup:
    def __init__(self, store: Store, models: Models) -> None:
        self._store = store
        self._models = models
        self._clusters = clusters.Clusters(store)
        self._held: dict[tuple[object, ...], tuple[int, Any]] = {}  # Least recently used first.

    def by_terms(self, query: Sequence[str], scope: Sequence[Record], depth: int) -> dict[int, float]:
        if _size(scope) > clusters.EXACT:
            return self._store.terms.match(query, mask(scope), depth)
        return self._kept("terms", scope, lambda: Postings(self._store.terms.of(scope))).search(query, depth)

    def by_meaning(self, query: str, scope: Sequence[Record], lexical: Iterable[int], depth: int) -> dict[int, float]:
        """The embedder's cosines. In a library indexed by the token table, only candidates get one.

        Which chunks are candidates never depends on which have been embedded before.
        """
        embedder = self._models.embedder
        vector = embedder.embed([query], "query")[0]
        if not self._store.is_approximate:
            return self.by_vector(vector, scope, depth)
        if _size(scope) <= _EMBEDDED_WHOLE:
            candidates = [chunk for record in scope for chunk in record.chunk_ids]
        else:
            rough = self.by_vector(embedder.approximate([query])[0], scope, depth)
            candidates = list(reciprocal_rank_fusion([lexical, rough]))[:_CANDIDATES]
        cosines = {chunk: float(each @ vector) for chunk, each in self._embeddings(candidates).items() if each.any()}
        return dict(list(best_first(cosines).items())[:depth])

    def _embeddings(self, chunks: Sequence[int]) -> dict[int, NDArray[np.float32]]:
        """Always as they are stored, so that a new one is rounded like a kept one."""
        tables = self._store.vectors
        kept = tables.embeddings(chunks)
        if not (missing := self._store.chunks(set(chunks) - kept.keys())):
            return kept
        made = embed(self._models, [wording for _, wording in missing.values()], "Embedding passages")
        tables.keep(dict(zip(missing, made, strict=True)))
        return tables.embeddings(chunks)

    def by_vector(self, query: NDArray[np.float32], scope: Sequence[Record], depth: int) -> dict[int, float]:
        """Among the vectors that the library is indexed by."""
        from pincite.retrievers.vectors import ExactIndex

        found, rest = dict[int, float](), scope
        if _size(scope) > clusters.EXACT:
            self._clusters.load()
            held, rest = ([r for r in scope if self._clusters.holds(r) == state] for state in (True, False))
            if self._clusters.index and held:
                found = self._clusters.index.search(query, mask(held), depth)
        if rest:
            exact = self._kept(
                "vectors", rest, lambda: ExactIndex(*self._store.vectors.indexed(rest), self._models.device)
            )
            found |= exact.search(query, depth)
        return dict(list(best_first(found).items())[:depth])

    def _kept(self, kind: str, scope: Sequence[Record], build: Callable[[], Held]) -> Held:
        key = (kind, *(record.id for record in scope))
        entry = self._held[key] = self._held.pop(key) if key in self._held else (_size(scope), build())
        while sum(size for size, _ in self._held.values()) > _MAX_HELD or len(self._held) > 256:
            del self._held[next(iter(self._held))]
        return entry[1]


def _size(scope: Sequence[Record]) -> int:
    return sum(len(record.chunk_ids) for record in scope)


def mask(scope: Sequence[Record]) -> NDArray[np.bool_]:
    allowed = np.zeros(max(record.chunk_ids.stop for record in scope), bool)
    for record in scope:
        allowed[record.chunk_ids.start : record.chunk_ids.stop] = True
    return allowed
