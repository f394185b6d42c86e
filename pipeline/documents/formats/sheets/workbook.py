"""The cells of an XLSX file as Excel shows them."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO, Any

from lxml import etree

from pincite.pipeline.documents.formats.extraction import MAX_CHARACTERS, OLE, STRUCK
from pincite.pipeline.documents.formats.numerals import raised
from pincite.pipeline.documents.formats.office import transitional
from pincite.pipeline.documents.formats.sheets.display import displayed
from pincite.pipeline.documents.formats.tables import repeated
from pincite.pipeline.documents.structure.tables import names_columns
from pincite.pipeline.errors import UnreadableFile

MAX_CELLS = 2_000_000
MAX_UNPACKED_BYTES = 200 * 2**20
Row = dict[int, str]  # By column.
Rows = dict[int, Row]  # By number.

_HIDDEN = "what is hidden is not read; unhide it in Excel"
_UNCALCULATED = "some formulas have no stored result; open it in Excel and save it"
_DRAWINGS = "its comments and pictures are not read"
_TEXT_BOXES = "its text boxes are not read"
_TRUE = ("1", "true")


@dataclass
class Sheet:
    title: str
    rows: Rows = field(default_factory=dict)
    notes: dict[str, None] = field(default_factory=dict)

    @property
    def unread(self) -> bool:
        return any(note in self.notes for note in (_HIDDEN, _UNCALCULATED, _TEXT_BOXES))


@dataclass
class _Layout:
    """What openpyxl does not give of a sheet that it streams."""

    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    rich: dict[str, Any] = field(default_factory=dict)  # By cell: text in several fonts that is stored in place.
    merged: list[str] = field(default_factory=list)
    notes: dict[str, None] = field(default_factory=dict)


def read_sheets(data: bytes) -> list[Sheet]:
    from openpyxl import load_workbook

    if data.startswith(OLE):
        raise UnreadableFile("locked with a password, or in the old .xls format; save it from Excel as a plain .xlsx")
    try:
        data = transitional(data, MAX_UNPACKED_BYTES)
        package = zipfile.ZipFile(io.BytesIO(data))
        with warnings.catch_warnings(action="ignore"):
            book = load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False, rich_text=True)
            return list(_sheets(book, package))
    except UnreadableFile:
        raise
    except Exception:  # openpyxl raises many kinds for a damaged file.
        raise UnreadableFile("damaged, or not an Excel workbook") from None


def _sheets(workbook: Any, package: zipfile.ZipFile) -> Iterator[Sheet]:
    cells = characters = 0
    for source in workbook.worksheets:
        with source._get_source() as xml:
            layout = _layout(xml)
        sheet = Sheet(source.title, notes=layout.notes)
        if _DRAWINGS in sheet.notes and _has_text_boxes(package, source._worksheet_path):
            sheet.notes[_TEXT_BOXES] = None
        source.reset_dimensions()  # Some writers state a size that is too small.
        for row in source.iter_rows():
            cells += max(len(row) // 20, 1)  # Empty cells are cheap, but not free.
            for cell in (cell for cell in row if cell.value is not None):
                if (
                    source.sheet_state != "visible"
                    or cell.row in layout.hidden_rows
                    or cell.column in layout.hidden_columns
                ):
                    sheet.notes[_HIDDEN] = None
                else:
                    value = layout.rich.get(cell.coordinate, cell.value) if layout.rich else cell.value
                    text = sheet.rows.setdefault(cell.row, {})[cell.column] = _shown(cell, value, sheet.notes)
                    cells, characters = cells + 1, characters + len(text)
            if cells > MAX_CELLS or characters > MAX_CHARACTERS:
                raise UnreadableFile(f"it is past the limit of {MAX_CELLS:,} cells or {MAX_CHARACTERS:,} characters")
        _fill_merged(sheet.rows, layout.merged)
        yield sheet


def _shown(cell: Any, value: Any, notes: dict[str, None]) -> str:
    """Stretches of a cell's text may have fonts of their own."""
    if not isinstance(value, list):
        return _in_its_font(displayed(value, cell.number_format), cell.font, notes)
    stretches = (_in_its_font(str(each), getattr(each, "font", cell.font), notes) for each in value)
    return displayed("".join(stretches), cell.number_format)


def _in_its_font(text: str, font: Any, notes: dict[str, None]) -> str:
    if font and font.strike:
        notes[STRUCK] = None
        return " " if text != text.strip() else ""
    return raised(text) if font and font.vertAlign == "superscript" else text


def _has_text_boxes(package: zipfile.ZipFile, sheet: str) -> bool:
    from openpyxl.packaging.relationship import get_dependents

    folder, _, name = sheet.rpartition("/")
    if (listing := f"{folder}/_rels/{name}.rels") not in package.namelist():
        return False
    links = get_dependents(package, listing)
    return any(b"<a:t>" in package.read(link.Target) for link in links if link.Type.endswith("/drawing"))


def _layout(xml: IO[bytes]) -> _Layout:
    from openpyxl.cell.rich_text import CellRichText

    layout, filtered, number = _Layout(), False, 0
    for _, element in etree.iterparse(xml, resolve_entities=False):
        tag = element.tag.rpartition("}")[2]
        if tag == "row":
            number = int(element.get("r", number + 1))
            if element.get("hidden") in _TRUE:
                layout.hidden_rows.add(number)
            element.clear()
        elif tag == "c" and element.find("{*}f") is not None:
            if not element.findtext("{*}v") and element.get("t") not in ("str", "inlineStr"):
                layout.notes[_UNCALCULATED] = None
        elif tag == "is" and element.find("{*}r/{*}rPr") is not None:
            layout.rich[element.getparent().get("r")] = CellRichText.from_tree(element)
        elif tag == "col" and element.get("hidden") in _TRUE:
            layout.hidden_columns.update(range(int(element.get("min")), min(int(element.get("max")), 2**14) + 1))
        elif tag == "mergeCell":
            layout.merged.append(element.get("ref"))
        elif tag in ("drawing", "legacyDrawing"):
            layout.notes[_DRAWINGS] = None
        filtered = filtered or tag == "filterColumn"
    if filtered:
        layout.hidden_rows.clear()  # A filter is only the view that someone left it in.
    return layout


def _fill_merged(rows: Rows, merged: list[str]) -> None:
    """A merged cell stands in each of its rows, and over each column that the row below it names."""
    from openpyxl.utils import range_boundaries

    last = max(rows, default=0)
    for left, top, right, bottom in map(range_boundaries, merged):
        if left and top and right and bottom and (text := repeated(rows.get(top, {}).get(left, ""))):
            below = rows.get(bottom + 1, {})
            named = [at for at in range(left, min(right, left + 100) + 1) if below.get(at)]
            # A title reaches from the table's first column.
            if (
                len(named) > 1
                and (len(rows[top]) > 1 or left > min(below))
                and names_columns(["", *map(below.__getitem__, named)])
            ):
                rows[top] |= dict.fromkeys(named, text)
            for number in range(top + 1, min(bottom, last, top + 1_000) + 1):
                if number in rows:
                    rows[number][left] = text
