"""What a small reader answers, and what it leaves to a person. The checker is real, and the reader mostly scripted."""

import json

import pytest

from pincite.pipeline import DoesNotFit, Progress
from tests.samples import agreement

LAW = "Which law governs this agreement?"
NEVADA = "Sentences: {Nevada}\nAnswer: Nevada"
FILLER = [f"{n}. The Supplier shall label pallet {n} before it leaves the yard." for n in range(3, 60)]


@pytest.mark.parametrize("mode", ["rag", "window"])
def test_a_real_readers_answer_quotes_its_clause_by_offsets(shelve, library, mode):
    text = "6.1 The Buyer shall pay each invoice on receipt.\n\n6.2 This Agreement is governed by the laws of Nevada."
    shelve({"a.txt": text})
    answer = library.ask(LAW, mode=mode)
    (citation,) = answer.citations
    assert (answer.status, answer.mode, citation.clause) == ("answered", mode, "6.2")
    assert "Nevada" in answer.answer
    assert text[citation.start : citation.end] == citation.quote
    assert any(span.start <= citation.start and citation.end <= span.end for span in answer.shown)


def test_a_value_is_the_documents_words_with_its_rate(contract, reader):
    reader.says("Sentences: {Overdue}\nAnswer: 1.5 percent")
    answer = contract.ask("What is the interest rate on overdue amounts?")
    assert (answer.answer, answer.citations[0].clause) == ("1.5% per month", "3.3")


def test_the_best_passage_is_reported_before_the_reader_is_asked(contract, reader, models, monkeypatch):
    class Listener(Progress):
        def reading(self, passages):
            heard.append(([each.clause for each in passages], len(reader.prompts)))

    heard = []
    monkeypatch.setattr(models, "progress", Listener())
    reader.says(NEVADA)
    contract.ask(LAW)
    assert heard == [(["6.2"], 0)]


@pytest.mark.parametrize(
    ("question", "clause"),
    [
        ("Can a party assign this Agreement without consent?", "6.1"),
        ("What is the price and when are invoices due?", "3.2"),
        ("What is the price? Which law governs?", "3.1"),
        ("Give me a checklist of the grounds for termination.", "4.2"),
    ],
)
def test_other_kinds_of_question_get_their_clauses_with_no_reading(contract, reader, question, clause):
    answer = contract.ask(question)
    assert (answer.status, reader.prompts, "capable reader" in answer.reason) == ("needs_review", [], True)
    assert clause in [each.clause for each in answer.citations]


@pytest.mark.parametrize(
    "question",
    [LAW, "Which of these run longest?", "How many of these have a governing law?", "What is the total fee?"],
)
def test_several_contracts_get_a_clause_each_and_no_answer(shelve, library, reader, question):
    shelve({f"{law}.txt": agreement("Lease", f"{law[:3]}x LLC", f"{law[:3]}y Inc.", law) for law in ("Iowa", "Utah")})
    answer = library.ask(question)
    assert (answer.status, reader.prompts) == ("needs_review", [])
    assert {each.document for each in answer.citations} == {"Iowa.txt", "Utah.txt"}


def test_a_contract_that_the_question_names_is_answered_alone_and_says_so(shelve, library, reader):
    parties = {"a.txt": ("Gable LLC", "Hythe Inc.", "Iowa"), "b.txt": ("Alder LLC", "Brill Inc.", "Utah")}
    shelve({name: agreement("Services Agreement", *each) for name, each in parties.items()})
    reader.says("Sentences: {governed}\nAnswer: Iowa")
    answer = library.ask("Which law governs the Gable agreement?")
    assert (answer.answer, [each.count("a.txt") for each in answer.warnings]) == ("Iowa", [1])


@pytest.mark.parametrize("reply", ["Calculation: $50,000 * 3%", "Answer: $1,500", "Answer: 3%", "Answer: $1,000"])
def test_a_what_if_is_never_answered(shelve, library, reader, reply):
    shelve({"a.txt": "4. The late fee is 3% of the overdue amount, but never more than $1,000."})
    reader.says(f"Sentences: 1\n{reply}")
    answer = library.ask("What is the late fee on $50,000?")
    assert (answer.status, answer.citations[0].clause) == ("needs_review", "4")


def test_a_figure_is_not_given_without_its_cap(shelve, library, reader):
    sentence = "The late fee is 3% of the overdue amount, but never more than $1,000."
    shelve({"a.txt": sentence})
    reader.says("Sentences: 1\nAnswer: 3% of the overdue amount")
    assert library.ask("How much is the late fee?").answer == sentence


@pytest.mark.parametrize("question", ["What is the fee per year?", "What is the fee for a whole year?"])
def test_a_rate_is_not_given_for_another_period(shelve, library, reader, question):
    shelve({"a.txt": "4. The fee is $8,000 per month."})
    reader.says("Sentences: 1\nAnswer: $8,000")
    assert library.ask(question).status == "needs_review"


