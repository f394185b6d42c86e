"""Rank a scope's chunks for a query: BM25 and vectors, fused, then the cross-encoder."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pincite.pipeline.core.question import Question
from pincite.pipeline.documents.spans import Span
from pincite.pipeline.models import Models
from pincite.pipeline.retrieval.literals import exact_matches
from pincite.pipeline.retrieval.lookup import Lookup
from pincite.pipeline.storage.records import Record
from pincite.pipeline.storage.store import Store
from pincite.retrievers.fusion import best_first, reciprocal_rank_fusion

DEPTH = 200
RERANKED = 30
_LENT = 0.25
_AFTER_A_NUMBER = re.compile(r" (?<=\d )[SsAa\d]")  # Every entry has this, and it is far quicker to rule out.
_CONTENTS_ENTRY = re.compile(r"[A-Za-z][ .|]+(?:[A-Z]-)?\d{1,3} (?:(?i:section|article) [\dIVX]|\d+\.\d+\.? [A-Z|])")


@dataclass(frozen=True)
class Hit:
    """`relevance` is the cross-encoder's logit, where it judged the chunk."""

    span: Span
    relevance: float | None = None


class Ranker:
    def __init__(self, store: Store, models: Models) -> None:
        self._store, self._models = store, models
        self._without = models.settings.without
        self._lookup = Lookup(store, models)

    def rank(self, query: Question, scope: Sequence[Record], reranked: int = RERANKED) -> list[Hit]:
        scope = [record for record in scope if record.chunk_ids]
        lexical = {} if "bm25" in self._without else self._lookup.by_terms(query.terms, scope, DEPTH)
        fused = reciprocal_rank_fusion([lexical, self._nearest(query.wording, scope, lexical)])
        exact = Counter[int]() if "exact" in self._without else exact_matches(query.text, scope, self._store)
        chunks = self._store.chunks(_exact_first(fused, exact)[: 2 * DEPTH])
        exact.subtract({i: 100 for i, (_, wording) in chunks.items() if _is_contents(wording)})
        candidates = [i for i in _exact_first(fused, exact) if i in chunks]
        relevance = self._rerank(query.wording, {i: chunks[i][1] for i in candidates[:reranked]})
        scores = reciprocal_rank_fusion([fused, relevance])
        if len(scope) == 1 and "neighbours" not in self._without:  # Across documents, variety serves better.
            scores = best_first(_with_neighbours({i: score for i, score in scores.items() if i in chunks}))
        return [Hit(chunks[i][0], relevance.get(i)) for i in _exact_first(scores, exact) if i in chunks]

    def _nearest(self, query: str, scope: Sequence[Record], lexical: Iterable[int]) -> dict[int, float]:
        if not scope or "vectors" in self._without or not self._models.reads("embedder", query):
            return {}
        return self._lookup.by_meaning(query, scope, lexical, DEPTH)

    def _rerank(self, query: str, wordings: dict[int, str]) -> dict[int, float]:
        if not wordings or "reranker" in self._without or not self._models.reads("reranker", query):
            return {}
        readable = {i: text for i, text in wordings.items() if self._models.reads("reranker", text)}
        scores = self._models.reranker.score(query, list(readable.values()))
        return best_first(dict(zip(readable, scores, strict=True)))


def _with_neighbours(scores: dict[int, float]) -> dict[int, float]:
    """A provision runs over several sentences, so each lends some of its score to those beside it."""
    lent = dict(scores)
    for key, score in scores.items():
        for step in (-2, -1, 1, 2):
            if key + step in lent:
                lent[key + step] += _LENT * score / abs(step)
    return lent | dict.fromkeys(list(scores)[:1], math.inf)  # The best hit stays ahead of its neighbours.


def _is_contents(wording: str) -> bool:
    """A table of contents has every heading's words and no provision."""
    return len(_AFTER_A_NUMBER.findall(wording)) >= 3 and len(_CONTENTS_ENTRY.findall(wording)) >= 3


def _exact_first(scores: dict[int, float], exact: Counter[int]) -> list[int]:
    """`scores` come best first."""
    order = [*scores, *sorted(exact.keys() - scores.keys())]
    return sorted(order, key=lambda key: -exact.get(key, 0)) if exact else order
