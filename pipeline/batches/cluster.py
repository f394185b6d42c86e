"""Spread work over a Ray cluster. Workers are sent all that they need, and only the caller writes."""

import logging
import os
import time
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

from pincite.pipeline.core.answer import Answer
from pincite.pipeline.engine import Engine
from pincite.pipeline.engine.tasks import Answers, JobOptions, Task
from pincite.pipeline.errors import PinciteError
from pincite.pipeline.models import Models
from pincite.pipeline.settings import PROFILES, Settings
from pincite.pipeline.storage.preparation import PendingFile, Prepared
from pincite.pipeline.storage.store import Store

_ATTEMPTS = 3  # A row or file that crashes this many workers is taken to be the cause, and fails.
_TIMEOUT_SECONDS = 600  # Seconds without a worker.
_DIED = f"{_ATTEMPTS} workers died while processing it, perhaps for lack of memory"
Other = TypeVar("Other")


class Worker:
    """Lives as long as the job, so its models are loaded once."""

    def __init__(
        self, settings: Settings, effective_length: int | None, library: tuple[bytes, JobOptions] | None
    ) -> None:
        self._models = Models(settings)
        self._models.measured_length = effective_length  # The caller's saved one, not this node's.
        if library:
            self._engine = Engine(Store.from_snapshot(library[0]), self._models)
            self._options = library[1]

    def ready(self) -> Iterator[None]:
        yield from ()

    def prepare(self, pending: PendingFile) -> Iterator[Prepared | PinciteError]:
        yield pending.prepare(self._models)

    def answer(self, task: Task, in_order: bool) -> Answers:
        engine = self._engine
        yield from engine.work(task, self._options) if in_order else engine.work_through([task], self._options)


@dataclass
class _WorkItem:
    """`deaths` counts the workers lost on it since it last gave a result.

    Once it `has_crashed` one, its rows go one by one, so that the first of them is the one to blame.
    """

    payload: Any
    deaths: int = 0
    has_crashed: bool = False
    result: Any = None

    @property
    def arguments(self) -> tuple[Any, ...]:
        return (self.payload, self.has_crashed) if isinstance(self.payload, Task) else (self.payload,)


