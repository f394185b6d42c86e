"""PowerPoint files to text: each slide, then its notes. A quote is cited by its slide."""

import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from pincite.pipeline.documents.formats.extraction import OLE, STRUCK, Extraction, ReadOptions, joined
from pincite.pipeline.documents.formats.numerals import numeral, raised
from pincite.pipeline.documents.formats.office import transitional
from pincite.pipeline.documents.formats.sheets.display import displayed
from pincite.pipeline.documents.formats.tables import PARAGRAPH, Cells, repeated, table_text
from pincite.pipeline.documents.source_map import Part, SourceMap
from pincite.pipeline.errors import UnreadableFile

MAX_UNPACKED_BYTES = 50 * 2**20  # Without pictures and films. All of it is parsed at once.

_HIDDEN = "what is hidden is not read; unhide it in PowerPoint"
_OBJECTS = "its SmartArt, equations and embedded files are not read"
_LARGE_PICTURE = "the text in its large pictures is not read"
_UNREAD = _HIDDEN, _OBJECTS, _LARGE_PICTURE
_NUMBERING = re.compile(r"(alphaLc|alphaUc|romanLc|romanUc)?.*?(ParenBoth|ParenR|Period)?")
_STYLES = {"alphaLc": "lowerLetter", "alphaUc": "upperLetter", "romanLc": "lowerRoman", "romanUc": "upperRoman"}
_SHAPES = {"ParenBoth": "({})", "ParenR": "{})", "Period": "{}."}
_MOST_POINTS = 10_000  # Of a chart's series.
Notes = dict[str, None]


def read_slides(data: bytes, options: ReadOptions) -> Extraction:
    from pptx import Presentation

    if data.startswith(OLE):
        raise UnreadableFile("locked with a password, or in the old .ppt format; save it as a plain .pptx")
    try:
        deck = Presentation(io.BytesIO(transitional(data, MAX_UNPACKED_BYTES, without_media=True)))
        return joined(list(_pieces(deck)))
    except UnreadableFile:
        raise
    except Exception:  # python-pptx raises many kinds for a damaged file.
        raise UnreadableFile("damaged, or not a PowerPoint file") from None


def _pieces(deck: Any) -> Iterator[tuple[str, Extraction]]:
    area = (deck.slide_width or 0) * (deck.slide_height or 0)
    templates: dict[str, Any] = {}
    for number, slide in enumerate(deck.slides, 1):
        notes: Notes = {}
        if slide.element.get("show") in ("0", "false"):
            yield f"slide {number}", Extraction("", unread_pages=(number,), notes=(_HIDDEN,))
            continue
        if slide.element.find(".//{*}AlternateContent//{*}sp") is not None:
            notes[_OBJECTS] = None
        if any(link.reltype.endswith("/comments") for link in slide.part.rels.values()):
            notes["its comments are not read"] = None
        title = slide.shapes.title
        shapes = sorted(_in_order(slide.shapes), key=lambda shape: title is None or shape != title)
        text = PARAGRAPH.join(filter(None, (_shape_text(shape, area, notes) for shape in shapes)))
        heading = "" if title is None else " ".join(_frame_text(title.text_frame, notes).split())
        spoken = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
        said = "" if spoken is None else _frame_text(spoken, notes)
        unread = (number,) if any(note in notes for note in _UNREAD) else ()
        yield f"slide {number}", replace(_part(text, heading), unread_pages=unread, notes=tuple(notes))
        yield f"slide {number}, notes", _part(said)
        templates |= {each.part.partname: each for each in (slide.slide_layout, slide.slide_layout.slide_master)}
    fixed = (shape for each in templates.values() for shape in _in_order(each.shapes) if not shape.is_placeholder)
    texts = dict.fromkeys(_frame_text(shape.text_frame, {}) for shape in fixed if shape.has_text_frame)
    yield "slide master", _part(PARAGRAPH.join(filter(None, texts)))


def _part(text: str, heading: str = "") -> Extraction:
    outline = ((0, heading),) if heading else ()
    return Extraction(text, SourceMap(outline=outline, parts=(Part(unit="p.", has_clauses=False),)))


