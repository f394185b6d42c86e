"""Clause numbers that a browser counts: those of lists, and those that a style sheet writes (CSS Lists 3)."""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import tinycss2
from lxml import etree

from pincite.pipeline.documents.formats.html.css import Style, Styles
from pincite.pipeline.documents.formats.numerals import numeral

_ITEM = "list-item"
_CHANGE = re.compile(r"([a-z_][\w-]*)(?:\s+(-?\d{1,9}))?")
_LIST_STYLES = {"none": "none", "decimal": "decimal", "decimal-leading-zero": "decimalZero"} | {
    name: style
    for style, names in {
        "lowerLetter": ("a", "lower-alpha", "lower-latin"),
        "upperLetter": ("A", "upper-alpha", "upper-latin"),
        "lowerRoman": ("i", "lower-roman"),
        "upperRoman": ("I", "upper-roman"),
    }.items()
    for name in names
}


@dataclass
class _Counter:
    scope: etree._Element | None  # It lasts until this element ends.
    value: int


class Counters:
    """Is told of each element that is shown, in order."""

    def __init__(self, styles: Styles) -> None:
        self._styles = styles
        self._open: defaultdict[str, list[_Counter]] = defaultdict(list)

    def enter(self, element: etree._Element) -> str:
        """What is written before the element's own text."""
        backward = "reversed" in element.attrib
        if element.tag in ("ol", "ul"):
            first = whole_number(element.get("start"), len(element.findall("li")) if backward else 1)
            self._open[_ITEM].append(_Counter(element, first + 1 if backward else first - 1))
        self._count(self._styles.get((element, None), {}), element.getparent())
        marker = self._marker(element) if element.tag == "li" else ""
        return " ".join(filter(None, (marker, self.written(element, "before"))))

    def written(self, element: etree._Element, pseudo: str) -> str:
        style = self._styles.get((element, pseudo))
        if not style or "content" not in style or style.get("display") == "none":
            return ""
        self._count(style, element)
        if style.get("visibility") == "hidden" or style.get("height") in ("0", "1px"):  # For layout, or screen readers.
            return ""
        text = "".join(map(self._piece, tinycss2.parse_component_value_list(style["content"])))
        return re.sub("[\ue000-\uf8ff]", "", text).strip()  # Those are icons.

    def leave(self, element: etree._Element) -> None:
        for counters in self._open.values():
            while counters and counters[-1].scope is element:
                counters.pop()

    def _count(self, style: Style, scope: etree._Element | None) -> None:
        for name, value in _CHANGE.findall(style.get("counter-reset", "")):
            counters = self._open[name]
            if counters and counters[-1].scope is scope:
                counters.pop()
            if name != _ITEM:  # A list has started its own.
                counters.append(_Counter(scope, int(value or 0)))
        for name, value in _CHANGE.findall(style.get("counter-increment", "")):
            if name != _ITEM:
                self._innermost(name, scope).value += int(value or 1)
        for name, value in _CHANGE.findall(style.get("counter-set", "")):
            self._innermost(name, scope).value = int(value or 0)

    def _innermost(self, name: str, scope: etree._Element | None) -> _Counter:
        if not self._open[name]:
            self._open[name].append(_Counter(scope, 0))
        return self._open[name][-1]

    def _marker(self, item: etree._Element) -> str:
        holder = next(item.iterancestors("ol", "ul"), item)
        counter = self._innermost(_ITEM, item.getparent())
        counter.value = whole_number(item.get("value"), counter.value + (-1 if "reversed" in holder.attrib else 1))
        if self._styles.get((item, None), {}).get("display", _ITEM) != _ITEM:
            return ""
        if written := self.written(item, "marker"):
            return written
        styles = (self._styles.get((each, None), {}) for each in (item, holder))
        stated = (style.get(name) for style in styles for name in ("list-style-type", "list-style"))
        named = next(filter(None, stated), None) or item.get("type") or holder.get("type") or ""
        style = next((_LIST_STYLES[word] for word in named.split() if word in _LIST_STYLES), "decimal")
        if style == "none":
            return ""
        return f"{numeral(counter.value, style)}." if holder.tag == "ol" else "•"

    def _piece(self, token: Any) -> str:
        if token.type == "string":
            return str(token.value)
        if token.type != "function" or token.lower_name not in ("counter", "counters"):
            return ""
        name, *styles = [each.lower_value for each in token.arguments if each.type == "ident"] or [""]
        style = _LIST_STYLES.get(styles[0], "decimal") if styles else "decimal"
        values = [numeral(counter.value, style) for counter in self._open[name]] or ["0"]
        joint = next((str(each.value) for each in token.arguments if each.type == "string"), "")
        return joint.join(values) if token.lower_name == "counters" else values[-1]


def whole_number(text: str | None, default: int) -> int:
    return int(text) if text and text.isdecimal() and len(text) < 10 else default
