"""Bounds on a prompt's tokens, for servers that offer no tokenizer."""

import re

from pincite.readers.servers.server import Messages

# One token each: up to four small letters or two capitals, any other ASCII character, and a space before no word.
_PIECE = re.compile(r"[A-Z]?[a-z]{1,4}|[A-Z]{1,2}|[^ A-Za-z\x80-\U0010ffff]| (?![A-Za-z])")
_TEMPLATE_TOKENS = 48  # Some templates add a date or a system message of their own.
_TURN_TOKENS = 8


def estimate_tokens(messages: Messages) -> int:
    """Errs high: by a third to a half on English contracts."""
    return _TEMPLATE_TOKENS + sum(_TURN_TOKENS + _text_tokens(message["content"]) for message in messages)


def least_tokens(messages: Messages) -> int:
    """Errs low. A server that read fewer has cut the prompt."""
    return sum(len(message["content"].split()) for message in messages) * 3 // 4


def _text_tokens(text: str) -> int:
    # Outside ASCII, a vocabulary that lacks the script spells it byte by byte.
    other_bytes = len(text.encode(errors="replace")) - len(text.encode("ascii", errors="ignore"))
    return len(_PIECE.findall(text)) + other_bytes
