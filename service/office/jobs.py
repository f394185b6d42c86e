"""Stored jobs, run in short turns between questions. After a kill they go on from their stored results."""

import logging
import threading
import time
import traceback
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal
from uuid import uuid4

from pydantic import TypeAdapter

from pincite.pipeline import LibraryError, ModelUnavailable, PinciteError
from pincite.pipeline.errors import NotInLibrary
from pincite.pipeline.playbooks.teaching import Teaching
from pincite.service.office import Office
from pincite.service.office.lanes import Busy
from pincite.service.office.matters import Matter, Missing, Taken
from pincite.service.office.orders import ORDER_JSON, BatchOrder, Order, ReviewOrder, Steps, StoredBatch, Table
from pincite.service.office.registry import now

State = Literal["queued", "running", "done", "failed", "cancelled"]
MOST_OPEN = 20  # For each matter.
_TURN = 1.0  # Seconds. A turn ends with the first cell or row that finishes after it.
_RETRY = 15  # Seconds.
_OPEN = "state IN ('queued', 'running')"
_FIELDS = "id, matter, kind, playbook, state, done, total, created, error, report"
_TEACHING = TypeAdapter(Teaching)
_log = logging.getLogger("pincite")


@dataclass(frozen=True)
class Job:
    id: str
    matter: str
    kind: Literal["review", "batch", "teach"]
    playbook: str | None
    state: State
    done: int
    total: int
    created: str
    error: str | None
    teaching: Teaching | None


def log_failure(error: BaseException) -> None:
    """Where it broke, and never the message, which may hold a question or a document's words."""
    frames = (f"  {each.filename}:{each.lineno} in {each.name}" for each in traceback.extract_tb(error.__traceback__))
    _log.error("\n".join((type(error).__name__, *frames)))


