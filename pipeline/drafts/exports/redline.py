"""Both drafts as one Word file. Rejecting its tracked changes gives the old text, and accepting them the new."""

import io
from collections.abc import Iterator

import docx
from docx.shared import Pt

from pincite.pipeline.documents.formats.docx.package import Element
from pincite.pipeline.drafts.comparison import UNTRACKED, Change, Comparison, Line
from pincite.pipeline.drafts.word.revisions import Reviser, element, run
from pincite.pipeline.review.exports.writing import printable

_MARKS = {"inserted": "ins", "moved": "ins", "deleted": "del", "left": "del"}


def redline(comparison: Comparison) -> bytes:
    file = docx.Document()
    file.core_properties.author, file.core_properties.comments = "Pincite", ""
    file.core_properties.title = printable(f"{comparison.new} compared with {comparison.old}")[:255]
    style = file.styles["Normal"]
    style.font.name, style.font.size = "Calibri", Pt(10.5)
    reviser, page_setup = Reviser(file, "Pincite"), file.element.body[-1]
    to_comment = {change.number: change for change in comparison.changes}
    warnings = "\n".join(comparison.warnings)
    for line in comparison.lines:
        page_setup.addprevious(paragraph := element("p"))
        children = list(_children(line, paragraph, reviser))
        if not children:
            file.element.body.remove(paragraph)
            continue
        change = to_comment.pop(line.change, None) if line.change and line.kind != "left" else None
        if remark := "\n".join(filter(None, (warnings, _remark(change) if change else ""))):
            reviser.comment(children[0], children[-1], remark)
        warnings = ""
        if line.kind in _MARKS:
            reviser.mark_paragraph(paragraph, _MARKS[line.kind])
    page_setup.addprevious(element("p"))  # A file's last paragraph cannot be inserted or deleted.
    file.save(content := io.BytesIO())
    return content.getvalue()


def _children(line: Line, paragraph: Element, reviser: Reviser) -> Iterator[Element]:
    for segment in line.segments:
        if segment.state == "same" and line.kind not in _MARKS:
            if segment.new:
                paragraph.append(kept := run(segment.new))
                yield kept
            continue
        if segment.old and line.kind != "moved":
            paragraph.append(gone := run(segment.old))
            yield reviser.delete(gone)
        if segment.new:
            paragraph.append(added := reviser.inserted(segment.new))
            yield added


def _remark(change: Change) -> str:
    """Nothing of whom it favours, since the file may be sent on."""
    moved = f"Moved from {change.old_pincite}." if change.kind == "moved" else ""
    if moved and change.edits:
        moved += f" It was also changed: {'; '.join(each.described for each in change.edits)}."
    return " ".join(filter(None, (f"{UNTRACKED}." if change.untracked else "", moved)))
