import json
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import schemathesis
from click.testing import CliRunner
from hypothesis import HealthCheck, Phase, assume, given, settings

from pincite.service.cli import main
from pincite.service.matters.database import Database
from pincite.service.matters.keys import Keys
from tests.conftest import EXAMPLES
from tests.samples import lines, pdf
from tests.service.calls import bearer, finished, run_job, until, upload
from tests.service.stand_ins import stand_in_models
from tests.standins import light_models

WORDS = "This agreement is governed by the laws of Qoppastan."
BOOK = f"items:\n- {{title: Law, question: Is Qoppastan named, examples: ['{WORDS}', Ohio law governs., Utah law applies.]}}"  # noqa: E501
RULING = {"playbook": "book", "document": "secret.pdf", "item": "Law", "verdict": "accept"}
PUBLIC = {"/health", "/ready"}
BODIES = {
    "upload": {"files": {"file": ("new.txt", "Words.")}},
    "search": {"json": {"query": "governing law"}},
    "ask": {"json": {"question": "Which law governs?"}},
    "ask_streamed": {"json": {"question": "Which law governs?"}},
    "start_question": {"json": {"question": "Which law governs?"}},
    "correct_details": {"json": {"status": "signed"}},
    "put_playbook": {"json": {"yaml": "items: [{title: A, question: B}]"}},
    "create_playbook": {"json": {"yaml": "{name: Other, items: [{title: A, question: B}]}"}},
    "draft_playbook": {"json": {"questions": "Is there a cap?"}},
    "add_item": {"json": {"question": "Is there a floor?"}},
    "create_key": {"json": {"name": "New", "matters": ["default"]}},
    "change_key": {"json": {"role": "reader", "matters": ["default"]}},
    "decide": {"json": RULING},
    "start_job": {"json": {"kind": "review", "playbook": "book"}},
}


@pytest.fixture
def light(serve, monkeypatch):
    """With no models: an answer is only a search."""
    monkeypatch.setattr("pincite.pipeline.answering.answerer.Answerer.answer", lambda self, asked: self.retrieve(asked))
    return serve(light_models())


def furnish(api):
    """Fills the default matter, and returns a real value for every parameter of a path."""
    upload(api, "secret.pdf", pdf(lines(WORDS))).raise_for_status()
    api.put("/playbooks/book", json={"yaml": BOOK}).raise_for_status()
    job = run_job(api, kind="review", playbook="book")
    api.post("/decisions", json=RULING).raise_for_status()
    ids = {"job": job["id"], "answer": api.post("/ask", json={"question": "Which law governs?"}).json()["id"]}
    return {
        "matter": "default",
        "name": "secret.pdf",
        "page": 1,
        "playbook": "book",
        "key": "Spare",
        "question": "none",
        **ids,
    }


def _turn(method, path):
    """Deletions come last, and the matter's own last of all."""
    return method == "delete", method == "delete" and path.endswith("{matter}")


def every_call(api, values, key):
    """From the app's own schema, so a new route is included, and fails here until its parameters have values."""
    paths = api.app.openapi()["paths"]
    operations = [(method, path, each) for path in paths.keys() - PUBLIC for method, each in paths[path].items()]
    for method, path, operation in sorted(operations, key=lambda each: (_turn(*each[:2]), each[0], each[1])):
        name = operation["operationId"]
        body = BODIES[name] if "requestBody" in operation else {"params": {"force": True}} if method == "delete" else {}
        if name.endswith("_comparison"):
            body = {"params": dict.fromkeys(("old", "new"), values["name"])}
        yield name, path, api.request(method, api.root + path.format(**values), headers=bearer(key), **body)


def test_no_route_is_hidden_from_the_schema():
    source = "".join(path.read_text() for path in (Path(__file__).parents[3] / "service").rglob("*.py"))
    assert (
        len(re.findall(r"include_in_schema|\.mount\(|\.add_route\(|websocket", source)) == 2
    )  # The page and its files.


