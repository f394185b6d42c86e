"""Run several streams of work so that their waits for a model server overlap."""

import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from queue import SimpleQueue
from typing import TypeVar

from pincite.readers.turns import Turns

Result = TypeVar("Result")


@dataclass(frozen=True)
class _Ended:
    failure: BaseException | None = None


def overlapped(streams: Iterable[Iterable[Result]], width: int) -> Iterator[Result]:
    """Results as they come. The caller takes turns with the streams, so it may use whatever they use."""
    turns, results = Turns(), SimpleQueue[Result | _Ended]()
    upcoming, running = iter(streams), 0
    with turns.lock:
        try:
            while True:
                for stream in islice(upcoming, width - running):
                    # A daemon, so that Ctrl-C does not wait for the server.
                    threading.Thread(target=_drain, args=(stream, turns, results), daemon=True).start()
                    running += 1
                if not running:
                    return
                with turns.given_up():
                    result = results.get()
                if not isinstance(result, _Ended):
                    yield result
                elif result.failure:
                    raise result.failure
                else:
                    running -= 1
        finally:
            turns.abandoned = True


def _drain(stream: Iterable[Result], turns: Turns, results: "SimpleQueue[Result | _Ended]") -> None:
    try:
        with turns.taken():
            for result in stream:
                results.put(result)
    except BaseException as failure:
        results.put(_Ended(failure))
    else:
        results.put(_Ended())
