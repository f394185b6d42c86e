"""Where each stretch of a document's text stands in the original file."""

import json
from bisect import bisect_right
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

# One row for each printed word, in text order. This layout is stored in libraries.
WORD = np.dtype([("start", "<u4"), ("end", "<u4"), ("page", "<u4"), ("box", "<f4", 4)])


@dataclass(frozen=True)
class Box:
    """A rectangle in PDF user space (points, origin at bottom left) on a page counted from 1."""

    page: int
    left: float
    bottom: float
    right: float
    top: float


class Part(NamedTuple):
    """Text that stands by itself, up to the next part: the body, a footnote, a sheet, an attachment.

    `unit` is what a person counts to find a place in it. This layout is stored in libraries.
    """

    start: int = 0
    name: str = ""
    unit: Literal["line", "paragraph", "row", "p."] = "line"
    has_clauses: bool = True
    marks: tuple[tuple[int, int], ...] = ()  # (offset, number) of each row or page


@dataclass(frozen=True, eq=False)
class SourceMap:
    """Word boxes, printed page labels, the outline and the parts. Files without pages have only the last two."""

    words: NDArray[np.void] = field(default_factory=lambda: np.empty(0, WORD))
    page_labels: tuple[str, ...] = ()
    outline: tuple[tuple[int, str], ...] = ()  # (offset, title), by offset
    parts: tuple[Part, ...] = (Part(),)

    @property
    def navigation(self) -> str:
        """All but the words, as libraries store it."""
        return json.dumps([self.page_labels, self.outline, *self.parts])

    @classmethod
    def restored(cls, words: bytes, navigation: str) -> "SourceMap":
        labels, outline, *stored = json.loads(navigation)
        # Up to 0.4 a part had a sixth field, a sheet's header row.
        parts = tuple(Part._make((*part[:4], tuple(map(tuple, part[4])))) for part in stored)
        return cls(np.frombuffer(words, WORD), tuple(labels), tuple(map(tuple, outline)), parts or cls.parts)

    def part(self, offset: int) -> Part:
        return self.parts[bisect_right(self.parts, offset, key=lambda part: part.start) - 1]

    def pages(self, start: int, end: int) -> tuple[int, int] | None:
        """The first and last page under a span."""
        pages = self._under(start, end)["page"]
        return (int(pages.min()), int(pages.max())) if len(pages) else None

    def page_starts(self) -> list[tuple[int, int]]:
        """A page's number and an offset, for each place where the text comes to another page."""
        firsts = self.words[np.flatnonzero(np.diff(self.words["page"], prepend=0))]
        return [(int(word["page"]), int(word["start"])) for word in firsts]

    def boxes(self, start: int, end: int) -> list[Box]:
        """One box for each printed line of the span."""
        lines: list[Box] = []
        for word in self._under(start, end):
            box = Box(int(word["page"]), *(round(float(edge), 2) for edge in word["box"]))
            if lines and (joined := _join(lines[-1], box)):
                lines[-1] = joined
            else:
                lines.append(box)
        return lines

    def areas(self, start: int, end: int) -> list[Box]:
        """One box around all that each page has of the span."""
        words = self._under(start, end)
        areas = []
        for page in np.unique(words["page"]).tolist():
            boxes = words["box"][words["page"] == page]
            edges = (*boxes[:, :2].min(axis=0), *boxes[:, 2:].max(axis=0))
            areas.append(Box(page, *(round(float(edge), 2) for edge in edges)))
        return areas

    def section(self, offset: int) -> str | None:
        """The title of the outline entry that the offset stands under."""
        first = self.part(offset).start
        return next((title for start, title in reversed(self.outline) if first <= start <= offset), None)

    def _under(self, start: int, end: int) -> NDArray[np.void]:
        first = np.searchsorted(self.words["end"], start, side="right")
        return self.words[first : np.searchsorted(self.words["start"], end)]


def _join(a: Box, b: Box) -> Box | None:
    """The box around two neighbours on one line, which runs up the page if the text is turned."""
    across = max(a.left, b.left) - min(a.right, b.right)
    along = max(a.bottom, b.bottom) - min(a.top, b.top)
    height, width = b.top - b.bottom, b.right - b.left
    level = abs(a.top - b.top) + abs(a.bottom - b.bottom) < height / 2 and across < 2 * height
    plumb = abs(a.left - b.left) + abs(a.right - b.right) < width / 20 and along < width
    if a.page != b.page or not (level or plumb):
        return None
    return Box(a.page, min(a.left, b.left), min(a.bottom, b.bottom), max(a.right, b.right), max(a.top, b.top))
