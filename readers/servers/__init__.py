"""Readers behind a model server. `connect` finds out which kind of server it is."""

from collections.abc import Callable
from typing import Any

from pincite.readers.connection import Connection, Refused, ServerFailed
from pincite.readers.reading import Effort, Thinking
from pincite.readers.servers.llama_server import LlamaServer
from pincite.readers.servers.ollama import Ollama
from pincite.readers.servers.openai_compatible import OpenAICompatible
from pincite.readers.servers.reader import CONCURRENCY, ServedReader
from pincite.readers.servers.server import Server, choose_model, understood
from pincite.readers.servers.vllm import Vllm

__all__ = ["ServedReader", "connect"]

_WINDOW_KEYS = ("max_model_len", "context_length", "context_window")


def connect(
    connection: Connection,
    model: str | None = None,
    window: int | None = None,
    concurrency: int = CONCURRENCY,
    note: Callable[[str], None] = lambda _: None,
    thinking: Thinking | None = None,
) -> ServedReader:
    """`window` stands in for one that the server does not tell, and otherwise can only lower it."""
    thinking = thinking or Thinking()
    with understood():
        server = _identify(connection, model or connection.deployment, window, note, thinking.effort)
    return ServedReader(server, min(server.window, window or server.window), concurrency, thinking)


def _identify(
    connection: Connection, model: str | None, window: int | None, note: Callable[[str], None], effort: Effort
) -> Server:
    cards = _model_cards(connection)
    if "default_generation_settings" in (properties := connection.probe("/props")):
        return LlamaServer(connection, choose_model(list(cards), model), properties.get("role") == "router", effort)
    if "version" in connection.probe("/api/version") and "models" in (tags := connection.probe("/api/tags")):
        return Ollama(connection, tags["models"] or [], model, window, effort)
    # vLLM lists its model first, and then the adapters of that model.
    names = [name for name, card in cards.items() if model or not card.get("parent")]
    name = choose_model(names, model) if names else model
    told = next((cards[name][key] for key in _WINDOW_KEYS if name in cards and cards[name].get(key)), None)
    if name and told and Vllm.answers_at(connection, name):
        return Vllm(connection, name, int(told), effort)
    if not (window := told or window):
        raise ServerFailed(
            "it does not tell its window, so it might cut prompts silently;"
            " give its context length with --server-window TOKENS, or as server_window in pincite.toml"
        )
    return OpenAICompatible(connection, name, int(window), note, effort)


def _model_cards(connection: Connection) -> dict[str, dict[str, Any]]:
    """Empty where the server offers chat alone."""
    try:
        return {card["id"]: card for card in connection.call("/v1/models").get("data") or ()}
    except Refused as refusal:
        if refusal.status == 401:
            raise
        return {}
