"""Numbers and dates as documents write them: "1,250.50", "forty-five", "壹拾贰万"."""

import re
from decimal import Decimal

SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "k": 10**3}
SCALES |= dict.fromkeys(("mm", "mn", "m"), 10**6) | dict.fromkeys(("bn", "b"), 10**9)
SCALES |= {"百万": 10**6, "千万": 10**7, "千": 10**3, "万": 10**4, "萬": 10**4, "亿": 10**8}
SMALL = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
    eighteen nineteen""".split()
ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth
    fifteenth sixteenth seventeenth eighteenth nineteenth""".split()
TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_WORDS = {word: value for value, word in enumerate(SMALL, 1)} | {word: 10 * n for n, word in enumerate(TENS, 2)}
_HAN_DIGITS = {
    c: value for value, forms in enumerate("零〇 一壹 二两贰 三叁 四肆 五伍 六陆 七柒 八捌 九玖".split()) for c in forms
}
_HAN_PLACES = {c: 10**power for power, forms in enumerate(("十拾", "百佰", "千仟"), 1) for c in forms}

_WORD = rf"(?:{'|'.join(_WORDS)})\b"
DIGITS = r"(?:\d\d?[ -][1357]/[248](?=%)|\d{1,15}(?:[.,]\d{1,6}){0,5}(?!\d))"  # Also the 1-1/2 of "1-1/2%".
_PLACE = r"(?:hundred|thousand|million|billion)\b"
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "sixth": 6, "eighth": 8, "tenth": 10}
_FRACTION = rf"(?:(?:{_WORD}|an?\b)[\s-]+(?:{'|'.join(_PARTS)})s?\b|half\b)"
_WHOLE = (
    rf"(?:{_WORD}|(?:a\s+)?{_PLACE})(?:[\s-]+(?:and\s+)?(?:{_WORD}(?![\s-]+(?:{'|'.join(_PARTS)}))|{_PLACE})){{0,16}}"
)
# "one-half of one", "half a million", "three quarters of a", "two and a half", "one-half", "a hundred and fifty".
ENGLISH = (
    rf"(?:\b(?:{_FRACTION}\s+(?:of\s+)?(?:{_WHOLE}|an?\b)|{_FRACTION}"
    rf"|{_WHOLE}(?:[\s-]+and[\s-]+{_FRACTION}(?:\s+{_PLACE})?)?))"
)
CHINESE = rf"(?<![第\d])[{''.join(_HAN_DIGITS)}十拾][{''.join(_HAN_DIGITS | _HAN_PLACES)}万萬亿]{{0,20}}"
_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t(?:ember)?)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\.?"
)
_DAY = r"(?:\d{1,2} ?(?:s ?t|n ?d|r ?d|t ?h)?|_+)"  # A raised "th" may come out of a PDF in two pieces.
MONTH = re.compile(_MONTH)
DATE = re.compile(
    rf"\b(?:{_MONTH}\s+{_DAY}\s*,?\s*\d{{4}}|{_DAY}\s+(?:day\s+)?(?:of\s+)?{_MONTH},?\s+\d{{4}}"
    r"|\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{4})|\d{4}\s?年\s?\d\d?\s?月\s?\d\d?\s?日",
    re.IGNORECASE,
)


def parse_number(text: str) -> Decimal | None:
    """None for digits grouped in another way, such as "1.250,50": a guess could be a thousandfold off."""
    if mixed := re.fullmatch(r"(\d+)[ -](\d)/([1-9])", text):
        return int(mixed[1]) + Decimal(mixed[2]) / int(mixed[3])
    if text[0].isdigit():
        plain = re.fullmatch(r"(?:\d+|\d{1,3}(?:,\d{3})+)(?:\.\d+)?", text)
        return Decimal(text.replace(",", "")) if plain else None
    return _english(text.lower()) if text.isascii() else Decimal(parse_chinese(text))


def _english(text: str) -> Decimal:
    fraction = re.search(rf"\b{_FRACTION}", text)
    if not fraction:
        return Decimal(_whole(text))
    *count, part = re.findall("[a-z]+", fraction[0])
    share = Decimal(_whole(" ".join(count)) or 1) / _PARTS[part.removesuffix("s")]
    return (_whole(text[: fraction.start()]) + share) * (_whole(text[fraction.end() :]) or 1)


def _whole(text: str) -> int:
    total = group = 0
    for word in re.findall("[a-z]+", text):
        if word in SCALES:
            total, group = total + (group or 1) * SCALES[word], 0
        else:
            group = (group or 1) * 100 if word == "hundred" else group + _WORDS.get(word, 0)
    return total + group


def parse_chinese(text: str) -> int:
    for mark in "亿万萬":
        high, found, low = text.partition(mark)
        if found:
            clipped = len(low) == 1 and low in _HAN_DIGITS  # 三万五 is 35,000.
            return parse_chinese(high) * SCALES[mark] + parse_chinese(low) * (SCALES[mark] // 10 if clipped else 1)
    total = digit = 0
    for character in text:
        if character in _HAN_PLACES:
            total, digit = total + (digit or 1) * _HAN_PLACES[character], 0
        else:
            digit = digit * 10 + _HAN_DIGITS.get(character, 0)
    return total + digit
