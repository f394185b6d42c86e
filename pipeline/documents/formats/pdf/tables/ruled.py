"""Tables with a line around each cell, and their rows over page breaks."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, groupby, pairwise
from math import inf
from operator import itemgetter

import numpy as np

from pincite.pipeline.documents.formats.pdf.lines import Run, find_lines
from pincite.pipeline.documents.formats.pdf.rulings import SLACK, Rule, Ruling
from pincite.pipeline.documents.formats.pdf.tables.cells import (
    NARROW_GAP,
    Cell,
    Grid,
    Row,
    has_figures,
    is_amount,
    is_full,
    pieces_of,
    reads_on,
    text_of,
)
from pincite.pipeline.documents.formats.tables import repeated
from pincite.pipeline.documents.structure.markers import MARKER

_NARROWEST = 4.0  # Points. Nearer lines are one double line.
_MOST_RULES = 400  # Either way. More are a drawing.
_TALLEST_BOX = 25  # Lines. A taller row, with no other, frames the page's text.
_PADDING = 6.0  # Points between a cell's words and its line, at most.


@dataclass(frozen=True)
class _Frame:
    """What one page has of a table. It is `open` at an end where no line closes it."""

    rows: list[Row]
    runs: list[Run]
    edges: list[float]
    top: float
    bottom: float
    open_above: bool
    open_below: bool


def find_ruled(pages: Sequence[list[Run]], rulings: Sequence[Ruling]) -> list[Grid]:
    grids: list[Grid] = []
    last: _Frame | None = None  # The one that ended the page before.
    for runs, ruling in zip(pages, rulings, strict=True):
        before, last = last, None
        for frame in _frames(runs, ruling):
            ends_the_page = all(run.middle < frame.bottom for run in runs)
            if before and _has_the_same_columns(before, frame) and all(run.middle > frame.top for run in runs):
                _continue(grids[-1], before, frame)
            elif (len(frame.rows) > 1 or ends_the_page) and _is_a_table(frame):  # One row may only be shaded.
                grids.append(Grid(frame.rows, frame.runs))
            else:
                continue
            before, last = None, frame if ends_the_page else None
    return grids


def _frames(runs: list[Run], ruling: Ruling) -> Iterator[_Frame]:
    if not (ruling.level and 0 < len(ruling.plumb) <= _MOST_RULES) or len(ruling.level) > _MOST_RULES:
        return
    free = runs
    for level, plumb in sorted(_lattices(ruling), key=lambda lattice: lattice[0][0].at):
        edges, depths = _places(plumb, level), _places(level, plumb)
        if len(edges) > 2 and (frame := _frame(free, level, plumb, edges, depths)):
            taken = set(frame.runs)
            free = [run for run in free if run not in taken]
            yield frame


def _lattices(ruling: Ruling) -> Iterator[tuple[list[Rule], list[Rule]]]:
    """The sets of lines that meet one another."""
    y, left, right = np.array(ruling.level).T[:, :, None]
    x, top, bottom = np.array(ruling.plumb).T[:, None, :]
    reach = 2 * SLACK
    meet = (left - reach <= x) & (x <= right + reach) & (top - reach <= y) & (y <= bottom + reach)
    while meet.any():
        level = np.arange(len(meet)) == meet.any(axis=1).argmax()
        while True:
            plumb = meet[level].any(axis=0)
            level, fewer = meet[:, plumb].any(axis=1), level
            if (level == fewer).all():
                break
        yield list(compress(ruling.level, level)), list(compress(ruling.plumb, plumb))
        meet[level] = False


def _places(rules: list[Rule], crossing: list[Rule]) -> list[float]:
    """Where the rules lie, and where those that cross them end: a table may have no outer line."""
    ends = min(rule.start for rule in crossing), max(rule.end for rule in crossing)
    places: list[float] = []
    for place in sorted((*ends, *(rule.at for rule in rules))):
        if not places or place - places[-1] > _NARROWEST:
            places.append(place)
    return places


def _frame(
    runs: list[Run], level: list[Rule], plumb: list[Rule], edges: list[float], depths: list[float]
) -> _Frame | None:
    beside = [run for run in runs if depths[0] < run.middle < depths[-1]]
    inside = [run for run in beside if edges[0] - run.height < run.left and run.left < edges[-1]]
    if not inside:
        return None
    first, last = min(run.drawn for run in inside), max(run.drawn for run in inside)
    if sum(first - 1 <= run.drawn <= last + 1 for run in beside) - len(inside) >= (len(depths) - 1) / 2:
        return None  # The lines frame only some of the table's columns.
    owners = _owners(level, plumb, edges, depths)
    for number, own in enumerate(owners):
        if len(set(own)) < len(own):
            _part(own, number, [run for run in inside if depths[number] < run.middle <= depths[number + 1]], edges)
    held: defaultdict[tuple[int, int], list[Run]] = defaultdict(list)
    for run in inside:
        own = owners[bisect(depths, run.middle) - 1]
        shown = [word for word in run.words if not word.absent]
        places = [own[bisect(edges, (word.left + word.right) / 2, 1, len(own)) - 1] for word in shown]
        for owner, group in groupby(zip(places, shown, strict=True), itemgetter(0)):
            held[owner].append(run.having([word for _, word in group]))
    lines = {owner: [pieces_of(line) for line in find_lines(own)] for owner, own in held.items()}
    if sum(has_figures(line) for cell in lines.values() for line in cell) > 1:
        return None  # The lines do not part all of its columns.
    cells = {owner: [piece for line in cell for piece in line] for owner, cell in lines.items()}
    rows = [_row(number, own, cells) for number, own in enumerate(owners)]
    if any(_holds_several(row, edges) for row in rows):
        return None
    for row, own in zip(rows[:2], owners[:2], strict=True):
        if len(set(own)) > 1 and not any(is_amount(text_of(cell)) for cell in row) and len(rows) > 2:
            row[1:] = [
                cell or (list(cells.get(owner, ())) if owner[1] else [])
                for cell, owner in zip(row[1:], own[1:], strict=True)
            ]
    closed = [any(abs(rule.at - depth) <= _NARROWEST for rule in level) for depth in (depths[0], depths[-1])]
    return _Frame([row for row in rows if any(row)], inside, edges, depths[0], depths[-1], not closed[0], not closed[1])


def _owners(
    level: list[Rule], plumb: list[Rule], edges: list[float], depths: list[float]
) -> list[list[tuple[int, int]]]:
    """For each square of the lattice, the row and column at which its cell begins. Merged cells have several."""
    walls = [[rule for rule in plumb if abs(rule.at - edge) <= _NARROWEST] for edge in edges]
    owners: list[list[tuple[int, int]]] = []
    for row, (top, bottom) in enumerate(pairwise(depths)):
        ceiling = [rule for rule in level if abs(rule.at - top) <= _NARROWEST]
        own: list[tuple[int, int]] = []
        for column, (left, right) in enumerate(pairwise(edges)):
            if column and not any(rule.covers((top + bottom) / 2) for rule in walls[column]):
                own.append(own[-1])
            elif row and not any(rule.covers((left + right) / 2) for rule in ceiling):
                own.append(owners[-1][column])
            else:
                own.append((row, column))
        owners.append(own)
    return owners


def _part(owners: list[tuple[int, int]], number: int, runs: list[Run], edges: list[float]) -> None:
    """Some styles leave out the lines between a row's cells. They are merged only if the words show it."""
    for owner, group in groupby(range(len(owners)), list(owners).__getitem__):
        columns = list(group)
        if len(columns) == 1 or owner[0] != number:
            continue
        start, end = edges[columns[0]], edges[columns[-1] + 1]
        own = [run for run in runs if start < run.left < end]
        filled = {bisect(edges, word.left) for run in own for word in run.words}
        is_a_name = number < 2 and len(filled) == 1 and not is_amount(own[0].text)
        if not is_a_name and not any(_crosses(run, edges[column]) for run in own for column in columns[1:]):
            owners[columns[0] : columns[-1] + 1] = [(number, column) for column in columns]


