"""Watermarks and stamps: words that lie across the text, and are no part of its sentences."""

import math
from itertools import groupby, pairwise, repeat

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium

from pincite.pipeline.documents.formats.pdf.bulk import address_of, each, fetched
from pincite.pipeline.documents.formats.pdf.drawing import Colour, Drawing
from pincite.pipeline.documents.formats.pdf.words import Word, boxes_of, shares_under

_SLANT = math.radians(7)  # A crooked scan's text layer leans less.


def find_stamps(
    characters: pypdfium2.PdfTextPage, words: list[Word], drawing: Drawing
) -> tuple[list[Word], list[list[Word]]]:
    """The page's own words, and each stamp's."""
    if not words:
        return [], []
    # The baseline's direction. pdfium's own angle is the stems', which lean in italics too.
    firsts = [word.first for word in words]
    a, b, *_ = fetched(pdfium.FPDFText_GetMatrix, address_of(characters.raw), firsts, values=6, kind=np.float32).T
    with np.errstate(invalid="ignore"):
        slant = np.arctan2(b, a) % (math.pi / 2)
    slanted = set(np.flatnonzero((slant > _SLANT) & (slant < math.pi / 2 - _SLANT)).tolist())
    heights = np.array([word.bottom - word.top for word in words])
    faint = set(np.flatnonzero(heights > 2.5 * np.median(heights)).tolist())
    if any(map(_is_pale, drawing.texts.colours)):
        handles = each(pdfium.FPDFText_GetTextObject, repeat(address_of(characters.raw)), firsts)
        texts = enumerate(map(drawing.texts.get, handles))
        faint |= {place for place, text in texts if text and text.painted and _is_pale(text.colour)}
    faint -= slanted
    stamped = slanted | _lying_across(words, faint, slanted)
    if not stamped:
        return words, []
    groups = [
        (key, [words[place] for place in group]) for key, group in groupby(range(len(words)), stamped.__contains__)
    ]
    own = [word for is_stamp, group in groups if not is_stamp for word in group]
    return own, [_spelled(group) for is_stamp, group in groups if is_stamp and not all(word.absent for word in group)]


def _is_pale(colour: Colour) -> bool:
    red, green, blue, opacity = colour
    return opacity < 200 or 0.3 * red + 0.6 * green + 0.1 * blue > 125


def _lying_across(words: list[Word], faint: set[int], slanted: set[int]) -> set[int]:
    """The lines of pale or huge words that touch ordinary ones or part them, and their repeats on the page."""
    if not faint:
        return set()
    own = [word for place, word in enumerate(words) if place not in faint and place not in slanted and not word.absent]
    ordinary = boxes_of(own)
    lines: list[list[int]] = []
    for place in sorted(faint):
        if (
            lines
            and lines[-1][-1] == place - 1
            and abs(words[place].top - words[place - 1].top) < words[place].height / 3
        ):
            lines[-1].append(place)
        else:
            lines.append([place])
    texts = [" ".join(words[place].text for place in line) for line in lines]
    across = {
        text
        for text, line in zip(texts, lines, strict=True)
        if len(text) > 2
        and (
            any((shares_under(ordinary, words[place].box) > 0.3).any() for place in line)
            or _cuts_a_sentence(words[line[0]], own)
        )
    }
    return {place for text, line in zip(texts, lines, strict=True) if text in across for place in line}


def _cuts_a_sentence(first: Word, own: list[Word]) -> bool:
    """Whether it was put, before or after all the rest, between two lines of one sentence."""
    if not own or own[0].first < first.first < own[-1].first:
        return False
    middle = (first.top + first.bottom) / 2
    return any(
        before.bottom < middle < after.top < before.bottom + 2.5 * after.height
        and after.text[0].islower()
        and before.text[-1] not in ".:"
        for before, after in pairwise(own)
    )


def _spelled(words: list[Word]) -> list[Word]:
    """On a slope the letters of one word may have been taken apart. Only a space parts them."""
    for before, word in pairwise(words):
        word.spaced = word.first > before.last
    for word in words:
        word.absent = None  # What crosses or covers a bit of it is the page's own.
    return words
