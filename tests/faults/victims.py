"""The work that is killed, each piece in a process of its own, and what must hold afterwards."""

import json
import resource
import sqlite3
from contextlib import closing
from itertools import islice
from pathlib import Path

import uvicorn

from pincite.evals.grid.filler import made_up_minutes
from pincite.pipeline import Library, PinciteError
from pincite.pipeline.storage import clusters
from pincite.service.api import create_app
from pincite.service.matters.backend import Backend
from tests.standins import light_models

NAMES = [f"{number}.txt" for number in range(8)]
QUESTIONS = [
    {"id": number, "question": "Who approved the plan?", "document": NAMES[number % 8]} for number in range(60)
]


def text_of(name, edition=0):
    lines = islice(made_up_minutes(f"{name} {edition}"), 40)
    return "\n\n".join([f"Minutes {name} edition {edition}", *lines, "This agreement is governed by the laws of Ohio."])


def opened(folder):
    clusters.EXACT = 100
    return Library(Path(folder, "library"), models=light_models())


def add(folder, edition=1, names=NAMES):
    with opened(folder) as library:
        for name in names:
            library.add_bytes(name, text_of(name, edition).encode(), replace=True)


def remove(folder):
    with opened(folder) as library:
        for record in library.list():
            library.remove(record.name, force=True)


def batch(folder):
    Path(folder, "q.jsonl").write_text("\n".join(map(json.dumps, QUESTIONS)))
    with opened(folder) as library:
        library.batch(Path(folder, "q.jsonl"), Path(folder, "out.jsonl"), retrieve_only=True)


def teach(folder):
    with opened(folder) as library:
        library.teach(output=Path(folder, "book.yaml"))


def export(folder):
    with Library(None, models=light_models()) as library:
        library.add_bytes("a.txt", text_of("a.txt").encode())
        library.review(Path(folder, "book.yaml"), output=Path(folder, "review.xlsx"))


def serve(folder, listener):
    clusters.EXACT = 100
    app = create_app(Backend(Path(folder, "library"), light_models()))
    uvicorn.Server(uvicorn.Config(app, log_level="critical", ws="none")).run([listener])


def on_a_full_disk(folder, work, most_bytes):
    """Exits with 3 after a clear refusal."""
    try:
        with opened(folder) as library:  # So that SQLite's own files are there, and the work fails at its writes.
            library.list()
            resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))
            work(folder)
    except PinciteError as error:
        raise SystemExit(3 if work is not teach or "book" in str(error) else 4) from None


def run(work, started, *arguments):
    started.send(True)
    work(*arguments)


def check(folder):
    """The library opens, holds whole documents only, and agrees with its indexes. Returns their names."""
    with opened(folder) as library, closing(sqlite3.connect(Path(folder, "library", "library.sqlite3"))) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        database.execute("INSERT INTO chunk_terms (chunk_terms) VALUES ('integrity-check')")
        database.rollback()
        records = library.list()
        expected = sorted(key for record in records for key in record.chunk_ids)
        for table in ("chunks", "chunk_terms"):
            assert [key for (key,) in database.execute(f"SELECT rowid FROM {table} ORDER BY 1")] == expected
        for record in records:
            assert library.text(record.name) in (text_of(record.name, edition) for edition in (0, 1))
        if records:
            with library.in_engine() as engine:
                query = engine.models.embedder.embed(["plan"])[0]
                assert sorted(engine.searcher.ranker._lookup.by_vector(query, records, 10_000)) == expected
    return [record.name for record in records]
