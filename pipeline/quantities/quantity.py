"""A figure with its unit, and exact arithmetic on it."""

import calendar
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from pincite.pipeline.quantities.currencies import is_currency
from pincite.pipeline.quantities.digits import written

_IN_SMALLER = {"year": ("month", 12), "week": ("day", 7)}


class Incompatible(Exception):
    """Two quantities cannot be added, such as dollars and yuan, or months and days."""


@dataclass(frozen=True)
class Quantity:
    """`unit` is a currency code, "%", a period such as "day", or "date", whose value is its ordinal.

    `form` is how it was written, with "{}" for the figure, which stood for `value / scale`.
    A period of `clear` days counts neither the day that it runs from nor the day that it leads to.
    """

    value: Decimal
    unit: str
    form: str
    scale: int = 1
    clear: bool = False

    def __str__(self) -> str:
        if self.unit == "date":
            day = date.fromordinal(int(self.value))
            return self.form.format(y=day.year, m=day.month, d=day.day, name=calendar.month_name[day.month])
        figure = abs(self.value / self.scale)
        digits = written(figure, is_money=self.is_money and self.scale == 1)
        if self.unit == "%":  # "1,250%" has two readings.
            digits = digits.replace(",", "")
        return ("-" if self.value < 0 else "") + self.form.format(digits, s="" if figure == 1 else "s")

    @property
    def is_money(self) -> bool:
        return is_currency(self.unit)

    @property
    def dimension(self) -> str:
        if self.is_money:
            return "money"
        return self.unit if self.unit in ("%", "date", "number") else "time"

    def equals(self, other: "Quantity") -> bool:
        return self.in_smallest_unit() == other.in_smallest_unit()

    def plus(self, other: "Quantity", sign: int = 1) -> "Quantity":
        """A percentage grows or shrinks an amount, and a period moves a date. Business days skip no holiday."""
        (mine, unit), (theirs, their_unit) = self.in_smallest_unit(), other.in_smallest_unit()
        if self.is_money and their_unit == "%":
            return self.times(1 + sign * theirs / 100)
        if unit == "date" and other.clear:
            theirs += 1
        if unit == "date" and their_unit in ("day", "month") and theirs == int(theirs):
            return Quantity(Decimal(_moved(int(mine), sign * int(theirs), their_unit)), unit, self.form)
        if unit == "date" and their_unit == "business day" and theirs == int(theirs):
            return Quantity(Decimal(_business_days_on(int(mine), sign * int(theirs))), unit, self.form)
        if unit == their_unit == "date" and sign < 0:
            return Quantity(mine - theirs, "day", "{} day{s}")
        if unit != their_unit or unit == "date":
            raise Incompatible(f"{self} and {other} are in different units")
        if self.unit == other.unit:
            return replace(self, value=self.value + sign * other.value)
        return Quantity(mine + sign * theirs, unit, (self if self.unit == unit else other).form)

    def times(self, factor: Decimal) -> "Quantity":
        return replace(self, value=self.value * factor)

    def in_smallest_unit(self) -> tuple[Decimal, str]:
        unit, times = _IN_SMALLER.get(self.unit, (self.unit, 1))
        return self.value * times, unit


class QuantityMatch(NamedTuple):
    """A quantity, and its offsets in the text."""

    quantity: Quantity
    start: int
    end: int


def _business_days_on(ordinal: int, steps: int) -> int:
    day = np.datetime64(date.fromordinal(ordinal))
    moved = np.busday_offset(day, steps, roll="backward" if steps > 0 else "forward")
    return _moved(ordinal, int((moved - day).astype(int)), "day")


def _moved(ordinal: int, steps: int, unit: str) -> int:
    """A month on from 31 January is the last day of February."""
    day = date.fromordinal(ordinal)
    try:
        if unit == "day":
            return (day + timedelta(steps)).toordinal()
        year, month = divmod(day.year * 12 + day.month - 1 + steps, 12)
        return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1])).toordinal()
    except (ValueError, OverflowError):
        raise Incompatible("the result is no date") from None
