"""Stuck workers, and requests that are cancelled or sent twice."""

import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from pincite.pipeline.engine import Engine
from pincite.pipeline.storage.store import Store
from pincite.service.matters.queues import Patience
from tests.service.calls import finished, until, upload, zipped
from tests.service.stand_ins import stand_in_models

LAW = {"question": "By which laws is this agreement governed?"}
BATCH = {"kind": "batch", "questions": [{"id": 1, **LAW}]}
NAMED = {"Idempotency-Key": "first"}


@pytest.fixture
def api(serve):
    upload(api := serve(stand_in_models()), "a.txt", "This agreement is governed by the laws of Qoppastan.")
    yield api
    api.backend.models.reader.may_read.set()


def test_a_stuck_worker_is_reported_and_cancelling_its_job_frees_the_service(api, monkeypatch):
    release, answer, stuck = threading.Event(), Engine._answer, [*api.backend.reading.threads]
    monkeypatch.setattr(
        Engine, "_answer", lambda *given: (threading.current_thread() in stuck and release.wait(60), answer(*given))[1]
    )
    api.backend.reading.patience = Patience(stuck=0.2, stopping=0.2)
    first, second = (api.post("/jobs", json=BATCH).json() for _ in range(2))
    try:
        until(lambda: api.get(f"{api.root}/ready").status_code == 503)
        assert "is stuck" in api.get(f"{api.root}/ready").json()["error"]["message"]
        api.backend.reading.patience = Patience(stopping=0.2)
        assert api.post(f"/jobs/{first['id']}/cancel").json()["state"] == "cancelled"
        assert finished(api, second)["state"] == "done"
        assert api.post("/ask", json=LAW).json()["answer"] == "Qoppastan"
        assert (api.backend.reading.stuck_for, api.get(f"{api.root}/ready").status_code) == (0, 200)
        until(lambda: api.delete(f"/jobs/{first['id']}").status_code == 204)
    finally:
        release.set()
    stuck[0].join(60)
    assert not stuck[0].is_alive()


@pytest.mark.parametrize("path", ["default/documents/a.txt", "acme"])
def test_a_deletion_that_waits_behind_a_question_ends_with_a_cancel_or_a_hang_up(api, path):
    api.backend.matter("acme", create=True)
    url, reading = f"{api.root}/api/matters/{path}", api.backend.reading
    api.backend.models.reader.may_read.clear()
    with ThreadPoolExecutor() as pool:
        pool.submit(api.post, "/ask", json=LAW)
        until(lambda: reading.depth == 1)
        deleting = pool.submit(api.delete, url, headers=NAMED)
        until(lambda: reading.depth == 2)
        assert api.post(f"{api.root}/api/attempts/first/cancel").json() == {"arrived": True}
        assert deleting.result().json()["error"]["code"] == "cancelled"
        with pytest.raises(httpx.ReadTimeout):
            api.delete(url, timeout=0.3)
        until(lambda: reading.depth == 1)
        api.backend.models.reader.may_read.set()
    assert api.post(f"{api.root}/api/attempts/overtaken/cancel").json() == {"arrived": False}
    assert api.delete(url, headers={"Idempotency-Key": "overtaken"}).status_code == 409
    assert (api.get("/documents").json()["total"], api.backend.matter_names()) == (1, ["default", "acme"])


def test_an_upload_that_is_sent_again_brings_back_no_deleted_document(api):
    first = upload(api, "b.txt", "Words.", headers=NAMED).json()
    api.delete("/documents/b.txt").raise_for_status()
    assert upload(api, "b.txt", "Words.", headers=NAMED).json() == first
    assert api.get("/documents").json()["total"] == 1
    assert api.delete("/documents/a.txt", headers=NAMED).status_code == 422


def test_a_cancelled_archive_reports_what_it_had_added(api, monkeypatch):
    put = Store.put

    def cancelling(store, origin, *rest):
        put(store, origin, *rest)
        if origin.name.endswith("2.txt"):
            api.backend.attempts.cancel("first-admin", "first")

    monkeypatch.setattr(Store, "put", cancelling)
    reply = upload(api, "room.zip", zipped({f"{n}.txt": f"Paper {n}." for n in (1, 2, 3)}), headers=NAMED).json()
    stored = [each["name"] for each in api.get("/documents").json()["items"]][1:]
    assert (reply["cancelled"], [each["name"] for each in reply["files"]]) == (True, stored)
    assert stored == ["room.zip/1.txt", "room.zip/2.txt"]


def test_a_newer_archive_of_the_same_name_is_refused_until_it_replaces(api):
    upload(api, "room.zip", zipped({"1.txt": "One.", "2.txt": "Two.", "old.txt": "Old."}))
    newer = zipped({"1.txt": "One.", "2.txt": "Twenty.", "3.txt": "Three."})
    refused = upload(api, "room.zip", newer)
    outcomes = [(each["outcome"], each["needs"]) for each in refused.json()["error"]["files"]]
    assert refused.status_code == 409
    assert outcomes == [("unchanged", None), ("failed", "replace"), ("added", None), ("gone", None)]
    assert upload(api, "room.zip", newer, replace=True).json()["outcome"] == "replaced"
    assert upload(api, "x.txt", "Words.", folder="../Deal\\ 1 /").json()["name"] == "Deal/1/x.txt"
