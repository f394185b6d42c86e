"""Put documents into the store, and keep them current."""

import os
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from pincite.pipeline.documents.containers import InputFile, input_files, is_hidden
from pincite.pipeline.documents.formats import FORMATS, extract
from pincite.pipeline.documents.formats.extraction import Extraction, ReadOptions
from pincite.pipeline.errors import LibraryError, PinciteError, UnreadableFile
from pincite.pipeline.models import Models
from pincite.pipeline.storage.preparation import PendingFile, Prepared, ocr_at_hand, prepare
from pincite.pipeline.storage.reading_ahead import prepare_in_order
from pincite.pipeline.storage.records import Origin, Record
from pincite.pipeline.storage.store import FILE_NAME, Store

_Step = PendingFile | Record | UnreadableFile  # A file to prepare, one that is stored already, or why it is refused.
_Results = Iterator[tuple[_Step, Prepared | PinciteError | None]]
Preparer = Callable[
    [Iterator[_Step]], _Results
]  # Prepares files elsewhere, such as on a cluster, and keeps their order.

NAME_TAKEN = "the name {} belongs to another file"
Outcome = Literal["added", "replaced", "unchanged", "moved", "gone", "failed"]
_WEIGHTIEST_FIRST: tuple[Outcome, ...] = "replaced", "added", "unchanged", "failed"


@dataclass(frozen=True)
class Added:
    """What became of one file. `notes` hold the cause of a failure, or what was not read.

    A file that is `gone` is no longer in the folder that was added. Its document stays in the library.
    """

    name: str
    path: str
    outcome: Outcome
    notes: tuple[str, ...] = ()


