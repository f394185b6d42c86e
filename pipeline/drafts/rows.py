"""Two drafts side by side: a row for each aligned piece, with the edits to its words."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

from pincite.pipeline.drafts.alignment import Link, align
from pincite.pipeline.drafts.numbering import Renumbering, is_renumbered
from pincite.pipeline.drafts.pieces import Piece, Side, sides_of
from pincite.pipeline.drafts.printing import is_print
from pincite.pipeline.drafts.sources import Draft
from pincite.pipeline.drafts.words import Edit, Range, edits_between, plain, spelling, with_spacing

# `left` is where a moved piece was. `layout` differs only in how it was printed. `reordered` is a table whose words
# one format gives in another order.
State = Literal["same", "changed", "inserted", "deleted", "moved", "left", "layout", "reordered"]
_FIRM = 80  # Characters. A shorter piece may be paired with the wrong one of its likes.


@dataclass(frozen=True)
class Row:
    """`renumbered` are the edits that are no change: to the piece's own number, and to references that follow suit."""

    state: State
    old: Piece | None
    new: Piece | None
    edits: tuple[Edit, ...] = ()
    renumbered: tuple[Edit, ...] = ()


@dataclass(frozen=True)
class Rows:
    old: Side
    new: Side
    rows: list[Row]
    renumbering: Renumbering


def rows_of(old: Draft, new: Draft) -> Rows:
    same_format = old.format == new.format
    before, after = sides_of(old.document, new.document, same_format)
    links = align(before.pieces, after.pieces)
    aligned = Rows(before, after, [], Renumbering(before, after, links))
    rows = [_row(aligned, link, same_format) for link in links]
    settled: list[Row] = []
    for differs, neighbours in groupby(rows, lambda row: row.state != "same"):
        run = list(neighbours)
        settled += (
            _without_layout(aligned, run, (before.is_printed or after.is_printed) and not same_format)
            if differs
            else run
        )
    return replace(aligned, rows=_with_both_ends(list(_without_rewrapping(aligned, settled))))


def _row(aligned: Rows, link: Link, same_format: bool) -> Row:
    before, after = aligned.old, aligned.new
    if link.old is None or link.new is None:
        old = None if link.old is None else before.pieces[link.old]
        new = None if link.new is None else after.pieces[link.new]
        if not same_format and (_is_in_margin(old, after) or _is_in_margin(new, before)):
            return Row("layout", old, new)
        return Row("deleted" if old else "inserted", old, new)
    old, new = before.pieces[link.old], after.pieces[link.new]
    # A PDF has a footnote or a header on its page, and Word at the end.
    floats = any(
        _is_a_note(side, piece) or (not same_format and _is_in_margin(piece, side))
        for side, piece in ((before, old), (after, new))
    )
    if link.left:
        return Row("layout", old, None) if floats else Row("left", old, new)
    edits, renumbered = list[Edit](), list[Edit]()
    if before.label(old) != after.label(new):
        (renumbered if is_renumbered(before, link.old, after, link.new) else edits).append(
            with_spacing(before.text, after.text, Edit((old.start, old.body), (new.start, new.body)))
        )
    if old.key != new.key:
        for edit in edits_between(before.text, after.text, (old.body, old.end), (new.body, new.end)):
            if _with_layout(before, edit.old) == _with_layout(after, edit.new):
                continue  # A dash is a bullet in the draft whose line it happens to open.
            if not is_print(before, after, edit, _has_a_table(aligned, [Row("same", old, new)])):
                (renumbered if aligned.renumbering.explains(edit) else edits).append(edit)
    state: State = "moved" if link.moved and not floats else "changed" if edits else "same"
    return Row(state, old, new, tuple(edits), tuple(renumbered))


def _with_layout(side: Side, span: Range) -> str:
    """The words as written, with whatever was blanked out beside them."""
    start, end = span
    while start and side.text[start - 1].isspace():
        start -= 1
    while side.text[end : end + 1].isspace():
        end += 1
    return spelling(plain(side.document.text[start:end]))


def _is_a_note(side: Side, piece: Piece) -> bool:
    return side.document.source_map.part(piece.start).name.startswith(("footnote", "endnote"))


