"""What every file reader takes and gives, and the limits that they share."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from pincite.pipeline.documents.source_map import Part, SourceMap

MAX_BYTES = 500 * 2**20
MAX_FILES = 10_000  # Within one file.
DEEPEST = 3  # Files within files.
MAX_PAGES = 20_000
MAX_CHARACTERS = 50_000_000
OLE, ZIP = b"\xd0\xcf\x11\xe0", b"PK\x03\x04"  # How those containers begin.
PAGE_NUMBER = re.compile(r"(?i)(?:\W|\d|page|of)*")  # A header or footer that says no more.
STRUCK = "struck-out words are left out"
UNSEEN = "words that are covered or cannot be seen are left out"
TRACKED_CHANGES = "it has tracked changes, and is read as if all were accepted"


@dataclass(frozen=True)
class ReadOptions:
    password: str | None = None
    ocr_languages: str = "eng"
    depth: int = 0  # How many files this one lies within.


@dataclass(frozen=True)
class Extraction:
    """A file's text. `unread_pages` hold something that did not become text; `notes` say why.

    A file without pages counts as one page.
    """

    text: str
    source_map: SourceMap = field(default_factory=SourceMap)
    unread_pages: tuple[int, ...] = ()
    tracked_changes: bool = False
    notes: tuple[str, ...] = ()
    attachments: tuple[tuple[str, bytes], ...] = ()  # Files inside it, by name.


def joined(pieces: Iterable[tuple[str, Extraction]]) -> Extraction:
    """One text of several, each a part under its name. Only the first may have word boxes."""
    named = list(pieces)
    texts = list[str]()
    length = 0
    parts = list[Part]()
    outline = list[tuple[int, str]]()
    for name, piece in named:
        if not piece.text.strip():
            continue
        offset = length
        texts.append(piece.text.rstrip() + "\n")
        length += len(texts[-1]) + 1
        outline += ((at + offset, title) for at, title in piece.source_map.outline)
        parts += (
            part._replace(
                start=part.start + offset,
                name=", ".join(filter(None, (name, part.name))),
                marks=tuple((at + offset, number) for at, number in part.marks),
            )
            for part in piece.source_map.parts
        )
    first = named[0][1].source_map if named else SourceMap()
    notes = (f"{name}: {note}" if name else note for name, piece in named for note in piece.notes)
    return Extraction(
        "\n".join(texts),
        SourceMap(first.words, first.page_labels, tuple(outline), tuple(parts) or SourceMap.parts),
        unread_pages=tuple(sorted({page for _, piece in named for page in piece.unread_pages})),
        tracked_changes=any(piece.tracked_changes for _, piece in named),
        notes=tuple(dict.fromkeys(notes)),
    )


def paragraphs(text: str, has_clauses: bool = True) -> Extraction:
    """Text whose lines are not the file's, and that is cited by paragraph."""
    return Extraction(text + "\n", SourceMap(parts=(Part(unit="paragraph", has_clauses=has_clauses),)))


def margin(inner: Extraction) -> Extraction:
    """A page's header or footer. It has no clauses, and a mere page number is left out."""
    text = "" if PAGE_NUMBER.fullmatch(inner.text) else inner.text.strip()
    return replace(paragraphs(text, has_clauses=False), notes=inner.notes)


def by_page(inner: Extraction) -> Extraction:
    """For a file within another: its pages are named in words, as boxes would point into the outer file."""
    words = inner.source_map.words
    turns = words[np.flatnonzero(np.diff(words["page"], prepend=0))]
    marks = tuple((int(word["start"]), int(word["page"])) for word in turns)
    parts = (
        part._replace(unit="p.", marks=marks) if marks and not part.name else part for part in inner.source_map.parts
    )
    counted = (part._replace(unit="paragraph") if part.unit == "line" else part for part in parts)
    return replace(inner, source_map=SourceMap(outline=inner.source_map.outline, parts=tuple(counted)))


def plain_name(given: str) -> str:
    """A name that came inside a file, made fit to show. It is never used as a path."""
    shown = "".join(character if character.isprintable() else " " for character in given.replace("\\", "/"))
    folders = (" ".join(folder.split())[-200:] for folder in shown.split("/"))
    return "/".join(folder for folder in folders if folder.strip(".")) or "unnamed"
