"""Join ordered runs into flowing text, keeping each word's offsets and box."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from pincite.pipeline.documents.formats.pdf.hyphens import Spelling
from pincite.pipeline.documents.formats.pdf.lines import Run, find_lines, is_justified
from pincite.pipeline.documents.formats.pdf.tables.cells import Grid, is_numbered, reads_on
from pincite.pipeline.documents.formats.pdf.words import Rectangle
from pincite.pipeline.documents.formats.tables import PARAGRAPH
from pincite.pipeline.documents.source_map import WORD
from pincite.pipeline.documents.structure.markers import MARKER, marker_at

_CLOSED = re.compile(r"(?:[.:;!?。：；！？][\"”’)\]⁰¹²³⁴⁵⁶⁷⁸⁹]*|; (?:and|or))$")
_JOINTS = ("", " ", " | ", "\n", PARAGRAPH)  # The weakest first.
_LONGEST_CELL = 600  # Characters.
_UNSPACED = re.compile(r"[\u2e80-\u9fff\uff00-\uffef]")


@dataclass(frozen=True)
class Region:
    """A column or stretch of one page. An `aside` waits until the paragraph around it has ended."""

    runs: list[Run]
    aside: bool = False
    opens_a_paragraph: bool = False


@dataclass(frozen=True)
class _Placed:
    run: Run
    region: int
    margin: float  # The right edge of the region's text.
    pitch: float  # Its usual distance between lines, in line heights.
    opens_cell: bool  # Other than a row's first.
    in_row: bool


def flow(regions: list[Region], grids: Sequence[Grid] = ()) -> tuple[str, NDArray[np.void]]:
    """The text and its word table. A grid is written where the first of its runs stands."""
    spelling = Spelling.of([run for region in regions for run in region.runs])
    parts: list[str] = []
    rows: list[tuple[int, int, int, Rectangle]] = []
    length, passed = 0, ""  # What stood before and among the absent words since the last one that was written.
    for joint, run in _with_joints(regions, {run: grid for grid in grids for run in grid.runs}):
        for index, word in enumerate(run.words):
            if index and word.spaced and parts and not (passed or word.absent):  # The usual case, for speed.
                parts.append(" " + word.text)
                length += len(word.text) + 1
                rows.append((length - len(word.text), length, run.page, word.box))
                continue
            space = " " if word.spaced else ""
            before = joint if index == 0 else space
            if word.absent:
                passed = max(passed, before, key=_strength)
                continue
            if passed:
                closes = not before and word.text[0] in ".,;:)" and passed == " "
                before = "" if closes else max(before, passed, key=_strength)
                passed = ""
            if not parts:
                before = before.lstrip() if before.startswith(PARAGRAPH) else ""
            if before == " " and index == 0 and re.search(r"\w-$", parts[-1]):
                before = " " if word.text in ("and", "or") else ""
                if not before and spelling.joins(parts[-1].rpartition(" ")[2].strip(), word.text):
                    parts[-1], length = parts[-1][:-1], length - 1
                    rows[-1] = (rows[-1][0], length, *rows[-1][2:])
            parts.append(before + word.text)
            length += len(parts[-1])
            rows.append((length - len(word.text), length, run.page, word.box))
    if parts:
        parts.append("\n")
    return "".join(parts), np.array(rows, WORD)


def _strength(joint: str) -> int:
    return _JOINTS.index(joint) if joint in _JOINTS else len(_JOINTS)


def _with_joints(regions: list[Region], grids: Mapping[Run, Grid]) -> Iterator[tuple[str, Run]]:
    """Each run with the characters that go before it."""
    previous: _Placed | None = None
    waiting: list[Run] = []
    written: set[Grid] = set()

    def asides() -> Iterator[tuple[str, Run]]:
        for index, aside in enumerate(waiting):
            yield " " if index and aside.level_with(waiting[index - 1]) else PARAGRAPH, aside
        waiting.clear()

    for index, region in enumerate(regions):
        if region.aside:
            waiting += region.runs
            continue
        previous = None if region.opens_a_paragraph else previous
        prose = [run for run in region.runs if run not in grids]
        margin = max(run.right for run in region.runs)
        pitch = _usual_pitch(prose)
        lines = find_lines(prose)
        cells = frozenset(_cell_openers(lines))
        in_rows = {run for line in lines if cells.intersection(line) for run in line}
        for run in region.runs:
            if grid := grids.get(run):
                if grid not in written:
                    written.add(grid)
                    yield from _written(grid)
                    previous = None
                continue
            placed = _Placed(run, index, margin, pitch, run in cells, run in in_rows)
            joint = _joint(previous, placed) if previous and not run.heading else PARAGRAPH
            if waiting and (
                not previous or ("\n" in joint and _CLOSED.search(previous.run.text) and not placed.in_row)
            ):
                yield from asides()
                joint = PARAGRAPH
            yield from ((" " if place else PARAGRAPH, line) for place, line in enumerate(run.heading))
            yield joint, run
            previous = placed
    yield from asides()


def _written(grid: Grid) -> Iterator[tuple[str, Run]]:
    """A line for each row, in which an empty cell keeps its place. Only a very long cell has paragraphs."""
    used = sorted({column for row in grid.rows for column, cell in enumerate(row) if cell})
    opening = PARAGRAPH
    for row in filter(any, grid.rows):
        last = None
        for place, cell in enumerate(row[column] for column in used if column < len(row)):
            if not cell:
                continue
            joint = opening + (" | " * place).lstrip() if last is None else " | " * (place - last)
            long = sum(len(line.text) for line in cell) > _LONGEST_CELL
            yield joint, _without_bars(cell[0])
            for above, line in pairwise(cell):
                ended = long and _CLOSED.search(above.text) and marker_at(line.text, 0)
                yield PARAGRAPH if ended else _wrap(above, line), _without_bars(line)
            last = place
        opening = "\n"


def _without_bars(run: Run) -> Run:
    """A bar in a cell would move the later cells to other columns."""
    if "|" not in run.text:
        return run
    return run.having([replace(word, text=word.text.replace("|", "¦")) for word in run.words])


def _wrap(a: Run, b: Run) -> str:
    return "" if _UNSPACED.match(a.text[-1]) and _UNSPACED.match(b.text[0]) else " "


def _cell_openers(lines: list[list[Run]]) -> Iterator[Run]:
    """Runs after a gap that neither a clause number nor justified spacing explains."""
    for index, line in enumerate(lines):
        if len(line) == 1 or is_justified(lines, index):
            continue
        nearby = [run for other in lines[max(index - 1, 0) : index + 2] if other is not line for run in other]
        for a, b in pairwise(line):
            numbering = a is line[0] and (len(a.text) == 1 or MARKER.fullmatch(a.text)) and not a.text.isdigit()
            bridged = any(run.left < a.right and run.right > b.left for run in nearby)
            if a.far_from(b) and not numbering and (not bridged or b.left - a.right > 3 * a.height):
                yield b


def _usual_pitch(runs: list[Run]) -> float:
    """The tightest line spacing in regular use, measured after lines that plainly wrap."""
    steps = Counter(
        round((b.middle - a.middle) / a.height, 1)
        for a, b in pairwise(runs)
        if b.text[0].islower() and b.middle - a.middle > 0.6 * a.height and not marker_at(b.text, 0)
    )
    return min(steps.most_common(1)[0][0], 2.6) if steps else 1.3


def _joint(before: _Placed, after: _Placed) -> str:
    a, b = before.run, after.run
    same_region = before.region == after.region
    if same_region and b.left >= a.right - a.height and (b.level_with(a) or b.middle < a.middle):
        if a.level_with(b) and b.left - a.right < a.height / 10:
            return ""
        return " | " if after.opens_cell or not a.level_with(b) else " "
    wrap = _wrap(a, b)
    marker = marker_at(b.text, 0)
    numbered = marker is not None and not marker.bare
    closed = bool(_CLOSED.search(a.text))
    runs_on = b.text[0].islower() and not numbered and not closed
    first_word = b.words[0].right - b.words[0].left
    stops_short = a.right + first_word + 3 * a.height < before.margin
    if not same_region and not before.in_row:
        under_a_title = a.page == b.page and b.middle > a.middle and (numbered or a.text.isupper())
        return wrap if runs_on or not (closed or stops_short or under_a_title) else PARAGRAPH
    if before.in_row and is_numbered(b.text) and not (after.in_row or reads_on(a, b)) and b.left < a.left - a.height:
        return PARAGRAPH  # The clause after a table.
    if not same_region and runs_on and not after.in_row and b.left > a.left - a.height:
        return wrap  # A row's last cell goes on over the page.
    new_row = (before.opens_cell and b.left < a.left - 2 * a.height) or (
        after.in_row and not before.in_row and not runs_on
    )
    if new_row or not same_region or b.text[0] in "☐☒":
        return "\n"
    if b.middle - a.middle > (before.pitch + 0.35) * max(a.height, b.height):
        return wrap if runs_on and not stops_short else PARAGRAPH
    if runs_on:
        return wrap
    if before.in_row and not before.opens_cell:
        return wrap if after.in_row else "\n"
    if stops_short or (numbered and closed) or a.height > 1.3 * b.height:
        return "\n" if closed or numbered or len(a.words) < 12 else wrap
    return wrap
