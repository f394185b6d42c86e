"""Compare the figures, dates and names in a reader's words with those of their sources."""

import calendar
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from pincite.pipeline.quantities import Quantity, QuantityMatch, find_numbers, find_quantities
from pincite.pipeline.quantities.numbers import ORDINALS, SCALES
from pincite.retrievers.terms import words

NUMBER = "number"  # The unit of a figure that has none.
_BARE = re.compile(
    r"(?<![\w.])(\d{1,3}(?:,\d{3})+|\d{1,15})(\.\d{1,15})?(?:\s((?ai:thousand|[mb]illion|trillion)))?(?!\w|\.\d)"
)
_MONTHS = [name.lower() for name in calendar.month_name]


def number(value: Decimal | int) -> Quantity:
    return Quantity(Decimal(value), NUMBER, "{}")


def figures_in(text: str) -> list[QuantityMatch]:
    """Amounts, periods, dates and bare numbers, in text order. A reader writes a point before decimals."""
    quantities = find_quantities(text, ".")
    bare = []
    for match in _BARE.finditer(_without(text, quantities)):
        scale = SCALES[match[3].lower()] if match[3] else 1
        value = Decimal(match[1].replace(",", "") + (match[2] or "")) * scale
        bare.append(QuantityMatch(Quantity(value, NUMBER, f"{{}} {match[3] or ''}".strip(), scale), *match.span()))
    return sorted([*quantities, *bare], key=lambda each: each.start)


def rounds_to(exact: Decimal, said: Quantity) -> bool:
    """Whether `said` is the exact value to as many digits as it has. "$1,200" is not taken for $1,234."""
    exponent = (said.value / said.scale).normalize().as_tuple().exponent
    return abs(exact - said.value) * 2 <= Decimal(1).scaleb(min(int(exponent), 0)) * said.scale


def is_result(said: Quantity, result: Quantity) -> bool:
    """Whether a figure is a calculation's result: rounded, as a percentage, or with the unit left off either."""
    if "date" in (said.unit, result.unit):
        return said.equals(result)
    if said.unit == result.unit:
        return rounds_to(result.value, said)
    if NUMBER not in (said.unit, result.unit):
        return said.equals(result)
    readings = [result.value, result.value / result.scale, result.value * said.scale]
    readings += [result.value * 100] if said.unit == "%" else [result.value / 100] if result.unit == "%" else []
    return any(rounds_to(each, said) for each in readings)


@dataclass(frozen=True)
class Sources:
    """What a reader's figures may come from. `scales` are those of the tables among them, as in "in millions"."""

    quantities: tuple[Quantity, ...]
    bare: frozenset[Decimal]
    numbers: frozenset[Decimal]
    words: frozenset[str]
    scales: frozenset[int]

    @classmethod
    def of(cls, text: str, scales: Iterable[int] = ()) -> "Sources":
        found, said = find_quantities(text), frozenset(words(text))
        ordinals = {Decimal(n) for n, word in enumerate(ORDINALS, 1) if word in said}
        rest = _without(text, found)
        bare = {*find_numbers(rest), *(each.quantity.value for each in figures_in(rest)), *ordinals}
        digits = map(Decimal, re.findall(r"\d{1,15}", text))
        numbers = frozenset(map(abs, {*bare, *find_numbers(text), *digits}))
        return cls(tuple(e.quantity for e in found), frozenset(map(abs, bare)), numbers, said, frozenset({1, *scales}))

    def hold(self, figure: Quantity) -> bool:
        """A sign is not compared, since "(3,406)" is rightly put as "a loss of 3,406"."""
        if any(map(figure.equals, self.quantities)):
            return True
        if figure.unit == "date":
            return self._hold_parts_of(date.fromordinal(int(figure.value)))
        said = figure.times(Decimal(-1 if figure.value < 0 else 1))
        alike = [abs(each.value) for each in self.quantities if figure.unit in (each.unit, NUMBER)]
        values = {*alike, *(self.numbers if figure.unit == NUMBER else self.bare)}
        if said.value in values:
            return True
        if figure.dimension not in ("money", NUMBER):
            return False
        # A large figure may be restated in another scale, and rounded there.
        scaled = {value * scale for value in values for scale in self.scales}
        if said.scale > 1:
            return any(rounds_to(each, said) for each in scaled)
        return said.value in scaled or any(rounds_to(each / scale, said) for each in scaled for scale in self._asked)

    @property
    def _asked(self) -> set[int]:
        return {SCALES[word] for word in ("thousand", "million", "billion") if {word, f"{word}s"} & self.words}

    def _hold_parts_of(self, day: date) -> bool:
        """ "Each 30 June" and "in 2011" give 30 June 2011, and "the end of 2020" its last day."""
        month = _MONTHS[day.month]
        has_year = not self.numbers.isdisjoint((day.year, day.year % 100))
        has_month = not self.words.isdisjoint((month, month[:3])) or day.month in (1, 12) or day.month in self.numbers
        has_day = day.day in self.numbers or day.day in (1, calendar.monthrange(day.year, day.month)[1])
        return has_year and has_month and has_day


def _without(text: str, found: Iterable[QuantityMatch]) -> str:
    pieces, end = [], 0
    for each in found:
        start = max(each.start, end)
        pieces += [text[end:start], "\0" * (each.end - start)]
        end = max(end, each.end)
    return "".join([*pieces, text[end:]])
