"""Paragraphs and tables as Word shows them once every tracked change is accepted."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from pincite.pipeline.documents.formats.docx.equations import equation_text
from pincite.pipeline.documents.formats.docx.fields import Fields
from pincite.pipeline.documents.formats.docx.numbering import Numbering
from pincite.pipeline.documents.formats.docx.package import Element, is_on, value, whole_number
from pincite.pipeline.documents.formats.docx.styles import Styles, first_value
from pincite.pipeline.documents.formats.extraction import MAX_CHARACTERS, STRUCK, UNSEEN
from pincite.pipeline.documents.formats.numerals import NOTE_MARKS, numeral, raised
from pincite.pipeline.documents.formats.symbols import shown_in, symbol_font
from pincite.pipeline.documents.formats.tables import PARAGRAPH, Cells, repeated, table_text
from pincite.pipeline.errors import UnreadableFile

_UNSEEN = frozenset(("del", "moveFrom", "pPr", "rPr", "sdtPr", "sectPr", "rt"))
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_IN_A_PARAGRAPH = "r", "fldSimple", "oMath"
_IN_A_RUN = ("t", "sym", "fldChar", "instrText", "txbxContent", "footnoteReference", "endnoteReference", *_CHARACTERS)
_GAP = "\0"  # Where words were left out, until the spaces around it are put right.
_NOTE_STYLES = {"footnote": "decimal", "endnote": "lowerRoman"}


@dataclass(frozen=True)
class Block:
    text: str
    heading: bool = False


class Story:
    """Reads parts in turn. `notes` gathers the marks of the footnotes met, by (kind, id)."""

    def __init__(
        self, styles: Styles, numbering: Numbering, plain_paper: bool, merged: Callable[[Element], str]
    ) -> None:
        self._merged = merged  # Reads a file that is merged into this one.
        self._plain_paper = plain_paper  # No colour or picture lies behind the text.
        self._styles, self._numbering = styles, numbering
        self.notes: dict[tuple[str, str | None], str] = {}
        self._note_counts = dict.fromkeys(_NOTE_STYLES, 0)
        self._fields = Fields(numbering)
        self.remarks: dict[str, None] = {}
        self._characters = 0

    def text(self, container: Element) -> str:
        return PARAGRAPH.join(block.text for block in self.blocks(container))

    def blocks(self, container: Element) -> Iterator[Block]:
        carried = ""
        for element in _within(container, "p", "tbl", "altChunk"):
            if element.tag != "p":
                text = self._table(element) if element.tag == "tbl" else self._merged(element)
                self._spend(len(text) * (element.tag == "altChunk"))
                found = [Block(carried), Block(text)]
                carried = ""
            else:
                styles, boxes = self._styles.of_paragraph(element), list[Element]()
                # A deleted paragraph mark joins its words to the next paragraph, and takes its number with it.
                ends = all(element.find(f"pPr/rPr/{gone}") is None for gone in ("del", "moveFrom"))
                label = self._numbering.label(element, styles) if ends and not _is_hidden(element) else ""
                carried += "".join(self._words(element, styles, boxes))
                found = []
                if ends:
                    found, carried = [self._paragraph(element, styles, label, carried)], ""
                found += [block for box in boxes for block in self.blocks(box)]
            yield from (block for block in found if block.text.strip())
        if carried.strip():
            yield Block(carried.strip())

    def _paragraph(self, element: Element, styles: list[Element], label: str, words: str) -> Block:
        self._spend(len(label) + len(words))
        left_out = _GAP in words
        words = re.sub(rf" *{_GAP}[ {_GAP}]*", lambda gap: " " if " " in gap[0] else "", words).strip()
        if not words and left_out:
            return Block("")
        return Block(f"{label} {words}".strip(), _outline_level(element, styles) is not None and len(words) < 120)

    def _spend(self, characters: int) -> None:
        """Automatic numbers and merged cells make text that the file's size does not show."""
        self._characters += characters
        if self._characters > MAX_CHARACTERS:
            raise UnreadableFile(f"it has more characters than the limit of {MAX_CHARACTERS:,}")

    def _table(self, table: Element) -> str:
        rows: list[Cells] = []
        for row in _within(table, "tr"):
            if row.find("trPr/del") is not None:
                continue
            cells: Cells = [""] * min(whole_number(row, "trPr/gridBefore", 0), 63)
            above = rows[-1] if rows else []
            for cell in _within(row, "tc"):
                if cell.find("tcPr/cellDel") is None:
                    if value(cell, "tcPr/vMerge") in ("1", "continue") and len(cells) < len(above):
                        cells.append(text := self.text(cell) or repeated(above[len(cells)] or ""))
                        self._spend(len(text))
                    else:
                        cells.append(self.text(cell))
                    cells += [None] * (min(whole_number(cell, "tcPr/gridSpan", 1), 63) - 1)
            rows.append(cells)
        return table_text(rows)

    def _words(self, paragraph: Element, styles: list[Element], boxes: list[Element]) -> Iterator[str]:
        yield from self._runs(_within(paragraph, *_IN_A_PARAGRAPH), styles, boxes, _outline_level(paragraph, styles))

    def _runs(
        self, runs: Iterable[Element], styles: list[Element], boxes: list[Element], heading: int | None
    ) -> Iterator[str]:
        for run in runs:
            if run.tag == "oMath":
                yield equation_text(run, lambda each: "".join(self._runs([each], styles, boxes, heading)))
                yield "\n" * any(each.tag == "oMath" for each in islice(run.itersiblings(), 1))
                continue
            if run.tag == "fldSimple":
                shown = self._fields.worked_out(run.get("instr", ""), heading)
                yield from self._words(run, styles, boxes) if shown is None else [shown]
                continue
            holders = self._styles.of_run(run, styles)
            hidden = is_on(first_value(holders, "rPr/vanish"))
            for part in _within(run, *_IN_A_RUN):
                if part.tag in ("fldChar", "instrText"):
                    shown = self._fields.read(part, heading)
                    yield "" if hidden else self._as_shown(holders, shown)
                elif hidden or self._fields.silent:
                    continue
                elif part.tag == "txbxContent":
                    boxes.append(part)
                elif part.tag.endswith("Reference"):
                    yield self._note_mark(part.tag.removesuffix("Reference"), part.get("id"))
                elif part.tag == "sym":
                    yield self._as_shown(holders, _symbol(part.get("font", ""), part.get("char", "")))
                else:
                    yield self._as_shown(holders, _CHARACTERS.get(part.tag) or (part.text or "").replace("\xad", ""))

    def _as_shown(self, holders: list[Element], text: str) -> str:
        """With the formatting that changes the meaning, so that "$500" and a raised "1" stay apart."""
        if text.strip() and ((struck := _is_struck(holders)) or (self._plain_paper and _is_white_on_white(holders))):
            self.remarks[STRUCK if struck else UNSEEN] = None
            return _GAP if text == text.strip() else f" {_GAP}"
        fonts = (font.get("ascii") or font.get("hAnsi") for holder in holders for font in holder.iterfind("rPr/rFonts"))
        text = shown_in(next(filter(None, fonts), ""), text)
        a_mark = len(text) <= 3 or NOTE_MARKS.fullmatch(text)
        lifted = a_mark and whole_number(holders[0], "rPr/position", 0) >= 4  # In half points.
        return raised(text) if lifted or first_value(holders, "rPr/vertAlign") == "superscript" else text

    def _note_mark(self, kind: str, key: str | None) -> str:
        if (kind, key) not in self.notes:
            self._note_counts[kind] += 1
            self.notes[kind, key] = f"[{numeral(self._note_counts[kind], _NOTE_STYLES[kind])}]"
        return self.notes[kind, key]


