"""End to end on the real checker, with the smallest real reader or a scripted one."""

import json

import pytest

from pincite.pipeline import DoesNotFit
from tests.samples import agreement

LAW = "Which law governs this agreement?"
NEVADA = "Sentences: {Nevada}\nAnswer: Nevada"


@pytest.mark.parametrize("mode", ["rag", "window"])
def test_a_real_readers_answer_quotes_its_clause_by_offsets(shelve, library, mode):
    text = "6.1 The Buyer shall pay each invoice on receipt.\n\n6.2 This Agreement is governed by the laws of Nevada."
    shelve({"a.txt": text})
    answer = library.ask(LAW, mode=mode)
    citation = next(each for each in answer.citations if each.clause == "6.2")
    assert (answer.status, answer.mode) == ("answered", mode)
    assert "Nevada" in answer.answer
    assert text[citation.start : citation.end] == citation.quote
    assert any(span.start <= citation.start and citation.end <= span.end for span in answer.shown)


def test_the_reader_gets_the_question_whole_and_a_list_with_its_lead_in(contract, reader):
    question = "Harrowgate became insolvent last week; can we terminate?"
    reader.says("Sentences: {insolvent}\nAnswer: Yes")
    answer = contract.ask(question)
    assert reader.prompts[0].request.endswith(question)
    stated = " ".join(each.text for each in answer.statements)
    assert (answer.answer, "by written notice" in stated, "material breach" in stated) == ("Yes", True, True)
    assert all(each.is_quoted and set(each.citations) for each in answer.statements)


def test_a_verdict_needs_the_checker_too(contract, reader):
    question = "Can a party assign this Agreement without consent?"
    reader.says("Sentences: {may assign}\nAnswer: No")
    assert contract.ask(question, choices=("yes", "no")).answer == "no"
    reader.says("Sentences: {may assign}\nAnswer: Yes")
    answer = contract.ask(question)
    assert (answer.status, answer.citations[0].clause) == ("needs_review", "6.1")


@pytest.mark.parametrize(
    ("claim", "expected"),
    [("The Supplier must be insured.", "true"), ("The Buyer must put its source code in escrow.", None)],
)
def test_the_checker_judges_a_statement_for_a_weak_reader(contract, reader, claim, expected):
    assert (contract.ask(claim, choices=("true", "false")).answer, reader.calls) == (expected, [])


def test_a_neighbouring_clause_on_another_matter_is_no_statement(contract, reader):
    reader.says(NEVADA)
    assert [each.clause for each in contract.ask(LAW).citations] == ["6.2"]


def test_a_long_yes_keeps_its_conditions_and_says_what_was_not_checked(contract, reader, monkeypatch):
    monkeypatch.setattr("pincite.pipeline.answering.small_reader.reading.CITED_CHARACTERS", 130)
    monkeypatch.setattr("pincite.pipeline.answering.small_reader.reading.REPLY_CHARACTERS", 50)
    reader.words_freely()
    reader.says("Sentences: {insurance}, {$250,000}, {for fraud}\nAnswer: Yes")
    answer = contract.ask("Must the Supplier carry insurance?")
    assert (answer.answer, "$2,000,000" in answer.statements[0].text) == ("Yes", True)
    assert "2 more sentences" in answer.warnings[0]


@pytest.mark.parametrize(("again", "checkers", "expected"), [(0.85, 1.8, None), (0.05, 5, None), (0.6, 4, "Yes")])
def test_a_yes_needs_one_sure_model_and_no_denial(contract, reader, monkeypatch, again, checkers, expected):
    monkeypatch.setattr(
        "pincite.pipeline.answering.small_reader.verifier.Verifier.verdict_log_odds", lambda *_: checkers
    )
    reader.says("Sentences: {insurance}\nAnswer: Yes")
    reader.yes = again
    assert contract.ask("Must the Supplier carry insurance?").answer == expected


def test_a_choice_needs_the_checker_to_pick_it_too(contract, reader):
    choices = ("Ohio", "Nevada", "Texas")
    reader.says(NEVADA)
    assert contract.ask(LAW, choices=choices).answer == "Nevada"
    reader.says("Sentences: {Nevada}\nAnswer: Texas")
    assert contract.ask(LAW, choices=choices).status == "needs_review"


