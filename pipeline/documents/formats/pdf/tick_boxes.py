"""Tick boxes and radio buttons that are drawn as shapes, as Word and browsers print those of their forms."""

import numpy as np
import pypdfium2

from pincite.pipeline.documents.formats.pdf.ink import Ink
from pincite.pipeline.documents.formats.pdf.words import Rectangle, Word, boxes_of, shares_under, upright

_TICKS = frozenset("xX✓✔✗✘☒")
_INKED = 190  # Darker shades of grey.


def with_tick_boxes(page: pypdfium2.PdfPage, squares: list[Rectangle], words: list[Word]) -> list[Word]:
    """A sign takes the place of each box that has a label beside it, and of any tick that was typed into it."""
    boxes = boxes_of(words)
    inside = {square: np.flatnonzero(shares_under(boxes, square) > 0.3).tolist() for square in _standing_alone(squares)}
    labels = {
        square: label
        for square, typed in inside.items()
        if all(words[place].text in _TICKS for place in typed) and (label := _label(square, words))
    }
    if not labels:
        return words
    ink = Ink.of(page, without=())
    signs = {square: sign for square in labels if (sign := _sign(square, ink))}
    if "☐" not in signs.values():  # With no empty one beside them, they may as well be icons.
        return words
    ticks = {place for square in signs for place in inside[square]}
    kept = [word for place, word in enumerate(words) if place not in ticks]
    return kept + [Word.at(sign, square, labels[square].turns, page.get_bbox()) for square, sign in signs.items()]


def _standing_alone(squares: list[Rectangle]) -> list[Rectangle]:
    """Without a box's own tick or second outline, and without the cells of a grid, which touch."""
    largest_first = sorted(squares, key=lambda square: square[0] - square[2])
    boxes, alone = np.array(largest_first), list[Rectangle]()
    for square in largest_first:
        shares = shares_under(boxes, (square[0] - 0.5, square[1] - 0.5, square[2] + 0.5, square[3] + 0.5))
        within_another = alone and shares_under(np.array(alone), square).any()
        if not within_another and not ((shares > 0) & (shares < 0.5)).any():
            alone.append(square)
    return alone


def _label(square: Rectangle, words: list[Word]) -> Word | None:
    for word in words:
        start, above, end, below = upright(square, word.turns)
        gap = max(word.left - end, start - word.right)
        if word.top < (above + below) / 2 < word.bottom and -1 < gap < 3 * word.height:
            return word
    return None


def _sign(square: Rectangle, ink: Ink) -> str | None:
    """None for a shape that is filled evenly, such as a bullet."""
    left, bottom, right, top = square

    def inked(rim: float) -> float:
        rim *= right - left
        pixels = ink.pixels[ink.within((left + rim, bottom + rim, right - rim, top - rim))]
        return float((pixels < _INKED).mean()) if pixels.size else 1.0

    if inked(0.3) < 0.05:
        return "☐" if inked(0) > 0.05 else None
    return "☒" if inked(0.18) < 0.95 else None
