"""Text to the terms that lexical search matches on."""

import re
import threading
import unicodedata
from collections.abc import Callable, Iterator
from functools import lru_cache

import Stemmer

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_TOKEN = re.compile(rf"([{_UNSPACED}]+)|(\d+(?:[.,]\d+)*)|[^\W\d_{_UNSPACED}]+")
_THOUSANDS = re.compile(r",(?=\d{3}(?!\d))")
_RAISED = re.compile("[⁰¹²³⁴-⁹]+")
_ACCENTS = re.compile("[\u0300-\u036f]")
STOP_WORDS = frozenset(
    """a about an and any are as at be been by can could did do does for from had has have how i if in
    into is it its me my of on or our s should so some such than that the their them then there these
    they this those to was we were what when where whether which who whom whose why will with would
    you your""".split()
)
_stemmer, _stemming = Stemmer.Stemmer("english"), threading.Lock()


def fold(text: str) -> str:
    """Without differences of case, accent or width."""
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", _RAISED.sub(r" \g<0>", text.casefold()))
    return unicodedata.normalize("NFC", _ACCENTS.sub("", decomposed))


def words(text: str) -> list[str]:
    """Folded words in order. "8.1" and "5,000" stay whole; Chinese becomes character pairs."""
    return list(_words(fold(text)))


def terms(text: str) -> list[str]:
    """The stems of the words that carry meaning."""
    return [stem(word) for word in words(text) if word not in STOP_WORDS]


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    with _stemming:
        return str(_stemmer.stemWord(word))


def is_latin(text: str) -> bool:
    """Whether most of the letters are ones that an English-only model can read."""
    if text.isascii():
        return True
    letters = [letter for letter in text if letter.isalpha()]
    # One Chinese character says as much as several letters.
    return 3 * sum(letter > "\u024f" for letter in letters) <= len(letters)


def is_readable(tokenize: Callable[[str], list[int]], unknown: int | None, text: str) -> bool:
    """Whether a tokenizer has real words for the text's script, not unknowns or single bytes."""
    foreign = " ".join(re.findall(r"[^\W\d_\0-\u024f]+", text)[:200])
    ids = tokenize(foreign)
    # A fair vocabulary needs under a token for a Chinese character, and far less for a letter.
    fair = sum(0.95 if letter >= "\u2e80" else 0.6 for letter in foreign) + 2
    return bool(len(ids) <= fair and sum(each == unknown for each in ids) <= len(ids) / 20)


def _words(folded: str) -> Iterator[str]:
    for token in _TOKEN.finditer(folded):
        if run := token[1]:
            yield from (run[i : i + 2] for i in range(max(len(run) - 1, 1)))
        elif token[2]:
            yield _THOUSANDS.sub("", token[2]).removesuffix(".00")
        else:
            yield token[0]
