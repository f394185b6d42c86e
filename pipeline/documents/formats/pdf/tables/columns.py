"""The columns of a table that has no plumb lines, from where its pieces stand."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from pincite.pipeline.documents.formats.pdf.lines import Run
from pincite.pipeline.documents.formats.pdf.tables.cells import NARROW_GAP, Row, is_amount


@dataclass
class Column:
    left: float
    right: float
    has_amounts: bool = False


@dataclass
class Columns:
    """From left to right. No two overlap."""

    all: list[Column] = field(default_factory=list)

    @classmethod
    def of(cls, lines: Iterable[list[Run]]) -> "Columns":
        """The fullest lines go first, so that a piece which spans two columns does not make one of them."""
        columns = cls()
        for pieces in sorted(lines, key=len, reverse=True):
            columns.add(pieces)
        return columns

    def __len__(self) -> int:
        return len(self.all)

    def __getitem__(self, place: int) -> Column:
        return self.all[place]

    def add(self, pieces: Iterable[Run]) -> None:
        for piece in pieces:
            under = self.under(piece.left, piece.right)
            if not under:
                self.all.append(Column(piece.left, piece.right, is_amount(piece.text)))
                self.all.sort(key=lambda column: column.left)
            elif len(under) == 1:
                column = self.all[under[0]]
                column.left, column.right = min(column.left, piece.left), max(column.right, piece.right)
                column.has_amounts = column.has_amounts or is_amount(piece.text)

    def under(self, left: float, right: float) -> list[int]:
        return [place for place, column in enumerate(self.all) if column.left < right and left < column.right]

    def spanned_by(self, piece: Run) -> bool:
        return len(self.under(piece.left, piece.right)) > 1

    def place_of(self, piece: Run) -> int:
        """Words that run on into the next column belong to the first. Otherwise the nearest column has the piece."""
        under = self.under(piece.left, piece.right)
        if under and (len(under) == 1 or (under[0] == 0 and not is_amount(piece.text))):
            return under[0]
        overlaps = [min(column.right, piece.right) - max(column.left, piece.left) for column in self.all]
        return overlaps.index(max(overlaps))

    def cut(self, pieces: Iterable[Run]) -> Iterator[Run]:
        """With those pieces cut in which a gap, though narrow, parts two columns."""
        for piece in pieces:
            if not self.spanned_by(piece):
                yield piece
                continue
            cuts = (
                place
                for place, (a, b) in enumerate(pairwise(piece.words), 1)
                if b.spaced
                and b.height > 0.8 * piece.height
                and b.left - a.right > NARROW_GAP * piece.height
                and self._has_a_gutter(a.right, b.left, piece.height)
            )
            yield from (piece.having(piece.words[a:b]) for a, b in pairwise([0, *cuts, len(piece.words)]))

    def _has_a_gutter(self, left: float, right: float, slack: float) -> bool:
        return any(a.right - slack / 2 < right and left < b.left + slack / 2 for a, b in pairwise(self.all))

    def share_in_line(self, lines: Sequence[list[Run]]) -> float:
        """Of the pieces after each line's first, those that are flush with their column or centred in it."""
        pieces = [piece for line in lines for piece in list(self.cut(line))[1:]]
        return sum(self._is_in_line(piece) for piece in pieces) / max(len(pieces), 1)

    def _is_in_line(self, piece: Run) -> bool:
        column = self.all[self.place_of(piece)]
        before, after = piece.left - column.left, column.right - piece.right
        near = piece.height * (1.5 if is_amount(piece.text) else 0.5)
        return not self.spanned_by(piece) and min(abs(before), abs(after), abs(before - after) / 2) < near

    def cells(self, pieces: Iterable[Run]) -> Row:
        row: Row = [[] for _ in self.all]
        for piece in self.cut(pieces):
            row[self.place_of(piece)].append(piece)
        return row

    def close_up(self, body: Sequence[list[Run]], names: Sequence[Run]) -> None:
        """Make one of two neighbours that no line fills both of, as a name on the left and its figures on the right."""
        filled: list[set[int]] = [set() for _ in self.all]
        for number, pieces in (*enumerate(body), (-1, names)):
            for piece in self.cut(pieces):
                filled[self.place_of(piece)].add(number)
        height = body[0][0].height
        alone = [place for place, own in enumerate(filled) if own == {-1}]
        unnamed = [place for place, own in enumerate(filled) if place and -1 not in own]
        names_lead = bool(alone) and [place + 1 for place in alone] == unnamed
        while pairs := [
            (0 if names_lead and filled[place] == {-1} else b.left - a.right, place)
            for place, (a, b) in enumerate(pairwise(self.all))
            if filled[place].isdisjoint(filled[place + 1]) and (names or not place or b.left - a.right < height)
        ]:
            _, place = min(pairs)
            a, b = self.all[place : place + 2]
            self.all[place : place + 2] = [Column(a.left, b.right, a.has_amounts or b.has_amounts)]
            filled[place : place + 2] = [filled[place] | filled[place + 1]]
