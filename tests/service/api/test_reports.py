import pytest
from click.testing import CliRunner

from pincite.pipeline import Answer, Library
from pincite.pipeline.answering.answerer import Answerer
from pincite.pipeline.answering.small_reader.answerer import SmallAnswerer
from pincite.pipeline.engine import Engine
from pincite.service.cli import main
from pincite.service.matters.job_requests import BatchRequest
from pincite.service.matters.stored_batch import StoredBatch
from tests.service.calls import run_job, upload
from tests.standins import light_models

SUPPLY = (
    "Supply Agreement\n\nThis Supply Agreement is made on 5 May 2024 between Harrow Ltd (“Supplier”) and Quill Inc."
    " (“Buyer”).\n\n1. Term. This Agreement shall expire on December 31, 2027, unless sooner terminated.\n\n"
    "2. Termination. Buyer may terminate this Agreement at any time without cause upon ninety (90) days prior written"
    " notice.\n\n3. Governing Law. This Agreement is governed by the laws of the State of Nevada."
)
LAW = {"id": 1, "item": "Governing Law", "document": "a.txt"}


@pytest.fixture
def scripted(monkeypatch):
    models = light_models()
    models.checker.says = {"Which party": "Buyer", "When does": "December 31, 2027"}
    monkeypatch.setattr(Answerer, "answer", lambda *_: Answer(status="not_found"))
    monkeypatch.setattr(SmallAnswerer, "second_opinion", lambda *_: Answer(status="needs_review"))
    return models


@pytest.fixture
def api(serve, scripted):
    upload(served := serve(scripted), "a.txt", SUPPLY)
    return served


def test_the_calendar_names_the_job_that_fills_it(api):
    before = api.get("/calendar?as_of=2025-01-01").json()
    assert before["calendar"]["deadlines"][0]["reason"] == "Its term has not been reviewed yet."
    run_job(api, **before["pending"][0])
    after = api.get("/calendar?as_of=2025-01-01").json()
    assert (after["calendar"]["deadlines"][0]["ends"], after["pending"]) == ("2027-12-31", [])
    assert "DTSTART;VALUE=DATE:20271231" in api.get("/calendar/export").text


def test_a_summary_names_the_jobs_that_fill_it(api):
    for order in api.get("/summaries/a.txt").json()["pending"]:
        run_job(api, **order)
    assert api.get("/summaries/a.txt").json()["pending"] == []
    assert "**Governing law.** Nevada (§3" in api.get("/summary-files/a.txt?format=md").text
    assert api.get("/summaries/b.txt").status_code == 404


def test_a_table_is_filled_then_confirmed_and_flags_our_side(api):
    def cell(**query):
        return api.get("/reviews/due-diligence", params=query).json()["items"][0]["cells"][2]

    job = run_job(api, kind="review", playbook="due-diligence", first_pass=True)
    assert (job["done"], cell()["unconfirmed"]) == (12, True)
    run_job(api, kind="review", playbook="due-diligence")
    assert cell(party="Harrow")["flag"]["text"] == "Termination without cause is open to the other side"
    assert cell(party="Quill")["flag"] is None
    place = {"playbook": "due-diligence", "document": "a.txt", "item": cell()["item"]}
    api.post("/decisions", json=place | {"verdict": "correct", "fields": {"who": "Supplier"}})
    assert cell(party="Harrow")["flag"] is None
    assert api.get("/reviews/due-diligence/export?format=docx").content.startswith(b"PK")


def test_a_documents_details_can_be_corrected(api):
    described = api.patch("/documents/a.txt", json={"status": "draft", "title": "Flour deal"}).json()
    assert (described["status"], described["title"]) == ("draft", "Flour deal")
    assert [len(api.get(f"/calendar?drafts={each}").json()["calendar"]["deadlines"]) for each in "01"] == [0, 1]
    assert api.patch("/documents/a.txt", json={"date": "soon"}).is_client_error


def test_a_batch_has_typed_values(api):
    job = run_job(api, kind="batch", playbook="commercial", questions=[LAW])
    assert api.get(f"/jobs/{job['id']}/results").json()["items"][0]["value"]["text"] == "Nevada"


def test_a_batch_that_goes_on_asks_again_where_the_scope_has_changed(scripted, monkeypatch):
    asked, answer = [], Engine._answer
    monkeypatch.setattr(Engine, "_answer", lambda *given: asked.append(given) or answer(*given))
    with Library("library", models=scripted) as library:
        batch = StoredBatch("job", BatchRequest(kind="batch", questions=[{"id": 1, "question": "Which law?"}]), library)
        for name in ("a.txt", "a.txt", "b.txt"):
            library.add_bytes(name, f"{SUPPLY} {name}".encode())
            list(batch.steps(None))
    assert [len(task.scope) for _, _, task, *_ in asked] == [1, 2]


def test_the_commands_print_a_calendar_and_a_summary(scripted, monkeypatch):
    monkeypatch.setattr("pincite.pipeline.library.Models", lambda *_: scripted)
    with Library(models=scripted) as library:
        library.add_bytes("a.txt", SUPPLY.encode())
    calendar = CliRunner().invoke(main, ["calendar", "--as-of", "1 January 2025"])
    assert "Expires: its term's last day is 2027-12-31." in calendar.stdout
    assert '"ends": "2027-12-31"' in CliRunner().invoke(main, ["calendar", "--json"]).stdout
    assert "- Governing law. Nevada (§3" in CliRunner().invoke(main, ["summarize", "a.txt"]).stdout
