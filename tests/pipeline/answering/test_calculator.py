import pytest

from pincite.pipeline.answering.calculator import calculate
from pincite.pipeline.answering.figures import figures_in, is_result
from pincite.pipeline.quantities import Incompatible


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("$8,000-$9,500", "-$1,500"),
        ("-$3,406 + $406", "-$3,000"),
        ("max($0, $100 - $250)", "$0"),
        ("$1,000 * (1 + 4%)^3", "$1,124.86"),
        ("$1,000 * 1.5% * 3 months", "$45"),
        ("18% / 12", "1.5%"),
        ("$90,000 * 45 days / 360 days", "$11,250"),
        ("$4,500 / $18,000", "0.25"),
        ("round(365 * 7,110 / 24,576, 2)", "105.6"),
        ("ceil(350 articles / 100) x $12", "$48"),
        ("$1.2 million + $300,000", "$1.5 million"),
        ("$5,480 million - 480", "$5,000 million"),
        ("ceil(350 * 15%)", "53"),
        ("50 - 50 * 1%", "49.5"),
        ("5 Million + 2 trillion", "2,000,005 Million"),
        ("$50 per hour * 8 hours * 5 days", "$2,000"),
        ("$12,000 per year / 12 * 3 months", "$3,000"),
        ("count(3, 9, 27)", "3"),
        ("2024-01-31 + 1 month - 1 day", "2024-02-28"),
        ("3 May 2024 + 30-day", "2 June 2024"),
        ("1 March 2024 - 1 February 2024", "29 days"),
        ("months(15 January 2024, 14 April 2024)", "2 months"),
        ("min(3 May 2024 + 1 year, 1 January 2025)", "1 January 2025"),
    ],
)
def test_it_works_out(expression, result):
    assert str(calculate(expression).rounded) == result


@pytest.mark.parametrize(
    "expression",
    [
        "$5 + €5",
        "1 month + 3 days",
        "$5 * $5",
        "$2 million - 500,000",
        "min($2 million, 500000)",
        "200 + 10%",
        "(5% + 1)^3",
        "$36,500 / 1 year * 30 days",
        "$1,000 * 12% * 30 days / 1 year",
        "$10 per day * 2 weeks",
        "12/06/2024 + 1 day",
        "May 2024 + 3 months",
        "50 basis points * $1,000",
        "twice $100",
        "1 / 0",
        "9 ^ 9 ^ 9",
        "__import__('os')",
        "open(1)",
        "min()",
        "min($5, 3%)",
        "(" * 150 + "1",
        "1 +" * 200 + "1",
        "",
    ],
)
def test_it_refuses(expression):
    with pytest.raises(Incompatible):
        calculate(expression)


@pytest.mark.parametrize(
    ("said", "expression", "is_it"),
    [("33.3%", "1 / 3", True), ("34%", "1 / 3", False), ("$1,200", "$1,234 * 1", False), ("€5", "$2 + $3", False)],
)
def test_a_result_may_be_rounded_but_not_changed(said, expression, is_it):
    assert is_result(figures_in(said)[0].quantity, calculate(expression).result) == is_it
