"""Give each figure of a text its value, or none where it has two readings or is only a part of a number."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from functools import cache, partial

from pincite.pipeline.quantities.currencies import has_three_decimals, settled
from pincite.pipeline.quantities.dates import find_dates
from pincite.pipeline.quantities.digits import DecimalMark, parse_digits, readings, written
from pincite.pipeline.quantities.figures import CHINESE_PERIODS, Figure, find_figures
from pincite.pipeline.quantities.numbers import DATE, ENGLISH, SCALES, parse_number
from pincite.pipeline.quantities.quantity import Quantity, QuantityMatch

_Convention = Callable[[], DecimalMark | None]  # Worked out only if some figure needs it.

_YEAR = re.compile(r"(?<!\d)(?<!\d\.)(?:19|20)\d\d\s?年")
_SCALE_WORD = "|".join(word for word in SCALES if len(word) > 3)
# Beside these a figure is only part of a number: "1亿2000万元", "1/3 days", "2 crore 50 lakh", "$1, 250,000".
_BEGUN = re.compile(r"(?:[亿万千]|\d[/⁄^]|\d[eE][-+]?|[A-Za-z]\.)$")
_CONTINUED = re.compile(
    rf"(?<=\d)(?:[A-Za-z^]|[,.]?\s{{1,2}}0\d\d\b|, \d{{3}},\d{{3}}|\s?[,.]\s0\d\b|\s[,.]\d|\s\d+/\d)|半|(?<=[亿万千])\d"
    rf"|(?<=[a-z])\s\d{{1,3}}\s(?:{_SCALE_WORD})\b"
)
_BROKEN_OFF = re.compile(r"\d, \Z")
_LABEL = re.compile(r"(?i)(?:section|clause|paragraph|article|§|schedule|item|tier|year|phase|level|no\.)\s*$")
_RANGE = re.compile(r"\s?[-–—]\s?|\s(?:to|and|or)\s")
_CENTS = re.compile(rf"(?i)\s+and\s+(\d\d?|{ENGLISH})\s+(?:cents?|pence|paise)\b")
_OPENS_A_CELL = re.compile(r"(?:\A|[|\t\n]) *\( ?\Z")
_CLOSES_A_CELL = re.compile(r" ?\)(?= *(?:[|\t\r\n]|\Z))")
_ENDS_AN_AMOUNT_IN_WORDS = re.compile(r"(?i)(?:dollars?|pounds?|euros?|cents?|sterling|only)\s*\( ?\Z")
_LOOK_BACK = 24


def find_quantities(text: str, decimal_mark: DecimalMark | None = None) -> list[QuantityMatch]:
    """In text order. Numbers without a unit are skipped, and so is whatever has two readings.

    For a part of a document, pass `Document.decimal_mark`. Without it, the text's own figures must show whether
    "EUR 250.000" is a quarter of a million.
    """
    masked = _YEAR.sub(_blank, DATE.sub(_blank, text))
    convention = cache(lambda: decimal_mark or decimal_mark_of(masked))
    figures = list(find_figures(masked))
    found: list[QuantityMatch] = []
    for figure, following in zip(figures, [*figures[1:], None], strict=False):
        if found and figure.start < found[-1].end:
            continue
        if following and (ends := _range(masked, figure, following, convention)):
            found += ends
        elif stated := _stated(masked, figure, convention):
            _add(found, stated, masked)
    return sorted([*found, *find_dates(text)], key=lambda stated: stated.start)


def find_numbers(text: str, decimal_mark: DecimalMark | None = None) -> set[Decimal]:
    """Every number, with a unit or without, and without its minus: 2 and 2,000,000 for "$2 million"."""
    convention = cache(lambda: decimal_mark or decimal_mark_of(text))
    numbers = set[Decimal]()
    for figure in find_figures(text):
        if (number := _number(figure, convention)) is not None:
            numbers |= {number, number * figure.scale}
        if _may_be_columns(figure) and not figure.currency:
            numbers.update(filter(None, map(parse_digits, figure.written.split())))
    return numbers


def unread_numbers(text: str, decimal_mark: DecimalMark | None = None) -> set[str]:
    """The digits that `find_numbers` gives no value, such as "250.000" or "5.2.1". Compare them as written."""
    convention = cache(lambda: decimal_mark or decimal_mark_of(text))
    figures = (figure for figure in find_figures(text) if figure.number["digits"])
    return {figure.written for figure in figures if _number(figure, convention) is None}


def plain_figures(text: str, decimal_mark: DecimalMark | None) -> str:
    """Words of a document, respelled where they would lose their value apart from it: "EUR 250,000" for "250.000"."""
    for figure in reversed([each for each in find_figures(text) if each.currency or each.unit]):
        value = _number(figure, lambda: decimal_mark)
        if value is not None and value != _number(figure, lambda: None):
            start, end = figure.number.span("digits")
            text = text[:start] + written(value, is_money=not figure.is_percentage) + text[end:]
    return text


def sole_quantity(text: str, decimal_mark: DecimalMark | None = None) -> Quantity | None:
    found = find_quantities(text, decimal_mark)
    return found[0].quantity if len(found) == 1 else None


def decimal_mark_of(text: str) -> DecimalMark | None:
    """The mark that a text's amounts agree on, judged by those with only one reading, such as "EUR 1.250,50"."""
    certain, doubtful = Counter[DecimalMark](), Counter[str]()
    for figure in find_figures(text):
        if not figure.number["digits"] or not (figure.currency or figure.is_percentage):
            continue
        values = readings(figure.written)
        if len(set(values.values())) == 2:
            doubtful[figure.written[-4]] += 1
        elif len(values) == 1 and not _is_a_stray_comma(figure):
            # Writers of English who group with points still write "1.5%".
            certain.update(mark for mark in values if mark == "," or figure.currency)
    if len(certain) != 1:
        return None
    ((mark, count),) = certain.items()
    # One slip does not outvote amounts that look grouped by that same mark.
    return mark if mark == "." or count + doubtful["."] >= doubtful[","] else None


