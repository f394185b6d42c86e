"""A review as CSV or JSON lines, one cell to a line, or as a workbook or a report."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from pincite.pipeline.core.progress import Progress
from pincite.pipeline.errors import PinciteError, UnreadableFile
from pincite.pipeline.files import Outputs, make_private_folder
from pincite.pipeline.review.exports.writing import csv_file
from pincite.pipeline.review.overview import require_no_errors
from pincite.pipeline.review.table import Cell, Review, ReviewRow
from pincite.pipeline.storage.store import Store

FORMATS = (".xlsx", ".docx", ".csv", ".jsonl")
NOT_RUN = "not_run"
_HEADER = """document amendments item value status flag quote clause page source reason warnings decision
    terms unconfirmed title parties date made_by document_status""".split()


def check_highlights(folder: Path, names: Iterable[str], outputs: Outputs) -> None:
    if folder.exists() and not folder.is_dir():
        raise PinciteError(f"{folder} is not a folder")
    for name in names:
        if name.lower().endswith(".pdf"):
            outputs.check(_highlighted_path(folder, name))


def rendered(review: Review, suffix: str) -> bytes:
    if suffix == ".xlsx":
        from pincite.pipeline.review.exports.workbook import workbook

        return workbook(review)
    if suffix == ".docx":
        from pincite.pipeline.review.exports.report import report

        require_no_errors(review)
        return report(review)
    if suffix == ".csv":
        return csv_file(_HEADER, (_line(row, title, cell) for row, title, cell in _places(review)))
    cells = (
        (cell.as_dict() if cell else {"document": row.document, "item": title, "status": NOT_RUN})
        | {"amendments": row.amendments, "title": row.title, "parties": row.parties, "date": row.date}
        | {"document_status": row.status, "warnings": _warnings(row, cell)}
        for row, title, cell in _places(review)
    )
    return "".join(json.dumps(cell, ensure_ascii=False) + "\n" for cell in cells).encode()


def save_highlighted(
    review: Review, store: Store, folder: Path, outputs: Outputs, password: str | None, progress: Progress
) -> None:
    from pincite.pipeline.review.exports.highlights import highlighted

    names = dict.fromkeys(name for row in review.rows for name in (row.document, *row.amendments))
    pdfs = [record for record in map(store.named, names) if record and record.origin.format == "pdf"]
    if len(pdfs) < len(names):
        progress.note(
            f"{len(names) - len(pdfs):,} of {len(names):,} documents are not PDFs, and have no highlighted copy."
        )
    for record in pdfs:
        path = _highlighted_path(folder, record.name)
        cells = (c for row in review.rows if record.name in (row.document, *row.amendments) for c in row.cells if c)
        try:
            copy = highlighted(store.original(record), record.name, cells, password)
            make_private_folder(path.parent)
        except UnreadableFile as error:
            progress.note(f"{record.name} has no highlighted copy: {error}")
            continue
        except OSError as error:
            raise PinciteError(f"{folder}: {error.strerror}") from None
        with outputs.writing(path) as draft:
            draft.write_bytes(copy)


def _highlighted_path(folder: Path, name: str) -> Path:
    parts = [part for part in PurePosixPath(name).parts if part not in ("/", "..")]
    return folder.joinpath(*parts).with_suffix(".highlighted.pdf")


def _places(review: Review) -> Iterator[tuple[ReviewRow, str, Cell | None]]:
    """Cells that were not run too, or a partial review would pass for a whole one."""
    return ((row, item.title, cell) for row in review.rows for item, cell in zip(review.items, row.cells, strict=True))


def _warnings(row: ReviewRow, cell: Cell | None) -> tuple[str, ...]:
    return (*row.warnings, *(cell.warnings if cell else ()))


def _line(row: ReviewRow, item: str, cell: Cell | None) -> dict[str, str]:
    line = {
        "document": row.document,
        "amendments": "\n".join(row.amendments),
        "item": item,
        "status": NOT_RUN,
        "warnings": "\n".join(_warnings(row, cell)),
        "title": row.title or "",
        "parties": "; ".join(row.parties),
        "date": row.date or "",
        "document_status": row.status or "",
    }
    if cell is None:
        return line
    cited = cell.citations
    quotes = ((each.superseded, " ".join(each.quote.split())) for each in cited)
    return line | {
        "value": cell.shown if cell.answer else "",
        "status": cell.status,
        "flag": cell.flag.text if cell.flag else "",
        "quote": "\n".join(f"[superseded] {quote}" if superseded else quote for superseded, quote in quotes),
        "clause": "\n".join(each.clause or "" for each in cited).rstrip(),
        "page": "\n".join(str(each.page or "") for each in cited).rstrip(),
        "source": "\n".join(f"{each.document}, {each.pincite}" for each in cited),
        "reason": cell.reason,
        "decision": cell.decided,
        "terms": cell.line if cell.answer else "",
        "unconfirmed": "yes" if cell.unconfirmed else "",
        "made_by": str(cell.made_by or ""),
    }
