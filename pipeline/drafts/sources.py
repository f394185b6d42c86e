"""A draft to compare: a file, or a document of the library."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path

from pincite.pipeline.documents.document import Document
from pincite.pipeline.documents.formats import FORMATS, extract, read_file
from pincite.pipeline.documents.formats.extraction import TRACKED_CHANGES, ReadOptions
from pincite.pipeline.drafts.word.rejecting import rejected, revisions_in
from pincite.pipeline.errors import UnreadableFile
from pincite.pipeline.storage.scopes import named
from pincite.pipeline.storage.store import Store


@dataclass(frozen=True)
class Draft:
    """`notes` say what of the file is not in its text. `tracked` is the Word file, if it has tracked changes."""

    document: Document
    format: str
    notes: tuple[str, ...] = ()
    tracked: bytes | None = field(default=None, repr=False)

    def before_tracked_changes(self, since: "Draft | None" = None) -> "Draft":
        """With its tracked changes rejected, but for those that the earlier draft already had."""
        assert self.tracked is not None
        earlier = revisions_in(since.tracked) if since and since.tracked else frozenset()
        name = f"{self.document.name}, before its tracked changes"
        extraction = FORMATS["docx"].read(rejected(self.tracked, earlier), ReadOptions())
        return Draft(Document(name, extraction.text, extraction.source_map, self.document.version), "docx")


def from_bytes(name: str, kind: str, data: bytes, options: ReadOptions) -> Draft:
    extraction = extract(FORMATS[kind], data, options)
    document = Document(name, extraction.text, extraction.source_map, hashlib.sha256(data).hexdigest()[:16])
    tracked = data if kind == "docx" and extraction.tracked_changes else None
    return Draft(document, kind, _without_the_obvious(extraction.notes, tracked), tracked)


def from_file(path: Path, options: ReadOptions) -> Draft:
    try:
        kind, data = read_file(path)
        return from_bytes(str(path), kind.name, data, options)
    except UnreadableFile as error:
        raise UnreadableFile(f"{path}: {error}") from None


def from_library(store: Store, name: str) -> Draft:
    record = named(store, name)
    kind = record.origin.format
    tracked = store.original(record) if kind == "docx" and record.details.tracked_changes else None
    return Draft(store.document(record), kind, _without_the_obvious(record.details.notes, tracked), tracked)


def _without_the_obvious(notes: tuple[str, ...], tracked: bytes | None) -> tuple[str, ...]:
    return tuple(note for note in notes if not (tracked and note == TRACKED_CHANGES))
