"""A model server on loopback that takes a fixed time for each reply, and tells how busy its slots were.

It speaks vLLM's protocol. Its replies have the form asked for and pass Pincite's checks, but say nothing true.
"""

import json
import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

SLOTS = 32
_WINDOW = 131_072
_SAID = "It says so."


class StandIn(ThreadingHTTPServer):
    request_queue_size = 8 * SLOTS

    def __init__(self, seconds: float) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.seconds, self.url = seconds, f"http://127.0.0.1:{self.server_port}"
        self.slots = threading.Semaphore(SLOTS)
        self.replies: list[None] = []

    def least_seconds(self) -> float:
        """The time of the requests since this was last asked, divided by the slots."""
        replies, self.replies = self.replies, []
        return len(replies) * self.seconds / SLOTS


@contextmanager
def standing_in(seconds: float) -> Iterator[StandIn]:
    with StandIn(seconds) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    server: StandIn

    def do_GET(self) -> None:
        cards = {"data": [{"id": "stand-in", "max_model_len": _WINDOW}]}
        self._send(200 if self.path == "/v1/models" else 404, json.dumps(cards))

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        tokens = sum(len(message["content"]) for message in body["messages"]) // 4
        if self.path == "/tokenize":
            return self._send(200, json.dumps({"count": tokens}))
        with self.server.slots:
            time.sleep(self.server.seconds)
        self.server.replies.append(None)
        fields = body["response_format"]["json_schema"]["schema"]["properties"]
        text = json.dumps(_reply(fields, body["messages"][-1]["content"]))
        choices = [{"delta": {"content": text}, "finish_reason": "stop"}]
        event = json.dumps({"choices": choices, "usage": {"prompt_tokens": tokens, "completion_tokens": 100}})
        return self._send(200, f"data: {event}\n\ndata: [DONE]\n\n", "text/event-stream")

    def _send(self, status: int, text: str, kind: str = "application/json") -> None:
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.end_headers()
            self.wfile.write(text.encode())

    def log_message(self, format: str, *args: Any) -> None:
        pass


def _reply(fields: dict[str, Any], request: str) -> dict[str, Any]:
    """A form is told by its fields. Every third item of a review is found."""
    items = [int(number) for number in re.findall(r"(?m)^Item (\d+)\.", request)]
    if "columns" in fields:
        column = {"name": "renews", "question": "Does it renew automatically?", "type": "yes/no"}
        return {"columns": [column], "conditions": [{"column": "renews", "test": "yes"}]}
    if "statements" in fields:
        return {"status": "answered", "answer": "Yes", "statements": [{"text": _SAID, "sentences": [1]}]}
    if "entries" in fields:
        found = {"verdict": "found", "sentences": [1], "says": _SAID}
        return {"entries": [{"item": item} | ({"verdict": "absent"} if item % 3 else found) for item in items]}
    if "checks" in fields:
        return {"checks": [{"item": item} for item in items]}
    return {"supported": True} if "supported" in fields else {"status": "unclear", "kind": "own"}
