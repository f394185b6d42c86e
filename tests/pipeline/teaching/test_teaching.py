import json
import random
import zipfile

import numpy as np
import pytest

from pincite.pipeline import Library, PinciteError, Playbook
from pincite.pipeline.teaching.calibration import MAX_MISSED, Trial, set_thresholds
from tests.samples import agreement
from tests.standins import light_models

CLAUSES = [
    "3. Bees. The Tenant may keep up to {n} hives of bees on the roof.",
    "3. Apiary. Hives of bees, no more than {n}, may be kept in the garden by the Tenant.",
]
OTHER = "3. Parking. The Tenant may park {n} cars in the yard behind the building."


def lease(n):
    clause = (OTHER if n % 3 == 0 else CLAUSES[n % 2]).format(n=n + 2)
    text = agreement("Lease", f"Owner{n} Ltd", f"Tenant{n} Ltd", "Ohio", clause)
    return text, None if n % 3 == 0 else (text.index(clause), len(text))


@pytest.fixture
def labelled(tmp_path):
    (tmp_path / "set" / "docs").mkdir(parents=True)
    questions, gold = [], []
    for n in range(12):
        text, span = lease(n)
        (tmp_path / "set" / "docs" / f"{n}.txt").write_text(text)
        questions.append({"id": n, "question": "May bees be kept?", "document": f"{n}.txt", "item": "Bees"})
        evidence = [{"document": f"{n}.txt", "start": span[0], "end": span[1]}] if span else []
        gold.append({"id": n, "group": "Bees", "answers": [], "evidence": evidence})
    for name, rows in (("questions", questions), ("gold", gold)):
        (tmp_path / "set" / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return tmp_path / "set"


def test_what_is_taught_finds_the_clause_in_new_contracts_and_holds_no_text(library, shelve, labelled, tmp_path):
    report = library.teach(labelled, output="ours.yaml")
    assert (report.overall.precision, report.overall.missed, report.overall.present) == (1, 0, 8)
    shelve({"with.txt": lease(13)[0], "without.txt": lease(15)[0]})
    found, absent = library.review("ours.yaml").cells
    assert (found.answer, absent.status) == ("Yes", "not_found")
    assert "15" in found.citations[0].quote
    with np.load("ours.taught.npz", allow_pickle=False) as arrays:
        assert all(arrays[name].dtype != object for name in arrays)
    with zipfile.ZipFile("ours.taught.npz") as package:
        assert not any(b"hives" in package.read(name) for name in package.namelist())


def test_cuad_teaches_as_published_and_a_shipped_title_brings_its_type(library, tmp_path):
    def article(n):
        text, span = lease(n)
        law = text.index("This agreement is governed")
        asked = 'Highlight the parts (if any) of this contract related to "{}" that should be reviewed by a lawyer. Details: {}'  # noqa: E501
        bees = [{"text": text[slice(*span)], "answer_start": span[0]}] if span else []
        qas = [
            {
                "id": f"{n}__Bees",
                "question": asked.format("Bees", "Are bees allowed?"),
                "answers": bees,
                "is_impossible": not bees,
            },
            {
                "id": f"{n}__Law",
                "question": asked.format("Governing law", "Which?"),
                "answers": [{"text": text[law : law + 47], "answer_start": law}],
            },
        ]
        return {"title": f"LEASE {n}", "paragraphs": [{"context": text, "qas": qas}]}

    (tmp_path / "CUAD_v1").mkdir()
    (tmp_path / "CUAD_v1" / "CUAD_v1.json").write_text(json.dumps({"data": [*map(article, range(6))]}))
    (tmp_path / "CUAD_v1" / "master_clauses.csv").touch()
    assert [(each.item, each.present) for each in library.teach("CUAD_v1", output="c.yaml").items] == [
        ("Bees", 4),
        ("Governing Law", 6),
    ]
    assert [item.type for item in Playbook.load("c.yaml").items] == ["clause", "text"]


def test_decisions_teach_and_the_authors_file_keeps_its_comments(library, shelve, tmp_path):
    (tmp_path / "ours.yaml").write_text("# Ann's list\nitems:\n  - title: Bees\n    question: May bees be kept?\n")
    shelve({f"{n}.txt": lease(n)[0] for n in range(1, 14)})
    for n in (1, 2, 4, 5, 8, 10, 11, 13):
        text, span = lease(n)
        library.decide("ours.yaml", f"{n}.txt", "Bees", "missed", by="Ann", passages=[text[slice(*span)].upper()])
    for n in (3, 6, 9, 12):
        library.decide("ours.yaml", f"{n}.txt", "Bees", "reject", by="Ann")
    taught = library.teach(output="ours.yaml")
    assert taught.documents == 12 and taught.items[0].taught
    assert (tmp_path / "ours.yaml").read_text().startswith("# Ann's list\n")
    (cell,) = library.review("ours.yaml", documents="7.txt").cells
    assert (cell.answer, cell.decision) == ("Yes", None)


def test_teaching_does_not_silently_lose_more_teaching_or_other_items(library, shelve, labelled):
    library.teach(labelled, output="ours.yaml")
    shelve({"a.txt": lease(1)[0]})
    library.decide("ours.yaml", "a.txt", "Bees", "missed", by="Ann", passages="hives of bees")
    with pytest.raises(PinciteError, match="was taught on 12 documents"):
        library.teach(output="ours.yaml")
    assert library.teach(labelled, output="ours.yaml", decisions=True).documents == 13


def test_missing_or_damaged_scorers_are_refused(library, labelled, tmp_path):
    library.teach(labelled, output="ours.yaml")
    scorers = tmp_path / "ours.taught.npz"
    scorers.write_bytes(scorers.read_bytes()[:500])
    with pytest.raises(PinciteError, match="is damaged"):
        Playbook.load("ours.yaml")
    scorers.unlink()
    with pytest.raises(PinciteError, match="is missing"):
        Playbook.load("ours.yaml")


def test_thresholds_leave_doubt_to_the_reviewer():
    draw = random.Random(1)
    trials = [Trial(draw.gauss(0.1 if there else -0.6, 0.35), there, there) for there in [True, False, False] * 200]
    limits = set_thresholds({"a": trials}, MAX_MISSED)["a"]
    missed = [trial.score < limits.review for trial in trials if trial.present]
    assert sum(missed) / len(missed) <= MAX_MISSED
    assert limits.review < limits.answer


def test_an_item_that_teaching_does_not_improve_is_left_alone():
    with Library("library", models=light_models()) as library:
        for n in (1, 2):
            library.add_bytes(f"{n}.txt", lease(n)[0].encode())
        library.decide("commercial", "1.txt", "Governing Law", "missed", by="Ann", passages="hives", value="Ohio")
        report = library.teach(output="ours.yaml", playbook="commercial")
    taught = Playbook.load("ours.yaml")
    assert not any(each.taught for each in report.items)
    assert (taught.taught.by_item, taught.digest) == ({}, Playbook.load("commercial").digest)
