"""Find each number in a text together with what is written around it: a currency, a scale, a unit or a minus."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import prod

from pincite.pipeline.quantities.currencies import WORDLIKE, code_of, name_at, sign_ending
from pincite.pipeline.quantities.digits import DIGITS, SPACED_DIGITS
from pincite.pipeline.quantities.numbers import CHINESE, ENGLISH, SCALES

CHINESE_PERIODS = {"天": "day", "日": "day", "周": "week", "个月": "month", "年": "year", "小时": "hour"}
CHINESE_PERIODS["个工作日"] = "business day"
MINUS = "-−–"
_DIRECTION_MARKS = "\u200e\u200f\u061c"
_SCALE = "|".join(sorted(SCALES, key=len, reverse=True))
_LONG_SCALE = "|".join(word for word in SCALES if len(word) > 3 or not word.isascii())
_NUMBER = re.compile(
    rf"""(?ix)(?:(?=[\d.¼-¾⅐-⅞])(?P<digits>(?:\d/\d\d?(?:th)?\sof\s)?(?:{SPACED_DIGITS}|{DIGITS}))
      |(?P<words>{ENGLISH})(?:\s+\((?P<repeated>{DIGITS})\))?|(?P<chinese>{CHINESE}))
    (?P<scale>\s?(?:{_SCALE})(?![a-z])(?:(?<=mio|mrd|tsd)\.)?(?:\s?(?:{_LONG_SCALE})(?![a-z]))?)?"""
)
_UNIT = re.compile(
    rf"""(?ix)[\s{_DIRECTION_MARKS}-]?(?:(?P<percent>[%％٪]|per\s?cent(?:um)?)|(?P<chinese>{"|".join(CHINESE_PERIODS)})
    |(?:(?:(?P<clear>clear)|consecutive)\s+)?(?:calendar\s+|(?P<working>business|working|banking)\s+)?
    (?P<period>hour|day|week|month|year)s?)(?![a-z])"""
)
_GAP = re.compile(rf"(?:[.,][-–—]{{1,2}}(?=\s))?[\s{_DIRECTION_MARKS}]{{0,3}}")  # Also the ",-" of "500,- EUR".
_NEXT_NUMBER = re.compile(rf"\s?[{MINUS}(]?(?:{SPACED_DIGITS}|{DIGITS})")
_BEFORE_DIGITS = re.compile(rf"[\s{_DIRECTION_MARKS}]{{0,3}}(?P<sign>[{MINUS}(])?[{_DIRECTION_MARKS}]?$")
_LEADING_MINUS = re.compile(rf"(?:^|(?<=[\s(\[|:=“\"{_DIRECTION_MARKS}]))[{MINUS}][{_DIRECTION_MARKS}]?$")
_LOOK_BACK = 24


@dataclass(frozen=True)
class Figure:
    """`start` and `end` take in everything that belongs to the number."""

    number: re.Match[str]
    start: int
    end: int
    before: str = ""  # A currency or 百分之, and the space after it.
    after: str = ""  # A currency, and the space before it.
    unit: re.Match[str] | None = None
    is_negative: bool = False

    @property
    def written(self) -> str:
        return next(filter(None, self.number.group("digits", "repeated", "words", "chinese")))

    @property
    def scale(self) -> int:
        return prod(SCALES[word] for word in re.findall(_SCALE, (self.number["scale"] or "").lower()))

    @property
    def is_percentage(self) -> bool:
        return self.before == "百分之" or bool(self.unit and self.unit["percent"])

    @property
    def currency(self) -> str | None:
        """A code or a name says which dollar is meant: "CAD $500", "$500 Canadian dollars"."""
        names = [*self.before.split(), self.after.strip()]
        plain_last = sorted(names, key=lambda name: name.lower() in ("$", "¥", "￥", "dollar", "dollars", "rs", "rs."))
        return None if self.unit else next(filter(None, map(code_of, plain_last)), None)


def find_figures(text: str) -> Iterator[Figure]:
    taken = 0
    while number := _NUMBER.search(text, taken):
        figure = _with_what_follows(_with_what_precedes(number, taken))
        yield figure
        taken = figure.end


def _with_what_precedes(number: re.Match[str], taken: int) -> Figure:
    text, start = number.string, number.start()
    first = max(start - _LOOK_BACK, taken)
    if text.endswith("百分之", first, start):
        return Figure(number, start - 3, number.end(), "百分之")
    gap = _BEFORE_DIGITS.search(text, first, start)
    assert gap is not None
    sign = sign_ending(text[first : gap.start()])
    if sign and not sign.isalpha():  # "CAD $500"
        lead = text[first : gap.start() - len(sign)]
        code = sign_ending(lead.removesuffix(" "))
        if lead.endswith(" ") and len(code) > 1 and code.isupper() and code not in WORDLIKE:
            sign = f"{code} {sign}"
    closed = text.startswith(")", number.end())
    # "Dollars (500)" repeats a number, and "Euro-5" is a name.
    is_apart = gap["sign"] and (sign[-2:].islower() or not number["digits"] or (gap["sign"] == "(" and not closed))
    if not sign or is_apart or _is_a_word(sign, number, gap.start() - len(sign)):
        if gap["sign"] == "(" and number["digits"] and text.startswith(")%", number.end()):
            return Figure(number, start - 1, number.end() + 1, is_negative=True)
        figure = Figure(number, start, number.end())
    else:
        spaced = " " if any(map(str.isspace, gap[0])) else ""
        end = number.end() + (gap["sign"] == "(")
        figure = Figure(number, gap.start() - len(sign), end, sign + spaced, is_negative=bool(gap["sign"]))
    minus = _LEADING_MINUS.search(text, max(figure.start - 2, taken), figure.start)
    return replace(figure, start=minus.start(), is_negative=True) if minus and number["digits"] else figure


def _with_what_follows(figure: Figure) -> Figure:
    number, text = figure.number, figure.number.string
    if figure.end > number.end() and (scale := re.compile(rf"(?i)\s(?:{_LONG_SCALE})\b").match(text, figure.end)):
        # "$(3.4) million": the scale stands outside the brackets.
        rescaled = _NUMBER.match(number[0] + scale[0])
        return replace(figure, end=scale.end(), number=rescaled or number)
    unit = _UNIT.match(text, figure.end)
    if unit and not (figure.before[-1:].strip() and figure.currency and not unit["percent"]):  # Not "$500 month".
        if unit["percent"] or figure.before == "百分之":
            return replace(figure, end=unit.end(), unit=unit)
        return Figure(number, number.start(), unit.end(), unit=unit)
    gap = _GAP.match(text, figure.end)
    assert gap is not None
    name = name_at(text, gap.end()) if gap[0].count("\n") < 2 else ""
    end = gap.end() + len(name)
    if not name or _is_a_word(name, number, gap.end()) or _leads_the_next(name, text, end, figure):
        return figure
    return replace(figure, end=end, after=(" " if gap[0] else "") + " ".join(name.split()))


def _leads_the_next(name: str, text: str, end: int, figure: Figure) -> bool:
    """Whether a currency between two numbers goes with the second, as in "2024 USD 500"."""
    if name in ("$", "£", "¥", "￥") and (figure.before or not figure.number["digits"]):
        return True
    following = _NEXT_NUMBER.match(text, end + text.startswith((" $", "$"), end) * (1 + (text[end : end + 1] == " ")))
    if (
        not following
        or "\n" in following[0]
        or not (name.isupper() or len(name) < 4)
        or (not name.isascii() and name.isalpha())
    ):
        return False
    gap = _GAP.match(text, following.end())
    has_its_own = _UNIT.match(text, following.end()) or (gap and name_at(text, gap.end()) == name)
    return bool(figure.before) or text[end].isdigit() or not has_its_own


def _is_a_word(name: str, number: re.Match[str], start: int) -> bool:
    """A code such as ALL is a currency only beside a number that is written as an amount, and not amid capitals."""
    if name not in WORDLIKE:
        return False
    text, end = number.string, start + len(name)
    amid_capitals = re.search(r"[A-Z]{2}\s$", text[max(start - 3, 0) : start]) or re.match(
        r"\s[A-Z]{2}", text[end : end + 3]
    )
    return bool(amid_capitals) or len(number["digits"] or "") + len(number["scale"] or "") < 5