def _within(container: Element, *tags: str) -> Iterator[Element]:
    """The outermost elements with these tags, through wrappers such as insertions and content controls."""
    # Alternate content says the same thing once for new programs and again for old ones.
    for child in list(container)[:1] if container.tag == "AlternateContent" else container:
        if child.tag in tags:
            yield child
        elif child.tag not in _UNSEEN:
            yield from _within(child, *tags)


def _outline_level(paragraph: Element, styles: list[Element]) -> int | None:
    stated = first_value([paragraph, *styles], "pPr/outlineLvl")
    named = re.fullmatch(r"(?i)heading ([1-9])", first_value(styles, "name") or "")
    if stated in tuple("0123456789"):
        return None if stated == "9" else int(stated)  # Level 9 is body text.
    return int(named[1]) - 1 if named else None


def _is_hidden(paragraph: Element) -> bool:
    """With its mark and all its words hidden, it takes no number."""
    return is_on(value(paragraph, "pPr/rPr/vanish")) and all(
        is_on(value(run, "rPr/vanish")) or run.find("t") is None for run in _within(paragraph, "r")
    )


def _is_struck(holders: list[Element]) -> bool:
    return any(is_on(first_value(holders, f"rPr/{line}")) for line in ("strike", "dstrike"))


def _is_white_on_white(holders: list[Element]) -> bool:
    """In a box, a margin or a table with a style, white may stand on a colour that is set elsewhere."""
    if (first_value(holders, "rPr/color") or "").upper() != "FFFFFF":
        return False
    above = list(holders[0].iterancestors())
    if any(each.tag in ("txbxContent", "hdr", "ftr") for each in above):
        return False
    if any(value(each, "tblPr/tblStyle") not in (None, "TableGrid") for each in above if each.tag == "tbl"):
        return False
    paths = "rPr/shd", "rPr/highlight", "pPr/shd", "tcPr/shd", "tblPrEx/shd", "tblPr/shd"
    around = [each for each in above if each.tag in ("p", "tc", "tr", "tbl")]
    grounds = (ground for holder in (*holders, *around) for path in paths for ground in holder.iterfind(path))
    return all(each.get("fill", "").upper() in ("FFFFFF", "AUTO") and each.get("val") != "solid" for each in grounds)


def _symbol(font: str, code: str) -> str:
    number = int(code, 16) if re.fullmatch("[0-9A-Fa-f]{1,4}", code) else 0xFFFD
    sign = shown_in(font, chr(number | 0xF000 if number < 0x100 and symbol_font(font) else number))
    return sign if sign.isprintable() else "\ufffd"
