"""Words that are struck through in a scan's picture. A stroke joins the letters that it crosses into one blot."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import median, mode

import numpy as np
from numpy.typing import NDArray

from pincite.pipeline.documents.formats.pdf.ink import Ink
from pincite.pipeline.documents.formats.pdf.words import Word, upright

_SHORTEST = 0.8  # In line heights: a stroke through two figures.
_SHORT = 2.5  # The bars of "fift" may run together for this far, but stand higher than a stroke.
_HIGHEST_IF_SHORT = 0.38  # Above the baseline.
_MIN_CROSSED_OUT = 12  # Words.
_JOINED_SCRIPTS = re.compile("[\u0600-\u0fff\ufb50-\ufdff\ufe70-\ufefc]")  # Their letters hang on a line of their own.


@dataclass
class Strokes:
    """It is `in_doubt` where the words that a stroke takes out cannot be told for sure."""

    struck: list[Word] = field(default_factory=list)
    found: bool = False
    in_doubt: bool = False


def find_strokes(ink: Ink, words: list[Word]) -> Strokes:
    """`ink` is the page without its own text, and `words` are those that were read in its picture."""
    from scipy import ndimage  # Slow to import, and only scans need it.

    turns = mode(word.turns for word in words)
    words = [word for word in words if word.turns == turns]
    pixels = np.rot90(ink.pixels, turns)
    start, top, end, _ = upright(ink.sheet, turns)
    scale = pixels.shape[1] / (end - start)
    boxes = (np.array([upright(word.box, turns) for word in words]) - (start, top, start, top)) * scale
    # A crooked line's own height is overstated, and that of a word without tall letters understated.
    height = min(median(word.height for word in words) * scale, 1.2 * np.quantile(boxes[:, 3] - boxes[:, 1], 0.8))
    paper = np.median(pixels[::8, ::8])
    blots, _ = ndimage.label(pixels < 0.68 * paper, np.ones((3, 3)))
    strokes, extents = Strokes(), ndimage.find_objects(blots)
    # In heavy print the letters run together by themselves, and only a long stroke can be told from them.
    joined = sum(height < columns.stop - columns.start < _SHORT * height for _, columns in extents)
    heavy = joined > 3 + len(words) / 10
    shortest = (_SHORT if heavy else _SHORTEST) * height
    for number, (rows, columns) in enumerate(extents, 1):
        if columns.stop - columns.start < shortest or rows.stop - rows.start < 0.3 * height:
            continue
        blot = blots[rows, columns] == number
        own = boxes - (columns.start, rows.start, columns.start, rows.start)
        if len(blot) > 2.5 * height and _is_a_cross(blot, height):
            middles = (own[:, :2] + own[:, 2:]) / 2
            inside = np.flatnonzero(((middles > 0) & (middles < blot.shape[::-1])).all(axis=1))
            if len(inside) >= _MIN_CROSSED_OUT:
                strokes.struck += (words[place] for place in inside)
                strokes.found = strokes.in_doubt = True
                continue
        for xs, path in _strokes_through(blot, height, shortest):
            _take_out(strokes, words, own, xs, path)
    strokes.in_doubt |= heavy and bool(strokes.struck)
    return strokes


def _take_out(
    strokes: Strokes, words: list[Word], boxes: NDArray[np.float64], xs: NDArray[np.intp], path: NDArray[np.float64]
) -> None:
    left, top, right, bottom = boxes.T
    level = np.interp((left + right) / 2, xs, path)
    on_the_line = np.abs(level - (top + bottom) / 2) < 0.32 * (bottom - top) + 1
    shares = (np.minimum(right, xs[-1]) - np.maximum(left, xs[0])) / (right - left).clip(1) * on_the_line
    if any(_JOINED_SCRIPTS.search(words[place].text) for place in np.flatnonzero(shares > 0)):
        return
    # OCR may have made nothing of a struck line. A short stroke beside a word is more often a chart's legend.
    long = xs[-1] - xs[0] > 10 * np.median(bottom - top)
    strokes.found |= bool((shares > 0.5).any() or (long and on_the_line.any()))
    strokes.struck += (words[place] for place in np.flatnonzero(shares > 0.5))
    strokes.in_doubt |= bool(((shares > 0.2) & (shares < 0.7)).any())


def _strokes_through(
    blot: NDArray[np.bool_], height: float, shortest: float
) -> Iterator[tuple[NDArray[np.intp], NDArray[np.float64]]]:
    """The columns and depths of each even line that has ink close above and below it. An underline has none below."""
    top, bottom = blot.argmax(axis=0), len(blot) - blot[::-1].argmax(axis=0)
    extent = bottom - top
    # Between the letters the stroke stands alone, which shows its course.
    thickness = np.quantile(extent, 0.04)
    alone = np.flatnonzero(extent <= 1.3 * thickness + 1)
    if thickness > 0.4 * height or len(alone) < 2 or len(blot) > 4 * height:
        return
    columns = np.arange(blot.shape[1])
    path = np.interp(columns, alone, top[alone] + min(thickness / 2, 0.04 * height))
    rows = (path.astype(int) + np.array([[-1], [0], [1]])).clip(0, len(blot) - 1)
    span = max(round(height / 4), 1)
    even = np.abs(path - path[(columns + span).clip(max=columns[-1])]) < 0.25 * span + 1.5
    inked = blot[rows, columns].any(axis=0) & even
    for start, end in np.flatnonzero(np.diff(inked, prepend=False, append=False)).reshape(-1, 2):
        # It must be seen alone at several places, or heavy print would pass for it.
        seen = alone[(start <= alone) & (alone < end)]
        if len(seen) < 2 or seen[-1] - seen[0] < max(shortest, 0.6 * (end - start)):
            continue
        if len(seen) > 0.5 * (end - start):  # A chart's line, with a marker on it.
            continue
        own = slice(start, end)
        above, below = path[own] - top[own], bottom[own] - path[own] - thickness / 2
        crosses = min((above > 0.14 * height).mean(), (below > 0.12 * height).mean()) > 0.25
        gaps = (np.diff(seen) > 0.15 * height).sum()
        low = end - start > _SHORT * height or np.quantile(below, 0.8) < _HIGHEST_IF_SHORT * height
        straight = (
            end - start > _SHORT * height
            or np.ptp(path[seen] - np.polyval(np.polyfit(seen, path[seen], 1), seen)) < 0.14 * height
        )
        if crosses and gaps and low and straight and max(above.max(), below.max()) < 1.3 * height:
            yield columns[own], path[own]


def _is_a_cross(blot: NDArray[np.bool_], height: float) -> bool:
    """Or one stroke from corner to corner: nearly all of its ink lies along the diagonals."""
    tall, wide = blot.shape
    ys, xs = np.nonzero(blot)
    reach = height * np.hypot(tall, wide) / (tall * wide)
    along = np.minimum(np.abs(ys / tall - xs / wide), np.abs(ys / tall + xs / wide - 1)) < reach
    return bool(wide > 6 * height and along.mean() > 0.9)
