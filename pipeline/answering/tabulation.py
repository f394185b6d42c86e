"""Filter, count, sum, rank and group the values that were read from many contracts."""

import calendar
import operator
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache, reduce

from pincite.pipeline.answering.figures import NUMBER, figures_in
from pincite.pipeline.answering.schema import Column, Condition, Plan
from pincite.pipeline.answering.scope import Scope
from pincite.pipeline.core.answer import Answer
from pincite.pipeline.core.question import LONGEST_QUESTION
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
_MONTH_LENGTHS = [calendar.monthrange(year, month)[1] for year in range(2021, 2025) for month in range(1, 13)]
_PERIOD = "(?:hour|day|week|month|quarter|year|annum)"
_SEVERAL_PERIODS = re.compile(
    rf"(?i)\b(?:per|every) (\w+ {_PERIOD}s)\b|\b((?:semi|bi|half|twice)[- ]?(?:week|month|year|annual)(?:ly)?)\b"
)
_PER_THING = re.compile(rf"(?i)\bper (?!(?:\w+ )?{_PERIOD}s?\b)(\w+)")
_VERDICTS = {"yes": True, "true": True, "no": False, "false": False}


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
        rest = text[: figures[0].start] + text[figures[0].end :]
        return cls(figures[0].quantity, _per(rest) if kind in ("money", "percent") else "")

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
        value, unit = self.quantity.value, self.quantity.unit
        if unit == "month" and value == int(value):
            return [*map(Decimal, _days_in_months(int(value)))]
        return [value * Decimal(str(each)) for each in _DAYS.get(unit, (1, 1))]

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


def _per(said: str) -> str:
    """A rate for each user, or for six months, is on another basis than a flat one for each month."""
    several = {(match[1] or match[2]).lower() for match in _SEVERAL_PERIODS.finditer(said)}
    if not (period := "/".join(sorted(several or periods(said)))):
        return ""
    return " per ".join([*_PER_THING.findall(said.lower()), period])


@cache
def _days_in_months(count: int) -> tuple[int, int]:
    """The fewest and the most."""
    cycles, rest = divmod(count, len(_MONTH_LENGTHS))
    spans = [sum((_MONTH_LENGTHS * 2)[first : first + rest]) for first in range(len(_MONTH_LENGTHS))]
    return cycles * sum(_MONTH_LENGTHS) + min(spans), cycles * sum(_MONTH_LENGTHS) + max(spans)


@dataclass(frozen=True)
class Row:
    """A contract's answers by column. It `counts` if it meets the conditions; None is open, with its `reason`."""

    name: str
    cells: Mapping[str, Answer]
    counts: bool | None = None
    reason: str = ""
    value: Value | None = None


def faults_of(plan: Plan, scope: Scope) -> str:
    """Why code cannot carry the plan out, if it cannot."""
    columns = {column.name: column for column in plan.columns}
    needed = [each.column for each in plan.conditions] + (
        [] if plan.result in ("list", "count") else [plan.result_column]
    )
    if unknown := [name for name in needed if name not in columns]:
        return f'it has no column "{unknown[0]}"'
    if len(columns) < len(plan.columns):
        return "two columns have one name"
    if unknown := scope.unknown(plan.documents):
        return f'no document is named "{unknown[0]}"'
    if not all(0 < len(each.question.strip()) <= LONGEST_QUESTION // 2 for each in plan.columns):
        return "a column's question is empty or too long"
    if not plan.conditions and (plan.result == "count" or plan.result_column not in columns):
        return "with no condition every document would count; give one, or a result_column to list"
    for condition in (each for each in plan.conditions if each.test in _TESTS):
        if (kind := columns[condition.column].type) == "text":
            return f'"{condition.column}" is text, which code cannot compare; ask a yes/no question instead'
        if kind == "yes/no" and (condition.test != "=" or _verdict(condition.value) is None):
            return f'"{condition.column}" is yes/no, so its test is yes or no'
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
    if plan.result in ("list", "count") and plan.conditions:
        return replace(row, counts=True)
    try:
        if (said := _said(row.cells[plan.result_column])) is None or plan.result in ("list", "group"):
            return replace(row, counts=plan.result in ("list", "group"))
        return replace(row, counts=True, value=Value.of(said, columns[plan.result_column].type))
    except Unsettled as doubt:
        return replace(row, reason=str(doubt))


def _said(cell: Answer) -> str | None:
    if cell.status not in ("answered", "not_found"):
        raise Unsettled(cell.reason)
    return cell.answer


def _verdict(said: str) -> bool | None:
    return _VERDICTS.get("".join(words(said)[:1]))


def _meets(cell: Answer, column: Column, condition: Condition) -> bool:
    said, test = _said(cell), condition.test
    if test == "=" and column.type == "yes/no":
        test = "yes" if _verdict(condition.value) else "no"
    if said is None:
        return test in ("no", "not stated")
    verdict = _verdict(said)
    if column.type == "yes/no" and verdict is None:
        raise Unsettled(f'"{said}" is neither yes nor no.')
    if column.type == "yes/no" or (column.type == "text" and test in ("yes", "no") and verdict is not None):
        return verdict == (test in ("yes", "stated"))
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
    kept = ranked if plan.result == "rank" else [each for each in ranked if _may_tie(each[1], ranked[0][1])]
    return "; ".join(f"{name}: {value}" for name, value in kept)


def _may_tie(one: Value, other: Value) -> bool:
    """Neither 30 days nor one month is always the longer, so both are given."""
    try:
        return one.meets("=", other)
    except Unsettled:
        return True
