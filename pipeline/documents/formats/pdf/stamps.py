"""Watermarks and stamps: words that lie across the text, and are no part of its sentences."""

import math
from itertools import groupby, pairwise
from statistics import median

import pypdfium2
import pypdfium2.raw as pdfium

from pincite.pipeline.documents.formats.pdf.drawing import Drawing, Text
from pincite.pipeline.documents.formats.pdf.words import Word, boxes_of, shares_under

_SLANT = math.radians(7)  # A crooked scan's text layer leans less.


def find_stamps(
    characters: pypdfium2.PdfTextPage, words: list[Word], drawing: Drawing
) -> tuple[list[Word], list[list[Word]]]:
    """The page's own words, and each stamp's."""
    if not words:
        return [], []
    matrix = pdfium.FS_MATRIX()
    usual = median(word.height for word in words)
    any_pale = any(map(_is_pale, drawing.texts.values()))
    slanted, faint = set(), set()
    for place, word in enumerate(words):
        # The baseline's direction. pdfium's own angle is the stems', which lean in italics too.
        pdfium.FPDFText_GetMatrix(characters.raw, word.first, matrix)
        if matrix.b and _SLANT < math.atan2(matrix.b, matrix.a) % (math.pi / 2) < math.pi / 2 - _SLANT:
            slanted.add(place)
        elif word.height > 2.5 * usual or (any_pale and _is_pale(drawing.text_at(characters, word.first))):
            faint.add(place)
    stamped = slanted | _lying_across(words, faint, slanted)
    if not stamped:
        return words, []
    groups = [
        (key, [words[place] for place in group]) for key, group in groupby(range(len(words)), stamped.__contains__)
    ]
    own = [word for is_stamp, group in groups if not is_stamp for word in group]
    return own, [_spelled(group) for is_stamp, group in groups if is_stamp and not all(word.absent for word in group)]


def _is_pale(text: Text | None) -> bool:
    if text is None or not text.painted:
        return False
    red, green, blue, opacity = text.colour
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
