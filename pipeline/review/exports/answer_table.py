"""The table of an answer across contracts, as a spreadsheet. `scope` says which documents and which day it covers."""

from collections.abc import Iterator
from pathlib import Path

from pincite.pipeline.core.answer import Answer, TableRow
from pincite.pipeline.errors import PinciteError
from pincite.pipeline.files import Outputs
from pincite.pipeline.review.exports.sheets import Sheet, new_book, saved
from pincite.pipeline.review.exports.writing import csv_file, pincites, write
from pincite.pipeline.review.table import STATUS_WORDS

FORMATS = (".xlsx", ".csv")
_COUNTS = {True: "Yes", False: "No", None: "Not settled"}


def save(answer: Answer, path: Path, outputs: Outputs) -> None:
    scope = f"Asked of {answer.coverage.documents:,} documents, as of {answer.as_of}."
    write(path, (as_csv if path.suffix.lower() == ".csv" else as_workbook)(answer, scope), outputs)


def as_workbook(answer: Answer, scope: str) -> bytes:
    header, *lines = lines_of(answer, with_quotes=True)
    book = new_book(answer.question)
    contracts = Sheet(book, "Contracts", [(heading, 14 if heading == "Counts" else 40) for heading in header], kept=1)
    for line in lines:
        contracts.add(line)
    about = Sheet(book, "Question", [(answer.question, 120)])
    for text in outcome_of(answer, scope):
        about.add([text])
    return saved(book)


def as_csv(answer: Answer, scope: str) -> bytes:
    header, *lines = lines_of(answer, with_quotes=True)
    asked = {"Question": answer.question, "Scope": scope}
    return csv_file([*header, *asked], (dict(zip(header, line, strict=True)) | asked for line in lines))


def lines_of(answer: Answer, with_quotes: bool = False) -> list[list[str]]:
    """Its header, then a line for each contract."""
    if not (rows := answer.table):
        raise PinciteError("this answer has no table; export it as docx or txt")
    parts = ("value", "place", "quote") if with_quotes else ("value", "place")
    header = [f"{field.name}: {part}" for field in rows[0].fields for part in parts]

    def cells(row: TableRow) -> Iterator[str]:
        for field in row.fields:
            quotes = "\n".join(" ".join(each.quote.split()) for each in field.citations)
            yield from (field.text, "; ".join(pincites(field.citations, row.document)), quotes)[: len(parts)]

    lines = ([row.document, _COUNTS[row.counts], *cells(row), row.reason] for row in rows)
    return [["Contract", "Counts", *header, "Remark"], *lines]


def outcome_of(answer: Answer, scope: str) -> list[str]:
    return list(filter(None, (answer.answer or STATUS_WORDS[answer.status], scope, answer.reason, *answer.warnings)))
