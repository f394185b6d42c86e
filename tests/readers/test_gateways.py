"""Hosted servers and gateways: their addresses, and what they refuse."""

import json

import pytest

from pincite.readers.connection import Connection
from pincite.readers.reading import Prompt
from pincite.readers.servers import connect
from tests.model_servers import Plain, allowance, standing_in

PROMPT = Prompt("Read.", "Which law?")
AZURE = "/openai/deployments/firm-4o/chat/completions?api-version=2024-10-21"


def reader(server, path="", notes=None):
    note = pytest.fail if notes is None else notes.append
    return connect(Connection(server.url + path, 30, "secret"), window=4096, note=note)


def with_schema(title="first"):
    return Prompt("Reply in JSON.", "Which law?", schema=json.dumps({"type": "object", "title": title}))


def format_of(body):
    return body.get("response_format", {}).get("type")


@pytest.mark.parametrize(
    ("given", "route"),
    [
        (AZURE, AZURE),
        (AZURE.replace("/chat/completions", ""), AZURE),
        ("/v1beta/openai/", "/v1beta/openai/chat/completions"),
        ("/api/paas/v4", "/api/paas/v4/chat/completions"),
        ("/openai/v1/", "/openai/v1/chat/completions"),
        ("/api/chat/completions", "/api/chat/completions"),
        ("/behind-a-proxy", "/behind-a-proxy/v1/chat/completions"),
    ],
)
def test_a_url_is_taken_as_it_is_given(given, route):
    with standing_in(Plain, route=route) as server:
        served = reader(server, given)
        assert served.read([PROMPT], 8)[0].text == "Nevada"
        assert server.headers["Authorization"] == "Bearer secret"
        on_azure = ("secret", "firm-4o") if route == AZURE else (None, "default")
        assert (server.headers["api-key"], served.name) == on_azure


def test_fewer_log_probabilities_are_asked_for_where_they_are_capped():
    with standing_in(Plain, refuses=lambda body: body.get("top_logprobs", 0) > 5 and 400) as server:
        assert reader(server).odds([PROMPT], ["Yes"]) == [[pytest.approx(0.905, abs=1e-3)]]


def test_the_user_hears_once_that_log_probabilities_are_forbidden():
    with standing_in(Plain, refuses=lambda body: "logprobs" in body and 403) as server:
        notes = []
        assert reader(server, notes=notes).odds([PROMPT] * 2, ["Nevada", "Ohio"]) == [[1, 0]] * 2
        assert len(notes) == 1 and "refuses log-probabilities" in notes[0]


@pytest.mark.parametrize(("least", "noted"), [(16, 0), (50, 1)])
def test_a_refused_probe_loses_no_reply(least, noted):
    with standing_in(Plain, refuses=lambda body: allowance(body) < least and 400) as server:
        notes = []
        assert reader(server, notes=notes).read([PROMPT], 50)[0].text == "Nevada"
        assert len(notes) == noted


@pytest.mark.parametrize(("taken", "used"), [({"json_object", None}, "json_object"), ({None}, None)])
def test_a_server_that_takes_no_schema_gets_json_mode_or_the_instructions_alone(taken, used):
    traits = {"answer": '```json\n{"law": "Nevada"}\n```', "applies_schemas": False}
    with standing_in(Plain, refuses=lambda body: format_of(body) not in taken and 400, **traits) as server:
        served = reader(server)
        served.read([with_schema()], 8)
        server.requests.clear()
        assert served.read([with_schema()], 8)[0].text == '{"law": "Nevada"}'
        assert list(map(format_of, server.requests)) == [used]


def test_one_refused_schema_does_not_stop_the_others_being_sent():
    with standing_in(Plain, refuses=lambda body: "odd" in json.dumps(body) and 400) as server:
        served = reader(server)
        for title in ("first", "odd", "last"):
            served.read([with_schema(title)], 8)
        assert list(map(format_of, server.requests[-2:])) == ["json_object", "json_schema"]
