"""The test on a real cluster runs under `make test-ray`, which gives it its own processes and network."""

import json
import os
import pickle
import sys
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from pincite.pipeline import Library, Progress
from pincite.readers.prefixes import Prefixes
from tests.samples import agreement

LAWS = ("Ohio", "Utah", "Iowa", "Maine", "Texas", "Idaho")


@pytest.fixture
def address(monkeypatch):
    """Two nodes, each a raylet of its own with one CPU."""
    if not os.environ.get("PINCITE_TEST_RAY"):
        pytest.skip("a real Ray cluster is started only by `make test-ray`")
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # On Linux too, this keeps Ray to loopback.
    from ray._private.node import Node
    from ray.cluster_utils import Cluster

    # Even with no dashboard and no statistics, that process asks the clouds' metadata addresses where it is running.
    monkeypatch.setattr(Node, "start_api_server", lambda *_, **__: None)
    cluster = Cluster()
    for _ in range(2):
        cluster.add_node(num_cpus=1, node_ip_address="127.0.0.1", object_store_memory=10**8, include_dashboard=False)
    yield cluster.address
    cluster.shutdown()


class Saboteur(Progress):
    """Kills a worker that is indexing, and one that is answering once a quarter of the rows are done."""

    def __init__(self):
        self.notes, self._hunted = [], set()

    def note(self, message):
        self.notes.append(message)

    def advance(self, task, done, total):
        method = {"Adding files": "prepare", "Answering": "answer" if done >= total / 4 else None}.get(task)
        if method and method not in self._hunted:
            self._hunted.add(method)
            threading.Thread(target=_kill_a_worker_at, args=(method,), daemon=True).start()


def _kill_a_worker_at(method):
    while True:
        for process in psutil.Process().children(recursive=True):
            if _title(process).startswith(f"ray::Worker.{method}"):
                return process.kill()
        time.sleep(0.02)


def _title(process):
    try:
        return " ".join(process.cmdline())
    except psutil.Error:
        return ""


def rows_of(path):
    rows = map(json.loads, Path(path).read_text().splitlines())
    return [{key: value for key, value in row.items() if key not in ("seconds", "usage")} for row in rows]


class Died(Exception):
    pass


class StandIn:
    """Ray's calls, run in this process. Everything crosses by pickle, and `dies` says when a worker does."""

    exceptions = SimpleNamespace(RayError=Died, RayTaskError=type("TaskError", (Died,), {}))
    is_initialized = init = shutdown = kill = staticmethod(lambda *_, **__: None)
    put = staticmethod(lambda value: value)

    def __init__(self, dies):
        self.dies, self.turn = dies, 0

    def nodes(self):
        return [{"Alive": True, "Resources": {"CPU": 1}}] * 2

    def remote(self, kind):
        def start(*arguments):
            worker = kind(*crossed(arguments))
            methods = {name: getattr(worker, name) for name in ("ready", "prepare", "answer")}
            return SimpleNamespace(
                **{k: SimpleNamespace(remote=lambda *given, run=v: run(*crossed(given))) for k, v in methods.items()}
            )

        return SimpleNamespace(options=lambda **_: SimpleNamespace(remote=start))

    def wait(self, streams, timeout):
        self.turn += 1
        return [streams[self.turn % len(streams)]], []

    def get(self, result):
        if self.dies(result):
            raise Died
        return crossed(result)


def crossed(value):
    return pickle.loads(pickle.dumps(value))


@pytest.fixture
def both_ways(library, shelve, models, tmp_path, monkeypatch):
    """Runs a job here and on a cluster, and gives the rows of each."""
    monkeypatch.setattr(models.reader, "_prefixes", Prefixes(0))  # What is cached can tip a tiny reader's near ties.

    def run(address):
        texts = {f"{law}.txt": agreement("Agreement", f"{law} Mills Ltd", "Tern Inc.", law) for law in LAWS}
        shelve(texts | {"empty.txt": ""})
        kinds = [{"item": "Governing Law"}, {"item": "Insurance"}]
        rows = [{"id": f"{law}{n}", "document": f"{law}.txt", **kind} for law in LAWS for n, kind in enumerate(kinds)]
        rows.append({"id": "asked", "document": "Ohio.txt", "question": "Must information be kept secret?"})
        Path("q.jsonl").write_text("\n".join(map(json.dumps, rows)))
        with Library(tmp_path / "spread", models=models) as spread:
            added = spread.add(tmp_path / "files", ray=address)
            assert [each.outcome for each in added] == ["added"] * 6 + ["failed"]
            assert spread.list() == library.list()
            spread.batch("q.jsonl", "spread.jsonl", playbook="commercial", ray=address)
        library.batch("q.jsonl", "local.jsonl", playbook="commercial")
        return rows_of("local.jsonl"), rows_of("spread.jsonl")

    return run


def test_a_real_cluster_that_loses_workers_gives_the_rows_of_a_local_run(address, both_ways, models, monkeypatch):
    monkeypatch.setattr(models, "progress", saboteur := Saboteur())
    local, spread = both_ways(address)
    assert sum("A worker died" in note for note in saboteur.notes) == 2
    assert spread == local


def test_work_lost_with_a_worker_is_done_again_and_a_row_that_kills_every_worker_is_an_error(
    both_ways, models, monkeypatch
):
    results = []

    def dies(result):
        results.append(result)
        return (
            len(results) in (2, 11) or getattr(result[1] if isinstance(result, tuple) else None, "id", None) == "Maine0"
        )

    monkeypatch.setitem(sys.modules, "ray", StandIn(dies))
    monkeypatch.setattr("pincite.pipeline.batches.cluster.Models", lambda settings: models)
    local, spread = both_ways("stand-in")
    (differing,) = (theirs for ours, theirs in zip(local, spread, strict=True) if ours != theirs)
    assert (differing["id"], differing["status"], differing["reason"][:14]) == ("Maine0", "error", "3 workers died")
    assert [row["answer"] for row in spread[:2]] == ["Ohio", None]
    assert spread[-1]["citations"]
