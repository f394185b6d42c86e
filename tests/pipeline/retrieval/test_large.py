import sqlite3
from contextlib import closing
from itertools import islice
from pathlib import Path

import pytest

from pincite.evals.grid.filler import made_up_minutes
from pincite.pipeline import Library
from pincite.pipeline.storage import clusters, term_tables
from pincite.retrievers.vectors import ClusteredIndex
from tests.standins import light_models


def stored(query):
    with closing(sqlite3.connect("large/library.sqlite3")) as database, database:
        return database.execute(query).fetchall()


def opened(without="bm25"):
    models = light_models()
    models.settings = models.settings.model_copy(update={"without": frozenset({"reranker", without, "routing"})})
    return Library("large", models=models)


def add(library, number, extra=""):
    library.add_bytes(f"{number}.txt", "\n\n".join([*islice(made_up_minutes(number), 40), extra]).encode())


def best(library, **filters):
    return library.search("zebra quota", **filters)[0].quote


@pytest.fixture(autouse=True)
def _large(_own_folder, monkeypatch):
    monkeypatch.setattr(clusters, "EXACT", 100)
    monkeypatch.setattr(term_tables, "CHUNKS_IN_A_TABLE", 100)
    monkeypatch.setattr("pincite.pipeline.retrieval.lookup._EMBEDDED_WHOLE", 0)
    with opened() as library:
        for number in range(9):
            add(library, number, "The zebra quota." * (number == 4))


def test_opening_builds_nothing_and_one_more_file_rewrites_nothing(monkeypatch):
    monkeypatch.setattr(ClusteredIndex, "encode", None)
    with opened() as library:
        assert best(library) == "The zebra quota."
        add(library, 9, "Zebra quota.")
        assert {each.document for each in library.search("zebra quota", limit=2)} == {"4.txt", "9.txt"}
    assert stored("SELECT count(*) FROM codes") == [(9,)]


@pytest.mark.parametrize("count", [1, 3])
def test_a_filter_lets_nothing_else_through_and_loses_nothing(count):
    names = [f"{number}.txt" for number in range(count)]
    with opened() as library:
        found = library.search("zebra quota", documents=names, limit=500)
    assert ({each.document for each in found}, len(found)) == (set(names), 40 * count)


def test_a_library_of_an_earlier_format_gets_its_index_and_loses_the_file():
    stored("DELETE FROM codes")
    Path("large/vectors.faiss").write_bytes(b"vectors of documents that may be removed")
    with opened() as library:
        assert best(library) == "The zebra quota."
    assert (stored("SELECT count(*) FROM codes"), Path("large/vectors.faiss").exists()) == ([(9,)], False)


def test_a_search_goes_on_where_the_index_cannot_be_stored():
    stored("DELETE FROM codes")
    stored("CREATE TRIGGER is_full BEFORE INSERT ON codes BEGIN SELECT raise(FAIL, 'disk is full'); END")
    with opened() as library:
        assert best(library) == "The zebra quota."


def test_a_removed_document_leaves_the_index_and_a_replaced_one_is_searched_anew():
    with opened() as library, opened() as other:
        assert best(other) == "The zebra quota."
        library.remove("4.txt")
        library.add_bytes("5.txt", b"A zebra quota applies.", replace=True)
        assert best(other) == "A zebra quota applies."
    assert stored("SELECT count(*) FROM codes") == [(7,)]


def test_words_are_found_in_every_table_and_leave_with_a_document_and_its_earlier_version():
    assert stored("SELECT count(*) FROM term_tables") == [(3,)]
    with opened(without="vectors") as library:
        assert best(library) == "The zebra quota."
        library.add_bytes("4.txt", b"The okapi quota.", replace=True)
        assert best(library) == "The okapi quota."
        library.remove("4.txt")
    left = b"".join(file.read_bytes() for file in Path("large").iterdir())
    assert (b"zebra" in left, b"okapi" in left) == (False, False)
