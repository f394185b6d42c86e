"""Tables, found in the text, so that every format and every stored document has them.

A format reader writes a table as lines with no blank line between them. A row's cells are joined with " | ", and an
empty cell keeps its place. A line with no separator labels the rows below it. Markdown's tables have this form too.
In plain text, a line that ends in figures set apart by spaces or tabs is also a row.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from pincite.pipeline.documents.structure.markers import marker_at
from pincite.pipeline.quantities.numbers import DATE, MONTH, SCALES

Extent = tuple[int, int]

LINE = re.compile(r"\S(?:[^\n]*\S)?")
LONGEST_LABEL = 200  # Characters.
_SEPARATOR = re.compile(r"(?<!\S)\|(?!\S)")
_GAP = re.compile(r"(?:\.{3,}|[ \t]{2}|\t)[ \t]*")
_AMOUNT = re.compile(r"[-−(]?[$€£]?\(?\d[\d,.]*\)?%?\)?|[-–—]{1,3}")
_MARKDOWN_RULE = re.compile(r"\|? *:?-{2,}[-:| ]*")
_MOST_LABELS = 4  # In a row. More are prose between two tables.
_MOST_HEADER_ROWS = 4
_HEADER_WITHIN = 10  # Rows of a sheet, where other facts may stand above it.
_LONGEST_NAME = 250  # Characters.
_CAPTION_LINES = 4
_LONGEST_CAPTION = 400  # Characters.
_PERIOD = re.compile(
    r"(?:FY ?)?(?:19|20)\d\d(?:[-–/](?:\d\d){1,2})?(?:[^\w,.%]*|[ (].*|[¹²³⁴⁵⁶⁷⁸⁹])|\d\d?/\d\d|(?:FY|[QH])\d\d?"
)
_FIGURE = re.compile(r"[^\w]{0,4}(?:[A-Z]{2,3}\W{0,2})?\d[\d\W¹²³⁴⁵⁶⁷⁸⁹]*(?:[^\W\d]{1,12}\W{0,2})?")
_SIGN = r"(?:[$€£¥₹]|\b(?:USD|EUR|GBP|CHF|JPY|RMB|CNY|INR|AUD|CAD))"
_UNITS = re.compile(
    r"(?i:(?:\bin |\( ?|[$€£¥] ?)(?:\S{1,3} )?(?P<word>thousand|million|billion)s\b)"
    rf"|{_SIGN} ?(?P<short>(?i:mm|mn|m|bn|k|thousand|million|billion))\b(?! ?\d)"
    rf"|(?:{_SIGN} ?['’]?|(?<![\d,.])['’(]|\bin )(?P<zeros>000)(?:['’]?s)?(?![\d,.])"
    r"|(?:单位[:：] ?(?:人民币)?|[（(])(?P<chinese>百万|千|万|亿)元"
)


@dataclass(frozen=True)
class Table:
    """Each part is a (start, end) in the document's text.

    `caption` is the title or lead-in above it, with its units line. `header` holds the rows that name the columns,
    and `rows` every line below them, with those that only label a group of rows.
    `scale` is 1,000,000 where the caption or header says "in millions", and `units` is the line that says so.
    That line may make exceptions, such as "except per share data", so the scale need not hold for every figure.
    """

    caption: Extent | None
    header: Extent | None
    rows: tuple[Extent, ...]
    units: Extent | None = None
    scale: int = 1

    @property
    def leads(self) -> tuple[Extent, ...]:
        """What a row cannot be read without."""
        return tuple(filter(None, (self.caption, self.header)))

    @property
    def start(self) -> int:
        """Of its first line, below the caption."""
        return (self.header or self.rows[0])[0]

    @property
    def end(self) -> int:
        return self.rows[-1][1]

    def line_at(self, offset: int) -> Extent:
        """The row that holds the offset, or else the whole header."""
        below = bisect_right(self.rows, offset, key=lambda row: row[0])
        return self.rows[below - 1] if below else self.header or self.rows[0]


class _Line(NamedTuple):
    start: int
    end: int
    is_row: bool


def cells_of(line: str) -> list[str]:
    """By column. Empty cells at the row's end are not there."""
    if len(line) > 1 and line[0] == line[-1] == "|":  # Markdown.
        return [cell.strip() for cell in line[1:-1].split("|")]
    cells = _SEPARATOR.split(line)
    return [cell.strip() for cell in (cells if len(cells) > 1 else _spaced(line))]


def _spaced(line: str) -> list[str]:
    return _GAP.split(re.sub(r"(?<=[$€£])[ \t]+(?=[\d(-])", "", line))


