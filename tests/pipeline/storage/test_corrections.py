from pathlib import Path

import pytest

from pincite.pipeline import PinciteError
from pincite.pipeline.documents import formats
from tests.samples import agreement
from tests.standins import light_models

SUPPLY = agreement("Supply Agreement", "Harrow Ltd", "Quill Inc.", "Nevada")
AMENDMENT = (
    "Amendment No. 1 to Supply Agreement\n\nThis Amendment is between Harrow Ltd and Quill Inc.\n\n1. Prices rise."
)


@pytest.fixture
def models():
    return light_models()


def rows(library):
    review = library.review("commercial", items=["Audit Rights"], first_pass=True)
    return {row.document: row.amendments for row in review.rows}


def test_corrections_outlive_indexing_again_and_can_be_dropped(library, shelve, monkeypatch):
    shelve({"a.txt": SUPPLY})
    library.set("a.txt", title="Flour  deal", parties=["Harrow Ltd", "Agape LLC"])
    library.set("a.txt", date="2023-02-01", status="draft")
    library.rebuild()
    monkeypatch.setattr(formats, "INDEXING_VERSION", formats.INDEXING_VERSION + 1)
    (row,) = library.review("commercial", items=["Audit Rights"], party="Agape", first_pass=True).rows
    assert (row.title, row.parties[1], row.date, row.warnings) == ("Flour deal", "Agape LLC", "1 February 2023", ())
    assert library.list()[0].details.notes == ("this is a draft",)
    details = library.set("a.txt", reset=True).details
    assert (details.title, details.status, details.notes) == ("Supply Agreement", None, ())


def test_a_person_says_which_paper_amends_which_and_a_draft_amends_nothing(library, shelve):
    shelve({"a.txt": SUPPLY, "first.txt": AMENDMENT, "note.txt": "We agree to a later day."})
    library.set("note.txt", amends="first.txt")
    assert rows(library) == {"a.txt": ("first.txt", "note.txt")}
    library.set("note.txt", amends="a.txt")
    library.set("first.txt", status="draft")
    Path("files/a.txt").rename("files/b.txt")
    library.add("files")
    assert rows(library) == {"b.txt": ("note.txt",), "first.txt": ()}
    library.set("note.txt", amends="")
    assert rows(library)["b.txt"] == ()


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"date": "01/02/2024"}, "one reading"),
        ({"amends": "a.txt"}, "cannot amend itself"),
        ({"amends": "b.txt"}, "no document named"),
        ({"title": " "}, "from 1 to 300"),
        ({"status": "final"}, "a status is one of"),
    ],
)
def test_what_makes_no_sense_is_refused(library, shelve, given, message):
    shelve({"a.txt": SUPPLY})
    with pytest.raises(PinciteError, match=message):
        library.set("a.txt", **given)


@pytest.mark.parametrize(
    "question", ["Which law governs in v3?", "In version 3 of the Harrow supply agreement, which law governs?"]
)
def test_a_question_that_names_a_version_gets_it(library, shelve, question):
    shelve({f"supply_v{n}.txt": SUPPLY.replace("Nevada", law) for n, law in ((1, "Ohio"), (3, "Utah"), (31, "Iowa"))})
    assert {each.document for each in library.search(question)} == {"supply_v3.txt"}
