import io
import json
import logging
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from openpyxl import load_workbook
from PIL import Image

from pincite.pipeline import ModelUnavailable
from pincite.pipeline.answering.answerer import Answerer
from pincite.pipeline.engine import Engine
from pincite.service.matters.backup import back_up
from tests.samples import CONTRACT, agreement, lines, pdf
from tests.service.calls import finished, run_job, upload
from tests.service.conftest import serving
from tests.standins import light_models

LAW = {"question": "Which law governs this agreement?"}
REVIEW = {"kind": "review", "playbook": "commercial", "items": ["Governing Law", "Insurance"]}
SECRET = agreement("Agreement", "Zyxwv Ltd", "Tern Inc.", "Qoppastan")


def test_upload_list_text_search_and_ask(api, caplog):
    caplog.set_level(logging.DEBUG, "pincite")
    assert upload(api, "../../supply.md", CONTRACT.read_bytes()).json()["name"] == "supply.md"
    upload(api, "other.txt", "Nothing here.", tags="x")
    page = api.get("/documents", params={"offset": 1, "limit": 1}).json()
    assert (page["total"], page["items"][0]["title"], "source" in page["items"][0]) == (2, "Supply Agreement", False)
    assert api.post("/search", json={"query": "late interest", "limit": 1}).json()["passages"][0]["clause"] == "3.3"
    streamed = api.post("/ask/stream", json=LAW | {"documents": ["supply.md"]}).text.strip().split("\n\n")
    events = [(kind[7:], json.loads(data[6:])) for kind, data in (e.split("\n") for e in streamed if e != ":")]
    assert [kind for kind, _ in events if kind != "progress"] == ["queued", "reading", "stage", "entry", "answer"]
    (cited,) = events[-1][1]["citations"]
    assert api.get("/text/supply.md").json()["text"][cited["start"] : cited["end"]] == cited["quote"]
    assert "Nevada" in api.post("/ask", json=LAW | {"documents": ["supply.md"]}).json()["answer"]
    metrics = api.get(f"{api.root}/metrics").text
    assert 'pincite_answers_total{mode="rag",status="answered"} 2' in metrics
    logged = " ".join(record.getMessage() for record in caplog.records if record.name == "pincite")
    assert "ask 200" in logged
    assert not any(word in logged + metrics for word in ("governs", "Nevada", "supply", "interest"))


def test_every_error_has_one_shape_and_a_fault_logs_no_text(api, monkeypatch, caplog):
    upload(api, "a.txt", "One text.")
    monkeypatch.setattr(Answerer, "answer", lambda self, question: {}[question.text])
    replies = {
        404: api.get("/text/b.txt"),
        405: api.put("/search"),
        409: upload(api, "a.txt", "Another text."),
        422: api.post("/ask", json={"question": "Who?", "path": "/etc/passwd"}),
        500: api.post("/ask", json=LAW),
    }
    for status, reply in replies.items():
        assert (reply.status_code, set(reply.json()["error"]) - {"files"}) == (status, {"code", "message"})
    assert "KeyError" in caplog.text
    assert "governs" not in caplog.text
    assert upload(api, "a.pdf", "no PDF").json()["error"]["message"] == "a.pdf: damaged, or not a PDF"
    assert api.put("/playbooks/x", json={"yaml": "taught: a.txt\nitems: [{title: A, question: B}]"}).status_code == 422


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_a_box_falls_on_its_words_in_the_picture_of_a_turned_and_cropped_page(serve, rotation):
    def draw(canvas):
        canvas.setPageRotation(rotation)
        canvas.setCropBox((50, 100, 500, 600))
        canvas.drawString(120, 500, "Rent is due monthly.")

    api = serve(light_models())
    upload(api, "a.pdf", pdf(draw))
    (box,) = api.post("/search", json={"query": "rent"}).json()["passages"][0]["boxes"]
    a, b, c, d, e, f = api.get("/shapes/a.pdf").json()[0]["matrix"]
    picture = Image.open(io.BytesIO(api.get("/pages/1/a.pdf").content)).convert("L")
    corners = [(box["left"], box["top"]), (box["right"], box["bottom"])]
    xs = sorted((a * x + c * y + e) * picture.width for x, y in corners)
    ys = sorted((b * x + d * y + f) * picture.height for x, y in corners)
    ink = picture.point(lambda grey: 255 * (grey < 128)).getbbox()
    assert ink == pytest.approx((xs[0], ys[0], xs[1], ys[1]), abs=10)


