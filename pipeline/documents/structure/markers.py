"""The numbers that open clauses: "8.1", "(a)", "ARTICLE IV", "第三条"."""

import re
from dataclasses import dataclass
from itertools import chain, repeat

from pincite.pipeline.quantities.numbers import parse_chinese

_CHINESE = "〇零一二三四五六七八九十百"
_ITEM = r"[a-z]{1,2}|[ivxl]{3,7}|[A-Z]|[IVXL]{2,7}|\d{1,2}"
MARKER = re.compile(
    rf"""(?:\#{{1,6}}[ ]+)?(?:[-*][ ]+)?(?:\*\*)?(?:
      (?P<attachment>(?i:exhibit|schedule|annex|appendix|attachment)[^\S\n]+
        (?:[A-Z]|[IVX]{{2,4}}|\d{{1,2}})(?:[.-]\d{{1,2}})?)(?![\w(])[.:]?
    | (?P<division>(?i:article|part))[^\S\n]+(?P<article>[IVXL]{{1,7}}|\d{{1,2}}|[A-H])(?!\w|\.\d)[.:]?
    | (?P<named>(?i:section|clause|article)[^\S\n]+|§[ ]?)?
        (?P<decimal>\d{{1,3}}(?:\.(?:[1-9]\d\d|\d\d?)){{0,5}})(?P<inserted>[A-D]\b)?(?P<stop>\\?\.|[)、])?(?![\d%,])
    | \((?P<bracketed>{_ITEM})\)
    | (?P<closed>[a-z]|[ivx]{{2,4}}|[A-Z])\)
    | (?P<dotted>[a-z]|[ivx]{{2,4}}|[A-Z]|[IVX]{{2,5}})\.(?=\s)
    | (?P<chinese>第(?P<count>[{_CHINESE}\d]{{1,6}})(?P<unit>[章节条]))
    | [（(](?P<chinese_item>[{_CHINESE}]{{1,3}}|\d{{1,2}})[）)]
    | (?P<chinese_point>[{_CHINESE}]{{1,3}})、
    )""",
    re.VERBOSE,
)
# An attachment's name in capitals, with its title: a heading even where nothing else sets it off.
CAPTIONED = re.compile(
    r"\b(?:EXHIBIT|SCHEDULE|ANNEX|APPENDIX|ATTACHMENT) (?:[A-Z]|[IVX]{2,4}|\d\d?) ?[-–—:] +(?=[A-Z])"
)
_FOLLOWING = re.compile(r"[\s*]{0,80}(.?)", re.DOTALL)
_CITED_HEADING = re.compile(r" \([A-Z][^()]{2,80}\)(?: [a-z]|[,;])")  # "Section 8.1 (Caps) does not apply"
_SHAPES = {"bracketed": "({})", "closed": "{})", "dotted": "{}."}  # By the group of MARKER.
_ROMAN = re.compile(r"(?:xl|l?x{0,3})(?:ix|iv|v?i{0,3})")


@dataclass(frozen=True)
class Marker:
    """A clause number as printed. "(i)" has two `readings`: the ninth letter, or a roman one."""

    label: str
    readings: tuple[tuple[str, int], ...]
    end: int
    bare: bool = False  # "7 Term" is a clause number only where it follows 6, and "5.2 pay" only after 5.1.

    @property
    def style(self) -> str:
        return self.readings[0][0]

    @property
    def numbers(self) -> tuple[int, ...]:
        return tuple(map(int, re.findall(r"\d+", self.label)))

    def goes_on_from(self, last: tuple[int, ...]) -> bool:
        """As 5.1.1, 5.2 and 6.1 do from 5.1. One number may have been skipped."""
        for depth, (own, before) in enumerate(zip(self.numbers, chain(last, repeat(0)), strict=False)):
            if own != before:
                return 0 < own - before <= 2 and set(self.numbers[depth + 1 :]) <= {1}
        return False

    def follows(self, other: "Marker") -> bool:
        return any((style, ordinal + 1) in self.readings for style, ordinal in other.readings)


def marker_at(text: str, position: int) -> Marker | None:
    """The clause number that starts at `position`, unless it reads as part of running text."""
    match = MARKER.match(text, position)
    if not match:
        return None
    end = match.end()
    following = found[1] if (found := _FOLLOWING.match(text, end)) else ""
    continues = following.islower() or following in tuple(",;)")
    if name := match["attachment"]:
        kind, number = name.split()
        return None if continues else Marker(f"{kind.title()} {number}", (("attachment", 0),), end)
    if number := match["article"]:
        ordinal = _article_ordinal(number)
        return None if continues else Marker(f"{match['division'].title()} {number}", (("article", ordinal),), end)
    if number := match["decimal"]:
        if match["stop"] == ")":
            return Marker(f"({number})", (("1)", int(number.split(".")[-1])),), end)
        dotted = "." in number and not match["named"]
        if continues and not (dotted and following.islower() and text[end].isspace()):
            return None
        if (text[end : end + 1] == "(" and match["named"]) or _CITED_HEADING.match(text, end):
            return None
        may_be_a_figure = dotted and (continues or following == "|" or bool(re.search(r"\.\d{3}", number)))
        bare = may_be_a_figure or not (match["named"] or match["stop"] or dotted)
        return Marker(number + (match["inserted"] or ""), (("decimal", int(number.split(".")[-1])),), end, bare)
    if match["chinese"]:
        return Marker(match["chinese"], ((match["unit"], _chinese(match["count"])),), end)
    if number := match["chinese_item"]:
        return Marker(f"（{number}）", (("（1）" if number.isdigit() else "（一）", _chinese(number)),), end)
    if number := match["chinese_point"]:
        return Marker(number, (("一、", _chinese(number)),), end)
    group = next(name for name in _SHAPES if match[name])
    item, shape = match[group], _SHAPES[group]
    readings = tuple((shape.format(kind), ordinal) for kind, ordinal in _readings(item))
    return Marker(f"({item})", readings, end) if readings else None


def _article_ordinal(number: str) -> int:
    """0 for a letter, as in "Part B"."""
    if number.isdigit():
        return int(number)
    return _roman(number) if number[0] in "IVXL" else 0


def _readings(item: str) -> list[tuple[str, int]]:
    if item.isdigit():
        return [("1", int(item))]
    lower = item.lower()
    readings = []
    if len(set(lower)) == 1 and len(lower) <= 2:
        readings.append(("a", ord(lower[0]) - ord("a") + 1 + 26 * (len(lower) - 1)))
    if _ROMAN.fullmatch(lower):
        readings.append(("i", _roman(lower)))
    return [(kind.upper() if item.isupper() else kind, ordinal) for kind, ordinal in readings]


def _roman(numeral: str) -> int:
    values = [{"i": 1, "v": 5, "x": 10, "l": 50}[letter] for letter in numeral.lower()]
    return sum(-v if v < after else v for v, after in zip(values, [*values[1:], 0], strict=True))


def _chinese(numeral: str) -> int:
    return int(numeral) if numeral.isdecimal() else parse_chinese(numeral)
