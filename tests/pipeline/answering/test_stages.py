"""Amendments, sums and hops, on the real checker. The reader is scripted to copy the passage's figure."""

import json

import pytest

from pincite.pipeline.answering.steps import split_question
from pincite.pipeline.quantities import find_quantities
from pincite.pipeline.question import Question
from pincite.readers.reading import Reading, Usage
from pincite.readers.window import Scaling
from tests.samples import agreement

PARTIES = "Gable Works LLC", "Hythe Labs Inc."
FEE = "What is the set-up fee?"
FILLER = "Each party shall act in good faith and keep proper records of its work.\n\n" * 20


def base(*clauses):
    return agreement("Services Agreement", *PARTIES, "Iowa", FILLER.join(f"{clause}\n\n" for clause in clauses))


def amendment(title, text, parties=PARTIES):
    return f"{title}\n\nThis Amendment to the Services Agreement is between {parties[0]} and {parties[1]}.\n\n{text}"


@pytest.fixture(autouse=True)
def calls(models, monkeypatch):
    def copy_figure(prompt):
        material, _, question = prompt.request.rpartition("Question: ")
        wanted = set(question.partition("?")[0].lower().split())
        lines = [line for line in material.split("\n") if find_quantities(line)]
        line = max(lines, key=lambda line: len(wanted & set(line.lower().split())), default="0 days")
        figure = find_quantities(line)[-1]
        return Reading(line[figure.start : figure.end], True, Scaling("none", 1, 8192), Usage(100, 10, 2, 0.5))

    sizes = []
    monkeypatch.setattr(
        models.reader, "read", lambda prompts, *_: sizes.append(len(prompts)) or list(map(copy_figure, prompts))
    )
    return sizes


@pytest.mark.parametrize("mode", ["rag", "window", "staged", "auto"])
def test_an_amendment_wins_in_every_mode_though_it_shares_no_word_with_the_question(shelve, library, mode):
    change = amendment("Amendment No. 1", 'In Section 3.1, "$8,000" is replaced with "$9,500".')
    shelve({"base.txt": base("3.1 The set-up fee is $8,000."), "later.txt": change})
    answer = library.ask(f"In base.txt: {FEE}", mode=mode)
    assert answer.answer == "$9,500"
    assert [(each.document, each.superseded) for each in answer.citations] == [("later.txt", False), ("base.txt", True)]


@pytest.mark.parametrize(
    ("later", "status", "words"),
    [
        ([amendment("Amendment", "Section 3.1 is deleted.")], "answered", "§3.1 deleted"),
        ([amendment("Amendment", "Section 3.1 is deleted.", ("Alder Inc.", "Brill LLC"))], "answered", "$8,000"),
        ([amendment("Amendment", "Section 2 is deleted.")], "answered", "$8,000"),
        (
            [amendment(f"Amendment No. {n}", f"Section 3.1 now reads: The set-up fee is ${n}00.") for n in (2, 1)],
            "answered",
            "$200",
        ),
        ([amendment("Amendment", f"Section 3.1 now reads: The set-up fee is ${n}00.") for n in (2, 1)], "conflict", ""),
        ([amendment("Amendment", "Section 3.1 is replaced by the attached table.")], "needs_review", ""),
    ],
)
def test_which_text_holds(shelve, library, later, status, words):
    shelve({"base.txt": base("3.1 The set-up fee is $8,000.")} | {f"{i}.txt": text for i, text in enumerate(later)})
    answer = library.ask(FEE)
    assert answer.status == status
    assert words in (answer.answer or "")


@pytest.mark.parametrize(
    ("recital", "status"),
    [
        ("the Services Agreement dated 5 May 2024", "answered"),
        ("the MSA", "answered"),
        ("the Services Agreement dated 9 June 2021", "needs_review"),
    ],
)
def test_an_amendment_finds_its_base_by_what_it_recites(shelve, library, recital, status):
    later = f"This Amendment is between {' and '.join(PARTIES)} It amends {recital}.\n\nSection 3.1 is deleted."
    shelve(
        {
            "base.txt": agreement("Master Services Agreement", *PARTIES, "Iowa", "3.1 The set-up fee is $8,000."),
            "later.txt": later,
        }
    )
    answer = library.ask(FEE)
    assert (answer.status, answer.citations[0].document) == (status, "later.txt")


