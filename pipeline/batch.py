"""Question files: one JSON object on each line."""

import json
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import TextIO

from pydantic import BaseModel, ValidationError

from pincite.pipeline.answer import Answer
from pincite.pipeline.errors import PinciteError, UnreadableFile
from pincite.pipeline.formats.plain import decode
from pincite.pipeline.question import Question


class Row(BaseModel):
    """Other keys are the caller's own, and are passed over."""

    id: str | int
    question: str
    document: str | None = None
    choices: list[str] | None = None

    @property
    def asked(self) -> Question:
        return Question(self.question, tuple(self.choices or ()))


def read_rows(path: Path) -> list[Row | Answer]:
    """The file's questions. A row that is no question becomes its own `error` answer."""
    try:
        text = decode(path.read_bytes())
    except OSError as error:
        raise PinciteError(f"{path}: {error.strerror}") from None
    except UnreadableFile as error:
        raise PinciteError(f"{path}: {error}") from None
    rows = list(_parse(text))
    if not any(isinstance(row, Row) for row in rows):
        cause = rows[0].reason if rows and isinstance(rows[0], Answer) else "it is empty"
        raise PinciteError(f"{path} holds no question ({cause}); each line needs a JSON object with id and question")
    return rows


def in_groups(rows: Sequence[Row | Answer], size: int) -> Iterator[list[Row | Answer]]:
    """Runs of rows about one document, in order."""
    for _, alike in groupby(rows, lambda row: row.document if isinstance(row, Row) else None):
        run = list(alike)
        yield from (run[first : first + size] for first in range(0, len(run), size))


def open_output(path: Path, questions: Path) -> TextIO:
    if path.exists() and path.samefile(questions):
        raise PinciteError(f"{path} holds the questions; name another file for the answers")
    try:
        return path.open("w", encoding="utf-8", newline="\n")
    except OSError as error:
        raise PinciteError(f"{path}: {error.strerror}") from None


def _parse(text: str) -> Iterator[Row | Answer]:
    seen: dict[str | int, int] = {}
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            row = Row.model_validate_json(line)
        except ValidationError as error:
            first = error.errors()[0]
            where = "".join(f"{key}: " for key in first["loc"][:1])
            yield Answer(id=_id_of(line), reason=f"line {number}: {where}{first['msg']}")
            continue
        try:
            _ = row.asked
        except PinciteError as error:
            yield Answer(id=row.id, reason=f"line {number}: {error}")
            continue
        if seen.setdefault(row.id, number) == number:
            yield row
        else:  # Without the id, so that it cannot be taken for the first one's answer.
            yield Answer(question=row.question, reason=f"line {number} repeats the id {row.id} of line {seen[row.id]}")


def _id_of(line: str) -> str | int | None:
    try:
        found = json.loads(line)["id"]
    except (ValueError, KeyError, TypeError, RecursionError):
        return None
    return found if isinstance(found, str | int) else None
