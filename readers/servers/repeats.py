"""Send an identical request once. Decoding is greedy, so its reply would be the same."""

import hashlib
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import replace

from pincite.readers.callers import POLL_SECONDS, current_caller, require_wanted
from pincite.readers.servers.server import Completion, Request


class Repeats:
    """A reply is shared while it is on its way, and within a job until that ends. A failure is not shared."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._on_their_way: dict[tuple[str, bool], Future[Completion | None]] = {}

    def once(self, request: Request, send: Callable[[], Completion]) -> Completion:
        digest, bulk = hashlib.sha256(ascii(request).encode()).hexdigest(), current_caller().bulk
        key = digest, bool(bulk)  # A person must not wait for a request that is queued as bulk work.
        own = Future[Completion | None]()
        while True:
            with self._lock:
                known = bulk.replies.get(digest) if bulk else None
                first = own if known else self._on_their_way.setdefault(key, own)
            if first is own and not known:
                break
            if known := known or _awaited(first):
                return replace(known, is_repeat=True)
        completion = None
        try:
            completion = send()
            return completion
        finally:
            with self._lock:
                del self._on_their_way[key]
                if bulk and completion:
                    bulk.replies[digest] = completion
            own.set_result(completion)


def _awaited(reply: Future[Completion | None]) -> Completion | None:
    while not wait([reply], POLL_SECONDS).done:
        require_wanted()
    return reply.result()
