"""A page's level and plumb lines, as its upright text sees them, with their pieces joined."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pincite.pipeline.documents.formats.pdf.words import Rectangle, upright

SLACK = 1.6  # Points. Lines that come this near each other meet.
_SHORTEST = 4.0


class Rule(NamedTuple):
    """A level rule runs from `start` to `end` at the depth `at`. A plumb one has them the other way round."""

    at: float
    start: float
    end: float

    def covers(self, place: float) -> bool:
        return self.start - SLACK <= place <= self.end + SLACK


@dataclass(frozen=True)
class Ruling:
    """Each is in the order of `at`."""

    level: Sequence[Rule] = ()
    plumb: Sequence[Rule] = ()

    @classmethod
    def of(cls, strokes: Iterable[Rectangle], turns: int, mirrored: bool) -> "Ruling":
        level, plumb = [], []
        for stroke in strokes:
            left, top, right, bottom = upright(stroke, turns)
            if mirrored:
                left, right = -right, -left
            if right - left >= bottom - top:
                level.append(Rule((top + bottom) / 2, left, right))
            else:
                plumb.append(Rule((left + right) / 2, top, bottom))
        return cls(_joined(level), _joined(plumb))


def _joined(pieces: list[Rule]) -> list[Rule]:
    """Programs draw a table's lines cell by cell."""
    placed, at = [], None
    for piece in sorted(pieces):
        if at is None or piece.at - at > SLACK:
            at = piece.at
        placed.append((at, piece.start, piece.end))
    rules: list[list[float]] = []
    for at, start, end in sorted(placed):
        if rules and rules[-1][0] == at and start - rules[-1][2] < SLACK:
            rules[-1][2] = max(rules[-1][2], end)
        else:
            rules.append([at, start, end])
    return [Rule(at, start, end) for at, start, end in rules if end - start >= _SHORTEST]
