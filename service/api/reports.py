"""The calendar of deadlines and a contract's summary. Both are made from a review's cells as they stand."""

from collections.abc import Sequence
from datetime import date
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel

from pincite.pipeline import Calendar, Library, Review, Summary
from pincite.pipeline.review.calendar import calendar_items, calendar_of
from pincite.pipeline.review.exports import calendar as calendar_files
from pincite.pipeline.review.exports import summary as summary_files
from pincite.pipeline.review.reviewer import family_holding
from pincite.pipeline.review.summary import KEY_TERMS, items_with_rules, summary_of
from pincite.service.api.context import DocumentName, Readable, TheBackend, result_of
from pincite.service.api.reviews import FILE, Drafts, Party, attachment
from pincite.service.matters.job_requests import Name, ReviewRequest
from pincite.service.matters.matter import Matter
from pincite.service.matters.review_table import ReviewTable

router = APIRouter(tags=["review"])


class CalendarReply(BaseModel):
    """`pending` holds the jobs to POST for the contracts that have not been reviewed for it yet."""

    calendar: Calendar
    pending: list[ReviewRequest]


class SummaryReply(BaseModel):
    """`pending` holds the jobs to POST for the items that have not been reviewed yet."""

    summary: Summary
    pending: list[ReviewRequest]


@router.get("/calendar")
def get_calendar(
    matter: Readable, as_of: date | None = None, playbook: Name = "commercial", drafts: Drafts = False
) -> CalendarReply:
    """For each contract, the end of its present term and the last day to give notice. `as_of` is today by default."""
    return _calendar(matter, matter.library("tables"), as_of, playbook, drafts)


@router.get("/calendar/export", **FILE)
async def export_calendar(
    matter: Readable,
    backend: TheBackend,
    as_of: date | None = None,
    playbook: Name = "commercial",
    kind: Annotated[Literal["ics", "xlsx", "csv"], Query(alias="format")] = "ics",
    drafts: Drafts = False,
) -> Response:
    def write(library: Library) -> Response:
        calendar = _calendar(matter, library, as_of, playbook, drafts).calendar
        return attachment(calendar_files.rendered(calendar, f".{kind}"), "calendar", kind)

    return await result_of(backend.submit(backend.exporting, matter, write))


@router.get("/summaries/{name:path}")
def get_summary(matter: Readable, name: DocumentName, playbook: Name = "commercial", party: Party = ()) -> SummaryReply:
    """A contract's key terms, and what the playbook flags."""
    return _summary(matter, matter.library("tables"), name, playbook, party)


@router.get("/summary-files/{name:path}", **FILE)
async def export_summary(
    matter: Readable,
    backend: TheBackend,
    name: DocumentName,
    playbook: Name = "commercial",
    party: Party = (),
    kind: Annotated[Literal["docx", "md"], Query(alias="format")] = "docx",
) -> Response:
    def write(library: Library) -> Response:
        summary = _summary(matter, library, name, playbook, party).summary
        return attachment(summary_files.rendered(summary, f".{kind}"), "summary", kind)

    return await result_of(backend.submit(backend.exporting, matter, write))


def _calendar(matter: Matter, library: Library, as_of: date | None, name: str, drafts: bool) -> CalendarReply:
    playbook = matter.playbook(name)
    titles = [item.title for item in calendar_items(playbook)]
    review, _ = ReviewTable(library, playbook, items=titles, drafts=drafts).page()
    calendar = calendar_of(review, as_of or date.today())
    return CalendarReply(calendar=calendar, pending=_pending(name, review))


def _summary(matter: Matter, library: Library, name: str, playbook: str, party: Sequence[str]) -> SummaryReply:
    rules = matter.playbook(playbook)
    with library.in_engine() as engine:
        contract = [family_holding(name, engine)[0].name]
        titles = [item.title for item in items_with_rules(rules)]
        key_terms, _ = ReviewTable(library, matter.playbook(KEY_TERMS), contract, party=party).page()
        ruled = ReviewTable(library, rules, contract, titles, party).page()[0] if titles else None
    pending = _pending(KEY_TERMS, key_terms, contract) + (_pending(playbook, ruled, contract) if ruled else [])
    return SummaryReply(summary=summary_of(key_terms, ruled), pending=pending)


def _pending(playbook: str, review: Review, documents: Sequence[str] = ()) -> list[ReviewRequest]:
    if all(cell and not cell.unconfirmed and cell.status != "error" for row in review.rows for cell in row.cells):
        return []
    items = [item.title for item in review.items]
    return [ReviewRequest(kind="review", playbook=playbook, documents=list(documents), items=items)]
