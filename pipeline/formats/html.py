"""HTML to text as a browser shows it, without the page breaks that filings carry over from print."""

import re
from dataclasses import dataclass, field
from itertools import islice

from lxml import etree

from pincite.pipeline.errors import UnreadableFile
from pincite.pipeline.formats.extraction import STRUCK, TRACKED_CHANGES, Extraction, ReadOptions
from pincite.pipeline.formats.numerals import numeral, raised
from pincite.pipeline.formats.plain import decode
from pincite.pipeline.formats.tables import PARAGRAPH, table_text
from pincite.pipeline.structure.markers import marker_at

_UNSEEN = frozenset("del datalist noscript script style template title ix:header".split())
_BLOCKS = frozenset(
    """address article aside blockquote body caption center dd div dl dt figcaption footer h1 h2 h3 h4 h5 h6 header
    hr li main nav ol p pre section table td th tr ul""".split()
)
_HIDDEN = re.compile(r"(?i)display\s*:\s*none|visibility\s*:\s*hidden")
_RAISED = re.compile(r"(?i)vertical-align\s*:\s*super")
_BREAKS_PAGE = re.compile(r"(?i)break-(?:before|after)\s*:\s*(?:always|page)")
_LIST_STYLE = re.compile(r"(?i)list-style(?:-type)?\s*:\s*([\w-]+)")
_LIST_STYLES = {"none": "none"} | {
    name: style
    for style, names in {
        "lowerLetter": ("a", "lower-alpha", "lower-latin"),
        "upperLetter": ("A", "upper-alpha", "upper-latin"),
        "lowerRoman": ("i", "lower-roman"),
        "upperRoman": ("I", "upper-roman"),
    }.items()
    for name in names
}
_PAGE_BREAK, _LINE_BREAK, _LABEL_GAP = "\ue000", "\ue001", "\ue002"
_FURNITURE = r"(?:(?i:page )?[-– ]*(?:[A-Z]-)?(?:\d{1,4}|[ivx]{1,5})[-– ]*|(?i:table of contents))"
_AROUND_BREAK = re.compile(rf"(?:\n\n({_FURNITURE}))?(?:\n\n{_PAGE_BREAK})+(?:\n\n(?i:table of contents))?(?:\n\n|$)")


@dataclass
class _Flow:
    """The page, or one table cell."""

    parts: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    covered: dict[int, int] = field(default_factory=dict)  # By column, the last row that a cell spans.

    def place(self, cell: str, columns: int, rows: int) -> None:
        """After any cells that reach down from earlier rows."""
        self.rows = self.rows or [[]]
        row, number = self.rows[-1], len(self.rows)
        while self.covered.get(len(row), 0) >= number:
            row.append("")
        self.covered |= dict.fromkeys(range(len(row), len(row) + columns), number + rows - 1)
        row += [cell, *[""] * (columns - 1)]

    @property
    def text(self) -> str:
        joined = re.sub(rf"{_LABEL_GAP}\s*", " ", "".join(self.parts))
        lines = (" ".join(line.split()) for line in joined.replace(_LINE_BREAK, "\n").split("\n"))
        return re.sub(r"\n{3,}", PARAGRAPH, "\n".join(lines)).strip()


def read_html(data: bytes, options: ReadOptions) -> Extraction:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # The parser ends the page at these tags, where a browser reads on; a filing may hold several.
    markup = re.sub(r"(?i)</(?:body|html)\s*>|[\ue000-\ue002\xad\u200b]", "", decode(data))
    root = etree.fromstring(markup.encode(), parser)
    if any(error.level_name == "FATAL" for error in parser.error_log):
        raise UnreadableFile("damaged, or nested deeper than 2,048 levels")
    if root is None:
        return Extraction("")
    tracked = root.find(".//del") is not None
    shown = _shown(root)
    numbers = {int(match[1]) for match in _AROUND_BREAK.finditer(shown) if (match[1] or "").isdecimal()}
    text = _AROUND_BREAK.sub(lambda gap: _across_pages(gap, numbers), shown).replace(_PAGE_BREAK, "").strip()
    return Extraction(text + "\n", tracked_changes=tracked, notes=(TRACKED_CHANGES,) * tracked)


