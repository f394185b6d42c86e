"""An answer, as Python, the command line, batches and the API all return it."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from pydantic import TypeAdapter

from pincite.pipeline.documents.document import Citation
from pincite.pipeline.documents.spans import Span
from pincite.readers.reading import Usage
from pincite.readers.window import Scaling

Status = Literal["answered", "not_found", "needs_review", "conflict", "error"]
Mode = Literal["auto", "rag", "window", "staged"]
EntryKind = Literal["finding", "calculation", "search", "link", "sweep", "superseded", "open", "conflict", "objection"]


@dataclass(frozen=True)
class Entry:
    """One step of the ledger. `sources` are the ids of the earlier entries that it came from."""

    id: int
    kind: EntryKind
    question: str
    value: str | None
    citations: tuple[Citation, ...] = ()
    sources: tuple[int, ...] = ()
    remark: str = ""


@dataclass(frozen=True)
class Statement:
    """One thing that an answer rests on: a sentence of the document, or the reader's verified wording of some."""

    text: str
    citations: tuple[Citation, ...] = ()

    @property
    def is_quoted(self) -> bool:
        return any(self.text in " ".join(citation.quote.split()) for citation in self.citations)


@dataclass(frozen=True)
class Term:
    """One field of a playbook's item, such as who may terminate, or on what notice."""

    name: str
    text: str
    citations: tuple[Citation, ...] = ()


@dataclass(frozen=True)
class TableColumn:
    """What each contract was read for. `type` is yes/no, number, money, percent, period, date or text."""

    name: str
    question: str
    type: str


@dataclass(frozen=True)
class TableRow:
    """One contract in an answer across many. It `counts` if it meets the question; None is open, with its `reason`."""

    document: str
    fields: tuple[Term, ...] = ()
    counts: bool | None = None
    reason: str = ""

    @property
    def citations(self) -> tuple[Citation, ...]:
        return tuple(each for field in self.fields for each in field.citations)


@dataclass(frozen=True)
class Coverage:
    """How much was searched, and how much of that the reader or the checker was shown."""

    documents: int = 0
    characters: int = 0
    shown_characters: int = 0


@dataclass(frozen=True)
class Answer:
    """`answer` is None unless the status is `answered`; `reason` says why, or gives a calculation.

    `citations` are all those of the `statements`, or the evidence to review. `nearest` goes with `not_found`.
    A playbook's item has `terms`, and is `unconfirmed` after a first pass alone.
    """

    id: str | int | None = None
    question: str = ""
    status: Status = "error"
    answer: str | None = None
    reason: str = ""
    as_of: str | None = None
    mode: str | None = None
    mode_reason: str = ""
    statements: tuple[Statement, ...] = ()
    citations: tuple[Citation, ...] = ()
    nearest: tuple[Citation, ...] = ()
    terms: tuple[Term, ...] = ()
    columns: tuple[TableColumn, ...] = ()
    table: tuple[TableRow, ...] = ()
    unconfirmed: bool = False
    ledger: tuple[Entry, ...] = ()
    retrieved: tuple[Span, ...] = ()
    shown: tuple[Span, ...] = ()
    coverage: Coverage = Coverage()
    warnings: tuple[str, ...] = ()
    scaling: Scaling | None = None
    usage: Usage = field(default_factory=Usage)
    seconds: float = 0.0
    models: dict[str, str] = field(default_factory=dict)
    model_revisions: dict[str, str] = field(default_factory=dict)

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def quotes(self) -> tuple[Citation, ...]:
        parts: tuple[Entry | TableRow, ...] = (*self.ledger, *self.table)
        return (*self.citations, *self.nearest, *(each for part in parts for each in part.citations))

    @property
    def documents(self) -> set[str]:
        """Those that it quotes or points into."""
        parts: tuple[Citation | Span | TableRow, ...] = (*self.quotes, *self.retrieved, *self.shown, *self.table)
        return {each.document for each in parts}


ANSWER_JSON = TypeAdapter(Answer)
