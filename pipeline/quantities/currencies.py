"""The codes, signs and English names of currencies, from Babel's copy of the Unicode CLDR."""

import re
from functools import cache

# What contracts write and the CLDR's English lacks. "¥" and "kr" stand for themselves where the text does not say.
_ALSO = {
    "USD": "us$, u.s.$, $us, usd, dollar, dollars, u.s. dollar, u.s. dollars, united states dollar,"
    " united states dollars, 美元",
    "EUR": "eur, euro, euros, 欧元",
    "GBP": "gbp, £gb, pound sterling, pounds sterling, 英镑",
    "¥": "¥, ￥",
    "CNY": "rmb, cny, yuan, renminbi, 元, 圆, 人民币",
    "JPY": "jpy, jp¥, yen, 日元, 円",
    "HKD": "hkd, 港元, 港币",
    "CAD": "c$, cdn$, can$, $ca, cad",
    "AUD": "au$, $au, aud",
    "SGD": "s$, sg$, sgd",
    "INR": "rs, rs., rupee, rupees",
    "CHF": "chf, sfr, sfr.",
    "kr": "kr, kr.",
    "PLN": "zł",
    "CZK": "kč",
    "RUB": "₽",
    "TRY": "₺",
    "UAH": "₴",
    "THB": "฿",
    "NGN": "₦",
}
# Codes that are also words or abbreviations in capitals: "ALL 50 STATES", "PHP 8".
WORDLIKE = frozenset("ALL AMD BAM BOB BSD COP CUP CVE DOP GEL MAD MOP PEN PHP RON RUB SOS SSP TOP TRY".split())
_SHARED_SIGNS = {
    "¥": {"JPY": r"\b(?:yen|jpy)\b|日元|円", "CNY": r"\b(?:rmb|cny|yuan|renminbi)\b|人民币"},
    "kr": {"DKK": r"\b(?:dkk|danish)\b", "NOK": r"\b(?:nok|norwegian)\b", "SEK": r"\b(?:sek|swedish)\b"},
}
_LONGEST = 40  # Characters of a name.
_SIGN_BEFORE = re.compile(r"(?:(?<![A-Za-z])[A-Za-z.]{1,8})?[^\w\s()|,.:;-]$|(?<![A-Za-z])[A-Za-z]{2,8}\.?$")
_HAN_BEFORE = re.compile(r"(?:人民币|港币|美元|欧元|英镑|日元)$")
_WORD_END = re.compile(r"(?<=\S)(?![A-Za-z])")


def is_currency(unit: str) -> bool:
    return unit in _SHARED_SIGNS or (len(unit) == 3 and unit.isupper())


def sign_ending(text: str) -> str:
    """The currency's sign or code that the text ends with, or nothing."""
    match = _SIGN_BEFORE.search(text) or _HAN_BEFORE.search(text)
    if not match:
        return ""
    # In "of$5" only the last character is the sign, but "Z$5" is some other dollar.
    bare = match[0][-1] if match[0][:-1].islower() or match[0].startswith(".") else ""
    return next((sign for sign in (match[0], bare) if code_of(sign)), "")


def name_at(text: str, offset: int) -> str:
    """The longest sign, code or name of a currency that starts at the offset, or nothing."""
    ahead = text[offset : offset + _LONGEST]
    if ahead[:1].lower() not in _initials():
        return ""
    names = [ahead[: end.start()] for end in _WORD_END.finditer(ahead)]
    return next((name for name in reversed(names) if code_of(name)), "")


def code_of(name: str) -> str | None:
    """A code counts only in capitals, but for the commonest."""
    return _codes().get(name) or _codes().get(" ".join(name.lower().split()))


def settled(code: str, text: str) -> str:
    """The one currency that the text names, of those that share a sign."""
    named = [each for each, name in _SHARED_SIGNS.get(code, {}).items() if re.search(name, text, re.IGNORECASE)]
    return named[0] if len(named) == 1 else code


def has_three_decimals(code: str) -> bool:
    from babel.numbers import get_currency_precision

    return get_currency_precision(code) == 3


@cache
def _initials() -> frozenset[str]:
    return frozenset(name[0].lower() for name in _codes())


@cache
def _codes() -> dict[str, str]:
    from babel.core import Locale, get_global
    from babel.numbers import get_currency_name

    english, codes = Locale("en"), dict[str, str]()
    for currencies in get_global("territory_currencies").values():
        for code, _, withdrawn, is_tender in currencies:
            if is_tender and (not withdrawn or withdrawn[0] >= 2015):
                names = [get_currency_name(code, count, english) for count in (1, 2)]
                sign = english.currency_symbols.get(code, code)
                codes |= {code: code} | {name.lower(): code for name in (*names, sign) if name != code}
    return codes | {name: code for code, names in _ALSO.items() for name in names.split(", ")}