def _is_in_margin(piece: Piece | None, other: Side) -> bool:
    """A PDF keeps one printing of what Word holds as a header or a footer, with the number of its page."""
    if piece is None or not other.margins:
        return False
    words, margins = _but_for_pages(piece.key), [_but_for_pages(spelling(plain(each))) for each in other.margins]
    return bool(words) and any(words == each or (" " in words and f" {words} " in f" {each} ") for each in margins)


def _but_for_pages(key: str) -> str:
    return " ".join(re.findall(r"\w+", re.sub(r"page \d+(?: of \d+)?", "", key.lower())))


def _without_layout(aligned: Rows, run: list[Row], one_is_printed: bool) -> Sequence[Row]:
    """Neighbouring rows that differ one by one may be the same text, cut at other places."""
    own = [row for row in run if row.state != "layout"]
    if not own:
        return run
    old = [word for row in own if row.old and row.state != "moved" for word in _words(aligned.old, row.old)]
    new = [word for row in own if row.new and row.state != "left" for word in _words(aligned.new, row.new)]
    state: State = "layout"
    if old != new and not _is_written_alike(aligned, own):
        if not (
            one_is_printed and _has_a_table(aligned, own) and not _is_a_swap(own) and _letters(old) == _letters(new)
        ):
            return run
        state = "reordered"
    return [_settled(row, state) for row in run]


def _settled(row: Row, state: State) -> Row:
    return Row(state, None if row.state == "moved" else row.old, None if row.state == "left" else row.new)


def _without_rewrapping(aligned: Rows, rows: list[Row]) -> Iterator[Row]:
    """Contents pages and tables repeat their short pieces, so the whole stretch between two firm rows is compared."""
    counts = Counter(piece.key for side in (aligned.old, aligned.new) for piece in side.pieces)
    start = 0
    for end, row in enumerate(rows, 1):
        is_firm = row.state == "same" and row.old and len(row.old.key) >= _FIRM and counts[row.old.key] == 2
        if is_firm or end == len(rows):
            differs = any(each.state != "same" for each in rows[start:end])
            is_alike = differs and _is_written_alike(aligned, rows[max(start - 1, 0) : end])
            for each in rows[start:end]:
                yield _settled(each, "layout") if is_alike and each.state != "same" else each
            start = end


def _with_both_ends(rows: list[Row]) -> list[Row]:
    """Where one end of a move proved to be layout, the other end is a deletion or an insertion."""
    ends = Counter(row.old for row in rows if row.state in ("left", "moved"))
    alone: dict[State, State] = {"left": "deleted", "moved": "inserted"}
    return [_settled(row, alone[row.state]) if row.state in alone and ends[row.old] == 1 else row for row in rows]


def _is_written_alike(aligned: Rows, rows: list[Row]) -> bool:
    """The same text may be read differently: a dash or a figure is layout only where a line happens to set it off."""
    old = [row.old for row in rows if row.old and row.state != "moved"]
    new = [row.new for row in rows if row.new and row.state != "left"]
    return bool(old and new) and _with_layout(aligned.old, _span(old)) == _with_layout(aligned.new, _span(new))


def _span(pieces: list[Piece]) -> Range:
    return min(piece.start for piece in pieces), max(piece.end for piece in pieces)


def _words(side: Side, piece: Piece) -> Iterator[str]:
    yield from side.label(piece).split()
    yield from piece.key.split()


def _letters(words: list[str]) -> tuple[Counter[str], list[str]]:
    """A narrow cell breaks its words anywhere, but the figures must be there whole and in their order."""
    letters = Counter(each for word in words for each in (word.lower() if word.isalpha() else [word]))
    return letters, [word for word in words if word[0].isdigit()]


def _is_a_swap(rows: list[Row]) -> bool:
    """Both drafts have the same rows, and words in two places have given way to others."""
    replaced = sum(a < b and c < d for row in rows for (a, b), (c, d) in row.edits)
    return replaced > 1 and all(row.old and row.new for row in rows)


def _has_a_table(aligned: Rows, rows: list[Row]) -> bool:
    sides = ((aligned.old, row.old) for row in rows), ((aligned.new, row.new) for row in rows)
    return any(piece and "|" in side.document.text[piece.start : piece.end] for each in sides for side, piece in each)
