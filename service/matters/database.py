"""The service's own SQLite file, of keys, matters and jobs. It holds no word of any document."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pincite.pipeline import LibraryError
from pincite.pipeline.files import SERVICE_FILE, make_private_folder
from pincite.pipeline.storage.migrations import connect, is_read_only

FILE_NAME = SERVICE_FILE
# A released step is never edited: add another.
_MIGRATIONS = {
    "keys_and_jobs": [
        "CREATE TABLE migrations (name TEXT PRIMARY KEY, applied_at TEXT NOT NULL)",
        """CREATE TABLE keys (
            sha256 TEXT PRIMARY KEY,
            name TEXT NOT NULL,
            role TEXT NOT NULL,
            matters TEXT NOT NULL,
            created TEXT NOT NULL,
            revoked TEXT
        )""",
        "CREATE UNIQUE INDEX keys_by_name ON keys (name) WHERE revoked IS NULL",
        """CREATE TABLE jobs (
            id TEXT PRIMARY KEY,
            matter TEXT NOT NULL,
            kind TEXT NOT NULL,
            playbook TEXT,
            state TEXT NOT NULL,
            done INTEGER NOT NULL,
            total INTEGER NOT NULL,
            created TEXT NOT NULL,
            error TEXT,
            report TEXT,
            request TEXT NOT NULL
        )""",
        "CREATE INDEX jobs_by_state ON jobs (state)",
    ],
    "matters": [
        "CREATE TABLE matters (name TEXT PRIMARY KEY, id TEXT NOT NULL)",
        """INSERT INTO matters SELECT name, 'unmarked'
            FROM (SELECT matter AS name FROM jobs UNION SELECT value FROM keys, json_each(keys.matters))
            WHERE name NOT IN ('default', '*')""",
    ],
}


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class Database:
    def __init__(self, folder: Path) -> None:
        self._lock = threading.RLock()
        try:
            make_private_folder(folder)
            self.read_only = is_read_only(folder / FILE_NAME)
            self._db = connect(folder / FILE_NAME, _MIGRATIONS)
        except (sqlite3.Error, OSError) as error:
            raise LibraryError(f"{folder / FILE_NAME}: {error}") from error

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, with other threads and processes held off."""
        with self._lock:
            self.run("BEGIN IMMEDIATE")
            try:
                yield
                self.run("COMMIT")
            finally:
                self._db.rollback()

    def empty_log(self) -> None:
        """Deleted rows, such as a batch's questions, would stay in it."""
        self.run("PRAGMA wal_checkpoint(TRUNCATE)")

    def run(self, statement: str, *values: object) -> list[Any]:
        try:
            with self._lock:
                return self._db.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            raise LibraryError(f"{FILE_NAME}: {error}") from error
