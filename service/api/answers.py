"""Stored answers."""

from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel

from pincite.pipeline.core.answer import Status
from pincite.pipeline.playbooks.values import DIMENSIONS, Kind, Value, typed
from pincite.service.api.context import Page, Paging, Readable, Reviewable
from pincite.service.api.reviews import FILE, attachment
from pincite.service.matters import answer_files
from pincite.service.matters.answers import StoredAnswer, remove_answer, stored_answer, stored_answers

router = APIRouter(tags=["questions"])
_WRITERS = {
    "docx": answer_files.as_word,
    "txt": answer_files.as_text,
    "xlsx": answer_files.as_workbook,
    "csv": answer_files.as_csv,
}
_ITEM_TYPES: dict[str, Kind] = {"yes/no": "yes/no", "date": "date", "period": "duration", "money": "money"}


@dataclass(frozen=True)
class KeptColumn:
    """A column of an answer's table, as an item for a playbook."""

    name: str
    question: str
    type: Kind


@dataclass(frozen=True)
class ShownAnswer(StoredAnswer):
    """`scope` says in words which documents and day it is for. `values` are those of its table's cells, to sort by."""

    scope: str = ""
    columns: tuple[KeptColumn, ...] = ()
    values: tuple[tuple[Value | None, ...], ...] = ()

    @classmethod
    def of(cls, stored: StoredAnswer) -> "ShownAnswer":
        answer = stored.answer
        columns = tuple(KeptColumn(c.name, c.question, _ITEM_TYPES.get(c.type, "text")) for c in answer.columns)
        values = tuple(tuple(_value(field.text) for field in row.fields) for row in answer.table)
        return cls(**vars(stored), scope=answer_files.scope_in_words(stored), columns=columns, values=values)


def _value(text: str) -> Value | None:
    return next(filter(None, (typed(kind, text) for kind in DIMENSIONS)), None)


class ListedAnswer(BaseModel):
    id: str
    by: str | None
    at: str
    question: str
    status: Status
    answer: str | None


@router.get("/answers")
def list_answers(matter: Readable, paging: Paging) -> Page[ListedAnswer]:
    """Newest first."""
    stored, total = stored_answers(matter.library(), paging.offset, paging.limit)
    return Page(items=list(map(_listed, stored)), total=total)


@router.get("/answers/{answer}")
def get_answer(matter: Readable, answer: str) -> ShownAnswer:
    return ShownAnswer.of(stored_answer(matter.library("answers"), answer))


@router.get("/answers/{answer}/export", **FILE)
def export_answer(
    matter: Readable,
    answer: str,
    kind: Annotated[Literal["docx", "txt", "xlsx", "csv"], Query(alias="format")] = "docx",
) -> Response:
    """The spreadsheets hold the table of an answer across contracts."""
    stored = stored_answer(matter.library("answers"), answer)
    return attachment(_WRITERS[kind](stored), answer_files.file_stem(stored), kind)


@router.delete("/answers/{answer}", status_code=204)
def delete_answer(matter: Reviewable, answer: str) -> None:
    remove_answer(matter.library(), answer)


def _listed(stored: StoredAnswer) -> ListedAnswer:
    said = stored.answer
    return ListedAnswer(
        id=stored.id, by=stored.by, at=stored.at, question=said.question, status=said.status, answer=said.answer
    )