def _is_aligned(line: str) -> bool:
    """One bare number at a line's end may be a page's, in a table of contents."""
    if len(line) > LONGEST_LABEL or not (line[-1:].isdigit() or line.endswith((")", "%", "-", "—"))):
        return False
    cells = _spaced(line)
    figures = list(takewhile(_AMOUNT.fullmatch, reversed(cells)))
    is_an_amount = bool(figures) and bool(re.search(r"[$€£%]|\d,\d", figures[0]))
    return len(cells) > 1 and (len(figures) > 1 or is_an_amount) and any(map(str.isdigit, line))


def is_row(line: str) -> bool:
    return " | " in line or line.startswith("| ") or (len(line) > 2 and line[0] == line[-1] == "|") or _is_aligned(line)


def is_figure(cell: str) -> bool:
    """ "$(1,200)", "4.5%" or "45 days". A year may name a column, and is none."""
    return bool(_FIGURE.fullmatch(cell)) and not (
        _PERIOD.fullmatch(cell) or _UNITS.search(cell) or MONTH.match(cell.title())
    )


def names_columns(cells: Sequence[str]) -> bool:
    """Whether a row could be a header. A row of dates can, if it has no label of its own."""
    dated = not cells[0] or bool(DATE.fullmatch(cells[0]) or _UNITS.search(cells[0]))
    return all(len(cell) <= _LONGEST_NAME and (not is_figure(cell) or (dated and DATE.match(cell))) for cell in cells)


