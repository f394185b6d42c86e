"""The service's own SQLite file, of keys and jobs. It holds no word of any document."""

import sqlite3
import threading
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pincite.pipeline import LibraryError
from pincite.pipeline.files import SERVICE_FILE
from pincite.pipeline.migrations import connect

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
    ]
}


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class Registry:
    def __init__(self, folder: Path) -> None:
        self._lock = threading.Lock()
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._db = connect(folder / FILE_NAME, _MIGRATIONS)
        except (sqlite3.Error, OSError) as error:
            raise LibraryError(f"{folder / FILE_NAME}: {error}") from error

    def run(self, statement: str, *values: object) -> list[Any]:
        try:
            with self._lock:
                return self._db.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            raise LibraryError(f"{FILE_NAME}: {error}") from error
