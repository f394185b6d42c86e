"""Tables whose columns are only aligned, such as financial statements. They may run over pages."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count, pairwise, takewhile

from pincite.pipeline.documents.formats.pdf.lines import Run
from pincite.pipeline.documents.formats.pdf.tables.cells import Grid, Row, has_a_year, is_amount, is_numbered, text_of
from pincite.pipeline.documents.formats.pdf.tables.columns import Columns
from pincite.pipeline.documents.formats.pdf.tables.headers import (
    TIGHT,
    WRAPPED,
    header_length,
    header_rows,
    lone_names,
    own_names,
)
from pincite.pipeline.documents.formats.pdf.tables.printed import Line
from pincite.pipeline.documents.formats.pdf.tables.rows import Rows, is_drawn_down

_FARTHEST = 4.2  # The pitch of lines in one table.
_FARTHEST_ABOVE = 3.0  # Within its header.
_MOST_BETWEEN = 12  # Lines of one piece, between two rows.
_MOST_ABOVE = 40  # Lines over the first row with figures.
_MOST_COLUMNS = 60
_OF_A_FORM = re.compile(r"__|/s/|:$")


def find_aligned(lines: Sequence[Line]) -> Iterator[Grid]:
    """Those with figures are found first, and then those of three or more columns of words between them."""
    done = 0
    for start, end, grid in _tables(lines, lambda line: line.has_figures):
        yield from (each for *_, each in _tables(lines[done:start], lambda line: len(line.pieces) > 2))
        yield grid
        done = end
    yield from (each for *_, each in _tables(lines[done:], lambda line: len(line.pieces) > 2))


def _tables(lines: Sequence[Line], is_a_row: Callable[[Line], bool]) -> Iterator[tuple[int, int, Grid]]:
    at = earliest = 0
    while at < len(lines):
        if not is_a_row(lines[at]):
            at += 1
            continue
        end = _end(lines, at)
        columns = Columns.of(line.pieces for line in lines[at:end] if len(line.pieces) > 1)
        if 1 < len(columns) <= _MOST_COLUMNS:
            start = _start(lines, at, max(earliest, at - _MOST_ABOVE), columns)
            own = _without_repeats(lines[start:end], at - start)
            if found := _grid(own, _without_repeats(lines[start : end + _MOST_BETWEEN], at - start)[len(own) :]):
                rows, last = found
                earliest = end = max(end, next(place + 1 for place in count(start) if lines[place].runs is last.runs))
                yield start, end, Grid(rows, [run for line in lines[start:end] for run in line.runs])
        at = end


def _end(lines: Sequence[Line], first: int) -> int:
    """Past the last line of several pieces that keeps to the columns of those before it."""
    columns, last, prose = Columns.of([lines[first].pieces]), first, False
    resume = 0
    for at in range(first + 1, len(lines)):
        line, piece = lines[at], lines[at].pieces[0]
        before = lines[at - 1].pieces[0].text
        if at == last + 1 or not (prose or before.endswith(":") or is_amount(before)):
            resume = max(resume, at + _repeated(lines, first, at))
        if at < resume:
            continue
        if line.pitch > _FARTHEST or at - last > _MOST_BETWEEN or not 1 < len(columns) <= _MOST_COLUMNS:
            break
        if len(line.pieces) == 1:
            if not prose and (_is_a_total(piece, columns) or _is_a_numbered_row(piece, columns)):
                last = at
            elif _ends_it(line, columns, prose):
                break
            else:
                prose = prose or _is_prose(piece, columns) or (len(piece.words) > 9 and line.pitch > WRAPPED)
            continue
        pieces, resumes = list(columns.cut(line.pieces)), prose or line.opens_a_page or _turns(lines[last + 1 : at])
        places = [columns.under(each.left, each.right) for each in pieces[1:]]
        astray = any(len(under) > 1 for under in places) or (
            prose and (not all(places) or len(pieces) < len(lines[last].pieces))
        )
        astray = astray or (at > last + 1 and any(a and a == b for a, b in pairwise(places)))
        set_apart = resumes or at > last + 1 or line.pitch > 2
        if resumes and not columns.under(pieces[0].left, pieces[0].right):
            break
        if line.has_figures:
            if astray and (resumes or at > last + 1):
                break
        elif astray or columns.spanned_by(pieces[0]) or _names_columns(line, columns, prose, set_apart):
            break
        columns.add(pieces)
        last, prose = at, False
    return last + 1


def _repeated(lines: Sequence[Line], first: int, at: int) -> int:
    """How many lines, from the top of a page, print again the header that stands at or just above `first`."""
    if not lines[at].opens_a_page or lines[at].has_figures:
        return 0
    for start in range(max(first - _MOST_BETWEEN, 0), min(first + 1, at)):
        pairs = zip(lines[start:at], lines[at : at + _MOST_BETWEEN], strict=False)
        same = [b for _, b in takewhile(lambda pair: text_of(pair[0].runs) == text_of(pair[1].runs), pairs)]
        if any(len(line.pieces) > 1 for line in same) and not any(line.has_figures for line in same):
            return len(same)
    return 0


def _without_repeats(lines: Sequence[Line], first: int) -> list[Line]:
    kept, at = [], 0
    while at < len(lines):
        length = _repeated(lines, first, at) if at > first else 0
        if (at := at + length) < len(lines):
            kept.append(lines[at].opening_a_page() if length else lines[at])
        at += 1
    return kept


def _turns(lines: Sequence[Line]) -> bool:
    return any(line.opens_a_page for line in lines)


def _is_a_total(piece: Run, columns: Columns) -> bool:
    """A figure with no label, in line with those above it."""
    under = columns.under(piece.left, piece.right)
    if not is_amount(piece.text) or len(under) != 1 or not under[0]:
        return False
    column = columns[under[0]]
    return column.has_amounts and (not piece.text.isdecimal() or column.right - piece.right < piece.height)


def _is_a_numbered_row(piece: Run, columns: Columns) -> bool:
    """One that fills only its first two cells."""
    places = [columns.under(part.left, part.right) for part in columns.cut([piece])]
    return len(columns) > 2 and places == [[0], [1]] and abs(piece.left - columns[0].left) < piece.height


def _ends_it(line: Line, columns: Columns, after_prose: bool) -> bool:
    """One line across the columns may label the rows below it. Two are a paragraph."""
    (piece,) = line.pieces
    if piece.left > columns[0].right:  # The figures under another year are another table's.
        return after_prose or (has_a_year(piece.text) and line.pitch > WRAPPED and line.rule_under(piece) is not None)
    is_a_sentence = piece.text.endswith(".") and (_is_prose(piece, columns) or piece.text.startswith("("))
    return is_numbered(piece.text) or is_a_sentence or (after_prose and _is_prose(piece, columns))


def _is_prose(piece: Run, columns: Columns) -> bool:
    return piece.left < columns[0].right and piece.right > columns[1].left


def _names_columns(line: Line, columns: Columns, after_prose: bool, set_apart: bool) -> bool:
    """Whether a line without figures, below rows of them, is the header of another table."""
    names = [piece for piece in line.pieces if piece.left > columns[0].right]
    over_figures = [piece for piece in names if columns[columns.place_of(piece)].has_amounts]
    underlined = line.rule_under(line.pieces[-1]) is not None
    if not any(piece.text[0].isupper() or has_a_year(piece.text) for piece in over_figures):
        return after_prose and underlined
    if after_prose or len(names) == len(line.pieces):
        return True
    whole = 2 * len(names) >= len(columns) - 1
    return whole and sum((set_apart, underlined, has_a_year(names[-1].text))) > 1


def _start(lines: Sequence[Line], first: int, earliest: int, columns: Columns) -> int:
    """The top line of the header, above the labels of the first rows."""
    start, labels = first, 0
    for at in range(first - 1, earliest - 1, -1):
        line, below, piece = lines[at], lines[at + 1], lines[at].pieces[-1]
        if below.pitch > (_FARTHEST if start == first else _FARTHEST_ABOVE) or start - at > _MOST_BETWEEN:
            break
        earlier_page = piece.page < lines[first].pieces[0].page
        if earlier_page and (labels or 1 < len(line.pieces) < len(columns) - 1):
            break
        if below.opens_a_page and len(below.pieces) == 1:
            break
        if earlier_page and len(line.pieces) == 1:
            labels += not _is_over_figures(piece, columns)
        elif len(line.pieces) > 1:
            if line.has_figures or piece.right < columns[1].left - 6 * piece.height or _is_a_sentence(line, columns):
                break
            start, labels = at, 0
        elif _is_over_figures(piece, columns):
            stacked = start == at + 1 and below.pitch < TIGHT and _is_stacked(piece, below, columns)
            ruled = (start == first or not labels) and line.rule_under(piece)
            if stacked or ruled or (start == first and _names_the_only_column(piece, columns)):
                start, labels = at, 0
        else:
            labels += 1
            if labels > (4 if start == first else 2) or is_numbered(piece.text):
                break
            if _is_prose(piece, columns) and (start < first or labels > 1 or piece.text.endswith(".")):
                break
    return start


def _is_a_sentence(line: Line, columns: Columns) -> bool:
    first = line.pieces[0]
    return len(first.words) > 8 and _is_prose(first, columns) and not first.text.startswith("(")


def _is_over_figures(piece: Run, columns: Columns) -> bool:
    label = columns[0]
    centred = (piece.left + piece.right) / 2 > columns[1].left and piece.left > (label.left + label.right) / 2
    return centred or piece.left > label.right


def _is_stacked(piece: Run, below: Line, columns: Columns) -> bool:
    """As is the upper line of a name, or a name over several."""
    drawn_within = below.pieces[0].drawn < piece.drawn < below.pieces[-1].drawn
    return not below.has_figures and any(
        drawn_within or (other.left > columns[0].right and other.left < piece.right and piece.left < other.right)
        for other in below.pieces
    )


def _names_the_only_column(piece: Run, columns: Columns) -> bool:
    return len(columns) == 2 and columns.under(piece.left, piece.right) == [1]


def _grid(lines: Sequence[Line], after: Sequence[Line]) -> tuple[list[Row], Line] | None:
    """The table's rows and its last line, which may be one of `after` that ends the last row."""
    columns = Columns.of(line.pieces for line in lines if line.has_figures)
    if len(columns) < 2:
        columns = Columns.of(line.pieces for line in lines if len(line.pieces) > 1)
    length = header_length(lines, columns)
    header = lines[:length]
    named = Columns.of(line.pieces for line in header if len(line.pieces) > 1)
    # What stands under two names, with a gap between, is two cells.
    body = [
        replace(line, pieces=list(named.cut(line.pieces))) if len(line.pieces) > 1 else line for line in lines[length:]
    ]
    filled = [line.pieces for line in body if len(line.pieces) > 1]
    if not filled:
        return None
    columns = Columns.of(filled)
    if columns.share_in_line(filled) < 0.7:
        return None
    columns.add(line.pieces[0] for line in body if len(line.pieces) == 1 and _is_a_label(line.pieces[0], columns))
    columns.add(lone_names(header, columns))
    columns.close_up(filled, own_names(header))
    if len(columns) < 2:
        return None
    rows = Rows(body, columns)
    for line in after:
        if len(line.pieces) > 1 or columns.spanned_by(line.pieces[0]) or not rows.go_on(line):
            break
        body.append(line)
    across = sum(len(line.pieces) == 1 and _is_prose(line.pieces[0], columns) for line in body)
    if 2 * across > len(filled) + 1 or not _is_a_table(header, body, rows.rows):
        return None
    return [*(header_rows(header, columns) if header else ()), *rows.rows], body[-1]


def _is_a_label(piece: Run, columns: Columns) -> bool:
    return columns.under(piece.left, piece.right) == [0]


def _is_a_table(header: Sequence[Line], body: Sequence[Line], rows: Sequence[Row]) -> bool:
    """Signature blocks, addresses and justified lines have aligned gaps too."""
    several = [row for row in rows if sum(map(bool, row)) > 1]
    figures = sum(line.has_figures for line in body)
    runs_on = sum(bool(row[0]) and row[0][0].text[0].islower() and len(row[0][0].words) > 2 for row in several)
    if len(several) + bool(header) < 2 or (2 * figures < len(several) < 3 * runs_on):
        return False
    if len(rows[0]) == 2:
        return 2 * figures >= len(several)
    if 2 * figures >= len(several):
        return True
    of_a_form = sum(any(_OF_A_FORM.search(text_of(cell)) for cell in row[1:]) for row in several)
    named = max((len(line.pieces) for line in header), default=0) >= len(rows[0]) - 1
    return (named or figures > 0) and 3 * of_a_form < len(several) and not is_drawn_down([*header, *body])
