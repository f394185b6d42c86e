"""The review table, decisions and exports."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, HTTPException, Query, Response
from pydantic import Field

from pincite.pipeline import Cell, Decision, Library, Span, StaleDecision
from pincite.pipeline.core.answer import Status
from pincite.pipeline.review.decisions import Verdict
from pincite.pipeline.review.exports.highlights import highlighted
from pincite.pipeline.review.exports.table import rendered
from pincite.pipeline.review.table import ReviewRow
from pincite.service.api.context import Caller, DocumentName, Page, Paging, Readable, Reviewable, TheBackend, result_of
from pincite.service.api.documents import pdf_of
from pincite.service.matters.job_requests import Strict, Text
from pincite.service.matters.review_table import ReviewTable

router = APIRouter(tags=["review"])
Format = Annotated[Literal["xlsx", "docx", "csv", "jsonl"], Query(alias="format")]
Party = Annotated[tuple[Text, ...], Query(max_length=20, description="Our side. A flag then means: against us.")]
Drafts = Annotated[bool, Query(description="Whether drafts and superseded versions count too.")]
Documents = Annotated[list[Text] | None, Query(max_length=500, description="Only the rows of these.")]
MEDIA = {
    "ics": "text/calendar",
    "md": "text/markdown",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "csv": "text/csv",
    "jsonl": "application/x-ndjson",
    "pdf": "application/pdf",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "txt": "text/plain",
}
FILE: dict[str, Any] = {
    "response_class": Response,
    "responses": {200: {"content": {each: {} for each in MEDIA.values()}}},
}


class Passage(Strict):
    """Give the `version` that the offsets were counted in, and a document that has changed since is refused."""

    document: Text
    start: int = Field(ge=0)
    end: int = Field(ge=0)
    version: Text | None = None


class Seen(Strict):
    """The cell as the reviewer saw it, or null if it was not run. If it has changed, the decision is refused."""

    status: Status
    answer: str | None
    quotes: list[str]


class DecisionInput(Strict):
    """A passage is given by its offsets or its words. `by` counts only with the service's first key.

    `over` is the id of the decision that the reviewer saw on the cell, or null. It is needed to overrule a colleague.
    `fields` correct the cell's terms by their names, and an empty one is taken out.
    """

    playbook: Text
    document: Text
    item: Text
    verdict: Verdict
    value: Text | None = None
    passages: list[Passage | Text] = Field([], max_length=20)
    fields: dict[Text, Text] = Field({}, max_length=20)
    note: Text = ""
    by: Text = "reviewer"
    seen: Seen | None = None
    over: int | None = Field(None, ge=0)


@router.get("/reviews/{playbook}")
def review_table(
    matter: Readable, playbook: str, paging: Paging, document: Documents = None, party: Party = ()
) -> Page[ReviewRow]:
    """As it stands: a cell is null until a review job has worked it out."""
    table = ReviewTable(matter.library("tables"), matter.playbook(playbook), document or (), party=party)
    review, total = table.page(paging.offset, paging.limit)
    return Page(items=list(review.rows), total=total)


@router.get("/reviews/{playbook}/export", **FILE)
async def export_review(
    matter: Readable,
    backend: TheBackend,
    playbook: str,
    kind: Format = "xlsx",
    party: Party = (),
    drafts: Drafts = False,
) -> Response:
    """`docx` is the red-flag report."""

    def write(library: Library) -> Response:
        table = ReviewTable(library, matter.playbook(playbook), party=party, drafts=drafts, matter=matter.name)
        return exported(table, kind)

    return await result_of(backend.submit(backend.exporting, matter, write))


@router.get("/reviews/{playbook}/highlights/{name:path}", **FILE)
async def highlighted_pdf(
    matter: Readable, backend: TheBackend, playbook: str, name: DocumentName, party: Party = ()
) -> Response:
    def write(library: Library) -> Response:
        original, (review, _) = (
            pdf_of(library, name),
            ReviewTable(library, matter.playbook(playbook), party=party).page(),
        )
        cells = [cell for row in review.rows if name in (row.document, *row.amendments) for cell in row.cells]
        if not all(cells):
            raise HTTPException(409, f"the review of {name} is not finished, so passages would go unmarked")
        return attachment(highlighted(original, name, filter(None, cells)), "highlighted", "pdf")

    return await result_of(backend.submit(backend.exporting, matter, write))


@router.get("/decisions")
def list_decisions(matter: Readable, paging: Paging, document: Text | None = None) -> Page[Decision]:
    """Oldest first, also those that later ones overruled or undid."""
    return paging.of(matter.library("tables").decisions(document))


@router.post("/decisions", status_code=201)
def decide(matter: Reviewable, grant: Caller, body: DecisionInput) -> Cell:
    """Returns the cell as it then stands. Accepting what one has just accepted records nothing more."""
    library, passages = matter.library(), list[Span | str]()
    for each in body.passages:
        if isinstance(each, Passage) and each.version and each.version != library.document(each.document).version:
            raise HTTPException(409, f"{each.document} has changed; open it again")
        passages.append(each if isinstance(each, str) else Span(each.document, each.start, each.end))
    playbook, by = matter.playbook(body.playbook), grant.person or body.by
    over = (body.over or 0) if "over" in body.model_fields_set else None
    with library.in_engine(write=True):
        rows = ReviewTable(library, playbook, [body.document], [body.item]).page()[0].rows
        for cell in (row.cells[0] for row in rows):
            if cell and _is_accepted_again(cell, body, by):
                return cell
            if "seen" in body.model_fields_set and body.seen != (cell and _as_seen(cell)):
                if cell and cell.decision and cell.decision.id != over:
                    raise StaleDecision(cell.decision)
                raise HTTPException(409, "this cell has changed meanwhile; look at it again")
        return library.decide(
            playbook,
            body.document,
            body.item,
            body.verdict,
            by=by,
            value=body.value,
            passages=passages,
            fields=body.fields,
            note=body.note,
            over=over,
        )


def _as_seen(cell: Cell) -> Seen:
    return Seen(status=cell.status, answer=cell.answer, quotes=[each.quote for each in cell.citations])


def _is_accepted_again(cell: Cell, body: DecisionInput, by: str) -> bool:
    if not (standing := cell.decision) or standing.stale or body.value or body.passages:
        return False
    is_same = (standing.verdict, standing.by) == (body.verdict, by) and body.note in ("", standing.note)
    return is_same and body.verdict == "accept" and body.seen in (None, _as_seen(cell))


def exported(table: ReviewTable, kind: str) -> Response:
    return attachment(rendered(table.page()[0], f".{kind}"), "review", kind)


def attachment(content: bytes, stem: str, kind: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{stem}.{kind}"'}
    return Response(content, headers=headers, media_type=MEDIA[kind])
