"""Work out the reader's expression, such as "3 May 2024 + 14 days", from operands that can be traced."""

import ast
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cmp_to_key
from itertools import product

from pincite.pipeline.quantities import Incompatible, Quantity, find_numbers, find_quantities
from pincite.pipeline.quantities.numbers import DIGITS, parse_number

CUT_OFF = "…"  # Stands for an expression that the reader did not finish.
_NUMBER = "number"  # The unit of a bare one.
_OPERATORS = str.maketrans("×÷−–", "*/--")
_LONGEST = 300  # Characters.


@dataclass(frozen=True)
class Calculation:
    result: Quantity
    working: str
    operands: tuple[Quantity, ...]


def calculate(expression: str, sources: str) -> Calculation:
    """Raises Incompatible where it is no expression, the units clash, or an operand is not in `sources`."""
    if expression == CUT_OFF:
        raise Incompatible("the reader did not finish its calculation")
    expression = expression.partition("=")[0].strip().rstrip(".")
    operands: dict[str, Quantity] = {}
    stated = [each.quantity for each in find_quantities(sources)]
    numbers = find_numbers(sources)

    def named(operand: Quantity) -> str:
        traced = operand.value in numbers if operand.unit == _NUMBER else any(map(operand.equals, stated))
        if not traced:
            raise Incompatible(f"{operand} stands neither in the cited sentences nor in the question")
        name = "q" * (len(operands) + 1)  # Letters only, since a digit would be taken for another number.
        operands[name] = operand
        return f" {name} "

    def bare(match: re.Match[str]) -> str:
        if (number := parse_number(match[0])) is None:
            raise Incompatible(f"{match[0]} has two readings")
        return named(Quantity(number, _NUMBER, "{}"))

    code = expression[:_LONGEST]
    for each in reversed(find_quantities(code)):
        code = code[: each.start] + named(each.quantity) + code[each.end :]
    code = re.sub(r"\b(?:x|of)\b", "*", re.sub(DIGITS, bare, code).translate(_OPERATORS))
    try:
        tree = ast.parse(code.strip(), mode="eval").body
        if len(operands) < 2 or len(expression) > _LONGEST:
            raise SyntaxError
        result = _value(tree, operands)
    except (SyntaxError, ValueError, KeyError, ArithmeticError):
        raise Incompatible(f'"{expression}" is not an expression on figures and dates') from None
    if result.value < 0:
        raise Incompatible("the result would be negative")
    result = replace(result, value=round(result.value, 2 if result.is_money else 4))
    holidays = " (holidays are not counted)" if any(q.unit == "business day" for q in operands.values()) else ""
    return Calculation(result, f"{expression} = {result}{holidays}", tuple(operands.values()))


def counted_to(answer: str, sources: str) -> list[str]:
    """A reader often counts to a date in its head. This is its expression, if just one of the sources' leads there."""
    said, stated = ([each.quantity for each in find_quantities(text)] for text in (answer, sources))
    new = [each for each in said if each.unit == "date" and not any(map(each.equals, stated))]
    starts, periods = ([each for each in stated if each.dimension == kind] for kind in ("date", "time"))
    leading = {}
    for start, period, sign in product(starts if len(new) == 1 else (), periods, (1, -1)):
        with suppress(Incompatible, ValueError, OverflowError):
            if start.plus(period, sign).equals(new[0]):
                leading[start.value] = f"{start} {'+' if sign > 0 else '-'} {period}"
    return list(leading.values()) if len(leading) == 1 else []


def unused_figure(worked: Sequence[Calculation], question: str) -> Quantity | None:
    """A figure of the question that was not used, though it could have stood in place of one that was."""
    used = [operand for calculation in worked for operand in calculation.operands]
    given = [each.quantity for each in find_quantities(question)]
    unused = (each for each in given if not any(map(each.equals, used)))
    return next((each for each in unused if each.dimension in {operand.dimension for operand in used}), None)


def _value(node: ast.expr, operands: dict[str, Quantity]) -> Quantity:
    match node:
        case ast.Name(name):
            return operands[name]
        case ast.BinOp(left, ast.Add() | ast.Sub() as sign, right):
            return _value(left, operands).plus(_value(right, operands), 1 if isinstance(sign, ast.Add) else -1)
        case ast.BinOp(left, ast.Mult(), right):
            return _product(_value(left, operands), _value(right, operands))
        case ast.BinOp(left, ast.Div(), right):
            return _quotient(_value(left, operands), _value(right, operands))
        case ast.Call(ast.Name("max" | "min" as name), arguments, []):
            order = cmp_to_key(_compared)
            values = [_value(each, operands) for each in arguments]
            if len({each.dimension for each in values}) == 1:
                return max(values, key=order) if name == "max" else min(values, key=order)
    raise SyntaxError


def _compared(one: Quantity, other: Quantity) -> int:
    return int(one.plus(other, -1).value.compare(0))


def _product(one: Quantity, other: Quantity) -> Quantity:
    """A rate times a period, as in "$900 * 4 months", counts the periods."""
    order = ("money", "time", _NUMBER, "%", "date")
    amount, factor = sorted((one, other), key=lambda each: order.index(each.dimension))
    if factor.dimension in ("money", "date") or amount.dimension == factor.dimension == "time":
        raise Incompatible(f"{one} and {other} cannot be multiplied")
    return amount.times(factor.value / 100 if factor.unit == "%" else factor.value)


def _quotient(one: Quantity, other: Quantity) -> Quantity:
    if one.unit == other.unit != "date":
        return Quantity(one.value / other.value, _NUMBER, "{}")
    if one.unit == "date" or not (other.unit == _NUMBER or (one.is_money and other.dimension == "time")):
        raise Incompatible(f"{one} cannot be divided by {other}")
    return one.times(Decimal(1) / other.value)
