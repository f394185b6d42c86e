"""A review as an XLSX workbook: the table, the evidence behind each cell, and a key."""

import io
import math
import re
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook
from openpyxl.drawing.spreadsheet_drawing import SpreadsheetDrawing
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet._writer import WorksheetWriter
from openpyxl.worksheet.hyperlink import Hyperlink
from openpyxl.writer.excel import ExcelWriter

from pincite.pipeline.playbooks.items import Rule
from pincite.pipeline.review.table import STATUS_WORDS, Cell, Review

_FILLS = {"breach": "F8D7D4", "check": "FFF0C2", "decided": "E3F1E1"}
_KEY = {
    "breach": "Breaks the item's rule.",
    "check": "Needs a look: unsettled, in conflict, not checked against its rule, or decided on an earlier version.",
    "decided": "A reviewer decided it.",
}
_EVIDENCE = {
    "Document": 26,
    "Item": 24,
    "Value": 24,
    "Status": 13,
    "Flag": 20,
    "Quote": 80,
    "Clause": 9,
    "Page": 7,
    "Quoted from": 26,
    "Remarks": 36,
    "Decision": 28,
}
_ITEM_WIDTH = 22
_IN_THE_TABLE = 90  # Characters. A longer answer is whole on the evidence sheet.
_MOST_IN_A_CELL = 32_000  # Excel's limit, with room to say that it was reached.
_ILLEGAL = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LINE = Side("thin", color="D9D9D9")
_BORDER, _WRAPPED = Border(_LINE, _LINE, _LINE, _LINE), Alignment("left", "top", wrap_text=True)
_FONT, _FAINT, _HEAD = (
    Font("Calibri", 10),
    Font("Calibri", 10, color="7F7F7F"),
    Font("Calibri", 10, True, color="FFFFFF"),
)


class _Sheet:
    def __init__(self, book: Workbook, title: str, widths: Sequence[tuple[str, int]], frozen: str) -> None:
        self._sheet: Any = book.create_sheet(title)
        self._widths, self.rows = [width for _, width in widths], 0
        for number, cell in enumerate(self.add([heading for heading, _ in widths]), 1):
            cell.font, cell.fill = _HEAD, PatternFill("solid", start_color="1F3349")
            self._sheet.column_dimensions[get_column_letter(number)].width = self._widths[number - 1]
        self._sheet.freeze_panes, self._sheet.print_title_rows = frozen, "1:1"
        self._sheet.page_setup.orientation, self._sheet.page_setup.fitToHeight = "landscape", 0
        self._sheet.page_setup.fitToWidth = math.ceil(sum(self._widths) / 300)
        self._sheet.sheet_properties.pageSetUpPr.fitToPage = True

    def add(self, values: Sequence[object]) -> list[Any]:
        self.rows += 1
        cells, lines = [], 1
        for number, (value, width) in enumerate(zip(values, self._widths, strict=True), 1):
            cell = self._sheet.cell(self.rows, number)
            cell.font, cell.alignment, cell.border = _FONT, _WRAPPED, _BORDER
            if isinstance(value, str) and value:
                text = _ILLEGAL.sub(" ", value[:_MOST_IN_A_CELL])
                cell.value = text + " [the rest is past a cell's limit]" * (len(value) > _MOST_IN_A_CELL)
                cell.data_type, cell.quotePrefix = "s", text[0] in "=+-@"  # Never a formula, even once edited.
                lines = max(lines, sum(math.ceil(len(line) * 1.08 / width) or 1 for line in text.split("\n")))
            elif value != "":
                cell.value = value
            cells.append(cell)
        self._sheet.row_dimensions[self.rows].height = min(13.5 * lines + 4, 400)
        self._sheet.auto_filter.ref = f"A1:{get_column_letter(len(values))}{self.rows}"
        return cells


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


