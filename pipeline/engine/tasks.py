"""What a job asks: its rows, in tasks, and what makes a stored answer to one current."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from importlib.metadata import version
from typing import Any, get_args

from pydantic import BaseModel, ConfigDict, field_validator

from pincite.pipeline.core.answer import Answer, Mode
from pincite.pipeline.core.digests import digest
from pincite.pipeline.core.question import Question, day_of
from pincite.pipeline.errors import PinciteError
from pincite.pipeline.models import Models
from pincite.pipeline.playbooks.items import TO_SEND, Item
from pincite.pipeline.playbooks.playbook import Playbook
from pincite.pipeline.storage.records import Record

Answers = Iterator[tuple[int, Answer]]  # By position in the job.
_TOGETHER = 16  # Questions in one task. In window mode they share one cached document.
_ITEMS_TOGETHER = 60  # A capable reader answers a task's items in a few requests.


class Row(BaseModel):
    """Other keys are the caller's own, and are passed over. A row that names an item needs no question."""

    model_config = ConfigDict(frozen=True)

    id: str | int
    question: str = ""
    document: str | None = None
    documents: tuple[str, ...] | None = None
    choices: tuple[str, ...] | None = None
    item: Any = None
    as_of: date | None = None

    @field_validator("as_of", mode="before")
    @classmethod
    def _as_typed(cls, given: object) -> date | None:
        return day_of(str(given)) if given else None

    @property
    def asked(self) -> Question:
        return Question(self.question, self.choices or (), self.as_of)

    @property
    def names(self) -> tuple[str, ...]:
        """The documents of its scope. With none, that is the whole library."""
        return tuple(dict.fromkeys(filter(None, (self.document, *(self.documents or ())))))

    @property
    def title(self) -> str:
        return self.item.strip() if isinstance(self.item, str) else ""


@dataclass(frozen=True)
class JobOptions:
    """How every row of a job is answered. In a `first_pass`, what a playbook's scorer finds is left unconfirmed."""

    mode: Mode = "auto"
    retrieve_only: bool = False
    playbook: Playbook | None = None
    first_pass: bool = False
    as_of: date | None = None

    def __post_init__(self) -> None:
        if self.mode not in get_args(Mode):
            raise PinciteError(f"unknown mode {self.mode!r}; the modes are {', '.join(get_args(Mode))}")

    def item_for(self, row: Row) -> Item | None:
        return self.playbook.find(row.title) if self.playbook else None


@dataclass(frozen=True)
class Task:
    """Rows by their position in the job, all on one scope. With an item, the scope is a contract and its amendments."""

    scope: tuple[Record, ...]
    rows: tuple[tuple[int, Row], ...]


def as_tasks(scope: Sequence[Record], rows: Sequence[tuple[int, Row]], are_items: bool = False) -> Iterator[Task]:
    size = _ITEMS_TOGETHER if are_items else _TOGETHER
    return (Task(tuple(scope), tuple(rows[first : first + size])) for first in range(0, len(rows), size))


def only_previews(models: Models) -> bool:
    """Whether a first pass leaves every cell to the reader. It uses no model then, and calls no server."""
    return bool(models.settings.server) or models.has_capable_reader


def scope_digest(scope: Iterable[Record]) -> str:
    records = list(scope)
    return digest(
        *((r.name, r.origin.sha256, r.origin.extractor, r.details.ocr, r.details.characters) for r in records),
        *((r.name, r.details.status) for r in records if r.details.is_set_aside),
    )


def fingerprint(row: Row, scope: str, options: JobOptions, models: Models) -> str:
    """Differs whenever the answer might. `scope` is a `scope_digest`."""
    item, playbook = options.item_for(row), options.playbook
    asked = item and item.model_dump_json(exclude={"rule", *TO_SEND})
    by_item = asked and playbook and (asked, playbook.digest, options.first_pass)
    is_preview = item and options.first_pass and len(row.names) == 1 and only_previews(models)
    return digest(
        row.model_dump(mode="json") | {"as_of": str(row.as_of or options.as_of)},
        scope,
        options.mode,
        options.retrieve_only,
        playbook and (by_item,),
        version("pincite") if is_preview else models.identity,
    )
