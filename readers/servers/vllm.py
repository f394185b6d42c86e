"""vLLM."""

from collections.abc import Callable
from typing import Any, TypeVar

from pincite.readers.connection import Connection, Refused
from pincite.readers.reading import Effort
from pincite.readers.servers.chat_api import stream_completion
from pincite.readers.servers.server import Completion, Messages, Request, overflow_recognised

Result = TypeVar("Result")
_THINKING_FIELDS = ("reasoning_effort", "chat_template")


class Vllm:
    kind = "vLLM"
    has_tokenizer = True
    slots: int | None = None

    def __init__(self, connection: Connection, name: str, window: int, effort: Effort) -> None:
        self._connection, self.name, self.window = connection, name, window
        self._ways = _ways_to_ask_for(effort)

    @staticmethod
    def answers_at(connection: Connection, name: str) -> bool:
        """A gateway in front of vLLM may pass on its model list but not its tokenizer."""
        hello = [{"role": "user", "content": "Hello."}]
        return "count" in connection.probe("/tokenize", {"model": name, "messages": hello})

    def count(self, messages: Messages) -> int:
        body = {"model": self.name, "messages": messages}
        return int(self._with_effort(lambda fields: self._connection.call("/tokenize", body | fields))["count"])

    def complete(self, request: Request) -> Completion:
        # Left to itself, vLLM takes the penalty from the model's generation config.
        own = {"repetition_penalty": 1.0} | ({"cache_salt": request.owner} if request.owner else {})
        return self._with_effort(lambda fields: stream_completion(self._connection, self.name, request, own | fields))

    def _with_effort(self, send: Callable[[dict[str, Any]], Result]) -> Result:
        """A refusal names the field at fault, and the next way is then used for good."""
        while True:
            way, *others = self._ways
            try:
                with overflow_recognised():
                    return send(way)
            except Refused as refusal:
                if not (others and any(field in str(refusal) for field in _THINKING_FIELDS)):
                    raise
                self._ways = others


def _ways_to_ask_for(effort: Effort) -> list[dict[str, Any]]:
    """gpt-oss and older versions of vLLM refuse the effort "none". Mistral's tokenizers refuse template arguments."""
    switch = {"chat_template_kwargs": {"enable_thinking": effort != "off"}}
    if effort == "off":
        return [switch | {"reasoning_effort": "none"}, switch | {"reasoning_effort": "low"}, {}]
    return [switch | {"reasoning_effort": effort}, {"reasoning_effort": effort}]
