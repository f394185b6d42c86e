"""A double press of a button counts once."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.service.calls import finished, run_job, upload
from tests.service.stand_ins import stand_in_models

BOOK = "items: [{title: Law, question: By which laws is this agreement governed, type: text}]"
REVIEW = {"kind": "review", "playbook": "book"}
ACCEPT = {"playbook": "book", "document": "a.txt", "item": "Law", "verdict": "accept", "over": None}


@pytest.fixture
def api(serve):
    upload(api := serve(stand_in_models()), "a.txt", "This agreement is governed by the laws of Nevada.")
    api.put("/playbooks/book", json={"yaml": BOOK}).raise_for_status()
    return api


def twice(api, path, body):
    with ThreadPoolExecutor() as pool:
        return [*pool.map(lambda _: api.post(path, json=body).raise_for_status().json(), range(2))]


def test_run_accept_teach_and_a_new_column(api):
    api.backend.models.reader.may_read.clear()
    job, again = twice(api, "/jobs", REVIEW)
    assert job["id"] == again["id"] == api.post("/jobs", json=REVIEW).json()["id"]
    api.backend.models.reader.may_read.set()
    finished(api, job)

    first, second = twice(api, "/decisions", ACCEPT)
    assert (first, api.get("/decisions").json()["total"]) == (second, 1)

    teach = {"kind": "teach", "playbook": "book", "then": REVIEW}
    taught = run_job(api, **teach)
    assert (taught["state"], run_job(api, **teach)["id"]) == ("done", taught["id"])
    assert [each["kind"] for each in api.get("/jobs").json()["items"]] == ["review", "teach", "review"]
    api.post("/playbooks/book/undo-teaching").raise_for_status()
    assert run_job(api, **teach)["id"] != taught["id"]

    twice(api, "/playbooks/book/items", {"question": "Is insurance required?"})
    assert [each["type"] for each in api.get("/playbooks/book").json()["items"]] == ["text", "yes/no"]
