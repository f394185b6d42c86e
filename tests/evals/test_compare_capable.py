import json
import threading
from pathlib import Path

import pytest

from pincite.evals.compare import compare, judge, plain
from pincite.evals.scoring import gives_the_figure
from pincite.pipeline.teaching.labelled import Case, read_labelled
from pincite.readers.callers import current_caller
from tests.capable import answered, capable_models
from tests.contracts import SERVICES, lease
from tests.samples import lines, pdf

REPORT = pdf(lines("The company makes widgets for export."), lines("Revenue was $1,874 million in the year."))


def causes(report):
    return {each["arm"]: each["cause"] for each in report["failures"]}


def notice_set():
    Path("set").mkdir()
    Path("set/msa.txt").write_text(SERVICES)
    Path("set/labels.csv").write_text(
        "question,document,answer,evidence\nNotice?,msa.txt,60 business days,business days"
    )
    return "set"


def test_the_plain_arm_checks_nothing_and_a_rejected_draft_has_its_own_cause():
    models = capable_models()
    reply = answered("60 business days", "may terminate")
    models.reader.scripts[plain.INSTRUCTIONS] = [reply]
    models.reader.replies(reply)
    report = compare(notice_set(), "out", models, arms=("plain", "auto"))
    assert causes(report) == {"auto": "rejected"}
    assert [report["figures"][arm]["requests"]["value"] for arm in ("plain", "auto")] == [1, 2]
    assert report["by_length"]["plain"]["to 4,000"]["cost_per_1000"] > 0


def test_no_arm_uses_the_readings_that_another_stored():
    Path("set").mkdir()
    for name in ("ash", "box", "elm", "fir"):
        Path(f"set/{name}.txt").write_text(lease(name.title(), "Rent is due."))
    Path("set/labels.csv").write_text("question,answer\nWhich have an escrow?,all")
    models = capable_models()
    escrow = {"name": "escrow", "question": "Is there an escrow?", "type": "yes/no"}
    models.reader.plans(columns=[escrow], conditions=[{"column": "escrow", "test": "yes"}])
    report = compare("set", "out", models, arms=("staged", "auto"))
    assert [each["requests"]["value"] for each in report["figures"].values()] == [5, 5]


def test_a_judge_overrules_shared_words_and_its_disagreements_are_listed():
    models = capable_models()
    models.reader.replies(answered("30 business days", "may terminate"))
    models.reader.scripts[judge.INSTRUCTIONS] = [{"reason": "30 is not 60.", "right": False}]
    assert compare(notice_set(), "out", models, arms=("rag", "window"))["figures"]["rag"]["accuracy"]["value"] == 1
    report = compare("set", "out", models, arms=("rag", "window"), judge=models)
    assert report["figures"]["rag"]["accuracy"]["value"] == report["judge"]["agreement"]["value"] == 0
    assert len(report["judge"]["disagreements"]) == 2 and len(models.reader.requests(judge.INSTRUCTIONS)) == 1
    assert "30 is not 60." in Path("out/report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("folder", "entry"),
    [
        (
            "pdfs",
            {"financebench_id": "a", "doc_name": "ACME", "answer": "$1874.00", "evidence": [{"evidence_page_num": 1}]},
        ),
        ("documents", {"doc_id": "ACME.pdf", "answer": "1874", "evidence_pages": "[2]", "answer_format": "Int"}),
    ],
)
def test_published_sets_are_labelled_by_page(folder, entry):
    Path("data").mkdir()
    Path(folder).mkdir()
    Path(folder, "ACME.pdf").write_bytes(REPORT)
    Path("data/set.jsonl").write_text(json.dumps(entry | {"question": "Revenue, in millions?"}))
    assert read_labelled("data/set.jsonl").cases[0].pages == (2,)
    models = capable_models()
    models.reader.replies(answered("$1.874 billion", "Revenue"))
    report = compare("data/set.jsonl", "out", models, arms=("window", "evidence-only"))
    for figures in report["figures"].values():
        assert [figures[name]["value"] for name in ("accuracy", "evidence_shown", "pages_cited")] == [1, 1, 1]
    assert ["widgets" in request for request in models.reader.requests()] == [True, False]


@pytest.mark.parametrize(
    ("label", "said", "is_right"),
    [
        ("34.7", "In 2015, $34.68 million", True),
        ("34.7", "$34.7 billion", False),
        ("34.7", "36", False),
        ("-3.7", "-3.70 days", True),
        ("-3.7", "3.70 days", False),
    ],
)
def test_a_figure_has_a_tolerance_a_sign_and_a_scale(label, said, is_right):
    case = Case(1, "What was it in 2015, in millions?", answers=(label,), tolerance=0.01)
    assert gives_the_figure(case, said) == is_right


def test_on_a_server_the_arms_run_side_by_side_and_share_no_cache():
    models, together, owners = capable_models(server="http://127.0.0.1:1"), threading.Barrier(2, timeout=20), set()
    models.reader.name = "scripted"
    vars(models)["_served"] = models.reader

    def reply(_):
        owners.add(current_caller().owner)
        together.wait()
        return {"status": "not_found"}

    models.reader.replies(reply)
    assert causes(compare(notice_set(), "out", models, arms=("rag", "window"))) == dict.fromkeys(
        ("rag", "window"), "misread"
    )
    assert len(owners) == 2
