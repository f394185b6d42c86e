"""The figures, dates, periods and parties that an edit changes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import zip_longest
from typing import Literal, NamedTuple

from pincite.pipeline.documents.document import Document
from pincite.pipeline.documents.parties import parties_of
from pincite.pipeline.drafts.pieces import Piece
from pincite.pipeline.drafts.words import Edit, Range
from pincite.pipeline.quantities import Quantity, find_quantities
from pincite.pipeline.quantities.figures import find_figures
from pincite.pipeline.quantities.numbers import DATE

Kind = Literal["money", "percentage", "duration", "date", "number", "party"]
_KINDS: dict[str, Kind] = {"money": "money", "%": "percentage", "time": "duration", "date": "date"}
_A_REFERENCE = re.compile(r"(?i)(?:\b(?:section|clause|paragraph|article|schedule|exhibit|annex)s?|§)\s*$")


@dataclass(frozen=True)
class Stated:
    """`text` is the draft's own. `value` is a plain number in `unit`, or an ISO date, where it has one reading."""

    text: str
    value: str | None = None
    unit: str | None = None


@dataclass(frozen=True)
class ChangedValue:
    """One side is None for a value that was added or dropped."""

    type: Kind
    old: Stated | None
    new: Stated | None


class _Found(NamedTuple):
    kind: Kind
    stated: Stated
    start: int
    end: int


class ValueFinder:
    def __init__(self, old: Document, new: Document) -> None:
        self._old, self._new = old, new
        names = {name for document in (old, new) for party in parties_of(document) for name in party if name}
        spelled = (r"\s+".join(map(re.escape, name.split())) for name in sorted(names, key=len, reverse=True))
        self._party = re.compile(rf"(?<!\w)(?:{'|'.join(spelled)})(?!\w)") if names else None

    def changed(self, old: Piece, new: Piece, edits: Sequence[Edit]) -> Iterator[ChangedValue]:
        before, after = self._values(self._old, old), self._values(self._new, new)
        pairs: list[tuple[_Found | None, _Found | None]] = []
        for edit in edits:
            # "thirty (30) days" may take two edits, and is listed with the first.
            was, before = _split(before, edit.old)
            now, after = _split(after, edit.new)
            for kind in dict.fromkeys(each.kind for each in (*was, *now)):
                gone, come = ([each for each in side if each.kind == kind] for side in (was, now))
                pairs += zip_longest(gone, come)
        for one, other in pairs:
            either = one or other
            if either and not (one and other and _meaning(one.stated) == _meaning(other.stated)):
                yield ChangedValue(either.kind, one.stated if one else None, other.stated if other else None)

    def _values(self, document: Document, piece: Piece) -> list[_Found]:
        text = document.text[piece.start : piece.end]
        # Finding a document's convention takes a pass over all of it, and few figures need one.
        mark = document.decimal_mark if re.search(r"\d[.,]\d{3}(?![.,]?\d)", text) else None
        spans = [(start, end, quantity) for quantity, start, end in find_quantities(text, mark)]
        found = [_Found(_KINDS[each.dimension], _stated(text[a:b], each), a, b) for a, b, each in spans]
        others: list[tuple[Kind, Range]] = [("date", match.span()) for match in DATE.finditer(text)]
        others += (("party", match.span()) for match in (self._party.finditer(text) if self._party else ()))
        others += (
            ("money" if figure.currency else "number", (figure.start, figure.end))
            for figure in find_figures(text)
            if (figure.number["digits"] or figure.number["repeated"])
            and not _A_REFERENCE.search(text, max(figure.start - 12, 0), figure.start)
        )
        for kind, (start, end) in others:
            if not any(each.start < end and start < each.end for each in found):
                found.append(_Found(kind, Stated(" ".join(text[start:end].split())), start, end))
        moved = (each._replace(start=each.start + piece.start, end=each.end + piece.start) for each in found)
        return sorted(moved, key=lambda each: each.start)


def _split(values: list[_Found], edited: Range) -> tuple[list[_Found], list[_Found]]:
    """Those that the edit touches, and the rest."""
    touched = [each for each in values if each.start < edited[1] and edited[0] < each.end]
    if edited[0] == edited[1]:  # "$5" becomes "$5 million" by an insertion at its end.
        touched = [each for each in values if each.start <= edited[0] <= each.end]
    return touched, [each for each in values if each not in touched]


def _stated(words: str, quantity: Quantity) -> Stated:
    words = " ".join(words.split())
    if quantity.unit == "date":
        return Stated(words, date.fromordinal(int(quantity.value)).isoformat())
    return Stated(
        words, f"{quantity.value.normalize():f}", f"clear {quantity.unit}" if quantity.clear else quantity.unit
    )


def _meaning(stated: Stated) -> tuple[str, str | None]:
    return stated.value or stated.text, stated.unit
