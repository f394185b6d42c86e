"""Word's automatic numbers. The file stores only the rules, so the counting is done again here."""

import re
from collections import defaultdict

from pincite.pipeline.documents.formats.docx.package import Element, Package, is_on, value, whole_number
from pincite.pipeline.documents.formats.docx.styles import Styles, first_value
from pincite.pipeline.documents.formats.numerals import numeral
from pincite.pipeline.documents.formats.symbols import shown_in

_LEVELS = 9
_OUTLINE = "upperRoman upperLetter decimal lowerLetter decimal lowerLetter lowerRoman lowerLetter lowerRoman".split()
# The lists that Word has for number fields: each level's style, and its text.
_BUILT_IN = {
    "legaldefault": [("decimal", "".join(f"%{n + 1}." for n in range(depth + 1))) for depth in range(_LEVELS)],
    "outlinedefault": list(zip(_OUTLINE, "%1. %2. %3. %4) (%5) (%6) (%7) (%8) (%9)".split(), strict=True)),
    "numberdefault": list(
        zip(["decimal", "lowerLetter", "lowerRoman"] * 3, "%1) %2) %3) (%4) (%5) (%6) %7. %8. %9.".split(), strict=True)
    ),
}
_FIELD_STYLES = {"alphabetic": "lowerLetter", "ALPHABETIC": "upperLetter", "roman": "lowerRoman", "ROMAN": "upperRoman"}


class Numbering:
    def __init__(self, package: Package, styles: Styles) -> None:
        self._styles = styles
        self._abstracts = {each.get("abstractNumId"): each for each in package.children("numbering", "abstractNum")}
        self._lists = {each.get("numId"): each for each in package.children("numbering", "num")}
        # Lists that share a definition count on together, until one of them says to start again.
        self._counters: defaultdict[Element, dict[int, int]] = defaultdict(dict)
        self._restarted: set[tuple[Element, int]] = set()
        self._field_counters: defaultdict[str, dict[int, int]] = defaultdict(dict)
        self._latest: Element | str = "numberdefault"  # The list that a LISTNUM field without a name goes on with.
        self._depth = 0  # Of the latest number in that list.
        self._in_paragraph = False  # Whether that number is in the present paragraph.
        self._heading = -1  # The level of the latest heading with an AUTONUM field.

    def label(self, paragraph: Element, styles: list[Element]) -> str:
        """The paragraph's number as displayed, or "". Call once for each paragraph, in order."""
        self._in_paragraph = False
        listed = self._lists.get(first_value([paragraph, *styles], "pPr/numPr/numId"))
        if listed is None or (abstract := self._definition(listed)) is None:
            return ""
        return self._next(listed, abstract, _depth(paragraph, styles, _rules(listed, abstract)))

    def listnum(self, switches: str) -> str:
        """The next number of a list, wherever in a paragraph the field stands (ECMA-376, 17.16.5.33)."""
        name = switches.partition("\\")[0].strip(' "').lower()
        named = (each for each in self._lists.values() if (value(self._definition(each), "name") or "").lower() == name)
        listed = next(named, name if name in _BUILT_IN else self._latest) if name else self._latest
        level, start = (re.search(rf"\\{letter}\s*\"?(\d{{1,4}})", switches, re.IGNORECASE) for letter in "ls")
        implied = self._depth + self._in_paragraph if listed == self._latest else 0
        depth = min(max(int(level[1]) - 1 if level else implied, 0), _LEVELS - 1)
        first = int(start[1]) if start else None
        if isinstance(listed, str):
            self._latest, self._depth, self._in_paragraph = listed, depth, True
            return _built_in(_BUILT_IN[listed], self._field_counters[listed], depth, first)
        abstract = self._definition(listed)
        return "" if abstract is None else self._next(listed, abstract, depth, first)

    def autonum(self, kind: str, switches: str, heading: int | None) -> str:
        """Headings count at their own level, and other paragraphs one below the latest heading."""
        self._heading = self._heading if heading is None else heading
        depth = min(self._heading + 1 if heading is None else heading, _LEVELS - 1)
        rules = _BUILT_IN["outlinedefault" if kind == "AUTONUMOUT" else "legaldefault"]
        if kind == "AUTONUM":
            style = re.search(r"\\\*\s*(\w+)", switches)
            stop = re.search(r'\\s\s*"?([^\s"])', switches)
            shape = f"%{depth + 1}{stop[1] if stop else '.'}"
            rules = [(_FIELD_STYLES.get(style[1] if style else "", "decimal"), shape)] * _LEVELS
        label = _built_in(rules, self._field_counters["autonum"], depth, None)
        return label.removesuffix(".") if "\\e" in switches.lower() else label

    def _next(self, listed: Element, abstract: Element, depth: int, start: int | None = None) -> str:
        rules, counters = _rules(listed, abstract), self._counters[abstract]
        self._count(counters, listed, rules, depth)
        if start is not None:
            counters[depth] = start
        if _style(rules[depth]) == "bullet":
            return _bullet(rules[depth])
        self._latest, self._depth, self._in_paragraph = listed, depth, True
        legal = is_on(value(rules[depth], "isLgl"))

        def shown(placeholder: re.Match[str]) -> str:
            level = int(placeholder[1]) - 1
            style = _style(rules[level])
            return numeral(counters.get(level, 1), "decimal" if legal and style != "decimalZero" else style)

        return re.sub(r"%([1-9])", shown, (value(rules[depth], "lvlText") or "")[:100]).strip()

    def _definition(self, listed: Element | None) -> Element | None:
        abstract = self._abstracts.get(value(listed, "abstractNumId"))
        if link := value(abstract, "numStyleLink"):
            linked = self._lists.get(first_value(list(self._styles.lineage(link)), "pPr/numPr/numId"))
            return self._abstracts.get(value(linked, "abstractNumId"))
        return abstract

    def _count(self, counters: dict[int, int], listed: Element, rules: list[Element | None], depth: int) -> None:
        for level in range(depth + 1):
            override = f"lvlOverride[@ilvl='{level}']/startOverride"
            start = whole_number(listed, override, whole_number(rules[level], "start", 0))
            if level < depth:
                counters.setdefault(level, start)
                continue
            if listed.find(override) is not None and (listed, level) not in self._restarted:
                self._restarted.add((listed, level))
                counters.pop(level, None)
            counters[level] = counters.get(level, start - 1) + 1
        for deeper in range(depth + 1, _LEVELS):
            if depth < whole_number(rules[deeper], "lvlRestart", deeper):
                counters.pop(deeper, None)


