"""BM25 over an SQLite FTS5 table, with term rarity judged inside the searched scope."""

import json
import math
import sqlite3
from collections import Counter
from collections.abc import Sequence

K1, B = 1.2, 0.75
_MOST_RESCORED = 3000


def idf(holding: int, total: int) -> float:
    """Lucene's form. Unlike FTS5's own it stays positive for a term that most rows hold."""
    return math.log(1 + (total - holding + 0.5) / (holding + 0.5))


def bm25(query: Sequence[str], rows: Sequence[Sequence[str]], total: int) -> list[float]:
    """Each row's score. `rows` are all that hold a query term, out of `total`."""
    wanted = set(query)
    counts = [Counter(term for term in row if term in wanted) for row in rows]
    holding = Counter(term for count in counts for term in count)
    weights = {term: idf(number, total) for term, number in holding.items()}
    usual_length = sum(map(len, rows)) / max(len(rows), 1)
    return [
        sum(
            weights[term] * times * (K1 + 1) / (times + K1 * (1 - B + B * len(row) / usual_length))
            for term, times in count.items()
        )
        for row, count in zip(rows, counts, strict=True)
    ]


def search_table(
    connection: sqlite3.Connection, table: str, query: Sequence[str], scope: Sequence[range]
) -> dict[int, float]:
    """Scores by rowid, best first, within the scope. The table has one column of spaced terms."""
    if not query or not scope:
        return {}
    # Terms hold only letters, digits, "." and ",", so quoting each leaves no FTS5 syntax.
    expression = " OR ".join(f'"{term}"' for term in dict.fromkeys(query))
    first, last = min(ids.start for ids in scope), max(ids.stop for ids in scope)
    total = sum(map(len, scope))
    listed = None if total == last - first else json.dumps([i for ids in scope for i in ids])
    rows = connection.execute(
        f"SELECT rowid, terms, -rank FROM {table} WHERE {table} MATCH ?1 AND rowid >= ?2 AND rowid < ?3"
        " AND (?4 IS NULL OR +rowid IN (SELECT value FROM json_each(?4))) ORDER BY rank LIMIT ?5",
        (expression, first, last, listed, _MOST_RESCORED),
    ).fetchall()
    scores = [row[2] for row in rows]
    if len(rows) < _MOST_RESCORED:  # Past that many matches the whole table's statistics serve.
        scores = bm25(query, [row[1].split() for row in rows], total)
    ranked = sorted(zip(scores, rows, strict=True), key=lambda pair: (-pair[0], pair[1][0]))
    return {row[0]: score for score, row in ranked}
