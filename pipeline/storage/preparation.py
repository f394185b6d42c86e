"""Turn a file's bytes into what the library stores. It touches no library, so any machine can do it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pincite.pipeline.documents.document import Document
from pincite.pipeline.documents.formats import FORMATS, extract, read_file
from pincite.pipeline.documents.formats.extraction import Extraction, ReadOptions
from pincite.pipeline.documents.structure.sentences import split_long
from pincite.pipeline.errors import UnreadableFile
from pincite.pipeline.models import Models
from pincite.pipeline.storage.records import Chunk, Details, Origin

_OPENING = 2_000
_EMBEDDED_TOGETHER = 512


class Prepared(NamedTuple):
    details: Details
    document: Document
    chunks: list[Chunk]
    vectors: NDArray[np.float32]


@dataclass(frozen=True)
class PendingFile:
    """A file on its way into a library."""

    origin: Origin
    data: bytes
    password: str | None
    tags: frozenset[str]
    approximate: bool

    def extract(self, ocr_languages: str) -> Extraction | UnreadableFile:
        try:
            return extract(FORMATS[self.origin.format], self.data, ReadOptions(self.password, ocr_languages))
        except UnreadableFile as error:
            return error

    def prepare(self, models: Models, read: Extraction | UnreadableFile | None = None) -> Prepared | UnreadableFile:
        """`read` is what `extract` gave, if that has been done elsewhere."""
        read = read or self.extract(models.settings.ocr_languages)
        if isinstance(read, UnreadableFile):
            return read
        return prepare(models, self.origin, read, self.tags, self.approximate)


def read_alone(name: str, path: Path, models: Models) -> Document:
    """A file that is wanted for its text, and goes into no library."""
    try:
        extraction = extract(*read_file(path), ReadOptions(None, models.settings.ocr_languages))
    except UnreadableFile as error:
        raise UnreadableFile(f"{path}: {error}") from None
    return Document(name, extraction.text, extraction.source_map)


def ocr_at_hand(models: Models) -> str:
    from pincite.pipeline.documents.formats.pdf import ocr

    return models.settings.ocr_languages if ocr.is_installed() else ""


def prepare(
    models: Models, origin: Origin, extraction: Extraction, tags: frozenset[str], approximate: bool
) -> Prepared:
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
        ocr=ocr_at_hand(models),
        instrument=front.is_instrument,
        opening=document.words(0, min(second_clause, 2 * _OPENING))[:_OPENING],
    )
    chunks = list(_chunks(models, document))
    wordings = [chunk.wording for chunk in chunks]
    return Prepared(details, document, chunks, embed(models, wordings, f"Indexing {origin.name}", approximate))


def _chunks(models: Models, document: Document) -> Iterator[Chunk]:
    """A chunk for each passage, or several where the embedder's window asks for it."""
    for passage in document.passages:
        context = document.context(passage)
        waiting = [(passage.body, passage.end)]
        while waiting:
            start, end = waiting.pop()
            wording = context + document.words(start, end)
            if end - start > 200 and not models.embedder.fits(wording):
                waiting += reversed(list(split_long(document.text, start, end, (end - start) * 2 // 3)))
            elif start == passage.body:
                headings = document.words(passage.start, start)
                spelled_out = len(headings) > len(passage.topic) + 20
                yield Chunk(passage.start, end, f"{headings} {wording}" if spelled_out else wording)
            else:
                yield Chunk(start, end, wording)


def embed(models: Models, wordings: Sequence[str], task: str, approximate: bool = False) -> NDArray[np.float32]:
    """A wording that the embedder cannot read gets zeros, and is found by its words alone."""
    embedder = models.embedder
    vectors = np.zeros((len(wordings), embedder.dimensions), np.float32)
    readable = [i for i, wording in enumerate(wordings) if models.reads("embedder", wording)]
    readable.sort(key=lambda i: len(wordings[i]))
    for done in range(0, len(readable), _EMBEDDED_TOGETHER):
        models.progress.advance(task, done, len(readable))
        batch = readable[done : done + _EMBEDDED_TOGETHER]
        vectors[batch] = (embedder.approximate if approximate else embedder.embed)([wordings[i] for i in batch])
    models.progress.advance(task, len(readable), len(readable))
    return vectors
