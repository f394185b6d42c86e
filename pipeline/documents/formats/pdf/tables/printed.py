"""A document's printed lines in reading order, each with what a table's finder asks about it."""

from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, replace
from itertools import pairwise
from math import inf

from pincite.pipeline.documents.formats.pdf.lines import Run, find_lines, is_justified
from pincite.pipeline.documents.formats.pdf.rulings import Rule, Ruling
from pincite.pipeline.documents.formats.pdf.tables.cells import NARROW_GAP, has_figures, is_amount, pieces_of
from pincite.pipeline.documents.structure.markers import MARKER

_NEAR = 5  # Lines.
_OVER_A_PAGE = 1.3  # The pitch that a page's first line is taken to have.


@dataclass(eq=False, slots=True)
class Line:
    """`pitch` is its distance from the line before, in line heights: infinite where it opens a column."""

    runs: list[Run]
    pieces: list[Run]
    has_figures: bool
    pitch: float
    opens_a_page: bool
    rules: Sequence[Rule]  # The page's level ones.

    def opening_a_page(self) -> "Line":
        return replace(self, pitch=_OVER_A_PAGE, opens_a_page=True)

    def rule_under(self, piece: Run) -> Rule | None:
        centre = (piece.left + piece.right) / 2
        below = self._rules(piece.middle + 0.25 * piece.height, piece.middle + 1.25 * piece.height)
        return next((rule for rule in below if rule.covers(centre)), None)

    def is_ruled_off(self, place: float) -> bool:
        """Whether a rule parts it from the line before, at that place along it."""
        first = self.pieces[0]
        above = self._rules(first.middle - min(self.pitch, 3) * first.height, first.middle)
        return not self.opens_a_page and any(rule.covers(place) for rule in above)

    def _rules(self, top: float, bottom: float) -> Sequence[Rule]:
        return self.rules[bisect(self.rules, (top,)) : bisect(self.rules, (bottom,))]


def printed_lines(regions: Iterable[list[Run]], rulings: Sequence[Ruling], taken: Set[Run]) -> Iterator[Line]:
    """The runs that are `taken` part the lines above them from those below."""
    last: Run | None = None
    for runs in regions:
        lines = find_lines(runs)
        all_pieces = [_pieces(lines, place) for place in range(len(lines))]
        for place, line in enumerate(lines):
            if not taken.isdisjoint(line) or line[0].heading:
                last = None
                continue
            main = max(line, key=lambda run: len(run.words))
            opens_a_page = last is not None and main.page == last.page + 1
            pitch = _OVER_A_PAGE if opens_a_page else inf
            if last and place:
                pitch = (main.middle - last.middle) / max(main.height, last.height)
            pieces, last = all_pieces[place], main
            near = all_pieces[max(place - _NEAR, 0) : place + _NEAR + 1]
            if any(len(each) > 1 for each in near):
                starts = [piece.left for each in near if each is not pieces for piece in each]
                pieces = [part for piece in pieces for part in _cut(piece, starts)]
            yield Line(line, pieces, has_figures(pieces), pitch, opens_a_page, rulings[main.page - 1].level)


def _pieces(lines: list[list[Run]], place: int) -> list[Run]:
    pieces = pieces_of(lines[place])
    if 2 * sum(is_amount(piece.text) for piece in pieces[1:]) < len(pieces) - 1 and is_justified(lines, place):
        return [pieces[-1].having([word for piece in pieces for word in piece.words])]
    return pieces


def _cut(piece: Run, starts: list[float]) -> list[Run]:
    """At a narrow gap where lines nearby start a cell, as a full cell leaves little room before the next."""
    gaps = [b.left - a.right for a, b in pairwise(piece.words)]
    cuts = [place for place, gap in enumerate(gaps, 1) if gap > NARROW_GAP * piece.height]
    openers = (piece.words[place] for place in cuts)
    if not all(word.text[0].isalpha() and any(abs(word.left - start) < 0.3 for start in starts) for word in openers):
        return [piece]
    # On a typewriter every space is that wide.
    if not cuts or len(cuts) == len(gaps) or len(piece.words[0].text) == 1 or MARKER.fullmatch(piece.words[0].text):
        return [piece]
    return [piece.having(piece.words[a:b]) for a, b in pairwise([0, *cuts, len(piece.words)])]
