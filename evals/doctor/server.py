"""What a model server can do."""

import json
from collections.abc import Iterator
from typing import cast
from uuid import uuid4

from pincite.evals.doctor.check import Check
from pincite.evals.doctor.questions import check_answers
from pincite.pipeline import Models, ModelUnavailable
from pincite.readers.connection import ServerFailed
from pincite.readers.reading import Prompt
from pincite.readers.servers import ServedReader
from pincite.readers.servers.llama_server import LlamaServer
from pincite.readers.servers.ollama import Ollama
from pincite.readers.servers.vllm import Vllm
from pincite.readers.window import Overflow

_LEAST_WINDOW, _GOOD_WINDOW = 4_096, 16_384
_CACHED_WORDS = 1_300  # Hosted servers cache only from 1,024 tokens on.
_START_ONE = (
    "check the URL and the options, or start a server: `ollama serve`, `llama-server -m MODEL.gguf -c 32768`,"
    " or the vLLM command that `pincite plan MODEL --tokens 32000` prints"
)
_LONGER_WINDOW = {
    Vllm.kind: "restart it with the command that `pincite plan MODEL --tokens 32000` prints",
    LlamaServer.kind: "llama-server -m MODEL.gguf -c 32768",
    Ollama.kind: "ollama pull qwen3:8b",
}


def check_server(models: Models) -> Iterator[Check]:
    try:
        reader = cast(ServedReader, models.reader)
    except ModelUnavailable as error:
        yield Check("Server", str(error), "fault", _START_ONE)
        return
    yield Check("Server", f"{reader.kind}, at {models.settings.server}")
    yield Check("Reader", reader.name)
    yield (window := _window(reader, models.settings.server_window))
    if window.state == "fault":
        return
    try:
        yield _schemas(reader)
        yield _prefix_cache(reader)
    except (ServerFailed, Overflow) as error:
        yield Check("Replies", str(error), "fault", "see the server's log, and then run pincite doctor again")
        return
    yield _thinking(reader, models.settings.thinking)
    yield from check_answers(models)


def _window(reader: ServedReader, stated: int | None) -> Check:
    found = f"{reader.longest:,} tokens"
    mend = "raise the server's context length, and give it with --server-window 32768"
    if not stated:
        mend = _LONGER_WINDOW.get(reader.kind, mend)
    if reader.longest < _LEAST_WINDOW:
        return Check("Window", f"{found}, which leaves hardly any room for a document", "fault", mend)
    if reader.longest < _GOOD_WINDOW:
        return Check("Window", f"{found}, so many contracts must be read in slices", "advice", mend)
    return Check("Window", found)


def _schemas(reader: ServedReader) -> Check:
    """Only the schema knows the word."""
    word = {"type": "string", "enum": ["Zy"]}
    schema = {"type": "object", "properties": {"word": word}, "required": ["word"], "additionalProperties": False}
    (reading,) = reader.read([Prompt("Reply in JSON.", "Give one word.", schema=json.dumps(schema))], 64)
    if "".join(reading.text.split()) == '{"word":"Zy"}':
        return Check("Schemas", "replies are held to them")
    mend = "update the server, or turn on its structured outputs"
    if reader.kind == Ollama.kind:  # For some reasoning models it applies a schema only after their thoughts.
        mend = 'update Ollama; for a reasoning model, set thinking = "low" in pincite.toml'
    return Check("Schemas", "not applied, so a reply in another form ends as an error", "advice", mend)


def _prefix_cache(reader: ServedReader) -> Check:
    if reader.kind == Ollama.kind:
        return Check("Prefix cache", "always on in Ollama, which does not report its use")
    text = f"List {uuid4().hex}:{' red blue' * (_CACHED_WORDS // 2)}"
    asked = [Prompt("Answer.", f"{text}\nIs {each} listed?", choices=("Yes", "No")) for each in ("red", "green")]
    usage = reader.read(asked, 1)[1].usage
    if usage.cached_tokens > usage.prompt_tokens / 2:
        return Check("Prefix cache", f"on: a second question reused {usage.cached_tokens / usage.prompt_tokens:.0%}")
    mend = {
        Vllm.kind: "vllm serve MODEL --enable-prefix-caching --enable-prompt-tokens-details",
        LlamaServer.kind: "llama-server -m MODEL.gguf --cache-prompt",
    }.get(reader.kind, "turn on the server's prompt caching, if it has any")
    return Check("Prefix cache", "off or not reported, so each question may read its contract again", "advice", mend)


def _thinking(reader: ServedReader, effort: str) -> Check:
    if effort == "off" and reader.thinks:
        mend = 'set thinking = "low" in pincite.toml, so that long prompts leave room for it'
        return Check("Thinking", "the model thinks although it is asked not to", "advice", mend)
    if effort != "off" and not reader.thinks:
        mend = 'set thinking = "off" in pincite.toml, or serve a reasoning model'
        return Check("Thinking", f"set to {effort}, but the model showed no thoughts", "advice", mend)
    return Check("Thinking", effort)
