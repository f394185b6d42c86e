"""Stand-ins for model servers on loopback, for faults that real ones do not make on demand. A word is a token."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from pincite.pipeline.answering.schema import Check, Plan, Reply, schema_of

SCHEMAS = {form.__name__: schema_of(form) for form in (Reply, Check, Plan)}
CHAT = "/v1/chat/completions"
LOGPROBS = [{"top_logprobs": [{"token": " yes", "logprob": -0.1}, {"token": "No", "logprob": -3}]}]


class StandIn(BaseHTTPRequestHandler):
    def do_GET(self):
        self.route(None)

    def do_POST(self):
        self.route(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

    def route(self, body):
        if self.path not in (self.server.route, "/api/chat"):
            reply = self.describe(body)
            return self.send(404, "") if reply is None else self.send(200, json.dumps(reply))
        server = self.server
        server.requests.append(body)
        server.headers = self.headers
        server.on_request(body)
        fault = server.faults.pop(0) if server.faults else None
        if isinstance(fault, tuple):
            return self.send(*fault)
        if unknown := server.unknown.intersection(body):
            return self.send(400, f"unknown fields {unknown}")
        if status := server.refuses(body):
            return self.send(status, "not here")
        held = ({"response_format", "format"} & set(body)) and server.applies_schemas
        text = json.dumps({"answer": server.answer}) if held else server.answer
        thoughts = server.thoughts.split()
        if thoughts and len(thoughts) >= allowance(body):
            text, fault = None, "length"
        self.thoughts = " ".join(thoughts[: allowance(body)])
        if thoughts and server.thinks_in in ("tagged", "closing tag"):
            opening = "<think>" if server.thinks_in == "tagged" else ""
            text, self.thoughts = opening + self.thoughts + ("" if text is None else f"</think>\n{text}"), ""
        return self.chat(body, text or "", min(words(body), server.cuts_at), fault)

    def send(self, status, text, kind="application/json"):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


class Vllm(StandIn):
    def describe(self, body):
        if self.path == "/tokenize":
            return {"count": words(body)}
        cards = [{"id": "m", "max_model_len": self.server.window}, {"id": "adapter", "parent": "m"}]
        return {"data": cards} if self.path == "/v1/models" else None

    def chat(self, body, text, count, fault):
        delta = {"content": text, "reasoning": self.thoughts}
        choice = {"delta": delta, "logprobs": {"content": LOGPROBS} if body.get("logprobs") else None}
        usage = {"prompt_tokens": count, "completion_tokens": 5, "prompt_tokens_details": {"cached_tokens": 2}}
        events = [{"choices": [choice | {"finish_reason": fault or "stop"}]}, {"choices": [], "usage": usage}]
        lines = [*map(json.dumps, events), "[DONE]"][: 1 if fault == "dies" else 3]
        self.send(200, "".join(f"data: {line}\n\n" for line in lines), "text/event-stream")


class Plain(StandIn):
    def describe(self, body):
        listed = self.path == "/v1/models" and self.server.models
        return {"data": [{"id": name} for name in self.server.models]} if listed else None

    def chat(self, body, text, count, fault):
        choice = {"message": {"content": text}, "finish_reason": fault or "stop"}
        if body.get("logprobs") and self.server.gives_logprobs:
            choice["logprobs"] = {"content": LOGPROBS}
        usage = {"usage": {"prompt_tokens": count, "completion_tokens": 5}} if self.server.gives_usage else {}
        if self.server.thinks_in == "hidden":
            usage["usage"]["completion_tokens_details"] = {"reasoning_tokens": len(self.thoughts.split())}
        else:
            choice["message"]["reasoning_content"] = self.thoughts
        self.send(200, json.dumps({"choices": [choice], **usage}))


class Ollama(StandIn):
    def describe(self, body):
        return {
            "/api/version": {"version": "0.24.0"},
            "/api/tags": {"models": [{"name": f"{name}:latest"} for name in self.server.models]},
            "/api/show": {"model_info": {"llama.context_length": self.server.window}, **self.server.details},
        }.get(self.path)

    def chat(self, body, text, count, fault):
        last = {"done": True, "done_reason": fault or "stop", "prompt_eval_count": count, "eval_count": 5}
        events = [{"message": {"content": text, "thinking": self.thoughts}}, {"message": {"content": ""}, **last}]
        self.send(200, "".join(f"{json.dumps(event)}\n" for event in events[: 1 if fault == "dies" else 2]))


def words(body):
    return sum(len(message["content"].split()) for message in body["messages"])


def allowance(body):
    return body.get("max_tokens") or body.get("max_completion_tokens") or body["options"]["num_predict"]


@contextmanager
def standing_in(kind, **traits):
    """A fault is a finish reason, "dies", or a status with its text.

    `thinks_in` is where `thoughts` go: "apart", "hidden", or into the text, "tagged" or with only a "closing tag".
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), kind, bind_and_activate=False) as server:
        server.request_queue_size = 64
        server.server_bind()
        server.server_activate()
        vars(server).update(
            url=f"http://127.0.0.1:{server.server_port}",
            window=4096,
            models=["m"],
            details={},
            answer="Nevada",
            faults=[],
            requests=[],
            on_request=lambda body: None,
            unknown=set(),
            refuses=lambda body: None,
            route=CHAT,
            thoughts="",
            thinks_in="apart",
            cuts_at=10**9,
            applies_schemas=True,
            gives_logprobs=True,
            gives_usage=True,
        )
        vars(server).update(traits)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
