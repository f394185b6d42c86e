"""With a model server, questions run side by side, and neither they nor deletions wait for other work."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from pincite.pipeline import Settings
from tests.model_servers import Vllm, standing_in
from tests.service.calls import finished, until, upload
from tests.standins import light_models

SLOTS = 3


@pytest.fixture
def server():
    with standing_in(Vllm, answer=json.dumps({"status": "not_found"}), applies_schemas=False, window=32_000) as started:
        started.may_reply = threading.Event()
        started.on_request = lambda _: started.may_reply.wait(30)
        yield started
        started.may_reply.set()


@pytest.fixture
def api(serve, server):
    models = light_models()
    models.settings = Settings(**models.settings.model_dump() | {"server": server.url, "server_concurrency": SLOTS})
    del vars(models)["reader"]
    api = serve(models, queue=2)
    for name in "ab":
        upload(api, f"{name}.txt", f"This paper is the secret of {name}.")
    return api


def asked(server):
    return [request["messages"][-1]["content"].rpartition("Question: ")[2] for request in server.requests]


def test_questions_fill_the_slots_and_a_full_queue_says_how_long_they_take(api, server):
    room = 2 * SLOTS + 1
    with ThreadPoolExecutor(room) as pool:
        replies = [pool.submit(api.post, "/ask", json={"question": f"Who owns lot {n}?"}) for n in range(room)]
        until(lambda: len(server.requests) == SLOTS and api.backend.reading.depth == room)
        for work in api.backend.reading.in_hand:
            work.started -= 100
        refused = api.post("/ask", json={"question": "Who else?"})
        server.may_reply.set()
    assert refused.status_code == 429 and 100 <= int(refused.headers["Retry-After"]) < 140
    assert {reply.result().json()["status"] for reply in replies} == {"not_found"}


def test_a_question_goes_ahead_of_a_jobs_rows(api, server):
    rows = [{"id": n, "question": f"Who owns lot {n}?"} for n in range(4 * SLOTS)]
    job, slots = api.post("/jobs", json={"kind": "batch", "questions": rows}).json(), api.backend.models.reader.slots
    until(lambda: len(slots._waiting) == len(server.requests) == SLOTS)
    with ThreadPoolExecutor() as pool:
        pool.submit(api.post, "/ask", json={"question": "Who is waiting?"})
        until(lambda: len(slots._waiting) == SLOTS + 1)
        assert not slots._waiting[0].rank[0]
        server.may_reply.set()
    assert finished(api, job)["done"] == len(rows)
    assert "Who is waiting?" in asked(server)


def test_a_cancelled_job_sends_nothing_more(api, server):
    rows = [{"id": n, "question": f"Who owns lot {n}?"} for n in range(4 * SLOTS)]
    job, slots = api.post("/jobs", json={"kind": "batch", "questions": rows}).json(), api.backend.models.reader.slots
    until(lambda: len(slots._waiting) == SLOTS)
    api.post(f"/jobs/{job['id']}/cancel")
    until(lambda: not slots._waiting)
    server.may_reply.set()
    until(lambda: not slots._busy)
    assert len(server.requests) == SLOTS


def test_a_deletion_does_not_wait_and_the_question_starts_again_without_the_document(api, server):
    with ThreadPoolExecutor() as pool:
        reply = pool.submit(api.post, "/ask", json={"question": "Whose secret is this paper?"})
        until(lambda: server.requests)
        assert api.delete("/documents/a.txt", timeout=20).is_success
        server.may_reply.set()
    assert reply.result().json()["status"] == "not_found"
    assert "a.txt" not in reply.result().text and "secret of a" not in json.dumps(server.requests[-1])


def test_matters_that_ask_at_once_share_no_cache(api, server):
    api.backend.matter("acme", create=True)
    other = f"{api.root}/api/matters/acme"
    api.post(f"{other}/documents", files={"file": ("a.txt", b"This paper is the secret of a.")}).raise_for_status()
    with ThreadPoolExecutor() as pool:
        for base in ("", other):
            pool.submit(api.post, f"{base}/ask", json={"question": "Whose is it?", "documents": ["a.txt"]})
        until(lambda: len(server.requests) == 2)
        server.may_reply.set()
    assert len({request["cache_salt"] for request in server.requests}) == 2
