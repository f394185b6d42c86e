"""The library's SQLite file. Its tables are read and written here, and through `terms` and `vectors`."""

import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import astuple
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from pincite.pipeline.documents.document import Document
from pincite.pipeline.documents.source_map import SourceMap
from pincite.pipeline.documents.spans import Span
from pincite.pipeline.errors import LibraryError
from pincite.pipeline.files import LIBRARY_FILE, make_private_folder
from pincite.pipeline.storage.migrations import MIGRATIONS, connect, is_read_only
from pincite.pipeline.storage.records import Chunk, Details, Origin, Record
from pincite.pipeline.storage.term_tables import TermTables
from pincite.pipeline.storage.vector_tables import STORED, VectorTables

FILE_NAME = LIBRARY_FILE
_QUOTES = "? IN (SELECT value FROM json_each(documents))"
_SAW = "? IN (SELECT key FROM json_each(body, '$.versions'))"  # A decision's row had that document.
_SIZE = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
_LARGEST_SNAPSHOT = 2 * 10**9  # SQLite serializes no more.
_FORMER_INDEX = "vectors.faiss"  # Of formats 2 and 3. Left there, it would keep the vectors of removed documents.
_ID_NOW = "(SELECT id FROM documents WHERE name = ? AND first_chunk = ? AND sha256 = ?)"  # Given `_same_text`.
_RECORD = "SELECT id, name, source, sha256, format, extractor, details, first_chunk, chunk_count FROM documents"


def _same_text(record: Record) -> tuple[str, int, str]:
    """What stays when a correction of its details gives a document another id."""
    return record.name, record.chunk_ids.start, record.origin.sha256


