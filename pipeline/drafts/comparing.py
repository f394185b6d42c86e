"""From two drafts to their changes. No model takes part."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from pincite.pipeline.documents.document import Citation, Document
from pincite.pipeline.documents.structure.clauses import enclosing
from pincite.pipeline.drafts.comparison import Change, Comparison, Kind, Line, Segment, Uses
from pincite.pipeline.drafts.pieces import Piece, Side
from pincite.pipeline.drafts.rows import Row, Rows, rows_of
from pincite.pipeline.drafts.sources import Draft
from pincite.pipeline.drafts.untracked import Untracked
from pincite.pipeline.drafts.values import ValueFinder
from pincite.pipeline.drafts.words import Edit, Range
from pincite.pipeline.errors import PinciteError

_KINDS: dict[str, Kind] = {kind: kind for kind in ("changed", "inserted", "deleted", "moved")}


def compare(old: Draft, new: Draft | None = None) -> Comparison:
    """With one draft, a Word file is compared before and after its tracked changes."""
    untracked = Untracked()
    if new is None:
        if old.tracked is None:
            raise PinciteError(f"{old.document.name} is not a Word file with tracked changes; name a second draft")
        old, new = old.before_tracked_changes(), old
    elif new.tracked is not None:
        untracked = Untracked(rows_of(old, new.before_tracked_changes(old)))
    aligned = rows_of(old, new)
    changes, lines = _changes(aligned, untracked)
    notes = (f"{each.document.name}: {note}." for each in (old, new) for note in each.notes)
    warnings = (*notes, *_margins(old, new, aligned), *_reordered(aligned), *_stale_references(aligned))
    return Comparison(
        old.document.name, new.document.name, tuple(changes), warnings, tuple(lines), (old.document, new.document)
    )


def _changes(aligned: Rows, untracked: Untracked) -> tuple[list[Change], list[Line]]:
    old, new = aligned.old.document, aligned.new.document
    values, definitions = ValueFinder(old, new), _Definitions(old, new)
    changes, lines = list[Change](), list[Line]()
    arrived: dict[Piece | None, int] = {}
    departures: list[tuple[int, Piece | None]] = []
    old_end = new_end = 0  # How far each draft has been read.
    for rows in _grouped(aligned):
        first, last, kind = rows[0], rows[-1], _KINDS.get(rows[0].state)
        own = [tuple(_segments(aligned, row, untracked)) for row in rows]
        if kind:
            edited = [(row.old, row.new, row.edits) for row in rows if row.old and row.new and row.edits]
            joint = Segment("same", "\n" * bool(first.old), "\n" * bool(first.new))
            segments = tuple(segment for each in own for segment in (joint, *each))[1:]
            change = Change(
                len(changes) + 1,
                kind,
                _cite(old, first.old, last.old, old_end),
                _cite(new, first.new, last.new, new_end),
                segments,
                tuple(value for each in edited for value in values.changed(*each)),
                tuple(dict.fromkeys(uses for row in rows for uses in definitions.changed_by(row))),
                any(segment.untracked for segment in segments) or any(map(untracked.has_moved, rows)),
            )
            changes.append(change)
            arrived |= {row.old: change.number for row in rows}
        if first.state == "left":
            departures.append((len(lines), first.old))
        shown = kind or ("left" if first.state == "left" else "same")
        lines += (Line(shown, each, len(changes) if kind else None) for each in own)
        old_end = last.old.end if last.old and last.state != "moved" else old_end
        new_end = last.new.end if last.new and last.state != "left" else new_end
    for index, piece in departures:
        lines[index] = replace(lines[index], change=arrived.get(piece))
    return changes, lines


def _grouped(aligned: Rows) -> Iterator[list[Row]]:
    """A clause that comes, goes or moves with its items is one change."""
    group: list[Row] = []
    for row in aligned.rows:
        if group and not (row.state == group[0].state and _goes_with(aligned, group, row)):
            yield group
            group = []
        group.append(row)
    if group:
        yield group


def _goes_with(aligned: Rows, group: list[Row], row: Row) -> bool:
    if row.state not in ("inserted", "deleted", "moved"):
        return False
    sides = (aligned.old, group[0].old, group[-1].old, row.old), (aligned.new, group[0].new, group[-1].new, row.new)
    return all(
        _is_within(side, first, piece) and last.end <= piece.start and not side.text[last.end : piece.start].strip()
        for side, first, last, piece in sides
        if first and last and piece
    )


def _is_within(side: Side, first: Piece, piece: Piece) -> bool:
    return any(first.start <= each.start < first.body for each in enclosing(side.document.clauses, piece.start))


def _cite(document: Document, first: Piece | None, last: Piece | None, point: int) -> Citation:
    if first and last:
        return document.cite(first.start, last.end)
    return replace(document.cite(max(point - 1, 0), point), start=point, quote="", boxes=())


def _segments(aligned: Rows, row: Row, untracked: Untracked) -> Iterator[Segment]:
    old, new = aligned.old.document.text, aligned.new.document.text
    if not (row.old and row.new) or row.state == "left":
        was = _spaced(old[row.old.start : row.old.end]) if row.old else ""
        now = _spaced(new[row.new.start : row.new.end]) if row.new and not row.old else ""
        is_a_change = row.state in ("inserted", "deleted")
        yield Segment("edited" if is_a_change else "same", was, now, is_a_change and untracked.has_whole(row))
        return
    a, b = row.old.start, row.new.start
    for edit in sorted((*row.edits, *row.renumbered)):
        yield Segment("same", _spaced(old[a : edit.old[0]]), _spaced(new[b : edit.new[0]]))
        was, now = _spaced(old[slice(*edit.old)]), _spaced(new[slice(*edit.new)])
        if edit in row.edits:
            yield Segment("edited", was, now, untracked.has_edit(edit))
        else:
            yield Segment("renumbered", was, now)
        a, b = edit.old[1], edit.new[1]
    yield Segment("same", _spaced(old[a : row.old.end]), _spaced(new[b : row.new.end]))


def _spaced(text: str) -> str:
    return re.sub(r"\s{2,}|[^\S ]", " ", text)


class _Definitions:
    def __init__(self, old: Document, new: Document) -> None:
        self._new = new
        self._sides = [sorted(each.definitions.values(), key=lambda found: found.end) for each in (old, new)]
        self._uses: dict[str, Uses] = {}

    def changed_by(self, row: Row) -> Iterator[Uses]:
        whole = [(piece.start, piece.end) if piece else (0, 0) for piece in (row.old, row.new)]
        for edit in [Edit(*whole)] if row.state in ("inserted", "deleted") else row.edits:
            for definitions, (start, end) in zip(self._sides, edit, strict=True):
                first = bisect_left(definitions, start, key=lambda each: each.end)
                for each in definitions[first : first + 20] if end else ():
                    if each.start <= end and (each.strength == 2 or self._names(each.term, row, edit)):
                        yield self._uses.get(each.term) or self._uses.setdefault(each.term, self._used(each.term))

    def _names(self, term: str, row: Row, edit: Edit) -> bool:
        """A name given in passing, as in `30 days (the "Term")`, covers only the words back to the last such name."""
        if not row.new or not row.old:
            return True
        following = self._new.text[edit.new[0] : row.new.end]
        named = re.search(r"[\"“「‘]\s?([^\"“”「」‘’]{1,60}?)[,.]?\s?[\"”」’]", following)
        return bool(named and " ".join(named[1].split()) == term)

    def _used(self, term: str) -> Uses:
        """In the new draft, where a deleted definition's term may be left undefined."""
        document, own = self._new, self._new.definitions.get(term)
        pattern = r"\s+".join(map(re.escape, term.split())) + (r"(?:e?s)?\b" if term.isascii() else "")
        uses: list[Range] = [
            match.span()
            for match in re.finditer(pattern, document.text)
            if not (own and own.start <= match.start() < own.end)
            and not (term.isascii() and document.text[match.start() - 1 : match.start()].isalnum())
        ]
        by_clause = groupby(uses, lambda span: tuple(enclosing(document.clauses, span[0])) or span)
        cited = (document.cite(*next(spans)) for _, spans in by_clause)
        return Uses(term, tuple(dict.fromkeys(_short_pincite(each) for each in cited)))