def _blank(match: re.Match[str]) -> str:
    return "\0" * len(match[0])


def _number(figure: Figure, convention: _Convention) -> Decimal | None:
    said = figure.written
    if part := re.match(r"(\d)/(\d+)\D+", said):  # "1/2 of 1%"
        whole = parse_digits(said[part.end() :])
        return whole * int(part[1]) / int(part[2]) if whole and int(part[2]) else None
    if not figure.number["digits"] and not figure.number["repeated"]:
        return parse_number(said)
    values = readings(said)
    if figure.number["repeated"]:  # "Sixty (90) days" has two readings.
        worded = parse_number(figure.number["words"])
        return worded if worded in values.values() else None
    if len(set(values.values())) == 2:
        mark = _mark_for(figure, convention())
        return values[mark] if mark else None
    if _is_a_stray_comma(figure) and convention() != ",":
        return None
    return next(iter(values.values()), None)


def _mark_for(figure: Figure, convention: DecimalMark | None) -> DecimalMark | None:
    """The decimal mark to read "1.250" or "1,250" by."""
    separator, code = figure.written[-4], figure.currency
    if separator == convention:
        # Nobody prices to a thousandth of a euro with three zeros: this one was written by the other convention.
        is_odd = code and figure.written.endswith("000") and not has_three_decimals(code)
        return None if is_odd else convention
    if convention:
        return convention
    if separator != ".":
        return None if figure.is_percentage else "."
    if figure.is_percentage or not (code or figure.unit):
        return "."
    is_english = figure.before in ("$", "£") or figure.scale > 1
    return "." if is_english and not figure.written.endswith("0") else None


def _is_a_stray_comma(figure: Figure) -> bool:
    """In "$5,00" and "EUR 5,0000" a mistyped thousand is as likely as a decimal comma."""
    match = re.fullmatch(r"[1-9]\d*,(\d+)", figure.written)
    if not match or figure.is_percentage or re.fullmatch(r"\d{1,3},\d{3}", figure.written):
        return False
    return len(match[1]) > 2 or figure.before in ("$", "£")


def _may_be_columns(figure: Figure) -> bool:
    """Groups parted by plain spaces, each of which could stand alone: "1 250", but not "250 000" or "1 250,50"."""
    return bool(re.fullmatch(r"\d+(?: [1-9]\d\d)+(?:\.\d+)?", figure.written))


def _stated(text: str, figure: Figure, convention: _Convention) -> QuantityMatch | None:
    if not (figure.currency or figure.unit or figure.is_percentage) or _is_partial(text, figure):
        return None
    number, start = _number(figure, convention), figure.start
    if _may_be_columns(figure):
        labelled = _LABEL.search(text, max(start - _LOOK_BACK, 0), start)
        if figure.is_percentage or (labelled and not figure.before and figure.written.count(" ") == 1):
            last = figure.written.split()[-1]  # "Year 1 100%"
            number, start = Decimal(last), figure.number.end("digits") - len(last)
        elif labelled or figure.unit or figure.before.strip() in ("$", "£"):
            return None
    if number is None:
        return None
    end = figure.end
    if figure.after and (cents := _CENTS.match(text, end)):
        number, end = number + (parse_number(cents[1]) or 0) / Decimal(100 * figure.scale), cents.end()
    return QuantityMatch(_quantity(text, figure, -number if figure.is_negative else number), start, end)


