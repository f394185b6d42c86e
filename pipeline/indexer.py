"""Put documents into the store: extract, chunk, embed, and keep them current."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from pincite.pipeline.document import Document
from pincite.pipeline.errors import LibraryError, UnreadableFile
from pincite.pipeline.formats import FORMATS, extract, read_file
from pincite.pipeline.formats.extraction import Extraction, ReadOptions
from pincite.pipeline.formats.pdf import ocr
from pincite.pipeline.models import Models
from pincite.pipeline.records import Chunk, Details, Origin, Record
from pincite.pipeline.store import FILE_NAME, Store
from pincite.pipeline.structure.sentences import split_long

_OPENING = 2_000
_EMBEDDED_TOGETHER = 512


@dataclass(frozen=True)
class Added:
    """What became of one file. `notes` hold the cause of a failure, or what was not read."""

    name: str
    path: str
    outcome: Literal["added", "replaced", "unchanged", "failed"]
    notes: tuple[str, ...] = ()


class Indexer:
    def __init__(self, store: Store, models: Models) -> None:
        self._store, self._models = store, models

    def add(
        self, files: Sequence[tuple[str, Path]], overwrite: bool, password: str | None, tags: Iterable[str]
    ) -> Iterator[Added]:
        """Add (name, path) pairs. A file that fails does not stop the others."""
        taken: set[str] = set()  # Even `overwrite` does not let two files of one call collide.
        for done, (name, path) in enumerate(files):
            self._models.progress.advance("Adding files", done, len(files))
            try:
                added = self._add(name, path, overwrite and name not in taken, password, set(tags))
                taken.add(added.name)
            except UnreadableFile as error:
                added = Added(name, str(path), "failed", (str(error),))
            yield added
        self._models.progress.advance("Adding files", len(files), len(files))

    def _add(self, name: str, path: Path, overwrite: bool, password: str | None, tags: set[str]) -> Added:
        kind, data = read_file(path)
        source = str(path.resolve())
        if not source.isprintable() and source != source.encode(errors="replace").decode():
            raise UnreadableFile("its path is not valid Unicode; rename it")
        old = self._store.read_from(source) or self._store.named(name)
        digest = hashlib.sha256(data).hexdigest()
        origin = Origin(old.name if old else name, source, digest, kind.name, kind.extractor)
        self._refuse_collision(old, origin, overwrite)
        same = old is not None and old.origin.sha256 == digest
        if old and same:
            origin = origin if overwrite else replace(origin, source=old.origin.source)
            could_read_more = old.details.unread_pages and old.details.ocr != self._ocr
            if old.origin == origin and tags <= set(old.details.tags) and not could_read_more:
                return Added(old.name, str(path), "unchanged", old.details.notes)
        extraction = extract(kind, data, ReadOptions(password, self._models.settings.ocr_languages))
        self.require_same_embedder()
        prepared = self._prepare(origin, extraction, tags.union(old.details.tags if old else ()))
        with self._store.transaction(write=True):
            # Another process may have written while this one was embedding.
            self._refuse_collision(self._store.named(origin.name), origin, overwrite)
            self.require_same_embedder()
            self._store.set_fact("embedder", self._models.name("embedder"))
            self._store.put(origin, data, *prepared)
        return Added(origin.name, str(path), "replaced" if old else "added", extraction.notes)

    @staticmethod
    def _refuse_collision(old: Record | None, new: Origin, overwrite: bool) -> None:
        if old and not overwrite and old.origin.source != new.source and old.origin.sha256 != new.sha256:
            raise UnreadableFile(
                f"the name {new.name} belongs to another file, {old.origin.source};"
                " rename one, or add this one by itself with --replace"
            )

    def require_same_embedder(self) -> None:
        built_with, wanted = self._store.fact("embedder"), self._models.name("embedder")
        if built_with not in (None, wanted) and self._store.records():
            raise LibraryError(
                f"this library was built with the embedder {built_with}, but the settings name {wanted};"
                " run `pincite rebuild` to index it again, or go back to those settings"
            )

    def refresh(self) -> None:
        """Read again, from its stored original, whatever another version of an extractor read."""
        stale = [r for r in self._store.records() if r.origin.extractor != FORMATS[r.origin.format].extractor]
        if stale:
            self.require_same_embedder()
            self._reindex(stale)

    def rebuild(self) -> int:
        """Index everything with the present embedder, in one transaction."""
        with self._store.transaction(write=True):
            records = self._store.records()
            self._reindex(records)
            self._store.set_fact("embedder", self._models.name("embedder"))
        return len(records)

    def _reindex(self, records: list[Record]) -> None:
        for done, record in enumerate(records):
            self._models.progress.advance("Indexing again", done, len(records))
            with self._store.transaction(write=True):
                if self._store.named(record.name) == record:
                    origin = replace(record.origin, extractor=FORMATS[record.origin.format].extractor)
                    data = self._store.original(record)
                    prepared = self._prepare(origin, self._read_again(record, data), set(record.details.tags))
                    self._store.put(origin, data, *prepared)
        self._models.progress.advance("Indexing again", len(records), len(records))

    def _read_again(self, record: Record, data: bytes) -> Extraction:
        """A fresh extraction, unless that would lose text: no password is stored, and OCR may be gone."""
        kind, details, stored = FORMATS[record.origin.format], record.details, self._store.document(record)
        kept = Extraction(stored.text, stored.source_map, details.unread_pages, details.tracked_changes, details.notes)
        if record.origin.extractor == kind.extractor:
            return kept
        try:
            fresh = extract(kind, data, ReadOptions(None, details.ocr or self._models.settings.ocr_languages))
        except UnreadableFile as error:
            self._models.progress.note(f"{record.name} keeps its earlier text; reading it again failed: {error}")
            return kept
        return fresh if set(fresh.unread_pages) <= set(details.unread_pages) or not details.ocr else kept

    @property
    def _ocr(self) -> str:
        return self._models.settings.ocr_languages if ocr.is_installed() else ""

    def _prepare(
        self, origin: Origin, extraction: Extraction, tags: set[str]
    ) -> tuple[Details, Document, list[Chunk], NDArray[np.float32]]:
        document = Document(origin.name, extraction.text, extraction.source_map, origin.version)
        front = document.front_matter
        second_clause = next((c.start for c in document.clauses if c.number == "2" and c.heading), len(document.text))
        details = Details(
            characters=len(document.text),
            pages=len(document.source_map.page_labels) or None,
            title=front.title.text if front.title else None,
            parties=tuple(party.text for party in front.parties),
            date=front.date.text if front.date else None,
            tags=tuple(sorted(tags)),
            tracked_changes=extraction.tracked_changes,
            unread_pages=extraction.unread_pages,
            notes=extraction.notes,
            ocr=self._ocr,
            instrument=front.is_instrument,
            opening=document.words(0, min(second_clause, 2 * _OPENING))[:_OPENING],
        )
        chunks = list(self._chunks(document))
        return details, document, chunks, self._embed(origin.name, chunks)

    def _chunks(self, document: Document) -> Iterator[Chunk]:
        """A chunk for each passage, or several where the embedder's window asks for it."""
        for passage in document.passages:
            context = document.context(passage)
            waiting = [(passage.body, passage.end)]
            while waiting:
                start, end = waiting.pop()
                wording = context + document.words(start, end)
                if end - start > 200 and not self._models.embedder.fits(wording):
                    waiting += reversed(list(split_long(document.text, start, end, (end - start) * 2 // 3)))
                elif start == passage.body:
                    headings = document.words(passage.start, start)
                    spelled_out = len(headings) > len(passage.topic) + 20
                    yield Chunk(passage.start, end, f"{headings} " * spelled_out + wording)
                else:
                    yield Chunk(start, end, wording)

    def _embed(self, name: str, chunks: list[Chunk]) -> NDArray[np.float32]:
        """A chunk that the embedder cannot read gets zeros, and is found by its words alone."""
        embedder = self._models.embedder
        vectors = np.zeros((len(chunks), embedder.dimensions), np.float32)
        readable = [i for i, chunk in enumerate(chunks) if self._models.reads("embedder", chunk.wording)]
        readable.sort(key=lambda i: len(chunks[i].wording))
        for done in range(0, len(readable), _EMBEDDED_TOGETHER):
            self._models.progress.advance(f"Indexing {name}", done, len(readable))
            batch = readable[done : done + _EMBEDDED_TOGETHER]
            vectors[batch] = embedder.embed([chunks[i].wording for i in batch])
        self._models.progress.advance(f"Indexing {name}", len(readable), len(readable))
        return vectors


def find_files(paths: Iterable[str | Path]) -> list[tuple[str, Path]]:
    """(name, path) pairs. In folders, hidden files and Word's lock files are passed over."""
    files = []
    for path in map(Path, paths):
        if not path.is_dir():
            files.append((path.name, path))
            continue
        for found in sorted(path.rglob("*")):
            below = found.relative_to(path)
            hidden = any(part.startswith((".", "~$")) for part in below.parts)
            if not hidden and not found.is_dir() and not found.name.startswith(FILE_NAME):
                files.append((below.as_posix(), found))
    return files
