"""A contract's term, from the cells of a review: when it first ends, how it renews, and on what notice."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from itertools import pairwise

from pincite.pipeline.answering.small_reader.changes import Change, changes_in
from pincite.pipeline.core.wording import mistakes_an_end
from pincite.pipeline.documents.document import Citation, Document
from pincite.pipeline.playbooks.values import typed
from pincite.pipeline.quantities import Quantity, QuantityMatch, find_quantities, sole_quantity
from pincite.pipeline.quantities.numbers import DATE, MONTH
from pincite.pipeline.review.deadlines import Renewal, last_day, moved, spelled
from pincite.pipeline.review.periods import (
    both_readings,
    is_notice,
    is_recurring,
    is_repeated,
    periods_in,
    times_stated,
)
from pincite.pipeline.review.table import Cell, best_sentence, clipped

SIGNED = "Agreement Date"
EFFECTIVE = "Effective Date"
EXPIRES = "Expiration Date"
RENEWS, NOTICE = "Renewal Term", "Notice Period to Terminate Renewal"
ITEMS = (SIGNED, EFFECTIVE, EXPIRES, RENEWS, NOTICE)
_EARLIER = "If the first day does not count, it ends a day later; the earlier day is given."
_COUNTED_FROM = re.compile(r"(?i)[\s)]*(?:\([^)]*\)\s*)?,? ?(?:after|from|following|of|subsequent to) (.{1,70})")
_BEGINS = re.compile(
    r"(?i)\b(?:commenc\w+|begin\w*|start\w*|effective(?! date)|takes? effect|into (?:force|effect)) "
    r"(?:up)?(?:on|as of|from|with|at|when) (.{1,90})"
)
_REFERS_BACK = re.compile(r"(?i)(?:that|such|said) date")
_SIGNING = re.compile(
    r"(?i)\b(?:execut|sign)\w+|date (?:hereof|of this|(?:first|set \w+|written|above))|(?:first|above)[- ]written"
    r"|agreement date"
)
_LAST_SIGNATURE = re.compile(r"(?i)\b(?:last|lat\w+r|both|all)\b")
_NAMED_DAY = re.compile(r"(?i:effective date)|(?:[A-Z][A-Za-z]+ )+(?i:date)\b")
# These only ever add a doubt.
_DEPENDS = re.compile(r"(?i)\b(?:earlie\w+|late\w+|first|last|longer) (?:of|to)\b|whichever|minimum|at least a")
_CONDITIONAL = re.compile(
    r"(?i)\b(?:if|provid(?:ed|ing)(?! (?:by|to|in|for|herein))|in the event|subject to|so long as|conditional)\b"
)
_UNLESS_STOPPED = re.compile(r"(?i)\b(?:automatic|unless|until terminated)")
_GOES_ON = re.compile(r"(?i)\brenew|\bthereafter,? (?:\w+ ){0,5}(?:until|unless|continue|extend)|automatically exten")
_OF_THE_TERM = re.compile(r"(?i)\brenew|\bexpir|\bexten[ds]|\bterminat|(?<!defined )(?<!capitalized )\bterm\b")
_NOTICE_BY_A_DAY = re.compile(
    rf"\b(?:by|before|than|prior to) (?:the )?(?:\d\w* (?:day )?(?:of )?)?{MONTH.pattern}(?![a-z])"
)
_BEFORE_THE_END = re.compile(r"(?i)\b(?:prior to|before|in advance of|preceding)\b")


class Undated(Exception):
    """Why the end of a term cannot be worked out."""


@dataclass
class TermReader:
    """`cells` are by the titles in `ITEMS`, and `documents` begin with the contract.

    As it reads, it collects its `working`, the `doubts` that a person should settle, and the clauses that it used.
    """

    cells: Mapping[str, Cell]
    documents: Sequence[Document]
    working: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    citations: list[Citation] = field(default_factory=list)

    def first_end(self) -> date:
        cell = self.cells[EXPIRES]
        self._note_unread_amendments()
        if cell.is_decided and cell.status == "not_found":
            raise Undated("A reviewer decided that it states no end of its term.")
        if cell.status == "not_found" and self.cells[RENEWS].answer:
            self.doubts.append("No clause on its term was found, so the clause on renewal is read for it.")
            cell = replace(self.cells[RENEWS], value=None, terms=())
        if not cell.citations:
            raise Undated(cell.reason if cell.status == "error" else "No clause on its term was found.")
        if cell.is_decided and (day := _day_of(cell)):
            self._use(cell, cell.citations)
            self.working.append(f"The initial term ends on {spelled(day)}, as a reviewer decided.")
            return day
        later = self._later(cell)
        self._use(cell, later)
        if later and (day := self._as_the_cell_has_it(cell, later)):
            return day
        end = self._original_end(cell, self._original(cell))
        return self._amended(end, cell)

    def renewal(self, first_end: date) -> Renewal | None:
        """None unless it renews by itself."""
        cell = self.cells[RENEWS]
        text = self._in_force(cell)
        if not text:
            if not cell.is_decided and (around := self._going_on()):
                self.doubts.append(f"No renewal was read, but {around.pincite} may let it go on.")
            return None
        self._use(cell, [*best_sentence(self._original(cell)), *self._later(cell)])
        if cell.answer and cell.answer.startswith("No longer"):
            self.working.append("An amendment deleted its renewal.")
            return None
        automatic = cell.field("automatic")
        if automatic == "No" or not (automatic or cell.is_decided or _UNLESS_STOPPED.search(text)):
            self.doubts.append(f"It is not taken to renew by itself. Check if and how it is renewed: “{clipped(text)}”")
            return None
        if not (period := self._renewal_period(cell, text)):
            self.doubts.append(f"It may renew, for a period that could not be read: “{clipped(text)}”")
            return None
        stated = next((each for each in periods_in(text)[::-1] if each.quantity.equals(period)), None)
        times = times_stated(stated, text) if stated else None
        if not times and not is_repeated(text):
            times = 1
            self.doubts.append("The clause speaks of one renewal, and no more are counted.")
        if not automatic:
            self.doubts.append("It is taken to renew by itself; check that it does.")
        elif _CONDITIONAL.search(text) and not cell.is_decided:
            self.doubts.append("Its renewal may depend on a condition, which is taken to be met.")
        how_often = {None: "each time", 1: "once"}.get(times, f"{times} times")
        self.working.append(f"After {spelled(first_end)} it renews by itself for {period}, {how_often}.")
        return Renewal(period, times)

    def notice(self) -> Quantity | None:
        """How long before the end of a term its renewal must be stopped."""
        cell = self.cells[NOTICE]
        if cell.is_decided and cell.status == "not_found":
            return None
        source = cell if cell.citations else self.cells[RENEWS]
        text, period = self._in_force(source), _period_of(cell)
        if not any(is_notice(each, text) for each in periods_in(text)) and not both_readings(text):
            text = _words(source.live_citations[:3])  # It may stand in the next sentence.
        self._use(source, [*best_sentence(self._original(source)), *self._later(source)])
        if period and cell.is_decided:
            return period
        if readings := both_readings(text):
            self.doubts.append("The notice period's words and figures disagree. The longer is taken.")
            return max(readings, key=_length)
        stated = [each.quantity for each in periods_in(text) if is_notice(each, text)]
        if not period and not stated:
            self.doubts.append("No notice period was read. See the clause for how to stop the renewal.")
            return None
        period = period or max(stated, key=_length)
        if _NOTICE_BY_A_DAY.search(text):
            self.doubts.append(f"The clause names a day for the notice too, which may be earlier than {period} before.")
        elif any(not period.equals(each) for each in stated) or not stated:
            self.doubts.append(f"The clause states other periods too. {period} is taken for the notice.")
        elif not _BEFORE_THE_END.search(text) and not any(each.superseded for each in cell.citations):
            self.doubts.append("The clause does not say what the notice is counted back from. The term's end is taken.")
        return period

    def _as_the_cell_has_it(self, cell: Cell, later: Sequence[Citation]) -> date | None:
        if not (day := _day_of(cell)):
            return None
        self._use(cell, cell.citations)
        stated = {each for citation in cell.citations for each in _days_in(citation.quote)}
        source = later[-1].document
        if day in stated or stated.intersection(_days_in(cell.reason)[:1]):
            self.working.append(f"As amended by {source}, the term ends on {spelled(day)}.")
            return day
        self.working.append(f"As amended by {source}, the term ends on {spelled(day - timedelta(1))}. {_EARLIER}")
        return day - timedelta(1)

    def _original_end(self, cell: Cell, cited: Sequence[Citation]) -> date | None:
        """None only where an amendment may still give one."""
        clause = best_sentence(cited)
        text, day = _words(clause), _day_of(cell)
        if day and (holder := next((each for each in cited if day in _days_in(each.quote)), None)):
            clause, text = [holder], _words([holder])
        elif day := _end_stated_in(text):
            holder = clause[0]
        self._use(cell, clause)
        if _DEPENDS.search(text):
            self.doubts.append("The clause makes its end depend on something else too.")
        if day and holder:
            self.working.append(f"The initial term ends on {spelled(day)}, as {holder.pincite} states.")
            return day
        try:
            return self._counted(cell, text)
        except Undated:
            if len(cited) == len(cell.citations):
                raise
            return None

    def _counted(self, cell: Cell, text: str, earlier: str = "") -> date:
        lengths = [each for each in periods_in(text) if not is_notice(each, text) and not is_recurring(each, text)]
        if both_readings(text[: lengths[0].end] if lengths else text):
            raise Undated(f"The words and figures of its term disagree: “{clipped(text)}”")
        if not lengths:
            raise Undated(f"Its term has no fixed end that can be counted: “{clipped(text)}”")
        read = [each.quantity for each in periods_in(cell.field("length") or "")]
        length = next((each for each in lengths if any(map(each.quantity.equals, read))), lengths[0])
        if length is not lengths[0] or not (read or cell.value or len(lengths) == 1):
            self.doubts.append(f"The clause states several periods. {length.quantity} is taken for the term.")
        elif not (read or cell.value or "anniversary" in text[length.start : length.end].lower()):
            self.doubts.append(f"{length.quantity} is taken for the term; check that it is.")
        start = self._start(text, length, earlier)
        end = last_day(start, length.quantity)
        self.working.append(f"A term of {length.quantity} from {spelled(start)} ends on {spelled(end)}. {_EARLIER}")
        return end

    def _amended(self, end: date | None, cell: Cell) -> date:
        """Where the cell has no one date: each amendment's own date, extension or length, in their order."""
        wording = _words(best_sentence(self._original(cell)))
        for name, text, change in self._changes(cell):
            if swaps := _swaps(text, change):
                if (swapped := _swapped(wording, swaps)) == wording:
                    continue
                wording = swapped
                end = _end_stated_in(wording) or self._counted(cell, wording)
            elif day := _end_stated_in(text):
                end = day
            elif end and change and change.amount and change.amount.dimension == "time":
                end = moved(end + timedelta(1), change.amount, change.sign) - timedelta(1)
            elif change and change.kind == "replace" and ":" in text:
                end = self._counted(cell, text.partition(":")[2], wording)
            else:
                raise Undated(f"{name} may change its term, in a way that could not be worked out.")
            self.working.append(f"As amended by {name}, it ends on {spelled(end)}.")
        if end is None:
            raise Undated("Its term has no fixed end that can be counted.")
        return end

    def _original(self, cell: Cell) -> list[Citation]:
        return [each for each in cell.citations if each.document == self.documents[0].name]

    def _later(self, cell: Cell) -> list[Citation]:
        return [each for each in cell.citations if each.document != self.documents[0].name]

    def _changes(self, cell: Cell) -> Iterator[tuple[str, str, Change | None]]:
        """Each amendment that the cell cites, earliest first: its name, those words, and what they do."""
        for document in self.documents[1:]:
            if cited := sorted((c for c in cell.citations if c.document == document.name), key=lambda c: c.start):
                yield document.name, _words(cited), changes_in(document).get(document.passage_at(cited[0].start))

    def _in_force(self, cell: Cell) -> str:
        """The cell's clause with an amendment's words put in, or the new wording that its value was read from."""
        wording = _words(best_sentence(self._original(cell)))
        for _, text, change in self._changes(cell):
            if wording and (swaps := _swaps(text, change)):
                wording = _swapped(wording, swaps)
            elif not wording or (change and change.kind == "replace" and ":" in text):
                wording = text
        return wording

    def _start(self, text: str, length: QuantityMatch, earlier: str) -> date:
        since = _COUNTED_FROM.match(text, length.end)
        if not since or _REFERS_BACK.match(since[1]):
            since = _BEGINS.search(text) or _BEGINS.search(earlier)
        if not since:
            return self._effective(named=False)
        words = re.split(r"(?i);|,? (?:and|unless|until|for|through)\b", since[1])[0]
        name = _NAMED_DAY.search(words)
        effective = bool(name) and "effective date" in words.lower()
        if DATE.search(words) and not (effective and self.cells[EFFECTIVE].is_decided):
            if days := _days_in(words):
                return days[0]
        elif name and not re.search(r"(?i)\b(?:after|following|first|earlie\w+|late\w+)\b", words[: name.start()]):
            return self._effective(named=True) if effective else self._defined(name[0])
        elif _SIGNING.search(words) or words.lower().startswith("this agreement"):
            return self._signed(words)
        raise Undated(f"Its term of {length.quantity} runs from “{words.strip(' .,')}”, whose day is not stated.")

    def _effective(self, named: bool) -> date:
        cell, contract = self.cells[EFFECTIVE], self.documents[0]
        day = _day_of(cell)
        defined = next((term for term in contract.definitions if term.lower() == "effective date"), None)
        if defined and not (day and cell.is_decided):
            return self._defined(defined)
        if day:
            self._use(cell, best_sentence(cell.live_citations))
            return day
        text = _words(best_sentence(cell.live_citations))
        if cell.answer and not _SIGNING.search(text):
            raise Undated(f"The day on which it takes effect is not stated: “{clipped(text)}”")
        if named or cell.citations:
            self.doubts.append("The day on which it takes effect is taken to be the agreement's date.")
        return self._signed(text)

    def _defined(self, term: str) -> date:
        contract = self.documents[0]
        if not (definition := contract.definitions.get(term)):
            if _SIGNING.search(term):
                return self._signed(term)
            raise Undated(f"Its term runs from the {term}, whose day is not stated.")
        text = contract.words(definition.start, definition.end)
        self.citations.append(contract.cite(definition.start, definition.end))
        place = next(re.finditer(rf"[\"“‘] ?{re.escape(term)}", text), None)
        at = place.start() if place else 0
        before = f"{contract.words(max(definition.start - 30, 0), definition.start)} {text[:at]}"
        meaning = text[at:] if definition.strength == 2 else before[-110:]
        days = _days_in(meaning)
        if days and not _DEPENDS.search(meaning) and (definition.strength < 2 or len(days) == 1):
            return days[-1]
        if _SIGNING.search(meaning) and not _DEPENDS.search(meaning) and not DATE.search(meaning):
            return self._signed(meaning)
        if term.lower() == "effective date" and not definition.strength and (day := _day_of(self.cells[EFFECTIVE])):
            return day
        raise Undated(f"Its term runs from the {term}, whose day is not stated: “{clipped(text)}”")

    def _signed(self, words: str) -> date:
        cell = self.cells[SIGNED]
        if not (day := _day_of(cell)):
            raise Undated("Its term runs from its signing, and no full date was found for that.")
        self._use(cell, best_sentence(cell.live_citations))
        if _LAST_SIGNATURE.search(words) and not cell.is_decided:
            self.doubts.append("It runs from the last signature, which is taken to be of the agreement's date.")
        return day

    def _renewal_period(self, cell: Cell, text: str) -> Quantity | None:
        read = _period_of(cell)
        if read and cell.is_decided:
            return read
        periods = [each.quantity for each in periods_in(text) if not is_notice(each, text)]
        if read and any(map(read.equals, periods)):
            return read
        if any(not each.equals(periods[-1]) for each in periods):
            self.doubts.append(f"The clause states several periods. {periods[-1]} is taken for a renewal.")
        return periods[-1] if periods else None

    def _going_on(self) -> Citation | None:
        """The term's clause, if it or the next sentences speak of going on."""
        documents = {each.name: each for each in self.documents}
        for each in best_sentence(self.cells[EXPIRES].live_citations)[-1:]:
            if _GOES_ON.search(documents[each.document].words(each.start, each.end + 400)):
                return each
        return None

    def _note_unread_amendments(self) -> None:
        cited = {each.document for title in (EXPIRES, RENEWS, NOTICE) for each in self.cells[title].citations}
        for document in self.documents[1:]:
            if document.name not in cited and _OF_THE_TERM.search(document.text):
                self.doubts.append(f"{document.name} speaks of a term or its end, but no change was read from it.")

    def _use(self, cell: Cell, cited: Sequence[Citation]) -> None:
        self.citations += cited
        if cited and cell.status != "answered":
            self.doubts.append(f"{cell.item}: {cell.reason}")
        elif cited and cell.decision and cell.decision.stale:
            self.doubts.append(f"{cell.item}: the document or the item has changed since a reviewer decided it.")


