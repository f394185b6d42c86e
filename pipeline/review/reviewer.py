"""Build a review from a library: group amendments, reuse stored answers, and lay decisions over them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, takewhile

from pincite.pipeline.amendments.families import family_of
from pincite.pipeline.batches.engine import (
    Answers,
    Engine,
    JobOptions,
    Task,
    as_tasks,
    digest,
    fingerprint,
    scope_digest,
)
from pincite.pipeline.batches.rows import Row
from pincite.pipeline.core.answer import ANSWER_JSON, Answer
from pincite.pipeline.documents.document import Document
from pincite.pipeline.errors import PinciteError
from pincite.pipeline.playbooks.items import Item
from pincite.pipeline.playbooks.playbook import Playbook
from pincite.pipeline.playbooks.sides import Sides
from pincite.pipeline.review.decision_input import DecisionInput
from pincite.pipeline.review.decisions import DECISION_JSON, Decision, history
from pincite.pipeline.review.item_history import ItemHistory
from pincite.pipeline.review.table import Cell, Review, ReviewRow, standing_of
from pincite.pipeline.storage.records import Record
from pincite.pipeline.storage.scopes import named

Family = tuple[Record, ...]  # A contract, then its amendments, earliest first.
_NOT_RUN = "the review has not worked this cell out yet"


def families(scope: Sequence[Record], engine: Engine, separately: bool) -> list[Family]:
    """A contract brings its amendments, filters or not. One whose base is uncertain also keeps a row of its own."""
    amendments = {} if separately else engine.searcher.amendments()
    joined = {each for each, bases in amendments.items() if bases.sure and bases.records[0] in scope}
    return [family_of(record, amendments) for record in scope if record not in joined]


def family_holding(name: str, engine: Engine, separately: bool = False) -> Family:
    """The row of a contract, or the one that an amendment is in."""
    record = named(engine.store, name)
    bases = None if separately else engine.searcher.amendments().get(record)
    return families([bases.records[0] if bases and bases.sure else record], engine, separately)[0]


def documents_of(family: Family, engine: Engine) -> dict[str, Document]:
    return {record.name: engine.store.document(record) for record in family}


def decisions_in(engine: Engine, document: str | None = None) -> list[Decision]:
    """Oldest first, each judged against the present versions of the documents that it was made on."""
    judged = []
    for decision in history(engine.store.decisions(document)):
        present = tuple(filter(None, map(engine.store.named, decision.versions)))
        judged.append(decision.as_it_stands(documents_of(present, engine)))
    return judged


@dataclass(frozen=True)
class _Place:
    family: Family
    item: Item
    row: Row
    slot: str
    fingerprint: str

    @property
    def error_slot(self) -> str:
        """Apart, so that a run that fails costs none of the answers that other settings gave."""
        return f"{self.slot} error"


class Reviewer:
    """Each answer is stored as it comes, so a review that was stopped goes on where it was."""

    def __init__(self, engine: Engine, playbook: Playbook, items: Sequence[Item], rows: Sequence[Family]) -> None:
        self._engine = engine
        self._playbook = playbook
        self._items = tuple(items)
        self._rows = rows
        self._options = JobOptions(playbook=playbook)
        self.item_history = ItemHistory.of(playbook, engine.store)
        self._places = [place for family in rows for place in self._places_in(family)]
        self.found = {index: answer for index, place in enumerate(self._places) if (answer := self._stored(place))}

    def _stored(self, place: _Place) -> Answer | None:
        def stored(slot: str) -> Answer | None:
            body = self._engine.store.result(slot, place.fingerprint)
            return ANSWER_JSON.validate_json(body) if body else None

        answer = stored(place.slot)
        if answer and answer.unconfirmed and (error := stored(place.error_slot)):
            return replace(answer, warnings=(*answer.warnings, f"It could not be confirmed: {error.reason}"))
        return answer or stored(place.error_slot)

    def _places_in(self, family: Family) -> Iterator[_Place]:
        name, state = family[0].name, scope_digest(family)
        for item in self._items:
            row = Row(id=item.title, question=item.question, document=name, item=item.title)
            slot = digest("cell", self._playbook.name, name, len(family) > 1, item.key)
            yield _Place(family, item, row, slot, fingerprint(row, state, self._options, self._engine.models))

    def first_pass(self) -> tuple[list[Task], JobOptions]:
        """For the empty cells that a scorer can fill."""
        waiting = [i for i in self._unanswered() if self._playbook.is_scored(self._places[i].item)]
        return self._tasks(waiting), replace(self._options, first_pass=True)

    def last_pass(self, leave_unconfirmed: bool = False) -> tuple[list[Task], JobOptions]:
        """For the cells that are unconfirmed, and the empty ones that have to be asked."""
        waiting = [i for i in self._unanswered() if not self._playbook.is_scored(self._places[i].item)]
        if not leave_unconfirmed:
            waiting += (index for index, answer in self.found.items() if answer.unconfirmed)
        return self._tasks(waiting), self._options

    def _unanswered(self) -> list[int]:
        return [i for i in range(len(self._places)) if i not in self.found or self.found[i].status == "error"]

    def _tasks(self, indexes: Iterable[int]) -> list[Task]:
        tasks: list[Task] = []
        for number, waiting in groupby(sorted(indexes), lambda index: index // len(self._items)):
            tasks += as_tasks(self._rows[number], [(index, self._places[index].row) for index in waiting])
        return tasks

    def run(self, work: Callable[[Iterator[Task], JobOptions], Answers], leave_unconfirmed: bool = False) -> None:
        self._take_all("Finding clauses", work, *self.first_pass())
        self._take_all("Reading clauses", work, *self.last_pass(leave_unconfirmed))

    def _take_all(
        self,
        doing: str,
        work: Callable[[Iterator[Task], JobOptions], Answers],
        tasks: Sequence[Task],
        options: JobOptions,
    ) -> None:
        progress = self._engine.models.progress
        total = sum(len(task.rows) for task in tasks)
        if not total:
            return
        progress.advance(doing, 0, total)
        for done, (index, answer) in enumerate(work(iter(tasks), options), 1):
            self.take(index, answer)
            progress.advance(doing, done, total)

    def take(self, index: int, answer: Answer) -> None:
        # A cell needs no ranking, and that is most of an answer's size.
        place, self.found[index] = self._places[index], replace(answer, retrieved=(), shown=())
        body = ANSWER_JSON.dump_json(self.found[index]).decode()
        slot = place.error_slot if answer.status == "error" else place.slot
        self._engine.store.put_result(slot, place.fingerprint, place.family, body)

    def decide(self, decision_input: DecisionInput) -> Cell:
        """On the first cell. A decision builds on what the reviewer saw, which may be an earlier decision."""
        family, item, store = self._rows[0], self._items[0], self._engine.store
        cell = self._row(0).cells[0]
        standing = cell.decision if cell else None
        decision_input.refuse_unseen(standing)
        if decision_input.verdict == "undo":
            decision = decision_input.undoing(standing)
        elif decision_input.verdict == "accept" and (cell is None or cell.status == "error"):
            raise PinciteError(f'"{item.title}" has no result for {family[0].name} to accept; run the review first')
        else:
            seen = Answer()
            if cell:
                seen = Answer(status=cell.status, answer=cell.answer, reason=cell.reason, citations=cell.citations)
            decision = decision_input.on(item, seen, documents_of(family, self._engine))
            decision = replace(decision, playbook=self._playbook.name, over=standing.id if standing else None)
        # An undo goes when the decision that it took back does.
        quoted = standing.citations if standing and decision_input.verdict == "undo" else decision.citations
        store.add_decision(decision.document, (c.document for c in quoted), DECISION_JSON.dump_json(decision).decode())
        self.item_history.remember(store)
        return self._row(0).cells[0] or Cell.of(family[0].name, item, Answer(reason=_NOT_RUN), ())

    def review(self, party: Sequence[str] = ()) -> Review:
        """`party` holds the names of our side."""
        rows = tuple(self._row(number, party) for number in range(len(self._rows)))
        warnings = tuple(self.item_history.unplaced(self._engine.store))
        return Review(self._playbook.name, self._items, rows, warnings, tuple(party))

    def _row(self, number: int, party: Sequence[str] = ()) -> ReviewRow:
        family = self._rows[number]
        amendments = self._engine.searcher.amendments()
        # An amendment may have been decided on in a row of its own, before its contract came.
        members = [*(each for each in family[1:] if each in amendments and amendments[each].sure), family[0]]
        by_item: defaultdict[str, list[Decision]] = defaultdict(list)
        for decision in history(row for each in members for row in self._engine.store.decisions(each.name)):
            if decision.in_force and (item := self.item_history.item_for(decision)):
                by_item[item.key].append(decision)
        contract, warnings = family[0], list[str]()
        sides = Sides.of(self._engine.store.document(contract), party) if party else None
        if party and not sides:
            warnings.append(f"{' or '.join(party)} was not found as one of its sides, so a flag may be either side's.")
        if orphaned := contract in amendments and not amendments[contract].records:
            warnings.append("This is an amendment, and the agreement that it amends is not in the library.")
        cells = []
        for index, item in enumerate(self._items, number * len(self._items)):
            cell = self._cell(family, item, self.found.get(index), by_item[item.key], sides)
            if orphaned and cell and cell.flag and cell.status == "not_found" and not cell.is_decided:
                cell = replace(cell, flag=replace(cell.flag, level="check", text="May be in the missing agreement"))
            cells.append(cell)
        later = tuple(record.name for record in family[1:])
        details = contract.details
        about = details.title, details.parties, details.date, tuple(warnings), standing_of(cells, warnings)
        return ReviewRow(contract.name, later, tuple(cells), *about)

    def _cell(
        self, family: Family, item: Item, found: Answer | None, decisions: Sequence[Decision], sides: Sides | None
    ) -> Cell | None:
        standing = _standing([each.as_it_stands(documents_of(family, self._engine), item) for each in decisions])
        if found is None and not (standing and standing[-1].is_shown):
            return None
        return Cell.of(family[0].name, item, found, standing, sides)


def _standing(decisions: Sequence[Decision]) -> list[Decision]:
    """The latest of those that fit the cell best, after the unbroken run of earlier ones with its answer."""
    if not decisions:
        return []
    last = min(reversed(decisions), key=lambda each: (each.stale, not each.is_shown))
    earlier = reversed(decisions[: decisions.index(last)])
    agreeing = takewhile(lambda each: (each.answer, each.versions) == (last.answer, last.versions), earlier)
    return [*reversed(list(agreeing)), last]