def _in_order(shapes: Iterable[Any]) -> Iterator[Any]:
    """From the top down. A box comes directly after one above it with the same edges, as in a column."""
    from pptx.shapes.group import GroupShape

    placed = sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0))
    columns: dict[tuple[int, int], list[Any]] = {}
    for shape in placed:
        columns.setdefault((shape.left, shape.width), []).append(shape)
    side_by_side = len(columns) > 1 and max(map(len, columns.values())) == 2
    for shape in [each for column in columns.values() for each in column] if side_by_side else placed:
        yield from _in_order(shape.shapes) if isinstance(shape, GroupShape) else [shape]


def _shape_text(shape: Any, slide_area: int, notes: Notes) -> str:
    element = shape.element
    if element.xpath("./*/p:cNvPr[@hidden='1' or @hidden='true']"):
        notes[_HIDDEN] = None
    elif shape.has_text_frame:
        return "" if element.xpath(".//p:ph[@type='sldNum']") else _frame_text(shape.text_frame, notes)
    elif getattr(shape, "has_table", False):
        return _table(shape.table, notes)
    elif getattr(shape, "has_chart", False):
        return _chart(shape.chart, notes)
    elif element.tag.endswith("}graphicFrame"):
        notes[_OBJECTS] = None
    elif element.tag.endswith("}pic"):
        large = 3 * (shape.width or 0) * (shape.height or 0) > slide_area
        notes[_LARGE_PICTURE if large else "any text in its pictures is not read"] = None
    return ""


def _frame_text(frame: Any, notes: Notes) -> str:
    paragraphs, counts = [], dict[int, int]()  # By level.
    for paragraph in frame.paragraphs:
        words = re.sub(" +", " ", "".join(_run_text(run, notes) for run in paragraph._p)).strip()
        if not words:
            continue
        numbering = paragraph._p.find("{*}pPr/{*}buAutoNum")
        level = paragraph.level
        counts = {each: count for each, count in counts.items() if each < level + (numbering is not None)}
        if numbering is not None and (scheme := _NUMBERING.fullmatch(numbering.get("type", ""))):
            counts[level] = counts.get(level, int(numbering.get("startAt", 1)) - 1) + 1
            words = f"{_SHAPES.get(scheme[2], '{}').format(numeral(counts[level], _STYLES.get(scheme[1], '')))} {words}"
        paragraphs.append(words)
    return PARAGRAPH.join(paragraphs)


def _run_text(run: Any, notes: Notes) -> str:
    if run.tag.endswith("}br"):
        return "\n"
    text: str = run.findtext("{*}t") or ""
    look = run.find("{*}rPr")
    if look is None:
        return text
    if look.get("strike", "noStrike") != "noStrike" and text.strip():
        notes[STRUCK] = None
        return " " if text != text.strip() else ""
    return raised(text) if re.match("[1-9]", look.get("baseline", "")) else text


def _table(table: Any, notes: Notes) -> str:
    rows: list[Cells] = []
    for row in table.rows:
        cells: Cells = []
        for at, cell in enumerate(row.cells):
            if cell._tc.hMerge:
                cells.append(None)
            elif cell._tc.vMerge and rows:
                cells.append(repeated(rows[-1][at] or ""))
            else:
                cells.append(_frame_text(cell.text_frame, notes))
        rows.append(cells)
    return table_text(rows)


def _chart(chart: Any, notes: Notes) -> str:
    """Its title, and its figures as a table: a row for each series."""
    blocks = [_frame_text(chart.chart_title.text_frame, notes)] if chart.has_title else []
    counts = chart._chartSpace.xpath(".//c:ptCount/@val")
    if chart._chartSpace.xpath(".//c:xVal | .//c:cat//c:numCache") or max(map(int, counts), default=0) > _MOST_POINTS:
        notes[_OBJECTS] = None
        return PARAGRAPH.join(blocks)
    for plot in chart.plots:
        rows: list[Cells] = [["", *(" ".join(labels) for labels in plot.categories.flattened_labels)]]
        for series in plot.series:
            shown = "".join(series._element.xpath("./c:val//c:formatCode/text()"))
            rows.append([series.name, *("" if each is None else displayed(each, shown) for each in series.values)])
        blocks.append(table_text(rows))
    return PARAGRAPH.join(filter(None, blocks))
