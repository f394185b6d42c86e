"""Reasoning models behind each kind of server."""

import json

import pytest

from pincite.readers.connection import Connection, ServerFailed
from pincite.readers.reading import Prompt, Thinking
from pincite.readers.servers import connect
from tests.model_servers import Ollama, Plain, Vllm, allowance, standing_in

PROMPT = Prompt("Read.", "Which law?")
CHOICE = Prompt("Read.", "Which law?", choices=("Ohio", "Nevada"))
WAYS = [(kind, way) for kind in (Vllm, Ollama, Plain) for way in ("apart", "tagged", "closing tag")]
GPT_OSS = {"capabilities": ["completion", "thinking"], "details": {"family": "gptoss"}}


def reader(server, effort="off", tokens=200):
    return connect(Connection(server.url, 30), window=4096, thinking=Thinking(effort, tokens))


@pytest.mark.parametrize(("kind", "way"), [*WAYS, (Plain, "hidden")])
def test_a_model_that_cannot_stop_thinking_gets_room_and_its_thoughts_reach_no_answer(kind, way):
    with standing_in(kind, thoughts="No, " + "Ohio? " * 99, thinks_in=way) as server:
        assert reader(server).read([CHOICE], 8)[0].text == "Nevada"
        assert reader(server).odds([PROMPT], ["No", "Nevada"]) == [[0, 1]]
        served = reader(server)
        (first,) = served.read([PROMPT], 8)
        server.requests.clear()
        (second,) = served.read([PROMPT], 8)
        assert [(each.text, each.finished) for each in (first, second)] == [("Nevada", True)] * 2
        assert list(map(allowance, server.requests)) == [208]


@pytest.mark.parametrize(("kind", "way"), WAYS)
def test_a_reply_that_runs_out_while_thinking_is_tried_once_more(kind, way):
    with standing_in(kind, thoughts="Ohio? " * 100, thinks_in=way) as server:
        served = reader(server, "high")
        served.read([PROMPT], 8)
        server.thoughts *= 3
        assert served.read([PROMPT], 8)[0].text == "Nevada"
        server.thoughts *= 3
        server.requests.clear()
        with pytest.raises(ServerFailed, match="still thinking after 608 tokens; raise thinking_tokens"):
            served.read([PROMPT], 8)
        assert list(map(allowance, server.requests)) == [208, 608]


def test_prompts_leave_room_for_the_thinking_that_was_asked_for():
    with standing_in(Vllm, thoughts="Ohio? " * 100) as server:
        assert [reader(server, *each).longest for each in (("off",), ("low",), ("low", 9000))] == [4096, 3896, 3072]
        with pytest.raises(ServerFailed, match='set thinking = "low"'):
            reader(server).read([Prompt("Read.", "word " * 4050)], 8)


@pytest.mark.parametrize(
    ("details", "sent"),
    [
        ({}, [False, False]),
        ({"capabilities": ["thinking"]}, [False, True]),
        (GPT_OSS, ["low", "high"]),
        ({"capabilities": ["thinking"], "thinking": {"values": [False, "low", "high"]}}, [False, "high"]),
    ],
)
def test_ollama_is_sent_what_the_model_understands(details, sent):
    with standing_in(Ollama, details=details) as server:
        for effort in ("off", "high"):
            reader(server, effort).read([PROMPT], 8)
        assert [each["think"] for each in server.requests] == sent


@pytest.mark.parametrize("kind", [Vllm, Plain])
def test_the_effort_is_sent_to_the_server_and_to_the_template(kind):
    with standing_in(kind) as server:
        reader(server, "medium").read([PROMPT], 8)
        sent = server.requests[0]
        assert (sent["reasoning_effort"], sent["chat_template_kwargs"]["enable_thinking"]) == ("medium", True)


def test_vllm_is_asked_in_the_way_that_its_model_takes():
    with standing_in(Vllm) as server:
        served = reader(server)
        server.faults = [(400, json.dumps({"error": {"param": "reasoning_effort"}}))]
        for _ in range(2):
            served.read([PROMPT], 8)
        assert [each["reasoning_effort"] for each in server.requests] == ["none", "low", "low"]
    with standing_in(Vllm, unknown={"chat_template_kwargs"}) as server:
        assert reader(server).read([PROMPT], 8)[0].text == "Nevada"
