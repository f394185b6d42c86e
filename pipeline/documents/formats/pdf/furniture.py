"""Running headers, footers and page numbers: what a page repeats around its text."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from pincite.pipeline.documents.formats.pdf.lines import Run, find_lines
from pincite.pipeline.documents.structure.markers import marker_at

_EDGE_LINES = 5
_MARGIN = 0.13  # Of the page's height.
_PAGE_NUMBER = re.compile(
    r"(?i:page[ |]*|第 ?)?[-–— ]*((?:[A-Z]{1,2} ?- ?)?\d{1,5}|[ivx]{1,6})[-–— ]*(?:(?:of|/) ?\d+| ?页)?"
)
_DIGITS = re.compile(r"\d{1,9}")


class _Key(NamedTuple):
    """What repeats share: their place and words, but for one number that may count the pages.

    Lines that differ in any other figure are content, however alike they look.
    """

    place: int
    before: str
    after: str = ""
    offset: int | None = None


@dataclass
class Furniture:
    """`kept` is the first printing of each repeated line, so that its words can still be found."""

    runs: set[Run] = field(default_factory=set)
    kept: set[Run] = field(default_factory=set)
    page_numbers: dict[int, str] = field(default_factory=dict)


def find_furniture(pages: list[list[Run]]) -> Furniture:
    """Peel lines off the top and bottom of each page for as long as other pages repeat them."""
    edges = []
    for page, runs in enumerate(pages):
        lines = find_lines(runs)
        edges += [(page, lines, _outermost(lines)), (page, lines, _outermost(lines[::-1]))]
    seen: defaultdict[_Key, set[int]] = defaultdict(set)
    for page, _, outermost in edges:
        for line in outermost:
            for key in _keys(line, page):
                seen[key].add(page)
    furniture, printed = Furniture(), set()
    for page, lines, outermost in edges:
        for line in outermost:
            key = max(_keys(line, page), key=lambda key: len(seen[key]), default=_Key(0, ""))
            repeats = len(seen[key].intersection(range(page - 6, page + 7)))
            number = _PAGE_NUMBER.fullmatch(_text(line))
            inside = _MARGIN < line[0].words[0].depth < 1 - _MARGIN
            if number and inside and repeats < 2 and _is_introduced(line, lines):
                break
            if number and (repeats > 1 or _stands_apart(line, lines)):
                furniture.page_numbers[page] = number[1].replace(" ", "")
            elif repeats < max(2, min(3, len(pages))) or inside or _heads_a_table(line, lines):
                break
            elif key.offset is None or _names_the_page(key):
                furniture.kept.update([] if key in printed else line)
                printed.add(key)
                if key.offset is not None:
                    furniture.page_numbers.setdefault(page, str(page + key.offset))
            else:
                furniture.kept.update(line)  # Its changing number may mean something.
            furniture.runs.update(line)
    return furniture


def _outermost(lines: list[list[Run]]) -> list[list[Run]]:
    """The first few lines, up to the last wide gap among them: furniture stands off from the text."""
    count = 0
    for index, (line, following) in enumerate(pairwise(lines[: _EDGE_LINES + 1]), 1):
        if abs(line[0].middle - following[0].middle) > 1.6 * min(line[0].height, following[0].height):
            count = index
    return lines[:count]


def _text(line: list[Run]) -> str:
    return " ".join(run.text for run in line)


def _keys(line: list[Run], page: int) -> Iterator[_Key]:
    text = _text(line)
    if _PAGE_NUMBER.fullmatch(text):
        place = 0
    elif (marker := marker_at(text, 0)) and not marker.bare:
        return
    else:
        place = round(line[0].middle / 12)
    yield _Key(place, text)
    for number in list(_DIGITS.finditer(text))[:16]:
        yield _Key(place, text[: number.start()], text[number.end() :], int(number[0]) - page)


def _names_the_page(key: _Key) -> bool:
    at_an_end = not re.search(r"\w", key.before) or not key.after.strip(" -–—")
    return at_an_end or bool(re.search(r"(?i)(?:page|p\.|第)[ |]*$", key.before))


def _stands_apart(line: list[Run], lines: list[list[Run]]) -> bool:
    """Whether a lone number is centred under the text, where no amount in a table would be."""
    left = min(other[0].left for other in lines)
    right = max(other[-1].right for other in lines)
    off_centre = abs(line[0].left + line[-1].right - left - right) / 2
    return off_centre < (right - left) / 8 and len(line[0].text) < 12 and not re.search(r"\d{4}", line[0].text)


def _heads_a_table(line: list[Run], lines: list[list[Run]]) -> bool:
    """A long table's header is printed again at the top of each page, close above cells that keep to its columns."""
    if len(line) < 3 or line[0].words[0].depth > 0.5:
        return False
    below = [other for other in lines[: 3 * _EDGE_LINES] if other[0].middle > line[0].middle]
    rows = (other for other in below if len(other) > 1)
    return bool(below) and below[0][0].middle - line[0].middle < 2.6 * line[0].height and next(rows, None) is not None


def _is_introduced(line: list[Run], lines: list[list[Run]]) -> bool:
    """As a figure is after "as follows:"."""
    return any(_text(above).endswith(":") and below is line for above, below in pairwise(lines))
