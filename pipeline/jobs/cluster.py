"""Spread work over a Ray cluster. Workers are sent all that they need, and only the caller writes."""

import logging
import os
import time
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

from pincite.pipeline.answer import Answer
from pincite.pipeline.errors import PinciteError
from pincite.pipeline.jobs.work import Answers, Desk, Manner, Task
from pincite.pipeline.models import Models
from pincite.pipeline.preparation import Intake, Prepared
from pincite.pipeline.settings import PROFILES, Settings
from pincite.pipeline.store import Store

_ATTEMPTS = 3  # A row or file that crashes this many workers is taken to be the cause, and fails.
_PATIENCE = 600  # Seconds without a worker.
_DIED = f"{_ATTEMPTS} workers died while processing it, perhaps for lack of memory"
Other = TypeVar("Other")


class Worker:
    """Lives as long as the job, so its models are loaded once."""

    def __init__(self, settings: Settings, effective_length: int | None, library: tuple[bytes, Manner] | None) -> None:
        self._models = Models(settings)
        self._models.measured_length = effective_length  # The caller's saved one, not this node's.
        if library:
            self._desk, self._manner = Desk(Store.from_snapshot(library[0]), self._models), library[1]

    def ready(self) -> Iterator[None]:
        yield from ()

    def prepare(self, intake: Intake) -> Iterator[Prepared | PinciteError]:
        yield intake.prepare(self._models)

    def answer(self, task: Task) -> Answers:
        yield from self._desk.work(task, self._manner)


@dataclass
class _Errand:
    """`deaths` counts the workers lost on it since it last gave a result."""

    payload: Any
    deaths: int = 0
    result: Any = None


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
        self, intakes: Iterator[Intake | Other]
    ) -> Iterator[tuple[Intake | Other, Prepared | PinciteError | None]]:
        """In order, so that the library is the same as one built on a single machine."""
        waiting: deque[_Errand] = deque()

        def errands() -> Iterator[_Errand]:
            for intake in intakes:
                waiting.append(_Errand(intake))
                if isinstance(intake, Intake):
                    yield waiting[-1]

        for errand, result in self._spread("prepare", errands()):
            errand.result = result or PinciteError(_DIED)
            while waiting and (waiting[0].result or not isinstance(waiting[0].payload, Intake)):
                yield waiting[0].payload, waiting.popleft().result
        yield from ((errand.payload, errand.result) for errand in waiting)

    def answer(self, tasks: Iterable[Task], manner: Manner, snapshot: bytes) -> Answers:
        """As they are finished. What a dead worker had left goes to another."""
        self._library = self._ray.put((snapshot, manner))
        for errand, result in self._spread("answer", map(_Errand, tasks)):
            (position, row), *rest = errand.payload.rows
            errand.payload, errand.deaths = replace(errand.payload, rows=tuple(rest)), 0
            yield result or (position, Answer(id=row.id, question=row.question, reason=_DIED))

    def _spread(self, method: str, errands: Iterator[_Errand]) -> Iterator[tuple[_Errand, Any]]:
        """Each result of each errand, or None where it has crashed too many workers."""
        ray, again = self._ray, deque[_Errand]()
        running: dict[Any, tuple[Any, _Errand | None]] = {}  # By stream of results. No errand: still starting.
        upcoming, stillborn, last_alive = next(errands, None), 0, time.monotonic()
        count, share = self._shares() if upcoming else (0, {})
        idle = list[Any]()
        while upcoming or again or any(errand for _, errand in running.values()):
            while len(running) + len(idle) < count:
                self._actors.append(
                    ray.remote(Worker).options(**share).remote(self._settings, self._length, self._library)
                )
                running[self._actors[-1].ready.remote()] = self._actors[-1], None
            while idle and (errand := again.popleft() if again else upcoming):
                upcoming = next(errands, None) if errand is upcoming else upcoming
                actor = idle.pop()
                running[getattr(actor, method).remote(errand.payload)] = actor, errand
            if any(errand for _, errand in running.values()):
                last_alive = time.monotonic()
            elif time.monotonic() - last_alive > _PATIENCE:
                raise PinciteError(f"the cluster had no free worker for {_PATIENCE} seconds")
            for stream in ray.wait(list(running), timeout=5)[0]:
                actor, errand = running[stream]
                try:
                    result = ray.get(next(stream))
                except StopIteration:
                    idle.append(running.pop(stream)[0])
                except ray.exceptions.RayTaskError as error:
                    raise error.cause if isinstance(error.cause, PinciteError) else error from None
                except ray.exceptions.RayError as error:
                    ray.kill(running.pop(stream)[0])
                    stillborn = 0 if errand else stillborn + 1
                    if stillborn > _ATTEMPTS * count:
                        cause = str(error).strip().rpartition("\n")[2]
                        raise PinciteError(f"workers do not start; does each node have Pincite? ({cause})") from None
                    if errand:
                        yield from self._after_a_death(errand, again)
                else:
                    if errand:
                        yield errand, result

    def _after_a_death(self, errand: _Errand, again: deque[_Errand]) -> Iterator[tuple[_Errand, None]]:
        self._progress.note("A worker died. What it had not finished goes to another.")
        errand.deaths += 1
        if errand.deaths >= _ATTEMPTS:
            yield errand, None
        unfinished = bool(errand.payload.rows) if isinstance(errand.payload, Task) else not errand.result
        if unfinished:
            again.append(errand)

    def _shares(self) -> tuple[int, dict[str, object]]:
        """One worker for each GPU; without any, one for each node."""
        nodes = [node["Resources"] for node in self._ray.nodes() if node["Alive"] and node["Resources"].get("CPU")]
        if not nodes:
            raise PinciteError("the cluster has no node with a CPU to spare")
        if self._settings.device != "cpu" and (with_gpus := [node for node in nodes if node.get("GPU")]):
            cpus = min(node["CPU"] // node["GPU"] for node in with_gpus)
            return int(sum(node["GPU"] for node in with_gpus)), {"num_cpus": cpus, "num_gpus": 1}
        return len(nodes), {"num_cpus": min(node["CPU"] for node in nodes), "scheduling_strategy": "SPREAD"}
