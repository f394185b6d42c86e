import json
import runpy
import shutil
import time
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from pincite.evals.compare import EXAMPLE, Prices, compare
from pincite.evals.compare.decided import decided_cases
from pincite.evals.compare.summary import recommend
from pincite.evals.scoring import is_right
from pincite.evals.statistics import Bootstrap, Estimate, wilson
from pincite.pipeline import Answer, Library, Span
from pincite.pipeline.answering.answerer import Answerer
from pincite.pipeline.core.answer import Statement
from pincite.pipeline.teaching.labelled import Case, read_labelled

SCORER = Path(__file__).parents[3] / "shared" / "tools" / "score.py"
LEASE = (EXAMPLE / "lease.txt").read_text("utf-8")
DEPOSIT = "How much is the deposit?,lease.txt,£4350|£4 350,The Tenant shall lodge a deposit of £4 350"


def labelled(*rows):
    Path("set").mkdir(exist_ok=True)
    shutil.copy(EXAMPLE / "lease.txt", "set")
    Path("set/labels.csv").write_text("\n".join(["question,document,answer,evidence", *rows]), "utf-8")
    return "set"


def causes(report):
    return {each["arm"]: each["cause"] for each in report["failures"]}


def values(report, arm):
    return {name: each["value"] for name, each in report["figures"][arm].items()}


@pytest.mark.parametrize(("reply", "utilization"), [("Sentences: none", 0), ("Sentences: 1\nAnswer: £4,350", 1)])
def test_a_reader_that_always_misreads_has_recall_1_and_utilization_0(scripted, reply, utilization):
    report = compare(labelled(DEPOSIT), "out", scripted(lambda _: reply), arms=("rag", "window", "evidence-only"))
    for arm in report["figures"]:
        assert (values(report, arm)["evidence_shown"], values(report, arm)["utilization"]) == (1, utilization)
    assert set(causes(report).values()) == (set() if utilization else {"misread"})
    assert values(report, "evidence-only")["shown_characters"] < 100 < values(report, "window")["shown_characters"]
    assert values(report, "rag")["checker_tokens"] == values(report, "window")["checker_tokens"] > 0


def test_each_other_cause(scripted, monkeypatch):
    def cause(row, arm, reply=lambda _: "£4,350", timeout=None, **options):
        shutil.rmtree("out", ignore_errors=True)
        report = compare(labelled(row), "out", scripted(reply, **options), arms=[arm], timeout=timeout)
        assert report["figures"][arm]["accuracy"]["count"] == 1
        return causes(report)[arm]

    assert cause(DEPOSIT, "window", longest=200) == "overflow"
    assert cause(DEPOSIT, "no-documents", lambda _: time.sleep(0.02) or "£4,350", timeout=0.01) == "time_out"
    assert cause("Who is the guarantor?,lease.txt,-,-", "no-documents") == "unsupported"
    assert cause(DEPOSIT, "summary", lambda _: "It is a lease of a workshop.") == "dropped"
    assert cause("How much is the deposit?,lease.txt,£9,words in a picture", "rag") == "not_extracted"
    elsewhere = "How much is the deposit?,lease.txt,Scotland,This Lease is governed by the laws of Scotland"
    monkeypatch.setattr("pincite.pipeline.answering.small_reader.gathering._ROOM", 300)
    assert cause(elsewhere, "rag") == "dropped"
    monkeypatch.setattr(Answerer, "candidates", lambda *_: (Span("lease.txt", 0, 9),))
    monkeypatch.setattr("pincite.pipeline.retrieval.search.RETRIEVED_CHARACTERS", 1)
    assert cause(elsewhere, "rag") == "not_retrieved"


