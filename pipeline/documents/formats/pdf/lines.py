"""Group a page's words into runs, and runs into printed lines."""

from dataclasses import dataclass, replace
from functools import cached_property
from statistics import median

from pincite.pipeline.documents.formats.pdf.words import Rectangle, Word

_WIDE_GAP = 1.2  # In line heights. Justified spaces stay under it; gutters and cell gaps pass it.


@dataclass(eq=False)
class Run:
    """Words drawn one after another on one line. `drawn` is its place in the file's own order."""

    words: list[Word]
    drawn: int

    @cached_property
    def left(self) -> float:
        return min(word.left for word in self.words)

    @cached_property
    def right(self) -> float:
        return max(word.right for word in self.words)

    @cached_property
    def middle(self) -> float:
        return median((word.top + word.bottom) / 2 for word in self.words)

    @cached_property
    def height(self) -> float:
        return max(median(word.height for word in self.words), 1.0)

    @cached_property
    def text(self) -> str:
        return "".join(f" {word.text}" if word.spaced else word.text for word in self.words).strip()

    @cached_property
    def box(self) -> Rectangle:
        lefts, bottoms, rights, tops = zip(*(word.box for word in self.words), strict=True)
        return min(lefts), min(bottoms), max(rights), max(tops)

    def level_with(self, other: "Run") -> bool:
        return abs(self.middle - other.middle) < 0.45 * max(self.height, other.height)

    def far_from(self, following: "Run") -> bool:
        return following.left - self.right > _WIDE_GAP * self.height


def find_runs(words: list[Word]) -> list[Run]:
    runs: list[Run] = []
    for word in words:
        if runs and _continues(runs[-1].words[-1], word):
            runs[-1].words.append(word)
        else:
            runs.append(Run([word], len(runs)))
    return runs


def find_lines(runs: list[Run]) -> list[list[Run]]:
    """Lines from the top down, each from left to right."""
    lines: list[list[Run]] = []
    for run in sorted(runs, key=lambda run: run.middle):
        if lines and run.level_with(max(lines[-1][:8], key=lambda other: len(other.words))):
            lines[-1].append(run)
        else:
            lines.append([run])
    return [sorted(line, key=lambda run: run.left) for line in lines]


def filled_in(runs: list[Run]) -> list[Run]:
    """With what was typed afterwards, into a blank or over covered words, put into the line where it stands."""
    kept: list[Run] = []
    for line in find_lines(runs):
        hosts: list[Run] = []
        for run in sorted(line, key=lambda run: run.drawn):
            place = next((place for place, host in enumerate(hosts) if _has_room(host, run)), None)
            if place is None:
                hosts.append(run)
            else:
                words = hosts[place].words
                at = sum((word.left + word.right) / 2 < run.left for word in words)
                following = [replace(word, spaced=word.spaced or word.text[0].isalnum()) for word in words[at : at + 1]]
                hosts[place] = Run([*words[:at], *run.words, *following, *words[at + 1 :]], hosts[place].drawn)
        kept += hosts
    return [Run(run.words, drawn) for drawn, run in enumerate(sorted(kept, key=lambda run: run.drawn))]


def _has_room(host: Run, run: Run) -> bool:
    if not host.left - host.height < run.left < host.right:
        return False
    printed = (word for word in host.words if not word.absent and "__" not in word.text)
    return all(min(word.right, run.right) - max(word.left, run.left) < word.height for word in printed)


def _continues(before: Word, word: Word) -> bool:
    height = max(before.height, word.height)
    level = abs(before.top + before.bottom - word.top - word.bottom) < height
    gap = max(word.left - before.right, before.left - word.right)  # Either way: some scripts run left.
    return level and gap < _WIDE_GAP * height
