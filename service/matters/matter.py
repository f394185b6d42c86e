"""A matter is a library of its own, with its own playbooks, so nothing can be found across matters."""

import re
import shutil
import threading
import unicodedata
from collections.abc import Container, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, count
from pathlib import Path

from pincite.pipeline import Library, Models, PinciteError, Playbook
from pincite.pipeline.files import replacing
from pincite.pipeline.playbooks import yaml_editing, yaml_file
from pincite.pipeline.playbooks.playbook import SHIPPED, SHIPPED_FOLDER
from pincite.pipeline.review.item_history import ItemHistory

DEFAULT = "default"
NAME = r"^[a-z0-9][a-z0-9_-]{0,62}$"  # Of matters and playbooks, which become file names.


class NotFound(PinciteError):
    """No such matter, playbook or job."""


class Conflict(PinciteError):
    """Doing it would replace something."""


def checked_name(name: str) -> str:
    if not re.fullmatch(NAME, name):
        raise PinciteError("a name has up to 63 small letters, digits, hyphens and underscores")
    return name


def matter_folder(root: Path, name: str) -> Path:
    return root if name == DEFAULT else root / "matters" / checked_name(name)


@dataclass(frozen=True)
class Indexing:
    """How far an upload has come: the `files` inside it that were read, and the passages of the one in hand."""

    name: str
    files: int = 0
    done: int = 0
    total: int = 0


@dataclass(frozen=True)
class Playbooks:
    """Those of a matter that can be read. They are loaded only when someone goes through them."""

    matter: "Matter"

    def __iter__(self) -> Iterator[Playbook]:
        for name in self.matter.playbook_names():
            with suppress(PinciteError):
                yield self.matter.playbook(name)