@pytest.mark.parametrize("question", ["Who holds the source code in escrow?", "Is there a right to audit the books?"])
def test_not_found_says_how_much_was_read_and_offers_the_nearest(contract, reader, question):
    answer = contract.ask(question)
    assert (answer.status, answer.answer, answer.citations) == ("not_found", None, ())
    assert answer.nearest
    assert 0 < answer.coverage.shown_characters <= answer.coverage.characters


def test_the_readers_silence_alone_is_not_the_documents(contract, reader):
    answer = contract.ask(LAW)
    assert (answer.status, answer.citations[0].clause) == ("needs_review", "6.2")


@pytest.mark.parametrize(("reply", "finished"), [("Delaware", True), ("Reno", True), ("the laws of", False)])
def test_an_invented_misplaced_or_cut_off_reply_gives_way_to_the_sentence(contract, reader, reply, finished):
    reader.words_freely()
    reader.says(f"Sentences: {{Nevada}}\nAnswer: {reply}", finished)
    assert contract.ask(LAW).answer == "This Agreement is governed by the laws of the State of Nevada."


def test_a_strong_readers_statements_are_kept_only_where_their_citations_bear_them_out(contract, reader):
    reader.words_freely()
    reader.says(
        "Sentences: {$250,000}, {for fraud}\nAnswer: $250,000\n"
        "- Liability for fraud is not limited. [{for fraud}]\n"
        "- Each party's liability is limited to €250,000. [{$250,000}]\n"
        "- The Buyer must maintain product liability insurance. [{insurance}]"
    )
    answer = contract.ask("What is the cap on liability?")
    worded = [(each.text, each.citations[0].clause) for each in answer.statements if not each.is_quoted]
    assert (answer.answer, worded) == ("$250,000", [("Liability for fraud is not limited.", "5.2")])
    assert any("limited to $250,000" in each.text for each in answer.statements)
    assert sum("dropped" in entry.remark for entry in answer.ledger) == 2


def test_code_works_out_a_what_if_from_traced_figures(contract, reader):
    question = "The invoice reached us on 20 December 2025. What is the last day to pay?"
    reader.says("Sentences: {each invoice}\nCalculation: 20 December 2025 + 45 days = 1 May 2026")
    answer = contract.ask(question)
    assert (answer.answer, answer.ledger[-1].kind) == ("3 February 2026", "calculation")
    reader.says("Sentences: {each invoice}\nCalculation: 20 December 2025 + 30 days")
    assert contract.ask(question).status == "needs_review"


def test_an_answer_that_is_cut_down_to_its_calculation_says_so(contract, reader):
    reader.words_freely()
    reader.says("Sentences: {each invoice}\nCalculation: 1 May 2025 + 45 days\nAnswer: $731, by 15 June 2025")
    answer = contract.ask("We received an invoice on 1 May 2025. What is the last day to pay?")
    assert (answer.answer, "Only the calculation" in answer.warnings[0]) == ("15 June 2025", True)


def test_a_weak_readers_calculation_is_not_trusted_to_choose_between_two_dates(contract, reader):
    reader.says("Sentences: {each invoice}\nCalculation: 1 May 2025 + 45 days")
    answer = contract.ask("The invoice is dated 1 May 2025, and came on 9 May 2025. What is the last day to pay?")
    assert (answer.status, "9 May 2025" in answer.reason) == ("needs_review", True)


def test_an_answer_is_not_given_for_a_party_that_the_document_lacks(contract, reader):
    reader.says("Sentences: {each invoice}\nAnswer: within 45 days")
    assert contract.ask("When must Zephyr pay each invoice?").status == "needs_review"


def test_a_part_of_a_question_that_is_left_open_is_named(contract, reader):
    reader.says("Sentences: {insurance}")
    answer = contract.ask("What insurance must the Supplier carry? Which planet is the warehouse on?")
    assert answer.status == "needs_review" or "planet" in answer.warnings[0]


def test_unrelated_contracts_are_answered_apart_and_are_no_conflict(shelve, library, reader):
    shelve(
        {
            "a.txt": agreement("Services Agreement", "Gable LLC", "Hythe Inc.", "Iowa"),
            "b.txt": agreement("Services Agreement", "Alder LLC", "Brill Inc.", "Utah"),
        }
    )
    reader.says("Sentences: {governed}")
    plain = reader.script
    first, second = sorted(library.ask(LAW).answer.split("; "))
    assert (first[:6], first[-5:], second[:6], second[-5:]) == ("a.txt:", "Iowa.", "b.txt:", "Utah.")
    (warning,) = library.ask("Which law governs the Gable agreement and the other deal?").warnings
    assert warning.startswith("b.txt was not read")
    reader.compares = True
    assert "Utah" in library.ask("Which law governs the Gable agreement and the other deal?").answer
    reader.script = lambda sentences, asked: (
        plain(sentences, asked) + "\nAnswer: cannot tell" * ("Utah" in str(sentences))
    )
    half = library.ask("Which law governs the Gable agreement and the other deal?")
    assert (half.status, {each.document for each in half.citations}) == ("needs_review", {"a.txt", "b.txt"})


