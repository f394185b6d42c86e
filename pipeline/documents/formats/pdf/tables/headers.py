"""The lines that name an aligned table's columns, made into one row."""

import re
from collections.abc import Sequence
from itertools import takewhile

from pincite.pipeline.documents.formats.pdf.lines import Run
from pincite.pipeline.documents.formats.pdf.rulings import SLACK
from pincite.pipeline.documents.formats.pdf.tables.cells import Row, has_a_year, is_amount, reads_on
from pincite.pipeline.documents.formats.pdf.tables.columns import Columns
from pincite.pipeline.documents.formats.pdf.tables.printed import Line
from pincite.pipeline.documents.formats.pdf.tables.rows import is_drawn_down

TIGHT = 1.35  # The pitch of lines within one cell.
WRAPPED = 1.6  # The same, at its widest.
_TALLEST = 14  # Lines.
_LONGEST_NAME = 14  # Words on one line.
_WIDEST_SPAN = 2  # Columns to either side of those that a name touches.
_UNITS = re.compile(r"(?i)\(?.{0,20}\bin (?:thousand|million|billion)s\b.*")


def header_length(lines: Sequence[Line], columns: Columns) -> int:
    """How many of a table's lines name its columns."""
    rows = [line for line in lines if len(line.pieces) > 1]
    first = next((place for place, line in enumerate(rows) if line.has_figures), len(rows))
    of_figures = 0 < 0.6 * (len(rows) - first) <= sum(line.has_figures for line in rows)
    gutter = (columns[0].right + columns[1].left) / 2
    length, several, drawn_down = 0, False, is_drawn_down(lines)
    label: Run | None = None  # The latest line of the first column's name.
    for place, line in enumerate(takewhile(_could_name, lines[:_TALLEST])):
        own = line.pieces[0]
        labelled = own.left < columns[0].right
        wraps = label is not None and line.pitch < TIGHT and (reads_on(label, own) or label.drawn + 1 == own.drawn)
        # Files draw a cell whole before the next one.
        latest = max((each.pieces[-1].drawn for each in lines[:length]), default=0)
        within = several and not drawn_down and line.pitch < WRAPPED and 0 < latest - own.drawn < 3 * len(columns)
        within = within and own.page == lines[0].pieces[0].page
        if within:
            label, length = own if labelled else label, place + 1
            continue
        if labelled and len(line.pieces) == 1 and not (label and wraps and reads_on(label, own)):
            continue
        if several and labelled and not wraps:
            names = own.text.startswith("(") or all(has_a_year(piece.text) for piece in line.pieces[1:])
            underlined = _is_underlined(lines[place:-1], 8 if of_figures else 1)
            near = of_figures or line.pitch < WRAPPED
            goes_on = not line.is_ruled_off(gutter) and ((underlined and near) or (of_figures and label is None))
            if not (goes_on or (of_figures and names)):
                break
        elif several and label and not of_figures and line.pitch > TIGHT:
            break
        label = own if labelled else label
        length, several = place + 1, several or len(line.pieces) > 1
    return length


def _could_name(line: Line) -> bool:
    if any(len(piece.words) > _LONGEST_NAME for piece in line.pieces[1:]):
        return False
    lone = line.pieces[0].text if len(line.pieces) == 1 else ""
    return not line.has_figures and not (is_amount(lone) and not lone.startswith("("))  # Or a note's mark.


def _is_underlined(lines: Sequence[Line], within: int) -> bool:
    """Whether a rule closes the header under the first line, or under one close below it."""
    for place, line in enumerate(lines[:within]):
        if line.has_figures or (place and line.pitch > TIGHT):
            break
        if line.rule_under(line.pieces[-1]):
            return True
    return False


def own_names(header: Sequence[Line]) -> list[Run]:
    """Without a title over several columns, which stands alone on its line and is drawn before or after the rest."""
    drawn = [piece.drawn for line in header if len(line.pieces) > 1 for piece in line.pieces]
    return [piece for line in header for piece in line.pieces if not drawn or min(drawn) <= piece.drawn <= max(drawn)]


