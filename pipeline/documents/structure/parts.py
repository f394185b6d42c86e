"""Tables, sentences and clauses of a text in several parts. None runs on from one part into the next."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pincite.pipeline.documents.source_map import Part
from pincite.pipeline.documents.structure.clauses import Clause, find_clauses
from pincite.pipeline.documents.structure.sentences import LONGEST_SENTENCE, Sentence, split_long, split_sentences
from pincite.pipeline.documents.structure.tables import LINE, Table, find_tables


def tables_of(text: str, parts: Sequence[Part]) -> list[Table]:
    found = (find_tables(text, part.start, end, part.unit == "row") for part, end in _with_ends(text, parts))
    return [table for own in found for table in own]


def sentences_of(text: str, parts: Sequence[Part], tables: Sequence[Table]) -> list[Sentence]:
    """No sentence runs into a table's row, or out of it."""
    sentences: list[Sentence] = []
    edges = [edge for table in tables for line in (table.header, *table.rows) for edge in line or ()]
    for part, end in _with_ends(text, parts):
        own = text[part.start : end]
        cuts = (edge - part.start for edge in edges[bisect_left(edges, part.start) : bisect_left(edges, end)])
        found = _rows(own) if part.unit == "row" else split_sentences(own, cuts)
        sentences += _moved(found, part.start, len(sentences))
    return sentences


def clauses_of(text: str, parts: Sequence[Part], sentences: list[Sentence]) -> list[Clause]:
    clauses: list[Clause] = []
    for part, end in _with_ends(text, parts):
        if not part.has_clauses:
            continue
        first, last = (bisect_left(sentences, at, key=lambda each: each.start) for at in (part.start, end))
        earlier = len(clauses)
        for clause in find_clauses(text[part.start : end], _moved(sentences[first:last], -part.start, -first)):
            parent = None if clause.parent is None else clause.parent + earlier
            clauses.append(replace(clause, start=clause.start + part.start, end=clause.end + part.start, parent=parent))
    return clauses


def _with_ends(text: str, parts: Sequence[Part]) -> Iterator[tuple[Part, int]]:
    return zip(parts, [*(part.start for part in parts[1:]), len(text)], strict=True)


def _moved(sentences: list[Sentence], offset: int, places: int) -> list[Sentence]:
    if not offset and not places:
        return sentences
    return [
        Sentence(
            each.start + offset, each.end + offset, each.heading, None if each.lead is None else each.lead + places
        )
        for each in sentences
    ]


def _rows(text: str) -> list[Sentence]:
    """A sheet's row is one sentence. The start of a long one governs the rest, as a lead-in does its list."""
    rows: list[Sentence] = []
    for row in LINE.finditer(text):
        first = len(rows)
        for start, end in split_long(text, *row.span(), LONGEST_SENTENCE):
            rows.append(Sentence(start, end, lead=None if len(rows) == first else first))
    return rows
