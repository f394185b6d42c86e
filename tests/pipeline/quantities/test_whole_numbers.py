"""A number is read whole or not at all."""

import random
from decimal import Decimal

import pytest
from babel import Locale, localedata
from babel.numbers import format_currency, format_percent, get_group_symbol

from pincite.pipeline.documents.document import Document
from pincite.pipeline.documents.source_map import SourceMap
from pincite.pipeline.quantities import find_numbers, find_quantities, plain_figures, sole_quantity, unread_numbers


def read(text, mark=None):
    return [f"{each.quantity.value.normalize():f} {each.quantity.unit}" for each in find_quantities(text, mark)]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("EUR 1\u00a0250\u00a0000", "1250000 EUR"),
        ("EUR 1\u2009250\u2009000", "1250000 EUR"),
        ("EUR 1 250 500", "1250500 EUR"),
        ("250 000 EUR", "250000 EUR"),
        ("$50 000", "50000 USD"),
        ("€1.250,50", "1250.5 EUR"),
        ("500,- EUR", "500 EUR"),
        ("0,075%", "0.075 %"),
        ("5.125%", "5.125 %"),
        ("$1.125 per share", "1.125 USD"),
        ("$2.125 million", "2125000 USD"),
        ("USD 1'250'000", "1250000 USD"),
        ("USD 2 crore", "20000000 USD"),
        ("Rupees Two Crore Fifty Lakh", "25000000 INR"),
        ("EUR 2,5 Mio.", "2500000 EUR"),
        ("£2 thousand million", "2000000000 GBP"),
        ("Rs. 5,00,000/-", "500000 INR"),
        ("CHF 5,000", "5000 CHF"),
        ("5,000 pounds sterling", "5000 GBP"),
        ("5,000 Swiss francs", "5000 CHF"),
        ("CAD $500", "500 CAD"),
        ("$500 Canadian dollars", "500 CAD"),
        ("NZ$500", "500 NZD"),
        ("TRY 1,500", "1500 TRY"),
        ("1½%", "1.5 %"),
        ("2 1/2 years", "2.5 year"),
        ("1/2 of 1%", "0.5 %"),
        ("two point two five percent", "2.25 %"),
        ("five dollars and fifty cents ($5.50)", "5.5 USD"),
        ("$.05", "0.05 USD"),
        ("30 clear days", "30 day"),
        ("-$3,406", "-3406 USD"),
        ("a loss of −3.406,50 €", "-3406.5 EUR"),
        ("$(3,406)", "-3406 USD"),
        ("$(3.4) million", "-3400000 USD"),
        ("($3,406)", "-3406 USD"),
        ("Net loss | ($3,406) | $12 | (5.2)%", "-3406 USD; 12 USD; -5.2 %"),
        ("Net loss ($3,406) ($2,100)", "-3406 USD; -2100 USD"),
        ("five dollars ($5)", "5 USD"),
        ("five thousand pounds\n(£5,000)\n", "5000 GBP"),
        ("the deposit ($500) is due", "500 USD"),
        ("€100 ($110)", "100 EUR; 110 USD"),
        ("Fee - $500", "500 USD"),
        ("$5-$10", "5 USD; 10 USD"),
        ("+/-5%", "5 %"),
        ("-30 days", "30 day"),
        ("in 2024 USD 500 was paid", "500 USD"),
        ("in 2024 $500 was paid", "500 USD"),
        ("100 EUR 200 EUR", "100 EUR; 200 EUR"),
        ("EUR 100 EUR 200", "100 EUR; 200 EUR"),
        ("Year 1 100%", "100 %"),
        ("Tier 2 500 EUR", "500 EUR"),
        ("Year 1 250,000 EUR", "250000 EUR"),
        ("Section 5.2\u00a0180 days", "180 day"),
    ],
)
def test_a_number_is_read_whole_and_prints_as_it_reads(text, values):
    assert read(text) == values.split("; ")
    assert all(sole_quantity(str(each.quantity)).equals(each.quantity) for each in find_quantities(text))


