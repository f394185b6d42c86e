"""A summary as Markdown or as a Word file."""

import io
from collections.abc import Callable

from pincite.pipeline.review.exports.writing import in_markdown, pincites, printable
from pincite.pipeline.review.summary import Line, Section, Summary

FORMATS = (".docx", ".md")
CAUTION = "Made by a program, which makes mistakes. Check each line against the clause that it cites."


def rendered(summary: Summary, suffix: str) -> bytes:
    return _docx(summary) if suffix == ".docx" else markdown(summary).encode(errors="replace")


def markdown(summary: Summary) -> str:
    return _as_text(summary, lambda text: in_markdown(text.strip()), "**")


def plain_text(summary: Summary) -> str:
    """For a terminal, where Markdown's escapes would show."""
    return _as_text(summary, str, "")


def _as_text(summary: Summary, escaped: Callable[[str], str], bold: str) -> str:
    blocks = [f"# {escaped(summary.title or summary.document)}", *map(escaped, _opening(summary))]
    for section in summary.sections:
        lines = [f"- {bold}{escaped(each.item)}.{bold} {escaped(_said(each, summary))}" for each in section.lines]
        lines += (f"- {escaped(each)}" for each in _gaps(section))
        blocks += [f"## {escaped(section.heading)}", "\n".join(lines)]
    return printable("\n\n".join([*blocks, CAUTION]) + "\n")


def _opening(summary: Summary) -> list[str]:
    amended = f", as amended by {', '.join(summary.amendments)}" if summary.amendments else ""
    return [f"Summary of {summary.document}{amended}.", *summary.warnings]


def _said(line: Line, summary: Summary) -> str:
    return " ".join(filter(None, (line.text, _pincite(line, summary), _remark(line))))


def _pincite(line: Line, summary: Summary) -> str:
    return f"({'; '.join(pincites(line.citations, summary.document))})" if line.citations else ""


def _remark(line: Line) -> str:
    return f"[{line.remark}]" if line.remark else ""


def _gaps(section: Section) -> list[str]:
    named = (("Not found", section.not_found), ("Not reviewed yet", section.not_run))
    gaps = [f"{label}: {'; '.join(titles)}." for label, titles in named if titles]
    return gaps if gaps or section.lines else ["None."]


def _docx(summary: Summary) -> bytes:
    import docx
    from docx.shared import Cm, Pt, RGBColor

    file = docx.Document()
    grey = RGBColor(0x55, 0x55, 0x55)
    red = RGBColor(0xA6, 0x1C, 0x1C)
    title = printable(summary.title or summary.document)
    page = file.sections[0]
    style = file.styles["Normal"]
    file.core_properties.author = "Pincite"
    file.core_properties.title = title[:255]
    file.core_properties.comments = ""
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(1.9)
    style.font.name, style.font.size = "Calibri", Pt(9.5)
    style.paragraph_format.space_after = Pt(2)
    style.paragraph_format.line_spacing = 1
    file.styles["Heading 1"].paragraph_format.space_before = Pt(0)
    file.styles["Heading 2"].font.size = Pt(11)
    file.styles["Heading 2"].paragraph_format.space_before = Pt(6)
    file.add_heading(title, 1)
    for text in _opening(summary):
        file.add_paragraph(printable(text))
    for section in summary.sections:
        file.add_heading(printable(section.heading), 2)
        for line in section.lines:
            paragraph = file.add_paragraph()
            paragraph.add_run(printable(f"{line.item}. ")).bold = True
            paragraph.add_run(printable(f"{line.text} "))
            paragraph.add_run(printable(f"{_pincite(line, summary)} ")).font.color.rgb = grey
            paragraph.add_run(printable(_remark(line))).font.color.rgb = red
        for gap in _gaps(section):
            file.add_paragraph().add_run(printable(gap)).italic = True
    page.footer.paragraphs[0].add_run(CAUTION).font.color.rgb = grey
    file.save(content := io.BytesIO())
    return content.getvalue()
