"""From the names and filters that a user gives to the documents that they mean."""

import difflib
import re
from collections.abc import Iterable
from pathlib import Path

from pincite.pipeline.errors import NotInLibrary
from pincite.pipeline.storage.records import Record
from pincite.pipeline.storage.store import Store


def named(store: Store, name: str) -> Record:
    if record := store.named(name):
        return record
    names = [record.name for record in store.records()]
    near = [n for n in names if n.endswith(f"/{name}")] or difflib.get_close_matches(name, names, 1)
    raise NotInLibrary(f"the library has no document named {name}" + (f"; did you mean {near[0]}?" if near else ""))


def scope_of(
    store: Store, documents: Iterable[str] = (), folder: str | None = None, tags: Iterable[str] = ()
) -> list[Record]:
    records = [named(store, name) for name in as_list(documents)] or store.records()
    if documents and (mails := tuple(f"{r.name}/" for r in records if r.origin.format == "mail")):
        attachments = [record for record in store.records() if record.name.startswith(mails)]
        records = list(dict.fromkeys([*records, *attachments]))
    below = f"{Path(folder).as_posix()}/" if folder else ""
    wanted = set(as_list(tags))
    scope = [r for r in records if r.name.startswith(below) and wanted.issubset(r.details.tags)]
    if not scope:
        raise NotInLibrary("no document matches those filters" if records else "the library is empty")
    return scope


def scope_of_row(store: Store, names: Iterable[str]) -> list[Record]:
    """A spreadsheet's cell may list several names, separated by semicolons or lines."""
    found: list[str] = []
    for name in names:
        parts = [name] if _as_stored(store, name) else [part.strip() for part in re.split(r"[;\n]", name)]
        found += [_as_stored(store, part) or part for part in parts if part] or [name]
    return scope_of(store, found)


def _as_stored(store: Store, name: str) -> str | None:
    """People type a name in another letter case, or with Windows' slashes."""
    if store.named(name):
        return name
    alike = [r.name for r in store.records() if r.name.casefold() == name.replace("\\", "/").casefold()]
    return alike[0] if len(alike) == 1 else None


def as_list(names: Iterable[str]) -> list[str]:
    """A lone string is one name, not a sequence of letters."""
    return [names] if isinstance(names, str) else list(dict.fromkeys(names))
