"""The reading that confirms or doubts a playbook's scorer."""

import pytest

from pincite.pipeline import Span
from pincite.pipeline.core.question import Question
from tests.samples import CONTRACT

CHECKER = "pincite.pipeline.answering.small_reader.verifier.Verifier.verdict_log_odds"
YES_OR_NO = ("Yes", "No")


def opinion(library, question, words, choices=()):
    start = CONTRACT.read_text().index(words)
    with library.in_engine() as engine:
        small = engine.answerer(engine.store.records(), "rag").small
        return small.second_opinion(Question(question, choices), [Span(CONTRACT.name, start, start + len(words))])


@pytest.mark.parametrize(("again", "checkers", "expected"), [(0.85, 1.8, None), (0.05, 5, None), (0.6, 4, "Yes")])
def test_a_yes_needs_one_sure_model_and_no_denial(contract, reader, monkeypatch, again, checkers, expected):
    monkeypatch.setattr(CHECKER, lambda *_: checkers)
    reader.says("Sentences: 1\nAnswer: Yes")
    reader.yes = again
    assert opinion(contract, "Must the Supplier carry insurance?", "liability insurance", YES_OR_NO).answer == expected


@pytest.mark.parametrize(("again", "silent", "expected"), [(0.01, False, "No"), (0.01, True, None), (0.2, False, None)])
def test_a_no_must_be_sure_and_stand_in_the_passage(contract, reader, monkeypatch, again, silent, expected):
    monkeypatch.setattr(CHECKER, lambda *_: -1)
    reader.says("Sentences: 1\nAnswer: No")
    reader.yes, reader.silent = again, silent
    assert opinion(contract, "May a party freely assign this Agreement?", "may assign", YES_OR_NO).answer == expected


@pytest.mark.parametrize(("words", "status"), [("by courier", "not_found"), ("liability insurance", "needs_review")])
def test_silence_takes_the_checkers_word_too(contract, reader, words, status):
    assert opinion(contract, "Must the Supplier carry insurance?", words, YES_OR_NO).status == status


@pytest.mark.parametrize("choices", [(), ("Ohio", "Nevada", "Texas")])
@pytest.mark.parametrize("said", ["Nevada", "Texas"])
def test_a_value_or_a_choice_needs_the_checker_to_read_it_too(contract, reader, said, choices):
    reader.says(f"Sentences: 1\nAnswer: {said}")
    answer = opinion(contract, "Which law governs this agreement?", "Nevada", choices).answer
    assert ("Nevada" in answer) if said == "Nevada" else answer is None
