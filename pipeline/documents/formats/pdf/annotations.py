"""What a page's annotations say that its drawing does not."""

import ctypes
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

import pypdfium2
import pypdfium2.raw as pdfium

from pincite.pipeline.documents.formats.pdf.drawing import Handle, Point, around
from pincite.pipeline.documents.formats.pdf.words import Rectangle, Word, upright

_NOT_SHOWN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW
_PENS = pdfium.FPDF_ANNOT_LINE, pdfium.FPDF_ANNOT_POLYLINE, pdfium.FPDF_ANNOT_INK


@dataclass
class Annotations:
    strikes: list[Rectangle] = field(default_factory=list)
    covers: list[Rectangle] = field(default_factory=list)
    strokes: list[list[Point]] = field(default_factory=list)
    typed: list[Word] = field(default_factory=list)
    files: list[tuple[str, bytes]] = field(default_factory=list)
    comments: bool = False
    are_drawn: bool = False  # Any but links.


def read_annotations(document: pypdfium2.PdfDocument, page: pypdfium2.PdfPage) -> Annotations:
    found = Annotations()
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        if not (handle := pdfium.FPDFPage_GetAnnot(page, index)):
            continue
        try:
            is_a_link = pdfium.FPDFAnnot_GetSubtype(handle) == pdfium.FPDF_ANNOT_LINK
            if not (is_a_link or pdfium.FPDFAnnot_GetFlags(handle) & _NOT_SHOWN):
                found.are_drawn = True
                _read(handle, document, page, found)
        finally:
            pdfium.FPDFPage_CloseAnnot(handle)
    return found


def _read(handle: Handle, document: pypdfium2.PdfDocument, page: pypdfium2.PdfPage, found: Annotations) -> None:
    kind = pdfium.FPDFAnnot_GetSubtype(handle)
    pdfium.FPDFAnnot_GetRect(handle, rect := pdfium.FS_RECTF())
    box = around([(rect.left, rect.bottom), (rect.right, rect.top)])
    contents = _string(handle, b"Contents").strip()
    drawn = pdfium.FPDFAnnot_GetAP(handle, pdfium.FPDF_ANNOT_APPEARANCEMODE_NORMAL, None, 0) > 2
    if kind == pdfium.FPDF_ANNOT_STRIKEOUT:
        found.strikes += list(_stretches(handle)) or [box]
    elif kind in _PENS and not drawn:
        found.strokes += filter(None, _strokes(handle))
    elif kind == pdfium.FPDF_ANNOT_SQUARE and not drawn and _is_opaque(handle):
        found.covers.append(box)
    elif kind == pdfium.FPDF_ANNOT_FREETEXT:
        size = re.search(r"([1-9]\d?(?:\.\d+)?)\s+Tf", _string(handle, b"DA"))
        rich = re.sub(r"<[^>]*>", " ", _string(handle, b"RC"))
        found.typed += [] if drawn else _typeset(contents or rich, box, float(size[1]) if size else 11, page)
    elif kind == pdfium.FPDF_ANNOT_CARET and contents:
        # Words to be inserted, which have no room on the page. They stand at the caret.
        found.typed.append(Word.at(" ".join(contents.split()), box, _turns(page), page.get_bbox()))
    elif kind == pdfium.FPDF_ANNOT_WIDGET and _is_a_tick_box(handle, document):
        sign = "☐" if _string(handle, b"AS") in ("", "Off") else "☒"
        found.typed.append(Word.at(sign, box, _turns(page), page.get_bbox()))
        pdfium.FPDFAnnot_SetFlags(handle, _NOT_SHOWN)  # Its own tick may be a letter of any font, or a drawing.
    elif kind == pdfium.FPDF_ANNOT_FILEATTACHMENT:
        if file := pdfium.FPDFAnnot_GetFileAttachment(handle):
            found.files.append(attached(file, document))
    elif contents and kind != pdfium.FPDF_ANNOT_WIDGET:
        found.comments = True
    if kind == pdfium.FPDF_ANNOT_TEXT:
        pdfium.FPDFAnnot_SetFlags(handle, _NOT_SHOWN)  # A comment's icon takes no words out of the page.


