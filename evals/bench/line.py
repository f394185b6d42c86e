"""What each part of the benchmark is given, and what it reports."""

import multiprocessing
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import psutil

from pincite.pipeline import Library, Models
from pincite.pipeline.teaching.labelled import Case, LabelledSet

Result = TypeVar("Result")


@dataclass(frozen=True)
class Line:
    """`beside` names what `theirs` measures."""

    measure: str
    unit: str
    ours: float
    theirs: float | None = None
    beside: str = ""

    @property
    def ratio(self) -> float | None:
        return self.ours / self.theirs if self.theirs else None


@dataclass(frozen=True)
class Setup:
    models: Models
    labelled: LabelledSet | None
    questions: int | None
    shrink: int

    @property
    def documents(self) -> dict[str, Path | str]:
        return self.labelled.documents if self.labelled else {}

    def cases(self, usual: int) -> list[Case]:
        """Spread evenly over the set."""
        cases = self.labelled.cases if self.labelled else []
        count = min(self.questions or usual, len(cases))
        return [cases[number * len(cases) // count] for number in range(count)]

    def add(self, library: Library, name: str) -> None:
        source = self.documents[name]
        library.add_bytes(name, source.read_bytes() if isinstance(source, Path) else source.encode())


def seconds(work: Callable[..., object], *arguments: Any, **options: Any) -> float:
    started = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - started


def in_a_new_process(work: Callable[..., Result], *arguments: Any) -> Result:
    """So that its memory is its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


@contextmanager
def peak_memory() -> Iterator[list[float]]:
    """The list's one entry becomes this process's greatest resident size meanwhile, in GiB."""
    peak, ended, process = [0.0], threading.Event(), psutil.Process()

    def watch() -> None:
        while not peak[0] or not ended.wait(0.05):
            peak[0] = max(peak[0], process.memory_info().rss / 2**30)

    (watcher := threading.Thread(target=watch)).start()
    try:
        yield peak
    finally:
        ended.set()
        watcher.join()
