"""PDF to text with a box for every word."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium

from pincite.pipeline.documents.formats.extraction import MAX_PAGES, Extraction, ReadOptions, joined, paragraphs
from pincite.pipeline.documents.formats.pdf.annotations import attached
from pincite.pipeline.documents.formats.pdf.direction import is_leftward, mirrored
from pincite.pipeline.documents.formats.pdf.flow import Region, flow
from pincite.pipeline.documents.formats.pdf.furniture import Furniture, find_furniture
from pincite.pipeline.documents.formats.pdf.layout import reading_order
from pincite.pipeline.documents.formats.pdf.line_numbers import without_line_numbers
from pincite.pipeline.documents.formats.pdf.lines import Run, filled_in, find_lines, find_runs
from pincite.pipeline.documents.formats.pdf.lock import PDFIUM
from pincite.pipeline.documents.formats.pdf.navigation import place_outline, read_navigation
from pincite.pipeline.documents.formats.pdf.page import Page, PageReader
from pincite.pipeline.documents.formats.pdf.parallel import side_by_side
from pincite.pipeline.documents.formats.pdf.words import Word
from pincite.pipeline.documents.formats.pdf.xfa import read_form
from pincite.pipeline.documents.formats.tables import PARAGRAPH
from pincite.pipeline.documents.source_map import Part, SourceMap
from pincite.pipeline.errors import UnreadableFile

_XFA = "it is an XFA form, of which only the text and entries are read; print it to PDF from Adobe Reader"


def read_pdf(data: bytes, options: ReadOptions) -> Extraction:
    with PDFIUM:
        document, password = open_pdf(data, options.password)
        count = len(document)
    try:
        labels, outline, layered = read_navigation(data, password)
        reader, pages = PageReader(document, options.ocr_languages, layered), []
        for index in range(count):
            with PDFIUM:  # Page by page, so that showing a page never waits for a whole file.
                pages.append(reader.read(index))
        with PDFIUM:
            handles = (pdfium.FPDFDoc_GetAttachment(document, index) for index in range(document.count_attachments()))
            files = [attached(handle, document) for handle in handles]
            form = read_form(document)
            dynamic = document.get_formtype() == pdfium.FORMTYPE_XFA_FULL
    finally:
        with PDFIUM:
            document.close()
    text, source_map = _laid_out(pages)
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
        notes=tuple(f"{page_list(numbers)}: {note}" for note, numbers in notes.items()),
    )
    whole = printed if form is None else _with_form(printed, form, dynamic)
    return replace(whole, attachments=tuple(dict.fromkeys((*files, *(file for page in pages for file in page.files)))))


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


def _laid_out(pages: list[Page]) -> tuple[str, SourceMap]:
    """Its page labels are the numbers that are printed on the pages."""
    directions = [_by_direction(page.words) for page in pages]
    upright = without_line_numbers([groups[0] for groups in directions])
    runs = [find_runs(mirrored(words) if is_leftward(words) else words) for words in upright]
    runs = [filled_in(own) if page.overtyped else own for own, page in zip(runs, pages, strict=True)]
    furniture = find_furniture(runs)
    first, second = side_by_side([[run for run in own if run not in furniture.runs] for own in runs])
    asides = _asides(pages, directions, runs, furniture)
    regions = []
    for number, (blocks, aside) in enumerate(zip(first, asides, strict=True), 1):
        regions += [*(region for block in blocks for region in _regions(number, block)), *aside]
    text, table = flow(regions)
    parts = [Part()]
    if any(second):
        other, words = flow([region for number, own in enumerate(second, 1) for region in _regions(number, own)])
        parts.append(Part(len(text) + 1))
        words["start"] += len(text) + 1
        words["end"] += len(text) + 1
        text, table = f"{text}\n{other}", np.concatenate([table, words])
    labels = tuple(furniture.page_numbers.get(index, "") for index in range(len(pages)))
    return text, SourceMap(table, labels, parts=tuple(parts))


def _by_direction(words: list[Word]) -> list[list[Word]]:
    """The commonest first."""
    directions = Counter(word.turns for word in words).most_common()
    return [[word for word in words if word.turns == turns] for turns, _ in directions] or [[]]


def _regions(page: int, runs: list[Run]) -> list[Region]:
    return [Region(page, region) for region in reading_order(runs)]


def _asides(
    pages: list[Page], directions: list[list[list[Word]]], runs: list[list[Run]], furniture: Furniture
) -> Iterator[list[Region]]:
    """For each page, its sideways text and the first printing of each running line and each stamp."""
    stamped: set[str] = set()
    for number, (page, groups, own) in enumerate(zip(pages, directions, runs, strict=True), 1):
        asides = [[run for run in own if run in furniture.kept], *map(find_runs, groups[1:])]
        for stamp in (Run(words, 0) for words in page.stamps):
            if stamp.text not in stamped:
                stamped.add(stamp.text)
                asides.append([stamp])
        yield [
            Region(number, [run for line in find_lines(aside) for run in line], aside=True) for aside in asides if aside
        ]
