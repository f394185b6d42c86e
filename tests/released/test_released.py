"""What each release stored, which every later one must open whole. Add a folder for a new release; change none."""

import json
import shutil
from pathlib import Path

import pytest

from pincite.pipeline import Library, Playbook, formats
from pincite.pipeline.lengths import saved_length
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
    monkeypatch.setattr("pincite.pipeline.lengths.user_config_path", lambda name: folder)
    assert saved_length("some/model", "yarn") == 4000
