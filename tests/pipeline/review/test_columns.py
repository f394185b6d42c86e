"""A question across contracts draws on a review, and can become one of its columns."""

import csv
from pathlib import Path

import pytest
from click.testing import CliRunner

from pincite.pipeline import Playbook
from pincite.pipeline.answering import prompts
from pincite.pipeline.playbooks.reading_prompts import REVIEWING
from pincite.service.cli import main
from tests.capable import answered, capable_models
from tests.contracts import lease
from tests.pipeline.review.test_capable_review import Script, found

PETS = {"name": "pets", "question": "Are pets allowed?", "type": "yes/no"}
RULES = {"Ash": "Pets are welcome.", "Box": "Pets are welcome.", "Elm": "Smoking is barred.", "Fir": "Noise is barred."}


@pytest.fixture
def models():
    models, script = capable_models(), Script()
    script.entries = {"pets allowed": [found("Pets are welcome", "Pets are welcome.", "Yes")]}
    models.reader.scripts[REVIEWING] = script
    models.reader.plans(columns=[PETS], conditions=[{"column": "pets", "test": "yes"}])
    models.reader.replies(
        lambda request: answered("Yes", "Pets are welcome") if "Pets are wel" in request else {"status": "not_found"}
    )
    return models


@pytest.fixture(autouse=True)
def _leases(library):
    for name, rule in RULES.items():
        library.add_bytes(f"{name.lower()}.txt", lease(name, rule).encode())


def test_a_finished_review_answers_with_its_decisions_and_only_a_new_contract_is_read(library, models):
    Path("house.yaml").write_text("items:\n- {title: Pets, question: 'Are pets allowed?', type: yes/no}\n")
    library.review("house.yaml")
    library.decide("house.yaml", "box.txt", "Pets", "correct", by="Ann", value="No", passages="Pets are welcome.")
    library.add_bytes("oak.txt", lease("Oak", "Pets are welcome.").encode())
    answer = library.ask("Which allow pets?", playbooks=["house.yaml"])
    assert '"question":"Are pets allowed?"' in models.reader.requests(prompts.PLANNING)[0]
    assert answer.answer == "ash.txt; oak.txt" and "4 of the values are a review's cells" in answer.reason
    assert [("In oak.txt" in request) for request in models.reader.requests()] == [True]
    assert "Pets are welcome" in answer.table[0].citations[0].quote and not answer.warnings
    library.decide("house.yaml", "box.txt", "Pets", "undo", by="Ann")
    assert library.ask("Which allow pets?", playbooks=["house.yaml"]).answer == "ash.txt; box.txt; oak.txt"


def test_a_scan_is_not_taken_for_a_reading(library, models):
    Path("house.yaml").write_text("items:\n- {title: Pets, question: 'Are pets allowed?', type: yes/no}\n")
    library.review("house.yaml", first_pass=True)
    assert library.ask("Which allow pets?", playbooks=["house.yaml"]).answer == "ash.txt; box.txt"
    assert len(models.reader.requests()) == 4


def test_the_table_is_written_and_its_column_is_kept(library, models, tmp_path, monkeypatch):
    monkeypatch.setattr("pincite.pipeline.library.Models", lambda *_: models)
    Path("house.yaml").write_text("# Ours.\nitems:\n- {title: Pets, question: 'Is there a deposit for pets?'}\n")
    given = ["ask", "Which allow pets?", "--library", str(tmp_path / "library"), "--keep-in", "house.yaml", "-o"]
    assert CliRunner().invoke(main, [*given, "table.txt"]).exit_code and not models.reader.prompts
    for _ in range(2):
        assert CliRunner().invoke(main, [*given, "table.csv"]).exit_code == 0
    lines = list(csv.DictReader(Path("table.csv").read_text("utf-8-sig").splitlines()))
    assert [(line["Contract"], line["Counts"]) for line in lines[1:3]] == [("box.txt", "Yes"), ("elm.txt", "No")]
    assert "Pets are welcome" in lines[0]["pets: quote"]
    kept = Playbook.load("house.yaml")
    assert [(item.question, item.type) for item in kept.items[1:]] == [("Are pets allowed?", "yes/no")]
    assert kept.text.startswith("# Ours.")
