import shutil
from pathlib import Path

import pytest

from pincite.pipeline import Library
from tests.samples import agreement
from tests.standins import light_models

SUPPLY = agreement("Supply Agreement", "Harrow Ltd", "Quill Inc.", "Nevada")
AMENDMENT = (
    "Amendment No. 1 to Supply Agreement\n\nThis Amendment is made on 9 June 2025 between Harrow Ltd and Quill Inc."
    " and amends the Supply Agreement dated 5 May 2024.\n\n1. Section 1 is deleted."
)


@pytest.fixture
def models():
    return light_models()


def outcomes(results):
    return {added.name: added.outcome for added in results}


@pytest.mark.parametrize(("old", "new"), [("a.txt", "signed/supply.md"), ("first.txt", "amendment.txt")])
def test_decisions_follow_a_contract_or_its_amendment_to_a_new_name(library, shelve, models, old, new):
    shelve({"a.txt": SUPPLY, "first.txt": AMENDMENT}, tags=["live"])
    library.decide("commercial", "a.txt", "Insurance", "missed", by="Ann", passages="laws of Nevada")
    with Library("library", models=models) as other:
        other.list()
        Path("files/signed").mkdir()
        Path("files", old).rename(Path("files", new))
        assert outcomes(library.add("files"))[new] == "moved"
        assert {record.name for record in other.list()} == {"a.txt", "first.txt", new} - {old}
    contract = new if old == "a.txt" else "a.txt"
    (cell,) = library.review("commercial", items=["Insurance"], tags=["live"]).cells
    assert (cell.document, cell.answer, cell.decision.stale) == (contract, "Yes", False)
    assert cell.citations[0].document == library.search("Nevada")[0].document == contract


def test_a_copy_is_no_move_and_a_file_that_has_gone_is_named_and_kept(library, shelve):
    shelve({"a.txt": SUPPLY, "b.txt": "The rent is $900."})
    shutil.copy("files/a.txt", "files/copy.txt")
    Path("files/b.txt").unlink()
    assert outcomes(library.add("files")) == {"a.txt": "unchanged", "copy.txt": "added", "b.txt": "gone"}
    assert library.text("b.txt") == "The rent is $900."


def test_identical_files_keep_their_own_decisions(library, shelve):
    shelve({"x/a.txt": SUPPLY, "x/b.txt": SUPPLY})
    library.decide("commercial", "x/a.txt", "Insurance", "reject", by="Ann")
    Path("files/x/b.txt").rename("files/0.txt")
    Path("files/x/a.txt").rename("files/a.txt")
    library.add("files")
    assert [each.document for each in library.decisions()] == ["a.txt"]


def test_after_the_whole_folder_moves_an_edited_file_still_replaces_its_document(library, shelve):
    shelve({"a.txt": SUPPLY})
    Path("files").rename("archive")
    assert outcomes(library.add("archive")) == {"a.txt": "unchanged"}
    Path("archive/a.txt").write_text(SUPPLY + "3. More.")
    assert outcomes(library.add("archive")) == {"a.txt": "replaced"}