def _rules(listed: Element, abstract: Element) -> list[Element | None]:
    levels = {each.get("ilvl"): each for each in (*abstract.iterfind("lvl"), *listed.iterfind("lvlOverride/lvl"))}
    return [levels.get(str(depth)) for depth in range(_LEVELS)]


def _built_in(rules: list[tuple[str, str]], counters: dict[int, int], depth: int, start: int | None) -> str:
    for level in range(_LEVELS):
        if level < depth:
            counters.setdefault(level, 1)
        elif level > depth:
            counters.pop(level, None)
    counters[depth] = counters.get(depth, 0) + 1 if start is None else start
    return re.sub(r"%(\d)", lambda at: numeral(counters[int(at[1]) - 1], rules[int(at[1]) - 1][0]), rules[depth][1])


def _bullet(rule: Element | None) -> str:
    """A box that is ticked or empty says something. Other bullets are all alike."""
    font = None if rule is None else rule.find("rPr/rFonts")
    sign = shown_in("" if font is None else font.get("ascii", ""), value(rule, "lvlText") or "")
    return sign if sign in ("☐", "☑", "☒") else "•"


def _depth(paragraph: Element, styles: list[Element], rules: list[Element | None]) -> int:
    """The paragraph's own level, or else the level that claims its style."""
    claimed = (i for style in styles for i, rule in enumerate(rules) if value(rule, "pStyle") == style.get("styleId"))
    stated = next((holder for holder in styles if holder.find("pPr/numPr/ilvl") is not None), None)
    inherited = next(claimed, whole_number(stated, "pPr/numPr/ilvl", 0))
    return min(whole_number(paragraph, "pPr/numPr/ilvl", inherited), _LEVELS - 1)


def _style(rule: Element | None) -> str:
    return value(rule, ".//numFmt") or "decimal"