def test_which_of_these_settles_each_contract_and_names_the_unsettled(shelve, library, reader):
    extras = {
        "a.txt": "3. This agreement renews automatically for a further year.",
        "b.txt": "3. Notices are sent by courier.",
        "c.txt": "3. The parties shall discuss how this agreement renews.",
    }
    shelve(
        {
            n: agreement("Lease", f"{n[0].upper()}lder LLC", f"{n[0].upper()}rill Inc.", "Iowa", x)
            for n, x in extras.items()
        }
    )

    def script(sentences, _):
        number, last = list(sentences.items())[-1]
        said = "Yes" if "automatically" in last else "cannot tell"
        return f"Sentences: {number}\nAnswer: {said}" if "renews" in last else "Sentences: none"

    reader.script, reader.yes, reader.selects = script, 0.99, True
    answer = library.ask("Which of these contracts renew automatically?")
    assert (answer.answer, {each.document for each in answer.citations}) == ("a.txt", {"a.txt"})
    assert ["c.txt" in warning for warning in answer.warnings] == [True, False]


def test_a_rewritten_question_that_loses_a_figure_is_not_asked(shelve, library, reader, monkeypatch):
    shelve({f"{law}.txt": agreement("Lease", f"{law[:3]}x LLC", f"{law[:3]}y Inc.", law) for law in ("Iowa", "Utah")})
    scripted, reader.selects = reader._reply, True
    monkeypatch.setattr(reader, "_reply", lambda prompt: scripted(prompt) or "Does this contract keep secrets?")
    library.ask("which ones are secret for 24 months")
    assert ["24" in each.request.rpartition("Question: ")[2] for each in reader.prompts] == [True, True]


def test_a_scope_past_the_longest_window_is_refused_with_a_way_out(shelve, library):
    shelve({"long.txt": "Account 1234567890123456789012345678901234567890 is closed on the first day.\n\n" * 700})
    with pytest.raises(DoesNotFit, match=r"holds 32,768 .* --mode rag"):
        library.ask(LAW, mode="window")


def test_a_batch_row_may_name_several_documents_and_a_bad_row_is_an_error_row(shelve, library, tmp_path, reader):
    shelve({f"{law}.txt": agreement("Lease", f"{law}n LLC", f"{law}ish Inc.", law) for law in ("Iowa", "Utah", "Ohio")})
    reader.says("Sentences: {governed}")
    rows = [{"question": LAW, "documents": ["Iowa.txt", "utah.txt"]}, {}, {"question": LAW, "document": "none.txt"}]
    lines = (json.dumps({"id": number} | row) for number, row in enumerate(rows))
    (tmp_path / "in.jsonl").write_text("\n\n".join(lines), encoding="utf-16")
    assert library.batch("in.jsonl", "out.jsonl") == {"answered": 1, "error": 2}
    first = json.loads((tmp_path / "out.jsonl").read_text().splitlines()[0])
    assert {each["citations"][0]["document"] for each in first["statements"]} == {"Iowa.txt", "Utah.txt"}


def test_a_question_between_two_figures_gets_no_yes_or_no(contract, reader, models, monkeypatch):
    monkeypatch.setattr(type(models.checker), "kind", lambda *_: "verdict")
    reader.says("Sentences: {Nevada}, {insurance}\nAnswer: $2,000,000")
    answer = contract.ask("Is the insurance cover one million dollars or two?")
    assert "$2,000,000" in answer.answer
    assert not answer.answer.startswith(("Yes", "No", "This Agreement"))


def test_a_small_readers_yes_is_checked_as_one_whatever_the_question_looked_like(contract, reader, models, monkeypatch):
    monkeypatch.setattr(type(models.checker), "kind", lambda *_: "explanation")
    reader.says("Sentences: {may assign}\nAnswer: Yes")
    assert contract.ask("Can a party assign this Agreement without consent?").status == "needs_review"


