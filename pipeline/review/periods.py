"""The periods that a term clause states, and the grammar around each: a notice, a count, a starting point."""

import re
from decimal import Decimal

from pincite.pipeline.quantities import Quantity, QuantityMatch, find_quantities
from pincite.pipeline.quantities.discrepancies import find_discrepancies
from pincite.pipeline.quantities.numbers import DIGITS, ENGLISH, ORDINALS, parse_number

_ORDINALS = [*ORDINALS, "twentieth"]
_ANNIVERSARY = re.compile(
    rf"(?i)(?<!-)\b(?:({'|'.join(_ORDINALS)})|(\d\d?) ?(?:st|nd|rd|th))"
    r"(?: ?\([^)]{1,6}\))?(?: annual| year)? anniversary"
)
_RECURRING = re.compile(
    r"(?i)\b(year|month)[- ]to[- ]\1\b|\b(annual|year|month)(?:ly\b| (?:periods|terms|basis|renewals?)\b)"
    r"|\b(?:another|each|an? (?:additional|further)) (year|month)\b"
)
_IS_NOTICE = re.compile(r"(?i)[\s'’s)]*(?:of )?(?:prior|advance|written|notice|before|in advance|preceding|ahead)")
_AFTER_NOTICE = re.compile(r"(?i)notice(?: period)? (?:of|is)(?: at least| not? less than)? $")
_COUNT = re.compile(
    rf"(?i)(?P<count>{ENGLISH}|\b{DIGITS})(?: \(\d+\))?"
    r"(?:,? (?:additional|further|successive|consecutive|subsequent|more|renewal|automatic))*"
    r"(?: (?:renewal|period|term|extension)s? of)? $"
)
_REPEATED = re.compile(
    r"(?i)\b(?:successive|consecutive|subsequent|each|every|periods|terms|renewals|increments|basis|annually|yearly"
    r"|monthly|(year|month)[- ]to[- ]\1)\b"
)
_NOT_A_COUNT = re.compile(r"(?i)same terms|terms (?:and|of|hereof|herein|set)|its terms|each (?:party|of)")


def periods_in(text: str) -> list[QuantityMatch]:
    """In order, with "the fifth anniversary" as five years and "from year to year" as one."""
    found = [each for each in find_quantities(text) if each.quantity.dimension == "time"]
    implied = []
    for match in _ANNIVERSARY.finditer(text):
        years = _ORDINALS.index(match[1].lower()) + 1 if match[1] else int(match[2])
        implied.append(QuantityMatch(_period(years, "year"), *match.span()))
    for match in _RECURRING.finditer(text):
        unit = "month" if "month" in match[0].lower() else "year"
        implied.append(QuantityMatch(_period(1, unit), *match.span()))
    found += [one for one in implied if not any(one.start < each.end and each.start < one.end for each in found)]
    return sorted((each for each in found if each.quantity.value > 0), key=lambda each: each.start)


def is_notice(period: QuantityMatch, text: str) -> bool:
    return bool(_IS_NOTICE.match(text, period.end) or _AFTER_NOTICE.search(text[: period.start]))


def is_recurring(period: QuantityMatch, text: str) -> bool:
    return bool(_RECURRING.fullmatch(text, period.start, period.end))


def times_stated(period: QuantityMatch, text: str) -> int | None:
    """The count before a period: "two additional one-year terms"."""
    match = _COUNT.search(text[max(period.start - 80, 0) : period.start])
    count = parse_number(match["count"]) if match else None
    return int(count) if count else None


def is_repeated(text: str) -> bool:
    return bool(_REPEATED.search(_NOT_A_COUNT.sub("", text)))


def both_readings(text: str) -> list[Quantity]:
    """Of the first period whose words and figures disagree."""
    for each in find_discrepancies(text):
        unit = re.search(r"(?i)(?:business )?(?:day|week|month|year)", text[each.start : each.end + 16])
        numbers = [parse_number(number) for number in re.findall(rf"(?i){ENGLISH}|{DIGITS}", each.said)]
        if unit:
            return [_period(number, unit[0].lower()) for number in numbers if number]
    return []


def _period(count: int | Decimal, unit: str) -> Quantity:
    return Quantity(Decimal(count), unit, f"{{}} {unit}{{s}}")
