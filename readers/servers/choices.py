"""Hold a served model to a prompt's choices, and find the choice in its reply."""

import json
import re
from collections.abc import Sequence
from typing import Any

_WRAPPING_TOKENS = 32  # For {"answer": ""}, and the white space that a grammar allows around it.
_IN_JSON = re.compile(r'"answer"\s*:\s*("(?:[^"\\\n]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*")')
_MARKUP = " \n\t*_`\"'“”"


def instruction(choices: Sequence[str]) -> str:
    return f'Reply in JSON, as {{"answer": "..."}}, with one of {json.dumps(list(choices), ensure_ascii=False)}.'


def schema(choices: Sequence[str]) -> dict[str, Any]:
    answer = {"type": "string", "enum": list(dict.fromkeys(choices))}
    return {"type": "object", "properties": {"answer": answer}, "required": ["answer"], "additionalProperties": False}


def allowance(choices: Sequence[str]) -> int:
    return max(len(choice.encode(errors="replace")) for choice in choices) + _WRAPPING_TOKENS


def chosen(reply: str, choices: Sequence[str]) -> str | None:
    """Where no schema held the model, it may leave out the JSON, or give its reasons after the choice."""
    if found := _IN_JSON.search(reply):
        reply = json.loads(found[1], strict=False)
    if reply in choices:
        return reply
    # Punctuation must follow: "No later than May" does not choose "No".
    return _opening(reply, choices, r"[ *_`\"'”]*(?:$|\n|[.,;:!](?:\s|$)|[(–—]|- )")


def starts_with(reply: str, openings: Sequence[str]) -> str | None:
    return _opening(reply, openings, r"(?!\w)")


def _opening(reply: str, candidates: Sequence[str], followed_by: str) -> str | None:
    text = reply.lstrip(_MARKUP)
    matches = [each for each in candidates if re.match(re.escape(each.strip()) + followed_by, text, re.IGNORECASE)]
    return max(matches, key=len, default=None)
