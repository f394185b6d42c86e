"""Bounded queues for model work, and progress that goes to whoever asked for that work."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, InvalidStateError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from queue import PriorityQueue
from typing import Any, TypeVar

from pincite.pipeline import PinciteError, Progress
from pincite.pipeline.core.answer import Entry

Result = TypeVar("Result")
_running = threading.local()


class Busy(PinciteError):
    def __init__(self, message: str, seconds: int) -> None:
        super().__init__(message)
        self.seconds = seconds


class Cancelled(PinciteError):
    def __init__(self) -> None:
        super().__init__("it was cancelled")


class Interrupted(BaseException):
    """Ends running work. It is not an Exception, which a job would store as one row's error."""


@dataclass(frozen=True)
class Patience:
    """Seconds without progress: until work counts as stuck, and until work that was told to stop is left behind."""

    stuck: float = 600
    stopping: float = 600


class Work(Future[Result]):
    """Work that is `interruptible` ends at its next report of progress once it is told to stop."""

    def __init__(self, queue: "WorkQueue", run: Callable[[], Result], interruptible: bool) -> None:
        super().__init__()
        self.queue, self.interruptible = queue, interruptible
        self.run: Callable[[], Result] | None = run
        self.stopping = False
        self.last_progress = time.monotonic()

    def stop(self) -> None:
        """If it still waits, it never begins."""
        if self.cancel() or self.stopping or self.done():
            return
        self.stopping = True
        if self.interruptible:
            left = self.last_progress + self.queue.patience.stopping - time.monotonic()
            timer = threading.Timer(max(left, 0), self.queue.leave_behind, [self])
            timer.daemon = True
            self.add_done_callback(lambda _: timer.cancel())
            timer.start()


def is_stopping() -> bool:
    """Whether this thread's work has been told to stop."""
    work: Work[Any] | None = getattr(_running, "work", None)
    return bool(work and work.stopping)


def _progressed() -> None:
    if work := getattr(_running, "work", None):
        if work.stopping and work.interruptible:
            raise Interrupted
        work.last_progress = time.monotonic()


class WorkQueue:
    """One piece of work at a time, first come first served. Its thread never holds up the end of the process."""

    def __init__(self, name: str, room: int, on_new_worker: Callable[[str], None] = lambda name: None) -> None:
        self.name, self._room, self._usual_seconds = name, room, 1.0
        self.patience = Patience()
        self._on_new_worker = on_new_worker
        self._queue = PriorityQueue[tuple[bool, int, Work[Any] | None]]()
        self._lock, self._arrivals = threading.RLock(), count()
        self._counted: dict[bool, set[Future[Any]]] = {False: set(), True: set()}  # By whether it is urgent.
        self._current: Work[Any] | None = None
        self._start_worker()

    @property
    def depth(self) -> int:
        return sum(map(len, self._counted.values()))

    @property
    def stuck_for(self) -> float:
        """The seconds since the work in hand last made progress, or 0 while that is within the queue's patience."""
        silence = time.monotonic() - work.last_progress if (work := self._current) else 0
        return silence if silence > self.patience.stuck else 0

    def require_room(self, urgent: bool = False) -> None:
        if len(self._counted[urgent]) >= self._room:
            raise Busy("the queue is full; try again shortly", min(math.ceil(self._usual_seconds), 120))

    def submit(
        self, run: Callable[[], Result], bounded: bool = True, urgent: bool = False, interruptible: bool = False
    ) -> Work[Result]:
        """Urgent work has room of its own, and goes ahead of all else that waits."""
        work = Work(self, run, interruptible)
        with self._lock:
            if bounded:
                self.require_room(urgent)
                self._counted[urgent].add(work)
                work.add_done_callback(self._counted[urgent].discard)
            self._queue.put((not urgent, next(self._arrivals), work))
        return work

    def leave_behind(self, work: Work[Any]) -> None:
        """A thread cannot be killed, so another takes its place. If it ever wakes, it ends."""
        with self._lock:
            if self._current is not work:
                return
            self._current = None
            self._on_new_worker(self.name)
            self._start_worker()
        with suppress(InvalidStateError):
            work.set_exception(Cancelled())

    def close(self) -> None:
        self._queue.put((True, next(self._arrivals), None))

    def _start_worker(self) -> None:
        self.thread = threading.Thread(target=self._serve, name=self.name, daemon=True)
        self.thread.start()

    def _serve(self) -> None:
        while self.thread is threading.current_thread() and (work := self._queue.get()[2]):
            self._run(work)
            del work

    def _run(self, work: Work[Any]) -> None:
        run, work.run = work.run, None  # It may hold a whole file.
        started = work.last_progress = time.monotonic()
        if not (run and work.set_running_or_notify_cancel()):
            return
        self._current = _running.work = work
        with suppress(InvalidStateError):  # It was left behind.
            try:
                work.set_result(run())
            except Interrupted:
                work.set_exception(Cancelled())
            except Exception as error:
                work.set_exception(error)
        _running.work = None
        with self._lock:
            if self._current is work:
                self._current = None
                self._usual_seconds += (time.monotonic() - started - self._usual_seconds) / 4


class ThreadProgress(Progress):
    """The queues share one set of models, and so one `Progress`. Each thread has its own listener."""

    def __init__(self) -> None:
        self._local = threading.local()

    @contextmanager
    def to(self, listener: Progress | None) -> Iterator[None]:
        self._local.listener = listener
        try:
            yield
        finally:
            self._local.listener = None

    def _listener(self) -> Progress:
        _progressed()
        return getattr(self._local, "listener", None) or Progress()

    def note(self, message: str) -> None:
        self._listener().note(message)

    def advance(self, task: str, done: int, total: int) -> None:
        self._listener().advance(task, done, total)

    def stage(self, mode: str, why: str) -> None:
        self._listener().stage(mode, why)

    def entered(self, entry: Entry) -> None:
        self._listener().entered(entry)
