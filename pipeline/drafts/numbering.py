"""Tell renumbering from a change: in a clause's own number, and in the references to it."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from pincite.pipeline.documents.structure.clauses import enclosing
from pincite.pipeline.documents.structure.markers import Marker, marker_at
from pincite.pipeline.documents.structure.references import cited_numbers
from pincite.pipeline.drafts.alignment import Link
from pincite.pipeline.drafts.pieces import Piece, Side
from pincite.pipeline.drafts.words import Edit

_NEIGHBOURS = 300  # Pieces on each side, among which a clause has a sibling.
_NEAREST = 4  # Numbers of its own style on each side. "(i)" and "(v)" may stand between "(b)" and "(c)".
_REACH = 80  # Characters of a reference on each side of its number.
_MID_SENTENCE = re.compile(r"(?:,|(?<!; )\b[a-z]+)[^\S\n]*\n?[^\S\n]*\Z")
_ONE_NUMBER = re.compile(r"\s*(?:\d+(?:\.\d+)*|[a-z]{1,2}|[A-Z]|[ivxl]+|[IVXL]+)(?:\s?\(\w{1,4}\))*\s*")


class _Place(NamedTuple):
    """One way to read a number: "8.2" is (8, 2) among decimals, and "Exhibit C" is (3,) among exhibits."""

    series: str
    numbers: tuple[int, ...]


def is_renumbered(old: Side, old_index: int, new: Side, new_index: int) -> bool:
    """Whether a piece's number only counts it, at the same level, in both drafts. Any other number is a figure."""
    sides = (old, old_index), (new, new_index)
    depths = {len(enclosing(side.document.clauses, side.pieces[index].body)) for side, index in sides}
    kinds = {
        marker.label.split()[0]
        for side, index in sides
        for marker in _markers(side, index)
        if marker.style == "attachment"
    }
    return len(depths - {0}) <= 1 and len(kinds) <= 1 and all(_only_counts(*each) for each in sides)


def _only_counts(side: Side, index: int) -> bool:
    piece, markers = side.pieces[index], _markers(side, index)
    rest = side.text[markers[-1].end if markers else piece.start : piece.body]
    if rest.strip() or _is_a_wrapped_reference(side, piece):
        return False
    return all(
        any(_is_in_sequence(place, _beyond(side, index, at, -1), _beyond(side, index, at, 1)) for place in _places(own))
        for at, own in enumerate(markers)
    )


def _is_in_sequence(own: _Place, before: Iterator[_Place], after: Iterator[_Place]) -> bool:
    *above, last = own.numbers
    if own.numbers == (1,):
        return True
    earlier = {(*above, last - 1), *([tuple(above)] if last == 1 else [])}
    later = {(*above, last + 1), (*above, last, 1)}
    for others, expected in ((before, earlier), (after, later)):
        akin = (each.numbers for each in others if each.series == own.series)
        nearest = islice((each for each in akin if len(each) <= len(own.numbers) or each in expected), _NEAREST)
        if expected.intersection(nearest):
            return True
    return False


def _beyond(side: Side, index: int, at: int, sign: int) -> Iterator[_Place]:
    """The numbers before or after one of a piece's own, nearest first."""
    for other in range(index, min(max(index + sign * _NEIGHBOURS, -1), len(side.pieces)), sign):
        markers = _markers(side, other)
        if other == index:
            markers = markers[at + 1 :] if sign > 0 else markers[:at]
        yield from (place for marker in markers[::sign] for place in _places(marker))


def _places(marker: Marker) -> list[_Place]:
    if marker.style == "decimal":
        return [_Place("decimal", marker.numbers)]
    if marker.readings[0][1]:
        places = [_Place(style, (ordinal,)) for style, ordinal in marker.readings]
        return [*places, _Place("decimal", places[0].numbers)] if marker.style == "article" else places
    kind, _, number = marker.label.partition(" ")
    letters = marker_at(f"({re.split('[.-]', number)[0]})", 0)
    if not letters:
        return []
    return [
        _Place(f"{kind} {style}", (ordinal, *marker.numbers[style == "1" :])) for style, ordinal in letters.readings
    ]


