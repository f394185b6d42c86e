"""The clause tree: which numbered provision each sentence stands in."""

import re
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass, replace

from pincite.pipeline.documents.structure.false_markers import (
    inner_list,
    is_an_initial,
    is_plausible,
    opens_an_extract,
    runs_on,
)
from pincite.pipeline.documents.structure.instruments import instrument_at
from pincite.pipeline.documents.structure.levels import STANDS_ALONE, Level, citation_form, place, rejoins
from pincite.pipeline.documents.structure.markers import Marker, marker_at
from pincite.pipeline.documents.structure.openings import opening_markers
from pincite.pipeline.documents.structure.sentences import Sentence

_ENDS_THE_BODY = re.compile(r"(?i)in witness (?:whereof|of which)|\[?signature pages? follows?")
_IN_PROSE = re.compile(r"[a-z]{2}\.")
_DEEPEST = 12
_LOOK_AHEAD = 100  # Sentences.


@dataclass(frozen=True)
class Clause:
    """`number` is the full citation form, "8.1(a)". A further agreement in the file is a clause under its title."""

    number: str
    heading: str
    start: int
    end: int
    parent: int | None
    is_instrument: bool = False


def find_clauses(text: str, sentences: list[Sentence]) -> list[Clause]:
    """Clauses in order of their starts. A parent's span holds its children's."""
    clauses: list[Clause] = []
    path: list[Level] = []
    last_decimal: tuple[int, ...] = ()
    provisions = 0  # Whole sentences inside clauses, of which a table of contents has none.
    markers = opening_markers(text, sentences)
    attachment: int | None = None  # The position of the latest one's name.
    titles = Counter[str]()  # Of the further agreements in the file.

    def close(depth: int, end: int) -> None:
        for level in path[depth:]:
            clauses[level.index] = replace(clauses[level.index], end=end)
        del path[depth:]

    for position, sentence in enumerate(sentences):
        previous_end = sentences[position - 1].end if position else 0
        for index, inner in inner_list(sentences, markers, position, path).items():
            markers[index] = inner
        marker = markers[position]
        if marker and not is_plausible(text, sentence, marker, last_decimal, provisions):
            later = markers[position + 1 : position + _LOOK_AHEAD]
            marker = marker if not last_decimal and opens_an_extract(text, sentence, marker, later) else None
        if marker and is_an_initial(marker, path, markers[position + 1 : position + 40]):
            marker = None
        if marker and sentence.lead is not None and "\n" not in text[previous_end : sentence.start]:
            marker = None if _interrupts(marker, path, markers[position + 1 : position + _LOOK_AHEAD]) else marker
        if not marker and provisions >= 2 and (marker := instrument_at(text, sentences, markers, position, attachment)):
            titles[marker.label] += 1
            if (copies := titles[marker.label] + (marker.label in text[: clauses[0].start])) > 1:
                marker = replace(marker, label=f"{marker.label} [{copies}]")
            provisions, last_decimal, attachment = 0, (), None
        if path and not sentence.heading and _IN_PROSE.match(text, sentence.end - 3):
            provisions += 1
        if marker is None:
            if _ENDS_THE_BODY.match(text, sentence.start):
                close(min(len(titles), 1), previous_end)
            elif path and sentence.lead is None and "\n" in text[previous_end : sentence.start]:
                # A new paragraph after a list belongs to the clause that introduced the list.
                item = sentences[position - 1]
                if item.lead is not None and item.start == clauses[path[-1].index].start:
                    later = markers[position : position + _LOOK_AHEAD]
                    if not (_goes_on(path[-1], later) or (item.heading and _heads_text(text, clauses, path[-1]))):
                        close(len(path) - 1, previous_end)
            continue
        if styles := runs_on(text, sentence, marker):
            if path and path[-1].style in styles:
                close(len(path) - 1, previous_end)
            continue
        while marker:
            upcoming = next((m.label for m in markers[position + 1 : position + 12] if m), "")
            depth, style, ordinal = place(marker, path, upcoming)
            if style == "decimal":
                if depth == len(path) > 0 and rejoins(marker.numbers, last_decimal, path):
                    depth, attachment = depth - 1, None
                last_decimal = marker.numbers
            elif style == "attachment":
                attachment = position
            close(min(depth, _DEEPEST), previous_end)
            heading = text[marker.end : sentence.end] if sentence.heading else ""
            after = sentences[position + 1] if position + 1 < len(sentences) else None
            if sentence.heading and not heading and after and after.heading and not markers[position + 1]:
                heading = text[after.start : after.end]
            parent = path[-1].index if path else None
            path.append(Level(len(clauses), style, ordinal, marker.label, marker.numbers))
            heading = " ".join(heading.split()).strip(" .:*-–—")
            clauses.append(
                Clause(citation_form(path), heading, sentence.start, len(text), parent, style == "instrument")
            )
            marker = _first_child(text, marker, sentence.end)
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


def _goes_on(item: Level, later: list[Marker | None]) -> bool:
    """Whether the item's list has a next item, so that the paragraphs up to there are this one's."""
    for marker in filter(None, later):
        if ordinal := dict(marker.readings).get(item.style):
            return ordinal == item.ordinal + 1 and item.style not in STANDS_ALONE
        if marker.style in STANDS_ALONE and not marker.bare:
            break
    return False


def _interrupts(marker: Marker, path: list[Level], later: list[Marker | None]) -> bool:
    """Whether it is out of turn in a list that goes on without it, as "or (c)" is in the middle of item (a)."""
    depth, _, ordinal = place(marker, path, upcoming="")
    if depth >= len(path) or marker.style in STANDS_ALONE or ordinal == 1:
        return False
    return ordinal - path[depth].ordinal not in (0, 1) and _goes_on(path[depth], later)


def _heads_text(text: str, clauses: list[Clause], item: Level) -> bool:
    """Whether the item before it was a heading with paragraphs of its own."""
    parent = clauses[item.index].parent
    siblings = (each for each in reversed(clauses[max(item.index - 50, 0) : item.index]) if each.parent == parent)
    before = next(siblings, None)
    return item.ordinal > 1 and before is not None and bool(before.heading) and "\n" in text[before.start : before.end]


def _first_child(text: str, marker: Marker, end: int) -> Marker | None:
    """The "(a)" of "8.1 (a) The Buyer shall"."""
    opening = re.compile(r"\s{0,20}(?=\((?:a|i|A)\))").match(text, marker.end, end)
    return marker_at(text, opening.end()) if opening else None
