"""On whose behalf a thread asks the reader, and threads that work side by side for one caller."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, field, replace
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from cachetools import LRUCache

Item = TypeVar("Item")
Result = TypeVar("Result")
POLL_SECONDS = 0.2  # How soon a waiting thread sees that it is no longer wanted.
_REPLIES_KEPT = 10_000


class Interrupted(BaseException):
    """Ends work that is no longer wanted. It is not an Exception, which a job would store as one row's error."""


@dataclass(frozen=True, eq=False)
class Bulk:
    """What the units of a batch, a review or a question across contracts share."""

    replies: LRUCache[str, Any] = field(default_factory=lambda: LRUCache(_REPLIES_KEPT))
    running: set[object] = field(default_factory=set)


@dataclass(frozen=True)
class Caller:
    """`owner` is whose cache on a server may be used. `since` is when the unit of bulk work began."""

    owner: str = ""
    stops: tuple[threading.Event, ...] = ()
    bulk: Bulk | None = None
    since: float | None = None


_current = ContextVar("caller", default=Caller())  # noqa: B039


def current_caller() -> Caller:
    return _current.get()


@contextmanager
def calling_as(caller: Caller) -> Iterator[None]:
    token = _current.set(caller)
    try:
        yield
    finally:
        _current.reset(token)


def require_wanted() -> None:
    if any(stop.is_set() for stop in _current.get().stops):
        raise Interrupted


def concurrently(work: Callable[[Item], Result], items: Iterable[Item], width: int) -> Iterator[Result]:
    """Each item is a unit of bulk work. Results come as they are finished."""
    return interleaved((map(work, [item]) for item in items), width)


def interleaved(streams: Iterable[Iterable[Result]], width: int, in_bulk: bool = True) -> Iterator[Result]:
    """Results as they come, from up to `width` streams at a time. Bulk work inside bulk work shares that width.

    The first failure is raised. Once the results are no longer read, each stream ends at its next request.
    """
    if width == 1:
        for stream in streams:
            yield from stream
        return
    results, abandoned = SimpleQueue[Result | _Ended](), threading.Event()
    bulk = current_caller().bulk or (Bulk() if in_bulk else None)
    own = set[object]()
    counted = bulk.running if bulk and in_bulk else set()
    upcoming = iter(streams)

    def drain(stream: Iterable[Result], caller: Caller, ticket: object) -> None:
        failure = None
        try:
            with calling_as(caller):
                for result in stream:
                    results.put(result)
                    require_wanted()
        except BaseException as raised:
            failure = raised
        counted.discard(ticket)
        results.put(_Ended(ticket, failure))

    try:
        while True:
            while (not own or max(len(own), len(counted)) < width) and (fresh := next(upcoming, None)) is not None:
                caller, ticket = current_caller(), object()
                since = caller.since or (time.monotonic() if in_bulk else None)
                caller = replace(caller, stops=(*caller.stops, abandoned), bulk=bulk, since=since)
                own.add(ticket)
                counted.add(ticket)
                # Not a ThreadPoolExecutor, whose threads would make Ctrl-C wait for the server.
                threading.Thread(target=copy_context().run, args=(drain, fresh, caller, ticket), daemon=True).start()
            if not own:
                return
            if not isinstance(result := _next_of(results), _Ended):
                yield result
            elif result.failure:
                raise result.failure
            else:
                own.remove(result.ticket)
    finally:
        abandoned.set()


@dataclass(frozen=True)
class _Ended:
    ticket: object
    failure: BaseException | None


def _next_of(results: "SimpleQueue[Result]") -> Result:
    while True:
        require_wanted()
        try:
            return results.get(timeout=POLL_SECONDS)
        except Empty:
            continue