def _words(cited: Sequence[Citation]) -> str:
    return " ".join(word for each in cited for word in each.quote.split())


def _swaps(text: str, change: Change | None) -> Sequence[tuple[str, str]]:
    """Quoted words for others, or one period for another: "from 60 days to 90 days"."""
    if change and change.swaps:
        return change.swaps
    for old, new in pairwise(periods_in(text) if change else ()):
        if text[: old.start].endswith("from ") and text[old.end : new.start] == " to ":
            return [(text[old.start : old.end], text[new.start : new.end])]
    return ()


def _swapped(wording: str, swaps: Sequence[tuple[str, str]]) -> str:
    for old, new in swaps:
        wording = wording.replace(old, new)
    return wording


def _day_of(cell: Cell) -> date | None:
    return date.fromisoformat(cell.value.text) if cell.value and cell.value.type == "date" else None


def _period_of(cell: Cell) -> Quantity | None:
    period = sole_quantity(cell.value.text) if cell.value else None
    return period if period and period.value > 0 else None


def _days_in(text: str) -> list[date]:
    found = (each.quantity for each in find_quantities(" ".join(text.split())))
    return [date.fromordinal(int(each.value)) for each in found if each.unit == "date"]


def _end_stated_in(text: str) -> date | None:
    """The latest date that the words before it make an end."""
    ends = (said for said in DATE.findall(text) if mistakes_an_end(said, "start", text))
    return max((date.fromisoformat(day.text) for said in ends if (day := typed("date", said))), default=None)


def _length(period: Quantity) -> date:
    """For putting periods of different units in order."""
    return moved(date(2001, 1, 1), period)
