"""End to end, on real models."""

import json

import pytest

from pincite.pipeline import DoesNotFit
from pincite.readers.reading import Reading, Usage
from pincite.readers.window import Scaling
from tests.samples import agreement

LAW = "Which law governs this agreement?"


@pytest.fixture
def reply_with(models, monkeypatch):
    def script(text, finished=True):
        reading = Reading(text, finished, Scaling("none", 1, 8192), Usage())
        monkeypatch.setattr(models.reader, "read", lambda prompts, *_: [reading] * len(prompts))

    return script


@pytest.mark.parametrize("mode", ["rag", "window"])
def test_an_answer_quotes_its_clause_by_offsets(shelve, library, mode):
    text = "6.1 The Buyer shall pay each invoice on receipt.\n\n6.2 This Agreement is governed by the laws of Nevada."
    shelve({"a.txt": text})
    answer = library.ask(LAW, mode=mode)
    (citation,) = answer.citations
    assert (answer.status, answer.mode, citation.clause) == ("answered", mode, "6.2")
    assert "Nevada" in answer.answer
    assert text[citation.start : citation.end] == citation.quote
    assert any(span.start <= citation.start and citation.end <= span.end for span in answer.shown)


@pytest.mark.parametrize(
    ("question", "choices", "expected"),
    [
        ("Must the Supplier carry insurance?", (), "Yes"),
        ("Can a party assign this Agreement without consent?", ("yes", "no"), "no"),
        ("Who are the parties?", (), "Harrowgate Mills Ltd and Quillon Bakeries Inc."),
        ("What is the date of this contract?", (), "3 March 2025"),
    ],
)
def test_closed_questions_and_particulars(contract, question, choices, expected):
    assert contract.ask(question, choices=choices).answer == expected


def test_a_choice_needs_the_checker_to_pick_it_too(contract, reply_with):
    choices = ("Ohio", "Nevada", "Texas")
    reply_with("Nevada")
    assert contract.ask(LAW, choices=choices).answer == "Nevada"
    reply_with("Texas")
    assert contract.ask(LAW, choices=choices).status == "needs_review"


@pytest.mark.parametrize("question", ["Who holds the source code in escrow?", "Is there a right to audit the books?"])
def test_not_found_says_how_much_was_read_and_offers_the_nearest(contract, question):
    answer = contract.ask(question)
    assert (answer.status, answer.answer, answer.citations) == ("not_found", None, ())
    assert answer.nearest
    assert 0 < answer.coverage.shown_characters < answer.coverage.characters


@pytest.mark.parametrize(("reply", "finished"), [("Delaware", True), ("Reno", True), ("Nevada", False)])
def test_an_invented_misplaced_or_cut_off_reply_is_never_the_answer(contract, reply_with, reply, finished):
    reply_with(reply, finished)
    answer = contract.ask(LAW)
    assert (answer.status, answer.answer) == ("needs_review", None)
    assert "Nevada" in answer.citations[0].quote


def test_in_a_stretched_window_an_unconfirmed_reply_gets_a_second_look(contract, models, monkeypatch):
    def read(prompts, *_):
        text = "Nevada" if prompts[0].request.count("laws of the State of Nevada") == 2 else "Delaware"
        return [Reading(text, True, Scaling("yarn", 2, 16_384), Usage())]

    monkeypatch.setattr(models.reader, "read", read)
    answer = contract.ask(LAW, mode="window")
    assert (answer.status, [entry.kind for entry in answer.ledger]) == ("answered", ["open", "finding"])


def test_an_answer_is_not_given_for_a_party_that_the_document_lacks(contract, reply_with):
    reply_with("within 45 days")
    assert contract.ask("When must the Buyer pay each invoice?").status == "answered"
    assert contract.ask("When must Zephyr pay each invoice?").status == "needs_review"


def test_documents_that_disagree_are_a_conflict(shelve, library, reply_with):
    shelve({f"{law}.txt": agreement("Services Agreement", "Gable LLC", "Hythe Inc.", law) for law in ("Iowa", "Utah")})
    reply_with("Iowa")
    answer = library.ask(LAW)
    assert answer.status == "conflict"
    assert {citation.document for citation in answer.citations} == {"Iowa.txt", "Utah.txt"}


def test_a_scope_past_the_longest_window_is_refused_with_a_way_out(shelve, library):
    shelve({"long.txt": "Account 1234567890123456789012345678901234567890 is closed on the first day.\n\n" * 700})
    with pytest.raises(DoesNotFit, match=r"holds 32,768 .* --mode rag"):
        library.ask(LAW, mode="window")


def test_a_bad_row_in_a_batch_is_an_error_row(contract, tmp_path, reply_with):
    reply_with("Nevada")
    rows = [{"id": "a", "question": LAW}, {"id": "b"}, {"id": "c", "question": LAW, "document": "none.txt"}]
    (tmp_path / "in.jsonl").write_text("\n\n".join(map(json.dumps, rows)), encoding="utf-16")
    assert contract.batch("in.jsonl", "out.jsonl") == {"answered": 1, "error": 2}
    assert [json.loads(line)["id"] for line in (tmp_path / "out.jsonl").read_text().splitlines()] == ["a", "b", "c"]


@pytest.mark.parametrize(
    "question",
    [
        "Must the Supplier carry product liability insurance? Which planet is the warehouse on?",
        "Must the Supplier carry product liability insurance, and which planet is the warehouse on?",
        "Must the Supplier carry product liability insurance? Is the warehouse on Mars",
    ],
)
def test_no_question_of_several_is_dropped(contract, question):
    answer = contract.ask(question)
    assert (answer.status, "warehouse" in answer.reason) == ("needs_review", True)
    assert contract.ask(question, choices=["yes", "no"]).status != "answered"
