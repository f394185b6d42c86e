"""A review as CSV or JSON lines, one cell to a line, or as a workbook."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from pincite.pipeline.errors import PinciteError, UnreadableFile
from pincite.pipeline.files import Outputs
from pincite.pipeline.progress import Progress
from pincite.pipeline.review.table import Cell, Review, ReviewRow
from pincite.pipeline.store import Store

FORMATS = (".xlsx", ".csv", ".jsonl")
NOT_RUN = "not_run"
_HEADER = "document amendments item value status flag quote clause page source reason warnings decision".split()
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")


def check_destination(path: Path, outputs: Outputs) -> None:
    """What would fail the export fails before the review."""
    outputs.check_place(path)
    if path.suffix.lower() not in FORMATS:
        raise PinciteError(f"{path}: a review is written as {', '.join(FORMATS)}")
    if not path.parent.is_dir():
        raise PinciteError(f"{path}: there is no folder {path.parent}")
    outputs.check(path)


def check_highlights(folder: Path, names: Iterable[str], outputs: Outputs) -> None:
    if folder.exists() and not folder.is_dir():
        raise PinciteError(f"{folder} is not a folder")
    for name in names:
        if name.lower().endswith(".pdf"):
            outputs.check(_highlighted_path(folder, name))


def export(review: Review, path: Path, outputs: Outputs) -> None:
    with outputs.writing(path) as draft:
        draft.write_bytes(rendered(review, path.suffix.lower()))


def rendered(review: Review, suffix: str) -> bytes:
    if suffix == ".xlsx":
        from pincite.pipeline.review.exports.workbook import workbook

        return workbook(review)
    if suffix == ".csv":
        lines = (
            _line(cell, row.amendments) if cell else [row.document, "\n".join(row.amendments), title, "", NOT_RUN]
            for row, title, cell in _places(review)
        )
        csv.writer(text := io.StringIO()).writerows([_HEADER, *([_as_text(said) for said in line] for line in lines)])
        return text.getvalue().encode("utf-8-sig")  # Excel needs the mark to read UTF-8.
    cells = (
        (cell.as_dict() if cell else {"document": row.document, "item": title, "status": NOT_RUN})
        | {"amendments": row.amendments}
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
            path.parent.mkdir(parents=True, exist_ok=True)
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


def _line(cell: Cell, amendments: tuple[str, ...]) -> list[str]:
    cited = cell.citations
    return [
        cell.document,
        "\n".join(amendments),
        cell.item,
        cell.shown if cell.answer else "",
        cell.status,
        cell.flag.text if cell.flag else "",
        "\n".join("[superseded] " * each.superseded + " ".join(each.quote.split()) for each in cited),
        "\n".join(each.clause or "" for each in cited).rstrip(),
        "\n".join(str(each.page or "") for each in cited).rstrip(),
        "\n".join(f"{each.document}, {each.pincite}" for each in cited),
        cell.reason,
        "\n".join(cell.warnings),
        cell.decided,
    ]


def _as_text(said: str) -> str:
    """A spreadsheet would run it as a formula."""
    return f"'{said}" if _FORMULA.match(said) else said
