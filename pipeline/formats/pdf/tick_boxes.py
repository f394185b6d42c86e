"""Tick boxes that are drawn as lines, as Word prints those of its forms."""

import numpy as np
import pypdfium2

from pincite.pipeline.formats.pdf.ink import Ink
from pincite.pipeline.formats.pdf.words import Rectangle, Word, boxes_of, shares_under, upright

_TICKS = frozenset("xX✓✔✗✘☒")


def with_tick_boxes(page: pypdfium2.PdfPage, squares: list[Rectangle], words: list[Word]) -> list[Word]:
    """A sign takes the place of each square that has a label beside it, and of any tick that was typed into it."""
    labelled = {square: label for square in squares if (label := _label(square, squares, words))}
    if not labelled:
        return words
    ink, boxes, signs, typed = Ink.of(page, without=()), boxes_of(words), [], set()
    for square, label in labelled.items():
        inside = np.flatnonzero(shares_under(boxes, square) > 0.3).tolist()
        if all(words[place].text in _TICKS for place in inside):
            left, bottom, right, top = square
            rim = (right - left) / 4
            pixels = ink.pixels[ink.within((left + rim, bottom + rim, right - rim, top - rim))]
            ticked = pixels.size and (pixels < 140).mean() > 0.05
            signs.append(Word.at("☒" if ticked else "☐", square, label.turns, page.get_bbox()))
            typed.update(inside)
    return [*(word for place, word in enumerate(words) if place not in typed), *signs]


def _label(square: Rectangle, squares: list[Rectangle], words: list[Word]) -> Word | None:
    """A square that touches another is a cell of a grid."""
    left, bottom, right, top = square
    shares = shares_under(np.array(squares), (left - 1, bottom - 1, right + 1, top + 1))
    if ((shares > 0) & (shares < 0.7)).any():
        return None
    for word in words:
        start, above, end, below = upright(square, word.turns)
        gap = max(word.left - end, start - word.right)
        if word.top < (above + below) / 2 < word.bottom and -1 < gap < 3 * word.height:
            return word
    return None
