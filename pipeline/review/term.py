"""A contract's term, from the typed facts in its cells: when it first ends, how it renews, and on what notice."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date

from pincite.pipeline.documents.document import Citation
from pincite.pipeline.playbooks.counting_days import Renewal, moved, spelled
from pincite.pipeline.playbooks.term_facts import (
    AUTOMATIC,
    CONDITION,
    EFFECTIVE,
    EXPIRES,
    FROM,
    LENGTH,
    NOTICE,
    RENEWS,
    START,
    TIMES,
    UNLIMITED,
    day_in,
    period_in,
    times_in,
)
from pincite.pipeline.quantities import Quantity, find_quantities
from pincite.pipeline.quantities.discrepancies import find_discrepancies
from pincite.pipeline.review.table import Cell

_EARLIER = "If the first day does not count, it ends a day later; the earlier day is given."


class Undated(Exception):
    """Why the end of a term cannot be worked out. `item` is the title of the cell that would settle it."""

    def __init__(self, reason: str, cell: Cell) -> None:
        super().__init__(reason)
        self.item = cell.item


@dataclass
class TermReader:
    """`cells` are by their roles in the term.

    As it reads, it collects its `working`, the `doubts` that a person should settle, and the clauses that it used.
    """

    cells: Mapping[str, Cell]
    working: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    citations: list[Citation] = field(default_factory=list)

    def first_end(self) -> date:
        """The very date that the cell shows."""
        cell = self.cells[EXPIRES]
        self._use(cell)
        if not cell.value:
            raise Undated(_why_no_end(cell), cell)
        end = date.fromisoformat(cell.value.text)
        if cell.field(START) and cell.reason:
            self.working.append(f"{cell.reason} {_EARLIER}")
        else:
            source = "a reviewer decided" if cell.is_decided else f"{cell.citations[0].pincite} states"
            self.working.append(cell.reason or f"The term ends on {spelled(end)}, as {source}.")
        self._doubt_its_start(cell)
        if (condition := cell.field(CONDITION)) and not cell.is_decided:
            self.doubts.append(f"Its end may depend on something else too: {condition}")
        return end

    def _doubt_its_start(self, cell: Cell) -> None:
        """Where the start is not the date that it is said to be, or not the one that a reviewer gave."""
        start, origin = day_in(cell.field(START)), cell.field(FROM)
        if not (start and origin) or cell.is_decided:
            return
        other = self.cells.get(origin, self.cells[EFFECTIVE])
        is_known = other.is_decided or (origin in self.cells and not other.scanned)
        follows_a_reviewer = self.cells[EFFECTIVE].is_decided and _day_of(self.cells[EFFECTIVE]) == start
        if is_known and not follows_a_reviewer and _day_of(other) != start:
            self.doubts.append(
                f"It is counted from {spelled(start)} ({origin}), which is not plainly its {other.item}."
            )

    def renewal(self, first_end: date, as_of: date) -> Renewal | None:
        """None unless it renews by itself. Once the first term is over, an unsettled renewal leaves it undated."""
        cell = self.cells[RENEWS]
        if cell.status == "not_found":
            if cell.scanned:
                self.working.append("The scan found no renewal.")
            return None
        self._use(cell)
        automatic, period = (cell.field(AUTOMATIC) or "").casefold(), period_in(cell.value.text if cell.value else None)
        if automatic.startswith("no"):
            if not cell.is_decided:
                self.doubts.append(f"It does not renew by itself. Check whether it was renewed: {_words(cell)}")
            return None
        if not (automatic.startswith("yes") and period):
            unknown = "how long it goes on" if automatic.startswith("yes") else "whether it renews by itself"
            doubt = f"It is not settled {unknown} after {spelled(first_end)}: {_words(cell)}"
            if first_end < as_of:
                raise Undated(doubt, cell)
            self.doubts.append(doubt)
            return None
        said = (cell.field(TIMES) or "").casefold()
        times = times_in(said)
        if not times and said != UNLIMITED and first_end < as_of:
            self.doubts.append(f'It is taken to renew without end. If it does not, correct the field "{TIMES}".')
        if (condition := cell.field(CONDITION)) and not cell.is_decided:
            self.doubts.append(f"Its renewal depends on a condition, which is taken to be met: {condition}")
        how_often = {None: "each time", 1: "once"}.get(times, f"{times} times")
        self.working.append(f"After {spelled(first_end)} it renews by itself for {period}, {how_often}.")
        return Renewal(period, times)

    def notice(self) -> Quantity | None:
        """How long before the end of a term its renewal must be stopped."""
        cell = self.cells[NOTICE]
        self._use(cell)
        if period := period_in(cell.value.text if cell.value else None):
            return period
        if cell.is_decided and cell.status == "not_found":
            return None
        if readings := _both_readings(" ".join(each.quote for each in cell.live_citations[:1])):
            self.doubts.append("The notice period's words and figures disagree. The longer is taken.")
            return max(readings, key=lambda each: moved(date(2001, 1, 1), each))
        clause = _words(cell if cell.citations else self.cells[RENEWS])
        self.doubts.append(f"No notice period was read. See how to stop the renewal: {clause}")
        return None

    def _use(self, cell: Cell) -> None:
        self.citations += (*cell.citations, *(each for term in cell.terms for each in term.citations))
        if cell.decision and cell.decision.stale:
            self.doubts.append(f"{cell.item}: the document or the item has changed since a reviewer decided it.")


def _day_of(cell: Cell) -> date | None:
    return day_in(cell.value.text) if cell.value else None


def _why_no_end(cell: Cell) -> str:
    if cell.status == "not_found":
        if cell.is_decided:
            return "A reviewer decided that it states no end of its term."
        return f"No clause on its term was found{' by the scan' if cell.scanned else ''}."
    if not cell.answer:
        return f"Its term is not settled. {cell.reason}"
    if (length := cell.field(LENGTH)) and (origin := cell.field(FROM)) and not cell.field(START):
        return f"Its term of {length} runs from “{origin}”, whose day is not stated."
    return f"No end of its term could be counted: {_words(cell)}"


def _words(cell: Cell) -> str:
    return cell.sentence or "".join(f"“{' '.join(each.quote.split())}”" for each in cell.citations[:1])


def _both_readings(text: str) -> list[Quantity]:
    """Of the first period whose words and figures disagree."""
    for each in find_discrepancies(text):
        if unit := re.search(r"(?i)(?:business )?(?:day|week|month|year)", text[each.start : each.end + 16]):
            return [found.quantity for n in each.readings for found in find_quantities(f"{n} {unit[0]}s")]
    return []
