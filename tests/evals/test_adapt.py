import json
from itertools import islice
from pathlib import Path

import pytest
from click.testing import CliRunner
from safetensors.torch import load_file

from pincite.evals.adaptation import adapt
from pincite.evals.grid.filler import made_up_minutes
from pincite.pipeline import Models, PinciteError, Progress, Settings
from pincite.pipeline.models import cutoffs
from pincite.readers.adaptation import scores
from pincite.readers.reading import Prompt
from pincite.service.cli import main

RUN = {"budget": 4 * 256, "buckets": (256,), "tolerance": 1.0}


@pytest.fixture(scope="module")
def base(tiny):
    return tiny(max_position_embeddings=300, initializer_range=0.02)


@pytest.fixture(autouse=True)
def _texts(_own_folder, monkeypatch):
    monkeypatch.setattr(scores, "_SHORT_SAMPLES", 1)
    monkeypatch.setattr(scores, "_SHORT_QUESTIONS", 2)
    monkeypatch.setattr(scores, "_REPLY_TOKENS", 2)
    Path("texts").mkdir()
    for seed in range(4):
        Path("texts", f"{seed}.txt").write_text(" ".join(islice(made_up_minutes(seed), 50)))


def models(reader, progress=None):
    return Models(Settings(profile="cpu", device="cpu", reader=str(reader)), progress)


def test_the_result_is_a_reader_that_always_runs_under_its_scaling(base, monkeypatch):
    arguments = ["adapt", str(base), "--to", "500", "--texts", "texts", "--tokens", "1024", "--buckets", "256"]
    assert CliRunner().invoke(main, [*arguments, "-o", "out"], catch_exceptions=False).exit_code == 0
    report, record = (json.loads(Path("out", name).read_text()) for name in ("report.json", "adaptation.json"))
    assert (record["base"], record["native"], record["scaling"]["factor"]) == (str(base), 300, 2)
    assert [each["step"] for each in report["development"]] == [0, 2, 4]
    best = max(report["development"][1:], key=lambda each: (each["long"]["value"], -each["long"]["loss"]))
    assert [each["step"] for each in report["test"]] == [0, best["step"]]
    assert "<svg" in Path("out/report.html").read_text()
    adapted = models("out")
    scaling = adapted.reader.read([Prompt("", "Short.")], 1)[0].scaling
    assert (scaling.method, scaling.factor, scaling.window) == ("yarn", 2, 600)
    assert "vllm serve out --host" in adapted.plan(400, 100).vllm_command
    monkeypatch.setitem(cutoffs._SHIPPED, str(base), cutoffs.Cutoffs(verdict_margin=7))
    assert adapted.cutoffs("reader").verdict_margin == 7


def test_a_run_that_was_stopped_ends_as_one_that_was_not(base):
    class Stopping(Progress):
        def advance(self, task, done, total):
            if (task, done) == ("Adapting", 2):
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        adapt(models(base, Stopping()), 500, "texts", "stopped", **RUN)
    assert not Path("stopped/config.json").exists()
    resumed, whole = (adapt(models(base), 500, "texts", folder, **RUN) for folder in ("stopped", "whole"))
    assert resumed["training_loss"] == whole["training_loss"]
    one, other, before = (load_file(Path(folder, "model.safetensors")) for folder in ("stopped", "whole", base))
    assert all(one[name].equal(other[name]) for name in one)
    assert not all(one[name].equal(before[name]) for name in one)
    assert adapt(models(base, Stopping()), 500, "texts", "whole", **RUN) == whole


def test_it_stops_when_the_short_tasks_fall_and_writes_no_model(base, monkeypatch):
    monkeypatch.setattr(scores.Score, "is_within", lambda *_: False)
    report = adapt(models(base), 500, "texts", "out", **RUN)
    assert (report["stopped_by"], report["chosen_step"], len(report["training_loss"])) == ("tolerance", None, 2)
    assert not Path("out/config.json").exists()


def test_the_tolerance_holds_for_accuracy_and_for_loss():
    baseline = scores.Score(50, 100, 2.0)
    tried = [scores.Score(48, 100, 2.05), scores.Score(46, 100, 2.0), scores.Score(90, 100, 2.1)]
    assert [each.is_within(0.03, baseline) for each in tried] == [True, False, False]


@pytest.mark.parametrize(
    ("target", "folder", "replace", "refusal"),
    [
        (300, "out", False, "needs no adapting"),
        (1200, "out", False, "too little text"),
        (500, "notes", False, "not empty"),
        (500, None, True, "an input"),
    ],
)
def test_refusals(base, target, folder, replace, refusal):
    Path("notes").mkdir()
    Path("notes/config.json").write_text("mine")
    with pytest.raises(PinciteError, match=refusal):
        adapt(models(base), target, "texts", folder or base, replace=replace, **RUN)
    assert Path("notes/config.json").read_text() == "mine"
