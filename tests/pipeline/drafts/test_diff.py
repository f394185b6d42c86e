"""`Library.diff`: its sources, its files, and the reader's sentences."""

import json
from pathlib import Path

import pytest
from openpyxl import load_workbook

from pincite.pipeline import Library, Models, PinciteError
from pincite.pipeline.drafts import prompts
from pincite.readers.connection import ServerFailed
from tests.capable import SUPPORTED, capable_models
from tests.pipeline.drafts.drafts import CONTRACT

NEW = CONTRACT.replace("thirty (30)", "sixty (60)")
SAID = {"sentence": "The Customer now has 60 days to pay, not 30.", "favours": "us"}


@pytest.fixture(autouse=True)
def _files(_own_folder):
    Path("old.txt").write_text(CONTRACT)
    Path("new.txt").write_text(NEW)


def explained(*replies, checks=(SUPPORTED,), party="Birch Foods"):
    models = capable_models()
    scripts = replies[0] if callable(replies[0]) else list(replies)
    models.reader.scripts |= {prompts.EXPLAINING: scripts, prompts.CHECKING_A_SENTENCE: list(checks)}
    with Library(None, models=models) as library:
        return library.diff("old.txt", "new.txt", party=party)


def test_a_verified_sentence_and_whom_it_favours():
    assert explained(SAID).changes[0].remarks == ["The Customer now has 60 days to pay, not 30. Favours us."]
    stranger = explained(SAID, party="Nobody Ltd")
    assert stranger.changes[0].favours is None and "Neither draft names" in stranger.warnings[0]


def test_a_sentence_is_repaired_once_and_else_not_given():
    wrong = SAID | {"sentence": "The Customer now has 90 days to pay."}
    assert explained(wrong, SAID).changes[0].effect == SAID["sentence"]
    doubted = explained(SAID, checks=[{"supported": False, "objection": "It is the other way round."}])
    for comparison, why in ((explained(wrong), "90 days"), (doubted, "other way"), (explained("junk"), "form")):
        (change,) = comparison.changes
        assert (change.effect, change.favours) == (None, None) and why in change.unverified


def test_a_server_that_fails_costs_no_change():
    def fail(request):
        raise ServerFailed("it is down")

    comparison = explained(fail)
    assert len(comparison.changes) == 1 and "it is down" in comparison.warnings[0]


def test_a_real_reader_gives_a_sentence_or_says_why_not(models):
    reader = Models(models.settings.model_copy(update={"reader_kind": "capable", "answer_tokens": 48}))
    vars(reader).update(reader=models.reader)
    with Library(None, models=reader) as library:
        (change,) = library.diff("old.txt", "new.txt").changes
    assert bool(change.effect) != bool(change.unverified)


def test_drafts_of_the_library_and_each_kind_of_file():
    with Library(None, models=capable_models()) as library:
        library.add_bytes("stored.txt", (NEW + "\n=SUM(A1) <b>*bold*</b> is the new last line.\n").encode())
        for suffix in ("xlsx", "md", "json"):
            library.diff("old.txt", "stored.txt", output=f"changes.{suffix}", explain=False)
        with pytest.raises(PinciteError, match="an input"):
            library.diff("changes.md", "new.txt", output="changes.md", replace=True)
        with pytest.raises(PinciteError, match="did you mean stored"):
            library.diff("old.txt", "storde.txt")
    book = load_workbook("changes.xlsx")
    assert [cell.value for cell in book["Values"][2]][4:7] == ["duration", "thirty (30) days", "sixty (60) days"]
    assert book["Changes"]["H3"].data_type == "s"
    assert r"<ins>=SUM(A1) \<b\>\*bold\*\</b\>" in Path("changes.md").read_text()
    assert json.loads(Path("changes.json").read_text())["values"][0]["new"] == {
        "text": "sixty (60) days",
        "value": "60",
        "unit": "day",
    }