def test_a_key_for_another_matter_gets_nothing_from_any_route(light):
    api = light
    values, keys = furnish(api), api.backend.keys
    api.backend.matter("other", create=True)
    outsider, owner = keys.add("Out", "admin", ["other"]), keys.add("In", "admin", ["default"])
    keys.add("Spare", "reader", ["default"])
    for _, _, reply in every_call(api, values, "wrong"):
        assert reply.status_code == 401
    for matter in ("default", "other"):
        for _, path, reply in every_call(api, values | {"matter": matter}, outsider):
            assert reply.status_code == 404 or matter == "other" or "{matter}" not in path
            assert not re.search(f'Qoppastan|{values["job"]}|"default"|"secret|Spare', reply.text), path
            assert reply.headers.get("content-type") not in ("image/png", "application/pdf")
    replies = {name: reply for name, _, reply in every_call(api, values, owner)}
    failed = {name for name, reply in replies.items() if not reply.is_success}
    # It is the default matter, nothing was taught, and no question is open.
    assert failed == {"create_matter", "delete_matter", "undo_teaching", "stop_question"}
    assert "Qoppastan" in replies["search"].text


def test_roles_and_revoking(light):
    api = light
    values, keys = furnish(api), api.backend.keys
    reader, reviewer = keys.add("Rae", "reader", ["*"]), keys.add("Rev", "reviewer", ["default"])

    def refused(key):
        return {name for name, _, reply in every_call(api, values, key) if reply.status_code == 403}

    admins = {"metrics", "create_matter", "delete_matter", "delete_document", "delete_playbook"}
    admins |= {"list_keys", "create_key", "change_key", "revoke_key"}
    reviewers = {"upload", "correct_details", "decide", "start_job", "cancel_job", "delete_job", "delete_answer"}
    reviewers |= {"put_playbook", "create_playbook", "draft_playbook", "undo_teaching", "add_item"}
    assert refused(reader) == admins | reviewers
    assert refused(reviewer) == admins
    assert api.get("/decisions", headers=bearer(reader)).json()["items"][-1]["by"] == "Rev"
    assert not any(reader.encode() in path.read_bytes() for path in api.backend.folder.glob("*.sqlite3*"))
    keys.revoke("Rae")
    keys.revoke("Rev")
    assert [api.get("/documents", headers=each).status_code for each in (bearer(reader), bearer("none"))] == [401, 401]


def test_matters_share_no_cache_and_no_teaching(api):
    furnish(api)
    other = f"{api.root}/api/matters/other"
    api.put(other).raise_for_status()
    upload(api, "secret.pdf", pdf(lines(WORDS)), f"{other}/documents")
    asked = {"question": "Which law governs?", "mode": "window"}
    cached = [api.post(f"{base}/ask", json=asked).json()["usage"]["cached_tokens"] for base in ("", "", other, "")]
    assert cached[1] > cached[2] == cached[3]  # After a change of matter, only the fixed instructions are left.
    job = finished(api, api.post(f"{other}/jobs", json={"kind": "teach", "playbook": "nda"}).json(), other)
    assert "no decisions" in job["error"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "rebound.example"}, 403),
        ({"Host": "127.0.0.1.example"}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Host": "localhost:80", "Origin": "http://localhost:80"}, 201),
        ({"Host": "Review.example", "Origin": "https://review.example"}, 201),
    ],
)
def test_other_sites_cannot_drive_it(serve, headers, status):
    api = serve(light_models(), hosts=["review.example"])
    assert upload(api, "a.txt", "Words.", headers=headers).status_code == status
    assert api.get("/documents").json()["total"] == (status == 201)


def test_an_upload_is_limited_whether_or_not_it_states_its_size(serve):
    api = serve(light_models(), upload_bytes=5000)
    opening = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.txt"\r\n\r\n'
    chunks = iter([opening, *[b"word " * 200] * 8, b"\r\n--b--\r\n"])
    streamed = api.post("/documents", content=chunks, headers={"Content-Type": "multipart/form-data; boundary=b"})
    assert (streamed.status_code, upload(api, "a.txt", "word " * 2000).status_code) == (413, 413)


def test_the_first_start_makes_a_key_that_only_the_owner_can_read_and_prints_its_link(monkeypatch):
    monkeypatch.setattr("uvicorn.Server.run", lambda self, sockets: sockets[0].close())
    file = Path(".pincite/admin.key")

    def printed_key():
        printed = CliRunner().invoke(main, ["serve", "--port", "0"], catch_exceptions=False).stdout
        return next(iter(re.findall(r"http://127\.0\.0\.1:\d+/#key=(\S+)", printed)), None)

    first = printed_key()
    assert (file.read_text(), file.stat().st_mode & 0o777, printed_key()) == (first, 0o600, first)
    file.unlink()
    assert printed_key() == file.read_text() != first
    keys = Keys(Database(file.parent))
    assert keys.grant_for(first) is None
    keys.add("Ann", "admin", ["*"])
    keys.revoke("first-admin")
    assert (printed_key(), [each.name for each in keys.grants()]) == (None, ["Ann"])


