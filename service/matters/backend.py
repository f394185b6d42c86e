"""The running service without its HTTP: the open matters, the keys, the shared models and the work queues."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from pincite.pipeline import Library, Models, PinciteError, Progress
from pincite.pipeline.core.progress import duration
from pincite.pipeline.files import KEY_FILE
from pincite.readers.callers import calling_as, current_caller
from pincite.service.matters.attempts import Attempts
from pincite.service.matters.database import Database
from pincite.service.matters.keys import Grant, Keys
from pincite.service.matters.matter import DEFAULT, Matter, NotFound, matter_folder
from pincite.service.matters.queues import Patience, ThreadProgress, Work, WorkQueue
from pincite.service.matters.registry import MatterRegistry

Result = TypeVar("Result")
_SERVER_MARGIN = 30  # Seconds, for the work around a request.
_SERVER_GRACE = 3  # Seconds.
_log = logging.getLogger("pincite")


class _Downloads(Progress):
    def note(self, message: str) -> None:
        _log.info(message)


class Backend:
    """Questions, uploads, searches, page pictures and exports each have a queue, so that none waits for the others.

    A reader in this process takes one request at a time, so jobs and deletions go between the questions. With a model
    server, questions run side by side, and jobs and deletions have queues of their own.
    """

    def __init__(self, folder: Path, models: Models, queue_size: int = 8) -> None:
        self.folder = folder.resolve()
        self.models = models
        self.database = Database(folder)
        self.keys, self.progress = Keys(self.database), ThreadProgress()
        self.registry = MatterRegistry(self.folder, self.database)
        models.progress = self.progress
        models.forget()
        self.first_key = self.keys.first_key(self.folder / KEY_FILE)
        self.attempts = Attempts()
        self.reading = self.working = self.deleting = WorkQueue("read", queue_size, self._give_up, models.width)
        if models.settings.server:  # A reader in this process serves one thread, so there a slow one is waited for.
            self.working, self.deleting = WorkQueue("job", queue_size, self._give_up), WorkQueue("delete", queue_size)
            patience = Patience(models.settings.server_seconds + _SERVER_MARGIN, _SERVER_GRACE)
            self.reading.patience = self.working.patience = patience
        self.indexing = WorkQueue("index", queue_size)
        self.searching = WorkQueue("search", 8 * queue_size)
        self.drawing = WorkQueue("draw", 8 * queue_size)
        self.exporting = WorkQueue("export", queue_size)
        with_the_reader = dict.fromkeys((self.reading, self.working, self.deleting))
        self.queues = *with_the_reader, self.indexing, self.searching, self.drawing, self.exporting
        self._matters, self._opening = dict[str, Matter](), threading.Lock()
        self.matter(DEFAULT)
        self.registry.names()  # What is left of matters that were deleted meanwhile goes now.
        self._loading: Future[None] = Future()

    def start(self) -> None:
        """Load the models in the background, the small ones first. Work waits in its queue meanwhile."""
        small = self.indexing.submit(lambda: self._load("embedder", "reranker"), bounded=False)
        self.searching.submit(small.exception, bounded=False)
        self.reading.submit(small.exception, bounded=False)
        self._load_all()

    def close(self) -> None:
        for queue in self.queues:
            queue.close()

    def unready(self) -> str | None:
        """Why questions cannot be answered yet. After a failure, asking starts another try."""
        if not self._loading.done():
            return "the models are loading"
        if error := self._loading.exception():
            _log.error("%s", error if isinstance(error, PinciteError) else type(error).__name__)
            self._load_all()
            return "the models failed to load, and the service's log says why"
        if stuck := next((queue for queue in self.queues if queue.stuck_for), None):
            silence = f'the worker "{stuck.name}" is stuck: it has made no progress for {duration(stuck.stuck_for)}'
            return f"{silence}; cancel its job or question, or restart the service"
        return None

    def grant_for(self, key: str) -> Grant | None:
        """Without the matters that have gone since the key was made, even if others now have their names."""
        grant = self.keys.grant_for(key)
        for name in grant.matters if grant else ():
            self.registry.identity(name)
        return self.keys.grant_for(key)

    def matter_names(self) -> list[str]:
        return self.registry.names()

    def matter(self, name: str, create: bool = False) -> Matter:
        """Another process may have removed it, or someone deleted its folder, since it was opened."""
        with self._opening:
            if create:
                self.registry.add(name)
            identity = self.registry.identity(name)
            if name in self._matters and self._matters[name].identity != identity:
                self._close(name)
            if not identity:
                raise NotFound("there is no such matter")
            if name not in self._matters:
                self._matters[name] = Matter(name, identity, matter_folder(self.folder, name), self.models)
            return self._matters[name]

    def remove_matter(self, name: str, force: bool) -> Work[int]:
        """The result counts the decisions that were deleted."""

        def remove() -> int:
            with self._opening:
                decisions = self.registry.remove(name, force)
                if name in self._matters:
                    self._close(name)
            return decisions

        return self.deleting.submit(remove, urgent=True)

    def _give_up(self, use: str) -> None:
        _log.info('The worker "%s" did not stop, and another has taken its place.', use)
        for matter in self._matters.copy().values():
            matter.give_up(use)

    def _close(self, name: str) -> None:
        matter = self._matters.pop(name)
        matter.removed = True
        for work in self.reading.in_hand + self.working.in_hand if self.deleting is not self.reading else ():
            if work.owner is matter:
                work.stop()

        def close() -> None:
            self.models.forget()
            self.indexing.submit(matter.close, bounded=False)  # Behind any upload, for which no question should wait.

        self.deleting.submit(close, bounded=False, urgent=True)

    def submit(
        self,
        queue: WorkQueue,
        matter: Matter,
        work: Callable[[Library], Result],
        listener: Progress | None = None,
        bounded: bool = True,
        urgent: bool = False,
        interruptible: bool = False,
    ) -> Work[Result]:
        def run() -> Result:
            if queue is self.reading and not self.models.settings.server:
                self.models.read_for(matter.name)
            with self.progress.to(listener), calling_as(replace(current_caller(), owner=matter.name)):
                return work(matter.library(queue.name))

        submitted = queue.submit(run, bounded, urgent, interruptible)
        submitted.owner = matter
        return submitted

    def without_paths(self, message: str) -> str:
        """Callers must not learn this machine's paths."""
        return message.replace(f"{self.folder}/", "").replace(str(self.folder), "the library")

    def delete(self, matter: Matter, document: str, force: bool, listener: Progress) -> Work[int]:
        """A question that is reading it starts again without it. The slow queues forget it in their own turn."""

        def remove(library: Library) -> int:
            decisions = library.remove(document, force=force)
            slow = self.indexing, self.exporting
            matter.forget(but=[queue.name for queue in slow])
            for queue in slow:
                self.submit(queue, matter, Library.forget, bounded=False)
            return decisions

        return self.submit(self.deleting, matter, remove, listener, urgent=True)

    def _load_all(self) -> None:
        self._loading = self.reading.submit(self._load_readers, False)

    def _load_readers(self) -> None:
        self._load("embedder", "reranker", "reader")
        if not self.models.has_capable_reader:
            self._load("checker")

    def _load(self, *roles: str) -> None:
        with self.progress.to(_Downloads()):
            for role in roles:
                getattr(self.models, role)
