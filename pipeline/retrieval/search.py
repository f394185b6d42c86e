"""A whole search: route the question, rank in each document that it names, and follow links."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import wraps
from itertools import accumulate, zip_longest
from typing import Concatenate, ParamSpec, TypeVar

from pincite.pipeline.amendments.families import BaseDocuments, amendments_in, is_amendment, same_parties
from pincite.pipeline.amendments.later_papers import LaterPaper, later_papers_in
from pincite.pipeline.core.question import Question
from pincite.pipeline.documents.spans import Span
from pincite.pipeline.models import Models
from pincite.pipeline.retrieval.catalogue import Catalogue
from pincite.pipeline.retrieval.links import linked_spans
from pincite.pipeline.retrieval.queries import searchable
from pincite.pipeline.retrieval.ranker import RERANKED, Hit, Ranker
from pincite.pipeline.retrieval.routing import Route, route
from pincite.pipeline.storage.records import Record
from pincite.pipeline.storage.store import Store
from pincite.readers.callers import require_wanted

Given = ParamSpec("Given")
Found = TypeVar("Found")
RETRIEVED_CHARACTERS = 10_000
_FITTED = 20  # Documents.
_FOLLOWED = 3  # The hits whose links are followed,
_LINKS_EACH = 2
_LINKS_AFTER = 8  # and the hits that stay ahead of the clauses and definitions that they bring.


@dataclass(frozen=True)
class Ranking:
    """`scope` is what was searched, after routing: only documents that the question `named`, if it did."""

    scope: Sequence[Record]
    hits: list[Hit]
    warning: str = ""
    unknown_names: Sequence[str] = ()
    named: bool = False

    @property
    def retrieved(self) -> tuple[Span, ...]:
        """The best hits, to a depth of RETRIEVED_CHARACTERS."""
        return to_depth([hit.span for hit in self.hits])


def to_depth(ranked: Sequence[Span]) -> tuple[Span, ...]:
    depths = accumulate((span.length for span in ranked), initial=0)
    return tuple(span for span, depth in zip(ranked, depths, strict=False) if depth < RETRIEVED_CHARACTERS)


def _in_one_state(
    method: Callable[Concatenate["Searcher", Given], Found],
) -> Callable[Concatenate["Searcher", Given], Found]:
    @wraps(method)
    def run(searcher: "Searcher", /, *given: Given.args, **named: Given.kwargs) -> Found:
        with searcher._store.transaction():
            require_wanted()
            return method(searcher, *given, **named)

    return run


class Searcher:
    """Threads may share one. Each search is a transaction, so they take turns at it and its caches."""

    def __init__(self, store: Store, models: Models) -> None:
        self._store = store
        self._models = models
        self._without = models.settings.without
        self.ranker = Ranker(store, models)
        self._catalogue: Catalogue | None = None
        self._amendments: tuple[list[Record], dict[Record, BaseDocuments]] = [], {}
        self._later: tuple[list[Record], dict[Record, list[LaterPaper]]] = [], {}

    @_in_one_state
    def catalogue(self, scope: Sequence[Record]) -> Catalogue:
        if self._catalogue is None or self._catalogue.scope != scope:
            self._catalogue = Catalogue(self._store, scope, self._is_word)
        return self._catalogue

    @_in_one_state
    def amendments(self) -> dict[Record, BaseDocuments]:
        """Those of the whole library, whatever the scope of a search."""
        everything = self._store.records()
        if self._amendments[0] != everything:
            self._amendments = everything, amendments_in(everything)
        return self._amendments[1]

    @_in_one_state
    def later_papers(self) -> dict[Record, list[LaterPaper]]:
        """By contract, in the whole library."""
        everything = self._store.records()
        if self._later[0] != everything:
            self._later = everything, later_papers_in(everything)
        return self._later[1]

    @_in_one_state
    def search(self, question: Question, scope: Sequence[Record], rerank: bool = True) -> Ranking:
        text = question.text
        found = Route(text, text) if "routing" in self._without else route(text, self.catalogue(scope))
        query = Question(found.query)
        found.groups = [self.catalogue(scope).with_amendments(group) for group in found.groups]
        groups = [*found.groups, scope] if found.open else [*found.groups]
        share = max(RERANKED // max(len(groups), 1), 10) if rerank else 0
        rankings = [self.rank(query, group, share) for group in groups]
        hits = _distinct(hit for tier in zip_longest(*rankings) for hit in tier if hit)
        searched = scope if found.open else list(dict.fromkeys(r for group in found.groups for r in group))
        if "links" not in self._without:
            hits = self._with_links(hits, query, scope, rerank)
        reached = {hit.span.document for hit in hits}.difference(record.name for record in searched)
        searched = [*searched, *(record for record in scope if record.name in reached)]
        return Ranking(searched, hits, found.warning, found.unknown_names, not found.open)

    @_in_one_state
    def rank(self, query: Question, scope: Sequence[Record], reranked: int = RERANKED) -> list[Hit]:
        """Without routing. Within one contract and its amendments, the query is first fitted to their words."""
        if len(scope) <= _FITTED and sum(not is_amendment(record) for record in scope) == 1:
            documents = [self._store.document(record) for record in scope]
            query = Question(searchable(query.text, documents, self._is_word))
        return self.ranker.rank(query, scope, reranked)

    def _is_word(self, word: str) -> bool:
        """The reranker's vocabulary serves as a dictionary."""
        return "reranker" in self._without or self._models.reranker.knows(word)

    def _with_links(self, hits: list[Hit], query: Question, scope: Sequence[Record], rerank: bool) -> list[Hit]:
        records = {record.name: record for record in scope}
        inside: list[Hit] = []
        named: list[Record] = []
        for hit in hits[:_FOLLOWED]:
            record = records[hit.span.document]
            document = self._store.document(record)
            for span in linked_spans(document, hit.span.start, hit.span.end)[:_LINKS_EACH]:
                first = self._store.chunks_within(record, span.start, span.end)[:2]
                inside += [Hit(chunk) for chunk, _ in self._store.chunks(first).values()]
            titled = self.catalogue(scope).titled_in(document.words(hit.span.start, hit.span.end))
            named += [other for _, others in titled for other in others if _is_meant(other, record)]
        reranked = 10 if rerank else 0
        outside = self.ranker.rank(query, list(dict.fromkeys(named)), reranked)[:_FOLLOWED] if named else []
        return _distinct([*hits[:_FOLLOWED], *outside, *hits[:_LINKS_AFTER], *inside, *hits])


def _is_meant(named: Record, naming: Record) -> bool:
    """Many contracts share a title, so one names another only among those of its own parties."""
    if not named.details.instrument:
        return named != naming
    known = named.details.parties and naming.details.parties
    return bool(known) and named.details.title != naming.details.title and same_parties(named, naming)


def _distinct(hits: Iterable[Hit]) -> list[Hit]:
    first: dict[Span, Hit] = {}
    for hit in hits:
        first.setdefault(hit.span, hit)
    return list(first.values())