def stands_over_figures(cells: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether a row names columns, and most cells under one of its names are figures or dates."""
    columns = ([row[at] for row in below if at < len(row) and row[at]] for at, name in enumerate(cells) if name)
    return names_columns(cells) and any(
        2 * sum(is_figure(cell) or bool(DATE.match(cell)) for cell in column) > len(column) for column in columns
    )


def find_tables(text: str, start: int, end: int, on_a_sheet: bool = False) -> list[Table]:
    """Those of one part of a text. On a sheet, every line below the first row belongs to a table."""
    tables: list[Table] = []
    for lines in _runs(text, start, end, on_a_sheet):
        for own in _at_new_headers(text, lines):
            if table := _table(text, own, tables[-1].end if tables else start, on_a_sheet):
                tables.append(table)
    return tables


def table_at(tables: Sequence[Table], offset: int) -> Table | None:
    after = bisect_right(tables, offset, key=lambda table: table.start)
    return tables[after - 1] if after and offset < tables[after - 1].end else None


def _runs(text: str, start: int, end: int, on_a_sheet: bool) -> Iterator[list[_Line]]:
    """Rows that follow one another, with the labels between them."""
    run: list[_Line] = []
    labels: list[_Line] = []
    for found in LINE.finditer(text, start, end):
        line = _Line(*found.span(), is_row(found[0]))
        if run:
            apart = text.count("\n", (labels or run)[-1].end, line.start) > 1
            prose = not (line.is_row or on_a_sheet) and (len(labels) == _MOST_LABELS or not is_label(found[0]))
            if apart or prose:
                yield run
                run, labels = [], []
        if line.is_row or (run and on_a_sheet):
            run += [*labels, line]
            labels = []
        elif run:
            labels.append(line)
    if run:
        yield run


def is_label(line: str) -> bool:
    """Whether a line between two rows is too slight to end the table."""
    marker = marker_at(line, 0)
    opens_a_clause = marker is not None and not marker.bare and marker.style in ("decimal", "article", "attachment")
    is_a_sentence = line.endswith((".", "。")) and len(line) > LONGEST_LABEL / 4
    return len(line) <= LONGEST_LABEL and "\n" not in line and not (opens_a_clause or is_a_sentence)


def _at_new_headers(text: str, lines: list[_Line]) -> Iterator[list[_Line]]:
    """A title and then another header, below rows of figures, start another table."""
    first = last_row = 0
    for at, line in enumerate(lines):
        if not line.is_row:
            continue
        if at > last_row + 1 and not names_columns(_cells(text, lines[last_row : last_row + 1])[0]):
            cells, *below = _cells(text, lines[at : at + 6])
            if below and all(cells[1:]) and stands_over_figures(cells, below) and _is_new(text, cells, lines[first]):
                yield lines[first : last_row + 1]
                first = at
        last_row = at
    yield lines[first:]


def _is_new(text: str, cells: list[str], header: _Line) -> bool:
    """Not a row of dashes or of "n/a" throughout, and not the header again."""
    worded = {cell for cell in cells[1:] if any(map(str.isalnum, cell))}
    return len(worded) >= min(len(cells) - 1, 2) and cells != cells_of(text[header.start : header.end])


def _cells(text: str, lines: Sequence[_Line]) -> list[list[str]]:
    return [cells_of(text[line.start : line.end]) for line in lines if line.is_row]


def _table(text: str, lines: list[_Line], earliest: int, on_a_sheet: bool) -> Table | None:
    if sum(line.is_row for line in lines) < 2:
        return None
    first, last = _header(text, lines, on_a_sheet)
    header = (lines[first].start, lines[last - 1].end) if last > first else None
    caption = _caption(text, earliest, lines[first].start, on_a_sheet)
    rows = tuple((line.start, line.end) for line in lines[last:])
    labels = ((line.start, line.end) for line in takewhile(lambda line: not line.is_row, lines[last:]))
    above = [line for span in filter(None, (caption, header, *labels)) for line in LINE.finditer(text, *span)]
    stated = [(line.span(), _scale(units)) for line in above for units in _UNITS.finditer(line[0])]
    if not stated:
        return Table(caption, header, rows)
    units, scale = stated[0]  # "In millions, except shares in thousands".
    if rows[0] <= units < rows[-1]:  # Under the header.
        return Table(caption, (lines[first].start, units[1]), tuple(row for row in rows if row > units), units, scale)
    return Table(caption, header, rows, units, scale)


def _scale(units: re.Match[str]) -> int:
    return 1000 if units["zeros"] else SCALES[(units["word"] or units["short"] or units["chinese"]).lower()]


def _header(text: str, lines: list[_Line], on_a_sheet: bool) -> tuple[int, int]:
    """Where among the lines it starts and ends: (0, 0) if there is none. A row is always left below it."""
    top = lines[: 2 * _HEADER_WITHIN]
    if len(lines) > 2 and _MARKDOWN_RULE.fullmatch(text, top[1].start, top[1].end):
        return 0, 2
    rows = [cells_of(text[line.start : line.end]) for line in top]
    filled = [sum(map(bool, cells)) for cells in rows]
    limit = min(len(lines) - 1, _HEADER_WITHIN)
    first = 0
    if on_a_sheet:
        first = next((at for at in range(limit) if filled[at] >= max(0.6 * max(filled), 2)), 0)
        while first and top[first - 1].is_row and names_columns(rows[first - 1]) and _has_gaps(rows[first - 1]):
            first -= 1
    if not names_columns(rows[first]):
        return (first, first + 1) if _heads_a_grid(rows[first], rows[first + 1 :]) else (0, 0)
    last = first + 1
    while last < min(limit, first + _MOST_HEADER_ROWS) and top[last].is_row and _goes_on(rows[last - 1], rows[last:]):
        last += 1
    below = [cells for line, cells in zip(top[last:], rows[last:], strict=False) if line.is_row]
    # Two columns are as often a list of facts, "Landlord | Acme Ltd", as a table with a header.
    certain = on_a_sheet or max(map(len, rows)) > 2 or not rows[first][0] or stands_over_figures(rows[last - 1], below)
    return (first, last) if certain and below else (0, 0)


def _heads_a_grid(cells: list[str], below: list[list[str]]) -> bool:
    """Whether a row of figures names the columns, as "Term | 12 months | 24 months" does over prices."""
    rows = [row for row in below if len(row) > 1]
    if len(cells) < 3 or not rows or not rows[0][0]:
        return False
    counted = all(re.search("[a-z]{3}", cell) for cell in cells[1:] if cell)
    return not cells[0] or (counted and not any(re.search("[a-z]{3}", cell) for row in rows for cell in row[1:]))


def _has_gaps(cells: list[str]) -> bool:
    """As a row has that groups the columns: a name over several of them is repeated, or stands beside empty cells."""
    return not all(cells) or len(set(cells)) < len(cells)


def _goes_on(upper: list[str], rows: list[list[str]]) -> bool:
    """Whether the first of the rows is a lower row of the header."""
    cells, *below = rows
    if not names_columns(cells) or not "".join(cells[1:]).strip("-–— "):
        return False
    unlabelled = cells[0] in ("", upper[0]) or bool(_UNITS.search(cells[0]))
    grouped = _has_gaps(upper if upper[0] else upper[1:]) or len(upper) < len(cells)
    return (grouped or unlabelled) and (stands_over_figures(cells, below) or (grouped and unlabelled))


def _caption(text: str, earliest: int, start: int, on_a_sheet: bool) -> Extent | None:
    """The short lines above a table, up to a clause's heading or the sentence that introduces it."""
    lines = list(LINE.finditer(text, max(earliest, start - 4 * _LONGEST_CAPTION), start))[-_CAPTION_LINES:]
    first = None
    for line in reversed(lines):
        words = line[0]
        if words.endswith((":", "：")) or (_UNITS.search(words) and not is_label(words)):
            stops = [stop.end() for stop in re.finditer(r"(?<=[a-z)]{2})\. +(?=[A-Z])|。", words[:-1])]
            opening = line.start() + max(stops, default=0)
            first = opening if lines[-1].end() - opening <= _LONGEST_CAPTION else first
            break
        ended = words.rstrip(']”"').endswith((".", "。", ";")) and not words.isupper()
        if ended or not is_label(words) or (is_row(words) and not on_a_sheet):
            break
        if lines[-1].end() - line.start() > _LONGEST_CAPTION:
            break
        first = line.start()
    return None if first is None else (first, lines[-1].end())
