"""Cut two drafts into the pieces that are aligned: clauses, paragraphs and rows, without their numbers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from pincite.pipeline.documents.document import Document
from pincite.pipeline.documents.structure.markers import marker_at
from pincite.pipeline.drafts.words import WORD, plain, spelling

_LONGEST = 3_000  # Characters. A longer paragraph is compared sentence by sentence.
_CONTEXT = 3  # Words on each side of a cut, by which it is found in the other draft.
_REACH = 120  # Characters that hold those words.
_MARGINS = ("header", "footer")
_BULLETS = r"[•●▪◦■]|^[ \t]*[-*·](?=\s)"
_MARKDOWN = r"^#{1,6}(?= )|\*\*|^[ |:]*---[-|: ]*$"
_PAGE_NUMBER = re.compile(r"(?im)^[ \t\f]*(?:(page )|(- ?))?(?P<number>\d{1,4})(?(2) ?-|(?: of \d+)?)[ \t]*$")
_NAMES_A_CLAUSE = re.compile(r"(?i)\b(?:section|clause|article)[^\S\n]*\n?[^\S\n]*\Z")
# A dash may be a bullet in one draft only.
_GUIDE = re.compile(rf"(?![-*·])(?:{WORD.pattern})")
_SHORTEST_PAGE = 500  # Characters.


@dataclass(frozen=True)
class Piece:
    """Its number lies between `start` and `body`. `key` is the spelling of the rest."""

    start: int
    body: int
    end: int
    key: str


@dataclass(frozen=True)
class Side:
    """`text` is the document's, plain, with blanks where it has only layout. `margins` are its headers and footers."""

    document: Document
    text: str
    pieces: list[Piece]
    margins: list[str]

    @property
    def is_printed(self) -> bool:
        return len(self.document.source_map.words) > 0

    def label(self, piece: Piece) -> str:
        return spelling(self.text[piece.start : piece.body])


def sides_of(old: Document, new: Document, same_format: bool) -> tuple[Side, Side]:
    """A cut that only one draft's layout shows is made in both."""
    before, after = _side(old, same_format), _side(new, same_format)
    return _cut_like(before, after), _cut_like(after, before)


def _side(document: Document, same_format: bool) -> Side:
    parts = document.source_map.parts
    ends = [*(part.start for part in parts[1:]), len(document.text)]
    margins = [(part.start, end) for part, end in zip(parts, ends, strict=True) if _is_a_margin(part.name, part.start)]
    text = plain(document.text)
    text = _blanked(text, sorted([*margins, *_layout(text, document, same_format)]))
    cuts = _cuts(document, text)
    return Side(document, text, _pieces(text, {0: 0} | cuts, len(text)), [document.words(*span) for span in margins])


def _is_a_margin(name: str, start: int) -> bool:
    return name in _MARGINS and start > 0  # An e-mail opens with a header of another kind.


def _layout(text: str, document: Document, same_format: bool) -> Iterator[tuple[int, int]]:
    """Bullets, page numbers and the marks of footnotes; between formats also what only one of them writes."""
    signs = _BULLETS if same_format else rf"{_BULLETS}|{_MARKDOWN}|[|¦\uf000-\uf0ff]"
    yield from (match.span() for match in re.finditer(signs, text, re.MULTILINE))
    notes = {part.name.split()[-1] for part in document.source_map.parts if re.match("(foot|end)note ", part.name)}
    for mark in re.finditer(r"\[(\w+)]", text) if notes else ():
        if mark[1] in notes:
            start, end = mark.span()
            yield from [(start + 1, end - 1)] if same_format else [(start, start + 1), (end - 1, end)]
    if document.source_map.parts[0].unit == "line" and not len(document.source_map.words):
        yield from _page_numbers(text)


def _page_numbers(text: str) -> Iterator[tuple[int, int]]:
    """A text file may keep them. A bare number is one only where the next or the last stands a page away."""
    found = list(_PAGE_NUMBER.finditer(text))
    yield from (match.span() for match in found if match[1] or match[2])
    apart = [each for each in found if not text[max(each.start() - 2, 0) : each.start()].strip()]
    for one, following in pairwise(apart):
        if int(following["number"]) == int(one["number"]) + 1 and following.start() - one.end() > _SHORTEST_PAGE:
            yield from (one.span(), following.span())


