"""A batch: each row's scope and fingerprint, and the tasks for those not yet answered."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import asdict
from functools import cache, cached_property
from itertools import chain, groupby
from typing import Any

from pincite.pipeline.batches.journal import Asked, Journal
from pincite.pipeline.core.answer import Answer
from pincite.pipeline.core.digests import digest
from pincite.pipeline.core.progress import Progress
from pincite.pipeline.engine import Engine
from pincite.pipeline.engine.tasks import Answers, JobOptions, Row, Task, as_tasks, fingerprint
from pincite.pipeline.errors import LibraryError
from pincite.pipeline.playbooks.items import Item
from pincite.pipeline.storage.records import Record

_Names = tuple[str, ...]


class Batch:
    """`refused` holds the rows that cannot be asked, by position, as their `error` answers."""

    def __init__(
        self,
        rows: Sequence[Row | Answer],
        options: JobOptions,
        engine: Engine,
        scope_of: Callable[[_Names], list[Record]],
    ) -> None:
        self.options = options
        self.asked = list[Asked]()
        self.refused = dict[int, Answer]()
        self._asked: dict[int, Row] = {}
        self._scopes: dict[tuple[_Names, bool], Sequence[Record]] = {}
        scope_of = cache(scope_of)
        state_of = cache(lambda names: engine.state_of(scope_of(names)))
        for position, row in enumerate(rows):
            if isinstance(row, Row):
                try:
                    state = fingerprint(row, state_of(row.names), options, engine.models)
                    question = item.question if (item := options.item_for(row)) else row.question
                    self.asked.append(Asked(row.id, question, digest(row.question, row.names, row.title), state))
                    self._asked[position] = row
                    if self._kind(row) not in self._scopes:
                        self._scopes[self._kind(row)] = engine.scope_for(row, options, scope_of(row.names))
                    continue
                except LibraryError as error:
                    row = Answer(id=row.id, question=row.question, reason=str(error))
            self.refused[position] = row
            self.asked.append(Asked(row.id, row.question, "", digest(position, row.reason)))

    def tasks(self, done: Container[int], in_order: bool = False) -> Iterator[Task]:
        """All of a document's rows come together, so that what is cached for it is used."""
        groups: defaultdict[object, list[tuple[int, Row]]] = defaultdict(list)
        for run, (scope, alike) in enumerate(groupby(self._asked.items(), lambda each: self._kind(each[1]))):
            groups[run if in_order else scope] += [each for each in alike if each[0] not in done]
        for rows in filter(None, groups.values()):
            kind = self._kind(rows[0][1])
            yield from as_tasks(self._scopes[kind], rows, are_items=kind[1])

    def _kind(self, row: Row) -> tuple[_Names, bool]:
        return row.names, bool(self.options.item_for(row))

    def as_row(self, answer: Answer) -> dict[str, Any]:
        if self.options.retrieve_only and answer.status != "error":
            return {"id": answer.id, "retrieved": [asdict(span) for span in answer.retrieved]}
        value = (item := self._items.get(answer.id)) and item.value_of(answer)
        return answer.as_dict() | ({"value": asdict(value) if value else None} if item else {})

    @cached_property
    def _items(self) -> dict[str | int | None, Item | None]:
        return {row.id: self.options.item_for(row) for row in self._asked.values()}


def _in_order(answers: Iterable[tuple[int, Answer]]) -> Answers:
    early, due = dict[int, Answer](), 0
    for position, answer in answers:
        early[position] = answer
        while due in early:
            yield due, early.pop(due)
            due += 1


def run_batch(
    batch: Batch, work: Callable[[Iterator[Task], JobOptions], Answers], journal: Journal, progress: Progress
) -> Counter[str]:
    """Returns a count of each status."""
    total, output = len(batch.asked), journal.path
    with journal.open(batch.asked):
        if kept := len(journal.statuses):
            progress.note(f"{kept:,} of {total:,} rows are already in {output}, and are not asked again.")
        progress.advance("Answering", kept, total)
        answers = work(batch.tasks(set(journal.statuses), journal.is_stream), batch.options)
        refused = batch.refused.items()
        for position, answer in _in_order(chain(refused, answers)) if journal.is_stream else chain(answers, refused):
            journal.write(position, batch.as_row(answer))
            progress.advance("Answering", len(journal.statuses), total)
    if failed := journal.held_back:
        progress.note(
            f"{len(failed):,} rows failed, and keep their earlier answers in {output}. The first: {failed[0]}"
        )
    if journal.left_over:
        progress.note(
            f"{journal.left_over:,} answers to questions that are no longer asked stay at the end of {output},"
            " until a run has no error."
        )
    return Counter(status for _, status in sorted(journal.statuses.items()))
