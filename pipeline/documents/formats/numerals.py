"""Automatic list numbers as they are displayed. The style names are Word's (ECMA-376, 17.18.59)."""

import re
from collections.abc import Callable

from pincite.pipeline.quantities.numbers import SMALL, TENS

NOTE_MARKS = re.compile(r"[\d\s,()\[\]–-]*")
_ROMAN = dict(
    zip((1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1), "m cm d cd c xc l xl x ix v iv i".split(), strict=True)
)
_IRREGULAR = {
    "one": "first",
    "two": "second",
    "three": "third",
    "five": "fifth",
    "eight": "eighth",
    "nine": "ninth",
    "twelve": "twelfth",
}


def _roman(number: int) -> str:
    numeral = ""
    for value, letters in _ROMAN.items():
        times, number = divmod(number, value)
        numeral += letters * times
    return numeral


def _letters(number: int) -> str:
    """After z come aa and bb."""
    times, letter = divmod(number - 1, 26)
    return chr(ord("a") + letter) * (times + 1)


def _chinese(number: int, digits: str = "零一二三四五六七八九", units: str = "十百千") -> str:
    places = []
    for power, digit in enumerate(reversed(str(number))):
        unit = ("", *units)[power]
        places.append(digits[0] if digit == "0" else digits[int(digit)] + unit)
    numeral = "".join(reversed(places)).rstrip(digits[0]).replace(digits[0] * 2, digits[0])
    return numeral.removeprefix("一") if 10 <= number < 20 else numeral


def _cardinal(number: int) -> str:
    if number < 20:
        return SMALL[number - 1]
    if number >= 100:
        return str(number)
    tens, ones = divmod(number, 10)
    return f"{TENS[tens - 2]}-{SMALL[ones - 1]}" if ones else TENS[tens - 2]


def _ordinal_text(number: int) -> str:
    tens, hyphen, last = _cardinal(number).rpartition("-")
    return tens + hyphen + _IRREGULAR.get(last, last.replace("ty", "tie") + "th")


def _ordinal(number: int) -> str:
    return f"{number}{'th' if number // 10 % 10 == 1 else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"


def _one_of(symbols: str) -> Callable[[int], str]:
    return lambda number: symbols[number - 1] if number <= len(symbols) else str(number)


_STYLES: dict[str, Callable[[int], str]] = {
    "lowerLetter": _letters,
    "upperLetter": lambda number: _letters(number).upper(),
    "lowerRoman": _roman,
    "upperRoman": lambda number: _roman(number).upper(),
    "decimalZero": lambda number: f"{number:02}",
    "ordinal": _ordinal,
    "cardinalText": lambda number: _cardinal(number).capitalize(),
    "ordinalText": lambda number: _ordinal_text(number).capitalize(),
    "chineseLegalSimplified": lambda number: _chinese(number, "零壹贰叁肆伍陆柒捌玖", "拾佰仟"),
    "ideographTraditional": _one_of("甲乙丙丁戊己庚辛壬癸"),
    **dict.fromkeys(("decimalEnclosedCircle", "decimalEnclosedCircleChinese"), _one_of("①②③④⑤⑥⑦⑧⑨⑩")),
    **dict.fromkeys(
        "chineseCounting chineseCountingThousand japaneseCounting taiwaneseCounting taiwaneseCountingThousand".split(),
        _chinese,
    ),
}


def numeral(number: int, style: str) -> str:
    """Other styles, and numbers that a style cannot write, are shown in digits."""
    if style == "none":
        return ""
    return _STYLES.get(style, str)(number) if 0 < number < 4000 else str(number)


def raised(text: str) -> str:
    """Superscript digits as such, where plain ones would run into the figure before them."""
    return text.translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))
