"""Combine rankings whose scores have no common scale."""

from collections import defaultdict
from collections.abc import Iterable


def reciprocal_rank_fusion(rankings: Iterable[Iterable[int]], damping: int = 4) -> dict[int, float]:
    """Scores by id, best first (Cormack, Clarke and Büttcher, 2009).

    The paper damps with 60, for lists of a thousand. Here only the first few hits are ever read.
    """
    scores: defaultdict[int, float] = defaultdict(float)
    for ranking in rankings:
        for rank, item in enumerate(ranking):
            scores[item] += 1 / (damping + rank)
    return best_first(scores)


def best_first(scores: dict[int, float]) -> dict[int, float]:
    return dict(sorted(scores.items(), key=lambda item: (-item[1], item[0])))
