"""Group a page's words into runs, and runs into printed lines."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from operator import attrgetter
from statistics import median

from pincite.pipeline.documents.formats.pdf.words import Rectangle, Word
from pincite.pipeline.documents.structure.markers import MARKER

WIDE_GAP = 1.2  # In line heights. Justified spaces stay under it; gutters and cell gaps pass it.
_WIDEST_STRETCH = 3.2  # Five spaces of a typewriter.


class Run:
    """Words drawn one after another on one line. `drawn` is its place in the file's own order.

    A run that opens a clause may have a `heading`, which stands in the margin and is written before it.
    """

    __slots__ = "drawn", "heading", "height", "left", "middle", "page", "right", "text", "words"

    def __init__(self, words: list[Word], drawn: int, page: int = 0) -> None:
        self.words, self.drawn, self.page = words, drawn, page
        self.heading: Sequence[Run] = ()
        if len(words) == 1:  # As most of a table's are.
            (word,) = words
            self.left, self.right, self.text = word.left, word.right, word.text
            self.middle, self.height = (word.top + word.bottom) / 2, max(word.bottom - word.top, 1.0)
            return
        self.left, self.right = min([word.left for word in words]), max([word.right for word in words])
        self.middle = median([word.top + word.bottom for word in words]) / 2
        self.height = max(median([word.bottom - word.top for word in words]), 1.0)
        self.text = "".join([f" {word.text}" if word.spaced else word.text for word in words]).strip()

    @property
    def box(self) -> Rectangle:
        lefts, bottoms, rights, tops = zip(*(word.box for word in self.words), strict=True)
        return min(lefts), min(bottoms), max(rights), max(tops)

    def having(self, words: list[Word]) -> "Run":
        return Run(words, self.drawn, self.page)

    def level_with(self, other: "Run") -> bool:
        return abs(self.middle - other.middle) < 0.45 * max(self.height, other.height)

    def far_from(self, following: "Run") -> bool:
        return following.left - self.right > WIDE_GAP * self.height


def find_runs(words: list[Word], page: int = 0) -> list[Run]:
    starts = [
        place
        for place, (a, b) in enumerate(pairwise(words), 1)
        # The first test is the usual case, for speed.
        if not ((a.top == b.top and 0 <= b.left - a.right < b.bottom - b.top) or _continues(a, b))
    ]
    cuts = pairwise([0, *starts, len(words)]) if words else ()
    return [Run(words[start:end], drawn, page) for drawn, (start, end) in enumerate(cuts)]


def find_lines(runs: list[Run]) -> list[list[Run]]:
    """Lines from the top down, each from left to right."""
    lines: list[list[Run]] = []
    longest: Run | None = None  # Of the last line.
    for run in sorted(runs, key=attrgetter("middle")):
        if longest and run.level_with(longest):
            lines[-1].append(run)
            if len(run.words) > len(longest.words) and len(lines[-1]) <= 8:
                longest = run
        else:
            lines.append([longest := run])
    for line in lines:
        line.sort(key=attrgetter("left"))
    return lines


def is_justified(lines: Sequence[list[Run]], place: int) -> bool:
    """Whether a line's wide gaps only stretch its words to the margin, as doubled spaces do on a typewriter."""
    line = lines[place][1:] if MARKER.fullmatch(lines[place][0].text) else lines[place]
    gaps = [(a.right, b.left) for a, b in pairwise(line) if a.far_from(b)]
    if not gaps or max(right - left for left, right in gaps) > _WIDEST_STRETCH * line[0].height:
        return False
    initials = [word.text.lstrip('("“')[:1] for run in line for word in run.words]
    if len(initials) < 4 or sum(map(str.isalpha, initials)) < 0.6 * len(initials):
        return False
    beside = (each for each in lines[max(place - 1, 0) : place + 2] if each is not lines[place])
    close = [each for each in beside if abs(each[0].middle - line[0].middle) < 2.2 * line[0].height]
    bridged = [sum(_bridges(each, *gap) for gap in gaps) / len(gaps) for each in close]
    flush = sum(abs(each[-1].right - line[-1].right) < 1 for each in lines[max(place - 4, 0) : place + 5]) > 2
    lower_case = sum(map(str.islower, initials)) / len(initials)
    if flush:
        return bool(close) and max(bridged) > 0 and lower_case > 0.15
    return bool(close) and bridged[-1] >= 0.5 and lower_case > 0.3


def _bridges(line: list[Run], left: float, right: float) -> bool:
    return any(run.left < (left + right) / 2 < run.right for run in line)


def filled_in(runs: list[Run]) -> list[Run]:
    """With what was typed afterwards, into a blank or over covered words, put into the line where it stands."""
    kept: list[Run] = []
    for line in find_lines(runs):
        if all(a.right + a.height <= b.left for a, b in pairwise(line)):  # As on most lines.
            kept += line
            continue
        hosts: list[Run] = []
        for run in sorted(line, key=lambda run: run.drawn):
            place = next((place for place, host in enumerate(hosts) if _has_room(host, run)), None)
            if place is None:
                hosts.append(run)
            else:
                words = hosts[place].words
                at = sum((word.left + word.right) / 2 < run.left for word in words)
                following = [replace(word, spaced=word.spaced or word.text[0].isalnum()) for word in words[at : at + 1]]
                hosts[place] = hosts[place].having([*words[:at], *run.words, *following, *words[at + 1 :]])
        kept += hosts
    if len(kept) == len(runs):
        return runs
    return [Run(run.words, drawn, run.page) for drawn, run in enumerate(sorted(kept, key=lambda run: run.drawn))]


def _has_room(host: Run, run: Run) -> bool:
    if not host.left - host.height < run.left < host.right:
        return False
    printed = (word for word in host.words if not word.absent and "__" not in word.text)
    return all(min(word.right, run.right) - max(word.left, run.left) < word.height for word in printed)


def _continues(before: Word, word: Word) -> bool:
    height = max(before.height, word.height)
    level = abs(before.top + before.bottom - word.top - word.bottom) < height
    gap = max(word.left - before.right, before.left - word.right)  # Either way: some scripts run left.
    return level and gap < WIDE_GAP * height
