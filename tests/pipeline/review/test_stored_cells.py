import shutil
from pathlib import Path

import pytest

from pincite.pipeline import Library, Playbook
from pincite.pipeline.documents import formats
from pincite.pipeline.engine import Engine
from pincite.pipeline.review import reviewer
from pincite.pipeline.review.reviewer import Reviewer, families
from pincite.pipeline.review.stored_cells import present_version
from tests.samples import agreement

ITEMS = ["Governing Law", "Audit Rights"]


@pytest.fixture
def worked(quick, monkeypatch):
    """The items that are worked out after a first review."""
    quick.add_bytes("a.txt", agreement("Supply Agreement", "Harrow Ltd", "Quill Inc.", "Nevada").encode())
    quick.review("commercial", items=ITEMS)
    titles, answer = [], Engine._answer
    monkeypatch.setattr(Engine, "_answer", lambda self, row, *rest: titles.append(row.id) or answer(self, row, *rest))
    return titles


def test_a_cell_outlives_a_release_and_another_reader_until_it_is_redone(quick, worked, monkeypatch):
    monkeypatch.setattr(reviewer, "present_version", lambda: "9.0.0")
    monkeypatch.setattr(formats, "INDEXING_VERSION", formats.INDEXING_VERSION + 1)
    quick.models.settings = quick.models.settings.model_copy(update={"reader": "HuggingFaceTB/SmolLM2-135M-Instruct"})
    monkeypatch.setattr(quick.models.progress, "note", (notes := []).append)
    with Library("quick", models=quick.models) as library:
        law, _ = library.review("commercial", items=ITEMS, output="out.csv").cells
        assert (law.shown, law.made_by.version, worked) == ("Nevada", present_version(), [])
        assert f"Pincite {present_version()}" in Path("out.csv").read_text()
        assert "--redo" in notes[-1]
        assert {cell.made_by.version for cell in library.review("commercial", items=ITEMS, redo=True).cells} == {
            "9.0.0"
        }


def test_a_redo_that_is_stopped_is_finished_by_the_next_review(quick, worked, monkeypatch):
    with monkeypatch.context() as stopping, pytest.raises(KeyboardInterrupt):
        stopping.setattr(Reviewer, "run", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
        quick.review("commercial", items=ITEMS, redo=True)
    quick.review("commercial", items=ITEMS)
    assert set(worked) == set(ITEMS)


def test_the_cells_that_0_3_0_stored_are_shown(models):
    folder = shutil.copytree(Path(__file__).parents[2] / "released" / "0.3.0", Path("copy"))
    playbook = Playbook.load(folder / "playbooks" / "leases.yaml")
    with Library(folder, models=models) as library, library.in_engine() as engine:
        stored = Reviewer(engine, playbook, playbook.items, families(engine.store.records(), engine, False)).found
    assert {(cell.maker.version, cell.due) for cell in stored.values()} == {(None, False)}
