"""HTML to text as a browser shows it, without the page breaks that filings carry over from print."""

import re
from dataclasses import dataclass, field, replace
from itertools import takewhile

from lxml import etree

from pincite.pipeline.documents.formats.extraction import STRUCK, TRACKED_CHANGES, UNSEEN, Extraction
from pincite.pipeline.documents.formats.html.counters import Counters, whole_number
from pincite.pipeline.documents.formats.html.css import cascade
from pincite.pipeline.documents.formats.html.looks import (
    BLOCKS,
    ComputedStyle,
    breaks_page,
    is_a_mark,
    is_out_of_sight,
    is_raised,
    look_of,
)
from pincite.pipeline.documents.formats.numerals import NOTE_MARKS, raised
from pincite.pipeline.documents.formats.symbols import shown_in
from pincite.pipeline.documents.formats.tables import PARAGRAPH, Cells, repeated, table_text
from pincite.pipeline.documents.source_map import Part, SourceMap
from pincite.pipeline.documents.structure.markers import marker_at
from pincite.pipeline.errors import UnreadableFile

_UNSEEN = frozenset("datalist noscript script style template title ix:header".split())
_HEADINGS = frozenset("h1 h2 h3 h4 h5 h6".split())
_FOLDED = "text that is hidden until a script shows it is not read; open it all in a browser, and print it to PDF"
_FRAMED = "what it shows from other files, in frames or as pictures of pages, is not read; print it to PDF"
_PICTURES = "any text in its pictures is not read"
_LINKED = "its linked style sheets are not applied, so words that they strike out or hide are read"
_A_THIRD_OF_A_PAGE = 816 * 1056 / 3  # Pixels.
_BESIDE_A_PICTURE = 300  # Characters. A page with no more for each picture is those pictures.
_PAGE_BREAK, _LINE_BREAK, _LABEL_GAP = "\ue000", "\ue001", "\ue002"
_NOT_SHOWN = dict.fromkeys(map(ord, "\ue000\ue001\ue002\xad\u200b\u2060\ufeff"))
_FURNITURE = r"(?:(?i:page )?[-– ]*(?:[A-Z]-)?(?:\d{1,4}|[ivx]{1,5})[-– ]*|(?i:table of contents))"
_AROUND_BREAK = re.compile(rf"(?:\n\n({_FURNITURE}))?(?:\n\n{_PAGE_BREAK})+(?:\n\n(?i:table of contents))?(?:\n\n|$)")


@dataclass
class _Flow:
    """The page, or one table cell."""

    parts: list[str] = field(default_factory=list)
    rows: list[Cells] = field(default_factory=list)
    covered: dict[int, tuple[int, str | None]] = field(
        default_factory=dict
    )  # By column: down to which row, and with what.

    def place(self, cell: str, columns: int, rows: int) -> None:
        """After any cells that reach down from earlier rows."""
        self.rows = self.rows or [[]]
        self.fill()
        row = self.rows[-1]
        cells: Cells = [cell, *[None] * (columns - 1)]
        self.covered |= {
            len(row) + i: (len(self.rows) + rows - 1, each and repeated(each)) for i, each in enumerate(cells)
        }
        row += cells

    def fill(self) -> None:
        while self.rows and (above := self.covered.get(len(self.rows[-1]), (0, "")))[0] >= len(self.rows):
            self.rows[-1].append(above[1])

    @property
    def text(self) -> str:
        joined = re.sub(rf"{_LABEL_GAP}\s*", " ", "".join(self.parts))
        lines = (" ".join(line.split()) for line in joined.replace(_LINE_BREAK, "\n").split("\n"))
        return re.sub(r"\n{3,}", PARAGRAPH, "\n".join(lines)).strip()


def declared_charset(data: bytes) -> str | None:
    head = etree.fromstring(data[: 2**16], etree.HTMLParser(encoding="iso-8859-1"))
    metas = [] if head is None else list(head.iter("meta"))
    stated = " ".join(
        f"charset={meta.get('charset')}" if meta.get("charset") else meta.get("content", "") for meta in metas
    )
    found = re.search(r"(?i)charset\s*=\s*['\"]?([\w-]+)", stated) or re.match(
        r"<\?xml[^>]*encoding=['\"]([\w-]+)", data[:200].decode("latin-1")
    )
    return found[1] if found else None


