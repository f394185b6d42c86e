"""What the service keeps and runs, apart from HTTP: matters, keys, queues and jobs."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import TypeVar

from pincite.pipeline import Library, Models, PinciteError, Progress
from pincite.service.office.keys import Keys
from pincite.service.office.lanes import Lane, Relay
from pincite.service.office.matters import DEFAULT, Matter, Missing, matter_folder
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
        self.matter(DEFAULT, create=True)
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

    def matter_names(self) -> list[str]:
        return [DEFAULT, *sorted(path.name for path in (self.folder / "matters").glob("*") if path.is_dir())]

    def matter(self, name: str, create: bool = False) -> Matter:
        with self._opening:
            if name not in self._matters:
                if not create and name not in self.matter_names():
                    raise Missing("there is no such matter")
                self._matters[name] = Matter(name, matter_folder(self.folder, name), self.models)
            return self._matters[name]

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

    def delete(self, matter: Matter, document: str, listener: Progress) -> Future[None]:
        """Between two questions, so that none is reading it. The slow lanes forget it in their own turn."""

        def remove(library: Library) -> None:
            library.remove(document)
            slow = self.indexing, self.exporting
            matter.forget(but=[lane.name for lane in slow])
            for lane in slow:
                self.submit(lane, matter, Library.forget, bounded=False)

        return self.submit(self.reading, matter, remove, listener, urgent=True)

    def _load_all(self) -> None:
        self._loading = self.reading.submit(lambda: self._load("embedder", "reranker", "checker", "reader"), False)

    def _load(self, *roles: str) -> None:
        with self.relay.to(_Downloads()):
            for role in roles:
                getattr(self.models, role)
