import pytest

from pincite.pipeline import LibraryError
from pincite.pipeline.storage.store import Store
from tests.service.calls import bearer, until, upload
from tests.service.stand_ins import stand_in_models

LAW = {"question": "By which laws is this agreement governed?"}


@pytest.fixture
def api(serve):
    upload(api := serve(stand_in_models()), "a.txt", "This agreement is governed by the laws of Qoppastan.")
    return api


def test_a_stored_answer_leaves_no_trace_once_its_document_has_gone(api):
    key = api.post("/ask", json=LAW).json()["id"]
    assert api.get(f"/answers/{key}").json()["answer"]["answer"] == "Qoppastan"
    api.delete("/documents/a.txt").raise_for_status()
    assert api.get(f"/answers/{key}").status_code == api.post("/ask", json=LAW | {"follows": key}).status_code == 404
    assert not any(b"Qoppastan" in path.read_bytes() for path in api.backend.folder.glob("*.sqlite3*"))


def test_an_answer_that_cannot_be_stored_is_still_given(api, monkeypatch):
    def full(*_):
        raise LibraryError("the disk is full")

    monkeypatch.setattr(Store, "put_answer", full)
    answer = api.post("/ask", json=LAW).json()
    assert (answer["answer"], answer["id"], api.get("/answers").json()["total"]) == ("Qoppastan", None, 0)
    api.post("/questions", json=LAW)
    until(lambda: api.get("/questions").json()[0]["unstored"])
    api.delete("/documents/a.txt").raise_for_status()
    assert api.get("/questions").json() == []


def test_an_open_question_is_stopped_only_by_its_asker_and_a_failure_stays_listed(api):
    other = bearer(api.backend.keys.add("Rev", "reviewer", ["*"]))
    api.backend.models.reader.may_read.clear()
    running = api.post("/questions", json=LAW).json()["id"]
    failing = api.post("/questions", json=LAW | {"documents": ["none.txt"]}).json()
    until(lambda: api.get("/questions").json()[1]["passages"])
    assert [api.delete(f"/questions/{running}", headers=each).status_code for each in (other, {})] == [403, 204]
    api.backend.models.reader.may_read.set()
    until(lambda: api.backend.reading.depth == 0 and api.get("/questions").json()[0]["error"])
    (listed,) = api.get("/questions").json()
    assert (listed["id"], "no document named none.txt" in listed["error"]) == (failing["id"], True)
    assert api.get("/answers").json()["total"] == 0
