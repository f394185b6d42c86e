"""Requests and replies of OpenAI's chat completions API, which all but Ollama are spoken to in."""

from typing import Any

from pincite.readers.connection import Connection, ServerFailed
from pincite.readers.reading import Effort
from pincite.readers.servers.server import TOP_LOGPROBS, Completion, Request, top_logprobs

CHAT = "/v1/chat/completions"


def template_fields(effort: Effort) -> dict[str, Any]:
    """Arguments of the model's chat template, which ignores those that it does not know."""
    if effort == "off":
        return {"chat_template_kwargs": {"enable_thinking": False}}
    return {"chat_template_kwargs": {"enable_thinking": True, "reasoning_effort": effort}}


def schema_fields(schema: dict[str, Any]) -> dict[str, Any]:
    named = {"name": "answer", "strict": True, "schema": schema}
    return {"response_format": {"type": "json_schema", "json_schema": named}}


def logprob_fields(most: int) -> dict[str, Any]:
    return {"logprobs": True, "top_logprobs": most}


def stream_completion(connection: Connection, model: str, request: Request, fields: dict[str, Any]) -> Completion:
    """Streamed, so that the first token can be timed."""
    body = {
        "model": model,
        "messages": request.messages,
        "max_completion_tokens": request.most_output,
        "temperature": 0,
        "stream": True,
        "stream_options": {"include_usage": True},
    }
    if request.schema:
        body |= schema_fields(request.schema)
    if request.logprobs:
        body |= logprob_fields(TOP_LOGPROBS)
    events = connection.stream(CHAT, body | fields)
    if failure := events[-1][1].get("error"):
        raise ServerFailed(f"it failed during a reply: {failure}")
    usage = [event["usage"] for _, event in events if event.get("usage")][-1]
    timed = [(when, choice) for when, event in events for choice in event["choices"]]
    said = (when for when, choice in timed if choice["delta"].get("content") or _has_thoughts(choice["delta"]))
    first = next(said, timed[-1][0])
    return completion_of([choice for _, choice in timed], usage, first, timed[-1][0])


def completion_of(
    choices: list[dict[str, Any]], usage: dict[str, Any], first: float | None = None, last: float | None = None
) -> Completion:
    """From the one choice of a whole reply, or from the parts of a streamed one."""
    parts = [choice["delta"] if "delta" in choice else choice["message"] for choice in choices]
    tokens = [token for choice in choices for token in (choice.get("logprobs") or {}).get("content") or ()]
    hidden_thoughts = (usage.get("completion_tokens_details") or {}).get("reasoning_tokens")
    return Completion(
        text="".join(part.get("content") or "" for part in parts),
        end=next((choice["finish_reason"] for choice in reversed(choices) if choice.get("finish_reason")), ""),
        prompt_tokens=usage.get("prompt_tokens") or 0,
        cached_tokens=(usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0,
        output_tokens=usage.get("completion_tokens") or 0,
        first_token_at=first,
        last_token_at=last,
        first_logprobs=top_logprobs(tokens[0]) if tokens else (),
        thought=bool(hidden_thoughts) or any(map(_has_thoughts, parts)),
    )


def _has_thoughts(part: dict[str, Any]) -> bool:
    return bool(part.get("reasoning_content") or part.get("reasoning"))
