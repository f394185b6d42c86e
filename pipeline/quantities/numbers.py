"""Numbers and dates as documents write them: "1,250.50", "forty-five", "壹拾贰万"."""

import re
from decimal import Decimal

from pincite.pipeline.quantities.digits import DIGITS as DIGITS
from pincite.pipeline.quantities.digits import DecimalMark, parse_digits

SCALES: dict[str, int] = {
    word: 10**power
    for power, words in {
        2: "hundred 百",
        3: "thousand thousands k tsd 千",
        4: "万 萬",
        5: "lakh lakhs lac lacs",
        6: "million millions millionen millones milioni miljoen mio mill mil mln mm mn m 百万",
        7: "crore crores cr 千万",
        8: "亿 億",
        9: "billion billions milliard milliards milliarden mrd bln bn b",
        12: "trillion trillions trn tn",
    }.items()
    for word in words.split()
}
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
_PLACE = r"(?:hundred|thousand|lakhs?|lacs?|million|crores?|billion|trillion)\b"
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "sixth": 6, "eighth": 8, "tenth": 10}
_PARTS |= {"twelfth": 12, "sixteenth": 16, "twentieth": 20, "hundredth": 100}
_FRACTION = rf"(?:(?:{_WORD}|an?\b)[\s-]+(?:{'|'.join(_PARTS)})s?\b|half\b)"
_WHOLE = (
    rf"(?:{_WORD}|(?:a\s+)?{_PLACE})(?:[\s-]+(?:and\s+)?(?:{_WORD}(?![\s-]+(?:{'|'.join(_PARTS)}))|{_PLACE})){{0,16}}"
)
_DECIMALS = rf"(?:\s+point(?:[\s-]+(?:{_WORD}|zero\b)){{1,6}}(?:\s+{_PLACE})?)"
# "one-half of one", "half a million", "three quarters of a", "two and a half", "one-half", "a hundred and fifty".
ENGLISH = (
    rf"(?:\b(?:{_FRACTION}\s+(?:of\s+)?(?:{_WHOLE}|an?\b)|{_FRACTION}"
    rf"|zero{_DECIMALS}|{_WHOLE}(?:{_DECIMALS}|[\s-]+and[\s-]+{_FRACTION}(?:\s+{_PLACE})?)?))"
)
CHINESE = rf"(?<![第\d])[{''.join(_HAN_DIGITS)}十拾][{''.join(_HAN_DIGITS | _HAN_PLACES)}万萬亿]{{0,20}}"
_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t(?:ember)?)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\.?"
)
DAYS_OF_A_MONTH = {
    word: day
    for day, word in enumerate(
        [*ORDINALS, "twentieth", *(f"twenty-{each}" for each in ORDINALS[:9]), "thirtieth", "thirty-first"], 1
    )
}
DAY_IN_WORDS = rf"(?:(?:(?:twenty|thirty)[\s-]+)?(?:{'|'.join(ORDINALS)})|twentieth|thirtieth)\b"
# A raised "th" may come out of a PDF in two pieces.
_DAY = rf"(?:\d{{1,2}} ?(?:s ?t|n ?d|r ?d|t ?h)?|_+|{DAY_IN_WORDS}(?: ?\(\d\d?(?:st|nd|rd|th)\))?)"
MONTH = re.compile(_MONTH)
DATE = re.compile(
    rf"\b(?:{_MONTH}\s+{_DAY}\s*,?\s*\d{{4}}|{_DAY}\s+(?:day\s+)?(?:of\s+)?{_MONTH},?\s+\d{{4}}"
    r"|\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{4})|\d{4}\s?年\s?\d\d?\s?月\s?\d\d?\s?日",
    re.IGNORECASE,
)


def parse_number(text: str, decimal_mark: DecimalMark | None = None) -> Decimal | None:
    """None for digits with no one reading, such as "1.250" without a `decimal_mark`."""
    if not text[0].isalpha():
        return parse_digits(text, decimal_mark)
    return Decimal(parse_chinese(text)) if text[0] in _HAN_DIGITS | _HAN_PLACES else _english(text.lower())


def _english(text: str) -> Decimal:
    whole, point, rest = text.partition("point")
    if point:
        words = re.findall("[a-z]+", rest)
        scale = SCALES[words.pop()] if words[-1] in SCALES else 1
        decimals = "".join(str(_whole(each)) for each in re.findall(r"\w+ty \w+|\w+", " ".join(words)))
        return Decimal(f"{_whole(whole)}.{decimals}") * scale
    fraction = re.search(rf"\b{_FRACTION}", text)
    if not fraction:
        return Decimal(_whole(text))
    *count, part = re.findall("[a-z]+", fraction[0])
    share = Decimal(_whole(" ".join(count)) or 1) / _PARTS[part.removesuffix("s")]
    return (_whole(text[: fraction.start()]) + share) * (_whole(text[fraction.end() :]) or 1)


def _whole(text: str) -> int:
    total = group = 0
    for word in re.findall("[a-z]+", text):
        if word == "hundred":
            group = (group or 1) * 100
        elif word not in SCALES:
            group += _WORDS.get(word, 0)
        elif 0 < total < SCALES[word]:  # "Two thousand million".
            total, group = (total + group) * SCALES[word], 0
        else:
            total, group = total + (group or 1) * SCALES[word], 0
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