def _crosses(run: Run, edge: float) -> bool:
    gaps = ((a.right, b.left) for a, b in pairwise(run.words) if b.left - a.right > NARROW_GAP * run.height)
    return run.left < edge < run.right and not any(left <= edge <= right for left, right in gaps)


def _row(number: int, owners: list[tuple[int, int]], cells: dict[tuple[int, int], Cell]) -> Row:
    """A cell that is merged down is repeated, unless the row has nothing of its own."""
    row = [list(cells.get(owner, ())) if owner[1] == column else [] for column, owner in enumerate(owners)]
    has_its_own = any(cell and owner[0] == number for cell, owner in zip(row, owners, strict=True))
    return [
        cell if owner[0] == number or (has_its_own and repeated(text_of(cell))) else []
        for cell, owner in zip(row, owners, strict=True)
    ]


def _holds_several(row: Row, edges: list[float]) -> bool:
    """Whether the space between two level lines holds several rows, each with its label."""
    label, *others = row
    first_drawn = min((cell[0].drawn for cell in others if cell), default=inf)
    starts = [(a, b) for a, b in pairwise(label) if not reads_on(a, b)]
    if any(b.drawn > first_drawn for _, b in starts):  # Files draw a cell whole before the next one.
        return True
    figures = [piece for cell in others for piece in cell[1:] if is_amount(piece.text)]
    return any(piece.level_with(b) for a, b in starts if not is_full(a, b, edges[1] - _PADDING) for piece in figures)