def test_the_parties_are_a_list_that_is_not_answered(shelve, library, reader):
    opening = "This Lease is made between Gable LLC and Hythe Inc.\n\nOrla Finch joins this Lease as guarantor."
    shelve({"a.txt": f"Lease\n\n{opening}"})
    reader.says("Sentences: {between}\nAnswer: Gable LLC and Hythe Inc.")
    assert library.ask("Who are the parties?").status == "needs_review"


@pytest.mark.parametrize("reply", ["{Nevada}\nAnswer: Delaware", "{insurance}\nAnswer: Ohio", "none"])
def test_where_the_models_disagree_the_clause_is_cited_for_review(contract, reader, reply):
    reader.says(f"Sentences: {reply}")
    answer = contract.ask(LAW)
    assert (answer.status, "6.2" in [each.clause for each in answer.citations]) == ("needs_review", True)


def test_a_reader_that_miscounts_is_followed_to_the_sentence_whose_words_it_used(contract, reader):
    reader.says("Sentences: {may assign}\nAnswer: the State of Nevada")
    assert [each.clause for each in contract.ask(LAW).citations] == ["6.2"]


def test_a_description_is_one_whole_clause(contract, reader):
    question = "What happens if a party becomes insolvent?"
    reader.says("Sentences: {insolvent}\nAnswer: the other may terminate")
    assert all(
        words in contract.ask(question).answer for words in ("by written notice", "material breach", "insolvent")
    )
    reader.script = lambda sentences, _: f"Sentences: {', '.join(sentences)}\nAnswer: the other may terminate"
    assert contract.ask(question).status == "needs_review"


def test_two_figures_for_one_thing_are_both_cited(shelve, library, reader):
    shelve({"a.txt": "\n\n".join(["1. The set-up fee is $8,000.", *FILLER, "60. The set-up fee is $6,000."])})
    reader.says("Sentences: {$8,000}\nAnswer: $8,000")
    answer = library.ask("What is the set-up fee?")
    assert (answer.status, [each.clause for each in answer.citations]) == ("needs_review", ["1", "60"])


def test_not_found_takes_a_second_search_in_a_contracts_words(shelve, library, reader):
    shelve({"a.txt": "\n\n".join([*FILLER, "60. Neither party shall solicit the other's employees for two years."])})
    reader.rewording = "shall not solicit employees"
    answer = library.ask("How long is the pallet no-poach in the yard?")
    assert (answer.status, answer.citations, len(reader.prompts)) == ("not_found", (), 2)
    assert "solicit" in "".join(each.request for each in reader.prompts)
    assert answer.nearest
    assert "shall not solicit employees" in [entry.value for entry in answer.ledger]


def test_an_answer_is_not_given_for_a_party_that_the_document_lacks(contract, reader):
    reader.says("Sentences: {each invoice}\nAnswer: within 45 days")
    assert contract.ask("When must Zephyr pay each invoice?").status == "needs_review"


@pytest.mark.parametrize("steps", [1, 80])
def test_the_clause_that_an_answer_is_subject_to_is_stated_or_pointed_to(shelve, library, reader, steps):
    condition = " ".join(f"Step {n} needs the Owner's consent." for n in range(steps))
    shelve({"a.txt": f"1. Subject to Section 2, the Agent may resign on 60 days' notice.\n\n2. {condition}"})
    reader.says("Sentences: {may resign}\nAnswer: 60 days")
    answer = library.ask("On how much notice may the Agent resign?")
    is_stated = "2" in [each.citations[0].clause for each in answer.statements]
    assert (is_stated, bool(answer.warnings)) == (steps == 1, steps > 1)


def test_a_document_past_the_longest_window_is_refused_with_a_way_out(shelve, library):
    shelve({"long.txt": "Account 1234567890123456789012345678901234567890 is closed on the first day.\n\n" * 700})
    with pytest.raises(DoesNotFit, match=r"holds 32,768 .* --mode rag"):
        library.ask(LAW, mode="window")


def test_a_batch_row_may_name_its_document_and_a_bad_row_is_an_error_row(shelve, library, tmp_path, reader):
    shelve({f"{law}.txt": agreement("Lease", f"{law}n LLC", f"{law}ish Inc.", law) for law in ("Iowa", "Utah")})
    reader.says("Sentences: {governed}\nAnswer: Utah")
    rows = [{"question": LAW, "documents": ["utah.txt"]}, {}, {"question": LAW, "document": "none.txt"}]
    lines = (json.dumps({"id": number} | row) for number, row in enumerate(rows))
    (tmp_path / "in.jsonl").write_text("\n\n".join(lines), encoding="utf-16")
    assert library.batch("in.jsonl", "out.jsonl") == {"answered": 1, "error": 2}
