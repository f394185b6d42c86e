"""Bounded queues for model work, and progress that goes to whoever asked for that work."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from itertools import count
from queue import PriorityQueue
from typing import Any, TypeVar

from pincite.pipeline import PinciteError, Progress
from pincite.pipeline.core.answer import Entry

Result = TypeVar("Result")


class Busy(PinciteError):
    def __init__(self, message: str, seconds: int) -> None:
        super().__init__(message)
        self.seconds = seconds


class WorkQueue:
    """One piece of work at a time, first come first served. Its thread never holds up the end of the process."""

    def __init__(self, name: str, room: int) -> None:
        self.name, self._room, self._usual_seconds = name, room, 1.0
        self._queue = PriorityQueue[tuple[bool, int, tuple[Callable[[], Any], Future[Any]] | None]]()
        self._lock, self._arrivals = threading.Lock(), count()
        self._counted: dict[bool, set[Future[Any]]] = {False: set(), True: set()}  # By whether it is urgent.
        self.thread = threading.Thread(target=self._serve, name=name, daemon=True)
        self.thread.start()

    @property
    def depth(self) -> int:
        return sum(map(len, self._counted.values()))

    def require_room(self, urgent: bool = False) -> None:
        if len(self._counted[urgent]) >= self._room:
            raise Busy("the queue is full; try again shortly", min(math.ceil(self._usual_seconds), 120))

    def submit(self, work: Callable[[], Result], bounded: bool = True, urgent: bool = False) -> Future[Result]:
        """Urgent work has room of its own, and goes ahead of all else that waits."""
        future = Future[Result]()
        with self._lock:
            if bounded:
                self.require_room(urgent)
                self._counted[urgent].add(future)
                future.add_done_callback(self._counted[urgent].discard)
            self._queue.put((not urgent, next(self._arrivals), (work, future)))
        return future

    def close(self) -> None:
        self._queue.put((True, next(self._arrivals), None))

    def _serve(self) -> None:
        while waiting := self._queue.get()[2]:
            self._run(*waiting)
            del waiting  # It may hold a whole file.

    def _run(self, work: Callable[[], Any], future: Future[Any]) -> None:
        if future.set_running_or_notify_cancel():
            started = time.monotonic()
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)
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

    @property
    def _listener(self) -> Progress:
        return getattr(self._local, "listener", None) or Progress()

    def note(self, message: str) -> None:
        self._listener.note(message)

    def advance(self, task: str, done: int, total: int) -> None:
        self._listener.advance(task, done, total)

    def stage(self, mode: str, why: str) -> None:
        self._listener.stage(mode, why)

    def entered(self, entry: Entry) -> None:
        self._listener.entered(entry)
