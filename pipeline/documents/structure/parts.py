"""Sentences and clauses of a text in several parts. Neither runs on from one part into the next."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pincite.pipeline.documents.source_map import Part
from pincite.pipeline.documents.structure.clauses import Clause, find_clauses
from pincite.pipeline.documents.structure.sentences import LONGEST_SENTENCE, Sentence, split_long, split_sentences

_ROW = re.compile(r"\S(?:[^\n]*\S)?")


def sentences_of(text: str, parts: Sequence[Part]) -> list[Sentence]:
    sentences: list[Sentence] = []
    for part, end in _with_ends(text, parts):
        own = text[part.start : end]
        found = _rows(own, part) if part.unit == "row" else split_sentences(own)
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


def _rows(text: str, part: Part) -> list[Sentence]:
    """A row is one sentence. The row that names the columns governs those below it, as a lead-in does its list."""
    rows: list[Sentence] = []
    header = None
    for row in _ROW.finditer(text):
        first = len(rows)
        for start, end in split_long(text, *row.span(), LONGEST_SENTENCE):
            rows.append(Sentence(start, end, lead=header if len(rows) == first else first))
        if part.header is not None and header is None and row.start() >= part.header - part.start:
            header = first
    return rows
