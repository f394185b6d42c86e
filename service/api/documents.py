"""Documents: upload, list, text, page pictures and deletion."""

import re
from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response, UploadFile
from pydantic import BaseModel, Field

from pincite.pipeline import Citation, Library, Progress, Record
from pincite.pipeline.documents.formats.images import as_pdf
from pincite.pipeline.documents.formats.pdf.pictures import PageShape, page_picture, page_shapes
from pincite.pipeline.errors import NotInLibrary
from pincite.pipeline.storage.records import DocumentStatus
from pincite.pipeline.storage.scopes import named
from pincite.service.api.context import (
    Administered,
    DocumentName,
    Page,
    Paging,
    Readable,
    Reviewable,
    TheAttempt,
    TheBackend,
    result_for,
    result_of,
)
from pincite.service.matters.job_requests import Strict, Text
from pincite.service.matters.matter import Indexing
from pincite.service.matters.uploads import Upload, Uploaded

router = APIRouter(tags=["documents"])
_ANY_FILE = "application/octet-stream"
_STRAIGHT = str.maketrans("‘’“”", "''\"\"")


class Described(BaseModel):
    """`notes` say what was not read, or was read by OCR."""

    name: str
    version: str
    format: str
    characters: int
    pages: int | None
    title: str | None
    parties: list[str]
    date: str | None
    status: DocumentStatus | None
    amends: str | None
    tags: list[str]
    unread_pages: list[int]
    notes: list[str]

    @classmethod
    def of(cls, record: Record) -> "Described":
        return cls(**record.as_dict(), version=record.origin.version)


class Correction(Strict):
    """What is left out stays. An empty `amends` says that it amends nothing, and `reset` drops earlier corrections."""

    title: Text | None = None
    parties: list[Text] = Field([], max_length=50)
    date: Text | None = None
    status: DocumentStatus | None = None
    amends: Text | None = None
    reset: bool = False


class ClausePlace(BaseModel):
    number: str
    start: int


class PagePlace(BaseModel):
    number: int
    start: int


class DocumentText(BaseModel):
    """All offsets count code points of `text`. A page without words is not among the `pages`."""

    name: str
    version: str
    text: str
    clauses: list[ClausePlace]
    pages: list[PagePlace]


class Deleted(BaseModel):
    name: str
    decisions: int
    warnings: list[str]


class Notes(Progress):
    def __init__(self) -> None:
        self.notes: list[str] = []

    def note(self, message: str) -> None:
        self.notes.append(message)


@router.post("/documents", status_code=201)
async def upload(
    matter: Reviewable,
    backend: TheBackend,
    attempt: TheAttempt,
    file: UploadFile,
    folder: Annotated[Text, Form()] = "",
    replace: Annotated[bool, Form()] = False,
    password: Annotated[Text | None, Form()] = None,
    tags: Annotated[list[Text] | None, Form(max_length=50)] = None,
) -> Uploaded:
    """The reply comes once the document is indexed and on disk. Its name begins with `folder`."""
    given = Upload(matter, file.filename or "", folder)

    def add(library: Library) -> Uploaded:
        return given.add(library, file.file.read(), replace, password, tags or ())

    return await result_of(
        backend.attempts.submit(attempt, lambda: backend.submit(backend.indexing, matter, add, given))
    )


@router.get("/documents")
def list_documents(matter: Readable, paging: Paging) -> Page[Described]:
    page = paging.of(matter.library().list())
    return Page(items=list(map(Described.of, page.items)), total=page.total)


@router.get("/indexing")
async def indexing(matter: Readable) -> list[Indexing]:
    return list(matter.indexing.copy().values())


@router.get("/documents/{name:path}")
def describe(matter: Readable, name: DocumentName) -> Described:
    with matter.library().in_engine() as engine:
        return Described.of(named(engine.store, name))


@router.patch("/documents/{name:path}")
def correct_details(matter: Reviewable, name: DocumentName, body: Correction) -> Described:
    """A correction overrules what was read, and stays when the document is indexed again."""
    return Described.of(matter.library().set(name, **body.model_dump()))


@router.delete("/documents/{name:path}")
async def delete_document(
    request: Request,
    matter: Administered,
    backend: TheBackend,
    attempt: TheAttempt,
    name: DocumentName,
    force: bool = False,
) -> Deleted:
    """With its index entries, stored results, and what was learnt from it. It waits for the question in hand.

    If it has decisions, it takes `force` to delete them too.
    """
    heard = Notes()
    deleting = backend.attempts.submit(attempt, lambda: backend.delete(matter, name, force, heard))
    decisions = await result_for(request, deleting)
    return Deleted(name=name, decisions=decisions, warnings=heard.notes)


@router.get("/text/{name:path}")
def text(matter: Readable, name: DocumentName) -> DocumentText:
    document = matter.library().document(name)
    clauses = [ClausePlace(number=clause.number, start=clause.start) for clause in document.clauses]
    pages = [PagePlace(number=number, start=start) for number, start in document.source_map.page_starts()]
    return DocumentText(name=name, version=document.version, text=document.text, clauses=clauses, pages=pages)


@router.get("/originals/{name:path}", response_class=Response, responses={200: {"content": {_ANY_FILE: {}}}})
def original(matter: Readable, name: DocumentName) -> Response:
    """The file as it was uploaded. It is never served under its own type, lest a browser run it."""
    with matter.library().in_store() as store:
        content = store.original(named(store, name))
    return Response(content, headers={"Content-Disposition": "attachment"}, media_type=_ANY_FILE)


@router.get("/find/{name:path}")
def find(matter: Readable, name: DocumentName, paging: Paging, words: Text = "") -> Page[Citation]:
    """Every place where the words stand, whatever their letter case, spacing and kind of quotation mark."""
    document = matter.library().document(name)
    pattern = r"\s+".join(map(re.escape, words.translate(_STRAIGHT).split()))
    matches = re.finditer(pattern, document.text.translate(_STRAIGHT), re.IGNORECASE) if pattern else ()
    page = paging.of([match.span() for match in matches])
    return Page(items=[document.cite(*span) for span in page.items], total=page.total)


@router.get("/shapes/{name:path}")
async def shapes(matter: Readable, backend: TheBackend, name: DocumentName) -> list[PageShape]:
    """For laying a citation's boxes over the pictures of a PDF's pages."""
    return await result_of(backend.submit(backend.drawing, matter, lambda library: page_shapes(pdf_of(library, name))))


@router.get("/pages/{page}/{name:path}", response_class=Response, responses={200: {"content": {"image/png": {}}}})
async def picture(
    matter: Readable,
    backend: TheBackend,
    page: int,
    name: DocumentName,
    width: Annotated[int, Query(ge=100, le=2_400)] = 1_200,
) -> Response:
    drawn = backend.submit(backend.drawing, matter, lambda library: page_picture(pdf_of(library, name), page, width))
    return Response(await result_of(drawn), media_type="image/png")


def pdf_of(library: Library, name: str) -> bytes:
    with library.in_engine() as engine:
        if (record := named(engine.store, name)).origin.format not in ("pdf", "image"):
            raise NotInLibrary(f"{name} is not a PDF, and has no pages")
        original = engine.store.original(record)
    return as_pdf(original) if record.origin.format == "image" else original
