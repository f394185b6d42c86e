"""BM25, with term rarity judged inside the searched scope."""

import json
import math
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

K1, B = 1.2, 0.75
_POSTINGS_READ = 40  # Times the root of the scope's size, for each term.
_RESCORED = 1_000
_SURE = 10  # Rows that must stand clear of all that were left out.


def idf(holding: float, total: int) -> float:
    """Lucene's form. Unlike FTS5's own it stays positive for a term that most rows hold."""
    return math.log(1 + (total - holding + 0.5) / (holding + 0.5))


class Postings:
    """Rows of spaced terms by id, held in memory and scored exactly."""

    def __init__(self, rows: Sequence[tuple[int, str]]) -> None:
        split = [terms.split() for _, terms in rows]
        self._ids = np.array([key for key, _ in rows], int)
        self._lengths = np.array(list(map(len, split)), int)
        numbers = {term: number for number, term in enumerate(dict.fromkeys(chain.from_iterable(split)))}
        said = np.fromiter(map(numbers.__getitem__, chain.from_iterable(split)), np.int32)
        order = np.argsort(said, kind="stable")
        self._rows = np.repeat(np.arange(len(rows), dtype=np.int32), self._lengths)[order]
        self._numbers = numbers
        self._starts = np.searchsorted(said[order], np.arange(len(numbers) + 1))

    def search(self, query: Sequence[str], depth: int, weights: Mapping[str, float] | None = None) -> dict[int, float]:
        """Scores by id, best first. `weights` stand in for the terms' rarity among these rows."""
        found = {
            term: np.unique(self._rows[self._starts[number] : self._starts[number + 1]], return_counts=True)
            for term in dict.fromkeys(query)
            if (number := self._numbers.get(term)) is not None
        }
        if not found:
            return {}
        matched = np.unique(np.concatenate([rows for rows, _ in found.values()]))
        damping = K1 * (1 - B + B * self._lengths / self._lengths[matched].mean())
        scores = np.zeros(len(self._ids))
        for term, (rows, times) in found.items():
            weight = weights[term] if weights else idf(len(rows), len(self._ids))
            scores[rows] += weight * times * (K1 + 1) / (times + damping[rows])
        best = matched[np.lexsort((self._ids[matched], -scores[matched]))[:depth]]
        return dict(zip(self._ids[best].tolist(), scores[best].tolist(), strict=True))


def search_tables(
    connection: sqlite3.Connection, tables: Sequence[str], query: Sequence[str], allowed: NDArray[np.bool_], depth: int
) -> dict[int, float]:
    """For a scope too large to hold: FTS5 tables of spaced terms, in the order of their rowids, and a mask of those.

    FTS5's own ranking reads every row that has any term. It is used only where the rarer terms cannot pick the rows.
    """
    total, first = int(np.count_nonzero(allowed)), int(allowed.argmax())
    extent = len(allowed) - first

    def listed(table: str, expression: str, limit: int, order: str) -> NDArray[np.int64]:
        inner = f"SELECT rowid AS id FROM {table} WHERE {table} MATCH ? AND rowid >= ? AND rowid < ? ORDER BY {order}"
        values = expression, first, len(allowed), limit
        (joined,) = connection.execute(f"SELECT group_concat(id) FROM ({inner} LIMIT ?)", values).fetchone()
        return np.fromstring(joined or "", np.int64, sep=",")

    def rows_with(expression: str, most: float) -> tuple[NDArray[np.int64], float]:
        """About so many of the scope's rows, and what share of the scope was gone through for them."""
        ids, limit = np.zeros(0, np.int64), int(most * extent / total)
        for table in tables:
            if len(ids) < limit:
                ids = np.concatenate([ids, listed(table, expression, limit - len(ids), "rowid")])
        return ids[allowed[ids]], 1.0 if len(ids) < limit else (ids[-1] + 1 - first) / extent

    found = {term: rows_with(_any_of([term]), _POSTINGS_READ * math.sqrt(total)) for term in dict.fromkeys(query)}
    weights = {term: idf(min(len(ids) / reach, total), total) for term, (ids, reach) in found.items()}
    rare = {term: ids for term, (ids, reach) in found.items() if reach == 1 and len(ids)}
    common = [term for term, (_, reach) in found.items() if reach < 1]
    picked, sure = set[int](), 0
    if rare:
        holding = rare | {term: rows_with(f"({_any_of(rare)}) AND {_any_of([term])}", total + 1)[0] for term in common}
        ids, places = np.unique(np.concatenate(list(holding.values())), return_inverse=True)
        sums = np.bincount(places, np.repeat([weights[term] for term in holding], list(map(len, holding.values()))))
        order = np.argsort(-sums, kind="stable")
        picked.update(ids[order[:_RESCORED]].tolist())
        # Rows that were left out may tie with those picked, or have all of the common terms.
        rival = max(sums[order[_RESCORED:][:1]].sum(), sum(weights[term] for term in common))
        sure = int(np.count_nonzero(sums > rival)) if rival else _SURE
    if sure < _SURE and (rare or common):
        share = max(_RESCORED // len(tables), depth) * extent // total
        for ids in (listed(table, _any_of(found), share, "rank") for table in tables):
            picked.update(ids[allowed[ids]].tolist())
    select = "SELECT {0}.rowid, terms FROM json_each(?) CROSS JOIN {0} ON {0}.rowid = value"
    wanted = (json.dumps(list(picked)),)
    rows = [row for table in tables for row in connection.execute(select.format(table), wanted)]
    return Postings(rows).search(query, depth, weights)


def _any_of(terms: Iterable[str]) -> str:
    """Terms hold only letters, digits, "." and ",", so quoting each leaves no FTS5 syntax."""
    return " OR ".join(f'"{term}"' for term in terms)
