"""Defined terms: "Affiliate" means ..., and ... (the "Buyer")."""

import re
from bisect import bisect_right
from dataclasses import dataclass

from pincite.pipeline.documents.structure.sentences import Sentence

_VERB = r"(?:(?:shall|will)\s+)?(?:means?|ha(?:s|ve)\s+the\s+meanings?|refers?\s+to|includes?|(?:is|be)\s+defined)\b"
_QUOTED = re.compile(r"[\"“「‘]\s?([^\W_][^\"“”「」‘’]{0,60}?)[,.]?\s?[\"”」’]")
_STATES = re.compile(rf"(?i)(?:[^.;:]{{0,90}}?[\s,])??{_VERB}|\s*:|\s*[,，]?\s*[是系]?指")
_POINTS_ON = re.compile(r"(?i)\W*(?:shall\s+)?ha(?:s|ve)\s+the\s+meanings?")
_NAMES = re.compile(
    r"(?i)(?:[(（][^()（）]{0,80}|(?:referred\s+to\s+as|called|known\s+as)(?:\s+(?:the|an?))?\s*|简称)$"
)
_UNQUOTED = re.compile(r"(?:\S{1,6}\s+)??\**([A-Z][\w-]*(?:\s(?:of\s)?[A-Z][\w-]*){0,4})\**:?\s+(?:shall\s+)?means?\b")


@dataclass(frozen=True)
class Definition:
    """[start, end) is the defining sentence with the list that it opens.

    `strength` is 2 for "means", 1 for a name given in passing, and 0 for a pointer to elsewhere.
    """

    term: str
    start: int
    end: int
    strength: int


def find_definitions(text: str, sentences: list[Sentence]) -> dict[str, Definition]:
    """By term, the strongest definition, and of equals the first."""
    found: dict[str, Definition] = {}

    def enter(term: str, index: int, strength: int) -> None:
        term, last = " ".join(term.split()), index
        while strength == 2 and last + 1 < len(sentences) and index <= (sentences[last + 1].lead or -1) <= last:
            last += 1
        if term not in found or found[term].strength < strength:
            found[term] = Definition(term, sentences[index].start, sentences[last].end, strength)

    for quoted in _QUOTED.finditer(text):
        index = max(bisect_right(sentences, quoted.start(), key=lambda sentence: sentence.start) - 1, 0)
        in_passing = _NAMES.search(text[max(quoted.start() - 100, 0) : quoted.start()])
        if _POINTS_ON.match(text, quoted.end()):
            enter(quoted[1], index, 0)
        elif in_passing:
            enter(quoted[1], index, 1)
        elif _STATES.match(text, quoted.end(), sentences[index].end):
            enter(quoted[1], index, 2)
    for index, sentence in enumerate(sentences):
        if (plain := _UNQUOTED.match(text, sentence.start, sentence.end)) and plain[1] not in ("This", "That", "It"):
            enter(plain[1], index, 2)
    return found
