"""Typed values. Answers, a rule's bounds and a reviewer's corrections are all read by `typed`."""

import re
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Literal

from pincite.pipeline.quantities import Quantity, find_quantities
from pincite.retrievers.terms import words

Kind = Literal["clause", "yes/no", "choice", "date", "duration", "money", "party", "text"]
DIMENSIONS: dict[Kind, str] = {"date": "date", "duration": "time", "money": "money"}
SAMPLES = {"date": "31 March 2027", "duration": "30 days", "money": "USD 50,000", "yes/no": "yes", "clause": "yes"}
AS_WORDED = "The clause was found, but no single value could be read from it, so its own words are given."
_LAW_OF = re.compile(
    r"(?i:(?:the )?(?:(?:internal|substantive|domestic|local|applicable|governing|federal) )*laws? (?:of|in) (?:the )?"
    r"(?:(?:state|commonwealth|province) of )?|(?:the )?(?:state|commonwealth|province) of )([A-Z].*)"
    r"|(?i:the )?+(?!(?i:applicable|governing|in|of|by|at|under|any|no|such)\b)"
    r"((?:[A-Z]\w+ (?=[A-Z]))??\w+) (?i:(?:state )?laws?)"
)
# A period's least and greatest length in days.
_DAYS = {"day": (1, 1), "business day": (1, 2), "week": (7, 7), "month": (28, 31), "year": (365, 366)}


@dataclass(frozen=True)
class Value:
    """`text` is the plain spelling. Dates are ISO 8601; `amount` and `unit` go with money and durations."""

    type: Kind
    text: str
    amount: str | None = None
    unit: str | None = None

    @property
    def names(self) -> list[str]:
        return self.text.split("; ") if self.type == "party" else [self.text]

    def matches(self, other: "Value") -> bool:
        if self.type in DIMENSIONS:
            return self.compared_with(other) == 0
        return any(words(name) == words(other.text) for name in self.names)

    def compared_with(self, other: "Value") -> int | None:
        """-1, 0 or 1. None where it depends, as between currencies, or three months and 90 days."""
        if self.type == "date":
            if self.text == other.text:
                return 0
            return -1 if self.text < other.text else 1
        mine, theirs = self._range(other), other._range(self)
        if mine is None or theirs is None:
            return None
        if mine[1] < theirs[0] or mine[0] > theirs[1]:
            return -1 if mine[1] < theirs[0] else 1
        return 0 if mine[0] == mine[1] == theirs[0] == theirs[1] else None

    def _range(self, other: "Value") -> tuple[Decimal, Decimal] | None:
        amount = Decimal(self.amount or 0)
        if self.unit == other.unit:
            return amount, amount
        if {self.unit, other.unit} == {"month", "year"}:
            months = amount * 12 if self.unit == "year" else amount
            return months, months
        if self.unit == "hour":
            return amount / 24, amount / 24
        if self.unit not in _DAYS:
            return None
        least, most = _DAYS[self.unit]
        return amount * least, amount * most + (4 if self.unit == "business day" else 0)


def typed(kind: Kind, said: str) -> Value | None:
    """None where the words do not state exactly one value of that kind."""
    said = " ".join(said.split())
    if kind in DIMENSIONS:
        found = [each.quantity for each in find_quantities(said)]
        return _of_quantity(kind, found[0]) if len(found) == 1 and found[0].dimension == DIMENSIONS[kind] else None
    if kind in ("clause", "yes/no"):
        first = (words(said) or [""])[0]
        verdict = {"yes": "Yes", "true": "Yes", "no": "No", "false": "No"}.get(first)
        return Value(kind, verdict) if verdict else None
    if kind == "text" and (law := _LAW_OF.fullmatch(said)):
        said = law[1] or law[2]
    return Value(kind, said) if said else None


def _of_quantity(kind: Kind, quantity: Quantity) -> Value:
    if kind == "date":
        return Value(kind, date.fromordinal(int(quantity.value)).isoformat())
    amount, unit = quantity.value.normalize(), quantity.unit
    if kind == "money":
        figure = f"{amount:,.2f}" if amount.as_tuple().exponent == -1 else f"{amount:,f}"
        return Value(kind, f"{unit} {figure}", f"{amount:f}", unit)
    noun = unit if amount == 1 else f"{unit}s"
    return Value(kind, f"{amount:,f} {noun}", f"{amount:f}", unit)
