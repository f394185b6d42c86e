"""Join ordered runs into flowing text, keeping each word's offsets and box."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from pincite.pipeline.documents.formats.pdf.lines import Run, find_lines
from pincite.pipeline.documents.formats.pdf.words import Rectangle
from pincite.pipeline.documents.formats.tables import PARAGRAPH
from pincite.pipeline.documents.source_map import WORD
from pincite.pipeline.documents.structure.markers import MARKER, marker_at
from pincite.pipeline.quantities.numbers import TENS

_CLOSED = re.compile(r"(?:[.:;!?。：；！？][\"”’)\]]*|; (?:and|or))$")
_JOINTS = ("", " ", " | ", "\n", PARAGRAPH)  # The weakest first.
_UNSPACED = re.compile(r"[\u2e80-\u9fff\uff00-\uffef]")
_COMPOUND_STARTS = frozenset(("non", "self", "third", "cross", "anti", "all", "half", "well", *TENS))
_COMPOUND_ENDS = frozenset(("free", "based", "party", "owned", "related", "exclusive"))


@dataclass(frozen=True)
class Region:
    """A column or stretch of one page. An `aside` waits until the paragraph around it has ended."""

    page: int
    runs: list[Run]
    aside: bool = False


@dataclass(frozen=True)
class _Placed:
    run: Run
    page: int
    region: int
    margin: float  # The right edge of the region's text.
    pitch: float  # Its usual distance between lines, in line heights.
    opens_cell: bool  # Other than a row's first.
    in_row: bool


def flow(regions: list[Region]) -> tuple[str, NDArray[np.void]]:
    """The document's text and its word table."""
    vocabulary = {
        word.text.lower().strip(".,;:()\"'“”’")
        for region in regions
        for run in region.runs
        for word in run.words[1:-1]  # A line's first and last words may be halves.
    }
    parts: list[str] = []
    rows: list[tuple[int, int, int, Rectangle]] = []
    length, passed = 0, ""  # What stood before and among the absent words since the last one that was written.
    for joint, placed in _with_joints(regions):
        for index, word in enumerate(placed.run.words):
            space = " " if word.spaced else ""
            before = joint if index == 0 else space
            if word.absent:
                passed = max(passed, before, key=_JOINTS.index)
                continue
            if passed:
                closes = not before and word.text[0] in ".,;:)" and passed == " "
                before = "" if closes else max(passed, before, key=_JOINTS.index)
                passed = ""
            if not parts:
                before = ""
            if before == " " and index == 0 and re.search(r"\w-$", parts[-1]):
                before = " " if word.text in ("and", "or") else ""
                if not before and _splits_a_word(parts[-1].strip(), word.text, vocabulary):
                    parts[-1], length = parts[-1][:-1], length - 1
                    rows[-1] = (rows[-1][0], length, *rows[-1][2:])
            parts.append(before + word.text)
            length += len(parts[-1])
            rows.append((length - len(word.text), length, placed.page, word.box))
    if parts:
        parts.append("\n")
    return "".join(parts), np.array(rows, WORD)


def _with_joints(regions: list[Region]) -> Iterator[tuple[str, _Placed]]:
    """Each run with the characters that go before it."""
    previous: _Placed | None = None
    waiting: list[_Placed] = []
    started = False

    def asides() -> Iterator[tuple[str, _Placed]]:
        for index, aside in enumerate(waiting):
            level = index and aside.run.level_with(waiting[index - 1].run)
            separator = PARAGRAPH if started or index else ""
            yield " " if level else separator, aside
        waiting.clear()

    for index, region in enumerate(regions):
        margin = max(run.right for run in region.runs)
        pitch = _usual_pitch(region.runs)
        lines = find_lines(region.runs)
        cells = frozenset(_cell_openers(lines))
        in_rows = {run for line in lines if cells.intersection(line) for run in line}
        for run in region.runs:
            placed = _Placed(run, region.page, index, margin, pitch, run in cells, run in in_rows)
            if region.aside:
                waiting.append(placed)
                continue
            joint = _joint(previous, placed) if previous else ""
            if waiting and (not previous or ("\n" in joint and _CLOSED.search(previous.run.text))):
                yield from asides()
                joint = PARAGRAPH
            yield joint, placed
            previous, started = placed, True
    yield from asides()


def _cell_openers(lines: list[list[Run]]) -> Iterator[Run]:
    """Runs after a gap that neither a clause number nor justified spacing explains."""
    for index, line in enumerate(lines):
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
    wrap = "" if _UNSPACED.match(a.text[-1]) and _UNSPACED.match(b.text[0]) else " "
    marker = marker_at(b.text, 0)
    numbered = marker is not None and not marker.bare
    closed = bool(_CLOSED.search(a.text))
    runs_on = b.text[0].islower() and not numbered and not closed
    first_word = b.words[0].right - b.words[0].left
    stops_short = a.right + first_word + 3 * a.height < before.margin
    if not same_region and not before.in_row:
        under_a_title = before.page == after.page and b.middle > a.middle and (numbered or a.text.isupper())
        return wrap if runs_on or not (closed or stops_short or under_a_title) else PARAGRAPH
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


def _splits_a_word(before: str, after: str, vocabulary: set[str]) -> bool:
    """Whether a hyphen at a line's end is the typesetter's, judged by the document's own spelling."""
    head = before[:-1].lower().lstrip('("“')
    tail = after.lower().rstrip('.,;:)"”’')
    if not (head[-1:].isalpha() and tail[:1].isalpha()) or f"{head}-{tail}" in vocabulary:
        return False
    if head + tail in vocabulary:
        return True
    compound = (
        head in _COMPOUND_STARTS or tail in _COMPOUND_ENDS or (head in vocabulary and tail in vocabulary) or "-" in head
    )
    return after[0].islower() and not compound