def test_a_reader_that_miscounts_is_followed_to_the_sentence_whose_words_it_used(contract, reader):
    reader.says("Sentences: {may assign}\nAnswer: Nevada state laws govern it")
    assert contract.ask(LAW).citations[0].clause == "6.2"


def test_sentences_without_the_readers_figure_are_no_answer(contract, reader):
    reader.says("Sentences: {each invoice}\nAnswer: 70")
    assert contract.ask("Within how many days must an invoice be paid?").status == "needs_review"


def test_a_figure_in_another_spelling_leads_to_its_sentence_too(shelve, library, reader):
    shelve({"a.txt": "1. The term starts on the 1st day of May, 2006.\n\n2. This is effective as stated above."})
    reader.says("Sentences: {stated above}\nAnswer: It is May 1, 2006")
    assert "May, 2006" in library.ask("When does the term start?").answer


@pytest.mark.parametrize(("said", "expected"), [("May 1, 2007", "May 1, 2007"), ("June 1, 2007", None)])
def test_a_date_that_the_reader_counted_to_is_worked_out_again(shelve, library, reader, said, expected):
    shelve({"a.txt": "1. The initial term is one year, commencing on May 1, 2006.\n\n2. Notices go by post."})
    reader.says(f"Sentences: {{initial term}}\nAnswer: {said}")
    answer = library.ask("On what date does the initial term expire?")
    assert (answer.answer, "+ 1 year" in answer.reason) == (expected, bool(expected))


def test_a_verdict_on_a_whole_short_document_cites_the_sentence_that_gave_it(shelve, library, reader):
    shelve({"a.txt": "# Returns\n\nGoods are sent by post.\n\n# Gift cards\n\nGift cards cannot be returned."})
    reader.says("Sentences: {by post}\nAnswer: No")
    answer = library.ask("Can I return a gift card?")
    assert (answer.answer, answer.citations[0].quote) == ("No", "Gift cards cannot be returned.")


def test_a_no_that_cites_unrelated_sentences_of_a_long_window_is_not_given(shelve, library, reader):
    filler = (f"{n}. The Supplier shall label pallet {n} before it leaves the yard." for n in range(3, 260))
    opening = "1. The mill was founded by Orla Finch.\n\n2. The Buyer may disclose these terms under a subpoena."
    shelve({"a.txt": "\n\n".join([opening, *filler])})
    reader.says("Sentences: {pallet 140 }\nAnswer: No")
    assert library.ask("Can the Buyer hand over the terms under a subpoena?", mode="window").answer != "No"


@pytest.mark.parametrize(("again", "status"), [(0.5, "answered"), (0.01, "needs_review")])
def test_the_checkers_yes_from_another_sentence_is_not_given_against_the_reader(contract, reader, again, status):
    reader.says("Sentences: {each invoice}, {insurance}\nAnswer: Yes")
    reader.yes = again
    answer = contract.ask("Is this Agreement governed by the laws of Nevada?")
    assert answer.status == status
    assert "6.2" in [each.clause for each in answer.citations]


def test_words_that_only_stand_where_parties_would_are_not_given_as_them(shelve, library, reader):
    shelve({"a.txt": "Cable Agreement\n\nThis Agreement settles the gap between Design Capacity and Sold Capacity."})
    assert len(library.list()[0].details.parties) == 2
    assert library.ask("Who are the parties?").answer is None


@pytest.mark.parametrize("question", ["Who signed?", "What is the date of the agreement?"])
def test_signatories_and_a_date_beside_another_are_for_the_reader(shelve, library, reader, question):
    opening = "This Lease is made on 1 May 2020 between Gable LLC and Hythe Inc., with effect from 1 June 2020."
    shelve({"a.txt": f"Lease\n\n{opening}\n\nSigned by Orla Finch."})
    library.ask(question)
    assert reader.prompts


def test_the_parties_are_read_off_the_top_with_no_reader(contract, reader):
    answer = contract.ask("Who are the parties?")
    assert ("Harrowgate" in answer.answer, reader.calls) == (True, [])
    assert all(name in answer.citations[0].quote for name in answer.answer.split("; "))


@pytest.mark.parametrize(
    "question", ["Perpetual License: which law governs it?", 'Which law governs an "escrow" here?']
)
def test_a_heading_or_a_quoted_term_names_no_other_document(contract, reader, question):
    reader.says(NEVADA)
    answer = contract.ask(question)
    assert (len(reader.prompts) > 0, "names" in answer.reason) == (True, False)
