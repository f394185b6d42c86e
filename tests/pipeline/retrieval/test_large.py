from itertools import islice
from pathlib import Path

import pytest

from pincite.evals.grid.filler import made_up_minutes
from pincite.pipeline import Library
from pincite.pipeline.storage import vector_file
from pincite.pipeline.storage.vector_file import VectorFile
from pincite.retrievers.vectors import ClusteredIndex
from tests.standins import light_models

FILE = Path("large", vector_file.FILE_NAME)


def opened():
    models = light_models()
    models.settings = models.settings.model_copy(update={"without": frozenset({"reranker", "bm25", "routing"})})
    return Library("large", models=models)


def add(library, number, extra=""):
    library.add_bytes(f"{number}.txt", "\n\n".join([*islice(made_up_minutes(number), 40), extra]).encode())


def best(library, **filters):
    return library.search("zebra quota", **filters)[0].quote


@pytest.fixture(autouse=True)
def _large(_own_folder, monkeypatch):
    monkeypatch.setattr(vector_file, "EXACT", 100)
    with opened() as library:
        for number in range(9):
            add(library, number, "The zebra quota." * (number == 4))


def test_opening_builds_nothing_and_one_more_file_rewrites_nothing(monkeypatch):
    before = FILE.stat()
    monkeypatch.setattr(ClusteredIndex, "add", None)
    with opened() as library:
        assert best(library) == "The zebra quota."
        add(library, 9, "Zebra quota.")
        assert {each.document for each in library.search("zebra quota", limit=2)} == {"4.txt", "9.txt"}
    assert (FILE.stat().st_ino, FILE.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


@pytest.mark.parametrize("count", [1, 3])
def test_a_filter_lets_nothing_else_through_and_loses_nothing(count):
    names = [f"{number}.txt" for number in range(count)]
    with opened() as library:
        found = library.search("zebra quota", documents=names, limit=500)
    assert ({each.document for each in found}, len(found)) == (set(names), 40 * count)


@pytest.mark.parametrize("harm", [lambda data: b"", lambda data: data[:-99], lambda data: data[:-9] + bytes(9), None])
def test_a_damaged_or_missing_file_is_built_again(harm):
    whole = FILE.read_bytes()
    FILE.write_bytes(harm(whole)) if harm else FILE.unlink()
    with opened() as library:
        assert best(library) == "The zebra quota."
    assert FILE.read_bytes()[32:] not in (b"", harm(whole)[32:] if harm else b"")


def test_a_removed_document_leaves_the_file_and_a_replaced_one_is_searched_anew():
    with opened() as library, opened() as other:
        assert best(other) == "The zebra quota."
        library.remove("4.txt")
        library.add_bytes("5.txt", b"A zebra quota applies.", replace=True)
        assert best(other) == "A zebra quota applies."
        with library.in_engine() as engine:
            (file := VectorFile(engine.store)).bring_up_to_date(library.models.progress)
    assert file.index._index.ntotal == 8 * 40