def _is_partial(text: str, figure: Figure) -> bool:
    begun = partial(re.Pattern.search, string=text, pos=max(figure.start - 4, 0), endpos=figure.start)
    if _CONTINUED.match(text, figure.end) or re.match(r"0\d\d(?!\d)", figure.written):
        return True
    if figure.before:
        return (
            figure.written.isdecimal()
            and len(figure.written) < 4
            and bool(re.match(r" \d{3}\b", text[figure.end : figure.end + 5]))
        )
    if re.match(r"\d{3},\d{3}", figure.written) and begun(_BROKEN_OFF):
        return True
    return bool(begun(_BEGUN)) and not figure.number["words"]


def _quantity(text: str, figure: Figure, number: Decimal) -> Quantity:
    value = number * figure.scale
    if figure.is_percentage:
        return Quantity(value, "%", "{}%")
    if unit := figure.unit:
        if unit["chinese"]:
            return Quantity(value, CHINESE_PERIODS[unit["chinese"]], "{}" + unit["chinese"])
        period = ("business " if unit["working"] else "") + unit["period"].lower()
        clear = bool(unit["clear"]) and period.endswith("day")
        return Quantity(value, period, f"{{}} {'clear ' * clear}{period}{{s}}", clear=clear)
    code = settled(figure.currency or "", text)
    if figure.number["chinese"] and number % 10_000 == 0 and "万" in figure.written.replace("萬", "万"):
        return Quantity(number, code, f"{figure.before}{{}}万{figure.after}", 10_000)
    return Quantity(value, code, f"{figure.before}{{}}{figure.number['scale'] or ''}{figure.after}", figure.scale)


def _add(found: list[QuantityMatch], stated: QuantityMatch, text: str) -> None:
    """What brackets or a dash before a figure mean depends on the figure before it."""
    quantity, start, end = stated
    last = found[-1] if found else None
    between = text[last.end : start] if last and start - last.end < _LOOK_BACK else "far"
    follows_its_like = last and last.quantity.unit == quantity.unit
    # "Five Thousand Dollars ($5,000)" says one thing twice.
    if last and quantity.equals(last.quantity) and between.strip() in ("(", "（"):
        found[-1] = QuantityMatch(quantity, last.start, end + text.startswith((")", "）"), end))
        return
    # "10% -15%" is a range, or two columns.
    if (
        last
        and follows_its_like
        and between == " "
        and text[start] in "-–"
        and 0 < last.quantity.value < -quantity.value
    ):
        return
    if quantity.value > 0 and quantity.dimension != "time" and (bracketed := _as_a_loss(text, stated, last)):
        stated = bracketed
    found.append(stated)


def _as_a_loss(text: str, stated: QuantityMatch, last: QuantityMatch | None) -> QuantityMatch | None:
    """Accounts put a negative figure in brackets: alone in its cell, or in a row of figures of its kind."""
    quantity, start, end = stated
    first = max(start - _LOOK_BACK, 0)
    opening = text.rfind("(", max(start - 2, 0), start)
    if opening < 0 or text[opening + 1 : start].strip() or not text.startswith((")", " )"), end):
        return None
    if _ENDS_AN_AMOUNT_IN_WORDS.search(text, first, start):
        return None
    closing = text.index(")", end) + 1
    alone = _OPENS_A_CELL.search(text, first, start) and _CLOSES_A_CELL.match(text, end)
    after_its_like = last and last.quantity.unit == quantity.unit and text[last.end : opening] == " "
    before_another = re.match(r" \(?[$€£] ?\(?\d", text[closing : closing + 6])
    if not (alone or before_another or (after_its_like and text[opening - 2] in "0123456789%)")):
        return None
    return QuantityMatch(replace(quantity, value=-quantity.value), opening, closing)


def _range(text: str, low: Figure, high: Figure, convention: _Convention) -> list[QuantityMatch]:
    """Both ends of "$1-2 million" or "30 to 60 days", which share a sign, a scale or a unit."""
    joint = text[low.end : high.start + high.is_negative]
    if not (low.number["digits"] and high.number["digits"] and _RANGE.fullmatch(joint)):
        return []
    said = text[max(low.start - _LOOK_BACK, 0) : low.start]
    if low.unit or low.after or low.number["scale"] or low.is_negative or _LABEL.search(said):
        return []
    if (joint == " and " and not said.lower().endswith("between ")) or (high.is_negative and joint != " -"):
        return []
    high = replace(high, before=high.before or low.before, is_negative=False)
    if (high.before and high.unit) or _is_partial(text, high) or not (high.currency or high.unit):
        return []
    least, most = _number(replace(high, number=low.number), convention), _number(high, convention)
    if least is None or most is None or least >= most or _may_be_columns(high):
        return []
    return [
        QuantityMatch(_quantity(text, high, least), low.start, low.end),
        QuantityMatch(_quantity(text, high, most), high.start, high.end),
    ]
