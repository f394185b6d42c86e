"""What stands in a table's cells: the pieces of a printed line, and whether one goes on from another."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from pincite.pipeline.documents.formats.pdf.lines import WIDE_GAP, Run
from pincite.pipeline.documents.formats.pdf.words import Word
from pincite.pipeline.documents.structure.markers import MARKER, marker_at

Cell = list[Run]  # Its printed lines, in order.
Row = list[Cell]

NARROW_GAP = 0.4  # In line heights. A plain space is about half of it.
_CURRENCY = r"(?:[A-Z]{0,3}[$€£¥₹]|USD|EUR|GBP|CHF|JPY|RMB|CNY|INR|AUD|CAD)"
_SIGN = re.compile(rf"\(?{_CURRENCY}\(?|\(")
_NO_FIGURE = r"[—–-]{1,3}|\[?\*+\]?"  # Nothing, or a figure that was blanked out.
_NUMBER = re.compile(rf"[(\-−–+]?{_CURRENCY}?[(\-−–+]?(?:\.?\d(?:[\d,.]*\d)?|{_NO_FIGURE})[)%]*")
_AMOUNT = re.compile(
    rf"[(\-−–+~<>]? ?{_CURRENCY}? ?[(\-−–+]? ?(?:\.?\d(?:[\d,.' ]*\d)?|{_NO_FIGURE})[ )%]*(?:x|bps|pts?|pp)?\)?"
    rf"(?: \(\w\)|\(\d\)|[ *†¹²³⁴⁵⁶⁷⁸⁹])*|(?i:n/?[am]|nil)|{_CURRENCY} ?\d\S*(?: \S+){{0,2}}"
)
_YEAR = re.compile(r"(?:19|20)\d\d(?![\d,.%]| ?%)")
_CLOSERS = frozenset((")", "%", ")%", "%)"))
_NOTE = re.compile(r"(?:\([1-9a-z]\))+")  # A mark that refers to a note under the table.
_TICK_BOX = re.compile(r"\[[xX]?]|\([xX]?\)")
_LEADER = re.compile(r"\.{2,}$|…{2,}$|^\.+$")
_DOT = 0.22  # Its width, in line heights.
_UNFINISHED = re.compile(r"(?:\w-|[,&/]|\b(?:and|or|of|to|for|from|in|on|at|by|the|with)|\([^)]*)$")


@dataclass(frozen=True, eq=False)
class Grid:
    """A table's rows, each with a cell for every column. It is written in place of its `runs`."""

    rows: list[Row]
    runs: list[Run]


@lru_cache(maxsize=4096)
def is_amount(text: str) -> bool:
    """A year is none, since it may name a column."""
    return bool(_AMOUNT.fullmatch(text)) and not _YEAR.match(text)


def has_a_year(text: str) -> bool:
    return bool(_YEAR.search(text))


def has_figures(pieces: list[Run]) -> bool:
    return any(is_amount(piece.text) for piece in pieces[1:])


def is_numbered(text: str) -> bool:
    """Whether it opens with a clause's own number."""
    marker = marker_at(text, 0)
    return marker is not None and not marker.bare and marker.style in ("decimal", "article", "attachment")


def text_of(cell: Cell) -> str:
    return " ".join(piece.text for piece in cell)


def is_full(above: Run, below: Run, edge: float) -> bool:
    """Whether the lower line's first word had no room on the upper one."""
    first = below.words[0]
    return above.right + above.height / 4 + first.right - first.left > edge


def reads_on(above: Run, below: Run) -> bool:
    return below.text[0].islower() or bool(_UNFINISHED.search(above.text))


def pieces_of(line: list[Run]) -> list[Run]:
    """A line cut where a cell may end. A currency sign stays with its figure, and dot leaders are left out."""
    if len(line) == 1 and not _may_end_a_row(line[0]):
        return line
    height = max(run.height for run in line)
    groups: list[tuple[Run, list[Word]]] = []
    led = False
    for run in line:
        for printed in run.words:
            if printed.absent or (word := _without_leader(printed)) is None:
                led = led or not printed.absent
                continue
            before = groups[-1][1][-1] if groups else None
            if before and _are_one_figure(before, word, height):
                is_a_note = _NOTE.fullmatch(word.text) and not _SIGN.fullmatch(before.text)
                groups[-1][1].append(replace(word, spaced=before.text[-1].isalpha() or bool(is_a_note)))
            elif before and (_goes_with_a_box(groups[-1][1], word) or not _parts(before, word, height, led)):
                groups[-1][1].append(word)
            else:
                groups.append((run, [word]))
            led = word is not printed
    pieces = [run.having(words) for run, words in groups]
    if len(pieces) > 1 and _is_a_bullet(pieces):
        pieces[:2] = [pieces[1].having(pieces[0].words + pieces[1].words)]
    return pieces or line[:1]


def _may_end_a_row(run: Run) -> bool:
    last = run.text[-1]
    return last.isdigit() or last in ")%—–" or ".." in run.text


def _without_leader(word: Word) -> Word | None:
    if word.text[-1] not in ".…" or not word.spaced or not (dots := _LEADER.search(word.text)):
        return word
    if not dots.start():
        return None
    right = max(word.right - len(dots[0]) * _DOT * word.height, word.left + dots.start() * _DOT * word.height)
    return replace(word, text=word.text[: dots.start()], right=min(right, word.right))


def _goes_with_a_box(words: list[Word], word: Word) -> bool:
    """A tick box is no column of its own: its halves stay together, and with the words of its option."""
    if words[-1].text[-1] + word.text[0] in ("[]", "()"):
        return True
    is_a_box = len(words) <= 3 and _TICK_BOX.fullmatch("".join(each.text for each in words))
    return bool(is_a_box) and word.text[0] not in "[(" and not is_amount(word.text)


def _are_one_figure(before: Word, word: Word, height: float) -> bool:
    if word.height < 0.8 * height and _NOTE.fullmatch(word.text):
        return word.left - before.right < 2 * height
    if word.text in _CLOSERS:
        return word.left - before.right < 2 * height and bool(_NUMBER.fullmatch(before.text))
    if len(before.text) > 4 or not _SIGN.fullmatch(before.text) or not _NUMBER.fullmatch(word.text):
        return False
    # A currency's name may have a column of its own, and so may stand before a rate.
    return not before.text.isalpha() or word.left - before.right < WIDE_GAP * height


def _parts(before: Word, word: Word, height: float, led: bool) -> bool:
    gap = (word.left - before.right) / height
    if gap > WIDE_GAP:
        return True
    if gap < NARROW_GAP and not led and len(word.text) > 1:
        return False
    is_a_sign = word.text[-1] in "$€£¥₹" and bool(_SIGN.fullmatch(word.text))
    after_a_figure = before.text in _CLOSERS or bool(_NUMBER.fullmatch(before.text))
    if is_a_sign:
        return led or after_a_figure or gap > NARROW_GAP
    return (led or (after_a_figure and gap > NARROW_GAP)) and bool(_NUMBER.fullmatch(word.text))


def _is_a_bullet(pieces: list[Run]) -> bool:
    """Or a number that hangs before its clause."""
    first = pieces[0].text
    if len(first) == 1 and not first.isalnum() and first not in "—–-#":
        return not is_amount(pieces[1].text)
    hangs = len(pieces) == 2 and not is_amount(pieces[1].text) and not first.isdigit()
    return hangs and (len(first) == 1 or bool(MARKER.fullmatch(first)))
