"""Files to text with source maps."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from pincite.pipeline.errors import UnreadableFile
from pincite.pipeline.formats.docx import read_docx
from pincite.pipeline.formats.extraction import MOST_BYTES, MOST_CHARACTERS, Extraction, ReadOptions
from pincite.pipeline.formats.pdf import read_pdf
from pincite.pipeline.formats.plain import read_markdown
from pincite.pipeline.formats.text import read_html, read_text

# Raise a format's version when its text changes, and this one when passages or terms change.
# Libraries then read the affected documents again from their stored originals.
INDEXING_VERSION = 3


@dataclass(frozen=True)
class Format:
    name: str
    suffixes: tuple[str, ...]
    read: Callable[[bytes, ReadOptions], Extraction]
    version: int

    @property
    def extractor(self) -> str:
        return f"{self.name}/{self.version}.{INDEXING_VERSION}"


FORMATS = {
    kind.name: kind
    for kind in (
        Format("pdf", (".pdf",), read_pdf, 2),
        Format("docx", (".docx", ".docm"), read_docx, 3),
        Format("html", (".html", ".htm", ".xhtml"), read_html, 3),
        Format("text", (".txt", ".text"), read_text, 2),
        Format("markdown", (".md", ".markdown"), read_markdown, 2),
    )
}


def is_supported(name: str) -> bool:
    return any(name.lower().endswith(kind.suffixes) for kind in FORMATS.values())


def format_for(name: str, size: int) -> Format:
    """The checks that need no reading."""
    kind = next((kind for kind in FORMATS.values() if name.lower().endswith(kind.suffixes)), None)
    if kind is None:
        known = ", ".join(kind.suffixes[0] for kind in FORMATS.values())
        raise UnreadableFile(f"unsupported kind of file; Pincite reads {known}")
    if size > MOST_BYTES:
        raise UnreadableFile(f"{size / 2**20:,.0f} MiB; the limit is {MOST_BYTES // 2**20} MiB")
    return kind


def read_file(path: Path) -> tuple[Format, bytes]:
    try:
        size = path.stat().st_size
        return format_for(path.name if path.is_file() else "", size), path.read_bytes()
    except OSError as error:
        raise UnreadableFile((error.strerror or "cannot be read").lower()) from None


def extract(kind: Format, data: bytes, options: ReadOptions) -> Extraction:
    if not data:
        raise UnreadableFile("the file is empty")
    extraction = kind.read(data, options)
    if len(extraction.text) > MOST_CHARACTERS:
        raise UnreadableFile(f"{len(extraction.text):,} characters; the limit is {MOST_CHARACTERS:,}")
    if not extraction.text.strip() and not extraction.unread_pages:
        raise UnreadableFile("; ".join(("it holds no text", *extraction.notes)))
    return extraction
