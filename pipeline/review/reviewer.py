"""Build a review from a library: group amendments, reuse stored answers, and lay decisions over them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property
from itertools import groupby, takewhile

from pincite.pipeline.amendments.families import family_of, is_amendment
from pincite.pipeline.core.answer import Answer, Statement
from pincite.pipeline.documents.document import Document
from pincite.pipeline.engine import Engine
from pincite.pipeline.engine.tasks import Answers, JobOptions, Row, Task, as_tasks, only_previews
from pincite.pipeline.errors import PinciteError
from pincite.pipeline.playbooks.items import Item
from pincite.pipeline.playbooks.playbook import Playbook, commercial
from pincite.pipeline.playbooks.sides import Sides, parties_in
from pincite.pipeline.playbooks.term_facts import EFFECTIVE, EXPIRES, SIGNED, DecidedDay, day_in, role_of
from pincite.pipeline.review.decision_input import DecisionInput
from pincite.pipeline.review.decisions import DECISION_JSON, Decision, history
from pincite.pipeline.review.item_history import ItemHistory
from pincite.pipeline.review.stored_cells import Maker, Slot, StoredCell, present_version
from pincite.pipeline.review.table import Cell, Review, ReviewRow, standing_of
from pincite.pipeline.storage.records import Record
from pincite.pipeline.storage.scopes import named

Family = tuple[Record, ...]  # A contract, then its amendments, earliest first.
_NOT_RUN = Answer(reason="the review has not worked this cell out yet")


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


class Reviewer:
    """Each answer is stored as it comes, so a review that was stopped goes on where it was."""

    def __init__(
        self,
        engine: Engine,
        playbook: Playbook,
        items: Sequence[Item],
        rows: Sequence[Family],
        as_of: date | None = None,
    ) -> None:
        self._engine = engine
        self._playbook = playbook
        self._items = tuple(items)
        self._rows = rows
        self._options = JobOptions(playbook=playbook, as_of=as_of)
        self.item_history = ItemHistory.of(playbook, engine.store)
        self._slots = [Slot(engine.store, playbook, family, item) for family in rows for item in self._items]
        self.found = {index: cell for index, slot in enumerate(self._slots) if (cell := slot.get())}
        self.failures: list[str] = []  # Why cells that were to be redone keep their earlier answers.

    def made_by_others(self, reader: str | None) -> Counter[Maker]:
        """The cells of another version, or of another reader than that."""
        makers = (cell.maker for cell in self.found.values() if cell.answer.status != "error")
        return Counter(
            each
            for each in makers
            if each.version != present_version() or (reader and each.reader and each.reader != reader)
        )

    def redo(self) -> None:
        """Every cell becomes due. That is stored, so a later review finishes what a stopped one began."""
        for index, cell in self.found.items():
            self._slots[index].mark_due()
            self.found[index] = replace(cell, due=True)

    def first_pass(self, is_all: bool = False) -> tuple[list[Task], JobOptions]:
        """For the empty cells that a scorer can fill. A due cell keeps its answer, unless this pass `is_all`."""
        waiting = [i for i in self._unanswered() if is_all or i not in self.found or not self.found[i].due]
        if waiting and not only_previews(self._engine.models):
            waiting = [i for i in waiting if self._playbook.is_scored(self._slots[i].item)]
        return self._tasks(waiting), replace(self._options, first_pass=True)

    def last_pass(self, leave_unconfirmed: bool = False) -> tuple[list[Task], JobOptions]:
        """For the cells that are empty, due or unconfirmed, and those that a capable reader has yet to read."""
        waiting = self._unanswered()
        if leave_unconfirmed:
            waiting = [i for i in waiting if not self._playbook.is_scored(self._slots[i].item)]
            return self._tasks([] if only_previews(self._engine.models) else waiting), self._options
        waiting += (index for index, cell in self.found.items() if cell.answer.unconfirmed or self._is_unread(index))
        return self._tasks(waiting), self._options

    def _is_unread(self, index: int) -> bool:
        """The day bears only on a contract with later papers. A cell from before 0.5.0 stays until it is redone."""
        cell = self.found[index]
        if cell.maker.capable:
            return len(self._slots[index].family) > 1 and self._as_of != cell.as_of
        return cell.maker.version is not None and self._engine.models.has_capable_reader

    @property
    def _as_of(self) -> str | None:
        return self._options.as_of.isoformat() if self._options.as_of else None

    def _unanswered(self) -> list[int]:
        cells = map(self.found.get, range(len(self._slots)))
        return [index for index, cell in enumerate(cells) if not cell or cell.due or cell.answer.status == "error"]

    def _tasks(self, indexes: Iterable[int]) -> list[Task]:
        tasks: list[Task] = []
        for number, waiting in groupby(sorted(set(indexes)), lambda index: index // len(self._items)):
            name, items = self._rows[number][0].name, ((index, self._slots[index].item) for index in waiting)
            rows = [
                (i, Row(id=item.title, question=item.question, document=name, item=item.title)) for i, item in items
            ]
            tasks += as_tasks(self._rows[number], rows, are_items=True)
        return tasks

    def run(self, work: Callable[[Iterator[Task], JobOptions], Answers], leave_unconfirmed: bool = False) -> None:
        self._take_all("Finding clauses", work, *self.first_pass(leave_unconfirmed))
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
            self.take(index, answer, options)
            progress.advance(doing, done, total)

    def take(self, index: int, answer: Answer, options: JobOptions) -> None:
        slot, earlier = self._slots[index], self.found.get(index)
        capable = not options.first_pass and self._engine.models.has_capable_reader
        maker = Maker(answer.models.get("reader"), present_version(), capable)
        cell = StoredCell(replace(answer, retrieved=(), shown=()), maker, as_of=self._as_of)
        slot.put(cell)
        keeps_earlier = answer.status == "error" and earlier and earlier.due and earlier.answer.status != "error"
        self.found[index] = (keeps_earlier and slot.get()) or cell
        self.failures += [answer.reason] if keeps_earlier else []

    def decide(self, decision_input: DecisionInput) -> Cell:
        """On the first cell. A decision builds on what the reviewer saw, which may be an earlier decision."""
        family, item, store = self._rows[0], self._items[0], self._engine.store
        cell = self.row(0).cells[0]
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
                sentence = cell.sentence.removesuffix(cell.reason).strip()  # Without the working, which is done anew.
                seen = replace(seen, terms=cell.terms, statements=(Statement(sentence),) if sentence else ())
            decision = decision_input.on(item, seen, documents_of(family, self._engine))
            decision = replace(decision, playbook=self._playbook.name, over=standing.id if standing else None)
        # An undo goes when the decision that it took back does.
        quoting = standing if standing and decision_input.verdict == "undo" else decision
        quoted = [*quoting.citations, *(each for term in quoting.terms or () for each in term.citations)]
        store.add_decision(decision.document, (c.document for c in quoted), DECISION_JSON.dump_json(decision).decode())
        self.item_history.remember(store)
        return self.row(0).cells[0] or Cell.of(family[0].name, item, _NOT_RUN, ())

    def review(self, party: Sequence[str] = (), drafts: Container[str] | bool = False) -> Review:
        """`party` holds the names of our side. `drafts` are those that give findings all the same: some, or all."""
        rows = [self.row(number, party) for number in range(len(self._rows))]
        wanted = [drafts if isinstance(drafts, bool) else row.document in drafts for row in rows]
        rows = [replace(row, set_aside=row.set_aside and not asked) for row, asked in zip(rows, wanted, strict=True)]
        store, within = self._engine.store, {record for family in self._rows for record in family}
        review = Review(
            self._playbook.name, self._items, tuple(rows), tuple(self.item_history.unplaced(store)), tuple(party)
        )
        return replace(
            review,
            as_of=self._options.as_of,
            not_redone=len(self.failures),
            left_out=tuple(record.name for record in store.records() if record not in within),
            items_left_out=tuple(item.title for item in self._playbook.items if item not in self._items),
        )

    def row(self, number: int, party: Sequence[str] = ()) -> ReviewRow:
        family, store = self._rows[number], self._engine.store
        amendments = self._engine.searcher.amendments()
        # An amendment may have been decided on in a row of its own, before its contract came.
        members = [*(each for each in family[1:] if each in amendments and amendments[each].sure), family[0]]
        decisions = [d for d in history(row for each in members for row in store.decisions(each.name)) if d.in_force]
        contract, details, warnings = family[0], family[0].details, list[str]()
        sides = Sides.of(parties_in(store.document(contract), details), party) if party else None
        if party and not sides:
            warnings.append(f"{' or '.join(party)} was not found as one of its sides, so a flag may be either side's.")
        if orphaned := contract in amendments and not amendments[contract].records:
            warnings.append("This is an amendment, and the agreement that it amends is not in the library.")
        is_draft_amendment = details.is_set_aside and is_amendment(contract)
        by_item, days = _by_item(decisions, self.item_history), self._decided_days(family, decisions)
        cells: list[Cell | None] = []
        for index, item in enumerate(self._items, number * len(self._items)):
            found = self.found.get(index)
            standing = self._standing_on(family, item, by_item[item.key], found)
            if found is None and not (standing and standing[-1].is_shown):
                cells.append(None)
                continue
            answer, maker = (found.answer, found.maker) if found else (None, None)
            cell = Cell.of(contract.name, item, answer, standing, sides, days, maker)
            if cell.flag and cell.status == "not_found" and not cell.is_decided and (orphaned or is_draft_amendment):
                text = f"{item.title} may be in the agreement that this amends"
                cell = replace(cell, flag=replace(cell.flag, level="check", text=text))
            cells.append(cell)
        return ReviewRow(
            contract.name,
            tuple(record.name for record in family[1:]),
            tuple(cells),
            details.title,
            details.parties,
            details.date,
            tuple(warnings),
            standing_of(cells, warnings, details),
            details.status,
            details.is_set_aside,
            tuple(f"{r.name}: {note}" for r in family if r.details.unread_pages for note in r.details.notes),
        )

    def _standing_on(
        self, family: Family, item: Item, decisions: Sequence[Decision], found: StoredCell | None
    ) -> list[Decision]:
        """Only those made on the latest one's papers are carried to other papers, so that none overruled comes back."""
        answer, is_read = (found.answer, found.maker.capable) if found else (None, False)
        judged = []
        for each in decisions:
            documents = documents_of(family, self._engine)
            is_carried = each.versions == decisions[-1].versions and each.outlasts([*documents], answer, is_read)
            judged.append(each.as_it_stands(documents, item, is_carried))
        return _standing(judged)

    @cached_property
    def _commercial_history(self) -> ItemHistory:
        return ItemHistory.of(commercial(), self._engine.store)

    def _decided_days(self, family: Family, decisions: Sequence[Decision]) -> dict[str, DecidedDay]:
        """The dates that a term may run from, as decided under this playbook or under `commercial`."""
        days: dict[str, DecidedDay] = {}
        if not decisions or EXPIRES not in map(role_of, self._items):
            return days
        for playbook, item_history in ((commercial(), self._commercial_history), (self._playbook, self.item_history)):
            by_item = _by_item(decisions, item_history)
            for item in (each for each in playbook.items if role_of(each) in (SIGNED, EFFECTIVE)):
                found = Slot(self._engine.store, playbook, family, item).get()
                standing = self._standing_on(family, item, by_item[item.key], found)
                if standing and (last := standing[-1]).is_shown and not last.as_worded and (day := day_in(last.answer)):
                    corrected = any(each.verdict != "accept" for each in standing)
                    said = [*([found.answer] if found else []), *(each.as_answer() for each in by_item[item.key])]
                    values = filter(None, map(item.value_of, said))
                    earlier = frozenset(date.fromisoformat(value.text) for value in values)
                    days[role_of(item) or ""] = DecidedDay(day, last.citations, corrected, earlier)
        return days


def _by_item(decisions: Iterable[Decision], item_history: ItemHistory) -> defaultdict[str, list[Decision]]:
    by_item = defaultdict[str, list[Decision]](list)
    for decision in decisions:
        if item := item_history.item_for(decision):
            by_item[item.key].append(decision)
    return by_item


def _standing(decisions: Sequence[Decision]) -> list[Decision]:
    """The latest of those that fit the cell best, after the unbroken run of earlier ones with its answer."""
    if not decisions:
        return []
    last = min(reversed(decisions), key=lambda each: (each.stale, not each.is_shown))
    earlier = reversed(decisions[: decisions.index(last)])
    agreeing = takewhile(lambda each: (each.answer, each.versions) == (last.answer, last.versions), earlier)
    return [*reversed(list(agreeing)), last]
