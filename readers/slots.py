"""Which request goes to the server next, and how many are there at once."""

import threading
import time
from bisect import insort
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from cachetools import LRUCache

from pincite.readers.callers import POLL_SECONDS, current_caller, require_wanted

_PREFIXES_KEPT = 256


@dataclass(eq=False)
class _Ticket:
    slots: "Slots"
    rank: tuple[bool, float]
    prefix: int | None
    admitted: threading.Event = field(default_factory=threading.Event)
    was_overloaded: bool = False


_held: ContextVar[_Ticket | None] = ContextVar("slot", default=None)


class Slots:
    """A person's request goes first, and then that of the oldest unit of bulk work, whose prefix is still cached.

    Of the requests that share a prefix, one goes ahead, and the rest follow once its reply has begun.
    """

    def __init__(self, most: int) -> None:
        self.most = most
        self._limit = float(most)
        self._lock = threading.Lock()
        self._waiting: list[_Ticket] = []
        self._busy: set[_Ticket] = set()
        self._opening: dict[int | None, _Ticket] = {}  # By the prefix that the server is reading for it.
        self._cached = LRUCache[int | None, bool](_PREFIXES_KEPT)

    @property
    def limit(self) -> int:
        """Each request that finds the server overloaded takes one off, and each round of replies puts one back."""
        return int(self._limit)

    @contextmanager
    def taken(self, prefix: int | None = None) -> Iterator[None]:
        caller = current_caller()
        ticket = _Ticket(self, (bool(caller.bulk), caller.since or time.monotonic()), prefix)
        with self._lock:
            insort(self._waiting, ticket, key=lambda each: each.rank)
            self._admit()
        token, succeeded = _held.set(ticket), False
        try:
            while not ticket.admitted.wait(POLL_SECONDS):
                require_wanted()
            require_wanted()
            yield
            succeeded = True
        finally:
            _held.reset(token)
            with self._lock:
                if succeeded and not ticket.was_overloaded:
                    self._limit = min(self._limit + 1 / self._limit, self.most)
                if not ticket.admitted.is_set():
                    self._waiting.remove(ticket)
                self._busy.discard(ticket)
                self._opened(ticket, succeeded)

    def _admit(self) -> None:
        for ticket in self._waiting.copy():
            if len(self._busy) >= self.limit:
                return
            if ticket.prefix in self._opening:
                continue
            if ticket.prefix is not None and not self._cached.get(ticket.prefix):
                self._opening[ticket.prefix] = ticket
            self._waiting.remove(ticket)
            self._busy.add(ticket)
            ticket.admitted.set()

    def _opened(self, ticket: _Ticket, is_cached: bool) -> None:
        if self._opening.get(ticket.prefix) is ticket:
            del self._opening[ticket.prefix]
            self._cached[ticket.prefix] = is_cached
        self._admit()


def report_reply_begun() -> None:
    """The server has read the prompt of this thread's request."""
    if ticket := _held.get():
        with ticket.slots._lock:
            ticket.slots._opened(ticket, is_cached=True)


def report_overload() -> None:
    """The server has refused this thread's request for now, or has kept it waiting for long."""
    if (ticket := _held.get()) and not ticket.was_overloaded:
        ticket.was_overloaded, slots = True, ticket.slots
        with slots._lock:
            slots._limit = max(slots._limit - 1, 1)
