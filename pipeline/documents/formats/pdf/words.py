"""A page's words with their boxes, from pdfium's characters."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Literal

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium
from numpy.typing import NDArray

from pincite.pipeline.documents.formats.numerals import raised
from pincite.pipeline.documents.formats.pdf.bulk import address_of, each, fetched

Rectangle = tuple[float, float, float, float]
Absence = Literal["struck", "unseen", "blank"]

UNKNOWN = "\ufffd"
# pdfium reports a hyphen at a line's end as U+0002 or U+FFFE. Fonts map ";" to its Greek twin.
_PLAIN = {0x02: "-", 0xFFFE: "-", 0xAD: "-", 0x37E: ";", 0xF0B7: "•"} | {
    ligature: unicodedata.normalize("NFKC", chr(ligature)) for ligature in range(0xFB00, 0xFB07)
}
_PLAIN |= {0x19F: "ti", 0x1A9: "tt"}  # Calibri's ligatures, as Word prints them.
_UNSPACED = 0x2E80  # From here on, scripts may be written without spaces.
_ORDINARY = np.array(
    [32 < code < _UNSPACED and code not in _PLAIN and not chr(code).isspace() for code in range(_UNSPACED + 1)]
)


@dataclass(slots=True)
class Word:
    """The edges are those of the page turned so that the word is upright, with y growing down.

    `box` is the same rectangle in PDF user space. `spaced` is false where the word touches the one
    before it, as Chinese characters do. `depth` runs from 0 at the page's top to 1 at its foot.
    An `absent` word keeps its place in the layout, and gives no text.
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
    first: int = 0  # Its characters in pdfium's count are [first, last).
    last: int = 0
    absent: Absence | None = None

    @classmethod
    def at(cls, text: str, box: Rectangle, turns: int, sheet: Rectangle, spaced: bool = True) -> "Word":
        edges, (_, top, _, bottom) = upright(box, turns), upright(sheet, turns)
        return cls(text, *edges, box, (edges[1] - top) / max(bottom - top, 1), turns, spaced)

    @property
    def height(self) -> float:
        return self.bottom - self.top


