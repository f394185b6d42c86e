"""Filter, count, sum, rank and group the values that were read from many contracts."""

import operator
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import reduce

from pincite.pipeline.answering.figures import NUMBER, figures_in
from pincite.pipeline.answering.schema import Column, Condition, Plan
from pincite.pipeline.core.answer import Answer
from pincite.pipeline.quantities import Quantity
from pincite.pipeline.quantities.rates import periods
from pincite.retrievers.terms import words

_DIMENSIONS = {"number": NUMBER, "money": "money", "percent": "%", "period": "time", "date": "date"}
_TESTS: dict[str, Callable[[Decimal, Decimal], bool]] = {
    "=": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
# The fewest and the most days that one of each may take.
_DAYS = {"hour": ("0.0416", "0.0417"), "day": (1, 1), "business day": (1, "1.7"), "week": (7, 7), "month": (28, 31)}
_DAYS |= {"year": (365, 366)}


class Unsettled(Exception):
    """Why a contract can be neither counted nor left out."""


@dataclass(frozen=True)
class Value:
    """`per` is the period that an amount is for, if any."""

    quantity: Quantity
    per: str = ""

    @classmethod
    def of(cls, text: str, kind: str) -> "Value":
        figures = [each for each in figures_in(text) if each.quantity.dimension == _DIMENSIONS.get(kind)]
        if len({(each.quantity.value, each.quantity.unit) for each in figures}) != 1:
            raise Unsettled(f'"{text}" is not one {kind} value.')
        per = periods(text[: figures[0].start] + text[figures[0].end :]) if kind in ("money", "percent") else set()
        return cls(figures[0].quantity, "/".join(sorted(per)))

    @property
    def basis(self) -> tuple[str, str]:
        """Values are added or ranked only on the same basis: one currency, and one period."""
        return "time" if self.quantity.dimension == "time" else self.quantity.unit, self.per

    @property
    def size(self) -> Decimal:
        quantity = self.quantity
        if quantity.unit in ("month", "year"):
            return quantity.value * (12 if quantity.unit == "year" else 1) * Decimal("30.4375")
        return sum(self._bounds, Decimal()) / 2

    @property
    def _bounds(self) -> list[Decimal]:
        return [self.quantity.value * Decimal(str(each)) for each in _DAYS.get(self.quantity.unit, (1, 1))]

    def meets(self, test: str, limit: "Value") -> bool:
        """Two months may or may not be 60 days, and such a case is left open."""
        if self.basis != limit.basis:
            raise Unsettled(f"{self} cannot be compared with {limit}.")
        units = {self.quantity.unit, limit.quantity.unit}
        if len(units) == 1 or units == {"month", "year"}:
            return _TESTS[test](self.size, limit.size)
        (least, most), (low, high) = self._bounds, limit._bounds
        outcomes = {_TESTS[test](least, high), _TESTS[test](most, low)}
        if len(outcomes) > 1 or (test == "=" and least <= high and low <= most and (least, most) != (low, high)):
            raise Unsettled(f"Whether {self} is {test} {limit} depends on the calendar.")
        return outcomes.pop()

    def __str__(self) -> str:
        return f"{self.quantity} per {self.per}" if self.per else str(self.quantity)


@dataclass(frozen=True)
class Row:
    """A contract's answers by column. It `counts` if it meets the conditions; None is open, with its `reason`."""

    name: str
    cells: Mapping[str, Answer]
    counts: bool | None = None
    reason: str = ""
    value: Value | None = None


def faults_of(plan: Plan) -> str:
    """Why code cannot carry the plan out, if it cannot."""
    columns = {column.name: column for column in plan.columns}
    needed = [each.column for each in plan.conditions] + (
        [] if plan.result in ("list", "count") else [plan.result_column]
    )
    if unknown := [name for name in needed if name not in columns]:
        return f'it has no column "{unknown[0]}"'
    if len(columns) < len(plan.columns):
        return "two columns have one name"
    for condition in (each for each in plan.conditions if each.test in _TESTS):
        if (kind := columns[condition.column].type) == "text":
            return f'"{condition.column}" is text, which code cannot compare; ask a yes/no question instead'
        if kind != "yes/no" and not any(f.quantity.dimension == _DIMENSIONS[kind] for f in figures_in(condition.value)):
            return f'"{condition.value}" is no {kind} value with its unit'
    if plan.result not in ("list", "count", "group") and columns[plan.result_column].type not in _DIMENSIONS:
        return f'"{plan.result_column}" holds no figures'
    if plan.result in ("sum", "average") and columns[plan.result_column].type == "date":
        return "dates cannot be added"
    return ""


def judged(row: Row, plan: Plan) -> Row:
    """One failed condition leaves a contract out, even if another is open."""
    columns, doubts = {column.name: column for column in plan.columns}, []
    for condition in plan.conditions:
        try:
            if not _meets(row.cells[condition.column], columns[condition.column], condition):
                return replace(row, counts=False)
        except Unsettled as doubt:
            doubts.append(str(doubt))
    if doubts:
        return replace(row, reason=doubts[0])
    if plan.result in ("list", "count"):
        return replace(row, counts=True)
    try:
        if (said := _said(row.cells[plan.result_column])) is None or plan.result == "group":
            return replace(row, counts=plan.result == "group")
        return replace(row, counts=True, value=Value.of(said, columns[plan.result_column].type))
    except Unsettled as doubt:
        return replace(row, reason=str(doubt))


def _said(cell: Answer) -> str | None:
    if cell.status not in ("answered", "not_found"):
        raise Unsettled(cell.reason)
    return cell.answer


def _meets(cell: Answer, column: Column, condition: Condition) -> bool:
    said, test = _said(cell), condition.test
    if test == "=" and column.type == "yes/no":
        test = "yes" if words(condition.value)[:1] in (["yes"], ["true"]) else "no"
    if said is None:
        return test in ("no", "not stated")
    if column.type == "yes/no":
        if (verdict := words(said)[:1]) not in (["yes"], ["no"]):
            raise Unsettled(f'"{said}" is neither yes nor no.')
        return (verdict == ["yes"]) == (test in ("yes", "stated"))
    if test not in _TESTS:
        return test in ("yes", "stated")
    return Value.of(said, column.type).meets(test, Value.of(condition.value, column.type))


def result_of(rows: Sequence[Row], plan: Plan) -> str:
    """The answer, from the rows that count."""
    if plan.result == "count":
        return f"{len(rows):,}"
    if not rows:
        return "None of them"
    if plan.result == "list":
        shown = plan.result_column in rows[0].cells and not plan.conditions
        return "; ".join(f"{r.name}: {_cell(r, plan)}" if shown else r.name for r in rows)
    if plan.result == "group":
        groups = defaultdict[str, list[Row]](list)
        for row in rows:
            groups[_cell(row, plan).casefold()].append(row)
        largest_first = sorted(groups.values(), key=len, reverse=True)
        return "; ".join(f"{_cell(group[0], plan)}: {', '.join(r.name for r in group)}" for group in largest_first)
    bases = defaultdict[object, list[tuple[str, Value]]](list)
    for name, value in ((row.name, row.value) for row in rows if row.value):
        is_added = plan.result in ("sum", "average")
        bases[(value.quantity.unit, value.per) if is_added else value.basis].append((name, value))
    return "; and apart from that, ".join(_figure(values, plan) for values in bases.values())


def _cell(row: Row, plan: Plan) -> str:
    return (row.cells[plan.result_column].answer or "not stated").strip(" .")


def _figure(values: Sequence[tuple[str, Value]], plan: Plan) -> str:
    if plan.result in ("sum", "average"):
        total = reduce(Quantity.plus, (value.quantity for _, value in values))
        share = round(total.value / len(values), 2) if plan.result == "average" else total.value
        return str(Value(replace(total, value=share), values[0][1].per))
    ranked = sorted(values, key=lambda each: each[1].size, reverse=plan.result != "lowest")
    kept = ranked if plan.result == "rank" else [each for each in ranked if each[1].size == ranked[0][1].size]
    return "; ".join(f"{name}: {value}" for name, value in kept)
