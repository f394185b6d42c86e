"""The open levels of a numbering: where the next number fits, and how they read as a citation."""

from dataclasses import dataclass, replace

from pincite.pipeline.documents.structure.markers import Marker

STANDS_ALONE = ("instrument", "attachment", "article", "decimal", "章", "节", "条")


@dataclass(frozen=True)
class Level:
    index: int
    style: str
    ordinal: int
    label: str
    numbers: tuple[int, ...]


def rejoins(number: tuple[int, ...], last: tuple[int, ...], path: list[Level]) -> bool:
    """Whether the body's numbering goes on, so that the attachment's name was only a mention."""
    return path[-1].style == "attachment" and bool(last) and last < number and 1 < number[0] <= last[0] + 1


def place(marker: Marker, path: list[Level], upcoming: str) -> tuple[int, str, int]:
    """How many open levels stay open above the marker, and which reading of it fits there."""
    style, ordinal = marker.readings[0]
    if style == "decimal":
        above = [i for i, level in enumerate(path) if _encloses(level, marker.numbers)]
        sections = [level.numbers for level in path if level.style == "decimal"]
        if sections and len(sections[0]) > 1 and marker.numbers == (sections[0][0] + 1,):
            # "2." after 1.27 is the next article, though the first was headed "I.".
            above = [i for i in above if path[i].style not in ("article", "I.")]
        return (above[-1] + 1 if above else 0), style, ordinal
    if style in STANDS_ALONE:
        rank = STANDS_ALONE.index(style)
        return sum(level.style in STANDS_ALONE[:rank] for level in path), style, ordinal
    if marker.label.lower() == "(i)" and upcoming.lower() == "(ii)":
        marker = replace(marker, readings=marker.readings[-1:])
    for depth in reversed(range(len(path))):
        for style, ordinal in marker.readings:
            if (path[depth].style, path[depth].ordinal + 1) == (style, ordinal):
                return depth, style, ordinal
    style, ordinal = min(marker.readings, key=lambda reading: reading[1])
    same = [depth for depth, level in enumerate(path) if level.style == style]
    return (same[-1] if same else len(path)), style, ordinal


def _encloses(level: Level, parts: tuple[int, ...]) -> bool:
    if level.style == "decimal":
        return len(level.numbers) < len(parts) and level.numbers == parts[: len(level.numbers)]
    if level.style in ("article", "I."):
        return len(parts) == 1 or parts[0] == level.ordinal
    return level.style in STANDS_ALONE


def citation_form(path: list[Level]) -> str:
    papers, number = [], ""
    for level in path:
        if level.style in ("instrument", "attachment"):
            papers.append(level.label)
        elif level.style == "decimal" and "." not in level.label and number:
            number = f"{number}, {level.label}"  # Sections that start again at 1 in each article.
        elif level.style in STANDS_ALONE:
            number = level.label
        else:
            number += level.label if number or not level.style.endswith(".") else level.label[1:-1]
    return ", ".join(filter(None, (*papers, number)))
