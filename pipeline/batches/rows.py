"""Question files: JSON lines, CSV or XLSX."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from pincite.pipeline.core.answer import Answer
from pincite.pipeline.engine.tasks import Row
from pincite.pipeline.errors import PinciteError
from pincite.pipeline.files import read_text
from pincite.pipeline.files.spreadsheets import SUFFIXES, listed, read_table

COLUMNS = {
    "id": ("no", "number", "#", "question id", "ref"),
    "question": ("questions", "query"),
    "document": ("documents", "doc", "file", "file name", "document name", "contract"),
    "choices": ("options",),
    "item": ("playbook item",),
    "as_of": ("as of", "as of date", "as at"),
}


def read_rows(path: Path) -> list[Row | Answer]:
    """The file's questions. An invalid row becomes its own `error` answer."""
    is_table = path.suffix.lower() in SUFFIXES
    rows = list(checked(_table(path) if is_table else _json_lines(path)))
    if not any(isinstance(row, Row) for row in rows):
        cause = rows[0].reason if rows and isinstance(rows[0], Answer) else "it is empty"
        hint = "" if is_table else "; each line needs a JSON object with id and question"
        raise PinciteError(f"{path} holds no question ({cause}){hint}")
    return rows


def checked(entries: Iterator[tuple[str, Any, str]]) -> Iterator[Row | Answer]:
    """Each entry is its place in the file, its fields, and any fault seen already."""
    seen: dict[str | int, str] = {}
    for place, fields, fault in entries:
        given = fields.get("id") if isinstance(fields, dict) else None
        key = given if isinstance(given, str | int) else None
        if key is not None and seen.setdefault(key, place) != place:
            # Without the id, so that it cannot be taken for the first one's answer.
            yield Answer(
                question=str(fields.get("question", "")), reason=f"{place} repeats the id {key} of {seen[key]}"
            )
            continue
        try:
            if fault:
                raise PinciteError(fault)
            row = Row.model_validate(fields)
            if row.question or not row.title:
                _ = row.asked
            yield row
        except ValidationError as error:
            first = error.errors()[0]
            yield Answer(id=key, reason=f"{place}: {''.join(f'{name}: ' for name in first['loc'][:1])}{first['msg']}")
        except PinciteError as error:
            yield Answer(id=key, reason=f"{place}: {error}")


def _json_lines(path: Path) -> Iterator[tuple[str, Any, str]]:
    for number, line in enumerate(read_text(path).split("\n"), 1):
        try:
            if line.strip():
                fields = json.loads(line)
                json.dumps(fields, ensure_ascii=False).encode()  # Half of a surrogate pair cannot be written out.
                yield f"line {number}", fields, ""
        except (ValueError, RecursionError) as error:
            yield f"line {number}", None, f"Invalid JSON: {getattr(error, 'msg', None) or type(error).__name__}"


def _table(path: Path) -> Iterator[tuple[str, Any, str]]:
    lines = read_table(path, COLUMNS, ["question", "item"])
    numbered = not any("id" in line.cells for line in lines)
    for count, line in enumerate(lines, 1):
        choices = listed(line.cells.get("choices", "")) or None
        yield line.place, {"id": str(count) if numbered else line.place, **line.cells, "choices": choices}, line.fault
