"""vLLM."""

from typing import Any

from pincite.readers.connection import Connection
from pincite.readers.servers.chat_api import NO_THINKING, stream_completion
from pincite.readers.servers.server import Completion, Messages, Request, overflow_recognised


class Vllm:
    has_tokenizer = True
    slots: int | None = None

    def __init__(self, connection: Connection, name: str, window: int) -> None:
        self._connection, self.name, self.window = connection, name, window

    @staticmethod
    def answers_at(connection: Connection, name: str) -> bool:
        """A gateway in front of vLLM may pass on its model list but not its tokenizer."""
        return "count" in connection.probe("/tokenize", _to_count(name, [{"role": "user", "content": "Hello."}]))

    def count(self, messages: Messages) -> int:
        with overflow_recognised():
            return int(self._connection.call("/tokenize", _to_count(self.name, messages))["count"])

    def complete(self, request: Request) -> Completion:
        salt = {"cache_salt": request.owner} if request.owner else {}
        with overflow_recognised():
            # Left to itself, vLLM takes the penalty from the model's generation config.
            return stream_completion(self._connection, self.name, request, repetition_penalty=1.0, **salt)


def _to_count(name: str, messages: Messages) -> dict[str, Any]:
    return {"model": name, "messages": messages, **NO_THINKING}