def test_review_decide_teach_export_and_back_up(api, tmp_path):
    upload(api, "a.txt", SECRET)
    job = run_job(api, **REVIEW)
    law, insurance = api.get(f"/jobs/{job['id']}/results").json()["items"][0]["cells"]
    assert (job["done"], law["value"]["text"], insurance["status"]) == (2, "Qoppastan", "not_found")
    decision_input = {"playbook": "commercial", "document": "a.txt", "item": "Governing Law", "verdict": "correct"}
    stale = {"document": "a.txt", "start": 0, "end": 9, "version": "older"}
    assert api.post("/decisions", json=decision_input | {"passages": [stale]}).status_code == 409
    seen = {"status": "answered", "answer": law["answer"], "quotes": [each["quote"] for each in law["citations"]]}
    assert api.post("/decisions", json=decision_input | {"value": "=Utah", "seen": seen}).json()["answer"] == "=Utah"
    assert api.post("/decisions", json=decision_input | {"verdict": "accept", "seen": seen}).status_code == 409
    assert api.get("/reviews/commercial/export", params={"format": "csv"}).text.count(",not_run") == 39
    sheet = load_workbook(io.BytesIO(api.get(f"/jobs/{job['id']}/export").content))["Review"]
    assert (sheet["E2"].value, sheet["E2"].data_type) == ("=Utah", "s")
    assert run_job(api, kind="teach", playbook="commercial")["teaching"]["documents"] == 1
    back_up(tmp_path / "served", tmp_path / "copy")
    with serving(tmp_path / "copy", light_models()) as restored:
        assert restored.get("/playbooks/commercial").json()["taught_on"] == 1
        assert [restored.get(path).json()["total"] for path in ("/documents", "/decisions", "/jobs")] == [1, 1, 2]


def test_a_deleted_document_is_gone_from_every_file_and_cache(api, tmp_path):
    upload(api, "keep.txt", agreement("Agreement", "Kept Ltd", "Tern Inc.", "Ohio"))
    upload(api, "gone.txt", SECRET)
    rows = [{"id": name, "document": name, **LAW} for name in ("gone.txt", "keep.txt", "none.txt")]
    batch, _ = run_job(api, kind="batch", questions=rows), run_job(api, **REVIEW)
    decision_input = {"playbook": "commercial", "document": "gone.txt", "item": "Governing Law", "verdict": "accept"}
    api.post("/decisions", json=decision_input).raise_for_status()

    def traces():
        files = (path for path in (tmp_path / "served").rglob("*") if path.is_file())
        return [path.name for path in files if any(w in path.read_bytes().lower() for w in (b"qoppastan", b"zyxwv"))]

    assert traces()
    assert api.backend.models.reader._prefixes._kept
    assert api.delete("/documents/gone.txt?force=true").json()["warnings"] == []
    assert (traces(), api.backend.models.reader._prefixes._kept) == ([], [])
    answers = api.get(f"/jobs/{batch['id']}/results").json()["items"]
    assert [each["status"] for each in answers] == ["error", "answered", "error"]
    assert "Qoppastan" not in api.post("/search", json={"query": "laws of Qoppastan"}).text
    assert len(api.get(f"/jobs/{batch['id']}/export").text.splitlines()) == 3
    assert api.delete(f"/jobs/{batch['id']}").status_code == 204


