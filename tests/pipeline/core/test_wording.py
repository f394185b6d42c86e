import pytest

from pincite.pipeline import DoesNotFit, PinciteError
from pincite.pipeline.core.question import Question
from pincite.pipeline.core.wording import agree, is_circular, locate, mistakes_an_end, with_units


@pytest.mark.parametrize(
    ("phrase", "found"),
    [("the state of NEVADA", "State of Nevada"), ("thirty (30", "thirty (30)"), ("$5", None), ("Nevada courts", None)],
)
def test_an_answer_is_the_documents_own_words_or_nothing(phrase, found):
    assert locate(phrase, "In the State of Nevada, $5,000 is due in thirty (30) days.") == found


def test_answers_agree_only_on_the_same_figures():
    assert agree("Nevada", "the laws of Nevada")
    assert not agree("within 30 calendar days after receipt", "within 45 calendar days after receipt")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Virginia", "West Virginia"),
        ("$500", "€500"),
        ("10 days", "10 business days"),
        ("$90 per month", "$90 per year"),
        ("refundable", "non-refundable"),
        ("a limited licence", "an unlimited licence"),
    ],
)
def test_a_prefix_a_unit_or_a_period_makes_another_answer(one, other):
    assert not agree(one, other) and not agree(other, one)


def test_a_word_is_never_cut_from_its_prefix():
    assert locate("exclusive", "a non-exclusive licence") == "non-exclusive"


def test_a_figure_keeps_its_units():
    assert with_units("$5", "Of $50, none; of $5 million, all.") == "$5 million"
    assert with_units("15%", "A deposit of 15% of the Purchase Price is due.") == "15% of the Purchase Price"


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


def test_empty_and_overlong_questions_are_refused():
    with pytest.raises(PinciteError, match="empty"):
        Question(" ? ")
    with pytest.raises(DoesNotFit, match="limit is 2,000"):
        Question("why " * 600)