@pytest.mark.parametrize(
    "text",
    [
        *("EUR 250.000", "$250.000", "1,250%", "$5,00", "$1,25,0", "$1, 250,000", "EUR 250\n000", "250\n000 EUR"),
        *("$ 100 200 300", "USD 2 crore 50 lakh", "$1e6", "Z$500", "ALL 50 STATES", "12.10 ALL WARRANTIES"),
        *("5,000 pounds of steel", "$" + "9" * 40, "the first (2nd) day of March 2026"),
    ],
)
def test_no_value_is_better_than_a_part_or_a_guess(text):
    assert read(text) == []


@pytest.mark.parametrize(
    ("elsewhere", "said", "values"),
    [
        ("The fee is EUR 1.250,50.", "EUR 250.000", ["250000 EUR"]),
        ("Interest is 1,5%.", "EUR 250.000", ["250000 EUR"]),
        ("The fee is EUR 1.250,50.", "1,125%", ["1.125 %"]),
        ("The fee is EUR 1,250.50.", "EUR 1.250", ["1.25 EUR"]),
        ("The fee is KWD 1,250.500.", "KWD 250.000", ["250 KWD"]),
        ("The fee is EUR 1,250.50.", "EUR 250.000", []),
        ("Section 1.5 sets 2.5%.", "EUR 250.000", []),
        ("EUR 1.250,50 or $1,250.50.", "EUR 250.125", []),
        ("USD 7,500, USD 9,000 and a mistyped USD 5,00.", "USD 1,250", ["1250 USD"]),
    ],
)
def test_a_documents_own_convention_decides(elsewhere, said, values):
    document = Document("a.txt", f"{elsewhere} The cap is {said}.", SourceMap())
    assert read(said, document.decimal_mark) == values
    assert read(plain_figures(said, document.decimal_mark)) == values


def test_numbers_without_a_unit_are_whole_too():
    assert find_numbers("1'250'000 shares under Section 2.101") == {1_250_000, Decimal("2.101")}
    assert find_numbers("EUR 250.000") == set()
    assert unread_numbers("EUR 250.000 under 5.2.1, or $5") == {"250.000", "5.2.1"}
    assert find_numbers("EUR 250.000", ",") == {250_000}


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("the first day of March 2026", "1 March 2026"),
        ("the Twenty-First (21st) day of March, 2026", "21 March 2026"),
        ("$(3,406.5)", "-$3,406.50"),
        ("-1,5%", "-1.5%"),
        ("1,1250 EUR and 2,50 EUR", "1.1250 EUR"),
    ],
)
def test_printing(text, printed):
    assert str(find_quantities(text)[0].quantity) == printed


def test_clear_days_leave_out_both_ends():
    assert str(sole_quantity("1 March 2026").plus(sole_quantity("14 clear days"))) == "16 March 2026"


def test_amounts_of_many_locales_read_back():
    chance = random.Random(28)
    common = "en_US en_GB en_IN en_ZA de_DE de_CH de_AT fr_FR fr_CH es_ES it_IT nl_NL pt_BR pl_PL sv_SE ru_RU zh_CN"
    locales = [*common.split(), *chance.sample(sorted(localedata.locale_identifiers()), 40)]
    for locale in map(Locale.parse, locales):
        pattern = locale.currency_formats["standard"].pattern.replace("¤", "¤¤")
        # Babel takes two apostrophes in its own output for quotation marks, and drops them.
        most_digits = 8 if get_group_symbol(locale) == "'" else 12
        for _ in range(12):
            code = chance.choice(["USD", "EUR", "CHF", "INR", "SEK", "BRL"])
            amount = (
                Decimal(chance.randrange(1, 10 ** chance.randint(2, most_digits)) * chance.choice([1, 1, -1])) / 100
            )
            said = format_currency(amount, code, pattern, locale)
            for text in (f"The price is {said}, net.", " ".join(f"The price is {said}, net.".split())):
                assert read(text) == [f"{amount.normalize():f} {code}"], (locale, text)
            # Without decimals a figure may have two readings, but never a wrong one.
            whole = format_currency(int(amount), code, pattern.replace(".00", ""), locale, currency_digits=False)
            assert read(whole) in ([], [f"{int(amount)} {code}"]), (locale, whole)
            assert read(f"{said}; {whole}")[1:] in ([], [f"{int(amount)} {code}"]), (locale, said, whole)
        rate = Decimal(chance.randrange(1, 9999)) / 100
        assert read(format_percent(rate / 100, "#,##0.##%", locale)) == [f"{rate.normalize():f} %"], locale