def test_without_a_key_only_the_page_and_the_probes_answer(light):
    del light.headers["Authorization"]
    paths = "/", "/page/main.js", "/health", "/ready", "/openapi.json", "/api/matters", "/metrics", "/api/me"
    assert [light.get(light.root + path).status_code for path in paths] == [200] * 5 + [401] * 3


def test_a_key_that_is_revoked_while_its_question_runs_gets_no_answer(serve):
    upload(api := serve(stand_in_models()), "a.txt", WORDS)
    may_read, asked = api.backend.models.reader.may_read, {"question": "By which laws is this agreement governed?"}
    headers = bearer(api.backend.keys.add("Rae", "reader", ["*"]))
    may_read.clear()
    with ThreadPoolExecutor() as pool:
        whole, streamed = (pool.submit(api.post, path, json=asked, headers=headers) for path in ("/ask", "/ask/stream"))
        until(lambda: api.backend.reading.depth == 2)
        api.backend.keys.revoke("Rae")
        may_read.set()
    assert (whole.result().status_code, "no_key" in streamed.result().text) == (401, True)
    assert "event: answer" not in streamed.result().text


def test_keys_on_the_command_line():
    def run(*words):
        return CliRunner().invoke(main, ["key", *words])

    assert ("no library" in run("add", "Ann", "--matter", "*").stderr, Path(".pincite").exists()) == (True, False)
    assert [CliRunner().invoke(main, ["matter", "add", "acme"]).exit_code for _ in range(2)] == [0, 1]
    assert "no matter named" in run("add", "Ann", "--matter", "acne").stderr
    assert run("add", "Ann", "--matter", "acme").stdout.startswith("pincite_")
    assert (run("add", "Ann", "--matter", "acme").exit_code, run("add", "Bo", "--matter", "../x").exit_code) == (1, 1)
    assert (run("list").stdout, Path(".pincite/matters/acne").exists()) == ("Ann  reviewer  acme\n", False)
    assert (run("revoke", "Ann").exit_code, run("list").stdout) == (0, "There are no keys.\n")


def test_an_admin_hands_out_no_more_than_their_own(serve):
    api = serve(light_models())
    keys = f"{api.root}/api/keys"
    api.put(f"{api.root}/api/matters/acme").raise_for_status()
    root = bearer(api.post(keys, json={"name": "Root", "role": "admin", "matters": ["*"]}).json()["key"])
    made = api.post(keys, json={"name": "Ann", "role": "admin", "matters": ["acme"]}, headers=root)
    api.headers.update(bearer(made.json()["key"]))
    granted = [api.post(keys, json={"name": "A/B", "matters": [each]}).status_code for each in ("*", "default", "acme")]
    assert granted == [422, 422, 201]
    assert [each["name"] for each in api.get(keys).json()["items"]] == ["A/B", "Ann"]
    assert api.put(f"{keys}/A/B", json={"matters": ["*"]}).status_code == 422
    assert [api.delete(f"{keys}/{name}").status_code for name in ("Root", "Ann", "A/B")] == [404, 422, 204]


def test_schemathesis_finds_no_server_error(light):
    """Each request is also sent with real names in its path, so that it gets past "not found"."""
    api = light
    values, schema, statuses = furnish(api), schemathesis.openapi.from_url(f"{api.root}/openapi.json"), set()
    quick = settings(max_examples=EXAMPLES // 6, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    for operation in sorted(
        (each.ok() for each in schema.get_all_operations()), key=lambda each: each.method == "delete"
    ):
        for mode in schemathesis.GenerationMode:

            @quick
            @given(case=operation.as_strategy(generation_mode=mode))
            def attempt(case):
                assume(len(json.dumps(case.query, default=str)) < 10_000)  # uvicorn hangs up on a URL past 64 KiB.
                for real in ({"matter": "default"}, values):
                    case.path_parameters = {k: real.get(k, v) for k, v in (case.path_parameters or {}).items()}
                    statuses.add((reply := case.call(headers=bearer(api.backend.first_key))).status_code)
                    assert reply.status_code < 500, reply.text

            if mode.is_positive or operation.body or operation.query:
                attempt()
    assert {200, 404, 422} <= statuses