def read_markup(markup: str) -> Extraction:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # The parser ends the page at these tags, where a browser reads on; a filing may hold several.
    root = etree.fromstring(re.sub(r"(?i)</(?:body|html)\s*>", "", markup).encode(errors="replace"), parser)
    if any(error.level_name == "FATAL" for error in parser.error_log):
        raise UnreadableFile("damaged, or nested deeper than 2,048 levels")
    if root is None:
        return Extraction("")
    page = _Page(root)
    shown = page.read()
    numbers = {int(match[1]) for match in _AROUND_BREAK.finditer(shown) if (match[1] or "").isdecimal()}
    text = _AROUND_BREAK.sub(lambda gap: _across_pages(gap, numbers), shown).replace(_PAGE_BREAK, "").strip()
    if page.pictures:
        unsized = page.pictures.count(None)
        scanned = (
            len(text) < _BESIDE_A_PICTURE * unsized or max(filter(None, page.pictures), default=0) > _A_THIRD_OF_A_PAGE
        )
        page.notes[_FRAMED if scanned else _PICTURES] = None
    return Extraction(
        text + "\n",
        SourceMap(outline=_outline(text, page.headings), parts=(Part(unit="paragraph"),)),
        unread_pages=(1,) if _FOLDED in page.notes or _FRAMED in page.notes else (),
        tracked_changes=TRACKED_CHANGES in page.notes,
        notes=tuple(page.notes),
    )


class _Page:
    def __init__(self, root: etree._Element) -> None:
        self._root, self._styles = root, cascade(root)
        linked = any("stylesheet" in link.get("rel", "").lower() for link in root.iter("link"))
        self._looks = [ComputedStyle(ground=None) if linked else ComputedStyle()]
        self._scripted = root.find(".//script") is not None
        self._flows, self._counters = [_Flow()], Counters(self._styles)
        self.notes: dict[str, None] = {_LINKED: None} if linked else {}
        self.pictures: list[int | None] = []  # The area of each, where it is stated.
        self.headings: list[str] = []

    def read(self) -> str:
        walk = etree.iterwalk(self._root, events=("start", "end"))
        unused_figure = None
        for event, element in walk:
            style = self._styles.get((element, None), {})
            if event == "end":
                if element is not unused_figure:
                    self._close(element, style)
                self._write(element.tail)
            elif not self._open(element, style):
                unused_figure = element
                walk.skip_subtree()
        return _whole(self._flows[0])

    def _open(self, element: etree._Element, style: dict[str, str]) -> bool:
        """Whether anything inside it can be shown."""
        tag = element.tag
        if tag == "del":
            self.notes[TRACKED_CHANGES] = None
            return False
        if tag in _UNSEEN:
            return False
        if is_out_of_sight(element, style):
            if self._scripted and _holds_prose(element):
                self.notes[_FOLDED] = None
            return False
        if tag in ("input", "select"):
            self._write(_filled_in(element))
            return False
        if tag in ("img", "iframe", "frame", "object", "embed"):
            self._note_what_is_framed(element)
        look = look_of(element, style, self._looks[-1])
        text = element.text or ""
        if is_raised(element, style):
            if is_a_mark(element):
                look = replace(look, raised=True)
            elif "".join(self._flows[-1].parts[-4:]).rstrip(".,")[-1:].isdigit():
                # A whole note, or a tag left open. Only its first figures could run into the amount.
                text = NOTE_MARKS.sub(lambda marks: raised(marks[0]), text, count=1)
        self._looks.append(look)
        if tag == "hr" or breaks_page(style):
            self._flows[-1].parts.append(PARAGRAPH + _PAGE_BREAK + PARAGRAPH)
        if tag in ("table", "td", "th"):
            self._flows.append(_Flow())
        flow = self._flows[-1]
        if tag == "tr":
            flow.rows.append([])
        if tag in BLOCKS or style.get("display") == "block":
            flow.parts.append(PARAGRAPH)
        elif tag == "br":
            flow.parts.append(_LINE_BREAK)
        label = self._counters.enter(element)
        if label and not (look.struck or look.hidden):
            flow.parts.append(label + _LABEL_GAP if tag in BLOCKS else label)
        self._write(text)
        return True

    def _note_what_is_framed(self, element: etree._Element) -> None:
        width, height = (whole_number(element.get(side), -1) for side in ("width", "height"))
        if 0 <= width < 200 or 0 <= height < 100:  # A logo, a rule or a tracker.
            return
        if element.tag != "img":
            self.notes[_FRAMED] = None
        elif not element.get("src", "").startswith("cid:"):  # An e-mail's own pictures are its attachments.
            self.pictures.append(width * height if min(width, height) > 0 else None)

    def _close(self, element: etree._Element, style: dict[str, str]) -> None:
        tag = element.tag
        self._write(self._counters.written(element, "after"))
        self._counters.leave(element)
        self._looks.pop()
        if tag in ("td", "th"):
            cell = self._flows.pop()
            columns, rows = (whole_number(element.get(span), 1) for span in ("colspan", "rowspan"))
            self._flows[-1].place(_whole(cell), min(columns, 100), min(rows or 100, 100))  # 0 is to the table's end.
        elif tag == "tr":
            self._flows[-1].fill()
        elif tag == "table":
            table = self._flows.pop()
            self._flows[-1].parts.append(PARAGRAPH + _whole(table))
        elif tag in _HEADINGS:
            own = takewhile(lambda part: part != PARAGRAPH, reversed(self._flows[-1].parts))
            self.headings.append(_Flow(list(own)[::-1]).text)
        if tag in BLOCKS or style.get("display") == "block":
            self._flows[-1].parts.append(PARAGRAPH)

    def _write(self, text: str | None) -> None:
        look = self._looks[-1]
        text = (text or "").translate(_NOT_SHOWN)
        if text.strip() and (look.hidden or look.struck or look.leaves_no_mark):
            if not look.hidden:
                self.notes[STRUCK if look.struck else UNSEEN] = None
            text = " " if text != text.strip() else ""
        text = shown_in(look.font, raised(text) if look.raised else text)
        if text:
            self._flows[-1].parts.append(text if look.preformatted else re.sub(r"\s+", " ", text))


