"""What the library holds about each document."""

from dataclasses import asdict, dataclass, field
from typing import Any

from pydantic import BaseModel, ConfigDict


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
        return asdict(self.origin) | self.details.model_dump(exclude={"ocr", "instrument", "opening"})


@dataclass(frozen=True)
class Chunk:
    """An indexed span. `wording` is what the models rank: its context, then its words."""

    start: int
    end: int
    wording: str
