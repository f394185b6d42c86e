import json
import re
from collections import Counter
from pathlib import Path

import pytest

from pincite.evals.grid import TASKS, GridConfig, grid
from pincite.evals.grid.summary import Effective, effective_length
from pincite.evals.grid.tasks import make_probes
from pincite.evals.scaling import compare_scalings
from pincite.pipeline import Models, PinciteError, Settings
from tests.samples import CONTRACT, SMALL_READER

DESIGN = GridConfig(lengths=(1500, 3000, 6000))
PROBES = {probe.question: probe for probe in make_probes(TASKS, 3, 0)}


def oracle(request, blind=lambda text: text):
    text, _, question = request.rpartition("\n\nQuestion: ")
    probe = PROBES.get(question)
    seen = probe and all(line in blind(text) for line in probe.evidence)
    return (seen and " and ".join(map(str, probe.expected))) or "not stated"


def blind_to_the_middle(request):
    return oracle(request, lambda text: text if len(text.split()) < 4000 else text[:8000] + text[-8000:])


def test_a_reader_blind_to_the_middle_shows_in_the_heat_map_and_shortens_the_length(scripted):
    assert grid("whole", scripted(oracle), DESIGN)["effective_length"]["yarn"]["length"] == 6000
    report = grid("blind", scripted(blind_to_the_middle), DESIGN)
    assert {(c["length"], c["position"]) for c in report["cells"] if c["value"] < 1} == {(6000, 0.5)}
    assert report["effective_length"]["yarn"] == {"length": 3000, "at_least": 3000, "at_most": 3000}
    assert "3,000 tokens." in report["recommendation"]
    page = Path("blind/report.html").read_text()
    assert page.count(">0.14<small>") == 2  # Only the questions with no answer are right there.
    assert not re.search(r"<script|<link|src=|href=", page)


def test_every_fact_meets_every_cell_at_its_true_length_and_depth(scripted):
    models = scripted(oracle)
    trials = grid("out", models, GridConfig((1500, 3000), filler=(CONTRACT,)))["trials"]
    cells = Counter((t["question"], t["length"], t["position"], t["distractors"]) for t in trials)
    assert (len(cells), set(cells.values())) == (21 * 2 * 3 * 2, {1})
    assert all(0.98 * t["length"] <= t["tokens"] <= t["length"] for t in trials)
    assert all(abs(t["depth"] - t["position"]) <= 0.1 for t in trials)
    prompt = models.reader.asked[-1]
    text = prompt.request.rpartition("\n\nQuestion: ")[0]
    middle = sum(len(text[: text.index(line)].split()) for line in trials[-1]["evidence"]) / len(trials[-1]["evidence"])
    assert middle / len(text.split()) == pytest.approx(trials[-1]["depth"], abs=0.01)
    assert "Harrowgate" in text


def test_an_overflow_is_a_wrong_answer_and_a_second_run_reads_nothing(scripted):
    models = scripted(oracle, longest=2000)
    report = grid("out", models, DESIGN)
    assert [each["value"] for each in report["by_length"]] == [1, 0, 0]
    models.reader.asked.clear()
    with Path("out/journal.jsonl").open("a") as journal:
        journal.write('{"id": "torn')
    assert grid("out", models, DESIGN)["trials"] == report["trials"]
    assert not any("Document" in prompt.request for prompt in models.reader.asked)


def test_a_length_that_recovers_after_a_dip_does_not_count():
    def trials(*rights):
        return [
            {"length": length, "position": 0, "distractors": 0, "question": number, "right": number < right}
            for length, right in enumerate(rights, 1)
            for number in range(20)
        ]

    assert effective_length(trials(20, 5, 20), 0.8) == Effective(1, 1, 1)
    assert effective_length(trials(17, 15), 0.8) == Effective(1, None, 2)
    assert effective_length(trials(5, 20), 0.8) == Effective(None, None, None)


@pytest.mark.parametrize(("reply", "length"), [(oracle, 1500), (lambda _: "7", 0)])
def test_a_saved_length_holds_for_that_model_and_scaling_alone(scripted, reply, length):
    grid("out", scripted(reply), GridConfig((1500,)), save=True)

    def opened(**changes):
        return Models(Settings(**{"profile": "cpu", "reader": SMALL_READER} | changes))

    assert (opened().effective_length, opened().plan(100).effective) == (length, length)
    assert opened(scaling="ntk").effective_length is opened(reader="other/model").effective_length is None
    assert opened(effective_length=900).prompt_budget == 900


def test_a_plan_does_not_ask_the_server(monkeypatch):
    monkeypatch.setattr(Models, "_served", None)
    assert Models(Settings(profile="cpu", reader=SMALL_READER, server="http://127.0.0.1:1")).plan(100).effective is None


def test_a_reply_with_every_figure_in_sight_is_wrong():
    probe = next(each for each in PROBES.values() if each.task == "override")
    assert probe.is_right(f"It is {probe.expected[0]:,}.")
    assert probe.is_right(f"1. {probe.expected[0]}. The document says so on page 4")
    assert not probe.is_right(" ".join(probe.evidence))
    assert not probe.is_right(" ".join(probe.evidence).replace(".", ","))
    with pytest.raises(PinciteError, match="a position is from 0 to 1"):
        GridConfig(positions=(50,))


def test_a_real_reader_finds_needles(models):
    report = grid("out", models, GridConfig((500,), (0.5,), (0,), ("needle",), samples=4))
    assert report["by_length"][0]["value"] >= 0.5
    assert report["run"]["models"]["reader"]["revision"]
    assert report["latency"][0]["seconds_to_first_token"] > 0


def test_each_scaling_is_really_applied(tiny):
    models = Models(Settings(reader=str(tiny(max_position_embeddings=1100)), device="cpu"))
    report = compare_scalings("out", models, short=1000, samples=1)
    assert len({each["long"]["loss"] for each in report["loss"].values()}) == 4
    assert all(
        each["short"]["prefix_tokens"] == 512 < each["long"]["prefix_tokens"] for each in report["loss"].values()
    )
    assert report["recommendation"].startswith("Too few questions to tell")
    assert json.loads(Path("out/report.json").read_text()) == report