def _blanked(text: str, spans: list[tuple[int, int]]) -> str:
    kept, done = [], 0
    for start, end in spans:
        if end > done:
            kept += [text[done:start], " " * (end - max(start, done))]
            done = end
    return "".join([*kept, text[done:]])


def _cuts(document: Document, text: str) -> dict[int, int]:
    """Where each piece starts, and where its words do."""
    raw, numbered = document.text, {clause.start for clause in document.clauses}
    rows = {row[0] for table in document.tables for row in (table.header, *table.rows) if row}
    paragraphs: list[list[int]] = []
    end = 0
    for sentence in document.sentences:
        start = sentence.start
        if not paragraphs or start in numbered or start in rows or raw.count("\n", end, start) > 1:
            paragraphs.append([])
        paragraphs[-1].append(start)
        end = sentence.end
    cuts = {}
    for starts in paragraphs:
        body = after_number(raw, starts[0], starts[0] in numbered)
        named = _NAMES_A_CLAUSE.search(raw, max(starts[0] - 20, 0), starts[0]) if body > starts[0] else None
        cuts[named.start() if named else starts[0]] = body
        if starts[-1] - starts[0] > _LONGEST:
            cuts |= {start: start for start in starts[1:]}
    return cuts


def after_number(text: str, start: int, is_a_clause: bool) -> int:
    marker = marker_at(text, start)
    if not marker or (marker.bare and not is_a_clause):
        return start
    if re.match(r"\.\d", text[marker.end : marker.end + 2]):  # The "10" of "Section 10.0," is no number of its own.
        return start
    item = re.compile(r"(?:\(\w{1,4}\))+|\s{0,20}\((?:a|i|A)\)").match(text, marker.end)  # "8.1 (a) The Buyer shall"
    return item.end() if item else marker.end


def _pieces(text: str, cuts: dict[int, int], last: int) -> list[Piece]:
    pieces: list[Piece] = []
    lone: int | None = None  # A number on a line of its own goes with the heading below it.
    for start, following in pairwise([*sorted(cuts), last]):
        body = min(cuts[start], following)
        words = text[body:following].rstrip()
        if not (key := spelling(words)):
            lone = start if lone is None and body > start else lone
            continue
        first = following - len(text[start:following].lstrip())
        pieces.append(Piece(first if lone is None else lone, max(body, first), body + len(words), key))
        lone = None
    if lone is not None and (words := text[lone:last].rstrip()):  # With nothing below it, a number is words.
        pieces.append(Piece(lone, lone, lone + len(words), spelling(words)))
    return pieces


def _cut_like(side: Side, other: Side) -> Side:
    ours, theirs = {piece.key for piece in side.pieces}, {piece.key for piece in other.pieces}
    labels = {
        _around(other.text, piece.start): len(_GUIDE.findall(other.text, piece.start, piece.body))
        for piece in other.pieces
        if piece.key not in ours or len(piece.key) < _REACH
    }
    pieces = []
    for piece in side.pieces:
        cuts = {} if piece.key in theirs else dict(_cuts_within(side.text, piece, labels))
        pieces += _pieces(side.text, {piece.start: piece.body} | cuts, piece.end) if cuts else [piece]
    return Side(side.document, side.text, pieces, side.margins)


def _around(text: str, offset: int) -> tuple[str, ...]:
    before = _GUIDE.findall(text[max(offset - _REACH, 0) : offset].lower())[-_CONTEXT:]
    return *before, *_GUIDE.findall(text[offset : offset + _REACH].lower())[: _CONTEXT + 2]


def _cuts_within(text: str, piece: Piece, labels: dict[tuple[str, ...], int]) -> Iterator[tuple[int, int]]:
    words = list(_GUIDE.finditer(text, max(piece.start - _REACH, 0), piece.end + _REACH))
    keys = [word[0].lower() for word in words]
    for index, word in enumerate(words):
        is_free = piece.body <= word.start() < piece.end and (word.start() > piece.body or piece.start == piece.body)
        label = labels.get(tuple(keys[max(index - _CONTEXT, 0) : index + _CONTEXT + 2])) if is_free else None
        if label is not None and index + label <= len(words):
            yield word.start(), words[index + label - 1].end() if label else word.start()