class Store:
    """With no folder, the library lives in memory. Threads may share one, and their transactions then take turns."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self._path = folder / FILE_NAME if folder else ":memory:"
        self.document = lru_cache(maxsize=64)(self._load_document)
        self._in_use = WeakValueDictionary[Record, Document]()  # Evidence compares documents by identity.
        self._records: dict[int, Record] = {}
        self._lock = threading.RLock()
        with self._translated():
            if folder:
                make_private_folder(folder)
            self.read_only = is_read_only(self._path)
            self._db = connect(self._path, MIGRATIONS)
            if folder and not self.read_only:
                (folder / _FORMER_INDEX).unlink(missing_ok=True)
        self.terms, self.vectors = TermTables(self._db), VectorTables(self._db)

    def close(self) -> None:
        with self._lock:
            self._db.close()

    @contextmanager
    def transaction(self, write: bool = False) -> Iterator[None]:
        """All or nothing; and for readers, one state of the library whatever others write."""
        if write and self.read_only:
            raise LibraryError(f"{self.folder} is read-only; to change the library, copy it with `pincite backup`")
        with self._lock, self._translated():
            if self._db.in_transaction:
                yield
                return
            with self._db:
                self._db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                yield
            if not self.read_only:
                self.vectors.save()

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, FileExistsError, NotADirectoryError, PermissionError) as error:
            raise LibraryError(f"{self._path}: {error}") from error

    def records(self) -> list[Record]:
        """Every document, by name."""
        with self.transaction():
            ids = [row[0] for row in self._db.execute("SELECT id FROM documents ORDER BY name")]
            self._records = {i: self._records.get(i) or self._select("id", i)[0] for i in ids}
            return list(self._records.values())

    def gone(self, records: Sequence[Record]) -> list[Record]:
        """Those that have been removed or replaced. One whose details were corrected still has the same text."""
        query = "SELECT name, first_chunk, sha256 FROM documents WHERE name IN (SELECT value FROM json_each(?))"
        present = set(self._rows(query, json.dumps([record.name for record in records])))
        return [record for record in records if _same_text(record) not in present]

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self.transaction():
            return self._db.execute(query, values).fetchall()

    def named(self, name: str) -> Record | None:
        return next(iter(self._select("name", name)), None)

    def read_from(self, source: str) -> Record | None:
        return next(iter(self._select("source", source)), None)

    def _select(self, column: str, value: str | int) -> list[Record]:
        return [
            Record(row[0], Origin(*row[1:6]), Details.model_validate_json(row[6]), range(row[7], row[7] + row[8]))
            for row in self._rows(f"{_RECORD} WHERE {column} = ?", value)
        ]

    def _load_document(self, record: Record) -> Document:
        query = f"SELECT text, navigation, words FROM contents WHERE document = {_ID_NOW}"
        with self.transaction():
            if (document := self._in_use.get(record)) is None:
                ((text, navigation, words),) = self._rows(query, *_same_text(record))
                source_map = SourceMap.restored(words, navigation)
                document = self._in_use[record] = Document(record.name, text, source_map, record.origin.version)
            return document

    def original(self, record: Record) -> bytes:
        query = "SELECT original FROM contents WHERE document = ?"
        return bytes(self._db.execute(query, (record.id,)).fetchone()[0])

    def chunks(self, ids: Iterable[int]) -> dict[int, tuple[Span, str]]:
        """Each chunk's span and wording."""
        rows = self._rows(
            "SELECT chunks.id, name, start, end, wording FROM chunks JOIN documents ON document = documents.id"
            " WHERE chunks.id IN (SELECT value FROM json_each(?))",
            json.dumps(list(ids)),
        )
        return {row[0]: (Span(*row[1:4]), row[4]) for row in rows}

    def chunks_within(self, record: Record, start: int, end: int) -> list[int]:
        query = f"SELECT id FROM chunks WHERE document = {_ID_NOW} AND start < ? AND end > ? ORDER BY id"
        return [row[0] for row in self._rows(query, *_same_text(record), end, start)]

    def chunks_ever(self) -> int:
        used = self._db.execute("SELECT seq FROM sqlite_sequence WHERE name = 'chunks'").fetchone()
        return int(used[0]) if used else 0

    def fact(self, key: str) -> str | None:
        row = self._db.execute("SELECT value FROM facts WHERE key = ?", (key,)).fetchone()
        return row and str(row[0])

    @property
    def is_approximate(self) -> bool:
        """Whether it is indexed by the token table's vectors, rather than by the embedder's own."""
        return self.fact("vectors") == "token table"

    def set_indexing(self, embedder: str, approximate: bool) -> None:
        self._set_fact("embedder", embedder)
        self._set_fact("vectors", "token table" if approximate else "embedder")

    def _set_fact(self, key: str, value: str) -> None:
        self._db.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", (key, value))

    def put(
        self,
        origin: Origin,
        original: bytes,
        details: Details,
        document: Document,
        chunks: Sequence[Chunk],
        vectors: NDArray[np.float32],
    ) -> None:
        """Store a document, in place of any other of that name. Results stay if it is the same file, read again."""
        source_map = document.source_map
        with self.transaction(write=True):
            old = self.named(origin.name)
            is_changed = bool(old and old.origin.sha256 != origin.sha256)
            self._discard(origin.name, with_results=is_changed)
            if old and old.details.extracted:
                details = details.corrected(None if is_changed else old.details.by_reader, old.details.by_person)
            first = self.chunks_ever() + 1
            row = (*astuple(origin), details.model_dump_json(), first, len(chunks))
            key = self._db.execute("INSERT INTO documents VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid
            contents = key, document.text, source_map.navigation, source_map.words.tobytes(), original
            self._db.execute("INSERT INTO contents VALUES (?, ?, ?, ?, ?)", contents)
            numbered = enumerate(zip(chunks, vectors.astype(STORED), strict=True), first)
            rows = (
                (i, key, chunk.start, chunk.end, chunk.wording, vector.tobytes()) for i, (chunk, vector) in numbered
            )
            self._db.executemany("INSERT INTO chunks VALUES (?, ?, ?, ?, ?, ?)", rows)
            self.terms.put(first, chunks)

    def move(self, record: Record, name: str, source: str) -> None:
        """Give a document another name and path. All that quotes it follows."""
        with self.transaction(write=True):
            self._renew(record, name, source, record.details)
            if name != record.name:
                self._rename_in_quotes(record.name, name)
                for each in self.records():
                    if each.details.amends == record.name:
                        self.set_details(each, each.details.with_base_named(name))

    def set_details(self, record: Record, details: Details) -> None:
        """Nothing is changed if the document has been replaced or removed meanwhile."""
        with self.transaction(write=True):
            if self.named(record.name) == record:
                self._renew(record, record.name, record.origin.source, details)

    def _renew(self, record: Record, name: str, source: str, details: Details) -> None:
        """Under a new id, since records are cached by theirs. The old row first gives up its name."""
        self._db.execute("UPDATE documents SET name = '' WHERE id = ?", (record.id,))
        key = self._db.execute(
            "INSERT INTO documents SELECT NULL, ?, ?, sha256, format, extractor, ?, first_chunk, chunk_count"
            " FROM documents WHERE id = ?",
            (name, source, details.model_dump_json(), record.id),
        ).lastrowid
        for table in ("contents", "chunks"):
            self._db.execute(f"UPDATE {table} SET document = ? WHERE document = ?", (key, record.id))
        self._db.execute("DELETE FROM documents WHERE id = ?", (record.id,))

    def _rename_in_quotes(self, old: str, new: str) -> None:
        def renamed(fields: dict[str, Any]) -> dict[str, Any]:
            if fields.get("document") == old:
                fields["document"] = new
            if isinstance(fields.get("versions"), dict):
                fields["versions"] = {new if name == old else name: each for name, each in fields["versions"].items()}
            return fields

        # A fingerprint covers the names, so these results are no longer what it stands for.
        self._db.execute(f"UPDATE results SET fingerprint = '' WHERE {_QUOTES}", (old,))
        self._db.execute("UPDATE decisions SET document = ? WHERE document = ?", (new, old))
        decided = "decisions", (old, old), f"{_QUOTES} OR {_SAW}"
        for table, values, where in (("results", (old,), _QUOTES), ("answers", (old,), _QUOTES), decided):
            rows = self._db.execute(f"SELECT rowid, documents, body FROM {table} WHERE {where}", values).fetchall()
            for key, quoted, body in rows:
                names = json.dumps([new if name == old else name for name in json.loads(quoted)])
                body = json.dumps(json.loads(body, object_hook=renamed), ensure_ascii=False)
                self._db.execute(f"UPDATE {table} SET documents = ?, body = ? WHERE rowid = ?", (names, body, key))

    def remove(self, name: str) -> None:
        """A document and all that quotes it."""
        with self.transaction(write=True):
            self._discard(name, with_results=True)
            for table in ("decisions", "answers"):
                self._db.execute(f"DELETE FROM {table} WHERE {_QUOTES}", (name,))
            self.terms.erase_discarded()

    def empty_log(self, seconds: float) -> bool:
        """Move the write-ahead log, with the old pages that it holds, out of the way. A long reader prevents it."""
        if self.read_only:
            return False
        with self._translated(), closing(sqlite3.connect(self._path, timeout=seconds)) as other:
            return not other.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]

    def _discard(self, name: str, with_results: bool) -> None:
        if record := self.named(name):
            self.terms.discard(record)
            self.vectors.forget(record.chunk_ids)
        self._db.execute("DELETE FROM documents WHERE name = ?", (name,))
        if with_results:
            self._db.execute(f"DELETE FROM results WHERE {_QUOTES}", (name,))

    def result(self, slot: str, fingerprint: str | None) -> str | None:
        """With no fingerprint, whatever the slot holds."""
        query = "SELECT body FROM results WHERE slot = ? AND fingerprint = coalesce(?, fingerprint)"
        return next((str(body) for (body,) in self._rows(query, slot, fingerprint)), None)

    def result_with_documents(self, slot: str) -> tuple[str, list[str]] | None:
        rows = self._rows("SELECT body, documents FROM results WHERE slot = ?", slot)
        return next(((body, json.loads(names)) for body, names in rows), None)

    def drop_results(self, slots: Iterable[str]) -> None:
        with self.transaction(write=True):
            self._db.executemany("DELETE FROM results WHERE slot = ?", ((slot,) for slot in slots))

    def put_result(self, slot: str, fingerprint: str, quoted: Sequence[Record], body: str) -> None:
        """Nothing is kept if one of the `quoted` documents has gone meanwhile, or the library is read-only."""
        if self.read_only:
            return
        with self.transaction(write=True):
            if not self.gone(quoted):
                names = json.dumps([record.name for record in quoted])
                self._db.execute("INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?)", (slot, fingerprint, names, body))

    def put_answer(self, key: str, quoted: Iterable[str], body: str) -> bool:
        """False if one of the `quoted` documents has gone meanwhile."""
        names = sorted(quoted)
        if not all(map(self.named, names)):
            return False
        self._db.execute("INSERT INTO answers VALUES (NULL, ?, ?, ?)", (key, json.dumps(names), body))
        return True

    def answer(self, key: str) -> str | None:
        row = self._db.execute("SELECT body FROM answers WHERE id = ?", (key,)).fetchone()
        return row and str(row[0])

    def answers(self, offset: int, limit: int) -> tuple[list[str], int]:
        """Newest first, and how many there are in all."""
        rows = self._db.execute("SELECT body FROM answers ORDER BY position DESC LIMIT ? OFFSET ?", (limit, offset))
        return [body for (body,) in rows], self.stamp("answers")[0]

    def drop_answer(self, key: str) -> bool:
        return self._db.execute("DELETE FROM answers WHERE id = ?", (key,)).rowcount > 0

    def stamp(self, table: Literal["documents", "answers"]) -> tuple[int, int]:
        """Its count and last id. Ids are never reused, so any row that comes or goes changes one of the two."""
        count, last = self._db.execute(f"SELECT count(*), coalesce(max(rowid), 0) FROM {table}").fetchone()
        return count, last

    def last_writes(self) -> tuple[int, int]:
        """The ids of the latest decision and result."""
        query = "SELECT coalesce(max(rowid), 0) FROM {}"
        decision, result = (self._db.execute(query.format(each)).fetchone()[0] for each in ("decisions", "results"))
        return decision, result

    def written_since(self, decision: int, result: int) -> list[str]:
        """The documents that later decisions and results are about."""
        query = "SELECT value FROM {0}, json_each({0}.documents) WHERE {0}.rowid > ?"
        rows = self._db.execute(f"{query.format('decisions')} UNION {query.format('results')}", (decision, result))
        return [name for (name,) in rows]

    def decisions(self, document: str | None = None) -> list[tuple[int, str]]:
        """With their ids, oldest first."""
        where, values = ("WHERE document = ?", (document,)) if document else ("", ())
        return self._db.execute(f"SELECT id, body FROM decisions {where} ORDER BY id", values).fetchall()

    def count_decisions(self, quoting: str | None = None) -> int:
        """Those that would go with that document, or with the whole library. An undo is not counted."""
        where, values = (f"AND {_QUOTES}", (quoting,)) if quoting else ("", ())
        query = f"SELECT count(*) FROM decisions WHERE json_extract(body, '$.verdict') != 'undo' {where}"
        with self.transaction():
            return int(self._db.execute(query, values).fetchone()[0])

    def decided_items(self, playbook: str) -> list[tuple[str, str]]:
        """Their titles and questions."""
        return self._db.execute(
            "SELECT DISTINCT json_extract(body, '$.item'), json_extract(body, '$.question') FROM decisions"
            " WHERE json_extract(body, '$.playbook') = ?",
            (playbook,),
        ).fetchall()

    def wordings(self) -> dict[str, str]:
        return dict(self._db.execute("SELECT playbook, lines FROM wordings"))

    def put_wordings(self, playbook: str, lines: str) -> None:
        if not self.read_only:
            with self.transaction(write=True):
                self._db.execute("INSERT OR REPLACE INTO wordings VALUES (?, ?)", (playbook, lines))

    def add_decision(self, document: str, quoted: Iterable[str], body: str) -> None:
        with self.transaction(write=True):
            names = json.dumps([document, *quoted])
            self._db.execute("INSERT INTO decisions VALUES (NULL, ?, ?, ?)", (document, names, body))

    def snapshot(self) -> bytes:
        """What answering needs of the library: all but the original files, decisions and results."""
        with self._lock, self._translated(), closing(sqlite3.connect("", isolation_level=None)) as copy:
            self._db.backup(copy)
            copy.executescript("DELETE FROM decisions; DELETE FROM results; DELETE FROM answers")
            copy.executescript("UPDATE contents SET original = x''; VACUUM")
            if (size := copy.execute(_SIZE).fetchone()[0]) > _LARGEST_SNAPSHOT:
                raise LibraryError(
                    f"the library's text and index take {size / 1e9:.1f} GB; a cluster is sent 2 at most"
                )
            image = copy.serialize()
        return image[:18] + b"\1\1" + image[20:]  # A database in memory has no write-ahead log.

    @classmethod
    def from_snapshot(cls, image: bytes) -> "Store":
        store = cls(None)
        store._db.deserialize(image)
        return store
