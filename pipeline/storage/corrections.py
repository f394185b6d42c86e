"""A person's corrections of what a document is."""

from collections.abc import Iterable
from datetime import date as Date
from typing import get_args

from pincite.pipeline.core.question import day_of
from pincite.pipeline.errors import PinciteError
from pincite.pipeline.storage.records import DocumentStatus, Particulars, Record
from pincite.pipeline.storage.scopes import as_list, named
from pincite.pipeline.storage.store import Store

_LONGEST, _MOST_PARTIES = 300, 50


def correct(
    store: Store,
    name: str,
    title: str | None,
    parties: Iterable[str],
    date: Date | str | None,
    status: DocumentStatus | None,
    amends: str | None,
    reset: bool,
) -> Record:
    """What is not given stays. An empty `amends` says that it amends nothing; `reset` drops earlier corrections."""
    record = named(store, name)
    if status not in (None, *get_args(DocumentStatus)):
        raise PinciteError(f"a status is one of {', '.join(get_args(DocumentStatus))}")
    if len(parties := as_list(parties)) > _MOST_PARTIES:
        raise PinciteError(f"a document has at most {_MOST_PARTIES} parties")
    given = Particulars(
        title=None if title is None else _plain(title, "title"),
        parties=tuple(_plain(each, "party's name") for each in parties) or None,
        date=f"{day.day} {day:%B} {day.year}" if (day := day_of(date)) else None,
        status=status,
        is_later_paper=None if amends is None else bool(amends),
        amends=_base(store, record, amends) if amends else None,
    )
    earlier = record.details.by_person
    said = (earlier.stated if earlier and not reset else {}) | given.stated
    store.set_details(record, record.details.corrected(record.details.by_reader, Particulars(**said) if said else None))
    return named(store, name)


def _plain(text: str, what: str) -> str:
    plain = " ".join(text.split())
    if not 0 < len(plain) <= _LONGEST or not plain.isprintable():
        raise PinciteError(f"a {what} has from 1 to {_LONGEST} printable characters")
    return plain


def _base(store: Store, record: Record, name: str) -> str:
    base: Record | None = named(store, name)
    seen = set()
    while base and base.name not in seen:
        if base == record:
            raise PinciteError(f"{record.name} cannot amend itself, or a paper that amends it")
        seen.add(base.name)
        base = store.named(base.details.amends or "")
    return name
