"""A number that is given twice, in words and in figures that disagree: "sixty (90) days"."""

import re
from decimal import Decimal
from typing import NamedTuple

from pincite.pipeline.quantities.numbers import DIGITS, ENGLISH, SCALES, parse_number

_UNIT = r"(?:\s+(?:(?:U\.?S\.?\s+)?dollars?|euros?|pounds?|per\s?cent|(?:business\s+)?(?:day|week|month|year)s?))?"
_FIGURE = rf"(?:US)?[$€£]?\s?(?P<figure>{DIGITS})(?:\s(?P<scale>thousand|million|billion))?\s?%?"
_PATTERNS = (
    re.compile(rf"(?i)(?P<words>{ENGLISH})(?P<unit>{_UNIT})\s*\(\s?{_FIGURE}{_UNIT}\s?\)"),
    re.compile(rf"(?i)(?<![\w.,/-]){_FIGURE}\s*\(\s?(?P<words>{ENGLISH})(?P<unit>{_UNIT})\s?\)"),
    # Not "two 30 day periods", which counts them.
    re.compile(rf"(?i)(?P<words>{ENGLISH})(?P<unit>)\s+{_FIGURE}\s(?:business\s+)?(?:day|week|month|year)s\b"),
)
_ENDS_A_LONGER_NUMBER = re.compile(r"(?i)(?:\bpoint|\bdollars\s+and|\d)[\s-]*$")


class Discrepancy(NamedTuple):
    """`said` is the text from `start` to `end`, with plain spacing."""

    said: str
    start: int
    end: int

    @property
    def readings(self) -> set[Decimal]:
        return set(filter(None, map(parse_number, re.findall(rf"(?i){ENGLISH}|{DIGITS}", self.said))))


def find_discrepancies(text: str) -> list[Discrepancy]:
    matches = (match for pattern in _PATTERNS for match in pattern.finditer(text))
    found = (Discrepancy(" ".join(match[0].split()), *match.span()) for match in matches if _disagree(match))
    return sorted(found, key=lambda each: each.start)


def _disagree(match: re.Match[str]) -> bool:
    spelled = parse_number(match["words"])
    figure = parse_number(match["figure"])
    before = match.string[max(match.start() - 20, 0) : match.start()]
    if spelled is None or figure is None or _ENDS_A_LONGER_NUMBER.search(before):
        return False
    if len(set(re.findall(r"(?i)day|week|month|year", match[0].lower()))) > 1:  # "One year (12 months)".
        return False
    figure *= SCALES.get((match["scale"] or "").lower(), 1)
    # A third is 33.3% or 33.33%, and a half may be written as 50%.
    if spelled % 1:
        return all(abs(spelled * times - figure) > figure / 50 for times in (1, 100))
    return spelled != figure
