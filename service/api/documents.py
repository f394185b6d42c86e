"""Documents: upload, list, text, page pictures and deletion."""

import re
import unicodedata
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Query, Response, UploadFile
from pydantic import BaseModel

from pincite.pipeline import Citation, Library, Progress, Record, UnreadableFile
from pincite.pipeline.documents.formats.images import as_pdf
from pincite.pipeline.documents.formats.pdf.pictures import PageShape, page_picture, page_shapes
from pincite.pipeline.errors import NotInLibrary
from pincite.pipeline.storage.indexer import NAME_TAKEN
from pincite.pipeline.storage.scopes import named
from pincite.service.api.context import (
    Administered,
    DocumentName,
    Page,
    Paging,
    Readable,
    Reviewable,
    TheBackend,
    result_of,
)
from pincite.service.matters.job_requests import Text
from pincite.service.matters.matter import Conflict, Matter

router = APIRouter(tags=["documents"])
_LONGEST_NAME = 255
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
    tags: list[str]
    unread_pages: list[int]
    notes: list[str]

    @classmethod
    def of(cls, record: Record) -> "Described":
        return cls(**record.as_dict(), version=record.origin.version)


class Uploaded(BaseModel):
    name: str
    outcome: Literal["added", "replaced", "unchanged"]
    notes: list[str]


class Indexing(BaseModel):
    name: str
    done: int
    total: int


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


class _Shown(Progress):
    def __init__(self, matter: Matter, name: str) -> None:
        self._matter, self._name = matter, name

    def advance(self, task: str, done: int, total: int) -> None:
        if task == f"Indexing {self._name}":
            self._matter.indexing[self._name] = done, total


@router.post("/documents", status_code=201)
async def upload(
    matter: Reviewable,
    backend: TheBackend,
    file: UploadFile,
    replace: Annotated[bool, Form()] = False,
    password: Annotated[Text | None, Form()] = None,
    tags: Annotated[list[Text] | None, Form(max_length=50)] = None,
) -> Uploaded:
    """The reply comes once the document is indexed and on disk."""
    name = _plain_name(file.filename or "")

    def add(library: Library) -> Uploaded:
        matter.indexing[name] = 0, 0
        try:
            added = library.add_bytes(name, file.file.read(), replace=replace, password=password, tags=tags or ())
        finally:
            del matter.indexing[name]
        if added.outcome in ("added", "replaced", "unchanged"):
            return Uploaded(name=added.name, outcome=added.outcome, notes=list(added.notes))
        if added.notes[0].startswith(NAME_TAKEN.format(name)):
            raise Conflict(f"{NAME_TAKEN.format(name)}; rename this one, or replace that one")
        raise UnreadableFile(f"{name}: {added.notes[0].replace('with --password', 'as password')}")

    return await result_of(backend.submit(backend.indexing, matter, add, _Shown(matter, name)))


@router.get("/documents")
def list_documents(matter: Readable, paging: Paging) -> Page[Described]:
    page = paging.of(matter.library().list())
    return Page(items=list(map(Described.of, page.items)), total=page.total)


@router.get("/indexing")
async def indexing(matter: Readable) -> list[Indexing]:
    """How far the upload in hand has come, in passages."""
    return [Indexing(name=name, done=done, total=total) for name, (done, total) in matter.indexing.copy().items()]


@router.get("/documents/{name:path}")
def describe(matter: Readable, name: DocumentName) -> Described:
    with matter.library().in_engine() as engine:
        return Described.of(named(engine.store, name))


@router.delete("/documents/{name:path}")
async def delete_document(
    matter: Administered, backend: TheBackend, name: DocumentName, force: bool = False
) -> Deleted:
    """With its index entries, stored results, and what was learnt from it. It waits for the question in hand.

    If it has decisions, it takes `force` to delete them too.
    """
    decisions = await result_of(backend.delete(matter, name, force, heard := Notes()))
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


def _plain_name(given: str) -> str:
    """It is only ever a name in the library. Folders and invisible characters would mislead a reader."""
    last = unicodedata.normalize("NFC", re.split(r"[/\\]", given)[-1])
    name = "".join(character for character in last if character.isprintable() or character.isspace())
    if not 0 < len(name := " ".join(name.split())) <= _LONGEST_NAME:
        raise UnreadableFile(f"a file's name has from 1 to {_LONGEST_NAME} characters")
    return name
