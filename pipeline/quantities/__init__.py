"""Amounts, percentages, durations and dates in English and Chinese, and exact arithmetic on them."""

import calendar
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from pincite.pipeline.quantities.numbers import CHINESE, DATE, DIGITS, ENGLISH, SCALES, parse_number

_CURRENCIES = {
    sign: code
    for code, signs in {
        "USD": "$ us$ usd dollar dollars 美元",
        "EUR": "€ eur euro euros 欧元",
        "GBP": "£ gbp 英镑",
        "¥": "¥ ￥",  # Yuan or yen, where the text does not say.
        "CNY": "rmb cny yuan 元 圆 人民币",
        "HKD": "hk$ hkd 港元 港币",
        "CAD": "c$ ca$ cad",
        "AUD": "a$ au$ aud",
        "SGD": "s$ sgd",
        "JPY": "jpy yen 日元 円",
    }.items()
    for sign in signs.split()
}
_PERIODS = {
    "天": "day",
    "日": "day",
    "周": "week",
    "个月": "month",
    "年": "year",
    "小时": "hour",
    "个工作日": "business day",
}
_IN_SMALLER = {"year": ("month", 12), "week": ("day", 7)}
_SIGN = "|".join(map(re.escape, sorted(_CURRENCIES, key=len, reverse=True)))
_QUANTITY = re.compile(
    rf"""(?ix)(?:(?<![a-z])(?P<before>{_SIGN})\s?|(?P<share>百分之))?
    (?:(?P<worded>{ENGLISH})\s+\((?P<repeated>\d[\d,.]*)\)|(?<![\d.,])(?P<number>{DIGITS})|(?P<spelled>{ENGLISH}|{CHINESE}))
    (?:\s?(?P<scale>{"|".join(SCALES)})(?![a-z]))?
    (?:[\s-]?(?:(?P<after>(?![$£¥￥])(?:{_SIGN}))|(?P<percent>[%％]|per\s?cent)|(?P<chinese>{"|".join(_PERIODS)})
      |(?:calendar\s+|(?P<working>business|working)\s+)?(?P<period>hour|day|week|month|year)s?)(?![a-z]))?"""
)
# Beside these a match is only part of a figure, as in "1亿2000万元", "1/3 days", "$50 000" or "CAD $500".
_BEGUN = re.compile(r"(?:[亿万千]|\d/|\b(?!USD)[A-Z]{2}D )$")
_CONTINUED = re.compile(r"(?<=\d)(?:[A-Za-z]| \d{3}\b)|半|(?<=[亿万千])\d")
_RANGE = re.compile(r"\s?[-–—]\s?|\s(?:to|and|or)\s")
_MONTHS = {name[:3]: number for number, name in enumerate("jan feb mar apr may jun jul aug sep oct nov dec".split(), 1)}


class Incompatible(Exception):
    """Two quantities cannot be added, such as dollars and yuan, or months and days."""


@dataclass(frozen=True)
class Quantity:
    """`unit` is a currency code, "%", a period such as "day", or "date", whose value is its ordinal.

    `form` is how it was written, with "{}" for the figure, which stood for `value / scale`.
    """

    value: Decimal
    unit: str
    form: str
    scale: int = 1

    def __str__(self) -> str:
        if self.unit == "date":
            day = date.fromordinal(int(self.value))
            return self.form.format(y=day.year, m=day.month, d=day.day, name=calendar.month_name[day.month])
        figure = (self.value / self.scale).normalize()
        cents = self.is_money and self.scale == 1 and figure.as_tuple().exponent == -1
        return self.form.format(f"{figure:,.2f}" if cents else f"{figure:,f}", s="" if figure == 1 else "s")

    @property
    def is_money(self) -> bool:
        return self.unit in _CURRENCIES.values()

    @property
    def dimension(self) -> str:
        if self.is_money:
            return "money"
        return self.unit if self.unit in ("%", "date", "number") else "time"

    def equals(self, other: "Quantity") -> bool:
        return self._in_smallest_unit() == other._in_smallest_unit()

    def plus(self, other: "Quantity", sign: int = 1) -> "Quantity":
        """A percentage grows or shrinks an amount, and a period moves a date. Business days skip no holiday."""
        (mine, unit), (theirs, their_unit) = self._in_smallest_unit(), other._in_smallest_unit()
        if self.is_money and their_unit == "%":
            return self.times(1 + sign * theirs / 100)
        if unit == "date" and their_unit in ("day", "month") and theirs == int(theirs):
            return Quantity(Decimal(_moved(int(mine), sign * int(theirs), their_unit)), unit, self.form)
        if unit == "date" and their_unit == "business day" and theirs == int(theirs):
            return Quantity(Decimal(_business_days_on(int(mine), sign * int(theirs))), unit, self.form)
        if unit == their_unit == "date" and sign < 0:
            return Quantity(mine - theirs, "day", "{} day{s}")
        if unit != their_unit or unit == "date":
            raise Incompatible(f"{self} and {other} are in different units")
        if self.unit == other.unit:
            return Quantity(self.value + sign * other.value, self.unit, self.form, self.scale)
        return Quantity(mine + sign * theirs, unit, (self if self.unit == unit else other).form)

    def times(self, factor: Decimal) -> "Quantity":
        return Quantity(self.value * factor, self.unit, self.form, self.scale)

    def _in_smallest_unit(self) -> tuple[Decimal, str]:
        unit, times = _IN_SMALLER.get(self.unit, (self.unit, 1))
        return self.value * times, unit


