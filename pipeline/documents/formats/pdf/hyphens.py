"""Whether a hyphen at a line's end is the typesetter's or the writer's, judged by the document's own spelling."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from pincite.pipeline.documents.formats.pdf.lines import Run
from pincite.pipeline.quantities.numbers import TENS

_PUNCTUATION = ".,;:()\"'“”’"
_COMPOUND_STARTS = frozenset(("non", "self", "third", "cross", "anti", "all", "half", "well", *TENS))
_COMPOUND_ENDS = frozenset(("free", "based", "party", "owned", "related", "exclusive"))
_PREFIXES = frozenset(("re", "co", "un", "de", "pre"))  # A writer's hyphen after these may change the sense.
# "Re-sign" is not "resign", nor "re-lease" "release".
_TWO_SENSES = ("sign", "leas", "cover", "creat", "form", "serv", "sent", "solv", "sort", "count", "collect", "treat")


@dataclass(frozen=True)
class Spelling:
    """A document `breaks_words` if it breaks at a line's end some word that it elsewhere spells whole."""

    words: frozenset[str]
    breaks_words: bool

    @classmethod
    def of(cls, runs: Sequence[Run]) -> "Spelling":
        # A line's first and last words may be halves.
        words = frozenset(map(_plain, {word.text for run in runs for word in run.words[1:-1]}))
        broken = (
            (_plain(a.words[-1].text[:-1]), _plain(b.words[0].text)) for a, b in pairwise(runs) if a.text[-1] == "-"
        )
        return cls(words, any(head and head not in _PREFIXES and head + tail in words for head, tail in broken))

    def joins(self, before: str, after: str) -> bool:
        head, tail = _plain(before[:-1]), _plain(after)
        if not (head[-1:].isalpha() and tail[:1].isalpha()) or f"{head}-{tail}" in self.words:
            return False
        if head in _PREFIXES and not self.breaks_words:
            return False
        if head + tail in self.words:
            return True
        compound = (
            head in _COMPOUND_STARTS
            or tail in _COMPOUND_ENDS
            or ((head in self.words or head in _PREFIXES) and tail in self.words)
            or (head == "re" and tail.startswith(_TWO_SENSES))
            or "-" in head
        )
        return after[0].islower() and not compound


def _plain(word: str) -> str:
    return word.lower().strip(_PUNCTUATION)
