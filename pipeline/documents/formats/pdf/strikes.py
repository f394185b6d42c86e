"""Characters with a line through them. Underlines pass below the letters, and a table's rules run on past them."""

import ctypes
import re
from collections.abc import Iterator

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium

from pincite.pipeline.documents.formats.pdf.lines import find_runs
from pincite.pipeline.documents.formats.pdf.words import Rectangle, Word, boxes_of, shares_under, upright

_LOWEST, _HIGHEST = 0.12, 0.5  # Above the baseline, as shares of the line's height.
_MIN_CROSSED_OUT = 12  # Words. A table's split corner and a chart's lines have fewer about them.
_OVERTYPING = re.compile(r"[-–—=]{2,}|[xX]{3,}|/{3,}")


def struck_by_rules(characters: pypdfium2.PdfTextPage, words: list[Word], rules: list[Rectangle]) -> Iterator[int]:
    for turns in {word.turns for word in words} if rules else ():
        turned = [word for word in words if word.turns == turns]
        left, top, right, bottom = np.array([(word.left, word.top, word.right, word.bottom) for word in turned]).T
        margin = (bottom - top) / 5
        x0, y0, x1, y1 = np.array([upright(rule, turns) for rule in rules]).T
        levels = (y0 + y1) / 2
        long = x1 - x0 >= np.maximum(2 * (y1 - y0), 2)
        # Most rules pass between the lines.
        through = [
            level for level in set(levels[long].tolist()) if ((top + margin < level) & (level < bottom - margin)).any()
        ]
        for place in np.flatnonzero(long & np.isin(levels, through)):
            start, above, end, below, level = x0[place], y0[place], x1[place], y1[place], levels[place]
            near = (top + margin < level) & (level < bottom - margin) & (left < end) & (start < right)
            crossed = [turned[i] for i in np.flatnonzero(near) if _crosses(characters, turned[i], level)]
            if crossed and _keeps_to(crossed, start, end, below - above):
                yield from _between(characters, crossed, start, end)


def under_marks(characters: pypdfium2.PdfTextPage, words: list[Word], marks: list[Rectangle]) -> Iterator[int]:
    """`marks` are the stretches of lines that annotations cover."""
    boxes = boxes_of(words if marks else [])
    for mark in marks:
        for word in (words[i] for i in np.flatnonzero(shares_under(boxes, mark))):
            start, top, end, bottom = upright(mark, word.turns)
            if top < (word.top + word.bottom) / 2 < bottom:
                yield from _between(characters, [word], start, end)


def struck_by_slashes(characters: pypdfium2.PdfTextPage, words: list[Word], slashes: list[Rectangle]) -> Iterator[int]:
    """A sloping stroke through some words of a line, or across a paragraph."""
    boxes = boxes_of(words if slashes else [])
    runs = find_runs(words) if slashes else []
    for slash in slashes:
        under = [words[i] for i in np.flatnonzero(shares_under(boxes, slash) > 0.4)]
        if not under:
            continue
        start, top, end, bottom = upright(slash, under[0].turns)
        if bottom - top < 1.5 * under[0].height:
            if end - start > 1.5 * (bottom - top) and _keeps_to(under, start, end, 0):
                yield from _between(characters, under, start, end)
            continue
        inked = sum((word.right - word.left) * word.height for word in under)
        if len(under) >= _MIN_CROSSED_OUT and inked > 0.3 * (end - start) * (bottom - top):
            inside = set(map(id, under))
            for run in runs:
                if sum(id(word) in inside for word in run.words) > len(run.words) / 2:
                    yield from (index for word in run.words for index in range(word.first, word.last))


def struck_by_typing(characters: pypdfium2.PdfTextPage, words: list[Word]) -> Iterator[int]:
    """As on a typewriter: hyphens or crosses over words. Both are left out."""
    marks = [word for word in words if word.text[0] in "-–—=xX/" and _OVERTYPING.fullmatch(word.text)]
    others = [word for word in words if not _OVERTYPING.fullmatch(word.text)] if marks else []
    boxes = boxes_of(others)
    for mark in marks:
        near = (others[i] for i in np.flatnonzero(shares_under(boxes, mark.box) > 0.5))
        under = [word for word in near if word.first < mark.first and abs(word.bottom - mark.bottom) < word.height / 6]
        if under and _keeps_to(under, mark.left, mark.right, 0):
            yield from (index for word in (mark, *under) for index in range(word.first, word.last))


def _crosses(characters: pypdfium2.PdfTextPage, word: Word, level: float) -> bool:
    x, y = ctypes.c_double(), ctypes.c_double()
    pdfium.FPDFText_GetCharOrigin(characters.raw, word.first, x, y)
    baseline = upright((x.value, y.value, x.value, y.value), word.turns)[1]
    return _LOWEST < (baseline - level) / max(word.height, 1) < _HIGHEST


def _keeps_to(crossed: list[Word], start: float, end: float, thickness: float) -> bool:
    height = max(word.height for word in crossed)
    over_words = sum(min(word.right, end) - max(word.left, start) for word in crossed)
    overhang = max(min(word.left for word in crossed) - start, end - max(word.right for word in crossed))
    lettered = any(character.isalnum() for word in crossed for character in word.text)
    return lettered and thickness < height / 2 and over_words > 0.45 * (end - start) and overhang < 4 * height


def _between(characters: pypdfium2.PdfTextPage, words: list[Word], start: float, end: float) -> Iterator[int]:
    for word in words:
        for index in range(word.first, word.last):
            left, _, right, _ = upright(characters.get_charbox(index, loose=True), word.turns)
            if start <= (left + right) / 2 <= end:
                yield index
