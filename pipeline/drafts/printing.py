"""Differences of wording that printing alone makes."""

import re

from pincite.pipeline.drafts.pieces import Side
from pincite.pipeline.drafts.words import Edit, Range, spelling

_BETWEEN_LETTERS = re.compile(r"(?<=[^\W\d])[ -]+(?=[^\W\d])")
_SIGN = re.compile(r"([\s-]*)[^\s-]")


def is_print(old: Side, new: Side, edit: Edit, in_a_table: bool) -> bool:
    """Printing hyphenates at a line's end, breaks a narrow cell's words anywhere, and shows styled capitals."""
    if not (old.is_printed or new.is_printed):
        return False
    was, now = (
        _BETWEEN_LETTERS.sub("", spelling(side.text[slice(*span)])) for side, span in ((old, edit.old), (new, edit.new))
    )
    printed, typed = (was, now) if old.is_printed else (now, was)
    if was != now and (old.is_printed == new.is_printed or printed != typed.upper()):
        return False
    before, after = _gaps(old, edit.old), _gaps(new, edit.new)
    return len(before) == len(after) and all(
        one == other or ((one_breaks or other_breaks) and (in_a_table or "-" in one + other))
        for (one, one_breaks), (other, other_breaks) in zip(before, after, strict=True)
    )


def _gaps(side: Side, span: Range) -> list[tuple[str, bool]]:
    """What stands between each two signs (a hyphen, a space or nothing), and whether a printed line ends there."""
    boxes = side.document.source_map.boxes
    return [
        ("-" if "-" in sign[1] else " " * bool(sign[1]), len(boxes(sign.start() - 1, sign.end())) > 1)
        for sign in list(_SIGN.finditer(side.text, *span))[1:]
    ]
