import sqlite3

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pincite.retrievers.bm25 import bm25, search_table
from pincite.retrievers.fusion import reciprocal_rank_fusion
from pincite.retrievers.terms import terms, words


def table(*texts):
    connection = sqlite3.connect(":memory:")
    connection.execute("""CREATE VIRTUAL TABLE t USING fts5 (terms, tokenize = "unicode61 tokenchars '.,'")""")
    connection.executemany("INSERT INTO t VALUES (?)", [(" ".join(terms(text)),) for text in texts])
    return connection


def test_numbers_stay_whole_and_chinese_becomes_pairs():
    assert words("§8.1: $5,000.00 Café 违约金") == ["8.1", "5000", "cafe", "违约", "约金"]


def test_bm25_equals_a_worked_example():
    # idf = ln(1 + 3.5/1.5) = 1.204; twice in a row of the usual length gives 2 * 2.2 / 3.2 = 1.375.
    assert bm25(["rent"], [["rent", "due", "rent"]], total=4) == pytest.approx([1.204 * 1.375], abs=1e-3)


def test_a_term_that_most_rows_hold_still_ranks():
    scores = search_table(table("rent due", "rent rent", "rent late"), "t", ["rent"], [range(1, 4)])
    assert next(iter(scores)) == 2
    assert min(scores.values()) > 0.1


def test_the_scope_is_exact():
    assert set(search_table(table("rent", "rent", "rent"), "t", ["rent"], [range(1, 2), range(3, 4)])) == {1, 3}


@given(st.text() | st.sampled_from(["3.2", "what's", "force-majeure", 'a" OR "b', "NEAR(x y)", "terms:*"]))
def test_any_text_is_a_query_that_finds_itself(text):
    found = search_table(table(text), "t", terms(text), [range(1, 2)])
    assert found or not any(term.isascii() for term in terms(text))


def test_fusion_prefers_what_both_rankings_hold():
    assert next(iter(reciprocal_rank_fusion([[1, 2], [3, 2]]))) == 2
