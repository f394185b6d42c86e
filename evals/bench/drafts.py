"""Comparing two Word drafts, beside reading them, and at ten times the size."""

import io
import random
from collections.abc import Iterator

import docx

from pincite.evals.bench.drafting import Agreement, agreement, edited
from pincite.evals.bench.line import Line, Setup, seconds
from pincite.pipeline.documents.formats.extraction import ReadOptions
from pincite.pipeline.drafts.comparing import compare
from pincite.pipeline.drafts.sources import Draft, from_bytes

_SECTIONS, _TERMS = 40, 38  # About 400,000 characters.
_EDITED = 0.05  # The share of clauses.


def measure(setup: Setup) -> Iterator[Line]:
    size, reading, comparing = _times(max(_SECTIONS // setup.shrink, 2), _TERMS)
    yield Line(f"comparing two drafts of {size:,} characters", "s", comparing, reading, "reading them")
    larger, _, longer = _times(max(_SECTIONS // setup.shrink, 2) * 5, _TERMS * 2)
    yield Line(f"comparing two drafts of {larger:,} characters", "s", longer, comparing, f"of {size:,}")


def _times(sections: int, terms: int) -> tuple[int, float, float]:
    chance = random.Random(0)
    old = agreement(chance, sections, terms)
    files = [_word_file(old), _word_file(edited(old, chance, int(sections * terms * _EDITED))[0])]
    drafts: list[Draft] = []
    reading = seconds(drafts.extend, map(_read, files))
    return len(drafts[0].document.text), reading, seconds(compare, *drafts)


def _read(data: bytes) -> Draft:
    """To text, sentences and clauses."""
    draft = from_bytes("draft.docx", "docx", data, ReadOptions())
    assert draft.document.clauses
    return draft


def _word_file(made: Agreement) -> bytes:
    file = docx.Document()
    last = file.add_paragraph()
    for paragraph in made.paragraphs():
        last.insert_paragraph_before(paragraph)
    file.save(content := io.BytesIO())
    return content.getvalue()
