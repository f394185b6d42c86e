"""Requests that their caller has named, so that sending one again does nothing twice, and it can be cancelled."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, TypeVar

from pincite.pipeline import PinciteError
from pincite.service.matters.queues import Cancelled, Work

Result = TypeVar("Result")
REMEMBERED = 10_000


@dataclass(frozen=True)
class Attempt:
    """`name` is the caller's Idempotency-Key, and `target` the route that it was sent to."""

    caller: str
    name: str
    target: str


class Attempts:
    """They are kept in memory only, so results must hold no words of a document."""

    def __init__(self) -> None:
        self._known = OrderedDict[tuple[str, str], tuple[str, Future[Any]] | None]()  # None once it is cancelled.
        self._lock = threading.Lock()

    def submit(self, attempt: Attempt | None, begin: Callable[[], Future[Result]]) -> Future[Result]:
        """The work that the attempt has begun already, unless that failed; or else new work."""
        if not attempt:
            return begin()
        key = attempt.caller, attempt.name
        with self._lock:
            if key in self._known:
                if not (known := self._known[key]):
                    raise Cancelled
                if known[0] != attempt.target:
                    raise PinciteError("that Idempotency-Key was given to another request")
                return known[1]
            work = begin()
            self._remember(key, (attempt.target, work))
        work.add_done_callback(lambda _: self._forget_failure(key, work))
        return work

    def once(self, attempt: Attempt | None, act: Callable[[], Result]) -> Result:
        """As `submit`, for work that is done in the caller's thread."""
        own = Future[Result]()
        if (work := self.submit(attempt, lambda: own)) is own:
            try:
                own.set_result(act())
            except Exception as error:
                own.set_exception(error)
        return work.result()

    def cancel(self, caller: str, name: str) -> bool:
        """False if the request has not arrived. It is then refused when it does."""
        with self._lock:
            if not (known := self._known.get((caller, name))):
                self._remember((caller, name), None)
                return False
        if isinstance(known[1], Work):
            known[1].stop()
        return True

    def _remember(self, key: tuple[str, str], entry: tuple[str, Future[Any]] | None) -> None:
        self._known[key] = entry
        if len(self._known) > REMEMBERED:
            self._known.popitem(last=False)

    def _forget_failure(self, key: tuple[str, str], work: Future[Any]) -> None:
        with self._lock:
            if work.cancelled():
                self._remember(key, None)
            elif work.exception():
                self._known.pop(key, None)