def attached(handle: Handle, document: pypdfium2.PdfDocument) -> tuple[str, bytes]:
    """A file's name and content. A damaged one has no content."""
    attachment, name = pypdfium2.PdfAttachment(handle, document), ""
    try:
        return (name := attachment.get_name()), bytes(attachment.get_data())
    except (pypdfium2.PdfiumError, UnicodeError):
        return name, b""


def _is_a_tick_box(handle: Handle, document: pypdfium2.PdfDocument) -> bool:
    kinds = pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON
    return bool(document.formenv) and pdfium.FPDFAnnot_GetFormFieldType(document.formenv, handle) in kinds


def _is_opaque(handle: Handle) -> bool:
    """Of a shape with no stored appearance."""
    pdfium.FPDFAnnot_GetNumberValue(handle, b"CA", opacity := ctypes.c_float(1))
    blended = _string(handle, b"BM") not in ("", "Normal")
    return bool(pdfium.FPDFAnnot_HasKey(handle, b"IC")) and opacity.value > 0.95 and not blended


def _strokes(handle: Handle) -> Iterator[list[Point]]:
    if pdfium.FPDFAnnot_GetLine(handle, start := pdfium.FS_POINTF(), end := pdfium.FS_POINTF()):
        yield [(start.x, start.y), (end.x, end.y)]
    inks = (
        partial(pdfium.FPDFAnnot_GetInkListPath, handle, n) for n in range(pdfium.FPDFAnnot_GetInkListCount(handle))
    )
    for fetch in (partial(pdfium.FPDFAnnot_GetVertices, handle), *inks):
        points = (pdfium.FS_POINTF * fetch(None, 0))()
        fetch(points, len(points))
        yield [(point.x, point.y) for point in points]


def _turns(page: pypdfium2.PdfPage) -> int:
    return int(-page.get_rotation() // 90 % 4)


def _string(handle: Handle, key: bytes) -> str:
    size = pdfium.FPDFAnnot_GetStringValue(handle, key, None, 0)
    buffer = ctypes.create_string_buffer(size + 2)
    pdfium.FPDFAnnot_GetStringValue(handle, key, ctypes.cast(buffer, ctypes.POINTER(ctypes.c_ushort)), size)
    return buffer.raw.decode("utf-16-le", errors="replace").rstrip("\0")


def _stretches(handle: Handle) -> Iterator[Rectangle]:
    for index in range(pdfium.FPDFAnnot_CountAttachmentPoints(handle)):
        if pdfium.FPDFAnnot_GetAttachmentPoints(handle, index, quad := pdfium.FS_QUADPOINTSF()):
            yield around([(quad.x1, quad.y1), (quad.x2, quad.y2), (quad.x3, quad.y3), (quad.x4, quad.y4)])


def _typeset(text: str, box: Rectangle, size: float, page: pypdfium2.PdfPage) -> Iterator[Word]:
    """As a viewer would set a note that stores no appearance, near enough to place its words."""
    turns = _turns(page)
    left, top, right, bottom = upright(box, turns)
    letter = size / 2
    width = max(int((right - left) / letter), 12)
    lines = [
        line
        for typed in text.splitlines()
        for line in textwrap.wrap(typed, width, break_long_words=False, break_on_hyphens=False)
    ]
    if len(lines) == 1 and bottom - top < 2.5 * size:
        top = (top + bottom) / 2 - 0.6 * size
    for row, line in enumerate(lines):
        for word in re.finditer(r"\S+", line):
            start = left + word.start() * letter
            end = left + word.end() * letter
            above = top + row * 1.2 * size
            # Turning back is turning on, by the rest of the circle and with y growing up again.
            x0, y0, x1, y1 = upright((start, -above - 1.2 * size, end, -above), -turns % 4)
            yield Word.at(word[0], (x0, -y1, x1, -y0), turns, page.get_bbox())
