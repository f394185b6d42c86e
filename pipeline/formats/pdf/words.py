"""A page's words with their boxes, from pdfium's characters."""

import ctypes
import math
import unicodedata
from dataclasses import dataclass

import pypdfium2
import pypdfium2.raw as pdfium

from pincite.pipeline.formats.numerals import raised

Rectangle = tuple[float, float, float, float]

# pdfium reports a hyphen at a line's end as U+0002 or U+FFFE. Fonts map ";" to its Greek twin.
_PLAIN = {0x02: "-", 0xFFFE: "-", 0xAD: "-", 0x37E: ";", 0xF0B7: "•"} | {
    ligature: unicodedata.normalize("NFKC", chr(ligature)) for ligature in range(0xFB00, 0xFB07)
}


@dataclass(slots=True)
class Word:
    """The edges are those of the page turned so that the word is upright, with y growing down.

    `box` is the same rectangle in PDF user space. `spaced` is false where the word touches the one
    before it, as Chinese characters do. `depth` runs from 0 at the page's top to 1 at its foot.
    """

    text: str
    left: float
    top: float
    right: float
    bottom: float
    box: Rectangle
    depth: float
    turns: int = 0
    spaced: bool = True

    @property
    def height(self) -> float:
        return self.bottom - self.top


def read_words(page: pypdfium2.PdfPage) -> list[Word]:
    """The words in the order in which the file draws them."""
    page.set_rotation(0)  # In memory only: pdfium orders the characters of a turned page otherwise.
    characters = page.get_textpage()
    handle, rect = characters.raw, pdfium.FS_RECTF()
    reference = ctypes.byref(rect)
    sheet = page.get_bbox()
    words: list[Word] = []
    word: Word | None = None
    spaced = True
    for index in range(characters.count_chars()):
        code = pdfium.FPDFText_GetUnicode(handle, index)
        if 0xDC00 <= code < 0xE000 and word and 0xD800 <= (high := ord(word.text[-1])) < 0xDC00:
            word.text = word.text[:-1] + chr(0x10000 + ((high - 0xD800) << 10) + code - 0xDC00)
            continue
        character = _PLAIN.get(code) or chr(code if 0 < code <= 0x10FFFF else 0xFFFD)
        if character <= " " or character.isspace():
            word, spaced = None, True
            continue
        pdfium.FPDFText_GetLooseCharBox(handle, index, reference)
        box = rect.left, rect.bottom, rect.right, rect.top
        if not math.isfinite(sum(box)):
            raise pypdfium2.PdfiumError("a character has no place on the page")
        if word and _extend(word, character, box):
            continue
        angle = pdfium.FPDFText_GetCharAngle(handle, index)
        turns = round(angle / (math.pi / 2)) % 4 if math.isfinite(angle) else 0
        edges, (_, top, _, bottom) = _upright(box, turns), _upright(sheet, turns)
        depth = (edges[1] - top) / max(bottom - top, 1)
        word = Word(character, *edges, box, depth, turns, spaced or not _wide(word, character))
        words.append(word)
        spaced = False
    characters.close()
    for word in words:
        word.text = word.text.encode(errors="replace").decode()  # Half a surrogate pair is no text.
    return words


def _wide(word: Word | None, character: str) -> bool:
    """Whether either side is of a script that is written without spaces."""
    return word is not None and any("\u2e80" <= c < "\ud800" or c >= "\uff00" for c in (word.text[-1], character))


def _extend(word: Word, character: str, box: Rectangle) -> bool:
    """Add the character to the word if it stands right beside it."""
    left, top, right, bottom = _upright(box, word.turns)
    height = max(word.bottom - word.top, bottom - top)
    beside = left < word.right + height and right > word.left - height
    if not beside or top > word.bottom - height / 4 or bottom < word.top + height / 4:
        return False
    if character >= "\u2e80" and _wide(word, character):
        return False
    if character.isdigit() and any(map(str.isdigit, word.text[-2:])):
        character = (
            raised(character) if bottom - top < 0.85 * height and bottom < word.bottom - height / 5 else character
        )
    word.text += character
    word.left, word.top = min(word.left, left), min(word.top, top)
    word.right, word.bottom = max(word.right, right), max(word.bottom, bottom)
    old = word.box
    word.box = min(old[0], box[0]), min(old[1], box[1]), max(old[2], box[2]), max(old[3], box[3])
    return True


def _upright(box: Rectangle, turns: int) -> Rectangle:
    left, bottom, right, top = box
    if turns == 0:
        return left, -top, right, -bottom
    if turns == 1:
        return -top, -right, -bottom, -left
    if turns == 2:
        return -right, bottom, -left, top
    return bottom, left, top, right