def test_an_amendment_that_a_filter_leaves_out_is_named(shelve, library):
    shelve(
        {
            "base.txt": base("3.1 The set-up fee is $8,000."),
            "later.txt": amendment("Amendment", "Section 3.1 is deleted."),
        }
    )
    assert library.ask(FEE, documents=["base.txt"]).warnings == (
        "later.txt amends base.txt, but the filters leave it out",
    )


@pytest.mark.parametrize(
    ("first", "second", "question", "total"),
    [
        (
            "Project A's approved budget is 70万元.",
            "A supplementary approval adds 12万元.",
            "What is Project A's total budget?",
            "82万元",
        ),
        (
            "Project A's approved budget is $700,000.",
            "A supplementary approval adds $120,000.",
            "What is Project A's total budget?",
            "$820,000",
        ),
        ("项目A的批准预算为70万元。", "经补充审批，项目A追加预算12万元。", "项目A的总预算是多少？", "82万元"),
    ],
)
def test_code_adds_and_without_the_first_figure_there_is_no_total(shelve, library, first, second, question, total):
    shelve({"minutes.txt": f"{first}\n\n{FILLER}{second}"})
    answer = library.ask(question)
    assert (answer.answer, [each.quote for each in answer.citations]) == (total, [first, second])
    assert [(entry.kind, entry.sources) for entry in answer.ledger] == [
        ("finding", ()),
        ("finding", ()),
        ("calculation", (1, 2)),
    ]
    shelve({"minutes.txt": f"{first.replace('A', 'B')}\n\n{FILLER}{second}"})
    assert library.ask(question).answer is None


def test_a_change_that_cannot_be_worked_out_stops_the_answer(shelve, library):
    shelve({"a.txt": base("3.1 The set-up fee is $8,000.", "The set-up fee rose by $500 and was then cut by $200.")})
    assert library.ask(FEE).answer is None


def test_a_question_in_two_steps_sums_their_findings_and_their_cost(shelve, library):
    shelve({"a.txt": base("3.1 The set-up fee is $8,000.", "4.1 The training fee is $2,750.")})
    answer = library.ask("What is the total of the set-up and training fees?")
    assert (answer.answer, answer.mode, answer.reason) == ("$10,750", "staged", "$8,000 + $2,750 = $10,750")
    assert answer.usage == Usage(200, 20, 4, 0.5)


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("What is the rent? When is it due?", 2),
        ("Who pays, and when is the rent due?", 2),
        ("What are the terms and conditions?", 0),
        ("What is the total of the fees and costs, excluding the deposit?", 0),
    ],
)
def test_a_second_question_is_never_dropped(text, count):
    steps = split_question(Question(text))
    assert len(steps.questions if steps else ()) == count


def test_a_hop_leads_from_one_document_to_the_one_it_names(shelve, library):
    pages = {
        "Larkspur Press": "Larkspur Press is a publisher of sea charts. It was founded by Ines Okoro.",
        "Ines Okoro": "Ines Okoro is a cartographer who was born in Porto.",
        "Heron Books": "Heron Books is a publisher whose founder was born in Leeds.",
    }
    shelve({f"{title}.txt": f"{title}\n\n{text}" for title, text in pages.items()})
    answer = library.ask("Where was the founder of Larkspur Press born?")
    assert (answer.answer, answer.mode) == ("Porto", "staged")
    assert {each.document for each in answer.citations} == {"Larkspur Press.txt", "Ines Okoro.txt"}
    assert (answer.ledger[1].value, answer.ledger[1].sources) == ("Ines Okoro", (1,))
    assert library.ask("What is the salary of the founder of Larkspur Press?").answer is None


def test_staged_mode_sweeps_every_passage_before_it_says_not_found(contract):
    answer = contract.ask("Who holds the source code in escrow?", mode="staged")
    assert (answer.status, [entry.kind for entry in answer.ledger]) == ("not_found", ["open", "sweep"])


def test_auto_widens_to_the_window_only_within_the_effective_length(contract, models, monkeypatch):
    assert contract.ask("Which law governs this agreement?").mode == "window"
    monkeypatch.setattr(models, "settings", models.settings.model_copy(update={"effective_length": 500}))
    assert contract.ask("Which law governs this agreement?").mode == "staged"


def test_a_window_batch_reads_its_questions_together(contract, tmp_path, calls):
    questions = ["What is the price of the Products?", "How long is the initial term?", "Must the Supplier insure?"]
    (tmp_path / "in.jsonl").write_text("\n".join(json.dumps({"id": i, "question": q}) for i, q in enumerate(questions)))
    assert contract.batch("in.jsonl", "out.jsonl", mode="window").total() == 3
    assert calls == [3]
