"""Tables in CSV and XLSX files, as people save them."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from pincite.pipeline.documents.formats.office import transitional
from pincite.pipeline.documents.formats.sheets.display import displayed
from pincite.pipeline.errors import PinciteError, UnreadableFile
from pincite.pipeline.files import MAX_BYTES, read_bytes, read_text

SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm")
MAX_ROWS = 1_000_000
_MAX_COLUMNS = 200
_HEADER_WITHIN = 30  # Rows that are not empty.
Grid = list[tuple[int, list[str]]]  # The rows that are not empty, each with its number.


@dataclass(frozen=True)
class Line:
    """A row's cells by column name, without the empty ones. `fault` says why they cannot be trusted."""

    number: int
    sheet: str
    cells: dict[str, str]
    fault: str = ""

    @property
    def place(self) -> str:
        return f"sheet {self.sheet}, row {self.number}" if self.sheet else f"row {self.number}"


def read_table(path: Path, columns: Mapping[str, Sequence[str]], needed: Sequence[str]) -> list[Line]:
    """The rows under a header that has one of the `needed` columns, from every sheet that has such a header.

    `columns` gives each column's other spellings. A table of one column needs no header, and is `needed[0]`.
    """
    names = {_plain(spelling): name for name, spellings in columns.items() for spelling in (name, *spellings)}
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        sheets = _workbook(path)
    else:
        text = read_text(path)
        readings = [_delimited(path, text, delimiter) for delimiter in ",;\t|"]
        sheets = {"": max(readings, key=lambda grid: len(_header(grid, names, needed)[1]))}
    headers = {title: _header(grid, names, needed) for title, grid in sheets.items()}
    headed = {title: header for title, header in headers.items() if header[1]}
    if not headed:
        return list(_single_column(path, sheets, needed[0]))
    return [
        line
        for title, (at, places) in headed.items()
        for line in _lines(path, sheets[title][at:], title if len(headed) > 1 else "", places)
    ]


def listed(cell: str) -> list[str]:
    """Several values in one cell: a JSON list, or split on the first of newline, ";", "|", "," and "/"."""
    try:
        if isinstance(parsed := json.loads(cell), list):
            return list(map(str, parsed))
    except (ValueError, RecursionError):
        pass
    mark = next((mark for mark in "\n;|,/" if mark in cell), "\n")
    return [part.strip() for part in cell.split(mark) if part.strip()]


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading.casefold()) or heading


def _header(grid: Grid, names: Mapping[str, str], needed: Sequence[str]) -> tuple[int, dict[int, str]]:
    """The row that names most columns, and each column's name by position."""
    found = [
        (at, {place: names[_plain(cell)] for place, cell in enumerate(cells) if _plain(cell) in names})
        for at, (_, cells) in enumerate(grid[:_HEADER_WITHIN])
    ]
    usable = (each for each in found if set(each[1].values()) & set(needed))
    return max(usable, key=lambda each: len(each[1]), default=(0, {}))


def _lines(path: Path, grid: Grid, sheet: str, places: Mapping[int, str]) -> Iterator[Line]:
    (number, header), named = grid[0], list(places.values())
    if twice := next((name for name in named if named.count(name) > 1), None):
        raise PinciteError(f"{path}, row {number}: two columns could be the {twice}; rename one")
    spills = path.suffix.lower() not in (".xlsx", ".xlsm")
    for number, cells in grid[1:]:
        if cells != header:
            fault = "it has more cells than the header; put quotation marks around text with a separator in it"
            values = {name: cells[place] for place, name in places.items() if place < len(cells) and cells[place]}
            yield Line(number, sheet, values, fault if spills and any(cells[len(header) :]) else "")


def _single_column(path: Path, sheets: Mapping[str, Grid], name: str) -> Iterator[Line]:
    for title, grid in sheets.items():
        for number, cells in grid:
            filled = list(filter(None, cells))
            if len(filled) > 1 or re.search(r"\t|;.*;|\|", filled[0]):
                raise PinciteError(f'{path} has several columns, but no header row with one named "{name}"')
            yield Line(number, title if len(sheets) > 1 else "", {name: filled[0]})


def _delimited(path: Path, text: str, delimiter: str) -> Grid:
    try:
        return _filled(path, csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True))
    except csv.Error as error:
        raise PinciteError(f"{path}: {error}; is a quotation mark left open?") from None


def _workbook(path: Path) -> dict[str, Grid]:
    from openpyxl import load_workbook

    data = read_bytes(path)
    try:
        sheets = {}
        for sheet in load_workbook(
            io.BytesIO(transitional(data, MAX_BYTES)), read_only=True, data_only=True
        ).worksheets:
            sheet.reset_dimensions()  # Some writers state a size that is too small.
            rows = (
                [_shown(cell.value, cell.number_format) for cell in row[:_MAX_COLUMNS]] for row in sheet.iter_rows()
            )
            sheets[sheet.title] = _filled(path, rows)
    except UnreadableFile as error:
        raise PinciteError(f"{path}: {error}") from None
    except PinciteError:
        raise
    except Exception as error:  # openpyxl raises many kinds for a damaged file.
        raise PinciteError(f"{path} is not an XLSX workbook, or has a password ({error})") from None
    return {title: grid for title, grid in sheets.items() if grid}


def _filled(path: Path, rows: Iterable[Sequence[str]]) -> Grid:
    grid = []
    for number, row in enumerate(rows, 1):
        if any(cells := [cell.replace("\xa0", " ").strip() for cell in row[:_MAX_COLUMNS]]):
            grid.append((number, cells))
        if len(grid) > MAX_ROWS:
            raise PinciteError(f"{path} is past the limit of {MAX_ROWS:,} rows")
    return grid


def _shown(value: object, number_format: str) -> str:
    """As Excel displays it, except that a date in figures is written year first, where nobody can misread it."""
    if isinstance(value, date) and not ("mmm" in number_format.lower() and "yyyy" in number_format.lower()):
        return value.isoformat().replace("T", " ").removesuffix(" 00:00:00")
    if isinstance(value, str) or value is None:
        return value or ""
    return displayed(value, number_format)