def test_a_full_queue_says_when_to_come_back_while_the_rest_still_answers(serve, monkeypatch):
    api, release, answer = serve(queue=2), threading.Event(), Answerer.retrieve
    upload(api, "a.pdf", pdf(lines("Rent is due monthly.")))
    monkeypatch.setattr(Answerer, "answer", lambda self, question: release.wait() and answer(self, question))
    with ThreadPoolExecutor() as pool:
        waiting = [pool.submit(api.post, "/ask", json=LAW) for _ in range(2)]
        try:
            while api.backend.reading.depth < 2:
                time.sleep(0.01)
            refused = api.post("/ask/stream", json=LAW)
            others = [api.get(path) for path in (f"{api.root}/health", f"{api.root}/", "/documents", "/pages/1/a.pdf")]
            others += [api.post("/search", json={"query": "rent"}), upload(api, "b.txt", "More.")]
            waiting.append(pool.submit(api.delete, "/documents/b.txt"))
            while api.backend.reading.depth < 3 and not waiting[-1].done():
                time.sleep(0.01)
        finally:
            release.set()
    assert (refused.status_code, int(refused.headers["Retry-After"]) > 0) == (429, True)
    assert all(reply.is_success for reply in (*others, *(each.result() for each in waiting)))


def test_a_job_waits_for_a_model_server_that_is_not_up_yet(api, monkeypatch):
    upload(api, "a.txt", SECRET)
    outages, answer = [ModelUnavailable("no server")] * 2, Engine._answer

    def failing(*given):
        if outages:
            raise outages.pop()
        return answer(*given)

    monkeypatch.setattr("pincite.service.matters.jobs._RETRY", 0.01)
    monkeypatch.setattr(Engine, "_answer", failing)
    job = run_job(api, **REVIEW)
    assert (job["state"], job["error"], outages) == ("done", None, [])


def test_a_question_does_not_wait_for_a_review_and_a_review_can_be_cancelled(api, monkeypatch):
    upload(api, "a.txt", SECRET)
    answer = Engine._answer
    monkeypatch.setattr(Engine, "_answer", lambda *given: time.sleep(1) or answer(*given))
    job = api.post("/jobs", json={"kind": "review", "playbook": "commercial"}).json()
    while not api.get(f"/jobs/{job['id']}").json()["done"]:
        time.sleep(0.05)
    assert "Qoppastan" in api.post("/ask", json=LAW).json()["answer"]
    job = finished(api, api.post(f"/jobs/{job['id']}/cancel").json())
    cells = api.get("/reviews/commercial").json()["items"][0]["cells"]
    assert (job["state"], bool(cells[0]), cells[-1]) == ("cancelled", True, None)


def test_saving_a_playbook_keeps_its_cells_and_overwrites_no_other_edit(serve):
    upload(api := serve(light_models()), "a.txt", SECRET)
    run_job(api, **REVIEW)
    table, text = api.get("/reviews/commercial").json(), api.get("/playbooks/commercial").json()["yaml"]
    edits = [{"yaml": f"{text}# Edited\n", "replaces": old} for old in (text, text, None)]
    assert [api.put("/playbooks/commercial", json=edit).status_code for edit in edits] == [200, 409, 409]
    assert api.get("/reviews/commercial").json() == table
    unseen = {"playbook": "commercial", "document": "a.txt", "item": "Governing Law", "verdict": "reject", "seen": None}
    assert api.post("/decisions", json=unseen).status_code == 409


def test_what_is_uploaded_during_a_review_is_reviewed_too(serve, monkeypatch):
    upload(api := serve(light_models()), "a.txt", SECRET)
    begun, release, answer = threading.Event(), threading.Event(), Engine._answer
    monkeypatch.setattr(Engine, "_answer", lambda *given: (begun.set(), release.wait(), answer(*given))[-1])
    first = api.post("/jobs", json=REVIEW).json()
    try:
        assert begun.wait(60)
        upload(api, "a.txt", SECRET.replace("Qoppastan", "Utah"), replace=True)
        upload(api, "b.txt", agreement("Agreement", "Kept Ltd", "Ibis Inc.", "Ohio"))
        second = api.post("/jobs", json=REVIEW).json()
    finally:
        release.set()
    assert [finished(api, job)["done"] for job in (first, second)] == [2, 4]
    rows = api.get(f"/jobs/{second['id']}/results").json()["items"]
    assert [row["cells"][0]["answer"] for row in rows] == ["Utah", "Ohio"]