class Indexer:
    def __init__(self, store: Store, models: Models) -> None:
        self._store, self._models = store, models

    def add(
        self,
        files: Sequence[tuple[str, Path | bytes]],
        overwrite: bool,
        password: str | None,
        tags: Iterable[str],
        preparer: Preparer | None = None,
    ) -> Iterator[Added]:
        """Add files in order, each followed by those inside it. One that fails does not stop the others."""
        taken: set[str] = set()  # Even `overwrite` does not let two files of one call collide.
        moved = self._follow_moves(files, password)
        waiting: deque[tuple[int, str, str]] = deque()

        def pending_files() -> Iterator[_Step]:
            for place, (name, file) in enumerate(files):
                for incoming in input_files(name, file, password):
                    waiting.append((place, incoming.name, incoming.path))
                    yield self._check_file(incoming, overwrite, password, frozenset(tags))

        self._models.progress.advance("Adding files", 0, len(files))
        results = preparer(pending_files()) if preparer else prepare_in_order(pending_files(), self._models)
        for pending, prepared in results:
            done, name, path = waiting.popleft()
            try:
                if isinstance(pending, Record):
                    added = Added(pending.name, path, "unchanged", pending.details.notes)
                elif isinstance(pending, PendingFile) and isinstance(prepared, Prepared):
                    added = self._commit(pending, prepared, path, overwrite and pending.origin.name not in taken)
                else:
                    raise UnreadableFile(str(prepared or pending))
                taken.add(added.name)
                if former := moved.pop(added.name, None):
                    added = replace(added, outcome="moved", notes=(f"it was {former}", *added.notes))
            except UnreadableFile as error:
                added = Added(name, path, "failed", (str(error),))
            self._models.progress.advance("Adding files", done, len(files))
            yield added
        self._models.progress.advance("Adding files", len(files), len(files))

    def gone_from(self, paths: Iterable[str | Path], added: Iterable[Added]) -> list[Added]:
        """The documents that were read from these folders and archives, and whose files are no longer there."""
        folders, found = [Path(path).resolve() for path in paths], list(added)
        names = {each.name for each in found}
        refused = [Path(each.path).resolve() for each in found if each.outcome == "failed"]
        note = "the file has gone; its document stays in the library until you remove it"

        def has_gone(record: Record) -> bool:
            source = Path(record.origin.source)
            if record.name in names or not any(map(source.is_relative_to, folders)):
                return False
            return _has_gone(record) or (_is_packed(source) and not any(map(source.is_relative_to, refused)))

        return [
            Added(each.name, each.origin.source, "gone", (note,)) for each in self._store.records() if has_gone(each)
        ]

    def _follow_moves(self, files: Sequence[tuple[str, Path | bytes]], password: str | None) -> dict[str, str]:
        """A new file with the content of one that has gone is that document. Returns former names by new ones."""
        on_disk = [(name, file) for name, file in files if isinstance(file, Path)]
        gone: defaultdict[str, list[Record]] = defaultdict(list)
        records = self._store.records() if on_disk else []
        for record in (*filter(_has_gone, records), *_taken_out(records, on_disk, password)):
            gone[record.origin.sha256].append(record)
        # Among identical files, those that kept their names are matched first.
        kept = {Path(record.name).name for records in gone.values() for record in records}
        ordered = sorted(on_disk if gone else (), key=lambda each: each[1].name not in kept)
        moved = {}
        for incoming in (incoming for name, file in ordered for incoming in input_files(name, file, password)):
            try:
                if self._store.read_from(source := _valid(incoming.place or "")):
                    continue
                alike = gone[incoming.read()[2]]
            except UnreadableFile:
                continue  # It is reported in its turn.
            if not alike:
                continue
            name = incoming.name
            old = min(alike, key=lambda each: (each.name != name, Path(each.name).name != Path(name).name))
            with self._store.transaction(write=True):
                if self._store.named(old.name) == old and self._store.named(name) in (None, old):
                    self._store.move(old, name, source)
                    alike.remove(old)
                    if old.name != name:
                        moved[name] = old.name
        return moved

    def _check_file(self, incoming: InputFile, overwrite: bool, password: str | None, tags: frozenset[str]) -> _Step:
        """What has to be prepared; or the record, if it is there already; or why the file is refused."""
        name = incoming.name
        try:
            kind, data, digest = incoming.read()
            source = _valid(incoming.place or f"{name} as uploaded, {digest[:16]}")
            old = self._store.read_from(source) or self._store.named(name)
            origin = Origin(old.name if old else name, source, digest, kind.name, kind.extractor)
            self._refuse_collision(old, origin, overwrite)
        except UnreadableFile as error:
            return error
        if old and old.origin.sha256 == digest:
            origin = origin if overwrite else replace(origin, source=old.origin.source)
            could_read_more = old.details.unread_pages and old.details.ocr != ocr_at_hand(self._models)
            asked_again = overwrite and password  # A locked file is not read again by itself after an upgrade.
            if old.origin == origin and tags <= set(old.details.tags) and not (could_read_more or asked_again):
                return old
        self.require_same_embedder()
        return PendingFile(origin, data, password, tags.union(old.details.tags if old else ()), self._approximates())

    def _commit(self, pending: PendingFile, prepared: Prepared, path: str, overwrite: bool) -> Added:
        with self._store.transaction(write=True):
            # Another process may have written while this one was embedding.
            old = self._store.named(pending.origin.name)
            self._refuse_collision(old, pending.origin, overwrite)
            self.require_same_embedder()
            if pending.approximate != self._approximates():
                raise LibraryError("the library was indexed anew meanwhile; run this again")
            self._store.set_indexing(self._models.name("embedder"), pending.approximate)
            self._store.put(pending.origin, pending.data, *prepared)
        return Added(pending.origin.name, path, "replaced" if old else "added", prepared.details.notes)

    @staticmethod
    def _refuse_collision(old: Record | None, new: Origin, overwrite: bool) -> None:
        if old and not overwrite and old.origin.source != new.source and old.origin.sha256 != new.sha256:
            raise UnreadableFile(
                f"{NAME_TAKEN.format(new.name)}, {old.origin.source};"
                " rename one, or add this one by itself with --replace"
            )

    def _approximates(self) -> bool:
        """A GPU embeds everything at once. A library stays as it was begun."""
        return self._store.is_approximate if self._store.stamp("documents")[0] else self._models.device == "cpu"

    def require_same_embedder(self) -> None:
        built_with = self._store.fact("embedder")
        wanted = self._models.name("embedder")
        if built_with not in (None, wanted) and self._store.records():
            raise LibraryError(
                f"this library was built with the embedder {built_with}, but the settings name {wanted};"
                " run `pincite rebuild` to index it again, or go back to those settings"
            )

    def refresh(self) -> None:
        """Read again, from its stored original, whatever another version of an extractor read."""
        stale = [r for r in self._store.records() if r.origin.extractor != FORMATS[r.origin.format].extractor]
        if stale and not self._store.read_only:
            self.require_same_embedder()
            self._reindex(stale)

    def rebuild(self) -> int:
        """Index everything with the present embedder, in one transaction."""
        with self._store.transaction(write=True):
            records = self._store.records()
            self._store.set_indexing(self._models.name("embedder"), self._models.device == "cpu")
            self._reindex(records)
        return len(records)

    def _reindex(self, records: list[Record]) -> None:
        for done, record in enumerate(records):
            self._models.progress.advance("Indexing again", done, len(records))
            with self._store.transaction(write=True):
                if self._store.named(record.name) == record:
                    origin = replace(record.origin, extractor=FORMATS[record.origin.format].extractor)
                    data = self._store.original(record)
                    extraction, tags = self._read_again(record, data), frozenset(record.details.tags)
                    prepared = prepare(self._models, origin, extraction, tags, self._store.is_approximate)
                    self._store.put(origin, data, *prepared)
        self._models.progress.advance("Indexing again", len(records), len(records))

    def _read_again(self, record: Record, data: bytes) -> Extraction:
        """A fresh extraction, unless that would lose text: no password is stored, and OCR may be gone."""
        from pincite.pipeline.documents.formats.pdf.page import SCANNED

        kind = FORMATS[record.origin.format]
        details = record.details
        stored = self._store.document(record)
        kept = Extraction(stored.text, stored.source_map, details.unread_pages, details.tracked_changes, details.notes)
        if record.origin.extractor == kind.extractor:
            return kept
        try:
            fresh = extract(kind, data, ReadOptions(None, details.ocr or self._models.settings.ocr_languages))
        except UnreadableFile as error:
            self._models.progress.note(f"{record.name} keeps its earlier text; reading it again failed: {error}")
            return kept
        was_scanned = any(SCANNED in note for note in details.notes)
        newly_unread = set(fresh.unread_pages) - set(details.unread_pages)
        if was_scanned and newly_unread and len(fresh.text) < len(kept.text):
            self._models.progress.note(f"{record.name} keeps its earlier text, as OCR now reads less of it")
            return kept
        return fresh


