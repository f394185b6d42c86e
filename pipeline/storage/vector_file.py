"""A large library's clustered index, on disk. It is only a cache: what it lacks is searched exactly.

The file is a checksum, a line of JSON that lists the documents in it, and the FAISS index.
"""

import hashlib
import json
import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from io import BufferedIOBase
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from pincite.pipeline.core.progress import Progress
from pincite.pipeline.errors import PinciteError
from pincite.pipeline.files import VECTOR_FILE, replacing
from pincite.pipeline.storage.records import Record
from pincite.pipeline.storage.store import Store

if TYPE_CHECKING:
    from pincite.retrievers.vectors import ClusteredIndex

FILE_NAME = VECTOR_FILE
EXACT = 30_000  # Chunks. A scope of up to this many is searched exactly, and so many may be missing from the file.
_SUM_BYTES = 32
_TASK = "Building the vector index"


class VectorFile:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._path = store.folder / FILE_NAME if store.folder else None
        self.index: ClusteredIndex | None = None
        self._held: dict[int, tuple[int, str]] = {}  # By a document's first chunk: the end of its chunks, and its hash.

    def holds(self, record: Record) -> bool:
        return self._held.get(record.chunk_ids.start) == (record.chunk_ids.stop, record.origin.sha256)

    def bring_up_to_date(self, progress: Progress, load: bool = True) -> None:
        """Rewrites the file only once it lacks much. Without `load`, its index is not read unless that is so."""
        records = [record for record in self._store.records() if record.chunk_ids]
        if self.index and self._lacks(records) <= EXACT:
            return
        self._read(whole=load)
        if not load and self._lacks(records) > EXACT:
            self._read(whole=True)
        if self._lacks(records) > EXACT:
            self._keep_only(records)
            self._extend(records, progress)
            try:
                self._write()
            except PinciteError as error:
                progress.note(f"The vector index could not be saved, and will be built again next time: {error}")

    def drop(self, gone: Record) -> None:
        """Before the document itself goes, so that a kill between the two leaves none of it behind."""
        for draft in self._path.parent.glob(".*.part") if self._path else ():  # Left by a kill.
            draft.unlink(missing_ok=True)
        if self._path and self._path.exists():
            self._read(whole=True)
            self._keep_only([record for record in self._store.records() if record != gone])
            self._path.unlink(missing_ok=True)
            if self.index and self._held:
                with suppress(PinciteError):  # On a full disk, removing must still work.
                    self._write()

    def _lacks(self, records: Iterable[Record]) -> int:
        return sum(len(record.chunk_ids) for record in records if not self.holds(record))

    def _keep_only(self, records: Sequence[Record]) -> None:
        kept = {record.chunk_ids.start for record in records if self.holds(record)}
        gone = [np.arange(start, self._held.pop(start)[0]) for start in self._held.keys() - kept]
        if gone and self.index:
            self.index.remove(np.concatenate(gone))

    def _extend(self, records: Sequence[Record], progress: Progress) -> None:
        from pincite.retrievers.vectors import TRAINED_ON, ClusteredIndex

        total = sum(len(record.chunk_ids) for record in records)
        clusters = math.isqrt(total)
        progress.advance(_TASK, 0, len(records))
        if not self.index or clusters > 2 * self.index.clusters:
            stride = max(total // (TRAINED_ON * clusters), 1)
            sample = np.concatenate([self._store.vectors([r])[1][r.id % stride :: stride].copy() for r in records])
            self.index, self._held = ClusteredIndex.trained(sample, clusters), {}
        waiting = iter([record for record in records if not self.holds(record)])
        while batch := list(islice(waiting, 16)):
            self.index.add(*self._store.vectors(batch))
            self._held |= {r.chunk_ids.start: (r.chunk_ids.stop, r.origin.sha256) for r in batch}
            progress.advance(_TASK, len(self._held), len(records))
        progress.advance(_TASK, len(records), len(records))

    def _read(self, whole: bool) -> None:
        """A file that is missing, damaged or another embedder's holds nothing."""
        if not self._path:
            return
        from pincite.retrievers.vectors import ClusteredIndex

        self.index, self._held = None, {}
        with suppress(OSError, ValueError, KeyError, TypeError, RuntimeError), self._path.open("rb") as file:
            if whole and file.read(_SUM_BYTES) != _checksum(file):
                return
            file.seek(_SUM_BYTES)
            about = json.loads(file.readline())
            if about["embedder"] == self._store.fact("embedder"):
                self.index = ClusteredIndex.read(file) if whole else None
                self._held = {start: (stop, sha256) for start, stop, sha256 in about["documents"]}

    def _write(self) -> None:
        if self._path and self.index:
            documents = [(start, *rest) for start, rest in self._held.items()]
            about = json.dumps({"embedder": self._store.fact("embedder"), "documents": documents})
            with replacing(self._path) as draft, draft.open("wb+") as file:
                file.write(bytes(_SUM_BYTES) + about.encode() + b"\n")
                self.index.write(file)
                file.seek(_SUM_BYTES)
                checksum = _checksum(file)
                file.seek(0)
                file.write(checksum)


def _checksum(file: BufferedIOBase) -> bytes:
    return hashlib.file_digest(file, "sha256").digest()
