"""Exact nearest-neighbour search in FAISS, under a filter."""

from collections.abc import Sequence
from typing import Any

import faiss
import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]


class VectorIndex:
    """A flat index of unit vectors. Graph and cluster indexes lose hits under a tight filter."""

    def __init__(self, dimensions: int) -> None:
        self._index: Any = faiss.IndexIDMap(faiss.IndexFlatIP(dimensions))

    def add(self, ids: range, vectors: Vectors) -> None:
        self._index.add_with_ids(vectors, _as_array([ids]))

    def remove(self, ids: range) -> None:
        self._index.remove_ids(faiss.IDSelectorRange(ids.start, ids.stop))

    def search(self, query: Vectors, scope: Sequence[range], depth: int) -> dict[int, float]:
        """Cosines by id, best first."""
        allowed = _as_array(scope)
        mask = np.zeros(allowed.max() + 1, bool)
        mask[allowed] = True
        bitmap = np.packbits(mask, bitorder="little")  # FAISS borrows this; it must outlive the search.
        selector, parameters = faiss.IDSelectorBitmap(len(bitmap), faiss.swig_ptr(bitmap)), faiss.SearchParameters()
        parameters.sel = selector
        scores, ids = self._index.search(query[None], depth, params=parameters)
        return {int(i): float(score) for i, score in zip(ids[0], scores[0], strict=True) if i >= 0}


def _as_array(ranges: Sequence[range]) -> NDArray[np.int64]:
    return np.concatenate([np.arange(ids.start, ids.stop, dtype=np.int64) for ids in ranges])
