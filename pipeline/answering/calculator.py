"""Work out the reader's expressions, such as "3 May 2024 + 14 days", in decimals and with their units."""

import ast
import calendar
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Decimal
from functools import cmp_to_key

from pincite.pipeline.answering.figures import NUMBER, figures_in, number
from pincite.pipeline.quantities import Incompatible, Quantity
from pincite.pipeline.quantities.numbers import SCALES
from pincite.pipeline.quantities.rates import periods

_LONGEST = 400  # Characters.
_HIGHEST_POWER = 1_200  # A hundred years of monthly interest.
_OPERATORS = {"×": "*", "÷": "/", "−": "-", "–": "-", "^": "**"}
# Set apart from the figures, so that neither is read as a part of one.
_MINUS_OR_SLASH = re.compile(r"\d{4}-\d\d-\d\d|\b\d\d?/\d\d?/\d{4}|(?P<operator>[-−–](?![a-z]{3,}\b(?!\())|/)")
_WORD = re.compile(r"\b[^\W\d]+\b(?!\()")
# Each would change its operand, so it cannot be passed over as a label.
_NO_LABELS = {*SCALES, "bp", "bps", "basis", "cent", "cents", "pence", "negative", "minus", "squared", "cubed", "sqrt"}
_NO_LABELS |= {"half", "twice", "double", "doubled", "triple", "tripled"}
_MONTHS = {*calendar.month_name, *calendar.month_abbr}
_CONSTANTS = {
    NUMBER: {*range(13), 24, 30, 52, 60, 100, 360, 365, 366, 10**3, 10**6, 10**9},
    "%": {0, 100},
    "day": {0, 1, 7, 360, 365, 366},
    "business day": {1},
    "hour": {1, 24},
    "week": {1, 52},
    "month": {1, 12},
    "year": {1},
}


@dataclass(frozen=True)
class Calculation:
    expression: str
    result: Quantity
    operands: tuple[Quantity, ...]

    @property
    def rounded(self) -> Quantity:
        """To the cent, or else to four places. A figure in millions keeps as many."""
        places = 2 if self.result.is_money and self.result.scale == 1 else 4
        return _rounded(self.result, places, ROUND_HALF_UP)

    def __str__(self) -> str:
        holidays = " (holidays are not counted)" if any(q.unit == "business day" for q in self.operands) else ""
        return f"{self.expression} = {self.rounded}{holidays}"


def is_constant(operand: Quantity) -> bool:
    """Whether anyone knows it without the documents, like the 12 months of a year."""
    return operand.value in _CONSTANTS.get(operand.unit, {0})


def calculate(expression: str) -> Calculation:
    """Raises Incompatible where it is no expression, or its units clash."""
    expression = " ".join(expression.split())
    malformed = Incompatible(f'"{expression[:_LONGEST]}" is not an expression on figures and dates')
    if len(expression) > _LONGEST:
        raise malformed
    operands, code, end, labels = dict[str, Quantity](), "", 0, ""
    spaced = _MINUS_OR_SLASH.sub(lambda match: f" {match[0]} " if match["operator"] else match[0], expression)
    figures = figures_in(spaced)
    dates = [spaced[start:stop] for figure, start, stop in figures if figure.unit == "date"]
    for match in _MINUS_OR_SLASH.finditer(expression):
        if not match["operator"] and match[0] not in dates:
            raise Incompatible(f'"{match[0]}" is not one date; write its month in words')
    for figure in figures:
        name = f"_{len(operands)}"
        operands[name] = figure.quantity
        between, end = spaced[end : figure.start], figure.end
        code, labels = f"{code}{_symbols(between)} {name} ", f"{labels} {between}"
    try:
        tree = ast.parse((code + _symbols(spaced[end:])).strip(), mode="eval").body
        _require_one_reading(tree, operands, periods(f"{labels} {spaced[end:]}"))
        calculation = Calculation(expression, _value(tree, operands), tuple(operands.values()))
        str(calculation)  # A result that is too large to print fails here.
    except (SyntaxError, ValueError, TypeError, KeyError, ArithmeticError, RecursionError):
        raise malformed from None
    return calculation


