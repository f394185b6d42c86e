"""What a passage depends on: the definitions of its terms and the clauses that it refers to."""

import re

from pincite.pipeline.documents.document import Document
from pincite.pipeline.documents.spans import Span
from pincite.pipeline.documents.structure.references import cited_numbers, resolve

_LONGEST_CLAUSE = 3_000  # Characters. A reference to a whole article says too little about where to look.


def cited_clauses(document: Document, start: int, end: int) -> list[tuple[int, int]]:
    numbered, words = document.numbered_at(start), document.words(start, end)
    clauses = (resolve(number, numbered) for number in cited_numbers(words, own_only=True))
    return [(clause.start, clause.end) for clause in clauses if clause and clause.end - clause.start <= _LONGEST_CLAUSE]


def linked_spans(document: Document, start: int, end: int) -> list[Span]:
    """Clauses first, then definitions, the longer and so more particular terms first."""
    words = document.words(start, end)
    stated = (d for d in document.definitions.values() if d.strength == 2 and d.term in words)
    used = [d for d in stated if re.search(rf"(?<![A-Za-z]){re.escape(d.term)}(?:s|es)?(?![A-Za-z])", words)]
    defined = ((each.start, each.end) for each in sorted(used, key=lambda each: -len(each.term)))
    targets = [*cited_clauses(document, start, end), *defined]
    return [Span(document.name, a, b) for a, b in dict.fromkeys(targets) if b <= start or end <= a]
