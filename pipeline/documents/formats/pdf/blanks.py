"""Values typed into a form's blanks afterwards, as e-signing services and flattened forms leave them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pypdfium2
from numpy.typing import NDArray

from pincite.pipeline.documents.formats.pdf.lines import WIDE_GAP
from pincite.pipeline.documents.formats.pdf.words import Rectangle, Word, upright

_BLANK = re.compile(r"_{2,}|\.{4,}|…{2,}")
_ORDINAL_ENDS = "st", "nd", "rd", "th"
_ABOVE = 0.45  # How far above a blank's box the middle of its value may lie, in line heights.


def typed_over(characters: pypdfium2.PdfTextPage, words: list[Word]) -> Iterator[int]:
    """The underscores or dots of each blank that has a value on it."""
    hosts = [word for word in words if "__" in word.text or "...." in word.text or "……" in word.text]
    others = _Printed([word for word in words if _is_a_value(word)] if hosts else [])
    for word in hosts:
        if word.last - word.first != len(word.text):
            continue
        for blank in _BLANK.finditer(word.text):
            first, last = word.first + blank.start(), word.first + blank.end()
            ends = (upright(characters.get_charbox(index, loose=True), word.turns) for index in (first, last - 1))
            (left, *_), (_, _, right, _) = ends
            if any(value is not word for value in others.on(replace(word, left=left, right=right))):
                yield from range(first, last)


def filled(words: list[Word], rules: list[Rectangle]) -> list[Word]:
    """With each value in the place of its blank, and as wide as that, so that it joins the words on both sides."""
    blanks = {id(word): word for word in words if word.absent == "blank"}
    gaps = dict(_ruled_gaps(words, rules))
    if not (blanks or gaps):
        return words
    others = _Printed([word for word in words if _is_a_value(word)])
    moved: set[int] = set()
    values: dict[int, list[Word]] = {}
    for key, blank in (blanks | gaps).items():
        own = [word for word in others.with_overflow(others.on(blank)) if id(word) not in moved and id(word) != key]
        moved.update(map(id, own))
        values[key] = _fitted(own, blank)
    kept: list[Word] = []
    after_a_value = False
    for word in words:
        if id(word) not in moved and id(word) not in blanks:
            parted = after_a_value and word.text[0].isalpha() and word.text not in _ORDINAL_ENDS
            kept.append(replace(word, spaced=True) if parted else word)
            after_a_value = False
        if own := values.get(id(word), []):
            before = kept[-1].text[-1] if kept else ""
            touches = (
                before in "$€£¥(" if id(word) in gaps else not word.spaced and not (before.isalpha() or before in ":,")
            )
            own[0].spaced, after_a_value = not touches, True
            kept += own
    return kept


def _is_a_value(word: Word) -> bool:
    return not word.absent and bool(word.text.strip("_.…")) and not _BLANK.search(word.text)


class _Printed:
    """Words in the order in which they are drawn."""

    def __init__(self, words: list[Word]) -> None:
        self._words = words
        self._places = {id(word): place for place, word in enumerate(words)}
        edges = [(word.left, word.right, (word.top + word.bottom) / 2, word.turns) for word in words]
        self._edges: NDArray[np.float64] = np.array(edges).reshape(-1, 4).T

    def on(self, blank: Word) -> list[Word]:
        left, right, middle, turns = self._edges
        shared = np.minimum(right, blank.right) - np.maximum(left, blank.left)
        level = (blank.top - _ABOVE * blank.height < middle) & (middle < blank.bottom) & (turns == blank.turns)
        over = shared > np.minimum(right - left, blank.right - blank.left) / 2
        found = [self._words[place] for place in np.flatnonzero(level & over)]
        # The line above may be set that close, and is drawn before the blank.
        return [word for word in found if word.first > blank.first or word.bottom > blank.top + blank.height / 2]

    def with_overflow(self, value: list[Word]) -> list[Word]:
        """A value may be longer than its blank."""
        value = sorted(value, key=lambda word: word.first)
        while value and (place := self._places[id(value[-1])] + 1) < len(self._words):
            last, following = value[-1], self._words[place]
            beside = following.top == last.top and 0 <= following.left - last.right < 0.7 * last.height
            if not beside or following.first > last.last + 1:
                break
            value.append(following)
        return value


def _fitted(value: list[Word], blank: Word) -> list[Word]:
    step = (blank.right - blank.left) / max(len(value), 1)
    return [
        replace(word, left=left, right=left + step, top=blank.top, bottom=blank.bottom)
        for word, left in zip(value, (blank.left + place * step for place in range(len(value))), strict=True)
    ]


def _ruled_gaps(words: list[Word], rules: list[Rectangle]) -> Iterator[tuple[int, Word]]:
    """Blanks that are drawn as a line between two words of a sentence, each by the identity of the word before it."""
    gaps = [
        (a, b)
        for a, b in pairwise(words if rules else ())
        if a.top == b.top
        and b.left - a.right > WIDE_GAP * (a.bottom - a.top)
        and (b.text[0].islower() or b.text[0] in ".,;)")
    ]
    for a, b in gaps:
        for left, top, right, _ in (upright(rule, a.turns) for rule in rules):
            spans = -1 < left - a.right < a.height and -1 < b.left - right < a.height
            if spans and abs(top - a.bottom) < a.height / 2:
                yield id(a), replace(a, left=a.right, right=b.left)
                break
