"""Find a document's words in its Word file, and cut runs so that an edit covers whole ones."""

import copy
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

from docx.oxml.ns import qn
from rapidfuzz.distance import Levenshtein

from pincite.pipeline.documents.formats.docx.package import Element
from pincite.pipeline.drafts.word.revisions import Reviser, empty_copy, parent_of, text_node
from pincite.pipeline.drafts.words import WORD, Range, plain, spelling

_CHARACTERS = {qn("w:tab"): "\t", qn("w:ptab"): "\t", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_UNSEEN = {qn(f"w:{tag}") for tag in ("del", "moveFrom", "pPr", "rPr", "txbxContent")}
# Breaks are aligned too, or the full stop that ends a clause could pass for that of the next clause's number.
_WORD_OR_BREAK = re.compile(rf"\n\s*|\||(?P<word>{WORD.pattern})")
_PARAGRAPH, _TEXT, _FORMATTING = qn("w:p"), qn("w:t"), qn("w:rPr")


@dataclass(frozen=True)
class Atom:
    """A text, tab or break, and its place among the characters of the body."""

    start: int
    end: int
    node: Element

    @property
    def run(self) -> Element:
        return parent_of(self.node)

    @property
    def paragraph(self) -> Element:
        return next(self.node.iterancestors(_PARAGRAPH))


class Runs:
    """Pincite's text has what the XML lacks, such as automatic numbers, so the two are aligned word by word."""

    def __init__(self, body: Element, text: str, reviser: Reviser) -> None:
        self._reviser = reviser
        self._atoms: list[Atom] = []
        shown, length = [], 0
        for node, characters in _shown(body):
            if node is not None:
                self._atoms.append(Atom(length, length + len(characters), node))
            shown.append(characters)
            length += len(characters)
        ours, theirs = (list(_WORD_OR_BREAK.finditer(plain(each))) for each in (text, "".join(shown)))
        ids: dict[str, int] = {}
        keys = ([ids.setdefault(spelling(each["word"] or ""), len(ids)) for each in side] for side in (ours, theirs))
        blocks = Levenshtein.opcodes(*keys, score_hint=abs(len(ours) - len(theirs))).as_matching_blocks()
        matched = {ours[each.a + step]: theirs[each.b + step] for each in blocks for step in range(each.size)}
        self._words = [each for each in ours if each[0].strip()]
        self._places = {
            i: matched[each].span() for i, each in enumerate(self._words) if each["word"] and each in matched
        }

    def place_of(self, start: int, end: int) -> Range | None:
        """Of a range of the text that starts and ends at a word's edge. None unless the XML has all its words."""
        indexes = self._within(start, end)
        if not all(index in self._places for index in indexes):
            return None
        first, last = self._edge(start, opens=bool(indexes)), self._edge(end, opens=False)
        return None if first is None or last is None else (first, max(first, last))

    def extent_of(self, start: int, end: int) -> Range | None:
        """From the first to the last of its words that the XML has."""
        found = [self._places[index] for index in self._within(start, end) if index in self._places]
        return (found[0][0], found[-1][1]) if found else None

    def cut_out(self, start: int, end: int) -> list[Atom]:
        """The atoms of a place, each now in a run of its own."""
        self._cut(start)
        self._cut(end)
        atoms = self.touching(start, end)
        for atom in atoms:
            self._isolate(atom.node)
        return atoms

    def ending_at(self, offset: int) -> Atom | None:
        """Now in a run of its own. None at the start of a paragraph."""
        self._cut(offset)
        before = self.touching(offset - 1, offset)
        return self.cut_out(before[0].start, offset)[0] if before else None

    def touching(self, start: int, end: int) -> list[Atom]:
        first = bisect_right(self._atoms, start, key=lambda atom: atom.end)
        return self._atoms[first : bisect_left(self._atoms, end, key=lambda atom: atom.start)]

    def _within(self, start: int, end: int) -> range:
        first, last = (bisect_left(self._words, at, key=lambda word: word.start()) for at in (start, end))
        return range(first, last)

    def _edge(self, offset: int, opens: bool) -> int | None:
        following = bisect_left(self._words, offset, key=lambda word: word.start())
        starts_one = following < len(self._words) and self._words[following].start() == offset
        ends_one = following > 0 and self._words[following - 1].end() == offset
        before, after = self._places.get(following - 1), self._places.get(following)
        if after and starts_one and (opens or not ends_one or not before):
            return after[0]
        if before and (ends_one or not starts_one):
            return before[1] + (not ends_one and not opens)
        return None

    def _cut(self, offset: int) -> None:
        index = bisect_left(self._atoms, offset, key=lambda atom: atom.start) - 1
        if index >= 0 and offset < (atom := self._atoms[index]).end:
            text = atom.node.text or ""
            atom.node.text = text[: offset - atom.start]
            atom.node.set(qn("xml:space"), "preserve")
            atom.node.addnext(rest := text_node(text[offset - atom.start :]))
            self._atoms[index : index + 1] = Atom(atom.start, offset, atom.node), Atom(offset, atom.end, rest)

    def _isolate(self, node: Element) -> None:
        run = parent_of(node)
        before = [each for each in node.itersiblings(preceding=True) if each.tag != _FORMATTING][::-1]
        for siblings, add in ((before, run.addprevious), (list(node.itersiblings()), run.addnext)):
            if siblings:
                twin = empty_copy(run)
                twin.extend([*map(copy.deepcopy, run.findall(_FORMATTING)), *siblings])
                for revision in twin.iterfind(f"{_FORMATTING}/{qn('w:rPrChange')}"):
                    revision.set(qn("w:id"), self._reviser.new_id())
                add(twin)


def _shown(container: Element) -> Iterator[tuple[Element | None, str]]:
    for child in container:
        if child.tag == _TEXT and child.text:
            yield child, child.text
        elif child.tag in _CHARACTERS:
            yield child, _CHARACTERS[child.tag]
        elif child.tag not in _UNSEEN:
            yield from _shown(child)
        if child.tag == _PARAGRAPH:
            yield None, "\n"