class Jobs:
    def __init__(self, office: Office) -> None:
        self._office, self._run = office, office.registry.run
        self._wake, self._closed = threading.Event(), False
        self._going: dict[str, Steps] = {}

    def start(self) -> None:
        threading.Thread(target=self._serve, name="jobs", daemon=True).start()

    def close(self) -> None:
        self._closed = True
        self._wake.set()

    def add(self, matter: Matter, order: Order) -> Job:
        if order.playbook:
            matter.playbook(order.playbook)
        if isinstance(order, ReviewOrder):
            self.table(matter, order).check()
        # One that has begun would not see later uploads, edits or decisions.
        same = self._select("matter = ? AND request = ? AND state = 'queued'", matter.name, order.model_dump_json())
        if same and not isinstance(order, BatchOrder):
            return same[0]
        if len(self._select(f"matter = ? AND {_OPEN}", matter.name)) >= MOST_OPEN:
            raise Busy(f"this matter has {MOST_OPEN} unfinished jobs; wait for one, or cancel one", 30)
        key, total = uuid4().hex, len(order.questions) if isinstance(order, BatchOrder) else 0
        values = key, matter.name, order.kind, order.playbook, total, now(), order.model_dump_json()
        self._run("INSERT INTO jobs VALUES (?, ?, ?, ?, 'queued', 0, ?, ?, NULL, NULL, ?)", *values)
        self._wake.set()
        return self.get(matter, key)

    def of(self, matter: Matter) -> list[Job]:
        """Newest first."""
        return self._select("matter = ?", matter.name)[::-1]

    def unfinished(self) -> list[Job]:
        return self._select(_OPEN)

    def is_teaching(self, matter: Matter) -> bool:
        return bool(self._select(f"matter = ? AND kind = 'teach' AND {_OPEN}", matter.name))

    def get(self, matter: Matter, key: str) -> Job:
        if found := self._select("matter = ? AND id = ?", matter.name, key):
            return found[0]
        raise Missing("there is no such job")

    def order(self, job: Job) -> Order:
        if rows := self._run("SELECT request FROM jobs WHERE id = ?", job.id):
            return ORDER_JSON.validate_json(rows[0][0])
        raise Missing("there is no such job")

    def cancel(self, job: Job) -> None:
        """What it has finished stays."""
        if job.kind == "teach" and job.state == "running":
            raise Taken("teaching cannot be stopped once it has begun")
        self._run(f"UPDATE jobs SET state = 'cancelled' WHERE id = ? AND {_OPEN}", job.id)

    def delete(self, matter: Matter, job: Job) -> None:
        if job.state in ("queued", "running") or job.id in self._going:
            raise Taken("the job is still running; cancel it, and delete it once it has stopped")
        if isinstance(order := self.order(job), BatchOrder):
            StoredBatch(job.id, order, matter.library()).drop()
        self._run("DELETE FROM jobs WHERE id = ?", job.id)

    @staticmethod
    def table(matter: Matter, order: ReviewOrder, use: str = "tables") -> Table:
        return Table(matter.library(use), matter.playbook(order.playbook), order.documents, order.items)

    def _select(self, where: str, *values: object) -> list[Job]:
        rows = self._run(f"SELECT {_FIELDS} FROM jobs WHERE {where} ORDER BY rowid", *values)
        return [replace(Job(*row), teaching=row[-1] and _TEACHING.validate_json(row[-1])) for row in rows]

    def _serve(self) -> None:
        while not self._closed:
            self._wake.clear()
            try:
                jobs = self.unfinished()
                self._going = {job.id: self._going[job.id] for job in jobs if job.id in self._going}
                stalled = [not self._take_turn(job) for job in jobs]
            except PinciteError as error:  # A full disk, say. The jobs stay stored.
                log_failure(error)
                time.sleep(_RETRY)
                continue
            if all(stalled):
                self._wake.wait(_RETRY if jobs else None)

    def _take_turn(self, job: Job) -> bool:
        """False if it is held up by what may pass, such as a model server that is not up yet. It then stays open."""
        office = self._office
        try:
            matter = office.matter(job.matter)
            steps = self._going[job.id] = self._going.get(job.id) or self._steps(matter, job)
            if job.kind == "teach":  # It needs no model, so questions need not wait for it.
                self._advance(job, steps)
            else:
                office.submit(office.reading, matter, lambda _: self._advance(job, steps), bounded=False).result()
        except Exception as error:
            if not isinstance(error, PinciteError):
                log_failure(error)
            said = office.without_paths(str(error)) if isinstance(error, PinciteError) else "an internal error"
            self._going.pop(job.id, None)
            passing = isinstance(error, ModelUnavailable | LibraryError) and not isinstance(error, NotInLibrary)
            state = "queued" if passing else "failed"
            self._run(f"UPDATE jobs SET state = ?, error = ? WHERE id = ? AND {_OPEN}", state, said, job.id)
            return not passing
        return True

    def _advance(self, job: Job, steps: Steps) -> None:
        if not self._run(
            f"UPDATE jobs SET state = 'running', error = NULL WHERE id = ? AND {_OPEN} RETURNING 1", job.id
        ):
            return
        ends, counts, state = time.monotonic() + _TURN, (job.done, job.total), "done"
        with suppress(StopIteration):
            while time.monotonic() < ends:
                counts = next(steps)
            state = "running"
        if state == "done":
            del self._going[job.id]
        self._run(f"UPDATE jobs SET done = ?, total = ?, state = ? WHERE id = ? AND {_OPEN}", *counts, state, job.id)

    def _steps(self, matter: Matter, job: Job) -> Steps:
        order, lane = self.order(job), self._office.reading.name
        if isinstance(order, ReviewOrder):
            yield from self.table(matter, order, lane).steps(order.first_pass)
        elif isinstance(order, BatchOrder):
            playbook = matter.playbook(order.playbook) if order.playbook else None
            yield from StoredBatch(job.id, order, matter.library(lane)).steps(playbook)
        else:
            output, playbook = matter.playbook_path(order.save_as or order.playbook), matter.playbook(order.playbook)
            matter.keep_lessons(order.save_as or order.playbook)
            teaching = matter.library("teach").teach(output=output, playbook=playbook, replace=order.replace)
            self._run("UPDATE jobs SET report = ? WHERE id = ?", _TEACHING.dump_json(teaching).decode(), job.id)
            yield 1, 1
