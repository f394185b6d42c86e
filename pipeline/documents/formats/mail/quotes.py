"""Plain-text mail, with its wrapped lines joined and one quote mark left before each quoted paragraph."""

import re

_QUOTED = re.compile(r"((?:> ?)*>|) ?(.*)")
_FULL_LINE = 50  # Characters. A shorter one was not wrapped, and the ">" after it may mean "more than".


def unwrapped(text: str, flowed: bool, deletes_space: bool) -> str:
    """In flowed text (RFC 3676) a space ends a line that goes on."""
    pieces: list[str] = []
    depth, before = 0, ""
    for line in text.split("\n"):
        quoted = _QUOTED.match(line)
        assert quoted
        level, words = quoted[1].count(">"), quoted[2] if flowed or quoted[1] else line
        if flowed and level == depth and before.endswith(" ") and before != "-- " and words:
            pieces[-1] = pieces[-1][:-1] if deletes_space else pieces[-1]
        elif level == depth > 0 and words and len(before) >= _FULL_LINE and before.rstrip()[-1:] not in ".:;!?":
            pieces.append("\n")
        else:
            apart = level != depth and before.strip() and words.strip()
            pieces.append(("\n\n" if apart else "\n") + (f"{'>' * level} " if level and words.strip() else ""))
        pieces.append(words)
        depth, before = level, words
    return "".join(pieces).strip()