class Matter:
    def __init__(self, name: str, identity: str, folder: Path, models: Models) -> None:
        self.name = name
        self.identity = identity
        self.folder = folder
        self._models = models
        self.removed = False
        self.indexing: dict[str, Indexing] = {}
        self._libraries = {"quick": Library(folder, models=models)}
        self._lock = threading.Lock()
        self._playbooks: dict[str, tuple[object, Playbook, str]] = {}  # With its files' state, and its title.
        self.editing = threading.RLock()  # Held from the check of a playbook's text or name until it is saved.
        self.forget()  # A kill may have come between a deletion and the emptying of the log.

    def library(self, use: str = "quick") -> Library:
        """A connection for each use, since those who share one take turns."""
        with self._lock:
            if self.removed:
                raise NotFound("there is no such matter")
            if use not in self._libraries:
                self._libraries[use] = Library(self.folder, models=self._models, create=False)
            return self._libraries[use]

    def give_up(self, use: str) -> None:
        """The next user gets another connection, since a stuck worker holds this one."""
        with self._lock:
            self._libraries.pop(use, None)

    def close(self) -> None:
        """Once it has been removed. It waits for the work in hand."""
        with self._lock:
            libraries, self._libraries, self._playbooks = self._libraries, {}, {}
        for library in libraries.values():
            library.close()

    def forget(self, but: Container[str] = ()) -> None:
        self._playbooks = {}
        for use, library in self._libraries.copy().items():
            if use not in but:
                library.forget()

    def playbook_names(self) -> list[str]:
        own = (path.stem for path in (self.folder / "playbooks").glob("*.yaml") if re.fullmatch(NAME, path.stem))
        return sorted({*SHIPPED, *own})

    def playbook_path(self, name: str) -> Path:
        with suppress(OSError):  # A read-only library can still be read, and a write says why it fails.
            (self.folder / "playbooks").mkdir(mode=0o700, exist_ok=True)
        return self.folder / "playbooks" / f"{checked_name(name)}.yaml"

    def scorers_path(self, name: str, earlier: bool = False) -> Path:
        """The `earlier` scorers are those from before the last teaching. Removing a document clears out both kinds."""
        return self.playbook_path(name).with_suffix(".earlier.taught.npz" if earlier else ".taught.npz")

    def playbook_files(self, name: str = "[!.]*") -> list[tuple[str, int]]:
        """Their names and times of change."""
        files = []
        for path in sorted((self.folder / "playbooks").glob(f"{name}.*")):
            with suppress(FileNotFoundError):
                files.append((path.name, path.stat().st_mtime_ns))
        return files

    def playbook(self, name: str) -> Playbook:
        """The matter's own of that name, or else the shipped one."""
        return self._loaded(name)[0]

    def playbook_title(self, name: str) -> str:
        """One that cannot be read goes by its name, so that the others can still be listed."""
        try:
            return self._loaded(name)[1]
        except PinciteError:
            return name

    def _loaded(self, name: str) -> tuple[Playbook, str]:
        if name not in self.playbook_names():
            raise NotFound("there is no such playbook")
        own = self.playbook_path(name)
        state = self.playbook_files(name)
        kept = self._playbooks.get(name)
        if not kept or kept[0] != state:
            # Cells are stored under the playbook's name. An edit must keep it, and a copy must not share it.
            shipped = Playbook.load(SHIPPED_FOLDER / own.name) if name in SHIPPED else None
            loaded = shipped if shipped and not own.exists() else Playbook.load(own)
            kept = self._playbooks[name] = state, replace(loaded, name=shipped.name if shipped else name), loaded.name
        return kept[1:]

    def add_playbook(self, text: str, copy_of: str | None = None) -> str:
        """Returns its name, which is made from its title."""
        contents = yaml_file.parse(text, "the playbook")
        if not (title := contents.name):
            raise PinciteError("give the playbook a name")
        with self.editing:
            taken = self.playbook_names()
            if title.casefold() in {self.playbook_title(each).casefold() for each in taken}:
                raise Conflict(f'there is already a playbook named "{title}"')
            # Decisions bear a playbook's name, so a deleted one's is not given out again.
            with self.library().in_store() as store:
                name = _unused_name(title, {*taken, *store.wordings()})
            if contents.taught and copy_of and len(files := self.playbook(copy_of).files) > 1:
                with replacing(self.scorers_path(name)) as draft:
                    shutil.copyfile(files[1], draft)
                text = yaml_editing.with_taught(text, self.scorers_path(name).name)
            self.save_playbook(name, text)
        return name

    def save_playbook(self, name: str, text: str) -> None:
        path = self.playbook_path(name)
        taught = yaml_file.parse(text, name).taught
        if taught and (taught != f"{name}.taught.npz" or not path.with_name(taught).exists()):
            raise PinciteError('"taught:" can name only what this playbook was taught here; delete that line')
        with replacing(path) as draft:
            draft.write_text(text, "utf-8")
        with self.library().in_store(write=True) as store:
            ItemHistory.of(self.playbook(name), store).remember(store)

    def remove_playbook(self, name: str) -> None:
        if not (path := self.playbook_path(name)).exists():
            raise NotFound("this matter has no playbook of its own by that name")
        for each in (path, self.scorers_path(name), self.scorers_path(name, earlier=True)):
            each.unlink(missing_ok=True)

    def keep_scorers(self, name: str) -> None:
        """Before a teaching, so that it can be undone."""
        if (scorers := self.scorers_path(name)).exists():
            with replacing(self.scorers_path(name, earlier=True)) as draft:
                shutil.copyfile(scorers, draft)

    def undo_teaching(self, name: str) -> None:
        with self.editing:
            text = self.playbook(name).text
            scorers = self.scorers_path(name)
            earlier = self.scorers_path(name, True)
            if not scorers.exists():
                raise Conflict("this playbook has not been taught here")
            if earlier.exists():
                earlier.replace(scorers)
                return
            if yaml_file.parse(text, name).taught:
                self.save_playbook(name, yaml_editing.without_taught(text))
            scorers.unlink()


def _unused_name(title: str, taken: Container[str]) -> str:
    plain = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode().lower()
    stem = "-".join(re.findall(r"[a-z0-9]+", plain))[:50] or "playbook"
    return next(name for name in chain([stem], (f"{stem}-{number}" for number in count(2))) if name not in taken)
