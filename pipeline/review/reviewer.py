"""Build a review from a library: group amendments, reuse stored answers, and lay decisions over them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from pincite.pipeline.answer import ANSWER_JSON, Answer
from pincite.pipeline.document import Document
from pincite.pipeline.errors import PinciteError
from pincite.pipeline.jobs.rows import Row
from pincite.pipeline.jobs.work import Answers, Desk, Manner, Task, as_tasks, digest, fingerprint, scope_digest
from pincite.pipeline.playbooks.items import Item, title_key
from pincite.pipeline.playbooks.playbook import Playbook
from pincite.pipeline.records import Record
from pincite.pipeline.retrieval.families import family_of
from pincite.pipeline.review.decisions import DECISION_JSON, Decision, Ruling
from pincite.pipeline.review.table import Cell, Review, ReviewRow

Family = tuple[Record, ...]  # A contract, then its amendments, earliest first.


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
    for decision in map(DECISION_JSON.validate_json, desk.store.decisions(document)):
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


class Reviewer:
    """Each answer is stored as it comes, so a review that was stopped goes on where it was."""

    def __init__(self, desk: Desk, playbook: Playbook, items: Sequence[Item], rows: Sequence[Family]) -> None:
        self._desk, self._playbook, self._items, self._rows = desk, playbook, tuple(items), rows
        self.manner = Manner(playbook=playbook)
        self._places = [place for family in rows for place in self._places_in(family)]
        stored = (desk.store.result(place.slot, place.fingerprint) for place in self._places)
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
            self._desk.store.put_result(place.slot, place.fingerprint, place.family, body)
            progress.advance("Reviewing", done := done + 1, total)

    def decide(self, ruling: Ruling) -> Cell:
        """On the first cell. A decision builds on what the reviewer saw, which may be an earlier decision."""
        family, item, cell = self._rows[0], self._items[0], self.review().rows[0].cells[0]
        if ruling.verdict == "accept" and (cell is None or cell.status == "error"):
            raise PinciteError(f'"{item.title}" has no result for {family[0].name} to accept; run the review first')
        seen = (
            Answer(status=cell.status, answer=cell.answer, reason=cell.reason, citations=cell.citations)
            if cell
            else Answer()
        )
        decision = ruling.on(item, seen, documents_of(family, self._desk))
        quoted = (each.document for each in decision.citations)
        self._desk.store.add_decision(decision.document, quoted, DECISION_JSON.dump_json(decision).decode())
        return Cell.of(decision.document, item, self.found.get(0, Answer()), decision)

    def review(self) -> Review:
        rows, width, amendments = [], len(self._items), self._desk.searcher.amendments()
        for number, family in enumerate(self._rows):
            # An amendment may have been decided on in a row of its own, before its contract came.
            members = [*(each for each in family[1:] if each in amendments and amendments[each].sure), family[0]]
            bodies = (body for each in members for body in self._desk.store.decisions(each.name))
            decisions = list(map(DECISION_JSON.validate_json, bodies))
            cells = [
                self._cell(family, item, self.found.get(number * width + column), decisions)
                for column, item in enumerate(self._items)
            ]
            rows.append(ReviewRow(family[0].name, tuple(record.name for record in family[1:]), tuple(cells)))
        return Review(self._playbook.name, self._items, tuple(rows))

    def _cell(self, family: Family, item: Item, found: Answer | None, decisions: Sequence[Decision]) -> Cell | None:
        latest = (each for each in reversed(decisions) if title_key(each.item) == item.key)
        judged = [each.as_it_stands(documents_of(family, self._desk), item) for each in latest]
        decision = min(judged, key=lambda each: each.stale, default=None)
        if found is None and (decision is None or decision.stale):
            return None
        return Cell.of(family[0].name, item, found or Answer(), decision)
