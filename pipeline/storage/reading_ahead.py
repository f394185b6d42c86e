"""Extract long PDFs in other processes while this one embeds and stores those before them."""

import gc
from collections import deque
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Future
from typing import TypeVar

import loky

from pincite.pipeline.documents.formats.extraction import MAX_BYTES, Extraction
from pincite.pipeline.errors import UnreadableFile
from pincite.pipeline.models import Models
from pincite.pipeline.storage.preparation import PendingFile, Prepared

Other = TypeVar("Other")

_LONG = 300_000  # Bytes. A smaller PDF is read sooner than a process starts.
_IDLE = 60  # Seconds after which a worker ends, so that none outlives a killed program.
_MOST_WORKERS = 8  # More would only wait for the embedding and storing.


def prepare_in_order(
    steps: Iterator[PendingFile | Other], models: Models
) -> Iterator[tuple[PendingFile | Other, Prepared | UnreadableFile | None]]:
    """Each step with its prepared file, if it is one. No process is started for fewer than two long PDFs."""
    workers, languages = min(loky.cpu_count(), _MOST_WORKERS), models.settings.ocr_languages
    waiting: deque[PendingFile | Other] = deque()
    started: dict[int, Future[Extraction | UnreadableFile]] = {}
    pool = None
    try:
        while _refill(waiting, steps, workers):
            long = [step for step in waiting if isinstance(step, PendingFile) and _is_long(step)]
            step, extraction = waiting.popleft(), None
            if workers > 1 and (pool or len(long) > 1):
                pool = pool or _pool(workers)
                try:
                    started |= {id(it): pool.submit(it.extract, languages) for it in long if id(it) not in started}
                    extraction = started[id(step)].result() if id(step) in started else None
                    started.pop(id(step), None)
                except BrokenExecutor:  # A worker was killed, as for memory. The rest are read here, one at a time.
                    pool, workers = None, 1
            yield step, step.prepare(models, extraction) if isinstance(step, PendingFile) else None
    finally:
        if pool:
            pool.shutdown(kill_workers=bool(started))


def _refill(waiting: deque[PendingFile | Other], steps: Iterator[PendingFile | Other], workers: int) -> bool:
    """Whether any step is left. Later files are opened early only behind a long one."""
    while not waiting or (workers > 1 and _has_room(waiting, workers)):
        if (step := next(steps, None)) is None:
            break
        waiting.append(step)
    return bool(waiting)


def _has_room(waiting: deque[PendingFile | Other], workers: int) -> bool:
    files = [step for step in waiting if isinstance(step, PendingFile)]
    long = sum(map(_is_long, files))
    return 0 < long <= workers and len(waiting) < 8 * workers and sum(len(file.data) for file in files) < MAX_BYTES


def _is_long(file: PendingFile) -> bool:
    return file.origin.format in ("pdf", "image") and len(file.data) >= _LONG


def _pool(workers: int) -> loky.ProcessPoolExecutor:
    """Unlike the standard library's, its processes do not run the user's script again."""
    cores = str(max(loky.cpu_count() // workers, 2))  # Each worker's share, for its Tesseracts.
    # A report's words are a million objects with no cycles among them, which the collector would go through often.
    return loky.ProcessPoolExecutor(
        workers, timeout=_IDLE, initializer=gc.set_threshold, initargs=(200_000,), env={"LOKY_MAX_CPU_COUNT": cores}
    )
