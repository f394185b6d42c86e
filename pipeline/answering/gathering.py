"""Find what to show a capable reader: at first, and when it asks for more."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice, zip_longest

from pincite.pipeline.answering.material import Material, all_of, opening_of
from pincite.pipeline.answering.schema import Request
from pincite.pipeline.answering.scope import Scope, characters
from pincite.pipeline.core.evidence import Evidence, evidence_under
from pincite.pipeline.core.question import LONGEST_QUESTION, Question
from pincite.pipeline.documents.document import Document
from pincite.pipeline.documents.spans import Span
from pincite.pipeline.documents.structure.clauses import enclosing
from pincite.pipeline.documents.structure.references import cited_numbers, resolve
from pincite.pipeline.retrieval.clauses import gather_clauses
from pincite.pipeline.retrieval.ranker import Hit
from pincite.pipeline.storage.records import Record
from pincite.retrievers.terms import terms

# All in characters.
GIVEN_WHOLE = 14_000  # Up to this, extracts and an outline would save too little.
_FIRST_ROOM, _ROOM_FOR_A_SEARCH = 7_000, 4_000
_LONG, _ROOM_IN_A_LONG_ONE = 60_000, 12_000
_SHORT_PAPER = 4_000
_WHOLE_CLAUSE, _WHOLE_TABLE = 1_500, 5_000
_LONGEST_REQUESTED = 20_000  # Of a clause. A longer one is searched instead.

_CANDIDATES = 40
FEW_CONTRACTS = 3  # So many are each searched by themselves.
_MAX_PAGES = 6


class Gatherer:
    """For one question. `focus` is what the question is about; the reader may ask for anything in the scope."""

    def __init__(self, scope: Scope, focus: Sequence[Record]) -> None:
        self.scope = scope
        self.focus = list(focus)
        self.retrieved: list[Hit] = []
        self.nearest: list[Evidence] = []
        self._documents: dict[Record, Document] = {}

    def material(self, evidence: Iterable[Evidence], outlined: bool = False) -> Material:
        ordered = self.scope.in_order(list(self._documents))
        return Material({self._documents[r]: self.scope.caption(r) for r in ordered}).showing(evidence, outlined)

    def whole(self, records: Iterable[Record]) -> list[Evidence]:
        return [each for record in records for each in all_of(self.document(record))]

    def document(self, record: Record) -> Document:
        """Evidence compares documents by identity, so each is held until the question is done."""
        if record not in self._documents:
            self._documents[record] = self.scope.store.document(record)
        return self._documents[record]

    def best_clauses(self, question: Question, searches: Sequence[str] = (), share: float = 1) -> list[Evidence]:
        """Each contract's best clauses, with its opening and its later papers. `share` scales the room for them."""
        families = self.scope.families(self.focus)
        if len(families) > FEW_CONTRACTS:
            families = [self.focus]
        queries = [question.in_context, *filter(terms, searches)]
        rankings = [_interleaved(self._search(query, family) for query in queries) for family in families]
        self.retrieved = _interleaved(rankings)
        taken = []
        for family, hits in zip(families, rankings, strict=True):
            room = _ROOM_IN_A_LONG_ONE if characters(family) > _LONG else _FIRST_ROOM
            taken += self._clauses(hits, int(room * share / len(families) ** 0.5))
        return self.with_context(taken) if share >= 1 else taken

    def with_context(self, evidence: Sequence[Evidence]) -> list[Evidence]:
        """Add each document's opening, and what its later papers say."""
        shown = {each.document for each in evidence}
        records = [record for record, document in self._documents.items() if document in shown]
        if len(self.scope.families(self.focus)) <= FEW_CONTRACTS:
            records += self.focus
        clauses = {c.number for each in evidence for c in enclosing(each.document.clauses, each.passage.body)}
        taken = list(evidence)
        for record in self.scope.with_papers(records):
            document = self.document(record)
            taken += opening_of(document)
            if record.details.characters <= _SHORT_PAPER and (record.details.instrument or self.scope.is_later(record)):
                taken += all_of(document)
            elif self.scope.is_later(record):
                aimed = [each for each in all_of(document) if _cites_any(each, clauses)]
                taken += _flat(gather_clauses(aimed, _ROOM_FOR_A_SEARCH, False, _WHOLE_CLAUSE))
        return taken

    def around(self, evidence: Sequence[Evidence]) -> list[Evidence]:
        """The sentences with the rest of their clauses."""
        return [*evidence, *_flat(gather_clauses(evidence, _FIRST_ROOM, False))]

    def requested(self, request: Request) -> list[Evidence]:
        """For a search, a clause or a page. It is empty where there is no such thing."""
        records = self.named(request.document)
        if request.kind != "search":
            find = _clause if request.kind == "clause" else _pages
            few = records if len(self.scope.families(records)) <= FEW_CONTRACTS else []
            found = [each for record in few for each in find(self.document(record), request.text)]
            if found or request.kind == "page":
                return found
        if not terms(request.text):
            return []
        within = records if request.document or len(self.focus) == len(self.scope.records) else self.focus
        return self._clauses(self._search(request.text, within), _ROOM_FOR_A_SEARCH)

    def named(self, name: str) -> list[Record]:
        """The document of that name, or else all that the question is about."""
        return self.scope.named([name]) or self.focus

    def _search(self, query: str, records: Sequence[Record]) -> list[Hit]:
        asked = Question(query[-LONGEST_QUESTION:])
        if len(records) == len(self.scope.records) and len(self.scope.families(records)) > 1:
            return self.scope.search(asked).hits
        return self.scope.searcher.rank(asked, records)

    def _clauses(self, hits: Sequence[Hit], room: int) -> list[Evidence]:
        """A table comes whole if one of its rows is among the best, and it fits."""
        ranked = []
        for hit in hits[:_CANDIDATES]:
            document = self.document(self.scope.named([hit.span.document])[0])
            ranked.append(Evidence(document, document.passage_at(hit.span.start), hit.relevance))
        self.nearest = self.nearest or ranked[:2]
        tables, left = list[Evidence](), room // 2
        for each in ranked[: _CANDIDATES // 4]:
            table = each.document.table_of(each.passage)
            if table and each not in tables and (size := table.end - table.start) <= min(_WHOLE_TABLE, left):
                tables += evidence_under(each.document, Span(each.document.name, table.start, table.end))
                left -= size
        rest = [each for each in dict.fromkeys(ranked) if each not in tables]
        return [*tables, *_flat(gather_clauses(rest, room - room // 2 + left, True, _WHOLE_CLAUSE))]


def _clause(document: Document, named: str) -> list[Evidence]:
    """By its number, as in "8.1", "Section 8.1 and 8.2" or "Exhibit B"."""
    named = named.strip(" §.")
    numbers = [named] if named in document.numbered else [*cited_numbers(named)] or cited_numbers(f"Section {named}")
    clauses = filter(None, (resolve(number, document.numbered) for number in numbers))
    spans = (Span(document.name, each.start, each.end) for each in clauses)
    return [each for span in spans if span.length <= _LONGEST_REQUESTED for each in evidence_under(document, span)]


def _pages(document: Document, named: str) -> list[Evidence]:
    """By their numbers in the file, as in "14" or "14-16, 20"."""
    runs = re.findall(r"(\d{1,5})(?:\s?[-–]\s?(\d{1,5}))?", named)
    pages = (page for first, last in runs for page in range(int(first), int(last or first) + 1))
    wanted = list(islice(pages, _MAX_PAGES))
    return [each for span in document.on_pages(wanted) for each in evidence_under(document, span)]


def _cites_any(evidence: Evidence, clauses: set[str]) -> bool:
    return any(number.partition("(")[0] in clauses for number in cited_numbers(evidence.own_words))


def _interleaved(rankings: Iterable[Sequence[Hit]]) -> list[Hit]:
    first: dict[Span, Hit] = {}
    for hit in (hit for tier in zip_longest(*rankings) for hit in tier if hit):
        first.setdefault(hit.span, hit)
    return list(first.values())


def _flat(excerpts: Iterable[Sequence[Evidence]]) -> list[Evidence]:
    return [each for excerpt in excerpts for each in excerpt]
