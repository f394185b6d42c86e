"""A stored answer with its pincites, as plain text or as a Word file; and its table, as a spreadsheet."""

import io
import re
import unicodedata
from collections.abc import Iterator
from datetime import date

import docx

from pincite.pipeline import Citation
from pincite.pipeline.review.exports import answer_table
from pincite.pipeline.review.exports.writing import printable
from pincite.service.matters.answers import StoredAnswer

_NAMES = 20  # Of a scope's documents, the most that are listed.


def scope_in_words(stored: StoredAnswer) -> str:
    """Which documents it covers, and for which day. Without this, "Not found" would read as if it covered all."""
    asked, among = stored.asked, f"{stored.among:,} " if stored.among else ""
    limits = [f"in the folder {asked.folder}"] if asked.folder else []
    limits += [f"tagged {', '.join(asked.tags)}"] if asked.tags else []
    scope = "the matter's one document" if stored.among == 1 else f"all {among}documents then in the matter"
    if asked.documents and len(set(asked.documents)) != stored.among:
        more = len(asked.documents) - _NAMES
        names = ", ".join(asked.documents[:_NAMES]) + (f" and {more:,} more" if more > 0 else "")
        scope = " ".join([f"only {len(asked.documents):,} of the matter's {among}documents ({names})", *limits])
    elif limits:
        scope = f"only those of the matter's {among}documents that are {' and '.join(limits)}"
    day = date.fromisoformat(stored.answer.as_of or stored.at[:10])
    return f"Asked of {scope}, as of {day.day} {day:%B %Y}."


def file_stem(stored: StoredAnswer) -> str:
    plain = unicodedata.normalize("NFKD", stored.answer.question).encode("ascii", "ignore").decode().lower()
    return "-".join([*(re.findall(r"[a-z0-9]{1,20}", plain)[:8] or ["answer"]), stored.at[:10], stored.id[:4]])


def as_text(stored: StoredAnswer) -> bytes:
    paragraphs = [text for _, text in _paragraphs(stored)]
    if stored.answer.table:
        paragraphs.append(
            "\n".join(
                "\t".join(" ".join(each.split()) for each in line) for line in answer_table.lines_of(stored.answer)
            )
        )
    return "\n\n".join(paragraphs).encode(errors="replace")


def as_word(stored: StoredAnswer) -> bytes:
    document = docx.Document()
    document.core_properties.author = "Pincite"
    document.core_properties.comments = ""
    for style, text in _paragraphs(stored):
        document.add_paragraph(printable(text), style)
    if stored.answer.table:
        lines = answer_table.lines_of(stored.answer)
        table = document.add_table(0, len(lines[0]), "Light Grid Accent 1")
        for line in lines:
            for cell, text in zip(table.add_row().cells, line, strict=True):
                cell.text = printable(text)
    document.save(file := io.BytesIO())
    return file.getvalue()


def as_workbook(stored: StoredAnswer) -> bytes:
    return answer_table.as_workbook(stored.answer, scope_in_words(stored))


def as_csv(stored: StoredAnswer) -> bytes:
    return answer_table.as_csv(stored.answer, scope_in_words(stored))


def _paragraphs(stored: StoredAnswer) -> Iterator[tuple[str, str]]:
    """Each with the name of its style in Word."""
    answer = stored.answer
    yield "Heading 1", answer.question
    if stored.earlier_question:
        yield "Normal", f"This follows the question: {stored.earlier_question}"
    yield from (("Normal", text) for text in answer_table.outcome_of(answer, scope_in_words(stored)))
    for statement in answer.statements:
        if not statement.is_quoted:
            yield "Normal", statement.text
        yield from map(_quoted, statement.citations)
    stated = [each for statement in answer.statements for each in statement.citations]
    yield from (_quoted(each) for each in answer.citations if not any(_overlap(each, other) for other in stated))
    if answer.nearest:
        yield "Normal", "The nearest passages:"
        yield from map(_quoted, answer.nearest)
    yield "Normal", f"Asked by {stored.by} on {stored.at[:10]}." if stored.by else f"Asked on {stored.at[:10]}."


def _overlap(one: Citation, other: Citation) -> bool:
    return one.document == other.document and one.start < other.end and other.start < one.end


def _quoted(citation: Citation) -> tuple[str, str]:
    place = f"{citation.document}, {citation.pincite}"
    return "Quote", f"“{' '.join(citation.quote.split())}” ({place}{'; superseded' if citation.superseded else ''})"
