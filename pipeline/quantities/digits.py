"""Numbers in digits, however they are grouped: "1,250.50", "1.250,50", "1'250", "5,00,000", "1½"."""

import re
import unicodedata
from decimal import Decimal
from typing import Literal

DecimalMark = Literal[".", ","]

# The separators of Babel's locales, listed here because loading them all takes seconds.
_FIXED_SPACES = "\u00a0\u2007\u2009\u202f"
_SEPARATORS = str.maketrans(dict.fromkeys(f" {_FIXED_SPACES}'’ʼ٬،⹁", "_") | dict.fromkeys("٫·．", "!") | {"，": ","})
_VULGAR = "¼-¾⅐-⅞"
_FRACTION = rf"(?:\d{{1,3}}[ {_FIXED_SPACES}-]?)?[{_VULGAR}]|\d{{1,3}}[ {_FIXED_SPACES}-]\d\d?[/⁄]\d\d?(?![\d/])"
_RUN = r"\d++(?:[.,'’ʼ٬٫·．]\d++|[，،⹁]\d{3}(?!\d))*+"
# All of a number, so that no part of it is taken for the whole.
DIGITS = rf"(?:{_FRACTION}|\d{{1,3}}(?:[{_FIXED_SPACES}]\d{{3}})++(?!\d)(?:[.,]\d++)*+|{_RUN}|(?<![\w.)\]%])\.{_RUN})"
# Plain spaces also part the columns of a table, so what stands around these decides whether they are one number.
SPACED_DIGITS = rf"[1-9]\d{{0,2}}(?:[ {_FIXED_SPACES}]\d{{3}})++(?:[.,]\d\d?)?+(?![.,]?\d)"
_LONGEST = 26  # Characters, within the precision of a Decimal.


def parse_digits(text: str, decimal_mark: DecimalMark | None = None) -> Decimal | None:
    """The mark decides only where there are two readings. Without it "1,250" is 1250, and "1.250" has no value."""
    found = readings(text)
    if len(set(found.values())) < 2:
        return next(iter(found.values()), None)
    return found.get(decimal_mark) if decimal_mark else found["."] if "," in text or "，" in text else None


def readings(text: str) -> dict[DecimalMark, Decimal]:
    """The value under each decimal mark that makes it a well-formed number."""
    if len(text) > _LONGEST:
        return {}
    marks: tuple[DecimalMark, ...] = (".", ",")
    if text.isdecimal():
        return dict.fromkeys(marks, Decimal(text))
    if re.fullmatch(_FRACTION, text):
        whole, above, below = _parts_of_fraction(text)
        return dict.fromkeys(marks, whole + Decimal(above) / below) if above < below else {}
    plain = "".join(str(unicodedata.decimal(each, each)) for each in text).translate(_SEPARATORS)
    return {mark: value for mark in marks if (value := _read(plain, mark)) is not None}


def written(figure: Decimal, is_money: bool = False) -> str:
    """With commas and a decimal point. Money has no single decimal, nor three, which could pass for thousands."""
    figure = figure.normalize()
    places = -int(figure.as_tuple().exponent)
    padded = is_money and (places == 1 or (places == 3 and 1 <= abs(figure) < 1000))
    return f"{figure:,.{places + 1}f}" if padded else f"{figure:,f}"


def _parts_of_fraction(text: str) -> tuple[int, int, int]:
    spelled_out = unicodedata.normalize("NFKC", re.sub(f"(?=[{_VULGAR}])", " ", text))
    *whole, above, below = map(int, re.findall(r"\d+", spelled_out))
    return sum(whole), above, below


def _read(plain: str, mark: DecimalMark) -> Decimal | None:
    group = "[,_]" if mark == "." else "[._]"
    western = rf"[1-9]\d{{0,2}}(?P<by>{group})\d{{3}}(?:(?P=by)\d{{3}})*"
    indian = rf"[1-9]\d?(?:{group}\d\d)+{group}\d{{3}}"
    match = re.fullmatch(rf"(?P<whole>\d*|{western}|{indian})(?:[{mark}!](?P<decimals>\d+))?", plain)
    return Decimal(f"0{re.sub(group, '', match['whole'])}.{match['decimals'] or ''}") if match else None
