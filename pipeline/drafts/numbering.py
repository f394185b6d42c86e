"""Tell renumbering from a change: in a clause's own number, and in the references to it."""

import re
from collections.abc import Iterator, Sequence

from pincite.pipeline.documents.structure.clauses import enclosing
from pincite.pipeline.documents.structure.markers import Marker, marker_at
from pincite.pipeline.documents.structure.references import cited_numbers
from pincite.pipeline.drafts.alignment import Link
from pincite.pipeline.drafts.pieces import Piece, Side
from pincite.pipeline.drafts.words import Edit

_NEIGHBOURS = 300  # Pieces on each side, among which a clause has a sibling.
_REACH = 80  # Characters of a reference on each side of its number.
_MID_SENTENCE = re.compile(r"(?:,|(?<!; )\b[a-z]+)[^\S\n]*\n?[^\S\n]*\Z")
_ONLY_A_NUMBER = re.compile(r"(?:[\d.()\s]|\b(?:[a-z]{1,2}|[A-Z]|[ivxl]+|[IVXL]+)\b)+")


def is_a_clause_number(side: Side, index: int) -> bool:
    """Whether it belongs to a sequence. The "2.5" that opens "2.5 Times the Fees" does not, and is a figure."""
    own = _marker(side, index)
    if _is_a_wrapped_reference(side, side.pieces[index]):
        return False
    if own is None or own.style != "decimal":
        return True
    *above, last = own.numbers
    akin = {(*above, last - 1), (*above, last + 1), (*above, last, 1), tuple(above)}
    steps = (index + sign * step for step in range(1, _NEIGHBOURS) for sign in (-1, 1))
    others = (_marker(side, other) for other in steps if 0 <= other < len(side.pieces))
    return own.numbers == (1,) or any(other and other.style == "decimal" and other.numbers in akin for other in others)


def _is_a_wrapped_reference(side: Side, piece: Piece) -> bool:
    """As "Section 2.2" is when a line ends after "subject to". Items of a list also open in mid-sentence."""
    label, before = side.text[piece.start : piece.body], side.text[max(piece.start - _REACH, 0) : piece.start]
    if not re.search(r"\d\.\d|[A-Za-z]{6}", label) or not _MID_SENTENCE.search(before):
        return False
    return label[0].isalpha() or not piece.key[0].isupper()


def _marker(side: Side, index: int) -> Marker | None:
    piece = side.pieces[index]
    return marker_at(side.document.text, piece.start) if piece.body > piece.start else None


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
        if not (_ONLY_A_NUMBER.fullmatch(old, start, end) and _ONLY_A_NUMBER.fullmatch(said)):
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