def _symbols(between: str) -> str:
    """Operators and functions. Other words, as in "350 articles", only label an operand."""
    between = re.sub(r"\b(?:x|of)\b", "*", between.translate(str.maketrans(_OPERATORS)))
    for word in _WORD.findall(between):
        if word in _MONTHS or word.lower() in _NO_LABELS:
            raise Incompatible(f'"{word}" is not understood here; use plain figures, full dates and operators')
    return _WORD.sub("", between)


def _require_one_reading(tree: ast.expr, operands: dict[str, Quantity], rates: set[str]) -> None:
    """`rates` are the periods that its labels name, as in "$10 per day"."""
    per, counted = set(rates), set[str]()
    for node in (each for each in ast.walk(tree) if isinstance(each, ast.BinOp)):
        left, right = _value(node.left, operands), _value(node.right, operands)
        if isinstance(node.op, ast.Mult) and {left.dimension, right.dimension} & {"money", "%"}:
            counted.update(each.unit for each in (left, right) if each.dimension == "time")
        elif isinstance(node.op, ast.Div) and right.dimension == "time" != left.dimension:
            per.add(right.unit)
        elif isinstance(node.op, ast.Add | ast.Sub) and isinstance(node.right, ast.Name):
            # "1 + 4%" is a factor, but "200 + 4%" may be 208 or 204%, and "4% + 1" may be 5% or 104%.
            is_grown = (left.unit, right.unit) == (NUMBER, "%") and abs(left.value) >= 2
            if is_grown or ((left.unit, right.unit) == ("%", NUMBER) and right.value == 1):
                raise Incompatible(
                    f'{left} and {right} can be added in two ways; write as "200 * (1 + 4%)" or "3% + 4%"'
                )
    per, counted = ({unit.removeprefix("business ") for unit in each} for each in (per, counted))
    # A bare number may be what converts one period to the other.
    if per - counted and counted - per and all(each.unit != NUMBER for each in operands.values()):
        raise Incompatible(f"a rate per {min(per - counted)} is multiplied by {min(counted - per)}s; use one unit")


def _value(node: ast.expr, operands: dict[str, Quantity]) -> Quantity:
    match node:
        case ast.Name(name):
            return operands[name]
        case ast.UnaryOp(ast.USub(), operand):
            return _product(_value(operand, operands), number(-1))
        case ast.BinOp(left, operator, right):
            return _ARITHMETIC[type(operator)](_value(left, operands), _value(right, operands))
        case ast.Call(ast.Name(name), arguments, []):
            return _BY_NAME[name](*(_value(each, operands) for each in arguments))
    raise SyntaxError


def _sum(one: Quantity, other: Quantity, sign: int = 1) -> Quantity:
    """A bare number takes the other's unit and scale, as the cells of a table do."""
    if one.unit == NUMBER and other.unit == "%":
        return number(one.value + sign * other.value / 100)
    if one.unit == NUMBER and other.unit not in (NUMBER, "date"):
        one = _like(other, one)
    elif other.unit == NUMBER and one.unit not in (NUMBER, "date"):
        other = _like(one, other)
    return one.plus(other, sign)


def _like(figure: Quantity, bare: Quantity) -> Quantity:
    """Beside "$2 million", 3 is in millions. 500,000 is nearer to it as it stands, so its scale is in doubt."""
    scale = figure.scale if bare.scale == 1 else 1
    if scale > 1 and figure.value and bare.value**2 * scale > figure.value**2:
        raise Incompatible(f"{bare} needs its unit beside {figure}")
    return replace(figure, value=bare.value * scale)


