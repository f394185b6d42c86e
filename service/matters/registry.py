"""Which matters there are. Grants and jobs belong to one matter, never to a later one of the same name.

So each has a random id, in its folder and in the database. Where the two differ, its folder was deleted.
"""

import re
import shutil
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from uuid import uuid4

from pincite.pipeline import LibraryError, PinciteError, WouldLoseDecisions
from pincite.pipeline.files import LIBRARY_FILE, MATTER_FILE, make_private_folder, replacing
from pincite.pipeline.storage.store import Store
from pincite.service.matters.database import Database
from pincite.service.matters.keys import EVERY_MATTER, Grant, Keys
from pincite.service.matters.matter import DEFAULT, NAME, Conflict, NotFound, matter_folder

_UNMARKED = "unmarked"  # The id that the database's migration gives a matter from before there were ids.


class MatterRegistry:
    def __init__(self, root: Path, database: Database) -> None:
        self._root, self._database = root, database

    def names(self) -> list[str]:
        folders = (path.name for path in (self._root / "matters").glob("*"))
        registered = (name for (name,) in self._database.run("SELECT name FROM matters"))
        return [DEFAULT, *filter(self.identity, sorted({*folders, *registered} - {DEFAULT}))]

    def identity(self, name: str) -> str | None:
        """None if there is no such matter. What is left of a deleted one goes now."""
        if name == DEFAULT or not re.fullmatch(NAME, name):
            return DEFAULT if name == DEFAULT else None
        marked, registered = self._marked(name), self._registered(name)
        if marked == registered:
            return marked
        if self._database.read_only:
            return name if marked is not None and registered in (None, _UNMARKED) else None
        with self._database.transaction():
            marked, registered = self._marked(name), self._registered(name)
            if marked == registered:
                return marked
            if marked is None or registered not in (None, _UNMARKED):
                self._forget(name)
            identity = None if marked is None else self._enter(name)
        self._database.empty_log()
        return identity

    def add(self, name: str) -> None:
        folder = matter_folder(self._root, name)
        if self.identity(name):
            raise Conflict(f"there is already a matter named {name}")
        try:
            make_private_folder(folder)
        except OSError as error:
            raise LibraryError(f"{folder}: {error.strerror}") from None
        self.identity(name)

    def require(self, names: Iterable[str], granter: Grant | None = None) -> None:
        """That each can be granted: it exists, or stands for all, and the granter has it too."""
        for name in names:
            if (granter and not granter.covers(name)) or not (name == EVERY_MATTER or self.identity(name)):
                raise PinciteError(f'there is no matter named "{name}" to grant; check the name, or make it first')

    def remove(self, name: str, force: bool = False) -> int:
        """With its documents, playbooks, jobs and grants. Returns how many decisions were deleted."""
        if name == DEFAULT:
            raise PinciteError("the matter default is the library itself, and cannot be removed")
        if not self.identity(name):
            raise NotFound("there is no such matter")
        folder = matter_folder(self._root, name)
        if folder.is_symlink():
            raise PinciteError(f"{folder} is a link; delete it, and what it points to, yourself")
        if (decisions := _count_decisions(folder, force)) and not force:
            raise WouldLoseDecisions(f"the matter {name}", decisions)
        with self._database.transaction():
            self._forget(name)
        self._database.empty_log()
        try:
            shutil.rmtree(folder)
        except OSError as error:
            raise LibraryError(f"{error.filename}: {error.strerror}; remove the matter again") from None
        return decisions

    def _marked(self, name: str) -> str | None:
        """None with no folder, and empty for a folder with no id."""
        folder = matter_folder(self._root, name)
        try:
            return (folder / MATTER_FILE).read_text(errors="replace")
        except (FileNotFoundError, NotADirectoryError):
            return "" if folder.is_dir() else None
        except OSError as error:
            raise LibraryError(f"{folder}: {error.strerror}") from None

    def _registered(self, name: str) -> str | None:
        return next((each for (each,) in self._database.run("SELECT id FROM matters WHERE name = ?", name)), None)

    def _enter(self, name: str) -> str:
        with replacing(matter_folder(self._root, name) / MATTER_FILE) as draft:
            draft.write_text(identity := uuid4().hex)
        self._database.run("INSERT OR REPLACE INTO matters VALUES (?, ?)", name, identity)
        return identity

    def _forget(self, name: str) -> None:
        Keys(self._database).withdraw(name)
        self._database.run("DELETE FROM jobs WHERE matter = ?", name)
        self._database.run("DELETE FROM matters WHERE name = ?", name)


def _count_decisions(folder: Path, force: bool) -> int:
    if not (folder / LIBRARY_FILE).exists():
        return 0
    try:
        with closing(Store(folder)) as store:
            return store.count_decisions()
    except LibraryError:
        if force:  # A damaged library must still be removable.
            return 0
        raise
