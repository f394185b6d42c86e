"""The clause tree: which numbered provision each sentence stands in."""

import re
from bisect import bisect_right
from dataclasses import dataclass, replace

from pincite.pipeline.structure.markers import Marker, marker_at
from pincite.pipeline.structure.sentences import Sentence

_TESTIMONIUM = re.compile(r"(?i)in witness (?:whereof|of which)|\[?signature pages? follows?")
_INLINE_ITEM = re.compile(r"(?:[,;]|\band|\bor) (?=\()")
_STANDS_ALONE = ("attachment", "article", "decimal", "章", "节", "条")
_DEEPEST = 12


@dataclass(frozen=True)
class Clause:
    """`number` is the full citation form, "8.1(a)"."""

    number: str
    heading: str
    start: int
    end: int
    parent: int | None


@dataclass(frozen=True)
class _Level:
    index: int
    style: str
    ordinal: int
    label: str


def find_clauses(text: str, sentences: list[Sentence]) -> list[Clause]:
    """Clauses in order of their starts. A parent's span holds its children's."""
    clauses: list[Clause] = []
    path: list[_Level] = []
    last_decimal: tuple[int, ...] = ()
    markers = [marker_at(text, sentence.start) for sentence in sentences]

    def close(depth: int, end: int) -> None:
        for level in path[depth:]:
            clauses[level.index] = replace(clauses[level.index], end=end)
        del path[depth:]

    for position, (sentence, marker) in enumerate(zip(sentences, markers, strict=True)):
        previous_end = sentences[position - 1].end if position else 0
        if marker and not _plausible(text, sentence, marker, last_decimal):
            marker = None
        if marker is None:
            if _TESTIMONIUM.match(text, sentence.start):
                close(0, previous_end)
            elif path and sentence.lead is None and "\n" in text[previous_end : sentence.start]:
                # A new paragraph after a list belongs to the clause that introduced the list.
                item = sentences[position - 1]
                if item.lead is not None and item.start == clauses[path[-1].index].start:
                    close(len(path) - 1, previous_end)
            continue
        if _runs_on(text, sentence, marker):
            styles = dict(marker.readings)
            close(len(path) - bool(path and path[-1].style in styles), previous_end)
            continue
        while marker:
            upcoming = next((m.label for m in markers[position + 1 : position + 12] if m), "")
            depth, style, ordinal = _place(marker, path, upcoming)
            if style == "decimal":
                number = tuple(map(int, marker.label.split(".")))
                if depth and path[0].style == "attachment" and _rejoins(number, last_decimal, path):
                    depth = 0
                last_decimal = number
            close(min(depth, _DEEPEST), previous_end)
            heading = text[marker.end : sentence.end] if sentence.heading else ""
            after = sentences[position + 1] if position + 1 < len(sentences) else None
            if sentence.heading and not heading and after and after.heading and not markers[position + 1]:
                heading = text[after.start : after.end]
            parent = path[-1].index if path else None
            path.append(_Level(len(clauses), style, ordinal, marker.label))
            heading = " ".join(heading.split()).strip(" .:*-–—")
            clauses.append(Clause(_citation_form(path), heading, sentence.start, len(text), parent))
            marker = _first_child(text, marker)
    return clauses


def enclosing(clauses: list[Clause], offset: int) -> list[Clause]:
    """The clauses that hold the offset, outermost first."""
    found = []
    index: int | None = bisect_right(clauses, offset, key=lambda clause: clause.start) - 1
    while index is not None and index >= 0:
        if offset < clauses[index].end:
            found.append(clauses[index])
        index = clauses[index].parent
    return found[::-1]


def _runs_on(text: str, sentence: Sentence, marker: Marker) -> bool:
    """Whether the sentence holds the next item too, "(a) this, (b) that", so neither names it."""
    return sentence.lead is not None and any(
        (inner := marker_at(text, pause.end())) is not None and inner.follows(marker)
        for pause in _INLINE_ITEM.finditer(text, marker.end, sentence.end)
    )


def _first_child(text: str, marker: Marker) -> Marker | None:
    """The "(a)" of "8.1 (a) The Buyer shall"."""
    opening = re.compile(r"\s{0,20}(?=\((?:a|i|A)\))").match(text, marker.end)
    return marker_at(text, opening.end()) if opening else None


def _plausible(text: str, sentence: Sentence, marker: Marker, last: tuple[int, ...]) -> bool:
    if marker.style == "attachment":
        # Near the top, "Exhibit 10.3" is a filing's label and "Exhibit A" a line of the contents.
        return sentence.heading and sentence.start > len(text) // 5
    if marker.style != "decimal":
        return True
    number = tuple(map(int, marker.label.split(".")))
    worded = any(letter.isalpha() or letter == "*" for letter in text[marker.end : sentence.end])
    if marker.bare:
        return worded and sentence.heading and number[0] == (last[0] if last else 0) + 1
    own_paragraph = len(number) > 1 and text.endswith("\n\n", 0, sentence.start) and text[sentence.end - 1] in ".:"
    return worded and (number[0] <= (last[0] if last else 0) + 10 or sentence.heading or own_paragraph)


def _rejoins(number: tuple[int, ...], last: tuple[int, ...], path: list[_Level]) -> bool:
    """Whether the body's numbering goes on, so that the attachment's name was only a mention."""
    return len(path) == 1 and bool(last) and last < number and 1 < number[0] <= last[0] + 1


def _place(marker: Marker, path: list[_Level], upcoming: str) -> tuple[int, str, int]:
    """How many open levels stay open above the marker, and which reading of it fits there."""
    style, ordinal = marker.readings[0]
    if style == "decimal":
        parts = [int(part) for part in marker.label.split(".")]
        above = [i for i, level in enumerate(path) if _encloses(level, parts)]
        return (above[-1] + 1 if above else 0), style, ordinal
    if style in _STANDS_ALONE:
        rank = _STANDS_ALONE.index(style)
        return sum(level.style in _STANDS_ALONE[:rank] for level in path), style, ordinal
    if marker.label.lower() == "(i)" and upcoming.lower() == "(ii)":
        marker = replace(marker, readings=marker.readings[-1:])
    for depth in reversed(range(len(path))):
        for style, ordinal in marker.readings:
            if (path[depth].style, path[depth].ordinal + 1) == (style, ordinal):
                return depth, style, ordinal
    style, ordinal = min(marker.readings, key=lambda reading: reading[1])
    same = [depth for depth, level in enumerate(path) if level.style == style]
    return (same[-1] if same else len(path)), style, ordinal


def _encloses(level: _Level, parts: list[int]) -> bool:
    if level.style == "decimal":
        above = [int(part) for part in level.label.split(".")]
        return len(above) < len(parts) and above == parts[: len(above)]
    if level.style in ("article", "I."):
        return len(parts) == 1 or parts[0] == level.ordinal
    return level.style in _STANDS_ALONE


def _citation_form(path: list[_Level]) -> str:
    attachment, number = "", ""
    for level in path:
        if level.style == "attachment":
            attachment = level.label
        elif level.style == "decimal" and "." not in level.label and number:
            number = f"{number}, {level.label}"  # Sections that start again at 1 in each article.
        elif level.style in _STANDS_ALONE:
            number = level.label
        else:
            number += level.label if number or not level.style.endswith(".") else level.label[1:-1]
    return ", ".join(filter(None, (attachment, number)))
