"""Build a review from a library: group amendments, reuse stored answers, and lay decisions over them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from pincite.pipeline.amendments.families import family_of
from pincite.pipeline.answer import ANSWER_JSON, Answer
from pincite.pipeline.document import Document
from pincite.pipeline.errors import PinciteError
from pincite.pipeline.jobs.rows import Row
from pincite.pipeline.jobs.work import Answers, Desk, Manner, Task, as_tasks, digest, fingerprint, scope_digest
from pincite.pipeline.playbooks.items import Item
from pincite.pipeline.playbooks.playbook import Playbook
from pincite.pipeline.records import Record
from pincite.pipeline.review.decisions import DECISION_JSON, Decision, history
from pincite.pipeline.review.rulings import Ruling
from pincite.pipeline.review.table import Cell, Review, ReviewRow
from pincite.pipeline.review.wordings import Wordings

Family = tuple[Record, ...]  # A contract, then its amendments, earliest first.
_NOT_RUN = "the review has not worked this cell out yet"


def families(scope: Sequence[Record], desk: Desk, separately: bool) -> list[Family]:
    """A contract brings its amendments, filters or not. One whose base is uncertain also keeps a row of its own."""
    amendments = {} if separately else desk.searcher.amendments()
    joined = {each for each, bases in amendments.items() if bases.sure and bases.records[0] in scope}
    return [family_of(record, amendments) for record in scope if record not in joined]


def documents_of(family: Family, desk: Desk) -> dict[str, Document]:
    return {record.name: desk.store.document(record) for record in family}


def decisions_in(desk: Desk, document: str | None = None) -> list[Decision]:
    """Oldest first, each judged against the present versions of the documents that it was made on."""
    judged = []
    for decision in history(desk.store.decisions(document)):
        present = tuple(filter(None, map(desk.store.named, decision.versions)))
        judged.append(decision.as_it_stands(documents_of(present, desk)))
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

    def __init__(self, desk: Desk, playbook: Playbook, items: Sequence[Item], rows: Sequence[Family]) -> None:
        self._desk, self._playbook, self._items, self._rows = desk, playbook, tuple(items), rows
        self.manner = Manner(playbook=playbook)
        self.wordings = Wordings.of(playbook, desk.store)
        self._places = [place for family in rows for place in self._places_in(family)]
        result = desk.store.result
        stored = (result(p.slot, p.fingerprint) or result(p.error_slot, p.fingerprint) for p in self._places)
        self.found = {index: ANSWER_JSON.validate_json(body) for index, body in enumerate(stored) if body}

    def _places_in(self, family: Family) -> Iterator[_Place]:
        name, state = family[0].name, scope_digest(family)
        for item in self._items:
            row = Row(id=item.title, question=item.question, document=name, item=item.title)
            slot = digest("cell", self._playbook.name, name, len(family) > 1, item.key)
            yield _Place(family, item, row, slot, fingerprint(row, state, self.manner, self._desk.models))

    def tasks(self) -> Iterator[Task]:
        """For the cells that have no answer yet, or whose answer is an error."""
        width = len(self._items)
        for number, family in enumerate(self._rows):
            indexes = range(number * width, (number + 1) * width)
            waiting = [i for i in indexes if i not in self.found or self.found[i].status == "error"]
            yield from as_tasks(family, [(index, self._places[index].row) for index in waiting])

    def take(self, answers: Answers) -> None:
        progress, total = self._desk.models.progress, len(self._places)
        done = sum(answer.status != "error" for answer in self.found.values())
        progress.advance("Reviewing", done, total)
        for index, answer in answers:
            # A cell needs no ranking, and that is most of an answer's size.
            place, self.found[index] = self._places[index], replace(answer, retrieved=(), shown=())
            body = ANSWER_JSON.dump_json(self.found[index]).decode()
            slot = place.error_slot if answer.status == "error" else place.slot
            self._desk.store.put_result(slot, place.fingerprint, place.family, body)
            progress.advance("Reviewing", done := done + 1, total)

    def decide(self, ruling: Ruling) -> Cell:
        """On the first cell. A decision builds on what the reviewer saw, which may be an earlier decision."""
        family, item, store = self._rows[0], self._items[0], self._desk.store
        cell = self._row(0).cells[0]
        standing = cell.decision if cell else None
        ruling.refuse_unseen(standing)
        if ruling.verdict == "undo":
            decision = ruling.undoing(standing)
        elif ruling.verdict == "accept" and (cell is None or cell.status == "error"):
            raise PinciteError(f'"{item.title}" has no result for {family[0].name} to accept; run the review first')
        else:
            seen = Answer()
            if cell:
                seen = Answer(status=cell.status, answer=cell.answer, reason=cell.reason, citations=cell.citations)
            decision = ruling.on(item, seen, documents_of(family, self._desk))
            decision = replace(decision, playbook=self._playbook.name, over=standing.id if standing else None)
        # An undo goes when the decision that it took back does.
        quoted = standing.citations if standing and ruling.verdict == "undo" else decision.citations
        store.add_decision(decision.document, (c.document for c in quoted), DECISION_JSON.dump_json(decision).decode())
        self.wordings.remember(store)
        return self._row(0).cells[0] or Cell.of(family[0].name, item, Answer(reason=_NOT_RUN), ())

    def review(self) -> Review:
        rows = tuple(map(self._row, range(len(self._rows))))
        return Review(self._playbook.name, self._items, rows, tuple(self.wordings.unplaced(self._desk.store)))

    def _row(self, number: int) -> ReviewRow:
        family, amendments = self._rows[number], self._desk.searcher.amendments()
        # An amendment may have been decided on in a row of its own, before its contract came.
        members = [*(each for each in family[1:] if each in amendments and amendments[each].sure), family[0]]
        by_item: defaultdict[str, list[Decision]] = defaultdict(list)
        for decision in history(row for each in members for row in self._desk.store.decisions(each.name)):
            if decision.in_force and (item := self.wordings.item_for(decision)):
                by_item[item.key].append(decision)
        cells = [
            self._cell(family, item, self.found.get(number * len(self._items) + column), by_item[item.key])
            for column, item in enumerate(self._items)
        ]
        return ReviewRow(family[0].name, tuple(record.name for record in family[1:]), tuple(cells))

    def _cell(self, family: Family, item: Item, found: Answer | None, decisions: Sequence[Decision]) -> Cell | None:
        standing = _standing([each.as_it_stands(documents_of(family, self._desk), item) for each in decisions])
        if found is None and not (standing and standing[-1].is_shown):
            return None
        return Cell.of(family[0].name, item, found, standing)


def _standing(decisions: Sequence[Decision]) -> list[Decision]:
    """The latest of those that fit the cell best, after the unbroken run of earlier ones with its answer."""
    if not decisions:
        return []
    last = min(reversed(decisions), key=lambda each: (each.stale, not each.is_shown))
    earlier = reversed(decisions[: decisions.index(last)])
    agreeing = takewhile(lambda each: (each.answer, each.versions) == (last.answer, last.versions), earlier)
    return [*reversed(list(agreeing)), last]
