import sqlite3
from contextlib import closing
from itertools import islice

import pytest

from pincite.evals.grid.filler import made_up_minutes
from pincite.pipeline import Library
from pincite.pipeline.retrieval import lookup

TEXT = "\n\n".join([*islice(made_up_minutes(0), 60), "Dogs and cats are not allowed in the flat."])


@pytest.fixture
def embedded(models, monkeypatch):
    """The passages that the real embedder has been run on."""
    texts, embed = [], models.embedder.embed

    def counted(some, role="document"):
        texts.extend(some if role == "document" else ())
        return embed(some, role)

    monkeypatch.setattr(models.embedder, "embed", counted)
    monkeypatch.setattr(lookup, "_EMBEDDED_WHOLE", 10)
    monkeypatch.setattr(lookup, "_CANDIDATES", 8)
    return texts


def opened(models, name="library"):
    library = Library(name, models=models)
    library.add_bytes("a.txt", TEXT.encode())
    return library


def test_only_candidates_are_embedded_and_only_once(models, embedded):
    with opened(models) as library:
        assert not embedded
        assert library.search("pets")[0].quote.startswith("Dogs")
    with opened(models) as library:
        library.search("pets")
    assert len(embedded) == 8


def test_a_result_does_not_depend_on_what_was_asked_before(models, embedded):
    with opened(models) as fresh, opened(models, "used") as used:
        for query in ("roof repairs", "parking", "who checked the money?"):
            used.search(query)
        assert used.search("building works", limit=40) == fresh.search("building works", limit=40)


def test_a_search_waits_for_no_writer_and_embeddings_go_with_their_document(models, embedded):
    with opened(models) as library, closing(sqlite3.connect("library/library.sqlite3", isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert library.search("pets")
        other.execute("COMMIT")
        library.list()
        assert other.execute("SELECT count(*) FROM embeddings").fetchall() == [(8,)]
        library.remove("a.txt")
        assert other.execute("SELECT count(*) FROM embeddings").fetchall() == [(0,)]
