"""Stored jobs, run in short turns between questions. After a kill they go on from their stored results."""

import logging
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from typing import Literal
from uuid import uuid4

from pydantic import TypeAdapter

from pincite.pipeline import Library, LibraryError, ModelUnavailable, PinciteError, Progress
from pincite.pipeline.answering import across
from pincite.pipeline.core.question import Question
from pincite.pipeline.errors import NotInLibrary
from pincite.pipeline.teaching.training import Teaching
from pincite.service.matters.answers import ask_and_store
from pincite.service.matters.backend import Backend
from pincite.service.matters.database import now
from pincite.service.matters.job_requests import (
    JOB_REQUEST_JSON,
    AskRequest,
    BatchRequest,
    JobRequest,
    ReviewRequest,
    Steps,
    TeachRequest,
)
from pincite.service.matters.matter import Conflict, Matter, NotFound, Playbooks
from pincite.service.matters.queues import Busy, Work
from pincite.service.matters.review_table import ReviewTable
from pincite.service.matters.stored_batch import StoredBatch

State = Literal["queued", "running", "done", "failed", "cancelled"]
MAX_OPEN = 20  # For each matter.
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
    kind: Literal["review", "batch", "teach", "ask"]
    playbook: str | None
    state: State
    done: int
    total: int
    created: str
    error: str | None
    teaching: Teaching | None


@dataclass(frozen=True)
class _State:
    """What a job's outcome depends on in its matter."""

    documents: tuple[int, int]
    last_decision: int
    playbooks: list[tuple[str, int]]

    @classmethod
    def of(cls, matter: Matter) -> "_State":
        with matter.library("changes").in_store() as store:
            return cls(store.stamp("documents"), store.last_writes()[0], matter.playbook_files())


def log_failure(error: BaseException) -> None:
    """Where it broke, and never the message, which may hold a question or a document's words."""
    frames = (f"  {each.filename}:{each.lineno} in {each.name}" for each in traceback.extract_tb(error.__traceback__))
    _log.error("\n".join((type(error).__name__, *frames)))


@dataclass(frozen=True)
class _Counting(Progress):
    count: Callable[[int, int], object]

    def advance(self, task: str, done: int, total: int) -> None:
        if task == across.TASK:
            self.count(done, total)


