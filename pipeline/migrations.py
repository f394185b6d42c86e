"""The library's schema, as named steps in order. A released step is never edited: add another."""

import sqlite3

from pincite.pipeline.errors import LibraryError

APPLICATION_ID = 0x50494E43  # "PINC"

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
}


def format_version(connection: sqlite3.Connection) -> int:
    """The number of migrations applied. Refuses files that this release cannot rightly read."""
    version = int(connection.execute("PRAGMA user_version").fetchone()[0])
    ours = connection.execute("PRAGMA application_id").fetchone()[0] == APPLICATION_ID
    if not ours and connection.execute("SELECT 1 FROM sqlite_master").fetchone():
        raise LibraryError("this database is not a Pincite library")
    if version > len(MIGRATIONS):
        raise LibraryError(
            f"the library has format {version}, and this Pincite reads up to {len(MIGRATIONS)}; upgrade Pincite"
        )
    return version


def migrate(connection: sqlite3.Connection) -> None:
    """Apply the missing steps. The caller holds the write transaction."""
    for name, statements in list(MIGRATIONS.items())[format_version(connection) :]:
        for statement in statements:
            connection.execute(statement)
        connection.execute("INSERT INTO migrations VALUES (?, datetime('now'))", (name,))
    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
