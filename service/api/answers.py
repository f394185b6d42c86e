"""Stored answers."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel

from pincite.pipeline.core.answer import Status
from pincite.service.api.context import Page, Paging, Readable, Reviewable
from pincite.service.api.reviews import FILE, attachment
from pincite.service.matters.answer_files import as_text, as_word
from pincite.service.matters.answers import StoredAnswer, remove_answer, stored_answer, stored_answers

router = APIRouter(tags=["questions"])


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
def get_answer(matter: Readable, answer: str) -> StoredAnswer:
    return stored_answer(matter.library(), answer)


@router.get("/answers/{answer}/export", **FILE)
def export_answer(
    matter: Readable, answer: str, kind: Annotated[Literal["docx", "txt"], Query(alias="format")] = "docx"
) -> Response:
    write = as_word if kind == "docx" else as_text
    return attachment(write(stored_answer(matter.library(), answer)), "answer", kind)


@router.delete("/answers/{answer}", status_code=204)
def delete_answer(matter: Reviewable, answer: str) -> None:
    remove_answer(matter.library(), answer)


def _listed(stored: StoredAnswer) -> ListedAnswer:
    said = stored.answer
    return ListedAnswer(
        id=stored.id, by=stored.by, at=stored.at, question=said.question, status=said.status, answer=said.answer
    )
