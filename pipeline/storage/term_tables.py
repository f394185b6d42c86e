"""The full-text index, as one FTS5 table for each run of chunks.

FTS5 only marks terms as deleted, until the whole table is merged. So no table may grow with the library.
"""

import sqlite3
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pincite.pipeline.storage.migrations import TERM_COLUMNS
from pincite.pipeline.storage.records import Chunk, Record
from pincite.retrievers.bm25 import search_tables
from pincite.retrievers.terms import terms

CHUNKS_IN_A_TABLE = 100_000


class TermTables:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def of(self, scope: Sequence[Record]) -> list[tuple[int, str]]:
        """Each chunk's id and spaced terms."""
        rows = list[tuple[int, str]]()
        for ids in (record.chunk_ids for record in scope):
            query = f"SELECT rowid, terms FROM {self._table_at(ids.start)[0]} WHERE rowid >= ? AND rowid < ?"
            rows += self._db.execute(query, (ids.start, ids.stop))
        return rows

    def match(self, query: Sequence[str], allowed: NDArray[np.bool_], depth: int) -> dict[int, float]:
        """BM25 scores by chunk id, best first."""
        return search_tables(self._db, self._tables(), query, allowed, depth)

    def holding(self, wanted: Sequence[str], scope: Sequence[Record]) -> dict[int, int]:
        """The chunks that have all of the terms, each with its document's id."""
        return self._matching(" AND ".join(f'"{term}"' for term in wanted) or '""', scope)

    def spelling(self, initials: str, scope: Sequence[Record]) -> dict[int, int]:
        """Likewise, those in which a run of terms starts with these letters."""
        return self._matching(" + ".join(f'"{letter}"*' for letter in initials), scope)

    def put(self, first: int, chunks: Sequence[Chunk]) -> None:
        table, start = self._table_at(first)
        if first - start >= CHUNKS_IN_A_TABLE:
            table = f"chunk_terms_{first}"
            self._db.execute(f"CREATE VIRTUAL TABLE {table} USING fts5 ({TERM_COLUMNS})")
            self._db.execute("INSERT INTO term_tables VALUES (?, ?, 0)", (first, table))
        rows = ((key, " ".join(terms(chunk.wording))) for key, chunk in enumerate(chunks, first))
        self._db.executemany(f"INSERT INTO {table} (rowid, terms) VALUES (?, ?)", rows)

    def discard(self, record: Record) -> None:
        ids, (table, start) = record.chunk_ids, self._table_at(record.chunk_ids.start)
        self._db.execute(f"DELETE FROM {table} WHERE rowid >= ? AND rowid < ?", (ids.start, ids.stop))
        self._db.execute("UPDATE term_tables SET has_deleted = 1 WHERE first_chunk = ?", (start,))

    def erase_discarded(self) -> None:
        query = "UPDATE term_tables SET has_deleted = 0 WHERE has_deleted RETURNING name"
        for (table,) in self._db.execute(query).fetchall():
            self._db.execute(f"INSERT INTO {table} ({table}) VALUES ('optimize')")

    def _matching(self, expression: str, scope: Sequence[Record]) -> dict[int, int]:
        query = (
            "SELECT chunks.id, name FROM {0} JOIN chunks ON chunks.id = {0}.rowid"
            " JOIN documents ON documents.id = document WHERE {0} MATCH ?"
        )
        rows = (row for table in self._tables() for row in self._db.execute(query.format(table), (expression,)))
        ids = {record.name: record.id for record in scope}  # By name, since a correction meanwhile gives another id.
        return {chunk: ids[name] for chunk, name in rows if name in ids}

    def _tables(self) -> list[str]:
        return [name for (name,) in self._db.execute("SELECT name FROM term_tables ORDER BY first_chunk")]

    def _table_at(self, chunk: int) -> tuple[str, int]:
        query = "SELECT name, first_chunk FROM term_tables WHERE first_chunk <= ? ORDER BY first_chunk DESC LIMIT 1"
        name, first = self._db.execute(query, (chunk,)).fetchone()
        return name, first
