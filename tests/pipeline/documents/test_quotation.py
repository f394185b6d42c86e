import pytest

from pincite.pipeline.documents.quotation import find_quotation

TEXT = """Interest is 1.5% a month on $250,000, due within 130 days. The Buyer’s
non-exclusive licence is ﬁnal\u037e it can't be sold. The “Café” may not, save in a ﬁre, close. The margin is -2%.
本协议受内华达州法律管辖。"""


@pytest.mark.parametrize(
    ("quotation", "found"),
    [
        ("interest is 1.5 % a month.", "Interest is 1.5% a month"),
        ("The Buyer's non exclusive licence is final; it", "The Buyer’s\nnon-exclusive licence is ﬁnal\u037e it"),
        ('"The "Cafe\u0301" may not"', "The “Café” may not"),
        ("The Café may [...] close", "The “Café” may not, save in a ﬁre, close"),
        ("... due within 130 days…", "due within 130 days"),
        ("内华达州法律", "内华达州法律"),
    ],
)
def test_a_quotation_is_found_however_it_is_typed(quotation, found):
    assert [TEXT[start:end] for start, end in find_quotation(TEXT, quotation)] == [found]


@pytest.mark.parametrize(
    "quotation",
    [
        "Interest is 15% a month",
        "5% a month",
        "Interest is 1.5 a month",
        "on $250",
        "on £250,000",
        "30 days",
        "exclusive licence",
        "it can",
        "The Café may close",
        "close ... The Café",
        "The margin is 2%",
        "?!",
    ],
)
def test_a_changed_word_or_figure_is_not_found(quotation):
    assert not list(find_quotation(TEXT, quotation))


def test_an_ellipsis_does_not_join_distant_clauses():
    assert not list(find_quotation("The Buyer may " + "wait and " * 200 + "terminate.", "The Buyer may ... terminate"))
