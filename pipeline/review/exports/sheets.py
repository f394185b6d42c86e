"""Worksheets that can be read and printed as they open, and whose text stays text."""

import io
import math
import textwrap
from collections.abc import Sequence
from datetime import date
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook
from openpyxl.drawing.spreadsheet_drawing import SpreadsheetDrawing
from openpyxl.styles import Alignment, Border, Font, NamedStyle, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet._writer import WorksheetWriter
from openpyxl.worksheet.hyperlink import Hyperlink
from openpyxl.worksheet.pagebreak import Break
from openpyxl.writer.excel import ExcelWriter

from pincite.pipeline.review.exports.writing import printable

_FILLS = {"breach": "F8D7D4", "check": "FFF0C2", "decided": "E3F1E1"}
_MAX_IN_A_CELL = 32_000  # Excel's limit, with room to say that it was reached.
_PAGE_WIDTH, _PAGE_SCALE = 200, 50  # So many characters fit across a landscape page at so many percent.
_LINE = Side("thin", color="D9D9D9")
_BORDER = Border(_LINE, _LINE, _LINE, _LINE)
_WRAPPED = Alignment("left", "top", wrap_text=True)
_FONT = Font("Calibri", 10)
_STYLE = "Pincite"  # By name, since openpyxl hashes a font or a border anew for each cell that is given one.
_HEAD = Font("Calibri", 10, True, color="FFFFFF")
_FAINT = Font("Calibri", 10, color="6B6B6B")
_LINK = Font("Calibri", 10, color="0B57A4", underline="single")


class Sheet:
    """`columns` are headings with their widths. The first `kept` stay in view, and are printed on every page."""

    def __init__(self, book: Workbook, title: str, columns: Sequence[tuple[str, int]], kept: int = 0) -> None:
        sheet: Any = book.create_sheet(title)
        self._sheet = sheet
        self._widths = [width for _, width in columns]
        self.rows = 0
        for number, cell in enumerate(self.add([heading for heading, _ in columns]), 1):
            cell.font, cell.fill = _HEAD, PatternFill("solid", start_color="1F3349")
            sheet.column_dimensions[get_column_letter(number)].width = self._widths[number - 1]
        sheet.freeze_panes = f"{get_column_letter(kept + 1)}2"
        sheet.print_title_rows = "1:1"
        if kept:
            sheet.print_title_cols = f"A:{get_column_letter(kept)}"
        sheet.page_setup.orientation = "landscape"
        sheet.page_setup.fitToHeight = 0
        sheet.sheet_properties.pageSetUpPr.fitToPage = True
        sheet.page_margins.left = sheet.page_margins.right = 0.4
        sheet.page_margins.top = 0.5
        sheet.page_margins.bottom = 0.7
        sheet.page_margins.footer = 0.3
        sheet.oddFooter.left.text = "&A"
        sheet.oddFooter.right.text = "Page &P of &N"

    def print_in_pairs(self) -> None:
        """Across several pages if need be, and never with a break inside a pair of columns."""
        sheet, used = self._sheet, 0
        for first in range(0, len(self._widths), 2):
            width = sum(self._widths[first : first + 2])
            if used + width > _PAGE_WIDTH:
                sheet.col_breaks.append(Break(first))
                used = self._widths[0]
            used += width
        if sheet.col_breaks.brk:
            sheet.sheet_properties.pageSetUpPr.fitToPage = False
            sheet.page_setup.scale = _PAGE_SCALE

    def add(self, values: Sequence[object]) -> list[Any]:
        self.rows += 1
        cells, lines = [], 1
        for number, (value, width) in enumerate(zip(values, self._widths, strict=True), 1):
            cell = self._sheet.cell(self.rows, number)
            cell.style = _STYLE
            if isinstance(value, str) and value:
                text = printable(value[:_MAX_IN_A_CELL])
                cell.value = f"{text} [the rest is past a cell's limit]" if len(value) > _MAX_IN_A_CELL else text
                cell.data_type, cell.quotePrefix = "s", text[0] in "=+-@"  # Never a formula, even once edited.
                lines = max(lines, _lines(text, width))
            elif value != "":
                cell.value = value
            if isinstance(value, date):
                cell.number_format = "d mmm yyyy"
            cells.append(cell)
        self._sheet.row_dimensions[self.rows].height = min(13.2 * lines + 5, 409)
        self._sheet.auto_filter.ref = f"A1:{get_column_letter(len(values))}{self.rows}"
        return cells


def _lines(text: str, width: int) -> int:
    """Neither Excel nor LibreOffice fits a row to its text when a file is opened. Capitals and Chinese are wider."""
    text = text[:4_000]
    room = sum(map(_character_width, text)) / len(text)
    return sum(len(textwrap.wrap(line, max(math.floor(width / room), 1))) or 1 for line in text.split("\n"))


def _character_width(character: str) -> float:
    if character > "\u2e80":
        return 2
    return 1.3 if character.isupper() else 0.93


def tint(cell: Any, tone: str) -> None:
    if tone == "faint":
        cell.font = _FAINT
    elif tone:
        cell.fill = PatternFill("solid", start_color=_FILLS[tone])


def link(cell: Any, place: str) -> None:
    """For short text only: LibreOffice does not wrap a link."""
    cell.hyperlink = Hyperlink(cell.coordinate, location=place)
    cell.font = _LINK


def sortable(day: date) -> date | str:
    """Excel has no dates before 1900."""
    return day if day.year >= 1900 else day.isoformat()


def new_book(title: str) -> Workbook:
    book = Workbook()
    book.remove(book.worksheets[0])
    book.add_named_style(NamedStyle(_STYLE, _FONT, border=_BORDER, alignment=_WRAPPED))
    book.properties.creator = "Pincite"
    book.properties.title = printable(title)
    return book


def saved(book: Workbook) -> bytes:
    _InMemory(book, ZipFile(file := io.BytesIO(), "w", ZIP_DEFLATED)).save()
    return file.getvalue()


class _InMemory(ExcelWriter):
    """openpyxl writes each sheet to the temporary folder first. Quotes have no business there, and it may be full."""

    _archive: ZipFile

    def write_worksheet(self, ws: Any) -> None:
        ws._drawing = SpreadsheetDrawing()
        writer: Any = WorksheetWriter(ws, io.BytesIO())
        writer.write()
        ws._rels = writer._rels
        self._archive.writestr(ws.path[1:], writer.read())
        self.manifest.append(ws)
