"""What the service keeps and runs, apart from HTTP: matters, keys, queues and jobs."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import TypeVar

from pincite.pipeline import Library, Models, PinciteError, Progress
from pincite.service.office.keys import Grant, Keys
from pincite.service.office.lanes import Lane, Relay
from pincite.service.office.matters import DEFAULT, Matter, Missing, matter_folder
from pincite.service.office.register import Register
from pincite.service.office.registry import Registry

Result = TypeVar("Result")
_log = logging.getLogger("pincite")


class _Downloads(Progress):
    def note(self, message: str) -> None:
        _log.info(message)


class Office:
    """Questions, uploads, searches, page pictures and exports each have a lane, so that none waits for the others."""

    def __init__(self, folder: Path, models: Models, queue: int = 8) -> None:
        self.folder, self.models, self.registry = folder.resolve(), models, Registry(folder)
        self.keys, self.relay = Keys(self.registry), Relay()
        self.register = Register(self.folder, self.registry)
        models.progress = self.relay
        models.forget()
        self.reading, self.indexing, self.searching = (
            Lane("read", queue),
            Lane("index", queue),
            Lane("search", 8 * queue),
        )
        self.drawing, self.exporting = Lane("draw", 8 * queue), Lane("export", queue)
        self.lanes = self.reading, self.indexing, self.searching, self.drawing, self.exporting
        self._matters, self._opening = dict[str, Matter](), threading.Lock()
        self.matter(DEFAULT)
        self.register.names()  # What is left of matters that were deleted meanwhile goes now.
        self._loading: Future[None] = Future()

    def start(self) -> None:
        """Load the models in the background, the small ones first. Work waits in its lane meanwhile."""
        small = self.indexing.submit(lambda: self._load("embedder", "reranker"), bounded=False)
        self.searching.submit(small.exception, bounded=False)
        self.reading.submit(small.exception, bounded=False)
        self._load_all()

    def close(self) -> None:
        for lane in self.lanes:
            lane.close()

    def unready(self) -> str | None:
        """Why questions cannot be answered yet. After a failure, asking starts another try."""
        if not self._loading.done():
            return "the models are loading"
        if error := self._loading.exception():
            _log.error("%s", error if isinstance(error, PinciteError) else type(error).__name__)
            self._load_all()
            return "the models failed to load, and the service's log says why"
        return None

    def grant_for(self, key: str) -> Grant | None:
        """Without the matters that have gone since the key was made, even if others now have their names."""
        grant = self.keys.grant_for(key)
        for name in grant.matters if grant else ():
            self.register.identity(name)
        return self.keys.grant_for(key)

    def matter_names(self) -> list[str]:
        return self.register.names()

    def matter(self, name: str, create: bool = False) -> Matter:
        """Another process may have removed it, or someone deleted its folder, since it was opened."""
        with self._opening:
            if create:
                self.register.add(name)
            identity = self.register.identity(name)
            if name in self._matters and self._matters[name].identity != identity:
                self._close(name)
            if not identity:
                raise Missing("there is no such matter")
            if name not in self._matters:
                self._matters[name] = Matter(name, identity, matter_folder(self.folder, name), self.models)
            return self._matters[name]

    def remove_matter(self, name: str, force: bool) -> Future[int]:
        """Between two questions, so that none is reading it. The result counts the decisions that were deleted."""

        def remove() -> int:
            with self._opening:
                decisions = self.register.remove(name, force)
                if name in self._matters:
                    self._close(name)
            return decisions

        return self.reading.submit(remove, urgent=True)

    def _close(self, name: str) -> None:
        matter = self._matters.pop(name)
        matter.removed = True

        def close() -> None:
            self.models.forget()
            self.indexing.submit(matter.close, bounded=False)  # Behind any upload, for which no question should wait.

        self.reading.submit(close, bounded=False, urgent=True)

    def submit(
        self,
        lane: Lane,
        matter: Matter,
        work: Callable[[Library], Result],
        listener: Progress | None = None,
        bounded: bool = True,
        urgent: bool = False,
    ) -> Future[Result]:
        def run() -> Result:
            if lane is self.reading:
                self.models.read_for(matter.name)
            with self.relay.to(listener):
                return work(matter.library(lane.name))

        return lane.submit(run, bounded, urgent)

    def without_paths(self, message: str) -> str:
        """A caller has no business with where things lie on this machine."""
        return message.replace(f"{self.folder}/", "").replace(str(self.folder), "the library")

    def delete(self, matter: Matter, document: str, force: bool, listener: Progress) -> Future[int]:
        """Between two questions, so that none is reading it. The slow lanes forget it in their own turn."""

        def remove(library: Library) -> int:
            decisions = library.remove(document, force=force)
            slow = self.indexing, self.exporting
            matter.forget(but=[lane.name for lane in slow])
            for lane in slow:
                self.submit(lane, matter, Library.forget, bounded=False)
            return decisions

        return self.submit(self.reading, matter, remove, listener, urgent=True)

    def _load_all(self) -> None:
        self._loading = self.reading.submit(lambda: self._load("embedder", "reranker", "checker", "reader"), False)

    def _load(self, *roles: str) -> None:
        with self.relay.to(_Downloads()):
            for role in roles:
                getattr(self.models, role)
