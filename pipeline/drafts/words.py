"""Text as words and signs, and the edits that lead from one wording to another."""

import re
import unicodedata
from difflib import SequenceMatcher
from os.path import commonprefix
from typing import NamedTuple

_RAISED = "⁰¹²³⁴-⁹"
_HAN = "\u3040-\u30ff\u3400-\u9fff"
_LETTER = rf"[^\W\d_{_RAISED}{_HAN}]"
_UNSEEN = "\xad\u200b-\u200f\u2060\ufeff"
# A figure or a clause's number is one word, so that "$1,500" and "8.1(a)" change whole.
WORD = re.compile(
    rf"{_LETTER}+(?:[\u0300-\u036f{_UNSEEN}]+{_LETTER}*)*|\d+(?:[.,]\d+)*(?:\(\w{{1,4}}\))*|[{_RAISED}]+"
    rf"|_+|\.{{3,}}|[^\s{_UNSEEN}]"
)
_TYPOGRAPHY = str.maketrans("‘’‚ʼ“”„‐‑‒–—−\u037e", "''''\"\"\"------;")
_DROPPED = re.compile(rf"[{_UNSEEN}]|(?<=_)_+|(?<=\.{{3}})\.+")  # The length of a blank or a leader says nothing.

Range = tuple[int, int]


class Edit(NamedTuple):
    """Offsets into the old and the new text. An insertion's old range is empty, and so is a deletion's new one."""

    old: Range
    new: Range


def plain(text: str) -> str:
    """With straight quotes and one kind of dash. Offsets stay as they are."""
    return text.translate(_TYPOGRAPHY)


def spelling(text: str) -> str:
    """The words of plain text with one space between them, so that equal wordings are equal strings."""
    joined = " ".join(WORD.findall(text))
    if joined.isascii() and "__" not in joined and "...." not in joined:
        return joined
    return unicodedata.normalize("NFKC", _DROPPED.sub("", joined))


def edits_between(old: str, new: str, old_range: Range | None = None, new_range: Range | None = None) -> list[Edit]:
    """Of two plain texts, or of a range of each. Spacing is no edit."""
    old_range, new_range = old_range or (0, len(old)), new_range or (0, len(new))
    before, after = list(WORD.finditer(old, *old_range)), list(WORD.finditer(new, *new_range))
    return [
        with_spacing(old, new, Edit(_range(before, a, b, old_range[0]), _range(after, c, d, new_range[0])), a > 0)
        for a, b, c, d in _differences([_key(each[0]) for each in before], [_key(each[0]) for each in after])
    ]


def with_spacing(old: str, new: str, edit: Edit, before_too: bool = False) -> Edit:
    """A space that only one text has beside the edit is part of it, so that undoing the edit leaves none behind."""
    (a, b), (c, d) = edit
    if before_too and (was := old[a - 1].isspace()) != (now := new[c - 1].isspace()):
        a, c = a - was, c - now
    if (was := old[b : b + 1].isspace()) != (now := new[d : d + 1].isspace()) and b < len(old) and d < len(new):
        b, d = b + was, d + now
    return Edit((a, b), (c, d))


def _key(word: str) -> str:
    return word if word.isascii() and word.isalnum() else spelling(word)


def _differences(before: list[str], after: list[str]) -> list[tuple[int, int, int, int]]:
    # Taking the common ends off first saves most of difflib's time.
    head = len(commonprefix([before, after]))  # noqa: RUF071
    tail = len(commonprefix([before[head:][::-1], after[head:][::-1]]))  # noqa: RUF071
    matcher = SequenceMatcher(None, before[head : len(before) - tail], after[head : len(after) - tail], autojunk=False)
    found: list[tuple[int, int, int, int]] = []
    for tag, *places in matcher.get_opcodes():
        if tag == "equal":
            continue
        a, b, c, d = (head + place for place in places)
        while found and _is_chance(before[found[-1][1] : a], found[-1], (a, b, c, d)):
            a, _, c, _ = found.pop()
        found.append((a, b, c, d))
    return found


def _is_chance(kept: list[str], *around: tuple[int, int, int, int]) -> bool:
    """A "the" that two rewritten phrases happen to share would cut one change into several."""
    size = min(max(b - a, d - c) for a, b, c, d in around)
    return len(kept) <= 2 and size >= 2 * len(kept) and sum(map(len, kept)) <= 6


def _range(words: list[re.Match[str]], first: int, last: int, start: int) -> Range:
    if first < last:
        return words[first].start(), words[last - 1].end()
    point = words[first - 1].end() if first else words[0].start() if words else start
    return point, point
