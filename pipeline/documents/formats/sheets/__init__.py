"""Workbooks and CSV files as documents: a line for each row, cited by sheet and row."""

import csv
import io
import re
from collections import Counter
from dataclasses import replace
from itertools import accumulate, islice, takewhile

from pincite.pipeline.documents.formats.extraction import Extraction, ReadOptions, joined
from pincite.pipeline.documents.formats.plain import decode
from pincite.pipeline.documents.formats.sheets.workbook import MAX_CELLS, Rows, read_sheets
from pincite.pipeline.documents.source_map import Part, SourceMap
from pincite.pipeline.errors import UnreadableFile

_NAME = re.compile(r"[^\W\d]|^(?:(?:19|20)\d\d|\W+)$")
_HEADER_WITHIN = 10  # Rows that are not empty.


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
    """An empty cell keeps its place, unless its whole column is empty."""
    plain = (
        (number, {at: " ".join(cell.split()) for at, cell in row.items() if cell.strip()})
        for number, row in rows.items()
    )
    filled = {number: row for number, row in plain if row}
    columns = sorted({column for row in filled.values() for column in row})
    if len(filled) * len(columns) > 10 * MAX_CELLS:
        raise UnreadableFile(f"its rows and columns span more cells than the limit of {10 * MAX_CELLS:,}; split it")
    lines = [
        " | ".join(row.get(at, "") for at in columns if at <= last).strip()
        for row in filled.values()
        for last in [max(row)]
    ]
    starts = list(accumulate((len(line) + 1 for line in lines), initial=0))
    header = _header(list(islice(filled.values(), _HEADER_WITHIN)))
    marks = tuple(zip(starts, filled, strict=False))
    part = Part(unit="row", has_clauses=False, marks=marks, header=None if header is None else starts[header])
    return Extraction("\n".join(lines) + "\n", SourceMap(parts=(part,)))


def _header(rows: list[dict[int, str]]) -> int | None:
    """The first row about as full as any, if it names things and does not count them. A title stands above it."""
    widest = max(map(len, rows), default=0)
    full = [place for place, row in enumerate(rows) if len(row) >= max(0.6 * widest, 2)]
    named = takewhile(lambda place: all(map(_NAME.search, rows[place].values())), full[:2])
    return max(named, key=lambda place: len(rows[place]), default=None)  # The first may only group the columns.
