"""A cell's value under its number format (ECMA-376, 18.8.31): 0.175 is "17.5%", and 45352 "1 March 2024"."""

import calendar
import operator
import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*]|(?i:general|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+)|.', re.DOTALL)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?\d+(?:\.\d+)?)]")
_HOLDS = {"<": operator.lt, ">": operator.gt, "=": operator.eq, "<=": operator.le, ">=": operator.ge, "<>": operator.ne}
_DIGIT = frozenset("0#?")
# Excel shows these in the order of its reader's country. Year first is the one order that nobody misreads.
_BY_COUNTRY = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd h:mm", "general": "yyyy-mm-dd"}
_EXACT = Context(prec=700, rounding=ROUND_HALF_UP)


def displayed(value: object, number_format: str) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}" + (f":{seconds:02}" if "s" in number_format.lower() else "")
    if isinstance(value, date | time):
        return _moment(value, _sections(_BY_COUNTRY.get(number_format.lower(), number_format))[0])
    if not isinstance(value, int | float):
        return _text(str(value), _sections(number_format))
    number = Decimal(f"{value:.15g}")
    tokens, signed = _section_for(number, _sections(number_format)[:3])
    text = _number(abs(number), tokens).strip()
    return f"-{text}" if signed and number < 0 and re.search("[1-9]", text) else text


def _sections(number_format: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(number_format[:255] or "General"):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _text(text: str, sections: list[list[str]]) -> str:
    """The last section is for text if it is the fourth, or has a place for it."""
    text = re.sub("_x00(?:0[9AD])_", " ", text)  # Line ends and tabs, as Excel stores them.
    if len(sections) < 4 and "@" not in sections[-1]:
        return text
    return "".join(text if token.lower() in ("@", "general") else _literal(token) for token in sections[-1])


def _section_for(number: Decimal, sections: list[list[str]]) -> tuple[list[str], bool]:
    """With whether a minus sign is to be added. The section for negative numbers has its own."""
    conditions = [_CONDITION.search("".join(section)) for section in sections]
    if any(conditions):
        for section, condition in zip(sections, conditions, strict=True):
            if not condition or _HOLDS[condition[1]](number, Decimal(condition[2])):
                return section, not re.match(r"[^0#?]*[-(]", "".join(map(_literal, section)))
        return ["General"], True
    if number < 0 and len(sections) > 1:
        return sections[1], False
    return sections[2 if number == 0 and len(sections) > 2 else 0], True


def _literal(token: str) -> str:
    if token[0] in "_*" and len(token) == 2:
        return ""
    if token.startswith("[") and len(token) > 1:
        return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
    return token.strip('"') if token.startswith('"') else token.removeprefix("\\")


def _number(number: Decimal, tokens: list[str]) -> str:
    places = [at for at, token in enumerate(tokens) if token in _DIGIT]
    if not places:
        return "".join(f"{number:f}" if token.lower() in ("general", "@") else _literal(token) for token in tokens)
    start, end = places[0], places[-1] + 1
    if tokens[start - 1 : start] == ["."]:
        start -= 1
    number *= 100 ** tokens.count("%")
    while tokens[end : end + 1] == [","]:  # Each stands for thousands.
        number, end = number / 1000, end + 1
    before = "".join(map(_literal, tokens[:start]))
    body = tokens[start:end]
    after = tokens[end:]
    if "/" in body or after[:1] == ["/"]:
        return before + _fraction(number, "".join(tokens[start:]))
    if exponent := next((at for at, token in enumerate(body) if token.lower() in ("e+", "e-")), None):
        kept = len("".join(body[:exponent]).partition(".")[2])
        rounded = Context(prec=kept + 1, rounding=ROUND_HALF_UP).plus(number)
        return before + f"{float(rounded):.{kept}E}" + "".join(map(_literal, after))
    point = body.index(".") if "." in body else len(body)
    decimals = "".join(token for token in body[point:] if token in _DIGIT)
    whole, _, fraction = f"{number.quantize(Decimal(10) ** -len(decimals), context=_EXACT):f}".partition(".")
    fraction = fraction.rstrip("0").ljust(decimals.rfind("0") + 1, "0")
    return before + _whole(whole, body[:point]) + (f".{fraction}" if fraction else "") + "".join(map(_literal, after))


def _whole(digits: str, tokens: list[str]) -> str:
    """Other signs may stand between the digits, as in a telephone number."""
    digits = digits.lstrip("0").rjust(tokens.count("0"), "0")
    if "," in tokens and all(token in _DIGIT or token == "," for token in tokens):
        return re.sub(r"(?<=\d)(?=(?:\d{3})+$)", ",", digits)
    left, shown = list(digits), []
    for token in reversed(tokens):
        if left:
            shown.append(left.pop() if token in _DIGIT else _literal(token))
    return "".join(left + shown[::-1])


def _fraction(number: Decimal, shape: str) -> str:
    above, _, below = shape.partition("/")
    if fixed := re.match(r"[1-9]\d*", below):
        denominator = int(fixed[0])
    else:
        denominator = Fraction(number).limit_denominator(10 ** max(sum(map(below.count, _DIGIT)), 1) - 1).denominator
    numerator = round(number * denominator)
    whole, rest = divmod(numerator, denominator) if " " in above else (0, numerator)
    return " ".join(filter(None, (str(whole) if whole or not rest else "", f"{rest}/{denominator}" if rest else "")))


def _moment(value: date | time, tokens: list[str]) -> str:
    if isinstance(value, time):
        value = datetime.combine(date(1900, 1, 1), value)
    at = value if isinstance(value, datetime) else datetime.combine(value, time())
    codes = [token.lower() for token in tokens]
    hour = (at.hour - 1) % 12 + 1 if {"am/pm", "a/p"} & set(codes) else at.hour
    names = {
        "mmm": calendar.month_abbr[at.month],
        "mmmm": calendar.month_name[at.month],
        "ddd": calendar.day_abbr[at.weekday()],
        "dddd": calendar.day_name[at.weekday()],
        "am/pm": "AM" if at.hour < 12 else "PM",
        "a/p": "A" if at.hour < 12 else "P",
    }
    units = [(place, code[0]) for place, code in enumerate(codes) if re.fullmatch("[ymdhs]+", code)]
    shown = [_literal(token) if token != "@" else "" for token in tokens]
    for index, (place, unit) in enumerate(units):
        around = [each for _, each in (units[index - 1 : index] or [(0, "")]) + units[index + 1 : index + 2]]
        minutes = unit == "m" and (around[0] == "h" or around[1:] == ["s"])
        count = at.minute if minutes else {"y": at.year, "m": at.month, "d": at.day, "h": hour, "s": at.second}[unit]
        short_year = unit == "y" and len(codes[place]) < 3
        shown[place] = f"{count % 100:02}" if short_year else f"{count:0{min(len(codes[place]), 2)}}"
    return "".join(
        names.get(code[:4] if code[0] in "md" else code, each) for code, each in zip(codes, shown, strict=True)
    ).strip()
