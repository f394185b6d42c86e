import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from pincite.service.cli import main
from tests.service.calls import bearer, finished, upload
from tests.standins import light_models

RULING = {"playbook": "commercial", "document": "a.txt", "item": "Insurance", "verdict": "reject"}


def pincite(*words, **options):
    return CliRunner().invoke(main, [*words, "--library", "served"], catch_exceptions=False, **options)


@pytest.fixture
def api(serve, monkeypatch):
    """With the matter acme, which has a document, a decision, a job and a grant."""
    monkeypatch.setattr("pincite.pipeline.answering.answerer.Answerer.answer", lambda self, asked: self.retrieve(asked))
    api = serve(light_models())
    assert pincite("matter", "add", "acme").exit_code == 0
    api.ann = bearer(pincite("key", "add", "Ann", "--matter", "acme", "--matter", "default").stdout.strip())
    api.headers.update(bearer(api.backend.keys.add("Root", "admin", ["*"])))
    api.base_url = api.acme = f"{api.root}/api/matters/acme"
    upload(api, "a.txt", "The laws of Qoppastan govern.", headers=api.ann).raise_for_status()
    api.post("/decisions", json=RULING).raise_for_status()
    finished(api, api.post("/jobs", json={"kind": "batch", "questions": [{"id": 1, "question": "Qoppastan?"}]}).json())
    return api


def by_route(api):
    refused = api.delete(api.acme)
    assert (refused.status_code, "1 decision," in refused.text) == (409, True)
    assert api.delete(api.acme, params={"force": True}).json() == {"name": "acme", "decisions": 1}


def by_command(api):
    assert (
        "1 decision, which would be deleted with it; to go ahead, give --force"
        in pincite("matter", "remove", "acme").stderr
    )
    assert pincite("matter", "remove", "acme", "--force").stdout == "Removed acme, with 1 decision.\n"


def by_hand(api):
    shutil.rmtree("served/matters/acme")


@pytest.mark.parametrize("remove", [by_route, by_command, by_hand])
def test_a_removed_matter_leaves_nothing(api, remove):
    remove(api)
    assert api.get("/text/a.txt").status_code == 404
    files = [path for path in Path("served").rglob("*") if path.is_file()]
    assert [path for path in files if any(word in path.read_bytes() for word in (b"Qoppastan", b"acme"))] == []
    assert (pincite("matter", "list").stdout, api.backend.keys.grants()[0].matters) == ("default\n", ("default",))
    api.put(api.acme).raise_for_status()
    assert [api.get(path).json()["total"] for path in ("/documents", "/jobs", "/decisions")] == [0, 0, 0]
    assert api.get("/documents", headers=api.ann).status_code == 404


def test_a_folder_that_is_deleted_and_made_again_unseen_is_another_matter(api):
    by_hand(api)
    Path("served/matters/acme").mkdir()
    assert api.get("/documents", headers=api.ann).status_code == 404
    assert [api.get(path).json()["total"] for path in ("/documents", "/jobs")] == [0, 0]


def test_a_backup_keeps_its_grants_and_the_library_itself_cannot_be_removed(api):
    pincite("backup", "copy")
    listed = CliRunner().invoke(main, ["key", "list", "--json", "--library", "copy"]).stdout
    assert json.loads(listed)[0]["matters"] == ["acme", "default"]
    assert [pincite("matter", "remove", name, "--force").exit_code for name in ("default", "..", "none")] == [1, 1, 1]


def test_removing_a_document_with_decisions_asks_first(api, monkeypatch):
    def remove(**options):
        return CliRunner().invoke(main, ["remove", "a.txt", "--library", "served/matters/acme"], **options)

    assert api.delete("/documents/a.txt").status_code == 409
    assert "give --force" in remove(input="y\n").stderr
    monkeypatch.setattr("pincite.service.cli.options._is_interactive", lambda: True)
    assert (remove(input="n\n").exit_code, api.get("/decisions").json()["total"]) == (1, 1)
    assert remove(input="y\n").stdout.endswith("Removed a.txt, with 1 decision.\n")


def test_a_stale_decision_comes_back_with_the_newer_one(api):
    for unseen in ({}, {"over": None}, {"seen": None}):
        refused = api.post("/decisions", json=RULING | {"verdict": "undo"} | unseen, headers=api.ann)
        newer = refused.json()["error"]["newer"]
        assert (refused.status_code, newer["by"]) == (409, "Root")
    undone = api.post("/decisions", json=RULING | {"verdict": "undo", "over": newer["id"]}, headers=api.ann)
    assert undone.json()["decision"] is None