class Characters:
    """A page's characters in pdfium's count, with the code and box of each."""

    def __init__(self, page: pypdfium2.PdfTextPage, sheet: Rectangle) -> None:
        self._page, self._sheet, self._address = page, sheet, address_of(page.raw)
        count = page.count_chars()
        codes = np.frombuffer(page.get_text_range(errors="replace").encode("utf-32-le"), np.uint32).copy()
        if len(codes) != count or (codes > 0xFFFF).any():  # Its text leaves some characters out, and joins others.
            codes = np.full(count, 0xFFFD, np.uint32)
        doubtful = np.flatnonzero(codes >= 0xFFFD)
        codes[doubtful] = each(pdfium.FPDFText_GetUnicode, repeat(self._address), doubtful.tolist())
        self._codes = codes
        boxes = fetched(pdfium.FPDFText_GetLooseCharBox, self._address, range(count), values=4, kind=np.float32)
        self._boxes = boxes[:, [0, 3, 2, 1]].astype(np.float64)

    def words(self, absent: Mapping[int, Absence], shown: Mapping[int, str]) -> list[Word]:
        """In the order in which the file draws them. `absent` and `shown` correct characters, by index."""
        starts, ends, plain = self._stretches([*absent, *shown])
        angles = each(pdfium.FPDFText_GetCharAngle, repeat(self._address), starts.tolist())
        plain &= np.array(angles) == 0
        left, bottom, _, top = self._boxes[starts].T
        depth = (self._sheet[3] - top) / max(self._sheet[3] - self._sheet[1], 1)
        text = np.where(self._codes < _UNSPACED, self._codes, 32).astype("<u4").tobytes().decode("utf-32-le")
        columns = (starts, ends, plain, left, bottom, self._boxes[ends - 1, 2], top, depth)
        words = []
        for start, end, is_plain, x0, y0, x1, y1, down in zip(*(column.tolist() for column in columns), strict=True):
            if is_plain:
                words.append(Word(text[start:end], x0, -y1, x1, -y0, (x0, y0, x1, y1), down, 0, True, start, end))
            else:
                words += self._letter_by_letter(start, end, absent, shown)
        return words

    def _stretches(self, corrected: list[int]) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.bool_]]:
        """Those between spaces, and whether each is plainly one word: ordinary letters, side by side on one line."""
        codes, (left, bottom, right, top) = self._codes, self._boxes.T
        space = (codes == 32) | (codes == 0xA0)
        breaks = np.flatnonzero((codes[:-1] == 13) & (codes[1:] == 10))
        space[breaks] = space[breaks + 1] = True
        space[corrected] = False
        odd = ~_ORDINARY[codes.clip(max=_UNSPACED)] | ~np.isfinite(self._boxes).all(axis=1)
        odd[corrected] = True
        with np.errstate(invalid="ignore"):
            beside = (right[:-1] - (right - left)[1:] / 2 < left[1:]) & (left[1:] < right[:-1] + (top - bottom)[1:])
        odd[1:] |= ~(space[:-1] | (beside & (top[1:] == top[:-1]) & (bottom[1:] == bottom[:-1])))
        starts, ends = np.flatnonzero(np.diff(space, prepend=True, append=True)).reshape(-1, 2).T
        so_far = np.concatenate([[0], odd.cumsum()])
        return starts, ends, so_far[starts] == so_far[ends]

    def _letter_by_letter(
        self, start: int, end: int, absent: Mapping[int, Absence], shown: Mapping[int, str]
    ) -> list[Word]:
        words: list[Word] = []
        word: Word | None = None
        spaced, previous = True, self._sheet
        boxes = map(tuple, self._boxes[start:end].tolist())
        for index, code, box in zip(range(start, end), self._codes[start:end].tolist(), boxes, strict=True):
            if 0xDC00 <= code < 0xE000 and word and 0xD800 <= (high := ord(word.text[-1])) < 0xDC00:
                word.text = word.text[:-1] + chr(0x10000 + ((high - 0xD800) << 10) + code - 0xDC00)
                continue
            character = shown.get(index) or _PLAIN.get(code) or chr(code if 0 < code <= 0x10FFFF else 0xFFFD)
            if character < " " and _has_ink(self._page, index):
                character = UNKNOWN
            if character <= " " or character.isspace():
                word, spaced = None, True
                continue
            if not math.isfinite(sum(box)):
                raise pypdfium2.PdfiumError("a character has no place on the page")
            if code == 0xAD and word and not _has_ink(self._page, index):  # A soft hyphen that is not printed.
                continue
            absence = absent.get(index)
            if word and word.absent == absence and _extend(word, character, box, previous):
                word.last, previous = index + 1, box
                continue
            touches = word is not None and (_wide(word, character) or (word.absent != absence and _beside(word, box)))
            turns = _turns(pdfium.FPDFText_GetCharAngle(self._page.raw, index))
            word = Word.at(character, box, turns, self._sheet, spaced or not touches)
            word.first, word.last, word.absent = index, index + 1, absence
            words.append(word)
            spaced, previous = False, box
        for word in words:
            word.text = word.text.encode(errors="replace").decode()  # Half a surrogate pair is no text.
        return words


def printed_once(words: list[Word]) -> list[Word]:
    """Without the second printing that makes false bold or a shadow."""
    if not _may_have_twins(words):
        return words
    seen: defaultdict[str, list[Word]] = defaultdict(list)
    kept = []
    for word in words:
        near, twins = word.height / 4, seen[word.text]
        along = min(near, (word.right - word.left) * 0.6)
        for twin in twins[-200:]:
            if abs(twin.top - word.top) < near and abs(twin.left - word.left) < along:
                twin.absent = word.absent if twin.absent == "unseen" else twin.absent
                break
        else:
            twins.append(word)
            kept.append(word)
    return kept


