"""Word files that can be read and printed as they open, and whose text stays text."""

import io
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import docx
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Length, Pt, RGBColor

from pincite.pipeline.review.exports.writing import printable

GREY, RED, _NAVY = RGBColor(0x55, 0x55, 0x55), RGBColor(0xA6, 0x1C, 0x1C), RGBColor(0x1F, 0x33, 0x49)


def new_file(title: str, size: Length, footer: str = "") -> Any:
    """On A4, with the title at its top, and page numbers."""
    file: Any = docx.Document()
    about, page, style = file.core_properties, file.sections[0], file.styles["Normal"]
    about.author, about.title, about.comments = "Pincite", printable(title)[:255], ""
    about.created = about.modified = datetime.now(UTC)
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(2)
    style.font.name, style.font.size = "Calibri", size
    style.paragraph_format.space_after, style.paragraph_format.line_spacing = Pt(3), 1
    for level, (larger, before) in enumerate(((7, 0), (2.5, 12), (0.5, 10)), 1):
        heading = file.styles[f"Heading {level}"]
        heading.font.size, heading.font.color.rgb = Pt(size.pt + larger), _NAVY
        heading.paragraph_format.space_before, heading.paragraph_format.space_after = Pt(before), Pt(3)
    file.add_heading(printable(title), 1)
    line = page.footer.paragraphs[0]
    write(line, f"{footer} Page ".lstrip(), GREY)
    line._p.append(OxmlElement("w:fldSimple", {qn("w:instr"): "PAGE"}))
    return file


def write(paragraph: Any, text: str, colour: RGBColor | None = None) -> Any:
    run = paragraph.add_run(printable(text))
    run.font.color.rgb = colour
    return run


def keep_together(paragraphs: Sequence[Any]) -> None:
    for paragraph in paragraphs:
        paragraph.paragraph_format.keep_together = True
        paragraph.paragraph_format.keep_with_next = paragraph is not paragraphs[-1]


def add_table(file: Any, header: Sequence[str] | None, lines: Sequence[Sequence[str]], widths: Sequence[float]) -> None:
    """`widths` are in centimetres. Without a header, the first column heads each line."""
    table = file.add_table(0, len(widths), "Table Grid")
    table.autofit = False
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Cm(width)
    for number, line in enumerate([header, *lines] if header else lines):
        row, is_header = table.add_row(), bool(header) and not number
        row._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader" if is_header else "w:cantSplit"))
        for place, (cell, text) in enumerate(zip(row.cells, line, strict=True)):
            run = write(cell.paragraphs[0], text)
            run.bold, run.font.size = is_header or not (header or place), Pt(9.5)


def saved(file: Any) -> bytes:
    file.save(content := io.BytesIO())
    return content.getvalue()
