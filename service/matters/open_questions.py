"""Questions that go on in the service while nobody is connected. They are kept in memory until they are answered."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pincite.pipeline import Citation, Progress
from pincite.pipeline.core.answer import Entry
from pincite.service.matters.answers import StoredAnswer
from pincite.service.matters.job_requests import Ask
from pincite.service.matters.matter import Matter, NotFound
from pincite.service.matters.queues import Work

_ENTRIES = 30
_ENDED = 20  # The most that are kept after ending without a stored answer.


@dataclass(frozen=True)
class OpenQuestion:
    """Its answer will be stored under its `id`. `key` is the name of the key that asked, behind so many `ahead`.

    It is at `task`, or else in `mode`. `entries` are the latest of its ledger, and `passages` where the reading starts.
    It stays listed if it ends in an `error`, or in an answer that is `unstored`.
    """

    id: str
    key: str
    asked: Ask
    ahead: int
    task: str = ""
    done: int = 0
    total: int = 0
    mode: str = ""
    why: str = ""
    passages: tuple[Citation, ...] = ()
    entries: tuple[Entry, ...] = ()
    error: str | None = None
    unstored: StoredAnswer | None = None
    revision: int = 0


class Follower(Progress):
    """Keeps one question's state as it is answered, by one thread or several."""

    work: Work[StoredAnswer]

    def __init__(self, question: OpenQuestion) -> None:
        self.question = question
        self._lock = threading.RLock()

    def change(self, **changes: Any) -> None:
        with self._lock:
            self.question = replace(self.question, **changes, revision=self.question.revision + 1)

    def advance(self, task: str, done: int, total: int) -> None:
        self.change(task="" if done == total > 0 else task, done=done, total=total)

    def stage(self, mode: str, why: str) -> None:
        self.change(task="", done=0, total=0, mode=mode, why=why)

    def reading(self, passages: Sequence[Citation]) -> None:
        self.change(passages=tuple(passages))

    def entered(self, entry: Entry) -> None:
        with self._lock:
            self.change(entries=(*self.question.entries, entry)[-_ENTRIES:])


class OpenQuestions:
    def __init__(self) -> None:
        self._open: dict[str, tuple[Matter, Follower]] = {}
        self._lock = threading.RLock()

    def start(
        self,
        matter: Matter,
        question: OpenQuestion,
        submit: Callable[[str, Follower], Work[StoredAnswer]],
        explain: Callable[[Exception], str],
    ) -> OpenQuestion:
        with self._lock:
            follower = Follower(question)
            follower.work = submit(follower.question.id, follower)
            self._open[follower.question.id] = matter, follower
        follower.work.add_done_callback(lambda _: self._ended(follower, explain))
        return follower.question

    def of(self, matter: Matter) -> list[OpenQuestion]:
        """Newest first. An unstored answer goes with a document that it quotes, as a stored one does."""
        with self._lock:
            for key, (home, follower) in list(self._open.items()):
                if home.removed or (home is matter and _quotes_a_deleted_document(follower.question, matter)):
                    del self._open[key]
            return [follower.question for home, follower in reversed(self._open.values()) if home is matter]

    def get(self, matter: Matter, key: str) -> OpenQuestion:
        if found := next((each for each in self.of(matter) if each.id == key), None):
            return found
        raise NotFound("no such question is open; it may have been answered")

    def drop(self, key: str) -> None:
        with self._lock:
            found = self._open.pop(key, None)
        if found:
            found[1].work.stop()

    def _ended(self, follower: Follower, explain: Callable[[Exception], str]) -> None:
        work = follower.work
        if work.cancelled() or (not work.exception() and work.result().answer.id):
            self.drop(follower.question.id)
        elif isinstance(error := work.exception(), Exception):
            follower.change(passages=(), entries=(), error=explain(error))
        else:
            follower.change(passages=(), entries=(), unstored=work.result())
        with self._lock:
            for key in [key for key, (_, each) in self._open.items() if each.work.done()][:-_ENDED]:
                del self._open[key]


def _quotes_a_deleted_document(question: OpenQuestion, matter: Matter) -> bool:
    if not question.unstored:
        return False
    with matter.library("changes").in_store() as store:
        return not all(map(store.named, question.unstored.answer.documents))
