"""Reading order on one page: columns one after another, tables row by row."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from math import inf
from statistics import median

from pincite.pipeline.documents.formats.pdf.lines import Run, find_lines
from pincite.pipeline.documents.structure.markers import MARKER

_MIN_COLUMN_LINES = 4
_TALLEST_ROW = 40  # Lines.


@dataclass(frozen=True)
class _Corridor:
    """A strip of white between `left` and `right` that runs down the lines [first, last)."""

    left: float
    right: float
    first: int
    last: int


def reading_order(runs: list[Run]) -> list[list[Run]]:
    """The page's regions in reading order, each a column or a full-width stretch of runs."""
    lines = find_lines(runs)
    corridors = _corridors(lines) if _may_have_columns(runs) else ()
    for corridor in sorted(corridors, key=lambda c: (c.first - c.last, c.left))[:12]:
        beside = [run for line in lines[corridor.first : corridor.last] for run in line]
        if columns := _columns(beside, corridor.left):
            above = [run for line in lines[: corridor.first] for run in line]
            below = [run for line in lines[corridor.last :] for run in line]
            return [region for part in (above, *columns, below) for region in reading_order(part)]
    return [list(_rows(lines))] if lines else []


def _may_have_columns(runs: list[Run]) -> bool:
    """Whether some lines of prose lie wholly to the right of others. It spares most pages the search."""
    prose = [run for run in runs if len(run.words) >= 4]
    lefts, rights = sorted(run.left for run in prose), sorted(run.right for run in prose)
    return len(prose) >= _MIN_COLUMN_LINES and rights[1] < lefts[-2]


def _corridors(lines: list[list[Run]]) -> Iterator[_Corridor]:
    running: dict[tuple[float, float], int] = {}
    for index, line in enumerate([*lines, []]):
        gaps = list(_gaps(line)) if line else []
        narrowest = 0.5 * min((run.height for run in line), default=0)
        going_on: dict[tuple[float, float], int] = {}
        for (left, right), first in running.items():
            strips = [(max(left, a), min(right, b)) for a, b in gaps]
            strips = [(a, b) for a, b in strips if b - a > narrowest]
            for strip in strips:
                going_on[strip] = min(first, going_on.get(strip, first))
            if not strips and index - first >= _MIN_COLUMN_LINES and right - left < inf:
                yield _Corridor(left, right, first, index)
        for a, b in gaps:
            if b - a > narrowest:
                going_on.setdefault((a, b), index)
        running = dict(sorted(going_on.items(), key=lambda item: item[1])[:40])


def _gaps(line: list[Run]) -> Iterator[tuple[float, float]]:
    edge = -inf
    for run in line:
        yield edge, run.left
        edge = max(edge, run.right)
    yield edge, inf


def _columns(runs: list[Run], gutter: float) -> list[list[Run]]:
    """The blocks of prose beside a gutter, in reading order. None if they are a table's cells."""
    left = [run for run in runs if run.right <= gutter]
    right = [run for run in runs if run.right > gutter]
    if not (_is_prose(left) and _is_prose(right)) or _opens_a_row(left, min(right, key=lambda run: run.middle)):
        return []
    as_drawn = sorted(runs, key=lambda run: run.drawn)
    blocks = [list(block) for _, block in groupby(as_drawn, lambda run: run.right <= gutter)]
    if len(blocks) == 2 or len(blocks) < min(len(left), len(right)) / 4:
        pairs = list(zip(blocks[::2], blocks[1::2], strict=False))
        tall_cells = all(a[0].level_with(b[0]) and a[0].left < b[0].left for a, b in pairs)
        downward = all(a[0].middle < b[0].middle for (a, _), (b, _) in pairwise(pairs))
        return blocks if tall_cells and downward else [left, right]
    # Drawn straight across the gutter, columns still show sentences that run on down both sides.
    runs_on = all(sum(run.text[0].islower() for run in side) > 0.4 * len(side) for side in (left, right))
    return [left, right] if runs_on and len(blocks) > min(len(left), len(right)) else []


def _opens_a_row(left: list[Run], first: Run) -> bool:
    """Whether a row's label and another cell stand level with the first line on the right."""
    lines = find_lines(left)
    level = [line for line in lines if len(line) > 1 and line[0].level_with(first) and line[0].far_from(line[1])]
    labelled = any(line[0].text[0].isalpha() and not MARKER.fullmatch(line[0].text) for line in level)
    return labelled and 3 * sum(run.right < level[0][1].left for run in left) <= len(lines)


def _is_prose(runs: list[Run]) -> bool:
    lines = find_lines(runs)
    return len(lines) >= _MIN_COLUMN_LINES and median(max(map(_count_words, line)) for line in lines) >= 4


def _count_words(run: Run) -> int:
    """Without figures, which may stand as close in a table's row."""
    return sum(any(map(str.isalpha, word.text)) for word in run.words[:8])


def _rows(lines: list[list[Run]]) -> Iterator[Run]:
    """Line by line, except that a table row whose cells wrap is read cell by cell."""
    position = 0
    while position < len(lines):
        row, count = _wrapped_row(lines[position : position + _TALLEST_ROW])
        yield from row
        position += count


def _wrapped_row(lines: list[list[Run]]) -> tuple[list[Run], int]:
    """The first row and its count of lines. Files draw a row's cells whole, one after another."""
    ahead = {run.drawn for line in lines for run in line}
    runs: list[Run] = []
    for count, line in enumerate(lines, 1):
        runs += line
        drawn = [run.drawn for run in runs]
        if max(drawn) - min(drawn) >= len(runs) or min(drawn) - 1 in ahead:
            continue
        runs.sort(key=lambda run: run.drawn)
        steps_up = [(a, b) for a, b in pairwise(runs) if b.middle < a.middle and not b.level_with(a)]
        if steps_up and all(b.left > a.right for a, b in steps_up) and not _is_grid(lines[:count]):
            return runs, count
        break
    return lines[0], 1


def _is_grid(lines: list[list[Run]]) -> bool:
    """A table of one-line cells that was drawn column by column."""
    return (
        len(lines) > 2
        and all(
            len(line) == len(lines[0]) and not line[0].text[0].islower() and not line[0].text.endswith(",")
            for line in lines
        )
        and not any(":" in line[-1].text[:12] for line in lines)
    )
