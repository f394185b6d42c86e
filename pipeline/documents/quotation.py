"""Check somebody's quotation against a text. Spacing, case and punctuation may differ; words and figures may not."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass

_UNSPACED = r"\u3040-\u30ff\u3400-\u9fff"
_LETTER = rf"(?:[^\W\d_{_UNSPACED}]|[\u0300-\u036f\xad])"
# A figure is one token, so that neither "15" nor "1" is found in "1.5". Signs that change a figure count too.
_TOKEN = re.compile(rf"(?:(?<![\w)%])[-−.])?\d+(?:[.,]\d+)*|{_LETTER}+(?:['’]{_LETTER}+)*|[{_UNSPACED}$¢£¥₠-₿%％<>≤≥±]")
_SAME = str.maketrans({"’": "'", "−": "-", "\xad": None})
_ELLIPSIS = re.compile(r"…|\.\s?\.\s?\.")
_INSIDE_A_COMPOUND = re.compile(r"(?<=[^\W\d])[-‐‑][^\W\d]")
_LONGEST_OMISSION = 300  # Tokens.


@dataclass(frozen=True)
class _Tokens:
    spans: list[tuple[int, int]]
    words: list[str]

    @classmethod
    def of(cls, text: str) -> "_Tokens":
        found = list(_TOKEN.finditer(text))
        words = [unicodedata.normalize("NFKC", each[0]).casefold().translate(_SAME) for each in found]
        return cls([each.span() for each in found], words)

    def places(self, wanted: list[str]) -> list[int]:
        starts = (index for index, word in enumerate(self.words) if word == wanted[0])
        return [index for index in starts if self.words[index : index + len(wanted)] == wanted]


def has_omission(quotation: str) -> bool:
    return len(_parts(quotation)) > 1


def find_quotation(text: str, quotation: str) -> Iterator[tuple[int, int]]:
    """Each place where it stands. What an ellipsis leaves out is part of the place."""
    tokens, parts = _Tokens.of(text), _parts(quotation)
    places = [tokens.places(part) for part in parts]
    for first in places[0] if parts else ():
        after = first + len(parts[0])
        for part, starts in zip(parts[1:], places[1:], strict=True):
            nearest = bisect_left(starts, after)
            if nearest == len(starts) or starts[nearest] - after > _LONGEST_OMISSION:
                break
            after = starts[nearest] + len(part)
        else:
            start, end = tokens.spans[first][0], tokens.spans[after - 1][1]
            # "Exclusive licence" does not stand in "non-exclusive licence".
            if not any(_INSIDE_A_COMPOUND.match(text, edge) for edge in (start - 1, end)):
                yield start, end


def _parts(quotation: str) -> list[list[str]]:
    return [words for part in _ELLIPSIS.split(quotation) if (words := _Tokens.of(part).words)]
