import sqlite3

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pincite.retrievers.bm25 import Postings, search_tables
from pincite.retrievers.fusion import reciprocal_rank_fusion
from pincite.retrievers.terms import terms, words


def table(*texts):
    connection = sqlite3.connect(":memory:")
    connection.execute("""CREATE VIRTUAL TABLE t USING fts5 (terms, tokenize = "unicode61 tokenchars '.,'")""")
    connection.executemany("INSERT INTO t VALUES (?)", [(" ".join(terms(text)),) for text in texts])
    return connection


def search(connection, query, ids):
    return search_tables(connection, ["t"], query, np.isin(np.arange(max(ids) + 1), ids), 200)


def test_the_last_row_is_found_though_every_term_is_too_common_to_read_whole():
    rows = ["rent", "late"] * 4000 + ["rent late"]
    assert next(iter(search(table(*rows), ["rent", "late", "unheard"], range(1, 8002)))) == 8001


def test_among_thousands_with_the_one_term_the_newest_can_be_best():
    assert next(iter(search(table(*["rent due"] * 1500, "rent rent"), ["rent"], range(1, 1502)))) == 1501


def test_numbers_stay_whole_and_chinese_becomes_pairs():
    assert words("§8.1: $5,000.00 Café 违约金") == ["8.1", "5000", "cafe", "违约", "约金"]


def test_bm25_equals_a_worked_example():
    # idf = ln(1 + 3.5/1.5) = 1.204; twice in a row of the usual length gives 2 * 2.2 / 3.2 = 1.375.
    postings = Postings([(7, "rent due rent"), (8, "pet"), (9, ""), (10, "key")])
    assert postings.search(["rent"], 5) == pytest.approx({7: 1.204 * 1.375}, abs=1e-3)


def test_a_term_that_most_rows_hold_still_ranks():
    scores = search(table("rent due", "rent rent", "rent late"), ["rent"], [1, 2, 3])
    assert next(iter(scores)) == 2
    assert min(scores.values()) > 0.1


def test_the_scope_is_exact():
    assert set(search(table("rent", "rent", "rent"), ["rent"], [1, 3])) == {1, 3}


@given(st.text() | st.sampled_from(["3.2", "what's", "force-majeure", 'a" OR "b', "NEAR(x y)", "terms:*"]))
def test_any_text_is_a_query_that_finds_itself(text):
    found = search(table(text), terms(text), [1])
    assert found or not any(term.isascii() for term in terms(text))


def test_fusion_prefers_what_both_rankings_hold():
    assert next(iter(reciprocal_rank_fusion([[1, 2], [3, 2]]))) == 2
