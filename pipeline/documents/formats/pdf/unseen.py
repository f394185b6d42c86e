"""Characters that nobody sees: under a box, in the colour of their ground, or in a layer that is switched off.

Colours and the order of painting only raise the doubt. The page is then drawn with and without that text.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import repeat
from math import inf

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium
from numpy.typing import NDArray

from pincite.pipeline.documents.formats.pdf.bulk import address_of, each
from pincite.pipeline.documents.formats.pdf.drawing import Colour, Cover, Drawing, Text, as_object, bounds
from pincite.pipeline.documents.formats.pdf.ink import Ink
from pincite.pipeline.documents.formats.pdf.lines import find_runs
from pincite.pipeline.documents.formats.pdf.words import Rectangle, Word, boxes_of, shares_under, upright

_PAPER = 255, 255, 255, 255
_COVERS_TOGETHER = 256
_SMALLEST = 0.6  # Points.
_FAINTEST = 12  # Shades of grey, out of 255, that can be told apart.


def unseen_characters(
    page: pypdfium2.PdfPage, characters: pypdfium2.PdfTextPage, words: list[Word], drawing: Drawing, layered: bool
) -> set[int]:
    """Unseen words that stand for the print in a picture are the work of an earlier OCR, and are not among them."""
    doubted = list(_doubted(characters, words, drawing, layered))
    if not doubted:
        return set()
    bare = Ink.of(page, without=drawing.texts.handles)
    orders = {text.order for _, texts in doubted for text in texts.values() if text.painted}
    others = zip(drawing.texts.handles, drawing.texts.orders, strict=True)
    alone = Ink.of(page, [handle for handle, order in others if order not in orders]) if orders else bare
    painted = np.abs(alone.pixels - bare.pixels) > _FAINTEST
    unseen: dict[int, Text] = {}
    for word, texts in doubted:
        if (drawing.pictures or drawing.outlines) and _lies_on_print(word, bare):
            continue
        blank = {i: text for i, text in texts.items() if not text.painted or _is_blank(characters, i, painted, bare)}
        if len(blank) == len(texts) or not _is_cut_lengthwise(word, drawing.covers, texts):
            unseen |= blank
    if any(text.painted for text in unseen.values()):
        again = _printed_again(characters, drawing, {text.order: text for text in unseen.values()})
        return {index for index, text in unseen.items() if text.order not in again}
    return set(unseen)


def out_of_sight(words: list[Word], sheet: Rectangle) -> Iterator[int]:
    """Lines that lie wholly off the page, and print too small to be read. A line that only runs off is kept."""
    off = {id(words[place]) for place in np.flatnonzero(shares_under(boxes_of(words), sheet) == 0)}
    low = [word for word in words if word.bottom - word.top < _SMALLEST]
    specks = [word for word in low if (word.right - word.left) / len(word.text) < _SMALLEST]
    for run in find_runs(words) if off else ():
        if all(id(word) in off for word in run.words) and not _is_beside_the_text(run.words[0], words, off):
            yield from range(run.words[0].first, run.words[-1].last)
    if len(specks) < len(words) / 2:  # Otherwise the file misstates the size of its font.
        yield from (index for word in specks for index in range(word.first, word.last))


def _is_beside_the_text(first: Word, words: list[Word], off: set[int]) -> bool:
    """As is the last column of a table that was too wide."""
    return any(id(word) not in off and abs(word.bottom - first.bottom) < first.height / 2 for word in words)


def _doubted(
    characters: pypdfium2.PdfTextPage, words: list[Word], drawing: Drawing, layered: bool
) -> Iterator[tuple[Word, dict[int, Text]]]:
    """Each word with its doubtful characters."""
    boxes, covers = boxes_of(words), np.array([cover.box for cover in drawing.covers]).reshape(-1, 4)
    for place in range(len(words)) if layered else _suspects(characters, words, boxes, drawing):
        word = words[place]
        sides = np.minimum(covers[:, 2:], boxes[place, 2:]) - np.maximum(covers[:, :2], boxes[place, :2])
        shares = sides.clip(0).prod(axis=1) / max((word.right - word.left) * word.height, 1e-6)
        touching = [(drawing.covers[at], shares[at]) for at in np.flatnonzero(shares > 0.05)]
        ends = (drawing.text_at(characters, index) for index in {word.first, word.last - 1})
        if any(text and _in_doubt(text, touching, layered) for text in ends):
            texts = ((index, drawing.text_at(characters, index)) for index in range(word.first, word.last))
            yield word, {index: text for index, text in texts if text and _in_doubt(text, touching, layered)}


def _suspects(
    characters: pypdfium2.PdfTextPage, words: list[Word], boxes: NDArray[np.float64], drawing: Drawing
) -> list[int]:
    """A quick sifting: the words in a pale or unpainted text, and those that touch a later or like-coloured cover."""
    texts = drawing.texts
    odd = not texts.all_painted or any(_alike(colour, _PAPER) for colour in texts.colours)
    if not (words and (odd or drawing.covers)):
        return []
    ends = [index for word in words for index in (word.first, word.last - 1)]
    handles = each(pdfium.FPDFText_GetTextObject, repeat(address_of(characters.raw)), ends)
    earliest = texts.orders_of(handles).reshape(-1, 2).min(axis=1)
    suspect = np.zeros(len(words), bool)
    if odd:
        own = filter(None, map(texts.get, set(handles)))
        faint = {text.handle for text in own if not text.painted or _alike(text.colour, _PAPER)}
        suspect |= np.array([handle in faint for handle in handles]).reshape(-1, 2).any(axis=1)
    grounds = {cover.colour for cover in drawing.covers}
    alike = {ground for ground in grounds if ground and any(_alike(colour, ground) for colour in texts.colours)}
    left, bottom, right, top = boxes.T
    for start in range(0, len(drawing.covers), _COVERS_TOGETHER):
        some = drawing.covers[start : start + _COVERS_TOGETHER]
        x0, y0, x1, y1 = np.array([cover.box for cover in some]).T[:, :, None]
        orders = np.array([inf if cover.colour in alike else cover.order for cover in some])[:, None]
        suspect |= ((orders > earliest) & (x0 < right) & (left < x1) & (y0 < top) & (bottom < y1)).any(axis=0)
    places: list[int] = np.flatnonzero(suspect).tolist()
    return places


def _in_doubt(text: Text, covers: list[tuple[Cover, float]], layered: bool) -> bool:
    if not text.painted or (covers and covers[-1][0].order > text.order):
        return True
    if layered and (text.nested or pdfium.FPDFPageObj_CountMarks(as_object(text.handle))):
        return True
    ground = next((cover.colour for cover, share in reversed(covers) if share > 0.5), None)
    return _alike(text.colour, ground or _PAPER)


@lru_cache(maxsize=256)
def _alike(colour: Colour, ground: Colour) -> bool:
    return max(abs(a - b) for a, b in zip(colour[:3], ground[:3], strict=True)) * colour[3] / 255 < 2 * _FAINTEST


def _is_blank(characters: pypdfium2.PdfTextPage, index: int, painted: NDArray[np.bool_], bare: Ink) -> bool:
    left, bottom, right, top = box = characters.get_charbox(index)
    shape = painted[bare.within(box if right > left and top > bottom else characters.get_charbox(index, loose=True))]
    return bool(shape.size and shape.mean() < 0.06)


def _is_cut_lengthwise(word: Word, covers: list[Cover], texts: dict[int, Text]) -> bool:
    """A cover that hides only the foot of a line hides its small letters, and leaves the word legible."""
    order = max(text.order for text in texts.values())
    edges = (upright(cover.box, word.turns) for cover in covers if cover.order > order)
    return any(
        left <= word.left
        and word.right <= right
        and top < word.bottom
        and word.top < bottom
        and (word.top < top or bottom < word.bottom)
        for left, top, right, bottom in edges
    )


def _lies_on_print(word: Word, bare: Ink) -> bool:
    """Whether strokes cross the word's box about as often as its letters would. A signature line has none."""
    pixels = bare.pixels[bare.within(word.box)]
    if not pixels.size:
        return False
    darkest, lightest = pixels.min(), pixels.max()
    strokes = np.diff(pixels < (darkest + lightest) / 2, axis=1 - word.turns % 2).sum(axis=1 - word.turns % 2)
    return bool(lightest - darkest > 2 * _FAINTEST and strokes.max() >= max(sum(map(str.isalnum, word.text)) / 2, 1))


def _printed_again(characters: pypdfium2.PdfTextPage, drawing: Drawing, unseen: dict[int, Text]) -> set[int]:
    """Of two equal texts in one place pdfium reports the first, though it may be the second that shows."""
    reported = {text.order for index in range(characters.count_chars()) if (text := drawing.text_at(characters, index))}
    silent = [text for text in drawing.texts if text.painted and text.order not in reported]
    boxes, orders = bounds([text.handle for text in silent]), np.array([text.order for text in silent])
    return {
        order
        for order, text in unseen.items()
        if ((np.abs(boxes - bounds([text.handle])).max(axis=1) < 2) & (orders > order)).any()
    }
