from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pincite.pipeline.quantities import Incompatible, find_quantities, sole_quantity


@pytest.mark.parametrize(
    ("text", "value", "unit"),
    [
        ("pay $1,250.50.", "1250.5", "USD"),
        ("US$2.4 million", "2400000", "USD"),
        ("Five Thousand Dollars ($5,000)", "5000", "USD"),
        ("$1.2MM", "1200000", "USD"),
        ("EUR 300", "300", "EUR"),
        ("HK$80", "80", "HKD"),
        ("预算为70万元。", "700000", "CNY"),
        ("人民币壹佰贰拾万元", "1200000", "CNY"),
        ("三万五元", "35000", "CNY"),
        ("1.5亿美元", "150000000", "USD"),
        ("百分之十五", "15", "%"),
        ("ten percent (10%)", "10", "%"),
        ("forty-five (45) calendar days", "45", "day"),
        ("ten Business Days", "10", "business day"),
        ("a hundred and fifty days", "150", "day"),
        ("one-half of one percent", "0.5", "%"),
        ("three quarters of one per cent (0.75%)", "0.75", "%"),
        ("one and one-half percent", "1.5", "%"),
        ("1-1/2% a month", "1.5", "%"),
        ("two and a half years", "2.5", "year"),
        ("half a million dollars", "500000", "USD"),
        ("one and a half million euros", "1500000", "EUR"),
        ("¥500", "500", "¥"),
        ("¥500, in Japanese yen", "500", "JPY"),
        ("人民币¥500", "500", "CNY"),
        ("Section 5 to 30 days", "30", "day"),
        ("2024年起三个月内", "3", "month"),
    ],
)
def test_quantities_are_read_with_their_units(text, value, unit):
    quantity = sole_quantity(text)
    assert (quantity.value, quantity.unit) == (Decimal(value), unit)


@pytest.mark.parametrize(
    "text",
    [
        "Section 5.2 of 2024",
        "01/02/2024",
        "31 February 2024",
        "1亿2000万元",
        "3万5千元",
        "1/3 days",
        "一年半",
    ],
)
def test_what_has_no_unit_or_two_readings_is_no_quantity(text):
    assert find_quantities(text) == []


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        ("$1-2 million", ["$1 million", "$2 million"]),
        ("$500 to $2 million", ["$500", "$2 million"]),
        ("between 30 and 60 days", ["30 days", "60 days"]),
        ("5–7.5%", ["5%", "7.5%"]),
        ("$5 - 30 days", ["$5", "30 days"]),
    ],
)
def test_a_range_has_two_ends(text, ends):
    assert [str(each.quantity) for each in find_quantities(text)] == ends


@pytest.mark.parametrize(
    ("one", "sign", "other", "result"),
    [
        ("70万元", 1, "12万元", "82万元"),
        ("$2.4 million", -1, "$350,000", "$2.05 million"),
        ("$0.10", 1, "$0.20", "$0.30"),
        ("€20,000", 1, "10%", "€22,000"),
        ("one year", 1, "six months", "18 months"),
        ("January 31, 2024", 1, "1 month", "February 29, 2024"),
        ("3 May 2024", 1, "2 business days", "7 May 2024"),
        ("5 May 2024", -1, "1 business day", "3 May 2024"),
        ("1 March 2024", -1, "1 February 2024", "29 days"),
        ("2025年3月10日", 1, "30天", "2025年4月9日"),
    ],
)
def test_arithmetic(one, sign, other, result):
    assert str(sole_quantity(one).plus(sole_quantity(other), sign)) == result


@pytest.mark.parametrize(("one", "other"), [("$5", "5元"), ("1 month", "3 days"), ("¥5", "5元")])
def test_unlike_units_have_no_sum(one, other):
    with pytest.raises(Incompatible):
        sole_quantity(one).plus(sole_quantity(other))


@given(st.lists(st.sampled_from([*"$%10.,() 万元十年月日", "five", "days", "May", "2024", "million"])).map("".join))
def test_whatever_is_found_reads_back_the_same(text):
    assert all(sole_quantity(str(each.quantity)).equals(each.quantity) for each in find_quantities(text))