def test_a_second_run_reads_only_what_changed_and_text_stays_text(scripted):
    models, arms = scripted(lambda _: "<script>alert(1)</script>"), ["no-documents"]
    first = compare(labelled(DEPOSIT), "out", models, arms=arms)
    models.reader.asked.clear()
    dearer = compare("set", "out", models, arms=arms, prices=Prices(2, 0.2, 8))
    assert not models.reader.asked
    assert values(dearer, arms[0])["cost_per_1000"] == pytest.approx(2 * values(first, arms[0])["cost_per_1000"])
    compare(labelled(DEPOSIT, "Who repairs the roof?,lease.txt,The Landlord,"), "out", models, arms=arms)
    assert [prompt.request for prompt in models.reader.asked if not prompt.choices] == ["Who repairs the roof?"]
    assert "&lt;script&gt;" in Path("out/report.html").read_text("utf-8")


def test_real_models_and_the_independent_scorer(models):
    Path("set/docs").mkdir(parents=True)
    Path("set/docs/lease.txt").write_text(LEASE, "utf-8")
    rows = [
        ("How much is the deposit?", ["£4,350"], "The Tenant shall lodge a deposit of £4,350", "a"),
        ("Must the Landlord repair the roof?", [], "The Landlord shall repair the roof and the outer walls.", "a"),
        ("Which law governs?", ["Ohio"], "This Lease is governed by the laws of Scotland.", "b"),
        ("Who is the guarantor?", [], "", "b"),
    ]
    with Path("set/questions.jsonl").open("w") as questions, Path("set/gold.jsonl").open("w") as gold:
        for key, (question, answers, quote, group) in enumerate(rows):
            span = {"document": "lease.txt", "start": LEASE.index(quote), "end": LEASE.index(quote) + len(quote)}
            labels = {"id": key, "group": group, "answers": answers, "evidence": [span] * bool(quote)}
            print(json.dumps({"id": key, "question": question, "document": "lease.txt"}), file=questions)
            print(json.dumps(labels), file=gold)
    report = compare("set", "out", models, arms=("rag", "window", "llamaindex"))
    assert values(report, "rag")["accuracy"] in (0.5, 0.75)  # The smallest reader may not see that nothing is said.
    assert values(report, "rag")["evidence_shown"] == pytest.approx(2 / 3)  # A yes or no is not read.
    assert report["recommendation"].startswith("Too few questions to tell")
    assert values(report, "window")["cached_tokens"] > values(report, "llamaindex")["cached_tokens"]
    for arm in report["figures"] if SCORER.exists() else ():
        scorer = runpy.run_path(str(SCORER))
        theirs, ours = (
            scorer["score"](Path("set"), scorer["read_lines"](Path(f"out/answers-{arm}.jsonl"))),
            values(report, arm),
        )
        shared = theirs.keys() & ours.keys()
        assert len(shared) >= 10
        assert {name: ours[name] for name in shared} == pytest.approx({name: theirs[name] for name in shared}, 1e-5)


def test_intervals():
    expected = stats.binomtest(17, 20).proportion_ci(method="wilson")
    assert (wilson(17, 20).low, wilson(17, 20).high) == pytest.approx(tuple(expected), abs=1e-4)
    alike = [(document % 2, 1) for document in range(10) for _ in range(20)]
    by_document, by_question = (Bootstrap(each, 0).ratio(alike) for each in (np.repeat(range(10), 20), range(200)))
    assert by_document.high - by_document.low > 3 * (by_question.high - by_question.low)
    assert Bootstrap(range(5), 0).ratio([(1, 1)] * 5).low < 0.6


@pytest.mark.parametrize(("questions", "rag_right", "mode"), [(10, 10, None), (100, 100, "rag"), (100, 60, "window")])
def test_the_recommendation(questions, rag_right, mode):
    right = {"rag": [(n < rag_right, 1) for n in range(questions)], "window": [(1, 1)] * questions}
    bootstrap = Bootstrap(range(questions), 0)
    modes = {
        arm: {"accuracy": bootstrap.ratio(right[arm]), "cost_per_1000": Estimate(cost, 0, 0, 1)}
        for cost, arm in enumerate(right)
    }
    pairs = (("rag", "window"), ("window", "rag"))
    assert recommend(modes, {(a, b): bootstrap.difference(right[a], right[b]) for a, b in pairs})[0] == mode


