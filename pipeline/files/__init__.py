"""Files that a user names: reading them within a limit, writing them whole, and what may be overwritten."""

import hashlib
import os
import re
import shutil
import socket
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

import psutil
from platformdirs import user_state_path

from pincite.pipeline.documents.formats.plain import decode
from pincite.pipeline.errors import PinciteError, UnreadableFile

MAX_BYTES = 200 * 2**20
LIBRARY_FILE = "library.sqlite3"
SERVICE_FILE = "service.sqlite3"
MATTER_FILE = "matter.id"
KEY_FILE = "admin.key"
OWN_FILES = (LIBRARY_FILE, SERVICE_FILE, MATTER_FILE, KEY_FILE)  # As prefixes, for SQLite's -wal and -shm.
PLAYBOOKS = "playbooks"  # The folder of a library's own.
_HOST = hashlib.sha256(socket.gethostname().encode()).hexdigest()[:8]
_DRAFT = re.compile(r"\.[0-9a-f]{32}(?:-(?P<host>[0-9a-f]{8})-(?P<process>[0-9]{1,9}))?\.part")
_A_DAY = 86_400  # Seconds.


def read_bytes(path: Path, most: int = MAX_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(most + 1)
    except OSError as error:
        raise PinciteError(f"{path}: {error.strerror}") from None
    if len(data) > most:
        raise PinciteError(f"{path} is past the limit of {most // 2**20} MiB")
    return data


def read_text(path: Path, most: int = MAX_BYTES) -> str:
    try:
        return decode(read_bytes(path, most))
    except UnreadableFile as error:
        raise PinciteError(f"{path}: {error}") from None


def make_private_folder(path: Path) -> None:
    """It and any missing parents are for their owner only. A folder that exists keeps its permissions."""
    for missing in [each for each in (*reversed(path.parents), path) if not each.is_dir()]:
        missing.mkdir(mode=0o700, exist_ok=True)


def make_private_file(path: Path) -> None:
    """An empty file that only its owner can read. One that exists is left as it is."""
    with suppress(FileExistsError):
        path.touch(mode=0o600, exist_ok=False)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write, which then takes the place of `path`. A kill or a failure leaves the old one."""
    target = path.resolve()
    draft = target.with_name(f".{uuid4().hex}-{_HOST}-{os.getpid()}.part")
    try:
        _remove_abandoned_drafts(target.parent)
        make_private_file(draft)
        if target.exists():
            shutil.copymode(target, draft)
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise PinciteError(f"{path}: {error.strerror}") from None
    finally:
        if draft.exists():
            draft.unlink()


def _remove_abandoned_drafts(folder: Path) -> None:
    """Those whose process was killed. Of another machine's, only the age can tell."""
    for draft in folder.glob(".*.part"):
        with suppress(OSError):
            if name := _DRAFT.fullmatch(draft.name):
                was_killed = name["host"] == _HOST and not psutil.pid_exists(int(name["process"]))
                if was_killed or time.time() - draft.stat().st_mtime > _A_DAY:
                    draft.unlink()


class Outputs:
    """The one rule for what a job may replace: only what the same kind of job wrote, and nobody has changed since.

    `replace` lifts that. The job's inputs and a library's own files are never replaced.
    """

    def __init__(self, job: str, inputs: Iterable[Path] = (), replace: bool = False) -> None:
        self.job, self.replace = job, replace
        self._inputs: set[tuple[int, int]] = set()
        self.protect(inputs)

    def protect(self, inputs: Iterable[Path]) -> None:
        self._inputs.update(filter(None, map(_identity, inputs)))

    def check(self, path: Path) -> None:
        """Call it before any work. It is checked again as the file is written."""
        self.check_place(path)
        try:
            if path.exists() and path.stat().st_size and not self.wrote(path):
                self.require_replace(path)
        except OSError as error:
            raise PinciteError(f"{path}: {error.strerror}") from None

    def wrote(self, path: Path) -> bool:
        return self._receipt(path) in _receipts(path)

    def check_place(self, path: Path) -> None:
        """What not even `replace` allows."""
        try:
            if self._belongs_to_a_library(path.resolve()):
                raise PinciteError(f"{path} is one of a library's own files; name another")
            if _identity(path) in self._inputs:
                raise PinciteError(f"{path} is an input of this job; name another file")
            if path.exists() and not path.is_file():
                raise PinciteError(f"{path} is not a plain file; name another")
        except (OSError, RuntimeError) as error:  # The second is a loop of links.
            raise PinciteError(f"{path}: {getattr(error, 'strerror', error)}") from None

    def require_replace(self, path: Path, why: str = "") -> None:
        if not self.replace:
            why = why or f"was not written by `pincite {self.job}`, or has been changed since"
            raise PinciteError(f"{path} {why}; name another, or give --replace")

    @contextmanager
    def writing(self, path: Path) -> Iterator[Path]:
        """As `replacing`, under the rule."""
        with replacing(path) as draft:
            yield draft
            self.check(path)
            self.record(path, draft)

    def record(self, path: Path, draft: Path) -> None:
        """Note that the job writes the draft there. The receipt before it stays, in case of a kill in between."""
        present = self._receipt(path) if path.exists() else None
        receipts = [*(each for each in set(_receipts(path)) if each == present), self._receipt(draft)]
        with suppress(OSError, PinciteError):  # Without a receipt, the next run only has to be told to replace it.
            make_private_folder((place := _receipts_file(path)).parent)
            with replacing(place) as file:
                file.write_text("\n".join(receipts))

    def _receipt(self, path: Path) -> str:
        with path.open("rb") as file:
            return f"{self.job} {hashlib.file_digest(file, 'sha256').hexdigest()}"

    def _belongs_to_a_library(self, path: Path) -> bool:
        if path.parent.name == PLAYBOOKS and path.suffix in (".yaml", ".npz"):
            return self.job != "teach" and (path.parent.parent / LIBRARY_FILE).exists()
        return path.name.casefold().startswith(OWN_FILES)


def _identity(path: Path) -> tuple[int, int] | None:
    """The same for every name and link of one file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _receipts_file(path: Path) -> Path:
    """In the user's own folder, by a hash: nothing lies beside the output, and no client's name lies there."""
    return user_state_path("pincite") / "written" / hashlib.sha256(bytes(path.resolve())).hexdigest()


def _receipts(path: Path) -> list[str]:
    try:
        return _receipts_file(path).read_text(errors="replace").splitlines()
    except OSError:
        return []
