"""Files to text with source maps."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from pkgutil import resolve_name

from pincite.pipeline.documents.formats.extraction import (
    DEEPEST,
    MAX_BYTES,
    MAX_CHARACTERS,
    MAX_FILES,
    Extraction,
    ReadOptions,
    by_page,
    joined,
    plain_name,
)
from pincite.pipeline.errors import UnreadableFile

# Raise a format's version when its text changes, and this one when passages or terms change.
# Libraries then read the affected documents again from their stored originals.
INDEXING_VERSION = 5
_NO_PROSE = (".joboptions", ".xmp", ".icc", ".p7s")  # Settings and signatures that programs attach.


@dataclass(frozen=True)
class Format:
    name: str
    suffixes: tuple[str, ...]
    read: Callable[[bytes, ReadOptions], Extraction]
    version: int

    @property
    def extractor(self) -> str:
        return f"{self.name}/{self.version}.{INDEXING_VERSION}"


def _read_with(reader: str, data: bytes, options: ReadOptions) -> Extraction:
    """The function is imported only now, since a command that reads no file should not wait for it."""
    extraction: Extraction = resolve_name(f"{__name__}.{reader}")(data, options)
    return extraction


FORMATS = {
    kind.name: kind
    for kind in (
        Format("pdf", (".pdf",), partial(_read_with, "pdf:read_pdf"), 4),
        Format("docx", (".docx", ".docm"), partial(_read_with, "docx:read_docx"), 4),
        Format("html", (".html", ".htm", ".xhtml", ".mht", ".mhtml"), partial(_read_with, "text:read_html"), 4),
        Format("text", (".txt", ".text"), partial(_read_with, "text:read_text"), 3),
        Format("markdown", (".md", ".markdown"), partial(_read_with, "plain:read_markdown"), 2),
        Format("doc", (".doc", ".rtf", ".odt"), partial(_read_with, "legacy:read_document"), 2),
        Format("xlsx", (".xlsx", ".xlsm"), partial(_read_with, "sheets:read_xlsx"), 2),
        Format("xls", (".xls", ".ods"), partial(_read_with, "legacy:read_spreadsheet"), 2),
        Format("csv", (".csv", ".tsv"), partial(_read_with, "sheets:read_csv"), 2),
        Format("pptx", (".pptx", ".pptm"), partial(_read_with, "slides:read_slides"), 1),
        Format("mail", (".eml", ".msg"), partial(_read_with, "mail:read_mail"), 2),
        Format("image", (".png", ".jpg", ".jpeg", ".tiff", ".tif"), partial(_read_with, "images:read_image"), 2),
    )
}


def is_supported(name: str) -> bool:
    return any(name.lower().endswith(kind.suffixes) for kind in FORMATS.values())


def can_be_added(name: str) -> bool:
    return is_supported(name) or name.lower().endswith(".zip")


def format_for(name: str, size: int) -> Format:
    """The checks that need no reading."""
    kind = next((kind for kind in FORMATS.values() if name.lower().endswith(kind.suffixes)), None)
    if kind is None:
        known = ", ".join(suffix for kind in FORMATS.values() for suffix in kind.suffixes)
        raise UnreadableFile(f"unsupported kind of file; Pincite reads {known} and .zip")
    if size > MAX_BYTES:
        raise UnreadableFile(f"{size / 2**20:,.0f} MiB; the limit is {MAX_BYTES // 2**20} MiB")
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
    if kind.name == "pdf" and extraction.attachments:
        extraction = joined([("", extraction), *_enclosed(extraction.attachments, options)])
    elif not options.depth:
        extraction = _with_attachments_named(extraction)
    if len(extraction.text) > MAX_CHARACTERS:
        raise UnreadableFile(f"{len(extraction.text):,} characters; the limit is {MAX_CHARACTERS:,}")
    if not extraction.text.strip() and not extraction.unread_pages:
        raise UnreadableFile("; ".join(("it holds no text", *extraction.notes)))
    return extraction


def _with_attachments_named(mail: Extraction) -> Extraction:
    names = [name for name, _ in mail.attachments]
    if known := ", ".join(filter(can_be_added, names)):
        mail = replace(mail, notes=(*mail.notes, f"its attachments are documents of their own: {known}"))
    if unknown := ", ".join(name for name in names if not can_be_added(name)):
        note = f"attachments of an unsupported kind are not read: {unknown}"
        mail = replace(mail, unread_pages=(1,), notes=(note, *mail.notes))
    return mail


def _enclosed(files: Sequence[tuple[str, bytes]], options: ReadOptions) -> Iterator[tuple[str, Extraction]]:
    """The files in a portfolio, or attached to a PDF. One that cannot be read leaves the PDF partly unread."""
    characters = 0
    for name, data in files:
        if name.lower().endswith(_NO_PROSE):
            continue
        try:
            if options.depth >= DEEPEST or len(files) > MAX_FILES or characters > MAX_CHARACTERS:
                raise UnreadableFile("there are too many files within files")
            inner = by_page(extract(format_for(name, len(data)), data, replace(options, depth=options.depth + 1)))
        except UnreadableFile as error:
            inner = Extraction("", unread_pages=(1,), notes=(f"not read: {error}",))
        if inner.attachments:
            within = _enclosed(inner.attachments, replace(options, depth=options.depth + 1))
            inner = joined([("", inner), *within])
        characters += len(inner.text)
        yield f"attachment {plain_name(name)}", replace(inner, unread_pages=(1,) if inner.unread_pages else ())
