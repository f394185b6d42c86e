"""The cascade, for the few properties that change what a page says."""

import re
from collections import ChainMap, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

import cssselect2
import tinycss2
from lxml import etree

from pincite.pipeline.errors import UnreadableFile

Style = dict[str, str]
Styles = dict[tuple[etree._Element, str | None], Style]  # By element and pseudo-element, such as "before".

_PROPERTIES = frozenset(
    """background background-color background-image bottom break-after break-before color content counter-increment
    counter-reset counter-set display font font-family font-size height left list-style list-style-type
    opacity page-break-after page-break-before position text-decoration text-decoration-line top
    vertical-align visibility""".split()
)
_VARIABLE = re.compile(r"var\(\s*(--[\w-]+)\s*(?:,([^()]*))?\)")
_WIDTH = re.compile(r"\(\s*(min|max)-width\s*:\s*(\d+)(?:\.\d+)?(px|r?em)\s*\)")
_SCREEN = 1280  # Pixels across.
_DEEPEST = 5  # Rules within rules, and variables within variables.
_Declaration = tuple[str, str, bool]  # Name, value, and whether it is important.


def cascade(root: etree._Element) -> Styles:
    """What the page's own style sheets and `style` attributes declare for each element. Linked sheets are not read."""
    matcher, styled = cssselect2.Matcher(), False
    for sheet in root.iter("style"):
        if _is_for_screens(sheet.get("media", "all")):
            for selector, declared in _rules(tinycss2.parse_stylesheet(sheet.text or "", True, True)):
                matcher.add_selector(selector, declared)
                styled = True
    found: defaultdict[tuple[etree._Element, str | None], list[_Declaration]] = defaultdict(list)
    try:
        for wrapped in cssselect2.ElementWrapper.from_html_root(root).iter_subtree() if styled else ():
            _ = wrapped.ancestors  # Each builds on its parent's, by recursion unless they are asked for in order.
            for _, _, pseudo, declared in matcher.match(wrapped):
                found[wrapped.etree_element, pseudo] += declared
    except RecursionError:
        raise UnreadableFile("it is too tangled for its style sheets to be applied; print it to PDF") from None
    for element in root.iterfind(".//*[@style]"):
        found[element, None] += _inline(element.get("style", ""))
    styles = {
        key: {name: value for name, value, _ in sorted(declared, key=lambda each: each[2])}
        for key, declared in found.items()
    }
    for (element, _), style in styles.items():
        for name in _PROPERTIES.intersection(style):
            if "var(" in style[name]:
                holders = (styles.get((each, None), {}) for each in (element, *element.iterancestors()))
                style[name] = _with_variables(style[name], ChainMap(style, *holders))
    return styles


def _with_variables(value: str, variables: Mapping[str, str]) -> str:
    for _ in range(_DEEPEST):
        value = _VARIABLE.sub(lambda used: variables.get(used[1], used[2] or "unknown").strip(), value[:1000])
    return value


def _rules(rules: Iterable[Any], outer: str = "", depth: int = 0) -> Iterator[tuple[Any, tuple[_Declaration, ...]]]:
    """`outer` is the selector of the rule that these stand in."""
    for rule in rules if depth < _DEEPEST else ():
        if rule.type not in ("qualified-rule", "at-rule") or not rule.content:
            continue
        prelude = tinycss2.serialize(rule.prelude).strip()
        if rule.type == "at-rule":
            grouping = rule.lower_at_keyword in ("layer", "supports") and not prelude.startswith("not")
            if not (grouping or (rule.lower_at_keyword == "media" and _is_for_screens(prelude))):
                continue
            selector = outer
        elif outer:
            selector = (prelude if "&" in prelude else f"& {prelude}").replace("&", f":is({outer[:1000]})")
        else:
            selector = prelude
        if selector and (declared := _declarations(rule.content)):
            with suppress(cssselect2.SelectorError):  # A browser passes over a rule that it cannot parse.
                yield from ((each, declared) for each in cssselect2.compile_selector_list(selector))
        yield from _rules(tinycss2.parse_blocks_contents(rule.content, True, True), selector, depth + 1)


def _is_for_screens(media: str) -> bool:
    """As wide as a desktop screen."""

    def judged(limit: re.Match[str]) -> str:
        pixels = int(limit[2]) * (1 if limit[3] == "px" else 16)
        return "all" if (pixels <= _SCREEN) == (limit[1] == "min") else "none"

    queries = _WIDTH.sub(judged, media.lower()).split(",")
    return any(set(query.split()) <= {"all", "screen", "only", "and"} for query in queries)


@lru_cache(maxsize=1024)
def _inline(style: str) -> tuple[_Declaration, ...]:
    return _declarations(style)


def _declarations(block: Any) -> tuple[_Declaration, ...]:
    declared = []
    for each in tinycss2.parse_blocks_contents(block, True, True):
        if each.type == "declaration" and (each.lower_name in _PROPERTIES or each.name.startswith("--")):
            value = tinycss2.serialize(each.value).strip()
            declared.append((each.lower_name, value if each.lower_name == "content" else value.lower(), each.important))
    return tuple(declared)
