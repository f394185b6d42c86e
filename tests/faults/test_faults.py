"""PINCITE_TEST_KILLS sets the number of kills in all. The suite makes a few."""

import json
import multiprocessing
import os
import shutil
import signal
import socket
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from random import Random

import httpx
import pytest

from pincite.pipeline import Playbook
from pincite.pipeline.storage import clusters
from tests.faults import victims

KILLS = int(os.environ.get("PINCITE_TEST_KILLS", 15)) // 5
BOOK = "items:\n- {title: Law, question: Which law governs it, examples: [Ohio law governs., Utah law applies., The laws of Iowa govern.]}\n"  # noqa: E501
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["pincite.service.api", "pincite.evals.grid", "faiss", "uvicorn"])


@pytest.fixture
def fresh(tmp_path, monkeypatch):
    """Gives a new copy of a library with documents, decisions and a playbook."""
    monkeypatch.setattr(clusters, "EXACT", 100)
    victims.add(first := tmp_path / "first", edition=0)
    (first / "book.yaml").write_text(BOOK)
    with victims.opened(first) as library:
        for name in victims.NAMES:
            library.decide(
                first / "book.yaml", name, "Law", "missed", by="Ann", passages=["governed by the laws of Ohio"]
            )

    def copy():
        shutil.rmtree(tmp_path / "copy", ignore_errors=True)
        return shutil.copytree(first, tmp_path / "copy")

    return copy


@contextmanager
def running(work, *arguments):
    heard, told = PROCESSES.Pipe(duplex=False)
    process = PROCESSES.Process(target=victims.run, args=(work, told, *arguments))
    process.start()
    try:
        assert heard.poll(120)
        yield process
    finally:
        process.kill()
        process.join()


def rows(folder):
    return [json.loads(line) for line in Path(folder, "out.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("work", [victims.add, victims.remove, victims.batch, victims.teach])
def test_killed_at_any_moment(fresh, work):
    with running(work, folder := fresh()) as process:
        started = time.perf_counter()
        process.join()
        whole = time.perf_counter() - started
        assert process.exitcode == 0
    expected, random, kills = rows(folder) if work is victims.batch else None, Random(work.__name__), 0
    while kills < KILLS:
        with running(work, folder := fresh()) as process:
            time.sleep(random.uniform(0, whole))
        assert process.exitcode in (0, -signal.SIGKILL)
        kills += process.exitcode != 0
        names = victims.check(folder)
        removed = len(victims.NAMES) - len(names) if work is victims.remove else 0
        assert names == victims.NAMES[removed:]
        assert Playbook.load(folder / "book.yaml").items
        if work is victims.batch:
            work(folder)
            assert rows(folder) == expected


@contextmanager
def served(folder):
    listener = socket.create_server(("127.0.0.1", 0))
    base = f"http://127.0.0.1:{listener.getsockname()[1]}/api/matters/default"
    with running(victims.serve, folder, listener) as process, httpx.Client(base_url=base, timeout=60) as client:
        listener.close()
        assert client.get("/documents").status_code == 401
        client.headers["Authorization"] = f"Bearer {Path(folder, 'library', 'admin.key').read_text()}"
        yield client, process


def test_a_killed_service_keeps_what_it_acknowledged_and_finishes_its_jobs(fresh):
    random = Random(0)
    for _ in range(KILLS):
        acknowledged = []
        with served(folder := fresh()) as (client, process), suppress(httpx.TransportError):
            client.put("/playbooks/book", json={"yaml": BOOK}).raise_for_status()
            job = client.post("/jobs", json={"kind": "review", "playbook": "book", "documents": victims.NAMES}).json()
            threading.Timer(random.uniform(0, 0.6), process.kill).start()
            for name in (f"new-{number}.txt" for number in range(2000)):
                client.post("/documents", files={"file": (name, victims.text_of(name))}).raise_for_status()
                acknowledged.append(name)
        assert set(victims.check(folder)) >= {*victims.NAMES, *acknowledged}
        with served(folder) as (client, _):
            while (state := client.get(f"/jobs/{job['id']}").json()["state"]) in ("queued", "running"):
                time.sleep(0.05)
            assert (state, client.get(f"/jobs/{job['id']}").json()["done"]) == ("done", 8)


@pytest.mark.parametrize(
    ("work", "most_bytes"),
    [(victims.add, 150_000), (victims.batch, 40_000), (victims.teach, 500), (victims.export, 100)],
)
def test_a_full_disk_is_a_clear_error_and_loses_nothing(fresh, work, most_bytes):
    with running(victims.on_a_full_disk, folder := fresh(), work, most_bytes) as process:
        process.join()
    assert (process.exitcode, victims.check(folder)) == (3, victims.NAMES)
    assert (folder / "book.yaml").read_text() == BOOK
    work(folder)


def test_two_writers_at_once_on_a_new_library(tmp_path, monkeypatch):
    monkeypatch.setattr(clusters, "EXACT", 100)
    with running(victims.add, tmp_path, 0) as one, running(victims.add, tmp_path, 1, victims.NAMES[::-1]) as other:
        one.join()
        other.join()
    assert (one.exitcode, other.exitcode, victims.check(tmp_path)) == (0, 0, victims.NAMES)
