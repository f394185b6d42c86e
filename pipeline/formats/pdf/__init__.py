"""PDF to text with a box for every word."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import pypdfium2
import pypdfium2.raw as pdfium

from pincite.pipeline.errors import UnreadableFile
from pincite.pipeline.formats.extraction import MOST_PAGES, Extraction, ReadOptions
from pincite.pipeline.formats.pdf.flow import Region, flow
from pincite.pipeline.formats.pdf.furniture import Furniture, find_furniture
from pincite.pipeline.formats.pdf.layout import reading_order
from pincite.pipeline.formats.pdf.lines import Run, find_lines, find_runs
from pincite.pipeline.formats.pdf.lock import PDFIUM
from pincite.pipeline.formats.pdf.navigation import place_outline, read_navigation
from pincite.pipeline.formats.pdf.ocr import OcrFailed, recognise
from pincite.pipeline.formats.pdf.words import Word, read_words
from pincite.pipeline.source_map import SourceMap

_EMPTY = "{} no text and nothing drawn"
_SCANNED = "{} read by OCR: check figures against the page"


def read_pdf(data: bytes, options: ReadOptions) -> Extraction:
    notes: defaultdict[str, list[int]] = defaultdict(list)
    upright: list[list[Run]] = []
    turned: list[list[list[Run]]] = []
    with PDFIUM:
        document, password = open_pdf(data, options.password)
        pages = len(document)
    try:
        for index in range(pages):
            with PDFIUM:  # Page by page, so that showing a page never waits for a whole file.
                words, note = _read_page(document, index, options.ocr_languages)
            if note:
                notes[note].append(index + 1)
            directions = Counter(word.turns for word in words).most_common()
            groups = [find_runs([w for w in words if w.turns == turns]) for turns, _ in directions]
            upright.append(groups[0] if groups else [])
            turned.append(groups[1:])
    finally:
        with PDFIUM:
            document.close()
    furniture = find_furniture(upright)
    text, table = flow(list(_regions(upright, turned, furniture)))
    labels, outline = read_navigation(data, password)
    if len(labels) != len(upright):
        labels = [furniture.page_numbers.get(index, "") for index in range(len(upright))]
    unread = (pages for note, pages in notes.items() if note not in (_EMPTY, _SCANNED))
    return Extraction(
        text,
        SourceMap(table, tuple(labels), place_outline(outline, text, table)),
        unread_pages=tuple(sorted(page for pages in unread for page in pages)),
        notes=tuple(note.replace("{}", f"{page_list(pages)}:", 1) for note, pages in notes.items()),
    )


def page_list(pages: list[int] | tuple[int, ...]) -> str:
    """ "page 3", or "pages 3-5, 9"."""
    present = set(pages)
    starts = [page for page in pages if page - 1 not in present]
    ends = [page for page in pages if page + 1 not in present]
    ranges = (str(a) if a == b else f"{a}-{b}" for a, b in zip(starts, ends, strict=True))
    return f"page{'s' * (len(pages) > 1)} {', '.join(ranges)}"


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
    if len(document) > MOST_PAGES:
        raise UnreadableFile(f"{len(document):,} pages; the limit is {MOST_PAGES:,}")
    document.init_forms()
    return document, password


def _read_page(document: pypdfium2.PdfDocument, index: int, languages: str) -> tuple[list[Word], str]:
    """The page's words, and what the user should know about how they were read."""
    words: list[Word] = []
    try:
        page = document[index]
        # What was typed into form fields and text notes becomes page text, in memory only.
        if (
            pdfium.FPDFPage_GetAnnotCount(page)
            and pdfium.FPDFPage_Flatten(page, pdfium.FLAT_NORMALDISPLAY) == pdfium.FLATTEN_SUCCESS
        ):
            page.close()
            page = document[index]
        try:
            rotation = page.get_rotation()
            words = read_words(page)
            page.set_rotation(rotation)
            if not words and not pdfium.FPDFPage_CountObjects(page):
                return [], _EMPTY
            if _is_garbled(words):
                words = []
            if words and not _is_stamped_scan(page, words):
                return words, ""
            recognised = recognise(page, languages)
            return (recognised, _SCANNED) if len(recognised) > 1.2 * len(words) else (words, "")
        finally:
            page.close()
    except OcrFailed as failure:
        return words, f"{{}} not read, because {failure}"
    except pypdfium2.PdfiumError:
        return words, "{} not read, because the file is damaged there"


def _is_garbled(words: list[Word]) -> bool:
    """Whether the fonts map their glyphs to no real characters."""
    text = "".join(word.text for word in words)
    return sum(c == "\ufffd" or "\ue000" <= c <= "\uf8ff" for c in text) > len(text) / 3


def _is_stamped_scan(page: pypdfium2.PdfPage, words: list[Word]) -> bool:
    """Whether the page is mostly picture, with no more text than a stamp or a footer gives."""
    if len(words) > 50:
        return False
    texts = page.get_objects([pdfium.FPDF_PAGEOBJ_TEXT], max_depth=4)
    if any(pdfium.FPDFTextObj_GetTextRenderMode(text) == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE for text in texts):
        return False  # Invisible text is the layer that an earlier OCR left.
    images = [image.get_bounds() for image in page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE], max_depth=4)]
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in images)
    return bool(area > page.get_width() * page.get_height() / 3)


def _regions(upright: list[list[Run]], turned: list[list[list[Run]]], furniture: Furniture) -> Iterator[Region]:
    for page, (runs, sideways) in enumerate(zip(upright, turned, strict=True), 1):
        for region in reading_order([run for run in runs if run not in furniture.runs]):
            yield Region(page, region)
        for aside in ([run for run in runs if run in furniture.kept], *sideways):
            if aside:
                yield Region(page, [run for line in find_lines(aside) for run in line], aside=True)
