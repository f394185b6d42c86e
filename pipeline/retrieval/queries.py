"""Turn a question into what is searched for inside the documents that it is about."""

import re
from collections.abc import Callable, Sequence
from difflib import get_close_matches

from pincite.pipeline.documents.document import Document
from pincite.pipeline.documents.generic_words import GENERIC
from pincite.pipeline.documents.parties import parties_of
from pincite.retrievers.terms import fold, words

_WORD = re.compile(r"(\w+)(['’]s\b)?")
_SHORTEST_SLIP = 5  # Letters. A shorter word is one letter away from too many others.


def searchable(question: str, documents: Sequence[Document], is_word: Callable[[str], bool]) -> str:
    """Without the parties' names, which lead to the preamble and the signatures, and with typos corrected."""
    vocabulary = {word for document in documents for word in document.vocabulary}
    names = {word for document in documents for party in parties_of(document) for word in words(party.name)} - GENERIC

    def corrected(match: re.Match[str]) -> str:
        word = fold(match[1])
        if word in names and (not match[1].islower() or not is_word(word)):
            return ""
        if word in vocabulary or len(word) < _SHORTEST_SLIP or not (match[1].islower() and word.isalpha()):
            return match[0]
        alike = [] if is_word(word) else [each for each in vocabulary if each[0] == word[0] and is_word(each)]
        return next(iter(get_close_matches(word, sorted(alike), 1, 0.85)), match[0])

    query = " ".join(_WORD.sub(corrected, question).split())
    return query if set(words(query)) - GENERIC else question