def _is_a_wrapped_reference(side: Side, piece: Piece) -> bool:
    """As "Section 2.2" is when a line ends after "subject to". Items of a list also open in mid-sentence."""
    label, before = side.text[piece.start : piece.body], side.text[max(piece.start - _REACH, 0) : piece.start]
    if not re.search(r"\d\.\d|[A-Za-z]{6}", label) or not _MID_SENTENCE.search(before):
        return False
    return label[0].isalpha() or not piece.key[0].isupper()


def _markers(side: Side, index: int) -> list[Marker]:
    """A piece has several in "8.1 (a)", and where numbers stand on lines of their own above it."""
    piece, markers = side.pieces[index], []
    start = piece.start
    while start < piece.body and (marker := marker_at(side.document.text, start)):
        markers.append(marker)
        start = piece.body - len(side.text[marker.end : piece.body].lstrip())
    return markers


class Renumbering:
    """The new number of each old clause, or None for one that is gone."""

    def __init__(self, old: Side, new: Side, links: Sequence[Link]) -> None:
        self._old, self._new = old, new
        self._numbers: dict[str, str | None] = {}
        for link in links:
            if link.old is not None:
                after = [] if link.new is None else _numbers(new, new.pieces[link.new])
                for depth, number in enumerate(_numbers(old, old.pieces[link.old])):
                    now = after[min(depth, len(after) - 1)] if after else None
                    if link.new is None or link.left or link.moved or _is_at_one_level(number, now):
                        self._numbers[number] = now if now or link.new is None else number
        self._numbers |= {
            number.removeprefix("Article "): after and after.removeprefix("Article ")
            for number, after in self._numbers.items()
            if number.removeprefix("Article ") not in self._numbers
        }
        self.changes_any = any(number != after for number, after in self._numbers.items())

    def explains(self, edit: Edit) -> bool:
        """Whether the edit only keeps a reference pointing at the same clause."""
        old, (start, end), said = self._old.text, edit.old, self._new.text[slice(*edit.new)]
        if not (_ONE_NUMBER.fullmatch(old, start, end) and _ONE_NUMBER.fullmatch(said)):
            return False
        lead, tail = old[max(start - _REACH, 0) : start], old[end : end + _REACH]
        before, after = (list(cited_numbers(lead + each + tail, own_only=True)) for each in (old[start:end], said))
        if before == after or len(before) != len(after):
            return False
        return all(now in (was, self._now(was)) for was, now in zip(before, after, strict=True))

    def left_behind(self, old: Piece, new: Piece) -> Iterator[tuple[str, str | None]]:
        """Each number that both wordings cite though its clause no longer has it, and the number that it has."""
        before = list(cited_numbers(self._old.text[old.body : old.end], own_only=True))
        moved = [number for number in dict.fromkeys(before) if self._now(number) != number]
        after = set(cited_numbers(self._new.text[new.body : new.end], own_only=True)) if moved else set()
        explained = {self._now(number) for number in before}
        for number in moved:
            if number in after and not (number in explained and self._now(number) in after):
                yield number, self._now(number)

    def _now(self, number: str) -> str | None:
        """An item such as "(ii)" may run on in its clause's text."""
        clause = number
        while clause not in self._numbers and clause.endswith(")"):
            clause = clause[: clause.rindex("(")]
        after = self._numbers.get(clause, clause)
        return after and after + number[len(clause) :]


def _is_at_one_level(number: str, other: str | None) -> bool:
    """If not, and the clause has not moved, one draft's layout hid the clause above it."""
    return other is not None and re.sub(r"\w+", "", number) == re.sub(r"\w+", "", other)


def _numbers(side: Side, piece: Piece) -> list[str]:
    """Of the clauses that open with the piece, outermost first."""
    around = enclosing(side.document.clauses, piece.body) if piece.body > piece.start else []
    return [clause.number for clause in around if clause.start >= piece.start]
