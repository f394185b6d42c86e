"""Tables of contents, which have every heading's words and no provision."""

import re
from collections.abc import Sequence

from pincite.pipeline.documents.structure.passages import Passage

_HEADING = re.compile(r"(?im)\btable\s+of\s+contents\b|^\W*(?:contents|index)\W*$")
_PROSE = re.compile(r"\b(?:shall|will|is|are|may|must|means|agrees?|hereby|ha(?:s|ve)|made|SHALL|WILL BE|WHEREAS)\b")
_NUMBER = re.compile(r"\b(?:\d+(?:\.\d+)*|[IVX]+)\b")
_PAGE_THEN_CLAUSE = re.compile(r"[A-Za-z][\s.|]+(?:[A-Z]-)?\d{1,3}\s+(?:(?i:section|article)\s|\d+\.[\d.]*\s+[A-Z|])")
_LEADER = re.compile(r"(?:\. ?){5,}\s*\d")
_MIN_NUMBERS = 8  # A filing repeats "Table of Contents" at the top of every page.
_MIN_ENTRIES = 3


def contents_in(text: str, passages: Sequence[Passage]) -> frozenset[Passage]:
    """Those from the heading up to the first prose, and those that list page numbers. A cover page is none of them."""
    said = [text[passage.start : passage.end] for passage in passages]
    listed = {
        index
        for index, words in enumerate(said)
        if max(len(_PAGE_THEN_CLAUSE.findall(words)), len(_LEADER.findall(words))) >= _MIN_ENTRIES
        and not _PROSE.search(words)
    }
    for index, words in enumerate(said):
        if (heading := _HEADING.search(words)) and not _PROSE.search(words, heading.end()):
            end = next((later for later in range(index + 1, len(said)) if _PROSE.search(said[later])), len(said))
            if len(_NUMBER.findall(" ".join([words[heading.end() :], *said[index + 1 : end]]))) >= _MIN_NUMBERS:
                listed.update(range(index, end))
    return frozenset(passages[index] for index in listed)
