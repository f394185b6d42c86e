"""Footnotes. They follow the body, as Word's do, so that none stands inside a sentence that runs over the page."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pincite.pipeline.documents.formats.numerals import raised
from pincite.pipeline.documents.formats.pdf.flow import Region
from pincite.pipeline.documents.formats.pdf.lines import Run, find_lines
from pincite.pipeline.documents.formats.pdf.rulings import Ruling
from pincite.pipeline.documents.formats.pdf.tables.cells import has_figures
from pincite.pipeline.documents.formats.pdf.words import Word

_MARK = re.compile(r"\d{1,3}(?![\d,%]|\.\d)|[⁰¹²³⁴⁵⁶⁷⁸⁹]+|[*†‡]{1,3}")
_RAISED = re.compile(r"[⁰¹²³⁴⁵⁶⁷⁸⁹]+|(?<=\S)[*†‡]{1,3}")
_MOST_RUNS = 400  # In a page's footnotes.
_SMALLER = 0.95  # Than the body's print.
_HIGHEST_START, _LOWEST_END = 0.4, 0.72  # Footnotes start and end below these shares of the page's height.


def without_footnotes(pages: list[list[Run]], rulings: Sequence[Ruling]) -> tuple[list[list[Run]], list[Region]]:
    """Each page's body, and a region for each footnote or for its rest in a later column."""
    bodies, notes, had_notes = [], [], False
    for runs, ruling in zip(pages, rulings, strict=True):
        marks = _marks(runs)
        feet = sorted(_feet(runs, ruling, marks, had_notes), key=lambda foot: min(run.left for run in foot))
        taken = {run for foot in feet for run in foot}
        bodies.append([_with_calls_raised(run) for run in runs if run not in taken] if feet else runs)
        had_notes = bool(feet)
        for foot in feet:
            for place, line in enumerate(line for line in find_lines(foot) if not _is_dashes(line[0])):
                opens = _opens_a_note(line, marks)
                if opens or not place:
                    notes.append(Region([], opens_a_paragraph=opens))
                notes[-1].runs.extend(_with_its_mark_raised(line) if opens else line)
    return bodies, notes


def _feet(runs: list[Run], ruling: Ruling, marks: set[str], had_notes: bool) -> Iterator[list[Run]]:
    """What ends each column, if it opens with a mark from the text, or stands in small print under a rule."""
    free = sorted(runs, key=lambda run: run.middle)
    for first in [run for run in free[1:][-_MOST_RUNS:] if run.words[0].depth > _HIGHEST_START]:
        mark = _MARK.match(first.text)
        called = bool(mark and raised(mark[0]) in marks)
        if not (called or had_notes or (mark and len(first.words) > 1 and _is_small(first, [first]))):
            continue
        if first not in free or not (above := _above(first, free)):
            continue
        parted = _is_dashes(above[-1]) or _has_a_separator(above, first, ruling)
        if not (called or parted):
            continue
        foot = _column_from(first, free)
        lines, size = find_lines(foot), _usual_height(above)
        if foot[-1].words[0].depth < _LOWEST_END or any(len(line) > 2 and has_figures(line) for line in lines):
            continue
        largest = max(map(_usual_height, lines))
        if largest < _SMALLER * size or (called and parted and largest < 1.02 * size and _is_small(first, lines[0])):
            foot += filter(_is_dashes, above[-1:])
            free = [run for run in free if run not in foot]
            had_notes = True
            yield foot


def _above(first: Run, runs: list[Run]) -> list[Run]:
    reach = max(first.right, first.left + 10 * first.height)
    higher = (run for run in runs if run.middle < first.middle - 0.7 * first.height)
    return [run for run in higher if run.left < reach and first.left < run.right]


def _column_from(first: Run, runs: list[Run]) -> list[Run]:
    """All that stands level with a run or below it, as far to the right as its lines reach."""
    left, right = first.left - 3 * first.height, max(first.right, first.left + 6 * first.height)
    lower = [run for run in runs if run.middle > first.middle - 0.7 * first.height and run.right > left]
    for run in sorted(lower, key=lambda run: run.left):
        if run.left < right:
            right = max(right, run.right)
    return [run for run in lower if run.left < right]


def _usual_height(runs: list[Run]) -> float:
    heights: Counter[float] = Counter()
    for run in runs:
        heights[round(run.height, 1)] += len(run.text)
    return heights.most_common(1)[0][0]


def _marks(runs: list[Run]) -> set[str]:
    """A mark is raised within its word, or is a small word by itself."""
    joined = {
        mark for run in runs if "*" in run.text or not run.text.isascii() for mark in _RAISED.findall(run.text, 1)
    }
    return joined | {raised(word.text) for run in runs for word in run.words[1:] if _is_a_call(word, run)}


def _is_a_call(word: Word, run: Run) -> bool:
    return word.text.isdecimal() and word.height < 0.8 * run.height and word.bottom < run.middle + 0.4 * run.height


def _with_calls_raised(run: Run) -> Run:
    first, *others = run.words
    others = [replace(word, text=raised(word.text), spaced=False) if _is_a_call(word, run) else word for word in others]
    return run.having([first, *others])


def _is_dashes(run: Run) -> bool:
    return 5 < len(run.text) < 50 and not run.text.strip("_-—")


def _has_a_separator(above: list[Run], first: Run, ruling: Ruling) -> bool:
    """One rule from the column's left edge, which is no part of a table."""
    top = above[-1].middle + 0.7 * above[-1].height
    between = [rule for rule in ruling.level if top < rule.at < first.middle and rule.covers(first.left + first.height)]
    if len(between) != 1:
        return False
    (rule,) = between
    near = first.middle - rule.at < 3 * first.height and first.left - rule.start < 6 * first.height
    return near and not any(plumb.covers(rule.at) and rule.covers(plumb.at) for plumb in ruling.plumb)


def _is_small(mark: Run, line: list[Run]) -> bool:
    """Of a mark, against the words after it. One that is joined to its word stands higher."""
    first, last = mark.words[0], line[-1].words[-1]
    return first.height < 0.85 * last.height or first.top < last.top - 0.5 or not mark.text[0].isdecimal()


def _opens_a_note(line: list[Run], marks: set[str]) -> bool:
    if not (mark := _MARK.match(line[0].text)):
        return False
    capital = " ".join(run.text for run in line)[mark.end() :].lstrip(". ")[:1].isupper()
    return _is_small(line[0], line) or (capital and (raised(mark[0]) in marks or not marks))


def _with_its_mark_raised(line: list[Run]) -> list[Run]:
    """As one run, though the mark may hang before its words."""
    first, *others = (word for run in line for word in run.words)
    return [line[0].having([replace(first, text=_MARK.sub(lambda mark: raised(mark[0]), first.text, 1)), *others])]
