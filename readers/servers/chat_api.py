"""Requests and replies of OpenAI's chat completions API, which all but Ollama are spoken to in."""

from typing import Any

from pincite.readers.connection import Connection, ServerFailed
from pincite.readers.servers.server import TOP_LOGPROBS, Completion, Request, top_logprobs

CHAT = "/v1/chat/completions"
NO_THINKING = {"chat_template_kwargs": {"enable_thinking": False}}


def optional_fields(request: Request) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    if request.schema:
        schema = {"name": "answer", "strict": True, "schema": request.schema}
        fields["response_format"] = {"type": "json_schema", "json_schema": schema}
    if request.logprobs:
        fields |= {"logprobs": True, "top_logprobs": TOP_LOGPROBS}
    return fields


def stream_completion(connection: Connection, model: str, request: Request, **fields: Any) -> Completion:
    """Streamed, so that the first token can be timed."""
    body = {
        "model": model,
        "messages": request.messages,
        "max_completion_tokens": request.allowance,
        "temperature": 0,
        "stream": True,
        "stream_options": {"include_usage": True},
    }
    events = connection.stream(CHAT, body | NO_THINKING | optional_fields(request) | fields)
    if failure := events[-1][1].get("error"):
        raise ServerFailed(f"it failed during a reply: {failure}")
    usage = [event["usage"] for _, event in events if event.get("usage")][-1]
    timed = [(when, choice) for when, event in events for choice in event["choices"]]
    first = next((when for when, choice in timed if choice["delta"].get("content")), timed[-1][0])
    return completion_of([choice for _, choice in timed], usage, first, timed[-1][0])


def completion_of(
    choices: list[dict[str, Any]], usage: dict[str, Any], first: float | None = None, last: float | None = None
) -> Completion:
    """From the one choice of a whole reply, or from the parts of a streamed one."""
    parts = [choice["delta"] if "delta" in choice else choice["message"] for choice in choices]
    tokens = [token for choice in choices for token in (choice.get("logprobs") or {}).get("content") or ()]
    return Completion(
        text="".join(part.get("content") or "" for part in parts),
        end=next((choice["finish_reason"] for choice in reversed(choices) if choice.get("finish_reason")), ""),
        prompt_tokens=usage.get("prompt_tokens") or 0,
        cached_tokens=(usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0,
        output_tokens=usage.get("completion_tokens") or 0,
        first_token_at=first,
        last_token_at=last,
        first_logprobs=top_logprobs(tokens[0]) if tokens else (),
        thought=any(part.get("reasoning_content") or part.get("reasoning") for part in parts),
    )