class QuantityMatch(NamedTuple):
    """A quantity, and its offsets in the text."""

    quantity: Quantity
    start: int
    end: int


def find_quantities(text: str) -> list[QuantityMatch]:
    """In text order. Numbers without a unit are skipped, and so are ambiguous dates such as 01/02/2024."""
    masked = DATE.sub(lambda match: "\0" * len(match[0]), text)
    masked = re.sub(r"(?<!\d)(?:19|20)\d\d\s?年", lambda match: "\0" * len(match[0]), masked)
    found: list[QuantityMatch] = []
    matches = list(_QUANTITY.finditer(masked))
    for match, following in zip(matches, [*matches[1:], None], strict=False):
        if found and match.start() < found[-1].end:
            continue
        if following and (ends := _range(match, following)):
            found += ends
            continue
        partial = _CONTINUED.match(masked, match.end()) or _BEGUN.search(
            masked[max(match.start() - 6, 0) : match.start()]
        )
        quantity = None if partial else _quantity(match)
        # "Five Thousand Dollars ($5,000)" says one thing twice.
        if (
            quantity
            and found
            and quantity.equals(found[-1].quantity)
            and text[found[-1].end : match.start()].strip() in ("(", "（")
        ):
            end = match.end() + 1 if text.startswith((")", "）"), match.end()) else match.end()
            found[-1] = QuantityMatch(quantity, found[-1].start, end)
        elif quantity:
            found.append(QuantityMatch(quantity, *match.span()))
    return sorted([*found, *_dates(text)], key=lambda stated: stated.start)


def find_numbers(text: str) -> set[Decimal]:
    """Every number, with a unit or without: 2 and 2,000,000 for "$2 million"."""
    numbers = set[Decimal]()
    for match in _QUANTITY.finditer(text):
        for group in ("repeated", "number", "spelled"):
            if match[group] and (number := parse_number(match[group])) is not None:
                numbers |= {number, number * _scale(match)}
    return numbers


def sole_quantity(text: str) -> Quantity | None:
    found = find_quantities(text)
    return found[0].quantity if len(found) == 1 else None


def _range(low: re.Match[str], high: re.Match[str]) -> list[QuantityMatch]:
    """Both ends of "$1-2 million" or "30 to 60 days", which share a sign, a scale or a unit."""
    joint = low.string[low.end() : high.start()]
    if not (low["number"] and high["number"] and _RANGE.fullmatch(joint)) or low.end() != low.end("number"):
        return []
    said = low.string[: low.start()].lower()
    if joint == " and " and not said.endswith("between "):
        return []
    sign = low["before"] or high["before"] or ""
    rest = high.string[high.end("number") : high.end()]
    ends = [_QUANTITY.fullmatch(f"{sign}{each['number']}{rest}") for each in (low, high)]
    first, second = (end and _quantity(end) for end in ends)
    if not first or not second or first.value >= second.value or (sign and (high["period"] or high["percent"])):
        return []
    numbered = re.search(r"(?:section|clause|paragraph|article|§)\s*$", said[-12:])
    return [] if numbered else [QuantityMatch(first, *low.span()), QuantityMatch(second, *high.span())]


def _scale(match: re.Match[str]) -> int:
    return SCALES.get((match["scale"] or "").lower(), 1)


def _currency(sign: str, text: str) -> str:
    code = _CURRENCIES[sign.lower()]
    if code != "¥":
        return code
    yen = re.search(r"(?i)\b(?:yen|jpy)\b|日元|円", text)
    yuan = re.search(r"(?i)\b(?:rmb|cny|yuan|renminbi)\b|人民币", text)
    if bool(yen) == bool(yuan):
        return code
    return "JPY" if yen else "CNY"


def _quantity(match: re.Match[str]) -> Quantity | None:
    group = next(name for name in ("repeated", "number", "spelled") if match[name])
    number, scale = parse_number(match[group]), _scale(match)
    # "Sixty (90) days" has two readings.
    if number is None or (match["repeated"] and parse_number(match["worded"]) not in (None, number)):
        return None
    if match["percent"] or match["share"]:
        return Quantity(number, "%", "{}%")
    if sign := match["after"] or match["before"]:
        (start, end), currency = match.span(group), _currency(sign, match.string)
        if group == "spelled" and number % 10_000 == 0 and "万" in match[group].replace("萬", "万"):
            return Quantity(number, currency, f"{{}}万{match['after'] or '元'}", 10_000)
        form = f"{match.string[match.start() : start]}{{}}{match.string[end : match.end()]}"
        return Quantity(number * scale, currency, f"{{}} {sign}" if group == "repeated" else form, scale)
    if match["chinese"]:
        return Quantity(number, _PERIODS[match["chinese"]], "{}" + match["chinese"])
    if period := match["period"]:
        unit = f"business {period.lower()}" if match["working"] else period.lower()
        return Quantity(number * scale, unit, f"{{}} {unit}{{s}}")
    return None


def _dates(text: str) -> Iterator[QuantityMatch]:
    for match in DATE.finditer(text):
        numbers = [int(digits) for digits in re.findall(r"\d+", match[0])]
        month = next((number for name, number in _MONTHS.items() if name in match[0].lower()), None)
        if month and len(numbers) == 2:
            parts = (numbers[1], month, numbers[0])
            form = "{d} {name} {y}" if match[0][0].isdigit() else "{name} {d}, {y}"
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
