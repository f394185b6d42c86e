"""A batch job's rows, answered step by step and stored in the matter's library."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter

from pincite.pipeline import Answer, Document, Library, Playbook
from pincite.pipeline.batches.rows import checked
from pincite.pipeline.core.answer import ANSWER_JSON
from pincite.pipeline.core.reanchoring import reanchored
from pincite.pipeline.engine.tasks import JobOptions, Row, Task, fingerprint
from pincite.pipeline.errors import NotInLibrary
from pincite.pipeline.playbooks.items import Item
from pincite.pipeline.playbooks.values import Value
from pincite.pipeline.storage.scopes import named, scope_of_row
from pincite.service.matters.job_requests import BatchRequest, Steps


@dataclass(frozen=True)
class ItemAnswer(Answer):
    """A batch's answer. For a playbook's item, `value` is the answer typed."""

    value: Value | None = None


ITEM_ANSWER_JSON = TypeAdapter(ItemAnswer)


@dataclass(frozen=True)
class _Planned:
    task: Task
    fingerprint: str
    item: Item | None


class StoredBatch:
    """Its answers are kept in the matter's library, so that they go when a document that they quote goes."""

    def __init__(self, job: str, request: BatchRequest, library: Library) -> None:
        self._job, self._request, self._library = job, request, library
        entries: Iterator[tuple[str, Any, str]]
        entries = ((f"row {number}", row.model_dump(), "") for number, row in enumerate(request.questions, 1))
        self._rows = list(checked(entries))

    def steps(self, playbook: Playbook | None) -> Steps:
        options = JobOptions(self._request.mode, playbook=playbook, first_pass=self._request.first_pass)
        by_document = sorted(enumerate(self._rows), key=lambda each: getattr(each[1], "names", ()))
        planned = dict[int, _Planned]()
        settled = 0

        def tasks() -> Iterator[Task]:
            """Each is planned when its turn comes, on the library as it then is."""
            nonlocal settled
            for position, row in by_document:
                if isinstance(row, Row) and (due := self._plan(position, row, options)):
                    planned[position] = due
                    yield due.task
                else:
                    settled += 1

        for position, answer in self._library.work_through(tasks(), options):
            self._keep(position, answer, planned.pop(position))
            settled += 1
            yield settled, len(self._rows)
        yield settled, len(self._rows)

    def page(self, offset: int, limit: int | None, finished: bool) -> tuple[list[ItemAnswer], int]:
        """Every row has its place. One without an answer is an `error` that says why."""
        why = "a document that it quoted was deleted or replaced" if finished else "it has not been answered yet"
        answers = []
        with self._library.in_engine() as engine:

            def document(name: str) -> Document:
                return engine.store.document(named(engine.store, name))

            for position, row in list(enumerate(self._rows))[offset:][:limit]:
                body = engine.store.result(self._slot(position), None)
                absent = row if isinstance(row, Answer) else Answer(id=row.id, question=row.question, reason=why)
                stored = ITEM_ANSWER_JSON.validate_json(body) if body else ItemAnswer(**vars(absent))
                answer = reanchored(stored, document)
                answers.append(ItemAnswer(**{**vars(answer), "value": stored.value if answer.answer else None}))
        return answers, len(self._rows)

    def drop(self) -> None:
        with self._library.in_engine(write=True) as engine:
            engine.store.drop_results(map(self._slot, range(len(self._rows))))

    def _slot(self, position: int) -> str:
        return f"{self._job} {position}"

    def _plan(self, position: int, row: Row, options: JobOptions) -> _Planned | None:
        """None if the row has a current answer, or cannot be asked."""
        with self._library.in_engine() as engine:
            try:
                scope = scope_of_row(engine.store, row.names)
            except NotInLibrary as error:
                refusal = Answer(id=row.id, question=row.question, reason=str(error))
            else:
                setup = fingerprint(row, engine.state_of(scope), options, engine.models)
                if _is_answer(engine.store.result(self._slot(position), setup)):
                    return None
                task = Task(tuple(engine.scope_for(row, options, scope)), ((position, row),))
                return _Planned(task, setup, options.item_for(row))
        self._keep(position, refusal, _Planned(Task((), ()), "", None))
        return None

    def _keep(self, position: int, answer: Answer, planned: _Planned) -> None:
        slot, documents = self._slot(position), answer.documents
        quoted = [record for record in planned.task.scope if record.name in documents]
        typed = ItemAnswer(**vars(answer), value=planned.item.value_of(answer) if planned.item else None)
        with self._library.in_store(write=True) as store:
            # An error never overwrites an answer from before a change of settings.
            if answer.status != "error" or not _is_answer(store.result(slot, None)):
                store.put_result(slot, planned.fingerprint, quoted, ITEM_ANSWER_JSON.dump_json(typed).decode())


def _is_answer(stored: str | None) -> bool:
    return stored is not None and ANSWER_JSON.validate_json(stored).status != "error"
