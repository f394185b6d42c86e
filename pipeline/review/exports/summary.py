"""A summary as Markdown or as a Word file."""

from collections.abc import Callable

from pincite.pipeline.review.exports.writing import in_markdown, pincites, printable
from pincite.pipeline.review.summary import Line, Section, Summary
from pincite.pipeline.review.table import NOT_FOUND_BY_THE_SCAN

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
    named = (
        (NOT_FOUND_BY_THE_SCAN if section.scanned else "Not found", section.not_found),
        ("Not reviewed yet", section.not_run),
    )
    gaps = [f"{label}: {'; '.join(titles)}." for label, titles in named if titles]
    return gaps if gaps or section.lines else ["None."]


def _docx(summary: Summary) -> bytes:
    from docx.shared import Pt

    from pincite.pipeline.review.exports.word import GREY, RED, new_file, saved, write

    file = new_file(summary.title or summary.document, Pt(9.5), CAUTION)
    for text in _opening(summary):
        write(file.add_paragraph(), text)
    for section in summary.sections:
        file.add_heading(printable(section.heading), 2).paragraph_format.space_before = Pt(6)
        for line in section.lines:
            paragraph = file.add_paragraph()
            write(paragraph, f"{line.item}. ").bold = True
            write(paragraph, f"{line.text} ")
            write(paragraph, f"{_pincite(line, summary)} ", GREY)
            write(paragraph, _remark(line), RED)
        for gap in _gaps(section):
            write(file.add_paragraph(), gap).italic = True
    return saved(file)
