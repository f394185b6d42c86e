"""Bounded queues for model work, and progress that goes to whoever asked for that work."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, InvalidStateError
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import count
from queue import PriorityQueue
from typing import Any, TypeVar

from pincite.pipeline import PinciteError, Progress
from pincite.pipeline.core.answer import Entry
from pincite.readers.callers import Caller, Interrupted, calling_as, require_wanted

Result = TypeVar("Result")
_running: "ContextVar[Work[Any] | None]" = ContextVar("work", default=None)
_listener: ContextVar[Progress | None] = ContextVar("listener", default=None)


class Busy(PinciteError):
    def __init__(self, message: str, seconds: int) -> None:
        super().__init__(message)
        self.seconds = seconds


class Cancelled(PinciteError):
    def __init__(self) -> None:
        super().__init__("it was cancelled")


@dataclass(frozen=True)
class Patience:
    """Seconds without progress: until work counts as stuck, and until work that was told to stop is left behind."""

    stuck: float = 600
    stopping: float = 600


class Work(Future[Result]):
    """Work that is `interruptible` ends at its next request or report of progress once it is told to stop."""

    def __init__(self, queue: "WorkQueue", run: Callable[[], Result], interruptible: bool) -> None:
        super().__init__()
        self.queue, self.interruptible = queue, interruptible
        self.run: Callable[[], Result] | None = run
        self.stopping = threading.Event()
        self.started = self.last_progress = time.monotonic()
        self.owner: object = None

    def stop(self) -> None:
        """If it still waits, it never begins."""
        if self.cancel() or self.stopping.is_set() or self.done():
            return
        self.stopping.set()
        if self.interruptible:
            left = self.last_progress + self.queue.patience.stopping - time.monotonic()
            timer = threading.Timer(max(left, 0), self.queue.leave_behind, [self])
            timer.daemon = True
            self.add_done_callback(lambda _: timer.cancel())
            timer.start()


def is_stopping() -> bool:
    """Whether this thread's work has been told to stop."""
    work = _running.get()
    return bool(work and work.stopping.is_set())


class WorkQueue:
    """`width` pieces of work at a time, first come first served. Its threads never hold up the end of the process."""

    def __init__(
        self, name: str, room: int, on_new_worker: Callable[[str], None] = lambda name: None, width: int = 1
    ) -> None:
        self.name, self._room, self.width = name, room + width - 1, width
        self._usual_seconds: float | None = None
        self.patience = Patience()
        self._on_new_worker = on_new_worker
        self._queue = PriorityQueue[tuple[bool, int, Work[Any] | None]]()
        self._lock, self._arrivals = threading.RLock(), count()
        self._counted: dict[bool, set[Future[Any]]] = {False: set(), True: set()}  # By whether it is urgent.
        self._in_hand: dict[Work[Any], threading.Thread] = {}
        self.threads: set[threading.Thread] = set()
        for _ in range(width):
            self._start_worker()

    @property
    def depth(self) -> int:
        return sum(map(len, self._counted.values()))

    @property
    def ahead(self) -> int:
        """How many pieces of work must end before a new one begins."""
        return max(self.depth - self.width + 1, 0)

    @property
    def in_hand(self) -> list[Work[Any]]:
        return list(self._in_hand.copy())

    @property
    def stuck_for(self) -> float:
        """The longest that any work in hand has made no progress, or 0 while that is within the queue's patience."""
        silence = max((time.monotonic() - work.last_progress for work in self.in_hand), default=0)
        return silence if silence > self.patience.stuck else 0

    def require_room(self, urgent: bool = False) -> None:
        if len(self._counted[urgent]) >= self._room:
            raise Busy("the queue is full; try again shortly", self._seconds_until_free())

    def _seconds_until_free(self) -> int:
        """Until all that waits has begun. Work takes the usual time, or at least as long as the latest has so far."""
        so_far = min((time.monotonic() - work.started for work in self.in_hand), default=0)
        return max(math.ceil(max(self._usual_seconds or 0, so_far) * math.ceil(self.ahead / self.width)), 1)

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
            if not (thread := self._in_hand.pop(work, None)):
                return
            self.threads.remove(thread)
            self._on_new_worker(self.name)
            self._start_worker()
        with suppress(InvalidStateError):
            work.set_exception(Cancelled())

    def close(self) -> None:
        for _ in range(self.width):
            self._queue.put((True, next(self._arrivals), None))

    def _start_worker(self) -> None:
        self.threads.add(thread := threading.Thread(target=self._serve, name=self.name, daemon=True))
        thread.start()

    def _serve(self) -> None:
        while threading.current_thread() in self.threads and (work := self._queue.get()[2]):
            self._run(work)
            del work

    def _run(self, work: Work[Any]) -> None:
        run, work.run = work.run, None  # It may hold a whole file.
        work.started = work.last_progress = time.monotonic()
        if not (run and work.set_running_or_notify_cancel()):
            return
        self._in_hand[work] = threading.current_thread()
        is_counted = work in self._counted[False]  # Loading and a job's turns say nothing of a request's time.
        _running.set(work)
        with suppress(InvalidStateError), calling_as(Caller(stops=(work.stopping,) if work.interruptible else ())):
            try:
                result = run()
                if is_counted:
                    self._took(time.monotonic() - work.started)
                work.set_result(result)
            except Interrupted:
                work.set_exception(Cancelled())
            except Exception as error:
                work.set_exception(error)
        _running.set(None)
        with self._lock:
            self._in_hand.pop(work, None)

    def _took(self, seconds: float) -> None:
        usual = self._usual_seconds or seconds
        self._usual_seconds = usual + (seconds - usual) / 4


class ThreadProgress(Progress):
    """The queues share one set of models, and so one `Progress`. Each piece of work has its own listener."""

    @contextmanager
    def to(self, listener: Progress | None) -> Iterator[None]:
        token = _listener.set(listener)
        try:
            yield
        finally:
            _listener.reset(token)

    def _listener(self) -> Progress:
        require_wanted()
        if work := _running.get():
            work.last_progress = time.monotonic()
        return _listener.get() or Progress()

    def note(self, message: str) -> None:
        self._listener().note(message)

    def advance(self, task: str, done: int, total: int) -> None:
        self._listener().advance(task, done, total)

    def stage(self, mode: str, why: str) -> None:
        self._listener().stage(mode, why)

    def entered(self, entry: Entry) -> None:
        self._listener().entered(entry)
