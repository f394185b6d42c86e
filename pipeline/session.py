"""An open library: its store, indexer and engine, and the lock that threads share. Every job runs on one."""

import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path

from pincite.pipeline.answering.answerer import Answerer
from pincite.pipeline.answering.reviewed import ReviewedColumns
from pincite.pipeline.batches.batch import Batch, run_batch
from pincite.pipeline.batches.cluster import Cluster
from pincite.pipeline.batches.journal import Journal
from pincite.pipeline.core.answer import Answer, Mode
from pincite.pipeline.core.question import Question
from pincite.pipeline.documents.document import Document
from pincite.pipeline.engine import Engine
from pincite.pipeline.engine.tasks import Answers, JobOptions, Row, Task
from pincite.pipeline.errors import LibraryError, UnreadableFile
from pincite.pipeline.files import Outputs
from pincite.pipeline.models import Models
from pincite.pipeline.settings import SETTINGS_FILE
from pincite.pipeline.storage.clusters import update_clusters
from pincite.pipeline.storage.indexer import Added, Indexer, find_files, require_all_added
from pincite.pipeline.storage.records import Record
from pincite.pipeline.storage.scopes import as_list, named, scope_of, scope_of_row
from pincite.pipeline.storage.store import Store

_TRIES = 3


class Session:
    """With no folder, the library lives in memory."""

    def __init__(self, folder: Path | None, models: Models) -> None:
        self.models = models
        self.store = Store(folder)
        self.indexer = Indexer(self.store, models)
        self.engine = Engine(self.store, models)
        self.lock = threading.RLock()

    def close(self) -> None:
        with self.lock:
            self.store.close()

    @contextmanager
    def transaction(self, write: bool = False) -> Iterator[None]:
        """One consistent state of the library, with any outdated documents indexed again first."""
        with self.lock:
            self.indexer.refresh()
            with suppress(LibraryError):  # On a full disk, what the index lacks is still searched exactly.
                update_clusters(self.store, self.models.progress)
            with self.store.transaction(write):
                yield

    def scope(self, documents: Iterable[str] = (), folder: str | None = None, tags: Iterable[str] = ()) -> list[Record]:
        self.indexer.require_same_embedder()
        return scope_of(self.store, documents, folder, tags)

    @contextmanager
    def answerer(
        self, mode: Mode, scope: Callable[[], list[Record]], reviewed: ReviewedColumns | None = None
    ) -> Iterator[Answerer]:
        """No transaction stays open while the reader works, so that others can write, and removals take effect."""
        with self._reader_turn:
            with self.transaction():
                answerer = self.engine.answerer(scope(), JobOptions(mode).mode, reviewed)
            yield answerer

    def ask(
        self, question: Question, mode: Mode, scope: Callable[[], list[Record]], reviewed: ReviewedColumns
    ) -> Answer:
        """It starts again if a document that it drew on is removed or replaced meanwhile."""
        for _ in range(_TRIES):
            with self.answerer(mode, scope, reviewed) as answerer:
                try:
                    answer = self.engine.with_revisions(answerer.answer(question))
                except Exception:
                    if not self.store.gone(answerer.scope.records):
                        raise
                else:
                    if not self.store.gone(answerer.scope.named(answer.documents)):
                        return answer
        raise LibraryError("the documents kept changing while they were read; ask again")

    @property
    def _reader_turn(self) -> AbstractContextManager[object]:
        """A reader in this process takes one question at a time."""
        return nullcontext() if self.models.settings.server else self.lock

    def document(self, name: str) -> Document:
        with self.transaction():
            return self.store.document(named(self.store, name))

    def add(
        self,
        paths: Sequence[str | Path],
        replace: bool = False,
        password: str | None = None,
        tags: Iterable[str] = (),
        ray: str | None = None,
    ) -> list[Added]:
        files = find_files(paths)
        with self.lock, Cluster(ray, self.models) if ray else nullcontext() as cluster:
            added = [*self.indexer.add(files, replace, password, as_list(tags), cluster.prepare if cluster else None)]
            added += self.indexer.gone_from(paths, added)
            update_clusters(self.store, self.models.progress)
        if not added:
            raise UnreadableFile(f"there are no files in {', '.join(map(str, paths)) or 'the paths given'}")
        return added

    def adding_bytes(
        self, name: str, data: bytes, replace: bool, password: str | None, tags: Iterable[str]
    ) -> Iterator[Added]:
        with self.lock:
            yield from self.indexer.add([(name, data)], replace, password, as_list(tags))
            update_clusters(self.store, self.models.progress)

    def rebuild(self) -> int:
        with self.lock:
            count = self.indexer.rebuild()
            update_clusters(self.store, self.models.progress)
        return count

    def forget(self, wait: float = 0) -> bool:
        with self.lock:
            self.store.document.cache_clear()
            self.store.records()
            self.engine = Engine(self.store, self.models)
            return self.store.empty_log(wait)

    @contextmanager
    def or_temporary(
        self, paths: Sequence[str | Path], password: str | None, ray: str | None = None
    ) -> Iterator["Session"]:
        """This session; or, given paths, a temporary one that holds just those files."""
        if not paths:
            yield self
            return
        with self._reader_turn, closing(Session(None, self.models)) as temporary:
            require_all_added(temporary.add(paths, password=password, ray=ray))
            yield temporary

    def work(self, tasks: Iterator[Task], options: JobOptions, ray: str | None = None) -> Answers:
        """Answer the tasks on a Ray cluster, through the model server, or here."""
        if ray:
            with Cluster(ray, self.models) as cluster, self.lock:
                yield from cluster.answer(tasks, options, self.store.snapshot())
        elif self.models.settings.server:
            yield from self.engine.work_through(tasks, options)
        else:
            for task in tasks:
                with self.lock:
                    yield from self.engine.work(task, options)

    def batch(
        self, rows: Sequence[Row | Answer], options: JobOptions, journal: Journal, ray: str | None
    ) -> Counter[str]:
        with self.transaction():
            self.scope()  # What would fail every row fails now, before the output is touched.
            batch = Batch(rows, options, self.engine, partial(scope_of_row, self.store))
        return run_batch(batch, partial(self.work, ray=ray), journal, self.models.progress)

    def outputs(self, job: str, inputs: Iterable[Path] = (), replace: bool = False) -> Outputs:
        own = (
            self.store.folder.glob("*.sqlite3*") if self.store.folder else ()
        )  # As inputs, links to them are safe too.
        with self.lock:
            sources = [Path(record.origin.source) for record in self.store.records()]
        return Outputs(job, [*inputs, *own, *sources, Path(SETTINGS_FILE)], replace)