def require_all_added(added: Iterable[Added]) -> None:
    """An answer from fewer files than were named could be a false "not found"."""
    if failed := [each for each in added if each.outcome == "failed"]:
        raise UnreadableFile("\n".join(f"{each.path}: {each.notes[0]}" for each in failed))


def as_one(name: str, results: Sequence[Added]) -> Added:
    """What became of one file, with all that was inside it."""
    if len(results) == 1 and results[0].name == name:
        return results[0]
    outcomes = Counter(each.outcome for each in results)
    outcome = next(each for each in _WEIGHTIEST_FIRST if outcomes[each])
    notes = (
        f"{each.name}: {'not added: ' if each.outcome == 'failed' else ''}{note}"
        for each in results
        for note in each.notes
    )
    return Added(name, name, outcome, tuple(notes))


def _valid(source: str) -> str:
    if not source.isprintable() and source != source.encode(errors="replace").decode():
        raise UnreadableFile("its path is not valid Unicode; rename it")
    return source


def _has_gone(record: Record) -> bool:
    """An upload never had a path, and a file in a folder that may not be read can still be there."""
    path = Path(record.origin.source)
    try:
        return path.is_absolute() and not path.exists() and not _is_packed(path)
    except OSError:
        return False


def _taken_out(records: Sequence[Record], files: Sequence[tuple[str, Path]], password: str | None) -> Iterator[Record]:
    """The documents that came out of these archives and e-mails, and are no longer in them."""
    by_container: defaultdict[Path, list[Record]] = defaultdict(list)
    for record in records:
        for parent in Path(record.origin.source).parents:
            by_container[parent].append(record)
    for name, file in files:
        if members := by_container.get(file.resolve()):
            places = {Path(incoming.place or "") for incoming in input_files(name, file, password)}
            for record in members:
                source = Path(record.origin.source)
                # An inner archive that is listed as a file could not be opened, and may still hold the document.
                if source not in places and not any(
                    each.suffix.lower() == ".zip" for each in places & {*source.parents}
                ):
                    yield record


def _is_packed(source: Path) -> bool:
    """Whether it lies in an archive or an e-mail that is still there."""
    return any(map(os.path.isfile, source.parents))


def find_files(paths: Iterable[str | Path]) -> list[tuple[str, Path]]:
    """(name, path) pairs. In folders, hidden files and Word's lock files are passed over."""
    files = []
    for path in map(Path, paths):
        if not path.is_dir():
            files.append((path.name, path))
            continue
        for found in sorted(path.rglob("*")):
            below = found.relative_to(path)
            if not is_hidden(below.parts) and not found.is_dir() and not found.name.startswith(FILE_NAME):
                files.append((below.as_posix(), found))
    return files
