"""A stored answer with its pincites, as plain text or as a Word file."""

import io
import re
from collections.abc import Iterator

import docx

from pincite.pipeline import Citation
from pincite.pipeline.review.table import STATUS_WORDS
from pincite.service.matters.answers import StoredAnswer

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def as_text(stored: StoredAnswer) -> bytes:
    return "\n\n".join(text for _, text in _paragraphs(stored)).encode(errors="replace")


def as_word(stored: StoredAnswer) -> bytes:
    document = docx.Document()
    document.core_properties.author = "Pincite"
    document.core_properties.comments = ""
    for style, text in _paragraphs(stored):
        document.add_paragraph(_NOT_IN_XML.sub("\ufffd", text), style)
    document.save(file := io.BytesIO())
    return file.getvalue()


def _paragraphs(stored: StoredAnswer) -> Iterator[tuple[str, str]]:
    """Each with the name of its style in Word."""
    answer = stored.answer
    yield "Heading 1", answer.question
    yield "Normal", answer.answer or STATUS_WORDS[answer.status]
    yield from (("Normal", text) for text in (answer.reason, *answer.warnings) if text)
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
