"""Where a missing clause goes: after the last of the main terms, so that it renumbers no other."""

from collections.abc import Iterator
from itertools import groupby

from pincite.pipeline.documents.document import Document
from pincite.pipeline.documents.structure.clauses import Clause, enclosing
from pincite.pipeline.documents.structure.markers import marker_at
from pincite.pipeline.drafts.words import Range


def place_for_a_clause(document: Document) -> tuple[Range, Range]:
    """The paragraph after which it goes, and the one to format it like."""
    parts = document.source_map.parts
    body = parts[1].start if len(parts) > 1 else len(document.text)
    last = _last_term(document, body)
    paragraphs = list(_paragraphs(document, *((last.start, last.end) if last else (0, body))))
    # A heading is no pattern for a clause's words, and signatures may follow with nothing to mark them.
    prose = [span for span in paragraphs if _is_prose(document.words(*span))] or paragraphs
    return prose[-1], next((span for span in prose if document.text[span[0]] != "("), prose[0]) if last else prose[-1]


def _last_term(document: Document, body: int) -> Clause | None:
    """Of the longest run of numbers, which a cover page or an addendum is not, and outside its definitions."""
    runs: list[list[tuple[int, Clause]]] = []
    for section, clause in _numbered(document, body):
        if not runs or section < runs[-1][-1][0]:
            runs.append([])
        runs[-1].append((section, clause))
    if not runs:
        return None
    main = max(runs, key=lambda run: run[-1][1].end - run[0][1].start)
    stated = (each.start for each in document.definitions.values() if each.strength == 2)
    defining = {clause for start in stated for clause in enclosing(document.clauses, start)}
    sections = [[clause for _, clause in own] for _, own in groupby(main, lambda each: each[0])]
    terms = [clauses for clauses in sections if 2 * len(defining.intersection(clauses)) <= len(clauses)]
    return (terms or sections)[-1][-1]


def _numbered(document: Document, body: int) -> Iterator[tuple[int, Clause]]:
    """Clauses such as 12.3 that are in no schedule, each with its section's number."""
    for clause in document.clauses:
        markers = [marker_at(document.text, each.start) for each in enclosing(document.clauses, clause.start)]
        own = marker_at(document.text, clause.start)
        is_attached = any(each and each.style == "attachment" for each in markers)
        if clause.start < body and own and own.style == "decimal" and not is_attached and clause.number[-1] != ")":
            yield own.numbers[0], clause


def _paragraphs(document: Document, start: int, end: int) -> Iterator[Range]:
    for paragraph in document.text[start:end].split("\n\n"):
        if paragraph.strip():
            yield start, start + len(paragraph.rstrip())
        start += len(paragraph) + 2


def _is_prose(words: str) -> bool:
    return len(words.split()) > 5 and words.rstrip('"”)]').endswith((".", ";", "。")) and " | " not in words