class Cluster:
    def __init__(self, address: str, models: Models) -> None:
        if address.startswith("ray://"):
            raise PinciteError("--ray takes the head's HOST:PORT; Ray's client (ray://) cannot stream results")
        os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
        try:
            import ray
        except ImportError:
            raise PinciteError('--ray needs Ray: install Pincite with its extra, as pip install ".[ray]"') from None
        self._ray: Any = ray
        self._progress, self._owned = models.progress, not ray.is_initialized()
        profile = next(name for name, each in PROFILES.items() if each is models.profile)
        self._settings = models.settings.model_copy(update={"profile": profile})  # Every node runs the same models.
        self._length, self._actors = models.effective_length, list[Any]()
        self._library: Any = None
        try:
            if self._owned:
                ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
        except Exception as error:  # Ray raises many kinds for an address where nothing answers.
            raise PinciteError(f"no Ray cluster answers at {address}: {str(error).partition(chr(10))[0]}") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for actor in self._actors:
            self._ray.kill(actor)
        if self._owned:
            self._ray.shutdown()

    def prepare(
        self, pending_files: Iterator[PendingFile | Other]
    ) -> Iterator[tuple[PendingFile | Other, Prepared | PinciteError | None]]:
        """In order, so that the library is the same as one built on a single machine."""
        waiting: deque[_WorkItem] = deque()

        def items() -> Iterator[_WorkItem]:
            for pending in pending_files:
                waiting.append(_WorkItem(pending))
                if isinstance(pending, PendingFile):
                    yield waiting[-1]

        for item, result in self._spread("prepare", items()):
            item.result = result or PinciteError(_DIED)
            while waiting and (waiting[0].result or not isinstance(waiting[0].payload, PendingFile)):
                yield waiting[0].payload, waiting.popleft().result
        yield from ((item.payload, item.result) for item in waiting)

    def answer(self, tasks: Iterable[Task], options: JobOptions, snapshot: bytes) -> Answers:
        """As they are finished. What a dead worker had left goes to another."""
        self._library = self._ray.put((snapshot, options))
        for item, result in self._spread("answer", map(_WorkItem, tasks)):
            first, row = item.payload.rows[0]
            position, answer = result or (first, Answer(id=row.id, question=row.question, reason=_DIED))
            rest = tuple(each for each in item.payload.rows if each[0] != position)
            item.payload, item.deaths = replace(item.payload, rows=rest), 0
            yield position, answer

    def _spread(self, method: str, items: Iterator[_WorkItem]) -> Iterator[tuple[_WorkItem, Any]]:
        """Each result of each item, or None where it has crashed too many workers."""
        ray, again = self._ray, deque[_WorkItem]()
        running: dict[Any, tuple[Any, _WorkItem | None]] = {}  # By stream of results. No item: still starting.
        upcoming, failed_starts, last_alive = next(items, None), 0, time.monotonic()
        count, share = self._shares() if upcoming else (0, {})
        settings = self._settings
        if settings.server and count and self._library is not None:  # The workers share the limit on the server.
            count = min(count, settings.server_concurrency)
            settings = settings.model_copy(update={"server_concurrency": settings.server_concurrency // count})
        idle = list[Any]()
        while upcoming or again or any(item for _, item in running.values()):
            while len(running) + len(idle) < count:
                self._actors.append(ray.remote(Worker).options(**share).remote(settings, self._length, self._library))
                running[self._actors[-1].ready.remote()] = self._actors[-1], None
            while idle and (item := again.popleft() if again else upcoming):
                upcoming = next(items, None) if item is upcoming else upcoming
                actor = idle.pop()
                running[getattr(actor, method).remote(*item.arguments)] = actor, item
            if any(item for _, item in running.values()):
                last_alive = time.monotonic()
            elif time.monotonic() - last_alive > _TIMEOUT_SECONDS:
                raise PinciteError(f"the cluster had no free worker for {_TIMEOUT_SECONDS} seconds")
            for stream in ray.wait(list(running), timeout=5)[0]:
                actor, item = running[stream]
                try:
                    result = ray.get(next(stream))
                except StopIteration:
                    idle.append(running.pop(stream)[0])
                except ray.exceptions.RayTaskError as error:
                    raise error.cause if isinstance(error.cause, PinciteError) else error from None
                except ray.exceptions.RayError as error:
                    ray.kill(running.pop(stream)[0])
                    failed_starts = 0 if item else failed_starts + 1
                    if failed_starts > _ATTEMPTS * count:
                        cause = str(error).strip().rpartition("\n")[2]
                        raise PinciteError(f"workers do not start; does each node have Pincite? ({cause})") from None
                    if item:
                        yield from self._after_a_crash(item, again)
                else:
                    if item:
                        yield item, result

    def _after_a_crash(self, item: _WorkItem, again: deque[_WorkItem]) -> Iterator[tuple[_WorkItem, None]]:
        self._progress.note("A worker died. What it had not finished goes to another.")
        item.deaths, item.has_crashed = item.deaths + 1, True
        if item.deaths >= _ATTEMPTS:
            yield item, None
        unfinished = bool(item.payload.rows) if isinstance(item.payload, Task) else not item.result
        if unfinished:
            again.append(item)

    def _shares(self) -> tuple[int, dict[str, object]]:
        """One worker for each GPU; without any, one for each node."""
        nodes = [node["Resources"] for node in self._ray.nodes() if node["Alive"] and node["Resources"].get("CPU")]
        if not nodes:
            raise PinciteError("the cluster has no node with a CPU to spare")
        if self._settings.device != "cpu" and (with_gpus := [node for node in nodes if node.get("GPU")]):
            cpus = min(node["CPU"] // node["GPU"] for node in with_gpus)
            return int(sum(node["GPU"] for node in with_gpus)), {"num_cpus": cpus, "num_gpus": 1}
        return len(nodes), {"num_cpus": min(node["CPU"] for node in nodes), "scheduling_strategy": "SPREAD"}
