"""Word's automatic numbers. The file stores only the rules, so the counting is done again here."""

import re
from collections import defaultdict

from pincite.pipeline.formats.docx.package import Element, Package, is_on, value, whole_number
from pincite.pipeline.formats.docx.styles import Styles, first_value
from pincite.pipeline.formats.numerals import numeral

_LEVELS = 9


class Numbering:
    def __init__(self, package: Package, styles: Styles) -> None:
        self._styles = styles
        self._abstracts = {each.get("abstractNumId"): each for each in package.children("numbering", "abstractNum")}
        self._lists = {each.get("numId"): each for each in package.children("numbering", "num")}
        # Lists that share a definition count on together, until one of them says to start again.
        self._counters: defaultdict[Element, dict[int, int]] = defaultdict(dict)
        self._restarted: set[tuple[Element, int]] = set()

    def label(self, paragraph: Element, styles: list[Element]) -> str:
        """The paragraph's number as displayed, or "". Call once for each paragraph, in order."""
        listed = self._lists.get(first_value([paragraph, *styles], "pPr/numPr/numId"))
        abstract = self._definition(listed)
        if listed is None or abstract is None:
            return ""
        levels = {each.get("ilvl"): each for each in (*abstract.iterfind("lvl"), *listed.iterfind("lvlOverride/lvl"))}
        rules = [levels.get(str(depth)) for depth in range(_LEVELS)]
        depth = _depth(paragraph, styles, rules)
        counters = self._counters[abstract]
        self._count(counters, listed, rules, depth)
        if _style(rules[depth]) == "bullet":
            return "•"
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


def _depth(paragraph: Element, styles: list[Element], rules: list[Element | None]) -> int:
    """The paragraph's own level, or else the level that claims its style."""
    claimed = (i for style in styles for i, rule in enumerate(rules) if value(rule, "pStyle") == style.get("styleId"))
    stated = next((holder for holder in styles if holder.find("pPr/numPr/ilvl") is not None), None)
    inherited = next(claimed, whole_number(stated, "pPr/numPr/ilvl", 0))
    return min(whole_number(paragraph, "pPr/numPr/ilvl", inherited), _LEVELS - 1)


def _style(rule: Element | None) -> str:
    return value(rule, ".//numFmt") or "decimal"
