"""With a server, rows and cells are with it together, and all else takes turns."""

import json
import threading
from pathlib import Path

import pytest

from pincite.pipeline import Answer, Library, ModelUnavailable, Playbook, Settings
from pincite.pipeline.answering.answerer import Answerer
from pincite.pipeline.batches.overlap import overlapped
from pincite.readers.reading import Prompt
from pincite.readers.turns import waiting
from pincite.service.matters.job_requests import BatchRequest
from pincite.service.matters.review_table import ReviewTable
from pincite.service.matters.stored_batch import StoredBatch
from tests.model_servers import Vllm, standing_in
from tests.standins import light_models

WIDTH = 3


@pytest.fixture
def server():
    with standing_in(Vllm) as started:
        yield started


@pytest.fixture
def library(server, tmp_path, monkeypatch):
    models = light_models()
    models.settings = Settings(**models.settings.model_dump() | {"server": server.url, "server_concurrency": WIDTH})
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
        assert list(batch.steps(None)) == [(done + 1, len(rows)) for done in range(len(rows))]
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
    server.on_request = lambda _: barrier.wait(20)
    assert library.batch("q.jsonl", "out.jsonl") == {"error": 2 * WIDTH}
    assert {row["reason"] for row in written()} == {"a.txt was changed or removed meanwhile; run this again"}


def test_only_waits_overlap_and_no_more_than_the_width():
    barrier, working, begun = threading.Barrier(WIDTH), threading.Lock(), []

    def stream(number):
        begun.append(number)
        with waiting():
            barrier.wait(20)
        assert working.acquire(blocking=False)
        threading.Event().wait(0.01)
        working.release()
        yield number

    results = []
    for result in overlapped(map(stream, range(3 * WIDTH)), WIDTH):
        assert not working.locked()
        assert len(begun) <= len(results) + WIDTH
        results.append(result)
    assert sorted(results) == list(range(3 * WIDTH))


def test_after_a_failure_the_other_streams_go_no_further():
    barrier, replied, ended, went_on = threading.Barrier(2), threading.Event(), threading.Event(), []

    def slow():
        try:
            with waiting():
                barrier.wait(20)
                replied.wait(20)
            went_on.append(True)
            yield
        finally:
            ended.set()

    def failing():
        with waiting():
            barrier.wait(20)
        raise ModelUnavailable("gone")
        yield

    with pytest.raises(ModelUnavailable):
        list(overlapped([slow(), failing()], 2))
    replied.set()
    assert ended.wait(20)
    assert not went_on
