"""With a server, rows and cells are with it together."""

import json
import sys
import threading
from pathlib import Path

import pytest

from pincite.pipeline import Answer, Library, Playbook, Settings
from pincite.pipeline.answering.answerer import Answerer
from pincite.readers.reading import Prompt
from pincite.service.matters.job_requests import BatchRequest
from pincite.service.matters.review_table import ReviewTable
from pincite.service.matters.stored_batch import StoredBatch
from tests.model_servers import Vllm, standing_in
from tests.pipeline.batches.test_cluster import StandIn
from tests.standins import light_models

WIDTH = 3


@pytest.fixture
def server():
    with standing_in(Vllm) as started:
        yield started


@pytest.fixture
def library(server, tmp_path, monkeypatch):
    models = light_models()
    served = {"server": server.url, "server_concurrency": WIDTH, "reader_kind": "small"}  # It reads cell by cell.
    models.settings = Settings(**models.settings.model_dump() | served)
    del vars(models)["reader"]

    def answer(_, question):
        (reading,) = models.reader.read([Prompt("Read.", question.text)], 8)
        return Answer(question=question.text, status="needs_review", reason=reading.text)

    monkeypatch.setattr(Answerer, "answer", answer)
    rows = ({"id": n, "question": f"Who owns lot {n}?", "document": "a.txt"} for n in range(2 * WIDTH))
    Path("q.jsonl").write_text("\n".join(map(json.dumps, rows)))
    with Library(tmp_path / "library", models=models) as opened:
        opened.add_bytes("a.txt", b"Ann owns all of the lots.")
        yield opened


def written():
    return [json.loads(line) for line in Path("out.jsonl").read_text().splitlines()]


def test_rows_are_sent_together_and_written_in_order(library, server):
    barrier = threading.Barrier(WIDTH)
    server.on_request = lambda _: barrier.wait(20)
    assert library.batch("q.jsonl", "out.jsonl") == {"needs_review": 2 * WIDTH}
    assert [(row["id"], row["question"]) for row in written()] == [(n, f"Who owns lot {n}?") for n in range(2 * WIDTH)]


def test_cells_are_sent_together_and_stored(library, server):
    barrier = threading.Barrier(WIDTH)
    server.on_request = lambda _: barrier.wait(20)
    Path("list.txt").write_text("".join(f"Who owns lot {n}?\n" for n in range(WIDTH)))
    for _ in ("asked", "stored"):
        assert library.review("list.txt").counts == {"needs_review": WIDTH}
    assert len(server.requests) == WIDTH


def test_the_services_jobs_are_sent_together_too(library, server):
    barrier, questions = threading.Barrier(WIDTH), [f"Who owns lot {n}?" for n in range(WIDTH)]
    server.on_request = lambda _: barrier.wait(20)
    rows = [{"id": text, "question": text} for text in questions] + [{"id": 0, "question": "Who?", "document": "b.txt"}]
    batch = StoredBatch("job", BatchRequest(kind="batch", questions=rows), library)
    for _ in ("asked", "stored"):
        assert list(batch.steps(None))[-1] == (len(rows), len(rows))
    assert [answer.status for answer in batch.page(0, None, True)[0]] == ["needs_review"] * WIDTH + ["error"]
    Path("list.txt").write_text("\n".join(questions))
    table = ReviewTable(library, Playbook.load("list.txt"))
    assert list(table.steps())[-1] == (WIDTH, WIDTH)
    assert (table.page()[0].counts, len(server.requests)) == ({"needs_review": WIDTH}, 2 * WIDTH)


def test_a_row_whose_document_goes_while_it_is_read_is_an_error(library, server, tmp_path):
    def remove():
        with Library(tmp_path / "library", models=light_models()) as other:
            other.remove("a.txt")

    barrier = threading.Barrier(WIDTH, remove)
    server.on_request = lambda body: body in server.requests[:WIDTH] and barrier.wait(20)
    assert library.batch("q.jsonl", "out.jsonl") == {"error": 2 * WIDTH}
    assert {row["reason"] for row in written()} == {"a.txt was changed or removed meanwhile; run this again"}


def test_a_question_that_is_asked_twice_is_sent_once(library, server):
    rows = ({"id": n, "question": f"Who owns lot {n % 2}?", "document": "a.txt"} for n in range(20))
    Path("q.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert library.batch("q.jsonl", "out.jsonl") == {"needs_review": 20}
    assert len(server.requests) == 2


def test_a_clusters_workers_share_the_limit(library, server, monkeypatch):
    limits = []

    def models(settings):
        limits.append(settings.server_concurrency)
        return library.models

    monkeypatch.setitem(sys.modules, "ray", StandIn(lambda _: False))
    monkeypatch.setattr("pincite.pipeline.batches.cluster.Models", models)
    barrier = threading.Barrier(WIDTH)
    server.on_request = lambda _: barrier.wait(20)
    assert library.batch("q.jsonl", "out.jsonl", ray="stand-in") == {"needs_review": 2 * WIDTH}
    assert limits == [WIDTH // 2] * 2
    assert [row["question"] for row in written()] == [f"Who owns lot {n}?" for n in range(2 * WIDTH)]
