"""The cascade, for the few properties that change what a page says."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

import cssselect2
import tinycss2
from lxml import etree

from pincite.pipeline.errors import UnreadableFile

_PROPERTIES = frozenset(
    """background background-color background-image bottom break-after break-before color display font-family font-size
    list-style list-style-type opacity page-break-after page-break-before position text-decoration
    text-decoration-line top vertical-align visibility""".split()
)
_Declaration = tuple[str, str, bool]  # Name, value, and whether it is important.


def cascade(root: etree._Element) -> dict[etree._Element, dict[str, str]]:
    """What the page's own style sheets and `style` attributes declare for each element. Linked sheets are not read."""
    matcher, styled = cssselect2.Matcher(), False
    for sheet in root.iter("style"):
        if _is_for_screens(sheet.get("media", "all")):
            for selector, declared in _rules(tinycss2.parse_stylesheet(sheet.text or "", True, True)):
                matcher.add_selector(selector, declared)
                styled = True
    found: dict[etree._Element, list[_Declaration]] = {}
    try:
        for wrapped in cssselect2.ElementWrapper.from_html_root(root).iter_subtree() if styled else ():
            _ = wrapped.ancestors  # Each builds on its parent's, by recursion unless they are asked for in order.
            if matches := [
                each for _, _, pseudo, declared in matcher.match(wrapped) if not pseudo for each in declared
            ]:
                found[wrapped.etree_element] = matches
    except RecursionError:
        raise UnreadableFile("it is too tangled for its style sheets to be applied; print it to PDF") from None
    for element in root.iterfind(".//*[@style]"):
        found.setdefault(element, []).extend(_inline(element.get("style", "")))
    return {
        element: {name: value for name, value, _ in sorted(declared, key=lambda each: each[2])}
        for element, declared in found.items()
    }


def _rules(rules: Iterable[Any], nested: bool = False) -> Iterator[tuple[Any, tuple[_Declaration, ...]]]:
    for rule in rules:
        if rule.type == "qualified-rule" and (declared := _declarations(rule.content)):
            with suppress(cssselect2.SelectorError):  # A browser passes over a rule that it cannot parse.
                yield from ((selector, declared) for selector in cssselect2.compile_selector_list(rule.prelude))
        media = rule.type == "at-rule" and rule.lower_at_keyword == "media" and rule.content
        if media and not nested and _is_for_screens(tinycss2.serialize(rule.prelude)):
            yield from _rules(tinycss2.parse_rule_list(rule.content, True, True), nested=True)


def _is_for_screens(media: str) -> bool:
    """Of every size."""
    return any(query.strip().lower() in ("", "all", "screen", "only screen") for query in media.split(","))


@lru_cache(maxsize=1024)
def _inline(style: str) -> tuple[_Declaration, ...]:
    return _declarations(style)


def _declarations(block: Any) -> tuple[_Declaration, ...]:
    return tuple(
        (each.lower_name, tinycss2.serialize(each.value).strip().lower(), each.important)
        for each in tinycss2.parse_blocks_contents(block, True, True)
        if each.type == "declaration" and each.lower_name in _PROPERTIES
    )
