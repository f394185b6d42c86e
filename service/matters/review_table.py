"""A review as it stands in a library: read page by page, or filled step by step by a job."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from pincite.pipeline import Library, Playbook, Review
from pincite.pipeline.engine import Engine
from pincite.pipeline.engine.tasks import JobOptions, Task
from pincite.pipeline.review import particulars
from pincite.pipeline.review.item_history import ItemHistory
from pincite.pipeline.review.reviewer import Family, Reviewer, families
from pincite.pipeline.storage.scopes import scope_of
from pincite.service.matters.job_requests import Steps


@dataclass(frozen=True)
class ReviewTable:
    """A review as it stands in a library. Documents that have gone since it was requested are left out."""

    library: Library
    playbook: Playbook
    documents: Sequence[str] = ()
    items: Sequence[str] = ()
    party: Sequence[str] = ()
    drafts: bool = False
    matter: str = ""

    def page(self, offset: int = 0, limit: int | None = None) -> tuple[Review, int]:
        with self.library.in_engine() as engine:
            rows = self._rows(engine)
            review = self._reviewer(engine, rows[offset:][:limit]).review(self.party, self.drafts)
            return replace(review, matter=self.matter), len(rows)

    def steps(self, first_pass: bool = False, redo: bool = False) -> Steps:
        """The whole table is filled before any of it is confirmed. A cell counts once this job is done with it."""
        with self.library.in_store(write=True) as store:
            ItemHistory.of(self.playbook, store).remember(store)
        with self.library.in_engine() as engine:
            rows = self._rows(engine)
        width = len(self.items or self.playbook.items)
        records = [] if first_pass else list(dict.fromkeys(record for row in rows for record in row))
        yield from ((0, len(rows) * width) for _ in particulars.confirm(engine, records, redo))
        with self.library.in_engine() as engine:
            done = dict.fromkeys((family[0].name for family in self._rows(engine)), 0)
        for name in done if redo else ():
            with self.library.in_engine(write=True) as engine:
                self._reviewer(engine, replace(self, documents=[name])._rows(engine)).redo()
        for last in (False, True):
            waiting = list(done)
            while waiting:
                changed = list[str]()
                for name, count in self._pass(waiting, first_pass, last, changed):
                    done[name] = max(done[name], count)
                    yield sum(done.values()), len(done) * width
                waiting = changed

    def _pass(
        self, names: Sequence[str], first_pass: bool, last: bool, changed: list[str]
    ) -> Iterator[tuple[str, int]]:
        """Each contract's count of cells, as it grows. One whose papers changed meanwhile is added to `changed`."""
        width = len(self.items or self.playbook.items)

        def planned(documents: Sequence[str]) -> tuple[list[Family], Reviewer, list[Task], JobOptions]:
            with self.library.in_engine() as engine:
                reviewer = self._reviewer(engine, rows := replace(self, documents=documents)._rows(engine))
            return rows, reviewer, *(reviewer.last_pass(first_pass) if last else reviewer.first_pass(first_pass))

        due, options = list[str](), None
        for name in names:
            _, _, tasks, options = planned([name])
            due += [name] if tasks else []
            yield name, width if last and not tasks else 0
        in_hand = dict[int, tuple[list[Family], Reviewer, set[int]]]()  # By place in `due`, with the cells left.

        def all_tasks() -> Iterator[Task]:
            for number, name in enumerate(due):
                rows, reviewer, tasks, _ = planned([name])
                in_hand[number] = rows, reviewer, {index for task in tasks for index, _ in task.rows}
                for task in tasks:
                    yield replace(task, rows=tuple((number * width + index, row) for index, row in task.rows))

        if not options:
            return
        for position, answer in self.library.work_through(all_tasks(), options):
            number, index = divmod(position, width)
            name, (rows, reviewer, left) = due[number], in_hand[number]
            reviewer.take(index, answer, options)
            left.remove(index)
            if not left:
                del in_hand[number]
                with self.library.in_engine() as engine:
                    changed += [name] if replace(self, documents=[name])._rows(engine) != rows else []
            settled = sum(first_pass or not each.answer.unconfirmed for each in reviewer.found.values())
            yield name, width - len(left) if last else settled

    def _rows(self, engine: Engine) -> list[Family]:
        scope = filter(None, map(engine.store.named, dict.fromkeys(self.documents)))
        return families(list(scope) if self.documents else engine.store.records(), engine, separately=False)

    def _reviewer(self, engine: Engine, rows: Sequence[Family]) -> Reviewer:
        return Reviewer(engine, self.playbook, [*map(self.playbook.item, self.items)] or self.playbook.items, rows)

    def check(self) -> None:
        with self.library.in_engine() as engine:
            self._reviewer(engine, families(scope_of(engine.store, self.documents)[:1], engine, separately=True))
