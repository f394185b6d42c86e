"""A review as a red-flag report in Word: an overview, the contracts, and the findings by severity."""

from collections import Counter
from itertools import groupby
from typing import Any

from docx.shared import Cm, Pt

from pincite.pipeline.playbooks.term_facts import FROM
from pincite.pipeline.review.exports.word import GREY, RED, add_table, keep_together, new_file, saved, write
from pincite.pipeline.review.exports.writing import pincites, printable
from pincite.pipeline.review.overview import PRIORITIES, TO_CHECK, Concern, concerns, overview
from pincite.pipeline.review.table import Cell, Review, ReviewRow, best_sentence


def report(review: Review) -> bytes:
    title = f"Red-flag report: {review.matter or review.playbook}"
    file, found = new_file(title, Pt(10.5)), concerns(review)
    file.add_heading("Overview", 2)
    add_table(file, None, [list(each) for each in overview(review)], (3, 14))
    file.add_heading("Contracts", 2)
    counts = Counter((each.row.document, each.priority) for each in found)
    lines = [
        [
            _name(row),
            ";\n".join(row.parties),
            row.date or "",
            *(_count(row, counts[row.document, p]) for p in PRIORITIES),
        ]
        for row in review.rows
    ]
    add_table(file, ["Contract", "Parties", "Date", *PRIORITIES], lines, (4.2, 3.7, 2.3, 1.5, 2.1, 1.4, 1.8))
    for priority, group in groupby(enumerate(found, 1), lambda each: each[1].priority):
        said = "Points to check" if priority == TO_CHECK else f"Findings of {priority.lower()} severity"
        file.add_heading(said, 2).paragraph_format.page_break_before = priority == found[0].priority
        for number, concern in group:
            _add_concern(file, number, concern)
    return saved(file)


def _name(row: ReviewRow) -> str:
    status = f" ({row.status})" if row.status in ("draft", "superseded") else ""
    return "\n".join(filter(None, (row.title, row.document + status, *(f"with {each}" for each in row.amendments))))


def _count(row: ReviewRow, count: int) -> str:
    return "–" if row.set_aside else str(count)


def _add_concern(file: Any, number: int, concern: Concern) -> None:
    def paragraph() -> Any:
        paragraphs.append(file.add_paragraph())
        return paragraphs[-1]

    row, cell = concern.row, concern.cell
    paragraphs = [file.add_heading(printable(f"{number}. {concern.why}"), 3)]
    status = f", {row.status}" if row.status in ("draft", "superseded") else ""
    write(paragraph(), f"{row.title} ({row.document}{status})" if row.title else row.document + status, GREY)
    if cell:
        if said := _sentence(cell):
            write(paragraph(), said)
        if terms := _terms(cell):
            write(paragraph(), terms)
        for cited in cell.live_citations if cell.sentence else best_sentence(cell.citations):
            quote = paragraph()
            quote.paragraph_format.left_indent = quote.paragraph_format.right_indent = Cm(0.8)
            write(quote, f"“{' '.join(cited.quote.split())}” ").italic = True
            write(quote, f"({pincites([cited], cell.document)[0]})", GREY)
        is_confirmed = cell.is_decided and not (cell.decision and cell.decision.stale)
        said = f"Confirmed by a person. {cell.decided}" if is_confirmed else "Not yet confirmed by a person."
        write(paragraph(), said, GREY if is_confirmed else RED)
    keep_together(paragraphs)


def _sentence(cell: Cell) -> str:
    """Without a reader's sentence, the heading says what is wrong and the quote shows it."""
    if cell.answer:
        return cell.sentence or (cell.answer if cell.answer.startswith("Yes:") else "")
    return cell.reason or "A reviewer decided that the contract does not provide this."


def _terms(cell: Cell) -> str:
    value = [f"{cell.item}: {cell.value.text}"] if cell.value and cell.value.type != "clause" else []
    terms = (f"{t.name[0].upper()}{t.name[1:]}: {t.text.rstrip('.')}" for t in cell.terms if t.name != FROM)
    said = "; ".join([*value, *terms])
    return said and f"{said}."
