import json
from pathlib import Path

import psutil
import pytest

from pincite.pipeline import Library, Progress
from tests.samples import agreement

LAWS = ("Ohio", "Utah", "Iowa", "Maine", "Texas", "Idaho")


@pytest.fixture
def address(monkeypatch):
    """Two nodes, each a raylet of its own with one CPU."""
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
    """Kills a worker in the middle of its task, once in each phase."""

    def __init__(self):
        self.killed, self.notes = set(), []

    def note(self, message):
        self.notes.append(message)

    def advance(self, task, done, total):
        busy = [p for p in psutil.Process().children(recursive=True) if _title(p).startswith("ray::Worker.")]
        if done >= total / 3 and task not in self.killed and (busy := [p for p in busy if "ready" not in _title(p)]):
            self.killed.add(task)
            busy[0].kill()


def _title(process):
    try:
        return " ".join(process.cmdline())
    except psutil.Error:
        return ""


def rows_of(path):
    rows = map(json.loads, Path(path).read_text().splitlines())
    return [{key: value for key, value in row.items() if key not in ("seconds", "usage")} for row in rows]


def test_a_cluster_that_loses_workers_gives_the_rows_of_a_local_run(
    address, library, shelve, models, tmp_path, monkeypatch
):
    shelve(
        {f"{law}.txt": agreement("Agreement", f"{law} Mills Ltd", "Tern Inc.", law) for law in LAWS} | {"empty.txt": ""}
    )
    kinds = [{"item": "Governing Law"}, {"question": "Must information be kept secret?"}, {"item": "Insurance"}]
    rows = [{"id": f"{law}{n}", "document": f"{law}.txt", **kind} for law in LAWS for n, kind in enumerate(kinds)]
    Path("q.jsonl").write_text("\n".join(map(json.dumps, rows)))
    library.batch("q.jsonl", "local.jsonl", playbook="commercial")

    monkeypatch.setattr(models, "progress", saboteur := Saboteur())
    with Library(tmp_path / "spread", models=models) as spread:
        added = spread.add(tmp_path / "files", ray=address)
        assert [each.outcome for each in added] == ["added"] * 6 + ["failed"]
        assert spread.list() == library.list()
        spread.batch("q.jsonl", "spread.jsonl", playbook="commercial", ray=address)
    assert "Answering" in saboteur.killed
    assert any("A worker died" in note for note in saboteur.notes)
    assert rows_of("spread.jsonl") == rows_of("local.jsonl")
    assert [row["answer"] for row in rows_of("spread.jsonl")[:3]] == ["Ohio", "Yes", None]
