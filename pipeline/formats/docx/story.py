"""Paragraphs and tables as Word shows them once every tracked change is accepted."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from pincite.pipeline.errors import UnreadableFile
from pincite.pipeline.formats.docx.numbering import Numbering
from pincite.pipeline.formats.docx.package import Element, is_on, value, whole_number
from pincite.pipeline.formats.docx.styles import Styles, first_value
from pincite.pipeline.formats.extraction import MOST_CHARACTERS, STRUCK
from pincite.pipeline.formats.numerals import numeral, raised
from pincite.pipeline.formats.tables import PARAGRAPH, table_text

_UNSEEN = frozenset(("del", "moveFrom", "pPr", "rPr", "sdtPr", "sectPr", "rt"))
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_SYMBOLS = {"F0B7": "•", "F0A8": "☐", "F06F": "☐", "F0FE": "☒", "F0FD": "☒", "F078": "☒", "F0FC": "✓"}
_SIGNS = {"F0A3": "≤", "F0B3": "≥", "F0B9": "≠", "F0B1": "±", "F0B4": "×", "F0B8": "÷", "F0B0": "°"}
_NOTE_STYLES = {"footnote": "decimal", "endnote": "lowerRoman"}


@dataclass(frozen=True)
class Block:
    text: str
    heading: bool = False


class Story:
    """Reads parts in turn. `notes` gathers the marks of the footnotes met, by (kind, id)."""

    def __init__(self, styles: Styles, numbering: Numbering) -> None:
        self._styles, self._numbering = styles, numbering
        self.notes: dict[tuple[str, str | None], str] = {}
        self._note_counts = dict.fromkeys(_NOTE_STYLES, 0)
        self._fields: list[bool] = []  # For each open field, whether its code is still being read.
        self._characters = 0

    def text(self, container: Element) -> str:
        return PARAGRAPH.join(block.text for block in self.blocks(container))

    def blocks(self, container: Element) -> Iterator[Block]:
        carried = ""
        for element in _within(container, "p", "tbl"):
            if element.tag == "tbl":
                found = [Block(carried), Block(self._table(element))]
                carried = ""
            else:
                styles, boxes = self._styles.of_paragraph(element), list[Element]()
                carried += "".join(self._words(element, styles, boxes))
                found = []
                # A deleted paragraph mark joins its words to the next paragraph, and takes its number with it.
                if all(element.find(f"pPr/rPr/{gone}") is None for gone in ("del", "moveFrom")):
                    found, carried = [self._paragraph(element, styles, carried)], ""
                found += [block for box in boxes for block in self.blocks(box)]
            yield from (block for block in found if block.text.strip())
        if carried.strip():
            yield Block(carried.strip())

    def _paragraph(self, element: Element, styles: list[Element], words: str) -> Block:
        if not words.strip() and is_on(value(element, "pPr/rPr/vanish")):
            return Block("")
        label = self._numbering.label(element, styles)
        self._characters += len(label) + len(words)  # Automatic numbers make text that the file's size does not show.
        if self._characters > MOST_CHARACTERS:
            raise UnreadableFile(f"it has more characters than the limit of {MOST_CHARACTERS:,}")
        level = first_value([element, *styles], "pPr/outlineLvl")
        return Block(f"{label} {words.strip()}".strip(), level not in (None, "9") and len(words) < 120)

    def _table(self, table: Element) -> str:
        rows = []
        for row in _within(table, "tr"):
            if row.find("trPr/del") is None:
                cells = [cell for cell in _within(row, "tc") if cell.find("tcPr/cellDel") is None]
                spans = [min(whole_number(cell, "tcPr/gridSpan", 1), 63) for cell in cells]
                skipped = [""] * min(whole_number(row, "trPr/gridBefore", 0), 63)
                rows.append(
                    skipped
                    + [t for cell, n in zip(cells, spans, strict=True) for t in [self.text(cell), *[""] * (n - 1)]]
                )
        return table_text(rows)

    def _words(self, paragraph: Element, styles: list[Element], boxes: list[Element]) -> Iterator[str]:
        for run in _within(paragraph, "r"):
            holders = self._styles.of_run(run, styles)
            hidden = is_on(first_value(holders, "rPr/vanish"))
            for part in _within(
                run, "t", "sym", "fldChar", "txbxContent", "footnoteReference", "endnoteReference", *_CHARACTERS
            ):
                if part.tag == "fldChar":
                    yield self._field(part)
                elif hidden or any(self._fields):
                    continue
                elif part.tag == "txbxContent":
                    boxes.append(part)
                elif part.tag.endswith("Reference"):
                    yield self._note_mark(part.tag.removesuffix("Reference"), part.get("id"))
                elif part.tag == "sym":
                    yield _symbol(part.get("font"), part.get("char", "").upper())
                else:
                    yield _marked(holders, _CHARACTERS.get(part.tag) or (part.text or "").replace("\xad", ""))

    def _field(self, mark: Element) -> str:
        """Fields show their stored result. Form fields keep theirs among their settings."""
        kind = mark.get("fldCharType")
        self._fields[len(self._fields) - (kind != "begin") :] = {"begin": [True], "separate": [False]}.get(
            kind or "", []
        )
        if (box := mark.find("ffData/checkBox")) is not None:
            return "☒" if is_on(value(box, "checked") or value(box, "default")) else "☐"
        entries = mark.findall("ffData/ddList/listEntry")[whole_number(mark, "ffData/ddList/result", 0) :]
        return entries[0].get("val", "") if entries else ""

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


def _marked(holders: list[Element], text: str) -> str:
    """Formatting that changes the meaning is spelled out, so that "$500" and a raised "1" stay apart."""
    if text.strip() and any(is_on(first_value(holders, f"rPr/{line}")) for line in ("strike", "dstrike")):
        return STRUCK.format(text)
    parent = holders[0].getparent()
    over = parent is not None and parent.tag == "den" and parent.find("r") is holders[0]
    return "/" * over + (raised(text) if first_value(holders, "rPr/vertAlign") == "superscript" else text)


def _symbol(font: str | None, code: str) -> str:
    if font == "Symbol" and code in _SIGNS:
        return _SIGNS[code]
    printable = re.fullmatch("[0-9A-C][0-9A-F]{3}", code) and chr(int(code, 16)).isprintable()
    return _SYMBOLS.get(code) or (chr(int(code, 16)) if printable else "\ufffd")
