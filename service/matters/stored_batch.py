"""A batch job's rows, answered step by step and stored in the matter's library."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Any

from pydantic import TypeAdapter

from pincite.pipeline import Answer, Document, Library, Playbook
from pincite.pipeline.batches.engine import JobOptions, Task, fingerprint
from pincite.pipeline.batches.rows import Row, checked
from pincite.pipeline.core.answer import ANSWER_JSON
from pincite.pipeline.core.reanchoring import reanchored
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
        settings = self._library.models.settings
        together = 4 * settings.server_concurrency if settings.server else 1
        for first in range(0, len(by_document), together):
            rows = by_document[first : first + together]
            for done, _ in enumerate(self._answer(rows, options), first + 1):
                yield done, len(self._rows)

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

    def _answer(self, rows: Sequence[tuple[int, Row | Answer]], options: JobOptions) -> Iterator[None]:
        """A step for each row. They are planned on one state of the library."""
        tasks, refused = list[Task](), list[tuple[int, Answer]]()
        setups, items = dict[int, str](), dict[int, Item | None]()
        with self._library.in_engine() as engine:
            records = {record.name: record for record in engine.store.records()}
            for position, row in rows:
                if not isinstance(row, Row):
                    continue
                try:
                    scope = scope_of_row(engine.store, row.names)
                except NotInLibrary as error:
                    refused.append((position, Answer(id=row.id, question=row.question, reason=str(error))))
                    continue
                setups[position] = fingerprint(row, engine.state_of(scope), options, engine.models)
                if not _is_answer(engine.store.result(self._slot(position), setups[position])):
                    tasks.append(Task(tuple(engine.scope_for(row, options, scope)), ((position, row),)))
                    items[position] = options.item_for(row)
        for position, answer in chain(refused, engine.work_through(tasks, options)):
            slot = self._slot(position)
            quoted = list(filter(None, map(records.get, answer.documents)))
            item = items.get(position)
            typed = ItemAnswer(**vars(answer), value=item.value_of(answer) if item else None)
            # An error never overwrites an answer from before a change of settings.
            if answer.status != "error" or not _is_answer(engine.store.result(slot, None)):
                body = ITEM_ANSWER_JSON.dump_json(typed).decode()
                engine.store.put_result(slot, setups.get(position, ""), quoted, body)
            yield
        yield from repeat(None, len(rows) - len(tasks) - len(refused))


def _is_answer(stored: str | None) -> bool:
    return stored is not None and ANSWER_JSON.validate_json(stored).status != "error"