def _shown(root: etree._Element) -> str:
    flows, counts, preformatted, above = [_Flow()], dict[object, int](), 0, 0

    opening, closing = STRUCK.split("{}")

    def write(text: str | None) -> None:
        text = raised(text or "") if above else text or ""
        flows[-1].parts.append(text if preformatted else re.sub(r"\s+", " ", text))

    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        tag, style = element.tag, element.get("style", "")
        hidden = tag in _UNSEEN or _HIDDEN.search(style) or element.get("hidden") is not None
        if hidden or tag in ("input", "select"):
            if event == "start":
                write("" if hidden else _filled_in(element))
                walk.skip_subtree()
            else:
                write(element.tail)
            continue
        struck = tag in ("s", "strike") or "line-through" in style
        preformatted += (tag == "pre") * (1 if event == "start" else -1)
        above += _is_a_raised_mark(element, style) * (1 if event == "start" else -1)
        if event == "start":
            if tag == "hr" or _BREAKS_PAGE.search(style):
                flows[-1].parts.append(PARAGRAPH + _PAGE_BREAK + PARAGRAPH)
            if tag in ("table", "td", "th"):
                flows.append(_Flow())
            if tag == "tr":
                flows[-1].rows.append([])
            flows[-1].parts.append(PARAGRAPH if tag in _BLOCKS else _LINE_BREAK * (tag == "br"))
            if tag == "li":
                flows[-1].parts.append(_label(element, counts) + _LABEL_GAP)
            flows[-1].parts.append(opening * struck)
            write(element.text)
            continue
        flows[-1].parts.append(closing * struck)
        if tag in ("td", "th"):
            cell = flows.pop()
            flows[-1].place(
                _whole(cell), *(min(_whole_number(element.get(f"{way}span"), 1), 100) for way in ("col", "row"))
            )
        elif tag == "table":
            table = flows.pop()
            flows[-1].parts.append(PARAGRAPH + _whole(table))
        flows[-1].parts.append(PARAGRAPH * (tag in _BLOCKS))
        write(element.tail)
    return _whole(flows[0])


def _is_a_raised_mark(element: etree._Element, style: str) -> bool:
    """Not a whole note, nor all that follows a tag that was left open."""
    if element.tag != "sup" and not _RAISED.search(style):
        return False
    parts = list(islice(element.iter(), 8))
    return len(parts) < 8 and len("".join(map(str, element.itertext())).strip()) <= 8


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


def _label(item: etree._Element, counts: dict[object, int]) -> str:
    holder = next(item.iterancestors("ol", "ul"), item)
    styled = _LIST_STYLE.search(f"{item.get('style')};{holder.get('style')}")
    style = _LIST_STYLES.get(styled[1].lower() if styled else item.get("type") or holder.get("type") or "", "decimal")
    following = counts[holder] + 1 if holder in counts else _whole_number(holder.get("start"), 1)
    counts[holder] = _whole_number(item.get("value"), following)
    return "" if style == "none" else f"{numeral(counts[holder], style)}." if holder.tag == "ol" else "•"


def _whole_number(text: str | None, default: int) -> int:
    return int(text) if text and text.isdecimal() and len(text) < 10 else default


def _across_pages(gap: re.Match[str], numbers: set[int]) -> str:
    if (gap[1] or "").isdecimal() and not numbers & {int(gap[1]) - 1, int(gap[1]) + 1}:
        return PARAGRAPH + gap[1] + PARAGRAPH  # A bare figure is a page number only as one of a series.
    before, after = gap.string[max(gap.start() - 80, 0) : gap.start()], gap.string[gap.end() : gap.end() + 1]
    unfinished = before[-1:].islower() or before.endswith(",")
    runs_on = after.islower() or ("\n" not in before and len(before) == 80)
    return " " if unfinished and runs_on and not marker_at(gap.string, gap.end()) else PARAGRAPH
