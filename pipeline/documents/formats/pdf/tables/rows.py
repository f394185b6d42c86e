"""Which printed lines of an aligned table make one row."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from pincite.pipeline.documents.formats.pdf.tables.cells import Row, is_amount, is_full, is_numbered, reads_on
from pincite.pipeline.documents.formats.pdf.tables.columns import Columns
from pincite.pipeline.documents.formats.pdf.tables.printed import Line

_OVERLAPPING = 0.8  # The pitch of a cell that is centred beside a taller one.
_WIDEST_WRAP = 1.6
_TALLEST_ROW = 20  # Lines.


class Rows:
    """Takes a table's lines below its header, one by one."""

    def __init__(self, body: Sequence[Line], columns: Columns) -> None:
        self.rows: list[Row] = []
        self._columns = columns
        pitches = [b.pitch for a, b in pairwise(body) if a.has_figures and b.has_figures and not b.opens_a_page]
        self._tight = 0.88 * median(pitches) if pitches else 0.0
        self._drawn_down = is_drawn_down(body)
        for place, line in enumerate(body):
            if not self.go_on(line, body[place + 1 : place + _TALLEST_ROW]):
                self.rows.append(self._cells(line))

    def go_on(self, line: Line, below: Sequence[Line] = ()) -> bool:
        """Add the line to the last row, if that is where it belongs."""
        cells = self._cells(line)
        if not (self.rows and self._belongs(self.rows[-1], cells, line, below)):
            return False
        for cell, more in zip(self.rows[-1], cells, strict=True):
            cell += more
        return True

    def _cells(self, line: Line) -> Row:
        cells = self._columns.cells(line.pieces)
        if sum(map(len, cells)) == 1 and self._columns.spanned_by(line.pieces[0]):
            return [list(line.pieces), *([] for _ in cells[1:])]  # A label across the columns.
        return cells

    def _belongs(self, row: Row, cells: Row, line: Line, lower: Sequence[Line]) -> bool:
        columns = self._columns
        pairs = {at: (row[at][-1], cell[0]) for at, cell in enumerate(cells) if cell and row[at]}
        if any(is_amount(above.text) and is_amount(below.text) for above, below in pairs.values()):
            return False
        if line.is_ruled_off((columns[0].right + columns[1].left) / 2) or line.pitch > _WIDEST_WRAP:
            return False
        if line.pitch < _OVERLAPPING:
            return True
        if not self._drawn_down and (drawn := _is_drawn_with(row, line, lower)) is not None:
            return drawn
        if not pairs:
            return not any(row[1:]) and not cells[0] and not row[0][-1].text.endswith(":")
        if cells[0] and (not row[0] or is_numbered(cells[0][0].text)):
            return False
        full = {at: is_full(*pair, columns[at].right) for at, pair in pairs.items()}
        if not cells[0] and line.opens_a_page:
            return any(reads_on(*pair) for pair in pairs.values()) or (len(line.pieces) > 1 and all(full.values()))
        if not cells[0]:
            return all((full[at] and not columns[at].has_amounts) or reads_on(*pair) for at, pair in pairs.items())
        above, below = pairs[0]
        if above.text.endswith(":"):
            return False
        if any(row[1:]) and any(cells[1:]):
            return len(pairs) == sum(map(bool, cells)) and all(full.values()) and reads_on(above, below)
        if reads_on(above, below):
            return True
        if any(row[1:]) or line.opens_a_page or below.text.endswith(":") or below.left < above.left - 1:
            return False
        return full[0] if line.pitch < self._tight else is_full(above, below, columns[1].left - above.height)


def _is_drawn_with(row: Row, line: Line, lower: Sequence[Line]) -> bool | None:
    """Files draw a cell whole before the next one, and a row before the next. None where that tells nothing."""
    page = line.pieces[0].page
    drawn = [piece.drawn for cell in row for piece in cell if piece.page == page]
    if not drawn:
        return None
    own = min(piece.drawn for piece in line.pieces)
    ahead = min([own, *(piece.drawn for each in lower for piece in each.pieces if piece.page == page)])
    if min(drawn) - len(row) * 3 < ahead < max(drawn) and max(drawn) - min(drawn) < len(row) * _TALLEST_ROW:
        return True
    return False if max(drawn) < ahead < own else None


def is_drawn_down(lines: Sequence[Line]) -> bool:
    """Whether the file draws the whole of one column before the next."""
    rows = [line.pieces for line in lines if len(line.pieces) > 1]
    return len(rows) > 1 and max(row[0].drawn for row in rows) < min(row[-1].drawn for row in rows)
