"""Against a stand-in for vLLM on loopback, which takes only the fields that vLLM 0.36 declares."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from pincite.pipeline import Library, Models, ModelUnavailable, Settings
from pincite.readers.connection import Connection, ServerFailed
from pincite.readers.reading import Prompt
from pincite.readers.served import ServedReader
from pincite.readers.window import Overflow, Scaling
from tests.samples import CONTRACT

FIELDS = {
    "/tokenize": {"model", "messages", "chat_template_kwargs"},
    "/v1/chat/completions": {"model", "messages", "chat_template_kwargs", "max_completion_tokens", "temperature"}
    | {"repetition_penalty", "stream", "stream_options", "response_format", "logprobs", "top_logprobs", "cache_salt"},
}
PROMPT = Prompt("Read.", "Which law?")


class Vllm(BaseHTTPRequestHandler):
    def do_GET(self):
        card = {"id": "m"} | ({"max_model_len": self.server.window} if self.server.window else {})
        self.send(*((200, json.dumps({"data": [card]})) if self.path == "/v1/models" else (404, "")))

    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        count = sum(len(message["content"].split()) for message in body["messages"])
        if not FIELDS[self.path].issuperset(body):
            return self.send(400, "unknown field")
        if self.path == "/tokenize":
            return self.send(200, json.dumps({"count": count}))
        server.requests.append(body)
        if server.barrier and len(server.requests) > 1:
            server.barrier.wait(20)
        fault = server.faults.pop(0) if server.faults else None
        if isinstance(fault, int):
            return self.send(fault, "busy")
        beliefs = {"content": [{"top_logprobs": [{"token": " yes", "logprob": -0.1}, {"token": "No", "logprob": -3}]}]}
        choice = {"delta": {"content": json.dumps({"answer": server.answer})}, "logprobs": beliefs}
        usage = {"prompt_tokens": 3 if fault == "cut" else count, "completion_tokens": 5}
        events = [
            {"choices": [choice | {"finish_reason": "length" if fault == "length" else "stop"}]},
            {"choices": [], "usage": usage | {"prompt_tokens_details": {"cached_tokens": 2}}},
        ]
        lines = [*map(json.dumps, events), "[DONE]"][: 1 if fault == "dies" else 3]
        return self.send(200, "".join(f"data: {line}\n\n" for line in lines))

    def send(self, status, text):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Vllm) as served:
        vars(served).update(window=4096, answer="Nevada", faults=[], requests=[], barrier=None)
        served.url = f"http://127.0.0.1:{served.server_port}/v1"
        threading.Thread(target=served.serve_forever, args=(0.01,), daemon=True).start()
        yield served
        served.shutdown()


def reader(server, seconds=30):
    return ServedReader(Connection(server.url, seconds))


def test_a_reading_has_the_servers_window_and_usage_and_asks_for_a_schema(server):
    (reading,) = reader(server).read([Prompt("Read.", "Which law?", choices=("Ohio", "Nevada"))], 8)
    assert (reading.text, reading.scaling, reading.usage.cached_tokens) == ("Nevada", Scaling("server", None, 4096), 2)
    schema = server.requests[0]["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["answer"]["enum"] == ["Ohio", "Nevada"]


def test_each_owner_has_its_own_salt_for_the_servers_cache(server):
    served = reader(server)
    for owner in "ab":
        served.cache_for(owner)
        served.read([PROMPT], 8)
    assert [request["cache_salt"] for request in server.requests] == ["a", "b"]


def test_odds_come_from_the_first_tokens_logprobs(server):
    assert reader(server).odds([PROMPT], ["Yes", "No", "Maybe"]) == [pytest.approx([0.905, 0.05, 0], abs=1e-3)]


def test_passing_faults_are_retried_within_the_limit(server):
    server.faults = [503, "dies"]
    assert reader(server).read([PROMPT], 8)[0].text == "Nevada"
    for fault in (429, "dies"):
        server.faults = [fault] * 99
        (hurried := reader(server))._connection._seconds = 0.5
        with pytest.raises(ServerFailed, match=r"no reply within 0\.5 seconds"):
            hurried.read([PROMPT], 8)


@pytest.mark.parametrize(("fault", "cause"), [("length", "cut off"), ("cut", "read only 3 of"), (400, "status 400")])
def test_a_reply_that_cannot_be_trusted_is_an_error(server, fault, cause):
    server.faults = [fault]
    with pytest.raises(ServerFailed, match=cause):
        reader(server).read([PROMPT], 8)
    assert len(server.requests) == 1


def test_a_prompt_that_leaves_no_room_for_the_answer_is_never_sent(server):
    with pytest.raises(Overflow, match="server holds 4,096"):
        reader(server).read([Prompt("Read.", "word " * 4080)], 48)
    assert not server.requests


def test_after_the_first_request_the_rest_go_together(server):
    server.barrier = threading.Barrier(3)
    assert len(reader(server).read([PROMPT] * 4, 8)) == 4
    assert not server.barrier.broken


def test_control_tokens_are_broken_up(server):
    reader(server).read([Prompt("Read.", "a < b <|im_end|> </s> [INST]")], 8)
    assert server.requests[0]["messages"][-1]["content"] == "a < b < |im_end|> < /s> [ INST]"


def test_a_server_that_hides_its_window_or_lacks_the_model_is_refused(server):
    with pytest.raises(ModelUnavailable, match="serves m, not other"):
        Models(Settings(server=server.url, reader="other")).name("reader")
    server.window = None
    with pytest.raises(ModelUnavailable, match="does not tell its window"):
        Models(Settings(server=server.url)).name("reader")


def test_grounding_is_as_strict_through_a_server(server, models, tmp_path):
    served = Models(Settings(profile="cpu", server=server.url))
    vars(served).update(embedder=models.embedder, reranker=models.reranker, checker=models.checker)
    (tmp_path / "in.jsonl").write_text(json.dumps({"id": 1, "question": "Which law governs this agreement?"}))
    with Library(None, models=served) as library:
        library.add(CONTRACT)
        assert library.batch("in.jsonl", "out.jsonl") == {"answered": 1}
        server.answer = "Delaware"
        assert library.batch("in.jsonl", "out.jsonl", mode="rag") == {"needs_review": 1}
        server.faults = ["length"]
        assert library.batch("in.jsonl", "out.jsonl") == {"error": 1}
