import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from pincite.pipeline import LibraryError, Playbook
from pincite.pipeline.teaching import training as teaching
from tests.standins import light_models

BOOK = "# Ann's list\nitems:\n  - title: Bees\n    question: May bees be kept?\n"
OURS, LESSONS = Path("library/playbooks/ours.yaml"), Path("library/playbooks/ours.taught.npz")
CLAUSES = {"a.txt": "Bees may be kept on the roof.", "b.txt": "Hives of bees may stand in Qoppastan."}


@pytest.fixture
def models():
    return light_models()


@pytest.fixture(autouse=True)
def _taught(library, shelve):
    OURS.parent.mkdir()
    OURS.write_text(BOOK)
    shelve(
        {name: f"Lease\n\n1. The rent is due.\n\n2. {clause}" for name, clause in (CLAUSES | {"c.txt": "No."}).items()}
    )
    for name, clause in CLAUSES.items():
        library.decide(OURS, name, "Bees", "missed", by="Ann", passages=clause)
    library.teach(output=OURS)


def words_of(playbook):
    return Playbook.load(playbook).taught.vocabulary.columns


def test_a_playbook_is_taught_again_without_a_removed_contract_or_left_untaught(library, shelve):
    before = words_of(OURS)
    shelve({"b.txt": "A later version."})
    library.remove("b.txt", force=True)
    library.teach(output="afresh.yaml", playbook=OURS)
    assert len(words_of(OURS)) < len(before)
    assert np.array_equal(words_of(OURS), words_of("afresh.yaml"))
    library.remove("a.txt", force=True)
    assert (OURS.read_text(), list(OURS.parent.iterdir())) == (BOOK, [OURS])


def test_removing_a_contract_that_it_never_saw_changes_nothing(library):
    library.decide("nda", "c.txt", Playbook.load("nda").items[0].title, "reject", by="Ann")
    before = LESSONS.stat().st_ino
    library.remove("c.txt", force=True)
    assert LESSONS.stat().st_ino == before


def test_teaching_that_a_removal_overtakes_is_not_saved(library, monkeypatch):
    def overtaken(*given):
        monkeypatch.setattr(teaching, "learn", learn)
        library.remove("b.txt", force=True)
        return learn(*given)

    learn = teaching.learn
    monkeypatch.setattr(teaching, "learn", overtaken)
    with pytest.raises(LibraryError, match="removed meanwhile"):
        library.teach(output=OURS)
    assert Playbook.load(OURS).taught.documents == 1


@pytest.mark.parametrize("set_is_gone", [False, True])
def test_what_a_labelled_set_taught_outlives_a_contract_that_it_never_held(library, set_is_gone):
    Path("set/docs").mkdir(parents=True)
    asked, gold = [], []
    for number in range(3):
        Path(f"set/docs/{number}.txt").write_text(f"Bees may swarm in yard {number}.\n\nThe rent is due.")
        asked.append({"id": number, "question": "May bees be kept?", "item": "Bees", "document": f"{number}.txt"})
        gold.append({"id": number, "answers": [], "evidence": [{"document": f"{number}.txt", "start": 0, "end": 24}]})
    for name, rows in (("questions", asked), ("gold", gold)):
        Path(f"set/{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert library.teach("set", output=OURS, decisions=True).documents == 5
    removed = library.document("b.txt")
    if set_is_gone:
        shutil.rmtree("set")
    library.remove("b.txt", force=True)
    taught = Playbook.load(OURS).taught
    assert (taught.documents, taught.knows(removed)) == (3 if set_is_gone else 4, False)
