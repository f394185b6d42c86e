"""What a job can be asked to do, and each kind's steps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, repeat
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, TypeAdapter

from pincite.pipeline import Answer, Document, Library, Playbook, Review
from pincite.pipeline.answer import ANSWER_JSON, Mode
from pincite.pipeline.errors import NotInLibrary
from pincite.pipeline.jobs.rows import Row, checked
from pincite.pipeline.jobs.work import Desk, Manner, Task, fingerprint
from pincite.pipeline.playbooks.items import Item
from pincite.pipeline.playbooks.values import Value
from pincite.pipeline.reanchoring import reanchored
from pincite.pipeline.review.reviewer import Family, Reviewer, families
from pincite.pipeline.review.wordings import Wordings
from pincite.pipeline.scopes import named, scope_of, scope_of_row
from pincite.service.office.matters import NAME

MOST_ROWS = 10_000
Name = Annotated[str, StringConstraints(pattern=NAME)]
Text = Annotated[str, StringConstraints(max_length=2_000)]
Steps = Iterator[tuple[int, int]]  # Done, and in all.


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class ReviewOrder(Strict):
    """With no documents or items, all of them. After a `first_pass` alone, cells stay unconfirmed."""

    kind: Literal["review"]
    playbook: Name
    documents: list[Text] = Field([], max_length=MOST_ROWS)
    items: list[Text] = Field([], max_length=500)
    first_pass: bool = False


class QuestionRow(BaseModel):
    id: Text | int
    question: Text = ""
    document: Text | None = None
    documents: list[Text] | None = Field(None, max_length=MOST_ROWS)
    choices: list[Text] | None = Field(None, max_length=100)
    item: Text | None = None


class BatchOrder(Strict):
    kind: Literal["batch"]
    questions: list[QuestionRow] = Field(min_length=1, max_length=MOST_ROWS)
    mode: Mode = "auto"
    playbook: Name | None = None
    first_pass: bool = False


class TeachOrder(Strict):
    """From the matter's decisions. The result takes the playbook's name in this matter, or `save_as`."""

    kind: Literal["teach"]
    playbook: Name
    save_as: Name | None = None
    replace: bool = False


Order = Annotated[ReviewOrder | BatchOrder | TeachOrder, Field(discriminator="kind")]
ORDER_JSON = TypeAdapter[ReviewOrder | BatchOrder | TeachOrder](Order)


@dataclass(frozen=True)
class Table:
    """A review as it stands in a library. Documents that have gone since it was ordered are left out."""

    library: Library
    playbook: Playbook
    documents: Sequence[str] = ()
    items: Sequence[str] = ()
    party: Sequence[str] = ()

    def page(self, offset: int = 0, limit: int | None = None) -> tuple[Review, int]:
        with self.library.at_desk() as desk:
            rows = self._rows(desk)
            return self._reviewer(desk, rows[offset:][:limit]).review(self.party), len(rows)

    def steps(self, first_pass: bool = False) -> Steps:
        """The whole table is filled before any of it is confirmed. A cell counts once this job is done with it."""
        with self.library.in_store(write=True) as store:
            Wordings.of(self.playbook, store).remember(store)
        with self.library.at_desk() as desk:
            done = dict.fromkeys((family[0].name for family in self._rows(desk)), 0)
        width = len(self.items or self.playbook.items)
        for last in (False, True):
            for name in done:
                for count in self._row_steps(name, first_pass, last):
                    done[name] = count
                    yield sum(done.values()), len(done) * width
                if last:
                    done[name] = width
                yield sum(done.values()), len(done) * width

    def _row_steps(self, name: str, first_pass: bool, last: bool) -> Iterator[int]:
        """Again, if the contract or its amendments changed meanwhile."""
        reviewed = None
        while True:
            with self.library.at_desk() as desk:
                if (rows := replace(self, documents=[name])._rows(desk)) == reviewed:
                    return
                reviewer, reviewed = self._reviewer(desk, rows), rows
            tasks, manner = reviewer.last_pass(first_pass) if last else reviewer.first_pass()
            for index, answer in desk.work_through(tasks, manner):
                reviewer.take(index, answer)
                yield sum(first_pass or not each.unconfirmed for each in reviewer.found.values())

    def _rows(self, desk: Desk) -> list[Family]:
        scope = filter(None, map(desk.store.named, dict.fromkeys(self.documents)))
        return families(list(scope) if self.documents else desk.store.records(), desk, separately=False)

    def _reviewer(self, desk: Desk, rows: Sequence[Family]) -> Reviewer:
        return Reviewer(desk, self.playbook, [*map(self.playbook.item, self.items)] or self.playbook.items, rows)

    def check(self) -> None:
        with self.library.at_desk() as desk:
            self._reviewer(desk, families(scope_of(desk.store, self.documents)[:1], desk, separately=True))


@dataclass(frozen=True)
class ItemAnswer(Answer):
    """A batch's answer. For a playbook's item, `value` is the answer typed."""

    value: Value | None = None


ITEM_ANSWER_JSON = TypeAdapter(ItemAnswer)


class StoredBatch:
    """Its answers are kept in the matter's library, so that they go when a document that they quote goes."""

    def __init__(self, job: str, order: BatchOrder, library: Library) -> None:
        self._job, self._order, self._library = job, order, library
        entries: Iterator[tuple[str, Any, str]]
        entries = ((f"row {number}", row.model_dump(), "") for number, row in enumerate(order.questions, 1))
        self._rows = list(checked(entries))

    def steps(self, playbook: Playbook | None) -> Steps:
        manner = Manner(self._order.mode, playbook=playbook, first_pass=self._order.first_pass)
        by_document = sorted(enumerate(self._rows), key=lambda each: getattr(each[1], "names", ()))
        settings = self._library.models.settings
        together = 4 * settings.server_concurrency if settings.server else 1
        for first in range(0, len(by_document), together):
            rows = by_document[first : first + together]
            for done, _ in enumerate(self._answer(rows, manner), first + 1):
                yield done, len(self._rows)

    def page(self, offset: int, limit: int | None, finished: bool) -> tuple[list[ItemAnswer], int]:
        """Every row has its place. One without an answer is an `error` that says why."""
        why = "a document that it quoted was deleted or replaced" if finished else "it has not been answered yet"
        answers = []
        with self._library.at_desk() as desk:

            def document(name: str) -> Document:
                return desk.store.document(named(desk.store, name))

            for position, row in list(enumerate(self._rows))[offset:][:limit]:
                body = desk.store.result(self._slot(position), None)
                absent = row if isinstance(row, Answer) else Answer(id=row.id, question=row.question, reason=why)
                stored = ITEM_ANSWER_JSON.validate_json(body) if body else ItemAnswer(**vars(absent))
                answer = reanchored(stored, document)
                answers.append(ItemAnswer(**{**vars(answer), "value": stored.value if answer.answer else None}))
        return answers, len(self._rows)

    def drop(self) -> None:
        with self._library.at_desk(write=True) as desk:
            desk.store.drop_results(map(self._slot, range(len(self._rows))))

    def _slot(self, position: int) -> str:
        return f"{self._job} {position}"

    def _answer(self, rows: Sequence[tuple[int, Row | Answer]], manner: Manner) -> Iterator[None]:
        """A step for each row. They are planned on one state of the library."""
        tasks, refused = list[Task](), list[tuple[int, Answer]]()
        setups, items = dict[int, str](), dict[int, Item | None]()
        with self._library.at_desk() as desk:
            records = {record.name: record for record in desk.store.records()}
            for position, row in rows:
                if not isinstance(row, Row):
                    continue
                try:
                    scope = scope_of_row(desk.store, row.names)
                except NotInLibrary as error:
                    refused.append((position, Answer(id=row.id, question=row.question, reason=str(error))))
                    continue
                setups[position] = fingerprint(row, desk.state_of(scope), manner, desk.models)
                if not _is_answer(desk.store.result(self._slot(position), setups[position])):
                    tasks.append(Task(tuple(desk.scope_for(row, manner, scope)), ((position, row),)))
                    items[position] = manner.item_for(row)
        for position, answer in chain(refused, desk.work_through(tasks, manner)):
            slot, quoted = self._slot(position), list(filter(None, map(records.get, answer.documents)))
            item = items.get(position)
            typed = ItemAnswer(**vars(answer), value=item.value_of(answer) if item else None)
            # An answer from before a change of settings gives way only to an answer.
            if answer.status != "error" or not _is_answer(desk.store.result(slot, None)):
                body = ITEM_ANSWER_JSON.dump_json(typed).decode()
                desk.store.put_result(slot, setups.get(position, ""), quoted, body)
            yield
        yield from repeat(None, len(rows) - len(tasks) - len(refused))


def _is_answer(stored: str | None) -> bool:
    return stored is not None and ANSWER_JSON.validate_json(stored).status != "error"
