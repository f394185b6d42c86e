"""Comparing two of a matter's documents, and a review's mark-up of one."""

from base64 import b64encode
from dataclasses import replace
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from pydantic import BaseModel

from pincite.pipeline import Library
from pincite.pipeline.drafts.comparing import compare
from pincite.pipeline.drafts.comparison import Comparison
from pincite.pipeline.drafts.explaining import explained
from pincite.pipeline.drafts.exports import rendered
from pincite.pipeline.drafts.markup import markup_of, word_file_of
from pincite.pipeline.drafts.sources import from_library
from pincite.pipeline.review.reviewer import family_holding
from pincite.pipeline.storage.scopes import named
from pincite.service.api.context import DocumentName, Readable, TheBackend, require_still_granted, result_for
from pincite.service.api.reviews import FILE, Party, attachment
from pincite.service.matters.job_requests import Text
from pincite.service.matters.review_table import ReviewTable

router = APIRouter(tags=["drafts"])


class MarkupFile(BaseModel):
    """`content` is a Word file, in Base64."""

    name: str
    content: str


class MarkupReply(BaseModel):
    """The `files` go to the other side. The `notes` are for ours."""

    files: list[MarkupFile]
    notes: list[str]


async def _compared(
    request: Request,
    matter: Readable,
    backend: TheBackend,
    old: Text,
    new: Annotated[Text | None, Query(description="Without it, `old` before and after its tracked changes.")] = None,
    explain: Annotated[bool, Query(description="Have a capable reader say what each change does.")] = False,
    party: Party = (),
) -> Comparison:
    def work(library: Library) -> Comparison:
        # Not Library.diff, which would also take a name for a file of this machine.
        with library.in_engine() as engine:
            drafts = [from_library(engine.store, name) for name in (old, new) if name is not None]
        comparison = compare(*drafts)
        if not explain:
            return comparison
        if not library.models.has_capable_reader:
            return replace(
                comparison, warnings=(*comparison.warnings, "This service's reader is too small to explain.")
            )
        return explained(comparison, library.models, party)

    queue = backend.reading if explain else backend.exporting
    comparison = await result_for(request, backend.submit(queue, matter, work))
    await require_still_granted(request, matter)
    return comparison


Compared = Annotated[Comparison, Depends(_compared)]


@router.get("/comparison")
def get_comparison(comparison: Compared, lines: bool = False) -> dict[str, Any]:
    """As `pincite diff --json`. With `lines`, also the whole of both drafts, side by side."""
    return comparison.as_dict(lines)


@router.get("/comparison/export", **FILE)
def export_comparison(
    comparison: Compared, kind: Annotated[Literal["docx", "xlsx", "md"], Query(alias="format")] = "docx"
) -> Response:
    return attachment(rendered(comparison, f".{kind}"), "comparison", kind)


@router.get("/reviews/{playbook}/markups/{name:path}")
async def get_markup(
    request: Request, matter: Readable, backend: TheBackend, playbook: str, name: DocumentName, party: Party = ()
) -> MarkupReply:
    """A Word contract with our comments and tracked changes, or for another format a table of the proposals."""

    def work(library: Library) -> MarkupReply:
        with library.in_engine() as engine:
            record = named(engine.store, name)
            contract = [each.name for each in family_holding(name, engine)]
            review, _ = ReviewTable(library, matter.playbook(playbook), contract, party=party).page()
            document, word_file = engine.store.document(record), word_file_of(engine.store, record)
        if not all(cell for row in review.rows for cell in row.cells):
            raise HTTPException(409, f"the review of {name} is not finished, so clauses would go unmarked")
        markup = markup_of(review, document, word_file, library.models)
        files = [MarkupFile(name=file, content=b64encode(data).decode()) for file, data in markup.files(name).items()]
        return MarkupReply(files=files, notes=list(markup.notes))

    reply = await result_for(request, backend.submit(backend.reading, matter, work))
    await require_still_granted(request, matter)
    return reply
