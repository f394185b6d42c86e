"""PDF to text with a box for every word."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pypdfium2
import pypdfium2.raw as pdfium
from loky import cpu_count

from pincite.pipeline.documents.formats.extraction import (
    MAX_PAGES,
    TRACKED_CHANGES,
    Extraction,
    ReadOptions,
    joined,
    paragraphs,
)
from pincite.pipeline.documents.formats.pdf.annotations import attached
from pincite.pipeline.documents.formats.pdf.arrangement import laid_out
from pincite.pipeline.documents.formats.pdf.lock import PDFIUM
from pincite.pipeline.documents.formats.pdf.navigation import place_outline, read_navigation
from pincite.pipeline.documents.formats.pdf.page import Page, PageReader
from pincite.pipeline.documents.formats.pdf.xfa import read_form
from pincite.pipeline.documents.formats.tables import PARAGRAPH
from pincite.pipeline.errors import UnreadableFile

_MOST_AT_ONCE = 16  # Pages. Tesseract takes up to 200 MiB for one.
_XFA = "it is an XFA form, of which only the text and entries are read; print it to PDF from Adobe Reader"


def read_pdf(data: bytes, options: ReadOptions) -> Extraction:
    with PDFIUM:
        document, password = open_pdf(data, options.password)
        count = len(document)
    try:
        labels, outline, layered = read_navigation(data, password)
        pages = _pages(PageReader(document, options.ocr_languages, layered), count)
        with PDFIUM:
            handles = (pdfium.FPDFDoc_GetAttachment(document, index) for index in range(document.count_attachments()))
            files = [attached(handle, document) for handle in handles]
            form = read_form(document)
            dynamic = document.get_formtype() == pdfium.FORMTYPE_XFA_FULL
    finally:
        with PDFIUM:
            document.close()
    text, source_map = laid_out(pages)
    if len(labels) == count:
        source_map = replace(source_map, page_labels=tuple(labels))
    notes: defaultdict[str, list[int]] = defaultdict(list)
    for number, page in enumerate(pages, 1):
        for note in page.notes:
            notes[note].append(number)
    printed = Extraction(
        text,
        replace(source_map, outline=place_outline(outline, text, source_map.words)),
        unread_pages=tuple(number for number, page in enumerate(pages, 1) if page.unread),
        tracked_changes=TRACKED_CHANGES in notes,
        notes=tuple(f"{page_list(numbers)}: {note}" for note, numbers in notes.items()),
    )
    whole = printed if form is None else _with_form(printed, form, dynamic)
    return replace(whole, attachments=tuple(dict.fromkeys((*files, *(file for page in pages for file in page.files)))))


def _pages(reader: PageReader, count: int) -> list[Page]:
    """Only one thread is in pdfium at a time, but each may be waiting for a Tesseract of its own."""

    def read(index: int) -> Page:
        with PDFIUM:  # Page by page, so that showing a page never waits for a whole file.
            return reader.read(index)

    pool = ThreadPoolExecutor(min(cpu_count(), _MOST_AT_ONCE))
    try:
        return list(pool.map(read, range(count)))
    finally:
        pool.shutdown(cancel_futures=True)


def page_list(pages: list[int] | tuple[int, ...]) -> str:
    """ "page 3", or "pages 3-5, 9"."""
    present = set(pages)
    starts = [page for page in pages if page - 1 not in present]
    ends = [page for page in pages if page + 1 not in present]
    ranges = (str(a) if a == b else f"{a}-{b}" for a, b in zip(starts, ends, strict=True))
    noun = "pages" if len(pages) > 1 else "page"
    return f"{noun} {', '.join(ranges)}"


def open_pdf(data: bytes, password: str | None) -> tuple[pypdfium2.PdfDocument, str | None]:
    try:
        document = pypdfium2.PdfDocument(data, password)
    except pypdfium2.PdfiumError as error:
        if error.err_code != pdfium.FPDF_ERR_PASSWORD:
            raise UnreadableFile("damaged, or not a PDF") from None
        if password is None:
            raise UnreadableFile("locked with a password; give it with --password") from None
        try:
            return open_pdf(data, None)  # One password serves a whole folder, some of which needs none.
        except UnreadableFile:
            raise UnreadableFile("locked, and the password given does not open it") from None
    if len(document) > MAX_PAGES:
        raise UnreadableFile(f"{len(document):,} pages; the limit is {MAX_PAGES:,}")
    document.init_forms()
    return document, password


def _with_form(printed: Extraction, form: list[str], dynamic: bool) -> Extraction:
    """Most forms have their text on their pages as well, and then nothing is missing."""
    shown = "".join(printed.text.split())
    entries = (line.rpartition(": ")[2].lstrip("☐☒ ") for line in form)
    if not dynamic and form and all("".join(entry.split()) in shown for entry in entries if len(entry) < 60):
        return printed
    whole = joined(
        [("", replace(printed, unread_pages=(1, *printed.unread_pages))), ("form", paragraphs(PARAGRAPH.join(form)))]
    )
    return replace(whole, notes=(*whole.notes, _XFA))