def _product(one: Quantity, other: Quantity) -> Quantity:
    """A rate times a period, as in "$900 * 4 months" or "1.5% * 3 months", counts the periods."""
    if {one.unit, other.unit} == {"%", NUMBER}:
        percent = one.value * other.value  # "1.5% * 12" is 18%, but "200 * 5%" is 10 rather than 1000%.
        return (
            replace(one if one.unit == "%" else other, value=percent) if abs(percent) <= 100 else number(percent / 100)
        )
    order = ("money", "%", "time", NUMBER, "date")
    amount, factor = sorted((one, other), key=lambda each: order.index(each.dimension))
    if factor.dimension in ("money", "date") or amount.dimension == factor.dimension == "time":
        raise Incompatible(f"{one} and {other} cannot be multiplied")
    return amount.times(_plain(factor))


def _quotient(one: Quantity, other: Quantity) -> Quantity:
    (mine, unit), (theirs, their_unit) = one.in_smallest_unit(), other.in_smallest_unit()
    if unit == their_unit != "date":
        return number(mine / theirs)
    is_rate = one.dimension in ("money", "%", NUMBER) and other.dimension == "time"
    if unit == "date" or not (is_rate or their_unit in (NUMBER, "%") or unit == NUMBER):
        raise Incompatible(f"{one} cannot be divided by {other}")
    return replace(one, value=one.value / _plain(other))


def _power(base: Quantity, exponent: Quantity) -> Quantity:
    if base.unit not in (NUMBER, "%") or abs(exponent.value) > _HIGHEST_POWER:
        raise Incompatible(f"{base} cannot be raised to the power of {exponent}")
    return number(_plain(base) ** _plain(exponent))


def _months(first: Quantity, last: Quantity) -> Quantity:
    """Whole calendar months from one date to another."""
    if not first.unit == last.unit == "date" or last.value < first.value:
        raise Incompatible("months takes an earlier and a later date")
    start, end = (date.fromordinal(int(each.value)) for each in (first, last))
    months = Quantity(Decimal((end.year - start.year) * 12 + end.month - start.month), "month", "{} month{s}")
    return replace(months, value=months.value - (first.plus(months).value > last.value))


def _rounded(figure: Quantity, places: int, rounding: str) -> Quantity:
    """As it is written: "$1.26 million" to one place is "$1.3 million"."""
    written = (figure.value / figure.scale).quantize(Decimal(1).scaleb(-places), rounding)
    return replace(figure, value=written * figure.scale)


def _in_order(figures: Sequence[Quantity]) -> list[Quantity]:
    def compared(one: Quantity, other: Quantity) -> int:
        if (one.unit == "date") != (other.unit == "date") or (one.unit == "%") != (other.unit == "%"):
            raise Incompatible(f"{one} and {other} cannot be compared")
        return int(_sum(one, other, -1).value.compare(0))

    return sorted(figures, key=cmp_to_key(compared))


def _plain(figure: Quantity) -> Decimal:
    return figure.value / 100 if figure.unit == "%" else figure.value


_ARITHMETIC: dict[type, Callable[[Quantity, Quantity], Quantity]] = {
    ast.Add: _sum,
    ast.Sub: lambda one, other: _sum(one, other, -1),
    ast.Mult: _product,
    ast.Div: _quotient,
    ast.Pow: _power,
}
# The reader is shown these keys.
FUNCTIONS: dict[str, Callable[..., Quantity]] = {
    "min": lambda first, *rest: _in_order([first, *rest])[0],
    "max": lambda first, *rest: _in_order([first, *rest])[-1],
    "abs": lambda figure: replace(figure, value=abs(figure.value)),
    "round": lambda figure, places=None: _rounded(figure, int(places.value) if places else 0, ROUND_HALF_UP),
    "floor": lambda figure: _rounded(figure, 0, ROUND_FLOOR),
    "ceil": lambda figure: _rounded(figure, 0, ROUND_CEILING),
    "count": lambda *figures: number(len(figures)),
    "months(from, to)": _months,
}
_BY_NAME = {shown.partition("(")[0]: function for shown, function in FUNCTIONS.items()}