def workbook(review: Review) -> bytes:
    book = Workbook()
    book.remove(book.worksheets[0])
    book.properties.creator, book.properties.title = "Pincite", _ILLEGAL.sub(" ", review.playbook)
    columns = [("Document", 32), ("Flags", 8), ("To check", 9), *((item.title, _ITEM_WIDTH) for item in review.items)]
    table, evidence = _Sheet(book, "Review", columns, "B2"), _Sheet(book, "Evidence", list(_EVIDENCE.items()), "C2")
    for row in review.rows:
        tones = [_tone(cell) if cell else "check" for cell in row.cells]
        name = "\n+ ".join((row.document, *row.amendments))
        written = table.add([name, tones.count("breach"), tones.count("check"), *map(_summary, row.cells)])
        for cell, place, tone in zip(row.cells, written[3:], tones, strict=True):
            _dress(place, cell, tone)
            if cell:
                if len(cell.shown) <= _ITEM_WIDTH:  # LibreOffice does not wrap a link, and would hide the rest.
                    place.hyperlink = Hyperlink(place.coordinate, location=f"Evidence!A{evidence.rows + 1}")
                _add_evidence(evidence, cell)
    _add_key(_Sheet(book, "Key", [("Item", 34), ("Question", 90), ("Type", 10), ("Rule", 34)], "A2"), review)
    _InMemory(book, ZipFile(file := io.BytesIO(), "w", ZIP_DEFLATED)).save()
    return file.getvalue()


def _summary(cell: Cell | None) -> object:
    if cell is None:
        return "Not run"
    value = _typed(cell)
    return (
        f"{value[:_IN_THE_TABLE].rpartition(' ')[0]} … (see Evidence)"
        if isinstance(value, str) and len(value) > _IN_THE_TABLE
        else value
    )


def _typed(cell: Cell) -> object:
    """Dates and amounts are real ones, so that they sort and add up."""
    if cell.value and cell.value.type == "date" and cell.value.text >= "1900":
        return date.fromisoformat(cell.value.text)
    return Decimal(cell.value.amount) if cell.value and cell.value.type == "money" and cell.value.amount else cell.shown


def _tone(cell: Cell) -> str:
    if cell.flag:
        return cell.flag.level
    if cell.status not in ("answered", "not_found") or (cell.decision and cell.decision.stale):
        return "check"
    return "decided" if cell.decision else ""


def _dress(place: Any, cell: Cell | None, tone: str) -> None:
    if tone:
        place.fill = PatternFill("solid", start_color=_FILLS[tone])
    elif cell and cell.status == "not_found":
        place.font = _FAINT
    if cell and cell.value and cell.value.type in ("date", "money"):
        place.number_format = "d mmm yyyy" if cell.value.type == "date" else f'"{cell.value.unit}" #,##0.00'


def _add_evidence(sheet: _Sheet, cell: Cell) -> None:
    """A line for each quote, each whole by itself so that it survives sorting and filtering."""
    about = [cell.document, cell.item, _typed(cell) if cell.answer else "", STATUS_WORDS[cell.status]]
    about.append(cell.flag.text if cell.flag else "")
    for cited in cell.citations or (None,):
        quote = [" ".join(cited.quote.split()), cited.clause or "", cited.page or ""] if cited else ["", "", ""]
        source = f"{cited.document}, {cited.pincite}" if cited else ""
        remarks = ["Superseded." * bool(cited and cited.superseded), cell.reason, *cell.warnings]
        written = sheet.add([*about, *quote, source, "\n".join(filter(None, remarks)), cell.decided])
        _dress(written[2], cell, _tone(cell))
        _dress(written[4], None, cell.flag.level if cell.flag else "")


def _add_key(sheet: _Sheet, review: Review) -> None:
    for tone, meaning in _KEY.items():
        _dress(sheet.add(["This colour", meaning, "", ""])[0], None, tone)
    caution = (
        "Cells that no reviewer decided were filled in by a program, which makes mistakes. See the Evidence sheet."
    )
    sheet.add([f"Playbook: {review.playbook}", caution, "", ""])
    for item in review.items:
        sheet.add([item.title, item.question, item.type, _in_words(item.rule)])


def _in_words(rule: Rule) -> str:
    parts = rule.model_dump(exclude_defaults=True).items()
    said = ((key.replace("_", " "), "; ".join(value) if isinstance(value, tuple) else value) for key, value in parts)
    return ", ".join(key if value is True else f"{key} {value}" for key, value in said)
