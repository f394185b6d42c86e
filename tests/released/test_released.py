"""What each release stored, which every later one must open whole. Add a folder for a new release; change none."""

import json
import shutil
import sqlite3
from contextlib import closing
from hashlib import sha256
from pathlib import Path

import pytest

from pincite.pipeline import Library, Playbook
from pincite.pipeline.documents import formats
from pincite.pipeline.files import Outputs
from pincite.pipeline.files.row_log import read_log
from pincite.pipeline.models.cutoffs import Cutoffs, cutoffs_of
from pincite.pipeline.models.lengths import saved_length
from pincite.service.matters.database import Database
from pincite.service.matters.keys import Keys
from pincite.service.matters.registry import MatterRegistry
from tests.service.calls import bearer
from tests.service.conftest import serving
from tests.standins import light_models

HERE = Path(__file__).parent
RELEASES = sorted(path.name for path in HERE.iterdir() if (path / "expected.json").exists())


@pytest.mark.parametrize("release", RELEASES)
def test_a_library_opens_whole(release, models):
    folder = shutil.copytree(HERE / release, Path("copy"))
    expected = json.loads((folder / "expected.json").read_text())
    with Library(folder, models=models) as library:
        assert {record.name: library.text(record.name) for record in library.list()} == expected["texts"]
        found = library.search("Which law governs?", documents=["lease.pdf"])[0]
        assert (found.clause, found.page, len(found.boxes)) == ("2", 2, 1)
        decisions = [[each.item, each.by, each.answer, each.stale] for each in library.decisions()]
        assert decisions == expected["decisions"]
        cell = library.decide("commercial", "lease.pdf", "Insurance", "missed", by="Ann", passages=["The rent is"])
        assert cell.answer == "Yes"


@pytest.mark.parametrize("read_again", [0, 1])
def test_the_playbook_keys_jobs_and_lengths_of_0_2_0(models, monkeypatch, read_again):
    monkeypatch.setattr(formats, "INDEXING_VERSION", formats.INDEXING_VERSION + read_again)
    folder = shutil.copytree(HERE / "0.2.0", Path("copy"))
    playbook = Playbook.load(folder / "playbooks" / "leases.yaml")
    with Library(folder, models=models) as library:
        library.add_bytes("new.txt", b"Lease\n\n1. The rent is $70 a week.\n\n2. No parrots may be kept in the flat.")
        (cell,) = library.review(playbook, documents=["new.txt"]).cells
    assert (playbook.taught.documents, cell.citations[0].clause) == (2, "2")
    models = light_models()
    models.settings = models.settings.model_copy(update={"embedder": None})
    with serving(folder, models) as api:
        api.headers.update(bearer("a key for this test"))
        (job,) = api.get("/jobs").json()["items"]
        assert api.get(f"/jobs/{job['id']}/results").json()["items"][0]["citations"][0]["page"] == 2
    monkeypatch.setattr("pincite.pipeline.models.user_config.user_config_path", lambda name: folder)
    assert saved_length("some/model", "yarn") == 4000


@pytest.mark.parametrize(
    ("release", "reviewers"), [("0.2.0", [["test"], ["test"]]), ("0.3.0", [["test", "second test"], ["test", "test"]])]
)
def test_every_decision_is_on_its_cell_and_follows_its_item(release, reviewers, models):
    folder = shutil.copytree(HERE / release, Path("copy"))
    book = folder / "playbooks" / "leases.yaml"
    Path("other.yaml").write_text("- {title: Pets, question: Is a vet named, examples: [A vet., The vet., No vet.]}")
    with Library(folder, models=models) as library:
        for title in ("title: ", "title: Kept "):
            book.write_text(book.read_text().replace("title: ", title))
            cells = list(library.review(book).cells)
            assert [[each.by for each in (*cell.builds_on, cell.decision)] for cell in cells] == reviewers
            assert [(cell.answer, cell.decision.stale) for cell in cells] == [("Yes", False)] * 2
        assert [cell.decision for cell in library.review("other.yaml").cells] == [None, None]
        library.remove("lease.pdf", force=True)
    assert Playbook.load(book).taught.documents == 1


def test_the_outputs_and_matters_of_0_3_0():
    folder = shutil.copytree(HERE / "0.3.0", Path("copy"))
    for name, job, key in (("batch.jsonl", "batch", 1), ("eval/journal.jsonl", "eval grid", "a key")):
        assert [row["id"] for row, _ in read_log(folder / name, Outputs(job))] == [key]
    receipts = Path("state/pincite/written")
    receipts.mkdir(parents=True)
    shutil.copy(folder / "review.receipt", receipts / sha256(bytes((folder / "review.csv").resolve())).hexdigest())
    assert Outputs("review").wrote(folder / "review.csv")
    assert MatterRegistry(folder, database := Database(folder)).names() == ["default", "acme"]
    assert Keys(database).grants()[0].matters == ("acme",)


def test_the_grants_of_0_2_0_stay_only_for_matters_that_are_still_there():
    folder = shutil.copytree(HERE / "0.2.0", Path("copy"))
    with closing(sqlite3.connect(folder / "service.sqlite3")) as database, database:
        database.execute("UPDATE keys SET matters = ?", (json.dumps(["kept", "deleted"]),))
    (folder / "matters" / "kept").mkdir(parents=True)
    registry = MatterRegistry(folder, database := Database(folder))
    registry.add("deleted")
    assert (registry.names(), Keys(database).grants()[0].matters) == (["default", "deleted", "kept"], ("kept",))


def test_a_reader_adapted_by_0_4_0_has_its_bases_cut_offs():
    assert cutoffs_of(str(HERE / "0.4.0" / "adapted")) == cutoffs_of("HuggingFaceTB/SmolLM2-135M-Instruct") != Cutoffs()


def test_the_corrections_cells_answers_and_rows_of_0_5_0(models):
    folder = shutil.copytree(HERE / "0.5.0", Path("copy"))
    with Library(folder, models=models) as library:
        rules = library.list()[1].details
        assert (rules.title, rules.status) == ("Old House Rules", "superseded")
        items = ["Governing Law", "Termination for Convenience"]
        law, ending = library.review("commercial", documents=["lease.pdf"], items=items, first_pass=True).cells
        assert (law.answer, law.sentence, law.made_by.version) == ("Ohio", "Ohio law governs.", "0.5.0")
        assert [(term.name, term.text) for term in ending.terms] == [("notice", "30 days")]
    light = light_models()
    light.settings = light.settings.model_copy(update={"embedder": None})
    with serving(folder, light) as api:
        (stored,) = api.get("/answers").json()["items"]
        assert api.get(f"/answers/{stored['id']}").json()["answer"]["as_of"] == "2027-01-02"
    assert [row["answer"] for row, _ in read_log(folder / "batch.jsonl", Outputs("batch"))] == ["$900 a month"]
