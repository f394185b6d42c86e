"""Adding an uploaded file, and telling what became of it and of each file inside it."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from pincite.pipeline import Library, Progress, UnreadableFile
from pincite.pipeline.storage.indexer import NAME_TAKEN, Added, Outcome, as_one
from pincite.readers.callers import Interrupted
from pincite.service.matters.matter import Indexing, Matter
from pincite.service.matters.queues import Cancelled, is_stopping

_LONGEST_NAME = 255
_LONGEST_FOLDER = 1_000


@dataclass(frozen=True)
class FileReport:
    """A file that `failed` has its cause in `notes`, and `needs` the field that would let it in, if one would.

    One that is `gone` was in an earlier archive of the same name. Its document stays.
    """

    name: str
    outcome: Outcome
    notes: tuple[str, ...]
    needs: Literal["replace", "password"] | None = None


@dataclass(frozen=True)
class Uploaded:
    """`files` has the file itself, or those in an archive, and an e-mail's attachments. `notes` cover them all."""

    name: str
    outcome: Outcome
    notes: tuple[str, ...]
    files: tuple[FileReport, ...]
    cancelled: bool


class RefusedUpload(UnreadableFile):
    def __init__(self, message: str, files: Sequence[FileReport]) -> None:
        super().__init__(message)
        self.files = files


class NameTaken(RefusedUpload):
    """A document of that name has other content."""


class Upload(Progress):
    """It shows its progress in the matter, and can be stopped until its last file is stored."""

    def __init__(self, matter: Matter, file_name: str, folder: str) -> None:
        self._matter, self._files = matter, 0
        self.name = _plain_name(file_name, folder)

    def advance(self, task: str, done: int, total: int) -> None:
        if task.startswith(f"Indexing {self.name}"):
            if is_stopping():
                raise Interrupted
            self._matter.indexing[self.name] = Indexing(self.name, self._files, done, total)

    def add(
        self, library: Library, data: bytes, overwrite: bool, password: str | None, tags: Sequence[str]
    ) -> Uploaded:
        added = list[Added]()
        self._matter.indexing[self.name] = Indexing(self.name)
        try:
            with suppress(Interrupted):
                for each in library.adding_bytes(self.name, data, replace=overwrite, password=password, tags=tags):
                    added.append(each)
                    self._files += 1
                    self._matter.indexing[self.name] = Indexing(self.name, self._files)
                    if is_stopping():
                        break
        finally:
            del self._matter.indexing[self.name]
        if not added:
            raise Cancelled
        is_whole = not is_stopping()
        files = (*map(_report, added), *(self._gone(library, added) if is_whole else ()))
        _refuse_unless_stored(self.name, files)
        whole = as_one(self.name, added)
        return Uploaded(whole.name, whole.outcome, whole.notes, files, cancelled=not is_whole)

    def _gone(self, library: Library, added: Sequence[Added]) -> list[FileReport]:
        """What lies in an archive that could not be opened may still be in it."""
        seen = {each.name for each in added}
        unopened = tuple(f"{each.name}/" for each in added if each.outcome == "failed")
        inside = (record.name for record in library.list() if record.name.startswith(f"{self.name}/"))
        return [FileReport(name, "gone", ()) for name in inside if name not in seen and not name.startswith(unopened)]


def _report(added: Added) -> FileReport:
    if added.outcome != "failed":
        return FileReport(added.name, added.outcome, added.notes)
    cause = added.notes[0]
    if cause.startswith(NAME_TAKEN.format(added.name)):
        return FileReport(added.name, "failed", ("a different file of this name is in the matter",), "replace")
    if cause.startswith("locked") and ("--password" in cause or "password given" in cause):
        return FileReport(added.name, "failed", (cause.removesuffix("; give it with --password"),), "password")
    return FileReport(added.name, "failed", added.notes)


def _refuse_unless_stored(name: str, files: Sequence[FileReport]) -> None:
    """A success for a newer archive whose changed files were left out would hide that answers use the old text."""
    if taken := [each.name for each in files if each.needs == "replace"]:
        if taken == [name] and len(files) == 1:
            raise NameTaken(f"{NAME_TAKEN.format(name)}; rename this one, or replace that one", files)
        differ = f"{name}: {len(taken):,} of its files differ from the documents of the same names, which stay"
        raise NameTaken(f"{differ} unless you replace them; its new files were added", files)
    if all(each.outcome in ("failed", "gone") for each in files):
        advice = "; give it as password" if files[0].needs else ""
        raise RefusedUpload(f"{files[0].name}: {files[0].notes[0]}{advice}", files)


def _plain_name(file_name: str, folder: str) -> str:
    """It is only ever a name in the library. Invisible characters would mislead a reader."""
    if not 0 < len(name := _visible(re.split(r"[/\\]", file_name)[-1])) <= _LONGEST_NAME:
        raise UnreadableFile(f"a file's name has from 1 to {_LONGEST_NAME} characters")
    if len(folder) > _LONGEST_FOLDER:
        raise UnreadableFile(f"a folder's name has up to {_LONGEST_FOLDER:,} characters")
    return "/".join([*(part for part in map(_visible, re.split(r"[/\\]", folder)) if part.strip(".")), name])


def _visible(text: str) -> str:
    kept = (each for each in unicodedata.normalize("NFC", text) if each.isprintable() or each.isspace())
    return " ".join("".join(kept).split())