def _short_pincite(cited: Citation) -> str:
    return replace(cited, page=None, place="").pincite if cited.clause else cited.pincite


def _margins(old: Draft, new: Draft, aligned: Rows) -> Iterator[str]:
    before, after = aligned.old.margins, aligned.new.margins
    if old.format == new.format and set(before) != set(after):
        was, now = (
            _listed([each for each in one if each not in two]) for one, two in ((before, after), (after, before))
        )
        yield f"The headers or footers differ: {was} became {now}."


def _listed(texts: Sequence[str]) -> str:
    return "; ".join(f"“{text}”" for text in texts) or "nothing"


def _reordered(aligned: Rows) -> Iterator[str]:
    for state, rows in groupby(aligned.rows, lambda row: row.state):
        if state == "reordered" and (pieces := [row.new for row in rows if row.new]):
            place = aligned.new.document.cite(pieces[0].start, pieces[-1].end).pincite
            yield f"The table at {place} has the same words in both formats, but in another order. Check it by eye."


def _stale_references(aligned: Rows) -> Iterator[str]:
    """A reference that was left as it stood can change its meaning with no edit."""
    for row in aligned.rows if aligned.renumbering.changes_any else ():
        if row.old and row.new and row.state != "left":
            for number, now in aligned.renumbering.left_behind(row.old, row.new):
                place = aligned.new.document.cite(row.new.start, row.new.end).pincite
                yield f"{place} still refers to {number}, but that clause {f'is now {now}' if now else 'is gone'}."
