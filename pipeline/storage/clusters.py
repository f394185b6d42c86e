"""A large library's clustered vector index. It is only a cache: what it lacks is searched exactly.

Each document's codes are a row of their own, so that removing one touches no other.
"""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from pincite.pipeline.core.progress import Progress
from pincite.pipeline.storage.records import Record
from pincite.pipeline.storage.store import Store

if TYPE_CHECKING:
    from pincite.retrievers.vectors import ClusteredIndex

EXACT = 30_000  # Chunks. A scope of up to this many is searched exactly, and so many may be missing from the index.
_TASK = "Building the vector index"


class Clusters:
    """The stored index, in memory."""

    def __init__(self, store: Store) -> None:
        self._tables = store.vectors
        self.index: ClusteredIndex | None = None
        self._centroids: int | None = None
        self._held: set[int] = set()  # By a document's first chunk.

    def holds(self, record: Record) -> bool:
        return record.chunk_ids.start in self._held

    def load(self) -> None:
        """Takes in what has been stored since it was last called."""
        from pincite.retrievers.vectors import ClusteredIndex

        if (centroids := self._tables.centroids()) != self._centroids:
            self.index = ClusteredIndex.restored(self._tables.trained_index()) if centroids else None
            self._centroids, self._held = centroids, set()
        for first in self._tables.clustered() - self._held:
            if self.index and (stored := self._tables.codes(first)):
                self.index.add(*stored)
                self._held.add(first)


def update_clusters(store: Store, progress: Progress) -> None:
    """Only once the stored index lacks much."""
    with store.transaction():
        if store.read_only or store.chunks_ever() <= EXACT:
            return
        records, held = [record for record in store.records() if record.chunk_ids], store.vectors.clustered()
        if sum(len(record.chunk_ids) for record in records if record.chunk_ids.start not in held) <= EXACT:
            return
        from pincite.retrievers.vectors import ClusteredIndex

        progress.advance(_TASK, 0, len(records))
        centroids = store.vectors.centroids() if held else None  # With none held, they may be another embedder's.
        index = ClusteredIndex.restored(store.vectors.trained_index()) if centroids else None
        total = sum(len(record.chunk_ids) for record in records)
        if not index or math.isqrt(total) > 2 * index.clusters:
            index, centroids, held = _trained(store, records, total), None, set()
    if centroids is None:
        with store.transaction(write=True):
            centroids = store.vectors.put_trained_index(index.serialized())
    for done, record in enumerate(records, 1):
        with store.transaction(write=True):
            if record.chunk_ids.start not in held and store.named(record.name) == record:
                ids, vectors = store.vectors.indexed([record])
                store.vectors.put_codes(centroids, record, ids, index.encode(vectors))
        progress.advance(_TASK, done, len(records))


def _trained(store: Store, records: Sequence[Record], total: int) -> "ClusteredIndex":
    from pincite.retrievers.vectors import TRAINED_ON, ClusteredIndex

    clusters = math.isqrt(total)
    stride = max(total // (TRAINED_ON * clusters), 1)
    sample = np.concatenate([store.vectors.indexed([r])[1][r.id % stride :: stride].copy() for r in records])
    return ClusteredIndex.trained(sample, clusters)
