"""Rank a scope's chunks for a question: BM25 and vectors, fused, then the cross-encoder."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import TYPE_CHECKING

from pincite.pipeline.models import Models
from pincite.pipeline.question import Question
from pincite.pipeline.records import Record
from pincite.pipeline.spans import Span
from pincite.pipeline.store import Store
from pincite.retrievers.fusion import best_first, reciprocal_rank_fusion

if TYPE_CHECKING:
    from pincite.retrievers.vectors import VectorIndex

DEPTH = 200
RERANKED = 30
RETRIEVED_CHARACTERS = 10_000


@dataclass(frozen=True)
class Hit:
    """`score` orders hits. The others are None where that model did not judge the chunk."""

    span: Span
    wording: str
    score: float
    similarity: float | None = None
    relevance: float | None = None


@dataclass(frozen=True)
class Ranking:
    """`question` and `scope` are what was searched. With a `doubt`, the hits are only guesses."""

    question: Question
    scope: Sequence[Record]
    hits: list[Hit]
    doubt: str = ""

    @property
    def retrieved(self) -> tuple[Span, ...]:
        """The best hits, to a depth of RETRIEVED_CHARACTERS."""
        depths = accumulate(hit.span.length for hit in self.hits)
        return tuple(
            hit.span
            for hit, depth in zip(self.hits, depths, strict=True)
            if depth - hit.span.length < RETRIEVED_CHARACTERS
        )


class Searcher:
    def __init__(self, store: Store, models: Models) -> None:
        self._store, self._models = store, models
        self._vectors: VectorIndex | None = None
        self._loaded: dict[int, range] = {}

    def search(self, question: Question, scope: Sequence[Record]) -> Ranking:
        return Ranking(question, scope, self.rank(question, scope))

    def rank(self, question: Question, scope: Sequence[Record]) -> list[Hit]:
        scope = [record for record in scope if record.chunk_ids]
        lexical = list(self._store.match(question.terms, scope))[:DEPTH]
        similarity = self._nearest(question.wording, scope)
        fused = reciprocal_rank_fusion([lexical, similarity])
        chunks = self._store.chunks(fused)
        relevance = self._rerank(question.wording, {i: chunks[i][1] for i in list(fused)[:RERANKED]})
        scores = reciprocal_rank_fusion([fused, relevance])
        return [Hit(*chunks[i], score, similarity.get(i), relevance.get(i)) for i, score in scores.items()]

    def _nearest(self, query: str, scope: Sequence[Record]) -> dict[int, float]:
        if not scope or not self._models.reads("embedder", query):
            return {}
        vector = self._models.embedder.embed([query], "query")[0]
        return self._index(scope).search(vector, [record.chunk_ids for record in scope], DEPTH)

    def _index(self, scope: Sequence[Record]) -> "VectorIndex":
        """FAISS holds copies of the stored vectors, loaded as documents are first searched."""
        from pincite.retrievers.vectors import VectorIndex

        if self._vectors is None:
            self._vectors = VectorIndex(self._models.embedder.dimensions)
        if missing := [record for record in scope if record.id not in self._loaded]:
            for gone in self._loaded.keys() - {record.id for record in self._store.records()}:
                self._vectors.remove(self._loaded.pop(gone))
            for record in missing:
                self._vectors.add(record.chunk_ids, self._store.vectors(record))
                self._loaded[record.id] = record.chunk_ids
        return self._vectors

    def _rerank(self, query: str, wordings: dict[int, str]) -> dict[int, float]:
        if not wordings or not self._models.reads("reranker", query):
            return {}
        readable = {i: text for i, text in wordings.items() if self._models.reads("reranker", text)}
        scores = self._models.reranker.score(query, list(readable.values()))
        return best_first(dict(zip(readable, scores, strict=True)))
