"""What one arm made of one question, and the meter that it ran under."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Literal

from pydantic import TypeAdapter

from pincite.pipeline import Answer, DoesNotFit, Models, Progress, ServerError, Span
from pincite.pipeline.answering.asking import UnreadableReply
from pincite.readers.checker import Checker
from pincite.readers.connection import ServerFailed, TimedOut
from pincite.readers.reading import Prompt
from pincite.readers.window import Overflow

Failure = Literal["overflow", "time_out", "not_extracted", "unreadable"]


@dataclass(frozen=True)
class Attempt:
    """`candidates` are what retrieval found before reranking.

    `stand_in` is the text that was read in place of the documents, if any. Offsets then mean nothing.
    """

    answer: Answer
    candidates: tuple[Span, ...] = ()
    stand_in: str | None = None
    failure: Failure | None = None
    checker_tokens: int = 0
    seconds: float = 0.0


ATTEMPT_JSON = TypeAdapter(Attempt)
_TOO_SLOW = "no answer within {:g} seconds"


class _OutOfTime(Exception):
    pass


def timed(question: str, work: Callable[[], Attempt], limit: float | None) -> Attempt:
    """A failure that is the arm's own becomes its attempt. Any other stops the run."""
    started = time.perf_counter()
    try:
        attempt = work()
    except (DoesNotFit, Overflow) as error:
        attempt = Attempt(Answer(question=question, reason=str(error)), failure="overflow")
    except UnreadableReply as error:
        attempt = Attempt(Answer(question=question, reason=str(error)), failure="unreadable")
    except (_OutOfTime, ServerFailed, ServerError) as error:
        if not isinstance(error.__cause__ or error, _OutOfTime | TimedOut):
            raise ServerError(str(error)) from None
        attempt = Attempt(Answer(question=question, reason=str(error)), failure="time_out")
    seconds = time.perf_counter() - started
    if limit and seconds > limit and not attempt.failure:
        attempt = Attempt(Answer(question=question, reason=_TOO_SLOW.format(limit)), failure="time_out")
    return replace(attempt, seconds=round(seconds, 3))


class Meter(Progress):
    """Stands between a small reader's engine and its checker and progress, to count and to keep time.

    The modes put the same passages to the checker. It judges each once, and every arm is charged as if alone.
    """

    def __init__(self, models: Models) -> None:
        self._models = models
        self._judge, self._progress = models.checker.judge, models.progress
        self._judged: dict[object, tuple[Any, float]] = {}
        self._requests: list[str] = []
        self._started, self._limit = 0.0, float("inf")

    def timed(self, question: str, work: Callable[[], Attempt], limit: float | None) -> Attempt:
        self._requests, self._started, self._limit = [], time.perf_counter(), limit or float("inf")
        with self._installed():
            attempt = timed(question, work, limit)
        seconds = time.perf_counter() - self._started
        count = self._models.reader.count
        tokens = sum(count(Prompt("", request)) - count(Prompt("", "")) for request in self._requests)
        return replace(attempt, checker_tokens=tokens, seconds=round(seconds, 3))

    def odds(self, requests: Sequence[str], replies: Sequence[str]) -> list[list[float]]:
        return self._once(requests, tuple(replies), lambda fresh: self._judge.odds(fresh, replies))

    def write(self, requests: Sequence[str]) -> list[str | None]:
        return self._once(requests, None, self._judge.write)

    def note(self, message: str) -> None:
        self._progress.note(message)

    def advance(self, task: str, done: int, total: int) -> None:
        self._check_time()

    def _once(self, requests: Sequence[str], kind: object, ask: Callable[[list[str]], list[Any]]) -> list[Any]:
        self._check_time()
        self._requests += requests
        known = [self._judged[each, kind] for each in requests if (each, kind) in self._judged]
        self._started -= sum(seconds for _, seconds in known)
        if fresh := [each for each in requests if (each, kind) not in self._judged]:
            started, results = time.perf_counter(), ask(fresh)
            share = (time.perf_counter() - started) / len(fresh)
            self._judged |= {(each, kind): (result, share) for each, result in zip(fresh, results, strict=True)}
        return [self._judged[each, kind][0] for each in requests]

    def _check_time(self) -> None:
        if time.perf_counter() - self._started > self._limit:
            raise _OutOfTime(_TOO_SLOW.format(self._limit))

    @contextmanager
    def _installed(self) -> Iterator[None]:
        self._models.checker, self._models.progress = Checker(self), self
        try:
            yield
        finally:
            self._models.checker = Checker(self._judge)
            self._models.progress = self._progress