def test_a_tie_between_two_modes_does_not_hide_that_a_third_is_worse():
    bootstrap = Bootstrap(range(50), 0)
    right = {arm: [(n < count, 1) for n in range(50)] for arm, count in (("rag", 30), ("auto", 30), ("window", 10))}
    modes = {arm: {"accuracy": bootstrap.ratio(right[arm]), "cost_per_1000": Estimate(1, 0, 0, 1)} for arm in right}
    mode, sentence = recommend(modes, {(a, b): bootstrap.difference(right[a], right[b]) for a in right for b in right})
    assert (mode, sentence.endswith("It is surely better than window.")) == (None, True)


START, END = LEASE.index("five years"), LEASE.index("five years") + 10
PUBLISHED = {
    "squad.json": {
        "data": [
            {
                "paragraphs": [
                    {
                        "context": LEASE,
                        "qas": [
                            {
                                "id": 1,
                                "question": "How long?",
                                "answers": [{"text": "five years", "answer_start": START}],
                            }
                        ],
                    }
                ]
            }
        ]
    },
    "nli.json": {
        "labels": {"n": {"short_description": "Term", "hypothesis": "It runs for years."}},
        "documents": [
            {
                "id": 1,
                "text": LEASE,
                "spans": [[START, END]],
                "annotation_sets": [{"annotations": {"n": {"choice": "Entailment", "spans": [0]}}}],
            }
        ],
    },
    "rag.json": {"tests": [{"query": "How long?", "snippets": [{"file_path": "lease.txt", "span": [START, END]}]}]},
    "hotpot.json": [
        {
            "_id": "1",
            "question": "How long?",
            "answer": "five years",
            "context": [["Lease", ["It runs for", " five years"]]],
            "supporting_facts": [["Lease", 1]],
        }
    ],
    "longbench.jsonl": {"_id": "1", "input": "How long?", "context": LEASE, "answers": ["five years"]},
}


@pytest.mark.parametrize("name", PUBLISHED)
def test_published_formats(name, scripted):
    Path("corpus").mkdir()
    Path("corpus/lease.txt").write_text(LEASE, "utf-8")
    Path(name).write_text(json.dumps(PUBLISHED[name]))
    (failure,) = compare(name, "out", scripted(lambda _: "not stated"), arms=["no-documents"])["failures"]
    assert [each["quote"] for each in failure["evidence"]] == ["five years"] * ("longbench" not in name)
    assert read_labelled(name).cases[0].is_answerable


@pytest.mark.parametrize(
    ("said", "statement", "right"),
    [
        ("No.", "It needs $2 Million.", True),
        ("Yes.", "It needs $2 million.", False),
        ("No.", "It needs more.", False),
        ("No, and it is void.", "It needs $2 million.", False),
        ("No.", "It needs $2 million. " * 80, False),
    ],
)
def test_a_free_answer_is_scored_by_its_points(said, statement, right):
    case = Case(1, "Is it enough?", verdict="no", points=(("2,000,000", "2 million"),), wrong=("void",))
    assert is_right(case, Answer(status="answered", answer=said, statements=(Statement(statement, ()),))) is right


def test_a_librarys_decisions_are_labels(scripted):
    models = scripted(lambda _: "Sentences: none")
    with Library("team", models=models) as library:
        library.add(EXAMPLE / "lease.txt")
        decide = partial(library.decide, "commercial", "lease.txt", by="Ann")
        decide("Governing Law", "correct", value="Scotland", passages=["governed by the laws of Scotland"])
        decide("Source Code Escrow", "reject")
    law, escrow = decided_cases(Path("team"), models).cases
    assert (law.answers, law.documents, escrow.is_answerable) == (("Scotland",), ("lease.txt",), False)
    figures = values(compare("team", "out", models, arms=["rag"]), "rag")
    assert (figures["accuracy"], figures["evidence_shown"]) == (0, 1)