def _is_a_table(frame: _Frame) -> bool:
    """Lines also frame whole pages, and clauses that have their numbers in a column."""
    several = [filled for row in frame.rows if len(filled := [cell for cell in row if cell]) > 1]
    if len(several) == 1 and max(map(len, several[0])) > _TALLEST_BOX:
        return False
    clauses = sum(len(row) == 2 and bool(MARKER.fullmatch(text_of(row[0]))) and len(row[1]) > 1 for row in several)
    return 3 * clauses < len(several)


def _has_the_same_columns(a: _Frame, b: _Frame) -> bool:
    """Facing pages may have other margins."""
    shift = b.edges[0] - a.edges[0]
    return len(a.edges) == len(b.edges) and all(
        abs(y - x - shift) < _NARROWEST for x, y in zip(a.edges, b.edges, strict=True)
    )


def _continue(grid: Grid, before: _Frame, frame: _Frame) -> None:
    """Without the header, where it is printed again."""
    rows = frame.rows
    for header in grid.rows[: min(3, len(grid.rows) - 1)]:
        cells = list(zip(header, rows[0], strict=True)) if rows else []
        if cells and all(text_of(name) == text_of(cell[: len(name)]) for name, cell in cells):
            rest = [cell[len(name) :] for name, cell in cells]
            rows = [rest, *rows[1:]] if any(rest) else rows[1:]
    if rows and _is_the_rest(grid.rows[-1], rows[0], before, frame):
        for cell, more in zip(grid.rows[-1], rows[0], strict=True):
            cell += more
        rows = rows[1:]
    grid.rows.extend(rows)
    grid.runs.extend(frame.runs)


def _is_the_rest(row: Row, rest: Row, before: _Frame, frame: _Frame) -> bool:
    pairs = {at: (row[at][-1], cell[0]) for at, cell in enumerate(rest) if cell and row[at]}
    if len(pairs) < sum(map(bool, rest)) or any(is_amount(a.text) and is_amount(b.text) for a, b in pairs.values()):
        return False
    full = {at: is_full(*pair, before.edges[at + 1] - _PADDING) for at, pair in pairs.items()}
    wraps = any(full[at] and reads_on(*pair) for at, pair in pairs.items())
    if rest[0]:
        return full[0] and (wraps or (before.open_below and frame.open_above and len(pairs) < sum(map(bool, row))))
    return (
        wraps
        or before.open_below
        or len(pairs) < sum(map(bool, row[1:]))
        or all(full.values())
        or any(len(row[at]) > 2 for at in pairs)
    )
