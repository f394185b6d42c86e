"""Hebrew and Arabic. Files draw them in any order, so their letters and words are ordered by where they stand."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from statistics import median

import pypdfium2
import pypdfium2.raw as pdfium

from pincite.pipeline.documents.formats.pdf.words import UNKNOWN, Rectangle, Word, upright

_LEFTWARD = re.compile("[\u05d0-\u05f4\u0620-\u064a\u066e-\u06d3\u06fa-\u06ff\u0750-\u08c9\ufb1d-\ufdff\ufe70-\ufefc]")
_LATIN = re.compile("[A-Za-z]")
# Within a word, a figure or a name still runs from left to right.
_RIGHTWARD = re.compile(r"[$€£₪]?[A-Za-z\d](?:[A-Za-z\d]|[.,:/'@_-](?=[A-Za-z\d]))*%?|.", re.DOTALL)
_LAM_ALEF = re.compile("\u0644[\u0622\u0623\u0625\u0627]")


@dataclass
class _Glyph:
    text: str
    left: float
    right: float
    box: Rectangle
    word: Word


def is_leftward(words: list[Word]) -> bool:
    """Whether most of them are in a script that runs from right to left."""
    text = "".join(word.text for word in words)
    return not text.isascii() and len(_LEFTWARD.findall(text)) > len(_LATIN.findall(text))


def mirrored(words: list[Word]) -> list[Word]:
    """With left and right exchanged, so that lines, cells and columns are found as on any other page."""
    return [replace(word, left=-word.right, right=-word.left) for word in words]


def in_reading_order(characters: pypdfium2.PdfTextPage, words: list[Word], sheet: Rectangle) -> list[Word]:
    if not _LEFTWARD.search("".join(word.text for word in words)):
        return words
    ordered, page = [], is_leftward(words)
    for line in _lines(words):
        if not any(_LEFTWARD.search(word.text) for word in line):
            ordered += line
            continue
        leftward = is_leftward(line)
        spelled = [
            _word(glyphs, leftward, sheet) for glyphs in _apart(_glyphs(characters, line), _spaces(characters, line))
        ]
        spelled = _ordered(spelled, leftward)
        ordered += spelled if leftward == page else _flipped(spelled)
    return ordered


def _lines(words: list[Word]) -> list[list[Word]]:
    """Words that were drawn one after another at one height."""
    lines: list[list[Word]] = []
    for word in words:
        last = lines[-1][-1] if lines else None
        if last and last.turns == word.turns and abs(last.bottom - word.bottom) < word.height / 2:
            lines[-1].append(word)
        else:
            lines.append([word])
    return lines


def _glyphs(characters: pypdfium2.PdfTextPage, line: list[Word]) -> list[_Glyph]:
    """From left to right, each with its vowel marks."""
    glyphs, marks = dict[Rectangle, _Glyph](), []
    for word in line:
        for index in range(word.first, word.last):
            letter = characters.get_text_range(index, 1, errors="replace") or UNKNOWN
            box = characters.get_charbox(index, loose=True)
            left, _, right, _ = upright(box, word.turns)
            if unicodedata.combining(letter[0]):
                marks.append(((left + right) / 2, letter))
            elif glyph := glyphs.get(box):
                # A ligature's letters share one box, and pdfium has mostly turned them round.
                turned = _LEFTWARD.match(letter) and not _LAM_ALEF.fullmatch(glyph.text + letter)
                glyph.text = letter + glyph.text if turned else glyph.text + letter
            else:
                glyphs[box] = _Glyph(letter, left, right, box, word)
    for middle, mark in marks if glyphs else ():
        min(glyphs.values(), key=lambda glyph: abs((glyph.left + glyph.right) / 2 - middle)).text += mark
    return sorted(glyphs.values(), key=lambda glyph: glyph.left + glyph.right)


def _spaces(characters: pypdfium2.PdfTextPage, line: list[Word]) -> list[float]:
    """The middles of the spaces that the file draws. Those that pdfium adds fall inside such words."""
    drawn = (word for word in line[:-1] if not pdfium.FPDFText_IsGenerated(characters.raw, word.last))
    edges = (
        upright(characters.get_charbox(word.last, loose=True), word.turns)
        for word in drawn
        if characters.get_text_range(word.last, 1).isspace()
    )
    return [(left + right) / 2 for left, _, right, _ in edges if right > left]


def _apart(glyphs: list[_Glyph], spaces: list[float]) -> Iterator[list[_Glyph]]:
    word: list[_Glyph] = []
    gap = median(glyph.word.height for glyph in glyphs) / 6 if glyphs else 0
    for glyph in glyphs:
        if word and (
            glyph.left - max(each.right for each in word) > gap
            or any(word[-1].left + word[-1].right < 2 * space < glyph.left + glyph.right for space in spaces)
            or word[-1].word.absent != glyph.word.absent
        ):
            yield word
            word = []
        word.append(glyph)
    if word:
        yield word


def _word(glyphs: list[_Glyph], leftward: bool, sheet: Rectangle) -> Word:
    shape = "".join(glyph.text[0] for glyph in glyphs)
    if leftward and _LATIN.search(shape) and not _LEFTWARD.search(shape):
        stops = len(shape) - len(shape.lstrip(".,;:،"))  # They end the sentence, at the name's left.
        glyphs = glyphs[stops:] + glyphs[:stops]
    elif leftward or _LEFTWARD.search(shape):
        pieces = [glyphs[found.start() : found.end()] for found in _RIGHTWARD.finditer(shape)]
        glyphs = [glyph for piece in reversed(pieces) for glyph in piece]
    text = "".join(glyph.text for glyph in glyphs)
    for opening, closing in ("()", "[]"):
        # Programs differ on which way a bracket faces here. Its place in the word does not.
        text = re.sub(rf"^(\W*?)\{closing}(?=\W*\w)", rf"\g<1>{opening}", text)
        text = re.sub(rf"(\w\W*?)\{opening}(?=\W*$)", rf"\g<1>{closing}", text)
    lefts, bottoms, rights, tops = zip(*(glyph.box for glyph in glyphs), strict=True)
    origin = glyphs[0].word
    word = Word.at(text, (min(lefts), min(bottoms), max(rights), max(tops)), origin.turns, sheet)
    return replace(word, first=origin.first, last=origin.last, absent=origin.absent)


def _ordered(words: list[Word], leftward: bool) -> list[Word]:
    """Several words in the line's other script keep their own direction."""
    own, other = (_LEFTWARD, _LATIN) if leftward else (_LATIN, _LEFTWARD)
    groups = groupby(
        words[::-1] if leftward else words, lambda word: bool(other.search(word.text)) > bool(own.search(word.text))
    )
    return [word for against, group in groups for word in (_flipped(list(group)[::-1]) if against else group)]


def _flipped(words: list[Word]) -> list[Word]:
    """With their edges, but not their boxes, exchanged end for end, so that the layout sees them go the page's way."""
    ends = min((word.left for word in words), default=0) + max((word.right for word in words), default=0)
    return [replace(word, left=ends - word.right, right=ends - word.left) for word in words]
