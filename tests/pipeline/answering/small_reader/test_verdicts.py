import pytest

from pincite.readers.checker import Verdict

CHECKER = "pincite.pipeline.answering.small_reader.verifier.Verifier.verdict_log_odds"
JUDGED = "pincite.pipeline.answering.small_reader.verifier.Verifier.judged"
FILLER = [f"{n}. The Supplier shall label pallet {n} before it leaves the yard." for n in range(3, 120)]
NO_ASSIGNMENT = "1. Neither party may assign this Agreement."


@pytest.mark.parametrize(("again", "silent", "expected"), [(0.01, False, "No"), (0.01, True, None), (0.2, False, None)])
def test_a_no_from_part_of_a_contract_must_be_sure_and_stand_in_it(
    shelve, library, reader, monkeypatch, again, silent, expected
):
    shelve({"a.txt": "\n\n".join([NO_ASSIGNMENT, "2. Notices go by post.", *FILLER])})
    monkeypatch.setattr(CHECKER, lambda *_: -1)
    reader.says("Sentences: {may assign}\nAnswer: No")
    reader.yes, reader.silent = again, silent
    answer = library.ask("May a party assign this Agreement?")
    assert (answer.answer, answer.citations[0].clause) == (expected, "1")


@pytest.mark.parametrize(("words_freely", "expected"), [(False, "No"), (True, None)])
def test_the_checkers_firm_no_outweighs_only_a_small_readers_yes(shelve, library, reader, words_freely, expected):
    shelve({"a.txt": "Gift cards cannot be returned.\n\nGoods are sent by post."})
    if words_freely:
        reader.words_freely()
    reader.says("Sentences: {Gift cards}\nAnswer: Yes")
    assert library.ask("Can I return a gift card?").answer == expected


def test_a_refusal_that_the_reader_took_for_silence_is_found(shelve, library, reader):
    shelve({"a.txt": "Goods are sent by post.\n\nThe ladder must never be used outdoors.\n\nIt is painted red."})
    reader.says("Sentences: none\nAnswer: No")
    answer = library.ask("Am I allowed to use the ladder outside in my garden?")
    assert (answer.answer, answer.citations[0].quote) == ("No", "The ladder must never be used outdoors.")
    assert library.ask("Does the seller have to carry insurance?").status == "not_found"


def test_the_clause_that_an_answer_is_subject_to_is_stated_with_it(shelve, library, reader):
    resigning = "1. Subject to Section 120, the Agent may resign on 60 days' notice."
    condition = "120. No such step takes effect until a successor is appointed."
    shelve({"a.txt": "\n\n".join([resigning, "2. Notices go by post.", *FILLER, condition])})
    reader.says("Sentences: {may resign}\nAnswer: 60 days")
    answer = library.ask("On how much notice may the Agent resign?")
    assert "120" in [each.citations[0].clause for each in answer.statements]
    assert not answer.warnings


def test_a_clause_that_is_too_long_to_state_is_pointed_to(shelve, library, reader):
    resigning = "1. Subject to Section 2, the Agent may resign on 60 days' notice."
    shelve({"a.txt": f"{resigning}\n\n2. " + " ".join(f"Step {n} needs the Owner's consent." for n in range(80))})
    reader.says("Sentences: {may resign}\nAnswer: 60 days")
    (warning,) = library.ask("On how much notice may the Agent resign?").warnings
    assert "refers to another clause" in warning


@pytest.mark.parametrize(("days", "is_true"), [(30, True), (45, False)])
def test_a_statement_is_true_only_with_the_passages_own_figures(shelve, library, reader, monkeypatch, days, is_true):
    shelve({"a.txt": "The Buyer shall pay each invoice within thirty days."})
    monkeypatch.setattr(JUDGED, lambda _, contexts: [Verdict(0.99, 0)] * len(contexts))
    answer = library.ask(f"The Buyer must pay each invoice within {days} days.", choices=["True", "False"])
    assert (answer.answer == "True") == is_true


@pytest.mark.parametrize(("silent", "status"), [(True, "not_found"), (False, "needs_review")])
def test_silence_on_a_statement_takes_the_readers_word_too(shelve, library, reader, silent, status):
    shelve({"a.txt": "Goods are sent by post.\n\nThe ladder is painted red."})
    reader.silent = silent
    assert library.ask("The Seller must carry insurance.", choices=["True", "False"]).status == status


@pytest.mark.parametrize(("checkers", "expected"), [(1.2, "No"), (2.2, None)])
def test_a_readers_firm_no_stands_against_only_a_weak_yes(shelve, library, reader, monkeypatch, checkers, expected):
    shelve({"a.txt": NO_ASSIGNMENT})
    monkeypatch.setattr(CHECKER, lambda *_: checkers)
    reader.says("Sentences: {may assign}\nAnswer: No")
    assert library.ask("May a party assign this Agreement?").answer == expected