def lone_names(header: Sequence[Line], columns: Columns) -> list[Run]:
    """The names in the header's lowest row that stand over no figure."""
    lowest = next((line for line in reversed(header) if len(line.pieces) > 1), None)
    if lowest is None:
        return []
    alone = (piece for piece in lowest.pieces if not columns.under(piece.left, piece.right))
    return [piece for piece in alone if not _underlined(lowest, piece, columns)]


def header_rows(header: Sequence[Line], columns: Columns) -> list[Row]:
    """Any units line that stands among the names, and then the names. One that spans columns is given to each."""
    units: list[Row] = []
    names: Row = [[] for _ in range(len(columns))]
    lower: list[tuple[Run, list[int]]] = []
    for line in reversed(header):
        if len(line.pieces) == 1 and _UNITS.fullmatch(line.pieces[0].text) and _is_for_all(line, columns):
            units.append([line.pieces])
            continue
        pieces = [
            part
            for piece in line.pieces
            for part in ([piece] if lower and _underlined(line, piece, columns) else columns.cut([piece]))
        ]
        lower = [(piece, _places(line, piece, pieces, lower, columns)) for piece in pieces]
        for piece, places in reversed(lower):
            for place in places:
                names[place].insert(0, piece)
    return [*units, names]


def _is_for_all(line: Line, columns: Columns) -> bool:
    """And not for the one column at the table's edge that it stands over."""
    return columns.under(line.pieces[0].left, line.pieces[0].right) not in ([0], [len(columns) - 1])


def _places(
    line: Line, piece: Run, pieces: list[Run], lower: list[tuple[Run, list[int]]], columns: Columns
) -> list[int]:
    """The columns that a name is for. `lower` are the names on the line below, with theirs."""
    own = columns.under(piece.left, piece.right)
    if own[:1] == [0] and piece.left < (columns[0].left + columns[0].right) / 2:
        return [0]
    rule = line.rule_under(piece)
    if rule and all(rule.at < below.middle for below, _ in lower) and piece in line.pieces:
        spans = lower or len(pieces) > 1 or _off_centre(piece, rule.start, rule.end) < 1
        if spans and (underlined := _underlined(line, piece, columns)):
            return underlined
    for below, places in lower:
        in_line = _off_centre(piece, below.left, below.right) < 1 or abs(piece.right - below.right) < 1
        if (in_line or abs(piece.left - below.left) < 1) and (len(places) > 1 or len(own) < 2):
            return places
    taken = {columns.place_of(other) for other in pieces if other is not piece}
    return _centred_over(piece, columns, taken | {0})


def _underlined(line: Line, piece: Run, columns: Columns) -> list[int]:
    """The columns that a rule under the piece, and under no other of its line, reaches over."""
    rule = line.rule_under(piece)
    if not rule or sum(rule.covers((other.left + other.right) / 2) for other in line.pieces) > 1:
        return []
    return [place for place in columns.under(rule.start + SLACK, rule.end - SLACK) if place]


def _off_centre(piece: Run, left: float, right: float) -> float:
    """In line heights."""
    return abs(piece.left + piece.right - left - right) / 2 / piece.height


def _centred_over(piece: Run, columns: Columns, taken: set[int]) -> list[int]:
    """With no rule to go by, a name spans the fewest columns that it is centred over."""
    nearest = columns.place_of(piece)
    touched = [place for place in columns.under(piece.left, piece.right) if place not in taken] or [nearest]
    if abs(piece.right - columns[touched[-1]].right) < piece.height / 2:
        return touched
    spans = (
        range(first, last + 1)
        for first in range(max(touched[0] - _WIDEST_SPAN, 0), touched[0] + 1)
        for last in range(touched[-1], min(touched[-1] + _WIDEST_SPAN + 1, len(columns)))
    )
    centred = (
        span
        for span in spans
        if taken.isdisjoint(span) and _off_centre(piece, columns[span[0]].left, columns[span[-1]].right) < 1.2
    )
    return list(min(centred, key=len, default=touched))