def _may_have_twins(words: list[Word]) -> bool:
    """Whether two start at nearly one spot: on one line, or on two lines that nearly coincide."""
    if len(words) < 2:
        return False
    left, top = np.array([word.left for word in words]), np.array([word.top for word in words])
    near = max([word.bottom - word.top for word in words]) / 4
    by_depth = np.argsort(top)
    line = np.empty(len(words))
    line[by_depth] = (np.diff(top[by_depth], prepend=-np.inf) >= near).cumsum()
    order = np.lexsort((left, line))
    return bool(((np.diff(line[order]) == 0) & (np.diff(left[order]) < near)).any())


def boxes_of(words: list[Word]) -> NDArray[np.float64]:
    return np.fromiter(chain.from_iterable([word.box for word in words]), np.float64, 4 * len(words)).reshape(-1, 4)


def shares_under(boxes: NDArray[np.float64], cover: Rectangle) -> NDArray[np.float64]:
    """How much of each box lies within the rectangle, from 0 to 1."""
    sides = np.minimum(boxes[:, 2:], cover[2:]) - np.maximum(boxes[:, :2], cover[:2])
    shares: NDArray[np.float64] = sides.clip(0).prod(axis=1) / (boxes[:, 2:] - boxes[:, :2]).prod(axis=1).clip(1e-6)
    return shares


def upright(box: Rectangle, turns: int) -> Rectangle:
    left, bottom, right, top = box
    if turns == 0:
        return left, -top, right, -bottom
    if turns == 1:
        return -top, -right, -bottom, -left
    if turns == 2:
        return -right, bottom, -left, top
    return bottom, left, top, right


def _turns(angle: float) -> int:
    quarters = angle / (math.pi / 2) if math.isfinite(angle) else 0
    return round(quarters) % 4


def _has_ink(characters: pypdfium2.PdfTextPage, index: int) -> bool:
    """A control character with a shape is a letter that the font names wrongly."""
    if pdfium.FPDFText_IsGenerated(characters.raw, index):
        return False
    left, bottom, right, top = characters.get_charbox(index)
    return bool(min(right - left, top - bottom) > 0.5)


def _wide(word: Word, character: str) -> bool:
    """Whether either side is of a script that is written without spaces."""
    return any("\u2e80" <= c < "\ud800" or "\uff00" <= c != UNKNOWN for c in (word.text[-1], character))


def _beside(word: Word, box: Rectangle) -> bool:
    left, top, _, bottom = upright(box, word.turns)
    return abs(left - word.right) < word.height / 2 and top < word.bottom and bottom > word.top


def _extend(word: Word, character: str, box: Rectangle, previous: Rectangle) -> bool:
    """Add the character to the word if it stands right beside it. `previous` is the box of the one before."""
    old = word.box
    on_its_line = word.turns == 0 and box[1] == old[1] and box[3] == old[3]
    if on_its_line and character < "\u2e80" and old[2] - (box[2] - box[0]) / 2 < box[0] < old[2] + box[3] - box[1]:
        word.text += character  # The usual case, for speed.
        word.right, word.box = box[2], (old[0], old[1], box[2], old[3])
        return True
    left, top, right, bottom = upright(box, word.turns)
    height = word.bottom - word.top
    if bottom - top > height:
        height = bottom - top
    beside = left < word.right + height and right > word.left - height
    if not beside or top > word.bottom - height / 4 or bottom < word.top + height / 4:
        return False
    if character >= "\u2e80" and _wide(word, character):
        return False
    if left < word.right - (right - left) / 2 and box != previous:  # A ligature's letters share one box.
        if "__" in word.text and character != "_":
            return False  # Typed into the blank.
        if character == word.text[-1] and abs(left - upright(previous, word.turns)[0]) < height / 8:
            return True  # The same letter, printed twice.
        if character == word.text[0] and abs(left - word.left) < height / 4:
            return False  # The same word, printed again.
    if character.isdigit() and bottom - top < 0.85 * height and bottom < word.bottom - height / 5:
        character = raised(character) if word.text[-1] != "(" or word.text[-2:-1].isdigit() else character
    word.text += character
    word.box = min(old[0], box[0]), min(old[1], box[1]), max(old[2], box[2]), max(old[3], box[3])
    word.left, word.top, word.right, word.bottom = upright(word.box, word.turns)
    return True
