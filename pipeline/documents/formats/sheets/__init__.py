"""Workbooks and CSV files as documents: a line for each row, cited by sheet and row."""

import csv
import io
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate, groupby, islice, takewhile

from pincite.pipeline.documents.formats.extraction import Extraction, ReadOptions, joined
from pincite.pipeline.documents.formats.plain import decode
from pincite.pipeline.documents.formats.sheets.workbook import MAX_CELLS, Row, Rows, read_sheets
from pincite.pipeline.documents.formats.tables import row_text
from pincite.pipeline.documents.source_map import Part, SourceMap
from pincite.pipeline.documents.structure.tables import names_columns, stands_over_figures
from pincite.pipeline.errors import UnreadableFile

_SAMPLE = 10  # Rows.


def read_xlsx(data: bytes, options: ReadOptions) -> Extraction:
    return joined(
        (
            f"sheet {sheet.title}",
            replace(_table(sheet.rows), unread_pages=(number,) if sheet.unread else (), notes=tuple(sheet.notes)),
        )
        for number, sheet in enumerate(read_sheets(data), 1)
    )


def read_csv(data: bytes, options: ReadOptions) -> Extraction:
    text = decode(data)
    if stated := re.match(r'"?sep=(.)"?\n', text):  # Excel's own hint, which it does not show as a row.
        text = text[stated.end() :]
    try:
        delimiter = stated[1] if stated else max("\t;,|", key=lambda each: _evenness(text, each))
        if text.count(delimiter) + text.count("\n") > MAX_CELLS:
            raise UnreadableFile(f"it has more cells than the limit of {MAX_CELLS:,}; split it")
        rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        return _table({number: dict(enumerate(row)) for number, row in enumerate(rows, 1)})
    except (csv.Error, ValueError) as error:
        raise UnreadableFile(f"{error}; is a quotation mark left open?") from None


def _evenness(text: str, delimiter: str) -> int:
    """How many of the first rows it parts into the same number of cells."""
    rows = islice(csv.reader(io.StringIO(text[:100_000]), delimiter=delimiter, skipinitialspace=True), 200)
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)


def _table(rows: Rows) -> Extraction:
    plain = (
        (number, {at: " ".join(cell.split()) for at, cell in row.items() if cell.strip()})
        for number, row in rows.items()
    )
    filled = {number: row for number, row in plain if row}
    if len(filled) * len(_columns(filled.values())) > 10 * MAX_CELLS:
        raise UnreadableFile(f"its rows and columns span more cells than the limit of {10 * MAX_CELLS:,}; split it")
    lines: list[str] = []
    for table in _tables(filled):
        lines += (row_text(cells) + "\n" for cells in _in_columns(table))
        lines[-1] += "\n"
    marks = tuple(zip(accumulate(map(len, lines), initial=0), filled, strict=False))
    part = Part(unit="row", has_clauses=False, marks=marks)
    return Extraction("".join(lines).rstrip() + "\n", SourceMap(parts=(part,)))


def _columns(rows: Iterable[Row]) -> list[int]:
    return sorted({column for row in rows for column in row})


def _in_columns(rows: list[Row]) -> Iterator[list[str]]:
    """An empty cell keeps its place, unless its whole column is empty. A title is in no column."""
    titles = len(list(takewhile(lambda row: len(row) == 1, rows)))
    columns = _columns(rows[titles:])
    for place, row in enumerate(rows):
        groups_columns = place == titles - 1 and min(row) in columns[1:]
        if place < titles and not groups_columns:
            yield list(row.values())
        else:
            yield [row.get(at, "") for at in columns[: bisect_right(columns, max(row))]]


def _tables(rows: Rows) -> Iterator[list[Row]]:
    """Empty rows part two tables if a header follows them. Otherwise they only space the rows of one."""
    table: list[Row] = []
    used: set[int] = set()  # The columns of its rows.
    titles: list[Row] = []
    for _, run in groupby(enumerate(rows), lambda each: each[1] - each[0]):
        block = [rows[number] for _, number in run]
        wide = [row for row in block if len(row) > 1]
        if not wide:
            titles += block
            continue
        if table and _opens_a_table(wide[:_SAMPLE], used):
            yield table
            table, used = [], set()
        table += titles + block
        used.update(*wide)
        titles = []
    if table or titles:
        yield table + titles


def _opens_a_table(rows: list[Row], used: set[int]) -> bool:
    columns = _columns(rows)
    first, *below = ([row.get(at, "") for at in columns] for row in rows)
    if not below or not names_columns(first):
        return False
    return set(columns) != used or any(stands_over_figures(row, below[at:]) for at, row in enumerate((first, below[0])))
