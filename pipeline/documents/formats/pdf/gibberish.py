"""Text whose font names its letters wrongly, so that the page looks right and reads as noise."""

import re
import unicodedata
from dataclasses import replace

import numpy as np

from pincite.pipeline.documents.formats.languages import language_of, script_of
from pincite.pipeline.documents.formats.pdf.lines import Run
from pincite.pipeline.documents.formats.pdf.words import UNKNOWN, Word, boxes_of, shares_under

_NAMELESS = re.compile(rf"[{UNKNOWN}\ue000-\uf8ff\x80-\x9f]")
_ACCENTED = re.compile("[\xa1-\u024f]")


def reads_as_noise(words: list[Word]) -> bool:
    """Of a whole page."""
    return _is_noise([word.text for word in words], fewest=100, commonest=0.44)


def is_doubtful(run: Run) -> bool:
    return _has_holes(run) or _is_noise(run.text.split(), fewest=30, commonest=0.33)


def agree(words: list[Word], recognised: list[Word]) -> bool:
    stated = {word.text for word in words}
    return sum(word.text in stated for word in recognised) > len(recognised) / 2


def is_illegible(run: Run) -> bool:
    """Beyond doubt, with no page to check against."""
    return len(_NAMELESS.findall(run.text)) > len(run.text) / 3 or _is_noise(run.text.split(), 30, commonest=0.33)


def corrected(run: Run, recognised: list[Word]) -> list[Word] | None:
    """The run with its holes filled, or what OCR read in its place where the two disagree. None if it read nothing."""
    boxes = boxes_of(recognised)
    read = [recognised[place] for place in np.flatnonzero(shares_under(boxes, run.box) > 0.5)]
    if not read:
        return None
    page = " ".join(word.text for word in read)
    filled = [_filled(word, page) for word in run.words]
    agreeing = sum(word is not None and word.text in page for word in filled)
    if agreeing > len(filled) / 2 and all(filled):
        return [word for word in filled if word]
    return [
        replace(word, top=run.words[0].top, bottom=run.words[0].bottom) if word.turns == run.words[0].turns else word
        for word in read
    ]


def _filled(word: Word, page: str) -> Word | None:
    if not _is_holed(word.text):
        return word
    pattern = r"\S{1,3}?".join(map(re.escape, _NAMELESS.split(word.text)))
    found = set(re.findall(rf"(?<!\S){pattern}(?!\S)", page))
    return replace(word, text=found.pop()) if len(found) == 1 else None


def _is_holed(text: str) -> bool:
    """A nameless character by itself, or before a capital, is a bullet or another ornament."""
    nameless = len(_NAMELESS.findall(text))
    if nameless != 1:
        return nameless > 1
    return sum(map(str.isalnum, text)) > 1 and not (_NAMELESS.match(text) and text[1].isupper())


def _has_holes(run: Run) -> bool:
    return bool(_NAMELESS.search(run.text)) and any(_is_holed(word.text) for word in run.words)


def _is_noise(words: list[str], fewest: int, commonest: float) -> bool:
    """Eight letters make over half of any language in Latin script, and a third of a jumbled alphabet."""
    text = "".join(words).lower()
    if len(text) < fewest:
        return False
    latin = len(re.findall("[a-z]", text.replace("xxx", "")))  # Crosses stand for what was blanked out.
    jumbled = latin >= fewest and sum(map(text.count, "etaoinsr")) < commonest * latin
    odd = not text.isascii() and (
        len(_ACCENTED.findall(text)) + len(_NAMELESS.findall(text)) > len(text) / 2
        or sum(map(_mixes_scripts, words)) > len(words) / 3
    )
    return odd or (jumbled and language_of(words) is None)


def _mixes_scripts(word: str) -> bool:
    if word.isascii():
        return False
    scripts = {script_of(letter) for letter in word if letter.isalpha()}
    unassigned = any(unicodedata.category(letter) == "Cn" for letter in word)
    return unassigned or (len(scripts) > 1 and not scripts & {"CJK", "HANGUL", "THAI", "FULLWIDTH"})
