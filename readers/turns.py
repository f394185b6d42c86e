"""Threads that run one at a time, and give way only while they wait for a server.

So their requests overlap, and nothing else that they share needs to be thread-safe. No lock may be held while
the reader is asked, and before Python 3.12 `cached_property` holds one.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar


class Abandoned(BaseException):
    """Ends a thread whose results nobody wants. It is no `Exception`, so that no handler takes it for a failed row."""


class Turns:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.abandoned = False

    @contextmanager
    def taken(self) -> Iterator[None]:
        """For the whole life of a thread."""
        _own.set(self)
        with self.lock:
            self._require_wanted()
            yield

    @contextmanager
    def given_up(self) -> Iterator[None]:
        self.lock.release()
        try:
            yield
        finally:
            self.lock.acquire()
            self._require_wanted()

    def _require_wanted(self) -> None:
        if self.abandoned:
            raise Abandoned


_own: ContextVar[Turns | None] = ContextVar("turns", default=None)


@contextmanager
def waiting() -> Iterator[None]:
    """If this thread takes turns, the others run meanwhile."""
    turns = _own.get()
    with turns.given_up() if turns else nullcontext():
        yield
