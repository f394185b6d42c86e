"""What the characters of symbol fonts show. In Wingdings "þ" is a ticked box, and in Wingdings 2 "R" is."""

import re
from functools import cache


def _signs(**codes: str) -> dict[int, str]:
    signs = {"empty": "☐", "ticked": "☒", "tick": "✓", "cross": "✗", "bullet": "•"}
    return {int(code, 16): signs[name] for name, listed in codes.items() for code in listed.split()}


_GREEK = dict(zip(b"abgdezhqiklmnxoprstufcyw", "αβγδεζηθικλμνξοπρστυφχψω", strict=True))
_FONTS = {
    "wingdings2": _signs(empty="2A 30 35 81 99 9A A3 A4 A5", ticked="51 52 53 54 55 56", tick="50", cross="4F")
    | _signs(bullet="95 96 97 98 9F A0 A1 A2"),
    "wingdings": _signs(empty="6F 70 71 72 A1 A8", ticked="78 FD FE", tick="FC", cross="FB")
    | _signs(bullet="6C 6E 75 76 77 9F A7 B7 D8"),
    "webdings": _signs(empty="63", tick="61", cross="72"),
    "zapfdingbats": _signs(empty="6F 70 71 72", tick="33 34", cross="35 36 37 38", bullet="6C 6E 75"),
    "symbol": _GREEK
    | {code: chr(code) for code in b" !#%&()+,./0123456789:;<=>?[]_{|}"}
    | dict(zip(b"-DSW\xa3\xb0\xb1\xb3\xb4\xb7\xb8\xb9\xbb\xd2\xd3\xd4", "-ΔΣΩ≤°±≥×•÷≠≈®©™", strict=True)),
}


@cache
def symbol_font(name: str) -> str | None:
    """The known font that a name such as "BCDEEE+Wingdings2-Regular" stands for."""
    plain = re.sub(r"[^a-z0-9]", "", name.rpartition("+")[2].lower())
    found = re.fullmatch(r"(?:itc)?(wingdings2?|webdings|zapfdingbats|symbol)(?:regular|mt|std|itc|bold)*", plain)
    return found[1] if found else None


def shown_in(font: str, text: str) -> str:
    """Files give a symbol's code either as it is or moved up to U+F000. One that is not known stays."""
    known = symbol_font(font) or ""
    signs = _FONTS.get(known, {})
    moved = {0xF000 + code: sign for code, sign in signs.items()}
    # Symbol has signs of its own in Unicode, such as "×", whose codes mean something else in the font.
    return text.translate(moved if known == "symbol" else moved | signs)
