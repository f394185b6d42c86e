"""A matter is a library of its own, with its own playbooks, so nothing can be found across matters."""

import re
import threading
from collections.abc import Container
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pincite.pipeline import Library, Models, PinciteError, Playbook
from pincite.pipeline.files import replacing
from pincite.pipeline.playbooks import yaml_file
from pincite.pipeline.playbooks.playbook import SHIPPED, SHIPPED_FOLDER
from pincite.pipeline.review.wordings import Wordings

DEFAULT = "default"
NAME = r"^[a-z0-9][a-z0-9_-]{0,62}$"  # Of matters and playbooks, which become file names.


class Missing(PinciteError):
    """No such matter, playbook or job."""


class Taken(PinciteError):
    """Doing it would replace something."""


def checked_name(name: str) -> str:
    if not re.fullmatch(NAME, name):
        raise PinciteError("a name has up to 63 small letters, digits, hyphens and underscores")
    return name


def matter_folder(root: Path, name: str) -> Path:
    return root if name == DEFAULT else root / "matters" / checked_name(name)


class Matter:
    def __init__(self, name: str, identity: str, folder: Path, models: Models) -> None:
        self.name, self.identity, self.folder, self._models = name, identity, folder, models
        self.removed = False
        self.indexing: dict[str, tuple[int, int]] = {}  # By document: passages done, and in all.
        self._libraries, self._lock = {"quick": Library(folder, models=models)}, threading.Lock()
        self._playbooks: dict[str, tuple[object, Playbook]] = {}
        self.forget()  # A kill may have come between a deletion and the emptying of the log.

    def library(self, use: str = "quick") -> Library:
        """A connection for each use, since those who share one take turns."""
        with self._lock:
            if self.removed:
                raise Missing("there is no such matter")
            if use not in self._libraries:
                self._libraries[use] = Library(self.folder, models=self._models, create=False)
            return self._libraries[use]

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
            (self.folder / "playbooks").mkdir(exist_ok=True)
        return self.folder / "playbooks" / f"{checked_name(name)}.yaml"

    def playbook(self, name: str) -> Playbook:
        """The matter's own of that name, or else the shipped one."""
        if name not in self.playbook_names():
            raise Missing("there is no such playbook")
        own = self.playbook_path(name)
        state = [(path.name, path.stat().st_mtime_ns) for path in sorted(own.parent.glob(f"{name}.*"))]
        kept = self._playbooks.get(name)
        if not kept or kept[0] != state:
            # Cells are stored under the playbook's name. An edit must keep it, and a copy must not share it.
            shipped = Playbook.load(SHIPPED_FOLDER / own.name) if name in SHIPPED else None
            loaded = shipped if shipped and not own.exists() else Playbook.load(own)
            loaded = replace(loaded, name=shipped.name if shipped else name)
            kept = self._playbooks[name] = state, loaded
        return kept[1]

    def save_playbook(self, name: str, text: str) -> None:
        path, taught = self.playbook_path(name), yaml_file.parse(text, name).taught
        if taught and (taught != f"{name}.taught.npz" or not path.with_name(taught).exists()):
            raise PinciteError('"taught:" can name only what this playbook was taught here; delete that line')
        with replacing(path) as draft:
            draft.write_text(text, "utf-8")
        with self.library().in_store(write=True) as store:
            Wordings.of(self.playbook(name), store).remember(store)

    def remove_playbook(self, name: str) -> None:
        if not (path := self.playbook_path(name)).exists():
            raise Missing("this matter has no playbook of its own by that name")
        path.unlink()
        path.with_suffix(".taught.npz").unlink(missing_ok=True)
