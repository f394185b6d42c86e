"""What the library holds about each document."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

DocumentStatus = Literal["draft", "signed", "superseded"]
_STATUS_NOTES = {"draft": "this is a draft", "superseded": "this version is superseded"}


class Particulars(BaseModel):
    """What one source says that a document is. None leaves a point to the other sources.

    `roles` are what the contract calls its parties, by their names. `amends` is the name of the paper that it changes.
    """

    model_config = ConfigDict(frozen=True)

    title: str | None = None
    parties: tuple[str, ...] | None = None
    roles: dict[str, str] | None = None
    date: str | None = None
    status: DocumentStatus | None = None
    is_later_paper: bool | None = None
    amends: str | None = None

    @property
    def stated(self) -> dict[str, Any]:
        return self.model_dump(exclude_none=True)


class Details(BaseModel):
    """Stored as JSON. A new field needs a default, so that earlier libraries still open."""

    model_config = ConfigDict(frozen=True)

    characters: int
    pages: int | None = None
    title: str | None = None
    parties: tuple[str, ...] = ()
    date: str | None = None
    tags: tuple[str, ...] = ()
    tracked_changes: bool = False
    unread_pages: tuple[int, ...] = ()
    notes: tuple[str, ...] = ()
    ocr: str = ""  # The OCR languages that were at hand when it was read.
    instrument: bool = False  # A contract or the like, not an article or a report.
    opening: str = ""  # The text's first words, up to its second clause. They say whose document it is.
    roles: dict[str, str] = {}
    status: DocumentStatus | None = None
    is_later_paper: bool | None = None
    amends: str | None = None
    extracted: Particulars | None = None  # The first page's, once another source has had its say.
    by_reader: Particulars | None = None
    by_person: Particulars | None = None

    @property
    def is_set_aside(self) -> bool:
        """It binds nobody, so it stays out of findings and the calendar, and amends nothing."""
        return self.status in _STATUS_NOTES

    def corrected(self, by_reader: Particulars | None, by_person: Particulars | None) -> "Details":
        """A person overrules the reader, and the reader overrules what code took from the first page."""
        extracted = self.extracted or Particulars(title=self.title, parties=self.parties, date=self.date)
        said = Particulars(parties=(), roles={}).model_dump()
        for source in filter(None, (extracted, by_reader, by_person)):
            said |= source.stated
        if not said["is_later_paper"]:
            said["amends"] = None
        notes = [note for note in self.notes if note not in _STATUS_NOTES.values()]
        notes += filter(None, [_STATUS_NOTES.get(said["status"])])
        sources = {"extracted": extracted, "by_reader": by_reader, "by_person": by_person}
        return self.model_copy(update=said | sources | {"notes": tuple(notes)})

    def with_base_named(self, name: str) -> "Details":
        """After the paper that it amends has been renamed."""
        sources = (
            each.model_copy(update={"amends": name}) if each and each.amends == self.amends else each
            for each in (self.by_reader, self.by_person)
        )
        return self.corrected(*sources)


@dataclass(frozen=True)
class Origin:
    """Which file a document is, and which extractor read it."""

    name: str
    source: str
    sha256: str
    format: str
    extractor: str

    @property
    def version(self) -> str:
        return self.sha256[:16]


@dataclass(frozen=True)
class Record:
    """Ids are never reused, so within a library the id alone tells records apart."""

    id: int
    origin: Origin = field(hash=False)
    details: Details = field(compare=False)
    chunk_ids: range = field(compare=False)

    @property
    def name(self) -> str:
        return self.origin.name

    def as_dict(self) -> dict[str, Any]:
        inner = {"ocr", "instrument", "opening", "is_later_paper", "extracted", "by_reader", "by_person"}
        return asdict(self.origin) | self.details.model_dump(exclude=inner)


@dataclass(frozen=True)
class Chunk:
    """An indexed span. `wording` is what the models rank: its context, then its words."""

    start: int
    end: int
    wording: str
