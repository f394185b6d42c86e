"""Dates as quantities."""

import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal

from pincite.pipeline.quantities.numbers import DATE, DAY_IN_WORDS, DAYS_OF_A_MONTH
from pincite.pipeline.quantities.quantity import Quantity, QuantityMatch

_MONTHS = {name[:3]: number for number, name in enumerate("jan feb mar apr may jun jul aug sep oct nov dec".split(), 1)}


def find_dates(text: str) -> Iterator[QuantityMatch]:
    """Those with two readings, such as 01/02/2024, are skipped."""
    for match in DATE.finditer(text):
        numbers = [int(digits) for digits in re.findall(r"\d+", match[0])]
        month = next((number for name, number in _MONTHS.items() if name in match[0].lower()), None)
        if worded := re.search(DAY_IN_WORDS, match[0], re.IGNORECASE):
            day = DAYS_OF_A_MONTH.get("-".join(re.findall("[a-z]+", worded[0].lower())), 0)
            numbers = [*dict.fromkeys([day, *numbers[:-1]]), numbers[-1]]  # "first (1st)" gives the day twice.
        if month and len(numbers) == 2:
            parts = (numbers[1], month, numbers[0])
            form = "{name} {d}, {y}" if match[0][:3].lower() in _MONTHS else "{d} {name} {y}"
        elif month:
            continue
        elif len(numbers) == 3 and numbers[0] > 31:
            parts = (numbers[0], numbers[1], numbers[2])
            form = "{y}年{m}月{d}日" if "年" in match[0] else "{y}-{m:02}-{d:02}"
        elif len(numbers) == 3 and (max(numbers[:2]) > 12 or numbers[0] == numbers[1]):
            parts = (numbers[2], min(numbers[:2]), max(numbers[:2]))
            form = "{d} {name} {y}"
        else:
            continue
        try:
            yield QuantityMatch(Quantity(Decimal(date(*parts).toordinal()), "date", form), *match.span())
        except ValueError:
            continue
