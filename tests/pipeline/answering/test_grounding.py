import pytest

from pincite.pipeline import DoesNotFit, PinciteError
from pincite.pipeline.answering.grounding import agree, is_circular, locate, mistakes_an_end, with_units
from pincite.pipeline.question import Question


@pytest.mark.parametrize(
    ("phrase", "found"),
    [("the state of NEVADA", "State of Nevada"), ("thirty (30", "thirty (30)"), ("$5", None), ("Nevada courts", None)],
)
def test_an_answer_is_the_documents_own_words_or_nothing(phrase, found):
    assert locate(phrase, "In the State of Nevada, $5,000 is due in thirty (30) days.") == found


def test_answers_agree_only_on_the_same_figures():
    assert agree("Nevada", "the laws of Nevada")
    assert not agree("within 30 calendar days after receipt", "within 45 calendar days after receipt")


def test_a_figure_keeps_its_units():
    assert with_units("$5", "Of $50, none; of $5 million, all.") == "$5 million"


def test_a_starting_date_does_not_answer_when_something_ends():
    text = "The term begins on 1 May 2006 and ends on 30 April 2009."
    assert [mistakes_an_end(date, "When does it expire?", text) for date in ("1 May 2006", "30 April 2009")] == [
        True,
        False,
    ]


def test_giving_the_question_back_is_no_answer():
    assert is_circular("the Effective Date", "When is the agreement effective?")
    assert is_circular("Effective Date", "What is the date of the contract?")
    assert not is_circular("the Buyer", "Does the Buyer or the Seller pay?")


@pytest.mark.parametrize(
    ("text", "claim"),
    [
        ("Can the Buyer assign the lease?", "The Buyer can assign the lease."),
        ("Is it true that rent is due monthly?", "Rent is due monthly."),
        (
            "Audit: Is there a right to inspect the books? That includes visits.",
            "There is a right to inspect the books.",
        ),
    ],
)
def test_a_polar_question_becomes_a_claim(text, claim):
    assert Question(text).is_polar
    assert Question(text).claim == claim


def test_empty_and_overlong_questions_are_refused():
    with pytest.raises(PinciteError, match="empty"):
        Question(" ? ")
    with pytest.raises(DoesNotFit, match="limit is 2,000"):
        Question("why " * 600)
