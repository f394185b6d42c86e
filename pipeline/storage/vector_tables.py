"""The library's vectors: those that it is indexed by, the embeddings made since, and a large library's codes."""

import json
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from pincite.pipeline.storage.records import Record

STORED = np.dtype("<f2")
_IDS = np.dtype("<i8")


class VectorTables:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        self._unsaved: dict[int, bytes] = {}

    def indexed(self, scope: Sequence[Record]) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        """With their chunks' ids. Chunks that the embedder could not read have none."""
        query = "SELECT id, vector FROM chunks WHERE id >= ? AND id < ?"
        rows = [row for r in scope for row in self._db.execute(query, (r.chunk_ids.start, r.chunk_ids.stop))]
        vectors = np.frombuffer(b"".join(row[1] for row in rows), STORED).reshape(len(rows), -1).astype(np.float32)
        embedded = vectors.any(axis=1)
        return np.array([row[0] for row in rows], np.int64)[embedded], vectors[embedded]

    def embeddings(self, chunks: Sequence[int]) -> dict[int, NDArray[np.float32]]:
        """Of those chunks that have one."""
        query = "SELECT chunk, vector FROM embeddings WHERE chunk IN (SELECT value FROM json_each(?))"
        found = dict(self._db.execute(query, (json.dumps(list(chunks)),)))
        found |= {chunk: self._unsaved[chunk] for chunk in chunks if chunk in self._unsaved}
        return {chunk: np.frombuffer(vector, STORED).astype(np.float32) for chunk, vector in found.items()}

    def keep(self, embeddings: Mapping[int, NDArray[np.float32]]) -> None:
        """In memory until `save`, since a search must not hold the lock for writing."""
        self._unsaved |= {chunk: vector.astype(STORED).tobytes() for chunk, vector in embeddings.items()}

    def forget(self, chunks: Iterable[int]) -> None:
        for chunk in chunks:
            self._unsaved.pop(chunk, None)

    def save(self) -> None:
        """It waits for no other writer. What cannot be saved now is tried again, and can always be made again."""
        if not self._unsaved:
            return
        (patience,) = self._db.execute("PRAGMA busy_timeout").fetchone()
        self._db.execute("PRAGMA busy_timeout = 0")
        with suppress(sqlite3.OperationalError):
            with self._db:
                self._db.execute("BEGIN IMMEDIATE")
                query = "INSERT OR IGNORE INTO embeddings SELECT id, ?2 FROM chunks WHERE id = ?1"
                self._db.executemany(query, self._unsaved.items())
            self._unsaved.clear()
        self._db.execute(f"PRAGMA busy_timeout = {patience}")

    def centroids(self) -> int | None:
        """The id of the trained index, which is new whenever it is trained."""
        return next((int(key) for (key,) in self._db.execute("SELECT id FROM centroids").fetchall()), None)

    def trained_index(self) -> bytes:
        return bytes(self._db.execute("SELECT body FROM centroids").fetchone()[0])

    def put_trained_index(self, body: bytes) -> int:
        """All codes go with the former one."""
        self._db.execute("DELETE FROM centroids")
        return self._db.execute("INSERT INTO centroids VALUES (NULL, ?)", (body,)).lastrowid or 0

    def clustered(self) -> set[int]:
        """The first chunks of the documents that have codes."""
        return {first for (first,) in self._db.execute("SELECT first_chunk FROM codes")}

    def codes(self, first_chunk: int) -> tuple[NDArray[np.int64], NDArray[np.uint8]] | None:
        row = self._db.execute("SELECT ids, body FROM codes WHERE first_chunk = ?", (first_chunk,)).fetchone()
        return row and (np.frombuffer(row[0], _IDS), np.frombuffer(row[1], np.uint8))

    def put_codes(self, centroids: int, record: Record, ids: NDArray[np.int64], codes: NDArray[np.uint8]) -> None:
        """Nothing is kept if another process has trained the index meanwhile."""
        row = record.chunk_ids.start, ids.astype(_IDS).tobytes(), codes.tobytes(), centroids
        self._db.execute("INSERT OR IGNORE INTO codes SELECT ?, id, ?, ? FROM centroids WHERE id = ?", row)