def _holds_prose(element: etree._Element) -> bool:
    """More than a menu or a button does."""
    shown = (each for each in element.iter() if each.tag not in _UNSEEN)
    return any(len((each.text or "").split()) > 20 for each in shown)


def _outline(text: str, headings: list[str]) -> tuple[tuple[int, str], ...]:
    placed, at, padded = [], 0, f"{PARAGRAPH}{text}{PARAGRAPH}"
    for heading in filter(None, headings):
        if len(heading) < 120 and (found := padded.find(f"{PARAGRAPH}{heading}{PARAGRAPH}", at)) >= 0:
            placed.append((found, " ".join(heading.split())))
            at = found + 1
    return tuple(placed)


def _filled_in(control: etree._Element) -> str:
    if control.tag == "select":
        options = control.findall(".//option")
        return ", ".join(each.text or "" for each in [o for o in options if "selected" in o.attrib] or options[:1])
    kind = control.get("type", "").lower()
    if kind in ("checkbox", "radio"):
        return "☒" if "checked" in control.attrib else "☐"
    return "" if kind in ("hidden", "password") else control.get("value", "")


def _whole(flow: _Flow) -> str:
    return PARAGRAPH.join(filter(None, (flow.text, table_text(flow.rows))))


def _across_pages(gap: re.Match[str], numbers: set[int]) -> str:
    if (gap[1] or "").isdecimal() and not numbers & {int(gap[1]) - 1, int(gap[1]) + 1}:
        return PARAGRAPH + gap[1] + PARAGRAPH  # A bare figure is a page number only as one of a series.
    before = gap.string[max(gap.start() - 80, 0) : gap.start()]
    after = gap.string[gap.end() : gap.end() + 1]
    unfinished = before[-1:].islower() or before.endswith(",")
    runs_on = after.islower() or ("\n" not in before and len(before) == 80)
    return " " if unfinished and runs_on and not marker_at(gap.string, gap.end()) else PARAGRAPH
