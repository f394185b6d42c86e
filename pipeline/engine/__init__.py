"""The engine that answers tasks. The same code runs on this machine and on a cluster's workers."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING

from pincite.pipeline.amendments.families import family_of
from pincite.pipeline.answering.answerer import Answerer
from pincite.pipeline.answering.reviewed import ReviewedColumns
from pincite.pipeline.answering.scope import Scope
from pincite.pipeline.core.answer import Answer, Mode
from pincite.pipeline.core.question import Question
from pincite.pipeline.documents.document import Citation
from pincite.pipeline.documents.spans import Span
from pincite.pipeline.engine.tasks import Answers, JobOptions, Row, Task, only_previews, scope_digest
from pincite.pipeline.errors import LibraryError, ModelUnavailable, PinciteError
from pincite.pipeline.models import Models
from pincite.pipeline.playbooks.playbook import Playbook
from pincite.pipeline.retrieval.search import Searcher
from pincite.pipeline.storage.records import Record
from pincite.pipeline.storage.scopes import named
from pincite.pipeline.storage.store import Store
from pincite.readers.callers import interleaved

if TYPE_CHECKING:
    from pincite.pipeline.playbooks.item_reader import ItemReader


class Engine:
    """Answers tasks from one library's store, with its searcher and the models."""

    def __init__(self, store: Store, models: Models) -> None:
        self.store = store
        self.models = models
        self.searcher = Searcher(store, models)
        self._reading: tuple[object, ItemReader] | None = None

    def answerer(self, scope: Sequence[Record], mode: Mode, reviewed: ReviewedColumns | None = None) -> Answerer:
        return Answerer(Scope(self.store, self.searcher, scope, reviewed), self.models, mode)

    def search(self, query: Question, scope: Sequence[Record], limit: int) -> list[Citation]:
        ranking = self.searcher.search(query, scope)
        if ranking.warning:
            self.models.progress.note(ranking.warning)
        return [self._cite(hit.span) for hit in ranking.hits[:limit]]

    def _cite(self, chunk: Span) -> Citation:
        """Without the headings that open the chunk, which the citation names anyway."""
        document = self.store.document(named(self.store, chunk.document))
        return document.cite(max(chunk.start, document.passage_at(chunk.start).body), chunk.end)

    def scope_for(self, row: Row, options: JobOptions, scope: Sequence[Record]) -> Sequence[Record]:
        """An item is read as in a review: on the contract with its amendments."""
        return (
            family_of(scope[0], self.searcher.amendments()) if len(row.names) == 1 and options.item_for(row) else scope
        )

    def state_of(self, scope: Sequence[Record]) -> str:
        """A `scope_digest`, in which amendments outside the scope count too: an answer warns of them."""
        amendments, within = self.searcher.amendments(), set(scope)
        outside = [later for later, bases in amendments.items() if within & set(bases.records)]
        outside += (p.record for each in scope for p in self.searcher.later_papers().get(each, ()) if p.recites)
        return scope_digest([*scope, *outside])

    def with_revisions(self, answer: Answer) -> Answer:
        return replace(answer, model_revisions=self.models.revisions) if answer.models else answer

    def work_through(self, tasks: Iterable[Task], options: JobOptions) -> Answers:
        """With a server, several rows are with it at once, and answers come in any order."""
        width = 1 if options.retrieve_only else self.models.width
        if width > 1 and options.mode != "window":  # There a task's questions go together anyway, after their document.
            tasks = (each for task in tasks for each in self._apart(task, options))
        return interleaved((self.work(task, options) for task in tasks), width)

    def _apart(self, task: Task, options: JobOptions) -> list[Task]:
        return [task] if self._is_one_reading(task, options) else [replace(task, rows=(row,)) for row in task.rows]

    def _is_one_reading(self, task: Task, options: JobOptions) -> bool:
        """Whether its rows are items on one contract, for a capable reader or for its preview."""
        if options.retrieve_only or not all(_is_a_cell(row, task, options) for _, row in task.rows):
            return False
        return only_previews(self.models) if options.first_pass else self.models.has_capable_reader

    @contextmanager
    def _unchanged(self, scope: Sequence[Record]) -> Iterator[None]:
        """No transaction stays open while the reader works. But a record never changes in place."""
        self._require_current(scope)
        try:
            yield
        except Exception:
            self._require_current(scope)
            raise
        self._require_current(scope)

    def _require_current(self, scope: Sequence[Record]) -> None:
        if gone := self.store.gone(scope):
            raise LibraryError(f"{gone[0].name} was changed or removed meanwhile; run this again")

    def work(self, task: Task, options: JobOptions) -> Answers:
        """In the order of the rows. One that fails becomes an `error` answer, unless every row would fail likewise."""
        if self._is_one_reading(task, options):
            yield from self._read_together(task, options)
            return
        answerer = self.answerer(list(task.scope), options.mode)
        for position, row in task.rows:
            try:
                with self._unchanged(task.scope):
                    answer = self.with_revisions(self._answer(row, task, options, answerer))
            except ModelUnavailable:
                raise
            except Exception as error:  # One bad row must not end a long job.
                answer = _failure(row, error)
            yield position, replace(answer, id=row.id)

    def _read_together(self, task: Task, options: JobOptions) -> Answers:
        for as_of, run in groupby(task.rows, lambda each: each[1].as_of or options.as_of):
            positions, rows = zip(*run, strict=True)
            try:
                with self._unchanged(task.scope):
                    answers = [*map(_as_asked, rows, self._cells(rows, task.scope, replace(options, as_of=as_of)))]
            except ModelUnavailable:
                raise
            except Exception as error:  # One bad contract must not end a long job.
                answers = [_failure(row, error) for row in rows]
            for position, row, answer in zip(positions, rows, answers, strict=True):
                yield position, replace(self.with_revisions(answer), id=row.id)

    def _cells(self, rows: Sequence[Row], family: Sequence[Record], options: JobOptions) -> list[Answer]:
        from pincite.pipeline.playbooks.contract_reader import ContractReader
        from pincite.pipeline.playbooks.scan import Scan

        assert options.playbook
        items = [options.playbook.item(row.title) for row in rows]
        if options.first_pass:
            return [*map(Scan(options.playbook, [*map(self.store.document, family)]).preview, items)]
        scope = Scope(self.store, self.searcher, family)
        return ContractReader(options.playbook, scope, self.models, options.as_of).answers(items)

    def _answer(self, row: Row, task: Task, options: JobOptions, answerer: Answerer) -> Answer:
        item, playbook = options.item_for(row), options.playbook
        if item and playbook and _is_a_cell(row, task, options):
            reader = self._item_reader(playbook, task.scope, options.mode)
            return _as_asked(
                row, reader.retrieve(item) if options.retrieve_only else reader.answer(item, options.first_pass)
            )
        if not row.question and not item:
            raise PinciteError(f'the row has no question, and no playbook has the item "{row.title}"')
        asked = item.asked if item and not row.question else row.asked
        asked = replace(asked, as_of=row.as_of or options.as_of)
        if options.retrieve_only:
            return answerer.retrieve(asked)
        answer = answerer.answer(asked)
        if playbook and row.title:
            why = "the row names no single document" if item else f'it has no item "{row.title}"'
            return replace(answer, warnings=(*answer.warnings, f"The playbook was not used: {why}"))
        return answer

    def _item_reader(self, playbook: Playbook, family: tuple[Record, ...], mode: Mode) -> "ItemReader":
        from pincite.pipeline.playbooks.item_reader import ItemReader

        if not (last := self._reading) or last[0] != (playbook, family, mode):
            reader = ItemReader(playbook, family, self.store, self.models, self.answerer(list(family), mode))
            self._reading = last = (playbook, family, mode), reader
        return last[1]


def _is_a_cell(row: Row, task: Task, options: JobOptions) -> bool:
    return bool(options.item_for(row)) and (len(row.names) == 1 or len(task.scope) == 1)


def _as_asked(row: Row, answer: Answer) -> Answer:
    """In the row's own choices. Its `question` stays the item's, which is what was answered."""
    said = answer.answer or ""
    own = row.asked.choice_for(said == "Yes") if row.question and said in ("Yes", "No") else None
    own = own or next((each for each in row.choices or () if each.casefold() == said.casefold()), None)
    return replace(answer, answer=own or answer.answer)


def _failure(row: Row, error: Exception) -> Answer:
    reason = str(error) if isinstance(error, PinciteError) else f"{type(error).__name__}: {error}"
    return Answer(question=row.question, reason=reason)
