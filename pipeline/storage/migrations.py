"""The library's schema, as named steps in order. A released step is never edited: add another."""

import os
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from pincite.pipeline.errors import LibraryError
from pincite.pipeline.files import make_private_file

APPLICATION_ID = 0x50494E43  # "PINC"
_TIMEOUT_SECONDS = 60  # Seconds, for another writer.
_INDEX_IN_MEMORY = "mode=ro&vfs=unix-none"  # With exclusive locking, which then locks nothing.
TERM_COLUMNS = """terms, tokenize = "unicode61 remove_diacritics 0 tokenchars '.,'" """

MIGRATIONS: dict[str, list[str]] = {
    "documents_and_chunks": [
        "CREATE TABLE migrations (name TEXT PRIMARY KEY, applied_at TEXT NOT NULL)",
        "CREATE TABLE facts (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
        # Ids are never reused, so anything cached under one cannot go stale.
        """CREATE TABLE documents (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            name TEXT NOT NULL UNIQUE,
            source TEXT NOT NULL,
            sha256 TEXT NOT NULL,
            format TEXT NOT NULL,
            extractor TEXT NOT NULL,
            details TEXT NOT NULL,
            first_chunk INTEGER NOT NULL,
            chunk_count INTEGER NOT NULL
        )""",
        "CREATE INDEX documents_by_source ON documents (source)",
        """CREATE TABLE contents (
            document INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
            text TEXT NOT NULL,
            navigation TEXT NOT NULL,
            words BLOB NOT NULL,
            original BLOB NOT NULL
        )""",
        """CREATE TABLE chunks (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
            start INTEGER NOT NULL,
            end INTEGER NOT NULL,
            wording TEXT NOT NULL,
            vector BLOB NOT NULL
        )""",
        "CREATE INDEX chunks_by_document ON chunks (document)",
        """CREATE VIRTUAL TABLE chunk_terms USING fts5 (
            terms, tokenize = "unicode61 remove_diacritics 0 tokenchars '.,'"
        )""",
        """CREATE TRIGGER forget_terms AFTER DELETE ON chunks BEGIN
            DELETE FROM chunk_terms WHERE rowid = old.id;
        END""",
    ],
    "decisions_and_results": [
        # By name, so that a decision outlives the version of the document that it was made on.
        """CREATE TABLE decisions (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            document TEXT NOT NULL,
            documents TEXT NOT NULL,
            body TEXT NOT NULL
        )""",
        "CREATE INDEX decisions_by_document ON decisions (document)",
        """CREATE TABLE results (
            slot TEXT PRIMARY KEY,
            fingerprint TEXT NOT NULL,
            documents TEXT NOT NULL,
            body TEXT NOT NULL
        )""",
    ],
    "wordings_of_items": [
        "CREATE TABLE wordings (playbook TEXT PRIMARY KEY, lines TEXT NOT NULL)",
        """CREATE TABLE answers (
            position INTEGER PRIMARY KEY AUTOINCREMENT,
            id TEXT NOT NULL UNIQUE,
            documents TEXT NOT NULL,
            body TEXT NOT NULL
        )""",
    ],
    "embeddings_codes_and_term_tables": [
        """CREATE TABLE embeddings (
            chunk INTEGER PRIMARY KEY REFERENCES chunks ON DELETE CASCADE,
            vector BLOB NOT NULL
        )""",
        "CREATE TABLE centroids (id INTEGER PRIMARY KEY AUTOINCREMENT, body BLOB NOT NULL)",
        """CREATE TABLE codes (
            first_chunk INTEGER PRIMARY KEY REFERENCES chunks ON DELETE CASCADE,
            centroids INTEGER NOT NULL REFERENCES centroids ON DELETE CASCADE,
            ids BLOB NOT NULL,
            body BLOB NOT NULL
        )""",
        "CREATE INDEX codes_by_centroids ON codes (centroids)",
        "CREATE TABLE term_tables (first_chunk INTEGER PRIMARY KEY, name TEXT NOT NULL, has_deleted INTEGER NOT NULL)",
        "INSERT INTO term_tables VALUES (0, 'chunk_terms', 1)",
        "DROP TRIGGER forget_terms",
    ],
}


def connect(path: Path | str, steps: dict[str, list[str]]) -> sqlite3.Connection:
    """Open one of Pincite's databases, and apply the steps that it lacks: to a temporary copy, if it is read-only."""
    if sqlite3.sqlite_version_info < (3, 35):  # For RETURNING.
        raise LibraryError(f"this Python has SQLite {sqlite3.sqlite_version}, and Pincite needs 3.35 or later")
    if isinstance(path, Path):
        make_private_file(path)  # SQLite gives its -wal and -shm files the same permissions.
    connection, read_only = open_as_it_is(path), is_read_only(path)
    with connection:
        connection.execute("BEGIN")
        applied = _applied(connection, len(steps))
    if applied < len(steps):
        if read_only:
            with closing(connection) as original:
                original.backup(connection := open_as_it_is(""))
        else:
            _use_log(connection)
        _migrate(connection, steps)
    connection.execute(f"PRAGMA query_only = {read_only}")
    return connection


def is_read_only(path: Path | str) -> bool:
    """SQLite writes beside the file too."""
    return isinstance(path, Path) and path.exists() and not all(os.access(p, os.W_OK) for p in (path, path.parent))


def open_as_it_is(path: Path | str) -> sqlite3.Connection:
    """Open without migrating. SQLite creates -wal and -shm files even to read, so a read-only mount needs flags."""
    how = ""
    if is_read_only(path):
        has_log, has_index = (Path(f"{path}-{each}").exists() for each in ("wal", "shm"))
        how = "immutable=1"
        if has_log:
            how = "mode=ro" if has_index else _INDEX_IN_MEMORY
        path = f"{Path(path).resolve().as_uri()}?{how}"
    connection = sqlite3.connect(path, _TIMEOUT_SECONDS, isolation_level=None, check_same_thread=False, uri=bool(how))
    if how == _INDEX_IN_MEMORY:
        connection.execute("PRAGMA locking_mode = EXCLUSIVE")
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA secure_delete = ON")
    return connection


def _migrate(connection: sqlite3.Connection, steps: dict[str, list[str]]) -> None:
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        for name, statements in list(steps.items())[_applied(connection, len(steps)) :]:
            for statement in statements:
                connection.execute(statement)
            connection.execute("INSERT INTO migrations VALUES (?, datetime('now'))", (name,))
        connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        connection.execute(f"PRAGMA user_version = {len(steps)}")


def _use_log(connection: sqlite3.Connection) -> None:
    """SQLite does not wait for this lock, and two programs may create a library at once."""
    for _ in range(10 * _TIMEOUT_SECONDS):
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            time.sleep(0.1)


def _applied(connection: sqlite3.Connection, known: int) -> int:
    """Refuses files that this release cannot rightly read."""
    version = int(connection.execute("PRAGMA user_version").fetchone()[0])
    ours = connection.execute("PRAGMA application_id").fetchone()[0] == APPLICATION_ID
    if not ours and connection.execute("SELECT 1 FROM sqlite_master").fetchone():
        raise LibraryError("this database is not a Pincite library")
    if version > known:
        raise LibraryError(f"the library has format {version}, and this Pincite reads up to {known}; upgrade Pincite")
    return version
