"""A scope's best chunks by words and by vector: exactly where it is small, and from the indexes where it is large."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from pincite.pipeline.models import Models
from pincite.pipeline.storage import vector_file
from pincite.pipeline.storage.records import Record
from pincite.pipeline.storage.store import Store
from pincite.retrievers.bm25 import Postings
from pincite.retrievers.fusion import best_first

Held = TypeVar("Held")
_MAX_HELD = 300_000  # Chunks, counted once for their terms and once for their vectors.


class Lookup:
    def __init__(self, store: Store, models: Models) -> None:
        self._store = store
        self._models = models
        self._file = vector_file.VectorFile(store)
        self._held: dict[tuple[object, ...], tuple[int, Any]] = {}  # Least recently used first.

    def by_terms(self, query: Sequence[str], scope: Sequence[Record], depth: int) -> dict[int, float]:
        if _size(scope) > vector_file.EXACT:
            return self._store.match(query, mask(scope), depth)
        return self._kept("terms", scope, lambda: Postings(self._store.terms(scope))).search(query, depth)

    def by_vector(self, query: NDArray[np.float32], scope: Sequence[Record], depth: int) -> dict[int, float]:
        from pincite.retrievers.vectors import ExactIndex

        found, rest = dict[int, float](), scope
        if _size(scope) > vector_file.EXACT:
            self._file.bring_up_to_date(self._models.progress)
            held, rest = ([r for r in scope if self._file.holds(r) == state] for state in (True, False))
            if self._file.index and held:
                found = self._file.index.search(query, mask(held), depth)
        if rest:
            exact = self._kept("vectors", rest, lambda: ExactIndex(*self._store.vectors(rest), self._models.device))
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
