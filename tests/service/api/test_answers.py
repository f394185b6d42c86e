import pytest

from pincite.pipeline import LibraryError
from pincite.pipeline.storage.store import Store
from pincite.service.matters.follow_ups import standing_alone
from tests.samples import document
from tests.service.calls import upload
from tests.service.stand_ins import stand_in_models

LAW = {"question": "By which laws is this agreement governed?"}
PARTIES = document('Agreement\n\nThis Agreement is between Tern Ltd (the "Buyer") and Ibis Inc. (the "Supplier").')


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


@pytest.mark.parametrize(
    ("earlier", "follow_up", "asked"),
    [
        ("May the buyer assign it?", "What about the Supplier?", "May the Supplier assign it?"),
        ("Is Tern Ltd insured?", "and the supplier", "Is Supplier insured?"),
        ("May the Buyer sue the Supplier?", "and the Supplier?", None),
        ("May the Buyer assign it?", "and if the Supplier objects?", None),
        ("Is there a cap?", "and for the Supplier?", None),
    ],
)
def test_a_follow_up_swaps_the_party_only_where_that_is_plain(earlier, follow_up, asked):
    both = f"{follow_up} (This follows the question: {earlier.rstrip('?')})"
    assert standing_alone(follow_up, earlier, [PARTIES]) == (asked or both)
