"""Pincite's own share of the work with a model server: how busy it keeps the slots, and the CPU that it takes."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

import httpx
import psutil

from pincite.evals.bench.adding import texts_of, write_copies
from pincite.evals.bench.line import Line, Setup, in_a_new_process, peak_memory, seconds
from pincite.evals.bench.stand_in import SLOTS, StandIn, standing_in
from pincite.evals.own_service import MATTER, PINCITE, own_service
from pincite.pipeline import Library, Models, Playbook, Settings
from pincite.pipeline.settings import SETTINGS_FILE

_REPLY_SECONDS = 5
_ACROSS = "Which of these contracts renew automatically?"


@dataclass(frozen=True)
class _Room:
    """A folder with a library, and the settings that name the stand-in."""

    folder: Path
    server: StandIn
    settings: Settings

    @property
    def library(self) -> Path:
        return self.folder / "library"

    def open(self) -> Library:
        return Library(self.library, models=Models(self.settings))

    def fill(self, texts: Sequence[str], count: int) -> list[str]:
        """With documents added to those that it has, up to that count."""
        write_copies(texts, count, self.folder / "files")
        with self.open() as library:
            library.add(self.folder / "files")
            return [record.name for record in library.list()]


@contextmanager
def _room(setup: Setup, reply_seconds: float) -> Iterator[_Room]:
    with tempfile.TemporaryDirectory() as folder, standing_in(reply_seconds) as server:
        retrieval = setup.models.settings.model_dump(include={"profile", "device", "embedder", "reranker"})
        given = {"server": server.url, "server_concurrency": SLOTS, **retrieval}
        Path(folder, SETTINGS_FILE).write_text("".join(f"{k} = {json.dumps(v)}\n" for k, v in given.items() if v))
        yield _Room(Path(folder), server, Settings(**given))


def _questions(names: Sequence[str], each: int) -> list[dict[str, str]]:
    """Those of the `commercial` playbook."""
    items = Playbook.load("commercial").items
    pairs = ((name, items[(n * each + k) % len(items)]) for n, name in enumerate(names) for k in range(each))
    return [{"id": f"{name} {item.title}", "question": item.question, "document": name} for name, item in pairs]


def measure_cpu(setup: Setup) -> Iterator[Line]:
    contract = sorted(texts := texts_of(setup), key=len)[len(texts) // 2]
    with _room(setup, 0) as room:
        (name,) = room.fill([contract], 1)
        questions = [row["question"] for row in _questions([name], setup.questions or 20)]
        for which, question in zip(("its first question", "a later one"), questions, strict=False):
            before = _cpu_seconds()
            command = [*PINCITE, "ask", question, "--library", "library"]
            subprocess.run(command, cwd=room.folder, check=True, capture_output=True)
            yield Line(f"a served ask in a new process, {which}", "CPU s", _cpu_seconds() - before)
        warm = in_a_new_process(_warm_questions, room.library, room.settings, questions)
    yield Line(f"a warm question on a contract of {len(contract):,} characters, median", "CPU s", median(warm))


def _warm_questions(folder: Path, settings: Settings, questions: Sequence[str]) -> list[float]:
    with Library(folder, models=Models(settings)) as library:
        library.ask(_ACROSS)
        return [_timed(partial(library.ask, question))[1] for question in questions]


def measure_slots(setup: Setup) -> Iterator[Line]:
    with _room(setup, _REPLY_SECONDS / setup.shrink) as room:
        names = room.fill(texts_of(setup), max(100 // setup.shrink, 1))
        rows = _questions(names[: max(32 // setup.shrink, 1)], setup.questions or 12)
        (questions := room.folder / "questions.jsonl").write_text("\n".join(map(json.dumps, rows)))
        shutil.copytree(room.library, served := room.folder / "served")
        with room.open() as library:
            output = room.folder / "answers.jsonl"
            yield from _busy(f"batch, {len(rows):,} questions", room, partial(library.batch, questions, output))
            yield from _busy(f"review, {len(names):,} contracts", room, partial(library.review, "commercial"))
        with own_service(served, cwd=room.folder) as (client, process):
            while client.get("/ready").is_error:
                time.sleep(0.1)
            busy = partial(_busy, room=room, process=psutil.Process(process.pid))
            yield from busy("the batch as a job", work=partial(_job, client, kind="batch", questions=rows))
            yield from busy("the review as a job", work=partial(_job, client, kind="review", playbook="commercial"))
            refused = list[None]()
            yield from busy(f"/ask from {SLOTS} clients", work=partial(_ask_together, client, rows, refused))
            yield Line("questions that were not refused", "of 1", 1 - len(refused) / len(rows))


def _busy(what: str, room: _Room, work: Callable[[], object], process: psutil.Process | None = None) -> Iterator[Line]:
    """A share is lower on a machine that is busy otherwise. The CPU time shows how much of that is Pincite's."""
    took, cpu = _timed(work, process)
    least = room.server.least_seconds()
    yield Line(f"{what}: slots busy", "of 1", least / took)
    yield Line("its local work", "CPU s", cpu, least, "its requests' time over the slots")


def _job(client: httpx.Client, **request: object) -> None:
    job = client.post(f"{MATTER}/jobs", json=request).raise_for_status().json()
    while job["state"] in ("queued", "running"):
        time.sleep(0.25)
        job = client.get(f"{MATTER}/jobs/{job['id']}").json()


def _ask_together(client: httpx.Client, rows: Sequence[dict[str, str]], refused: list[None]) -> None:
    def ask(row: dict[str, str]) -> None:
        reply = client.post(f"{MATTER}/ask", json={"question": row["question"], "documents": [row["document"]]})
        refused.extend([None] if reply.is_error else [])

    with ThreadPoolExecutor(SLOTS) as pool:
        list(pool.map(ask, rows))


def measure_across(setup: Setup) -> Iterator[Line]:
    texts, times = texts_of(setup), list[float]()
    few, many = (max(count // setup.shrink, 4) for count in (200, 1_000))
    with _room(setup, _REPLY_SECONDS / setup.shrink) as room:
        for year, count in enumerate((few, many), 2030):  # For another day, so that no reading is used again.
            room.fill(texts, count)
            took, cpu, peak = in_a_new_process(_across, room.library, room.settings, f"{year}-01-01")
            least = room.server.least_seconds()
            yield Line(f"a question across {count:,} contracts", "s", took, least, "its requests' time over the slots")
            yield Line("its local work", "CPU s", cpu)
            yield Line("its peak memory", "GiB", peak)
            times.append(took)
    yield Line(f"across {many:,} contracts", "s", times[1], times[0], f"{few:,}")


def _across(folder: Path, settings: Settings, day: str) -> tuple[float, float, float]:
    with Library(folder, models=Models(settings)) as library, peak_memory() as peak:
        took, cpu = _timed(partial(library.ask, _ACROSS, as_of=day))
    return took, cpu, peak[0]


def _timed(work: Callable[[], object], process: psutil.Process | None = None) -> tuple[float, float]:
    """The seconds that it takes, and the CPU seconds of that process, or of this one."""
    clock: Callable[[], float] = (lambda: sum(process.cpu_times()[:2])) if process else time.process_time
    before = clock()
    return seconds(work), clock() - before


def _cpu_seconds() -> float:
    """Of the processes that this one has started, and that have ended."""
    return os.times().children_user + os.times().children_system
