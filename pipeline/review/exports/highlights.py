"""A copy of a PDF with a review's passages highlighted, each with a note and a bookmark."""

import io
from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby

from pypdf import PdfReader, PdfWriter
from pypdf.annotations import Highlight, Text
from pypdf.constants import AnnotationFlag
from pypdf.generic import ArrayObject, Fit, FloatObject, NameObject, TextStringObject

from pincite.pipeline.documents.source_map import Box
from pincite.pipeline.errors import UnreadableFile
from pincite.pipeline.review.table import Cell, clipped

_COLOURS = {"breach": "ffb3ab", "unsettled": "ffd699", "answered": "fff59d"}


def highlighted(original: bytes, name: str, cells: Iterable[Cell], password: str | None = None) -> bytes:
    """A passage that several items cite is highlighted once. A locked file stays locked."""
    citing: defaultdict[tuple[Box, ...], list[tuple[Cell, bool]]] = defaultdict(list)
    first: dict[str, Box] = {}
    cells = list(cells)
    for cell in cells:
        for cited in cell.citations:
            if cited.document == name and cited.boxes:
                citing[cited.boxes].append((cell, cited.superseded))
                first.setdefault(cell.item, cited.boxes[0])
    try:
        reader = PdfReader(io.BytesIO(original))
        locked = reader.is_encrypted and not reader.decrypt("")
        if locked and not reader.decrypt(password or ""):
            raise UnreadableFile("it is locked; give --password")
        writer = PdfWriter(clone_from=reader)
        for boxes, uses in citing.items():
            for page, lines in groupby(boxes, lambda box: box.page):
                writer.add_annotation(page - 1, _highlight(list(lines), uses))
        parent = writer.add_outline_item(title="Review", page_number=0)
        for title, box in first.items():
            writer.add_outline_item(title=title, page_number=box.page - 1, parent=parent, fit=Fit.xyz(top=box.top + 40))
        if unmarked := [cell for cell in cells if cell.item not in first and _has_to_be_said(cell)]:
            _note_on_first_page(writer, unmarked)
            for cell in unmarked:
                writer.add_outline_item(title=_note(cell).split("\n")[0], page_number=0, parent=parent)
        if locked:
            writer.encrypt(password or "", algorithm="AES-256")
        writer.write(copy := io.BytesIO())
    except UnreadableFile:
        raise
    except Exception as error:  # pypdf raises many kinds for a file that a viewer still opens.
        raise UnreadableFile(f"it could not be copied ({error})") from None
    return copy.getvalue()


def _highlight(lines: list[Box], uses: list[tuple[Cell, bool]]) -> Highlight:
    corners = [edge for b in lines for edge in (b.left, b.top, b.right, b.top, b.left, b.bottom, b.right, b.bottom)]
    xs, ys = corners[::2], corners[1::2]
    tone = "answered" if any(cell.answer for cell, _ in uses) else "unsettled"
    if any(cell.is_breach for cell, _ in uses):
        tone = "breach"
    highlight = Highlight(
        rect=(min(xs), min(ys), max(xs), max(ys)),
        quad_points=ArrayObject(map(FloatObject, corners)),
        highlight_color=_COLOURS[tone],
        title_bar="Pincite",
    )
    highlight.flags = AnnotationFlag.PRINT
    notes = (f"{cell.item}: superseded" if old else _note(cell) for cell, old in uses)
    highlight[NameObject("/Contents")] = TextStringObject("\n".join(notes))
    return highlight


def _has_to_be_said(cell: Cell) -> bool:
    """Also without a passage in this file: a missing clause that breaks a rule, or one that a reviewer ruled out."""
    return cell.is_breach or bool(cell.decision and cell.decision.verdict != "accept")


def _note_on_first_page(writer: PdfWriter, cells: list[Cell]) -> None:
    page = writer.pages[0].cropbox
    text = "\n".join(["With no passage to highlight in this file:", *map(_note, cells)])
    corner = page.left + 12, page.top - 36, page.left + 36, page.top - 12
    writer.add_annotation(0, Text(rect=corner, text=text, open=True, flags=AnnotationFlag.PRINT, title_bar="Pincite"))


def _note(cell: Cell) -> str:
    flag = f" ({cell.flag.text})" if cell.flag else ""
    terms = (f"{term.name}: {clipped(term.text)}" for term in cell.terms)
    return "\n".join([f"{cell.item}: {cell.shown}{flag}", *terms, cell.decided]).strip()