class Jobs:
    def __init__(self, backend: Backend) -> None:
        self._backend, self._run = backend, backend.database.run
        self._wake, self._closed = threading.Event(), False
        self._going: dict[str, tuple[Library, Steps]] = {}  # With the connection that the steps use.
        self._turn: tuple[str, Work[None]] | None = None  # With its job's id.
        self._asking: dict[str, Work[None]] = {}  # By job.
        self._adding, self._states = threading.Lock(), dict[str, _State]()  # By job: the matter as it found it.

    def start(self) -> None:
        threading.Thread(target=self._serve, name="jobs", daemon=True).start()

    def close(self) -> None:
        self._closed = True
        self._wake.set()

    def add(self, matter: Matter, request: JobRequest) -> Job:
        if request.playbook:
            matter.playbook(request.playbook)
        if isinstance(request, ReviewRequest):
            self.table(matter, request).check()
        if isinstance(request, AskRequest):
            Question(request.question, tuple(request.choices))
            # Readings are stored for one day, and the job may run past midnight.
            request = request.model_copy(update={"as_of": request.as_of or (None if request.follows else date.today())})
        with self._adding:
            state = _State.of(matter)
            if not (job := self._repeated(matter, request, state)):
                job = self._insert(matter, request)
            self._states[job.id] = state
        return job

    def _repeated(self, matter: Matter, request: JobRequest, state: _State) -> Job | None:
        """The job that a second press of its button means. One that has begun would not see later changes."""
        same = self._select("matter = ? AND request = ?", matter.name, request.model_dump_json())
        if not same or isinstance(request, BatchRequest):
            return None
        job, seen = same[-1], self._states.get(same[-1].id)
        if job.kind == "teach" and job.state == "running" and seen:
            seen = replace(seen, playbooks=state.playbooks)  # It is writing them itself.
        holds = job.state == "running" or (job.kind, job.state) == ("teach", "done")
        return job if job.state == "queued" or (holds and seen == state) else None

    def _insert(self, matter: Matter, request: JobRequest) -> Job:
        if len(self._select(f"matter = ? AND {_OPEN}", matter.name)) >= MAX_OPEN:
            raise Busy(f"this matter has {MAX_OPEN} unfinished jobs; wait for one, or cancel one", 30)
        key = uuid4().hex
        total = len(request.questions) if isinstance(request, BatchRequest) else 0
        values = key, matter.name, request.kind, request.playbook, total, now(), request.model_dump_json()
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
        raise NotFound("there is no such job")

    def request(self, job: Job) -> JobRequest:
        if rows := self._run("SELECT request FROM jobs WHERE id = ?", job.id):
            return JOB_REQUEST_JSON.validate_json(rows[0][0])
        raise NotFound("there is no such job")

    def cancel(self, job: Job) -> None:
        """What it has finished stays."""
        if job.kind == "teach" and job.state == "running":
            raise Conflict("teaching cannot be stopped once it has begun")
        self._run(f"UPDATE jobs SET state = 'cancelled' WHERE id = ? AND {_OPEN}", job.id)
        if (turn := self._turn) and turn[0] == job.id:
            turn[1].stop()
        if asking := self._asking.get(job.id):
            asking.stop()

    def delete(self, matter: Matter, job: Job) -> None:
        if job.state in ("queued", "running") or job.id in self._going:
            raise Conflict("the job is still running; cancel it, and delete it once it has stopped")
        if isinstance(request := self.request(job), BatchRequest):
            StoredBatch(job.id, request, matter.library()).drop()
        self._run("DELETE FROM jobs WHERE id = ?", job.id)

    @staticmethod
    def table(matter: Matter, request: ReviewRequest, use: str = "tables") -> ReviewTable:
        return ReviewTable(matter.library(use), matter.playbook(request.playbook), request.documents, request.items)

    def _select(self, where: str, *values: object) -> list[Job]:
        rows = self._run(f"SELECT {_FIELDS} FROM jobs WHERE {where} ORDER BY rowid", *values)
        return [replace(Job(*row), teaching=row[-1] and _TEACHING.validate_json(row[-1])) for row in rows]

    def _serve(self) -> None:
        while not self._closed:
            self._wake.clear()
            try:
                jobs = self.unfinished()
                self._going = {job.id: self._going[job.id] for job in jobs if job.id in self._going}
                self._asking = {job.id: self._asking[job.id] for job in jobs if job.id in self._asking}
                stalled = [not self._take_turn(job) for job in jobs]
            except PinciteError as error:  # A full disk, say. The jobs stay stored.
                log_failure(error)
                time.sleep(_RETRY)
                continue
            if all(stalled):
                self._wake.wait(_RETRY if jobs else None)

    def _take_turn(self, job: Job) -> bool:
        """False if it is held up by what may pass, such as a model server that is not up yet. It then stays open."""
        backend = self._backend
        try:
            matter = backend.matter(job.matter)
            if job.kind == "teach":  # It needs no model, so questions need not wait for it.
                self._advance(matter, job, matter.library("teach"))
            elif job.kind == "ask":
                return self._follow(matter, job)
            else:
                advance = partial(self._advance, matter, job)
                self._turn = job.id, backend.submit(backend.working, matter, advance, bounded=False, interruptible=True)
                with suppress(CancelledError):
                    self._turn[1].result()
        except Exception as error:
            if not isinstance(error, PinciteError):
                log_failure(error)
            said = backend.without_paths(str(error)) if isinstance(error, PinciteError) else "an internal error"
            self._going.pop(job.id, None)
            passing = isinstance(error, ModelUnavailable | LibraryError) and not isinstance(error, NotInLibrary)
            state = "queued" if passing else "failed"
            self._run(f"UPDATE jobs SET state = ?, error = ? WHERE id = ? AND {_OPEN}", state, said, job.id)
            return not passing
        return True

    def _follow(self, matter: Matter, job: Job) -> bool:
        """A question runs whole, among the other questions. False while it does."""
        backend = self._backend
        if not (work := self._asking.get(job.id)):
            count = partial(self._run, "UPDATE jobs SET done = ?2, total = ?3 WHERE id = ?1", job.id)
            ask = partial(self._ask, matter, job)
            work = backend.submit(backend.reading, matter, ask, _Counting(count), bounded=False, interruptible=True)
            self._asking[job.id] = work
            work.add_done_callback(lambda _: self._wake.set())
        if not work.done():
            return False
        del self._asking[job.id]
        with suppress(CancelledError):
            work.result()
        return True

    def _ask(self, matter: Matter, job: Job, library: Library) -> None:
        request = self.request(job)
        assert isinstance(request, AskRequest)
        if not self._begin(job):
            return
        with library.in_store() as store:
            is_answered = bool(store.answer(job.id))  # A kill may have come just after.
        if not (is_answered or ask_and_store(library, job.id, request.asked, request.by, Playbooks(matter)).answer.id):
            raise PinciteError("its answer could not be stored")
        self._run(f"UPDATE jobs SET state = 'done' WHERE id = ? AND {_OPEN}", job.id)

    def _begin(self, job: Job) -> bool:
        query = f"UPDATE jobs SET state = 'running', error = NULL WHERE id = ? AND {_OPEN} RETURNING 1"
        return bool(self._run(query, job.id))

    def _advance(self, matter: Matter, job: Job, library: Library) -> None:
        if not self._begin(job):
            return
        if job.id not in self._going or self._going[job.id][0] is not library:
            self._going[job.id] = library, self._steps(matter, job)
        steps = self._going[job.id][1]
        ends = time.monotonic() + _TURN
        counts = (job.done, job.total)
        state = "done"
        with suppress(StopIteration):
            while time.monotonic() < ends:
                counts = next(steps)
            state = "running"
        if state == "done":
            self._going.pop(job.id, None)
        self._run(f"UPDATE jobs SET done = ?, total = ?, state = ? WHERE id = ? AND {_OPEN}", *counts, state, job.id)

    def _steps(self, matter: Matter, job: Job) -> Steps:
        request, queue = self.request(job), self._backend.working.name
        if isinstance(request, ReviewRequest):
            yield from self.table(matter, request, queue).steps(request.first_pass, request.redo)
        elif isinstance(request, BatchRequest):
            playbook = matter.playbook(request.playbook) if request.playbook else None
            yield from StoredBatch(job.id, request, matter.library(queue)).steps(playbook)
        elif isinstance(request, TeachRequest):
            output = matter.playbook_path(request.save_as or request.playbook)
            playbook = matter.playbook(request.playbook)
            matter.keep_scorers(request.save_as or request.playbook)
            teaching = matter.library("teach").teach(output=output, playbook=playbook, replace=request.replace)
            self._run("UPDATE jobs SET report = ? WHERE id = ?", _TEACHING.dump_json(teaching).decode(), job.id)
            if seen := self._states.get(job.id):
                self._states[job.id] = replace(seen, playbooks=matter.playbook_files())
            if request.then:
                self._insert(matter, request.then)
            yield 1, 1
