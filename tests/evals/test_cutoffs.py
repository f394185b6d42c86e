import json
import math
import shutil
from pathlib import Path

from click.testing import CliRunner

from pincite.evals.compare import EXAMPLE
from pincite.evals.cutoffs import lowest_safe
from pincite.pipeline.models.cutoffs import Cutoffs, cutoffs_of
from pincite.pipeline.models.user_config import write_config
from pincite.service.cli import main


def test_a_cutoff_is_the_lowest_score_that_is_safe_and_needs_enough_samples():
    samples = [(score, score > 4 or score == 1) for score in range(15)]
    assert (lowest_safe(samples, 0.9), lowest_safe(samples[:12], 0.9)) == (5, None)


def test_an_unmeasured_rerankers_scores_decide_nothing():
    unmeasured = cutoffs_of("Qwen/Qwen3-Reranker-0.6B")
    assert (unmeasured.plain_match, unmeasured.remote) == (math.inf, -math.inf)


def test_measured_cutoffs_are_saved_under_the_models_name(models, monkeypatch):
    monkeypatch.setattr("pincite.evals.cutoffs.MIN_SAMPLES", 1)
    monkeypatch.setattr("pincite.pipeline.library.Models", lambda *_: models)
    shutil.copy(EXAMPLE / "lease.txt", ".")
    Path("labels.csv").write_text("question,answer,evidence\nHow much is the deposit?,£4350,shall lodge a deposit")
    printed = CliRunner().invoke(main, ["eval", "cutoffs", "labels.csv", "--save", "--json"], catch_exceptions=False)
    reranker = models.name("reranker")
    assert cutoffs_of(reranker).plain_match == json.loads(printed.stdout)[reranker]["plain_match"] != 4.5


def test_a_file_that_0_4_wrote_still_opens():
    write_config("cutoffs.json", {"m": {"own_words": False, "supported": 0.5, "answerable": 0.4}})
    assert cutoffs_of("m") == Cutoffs(answerable=0.4)
