"""The files to add to a library, with those inside them: an archive's entries and an e-mail's attachments."""

import hashlib
import io
import stat
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from pincite.pipeline.documents.formats import FORMATS, Format, can_be_added, format_for, read_file
from pincite.pipeline.documents.formats.extraction import DEEPEST, MAX_BYTES, MAX_FILES, ReadOptions, plain_name
from pincite.pipeline.errors import UnreadableFile

MAX_UNPACKED_BYTES = 4 * 2**30
_CLUTTER = ("__macosx", "thumbs.db", "desktop.ini")
_DAMAGED = zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError, OSError
_LOCKED, _UTF_8 = 0x1, 0x800  # An entry's flags.


@dataclass(frozen=True)
class InputFile:
    """`file` is what the user gave, and `inside` the names that lead from there to `content`."""

    name: str
    file: Path | str
    content: Path | bytes | UnreadableFile
    inside: str = ""

    @property
    def path(self) -> str:
        return f"{self.file}{self.inside}"

    @property
    def place(self) -> str | None:
        """Its whole path, as if archives were folders. An upload has none."""
        return f"{self.file.resolve()}{self.inside}" if isinstance(self.file, Path) else None

    def read(self) -> tuple[Format, bytes, str]:
        """With its SHA-256."""
        if isinstance(content := self.content, UnreadableFile):
            raise content
        kind, data = read_file(content) if isinstance(content, Path) else (format_for(self.name, len(content)), content)
        return kind, data, hashlib.sha256(data).hexdigest()


@dataclass
class _Allowance:
    """What is left for one file of the user's, however deep its archives go."""

    files: int
    size: int

    def spend(self, files: int, size: int) -> None:
        if files > self.files:
            raise UnreadableFile(f"it holds more files than the limit of {MAX_FILES:,}")
        if size > self.size:
            raise UnreadableFile(f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES // 2**30} GiB")
        self.files, self.size = self.files - files, self.size - size


def input_files(name: str, file: Path | bytes, password: str | None) -> Iterator[InputFile]:
    """One at a time, so that an archive is never in memory whole. Nothing is written to disk."""
    incoming = InputFile(name, file if isinstance(file, Path) else name, file)
    return _opened(incoming, password, _Allowance(MAX_FILES, MAX_UNPACKED_BYTES), 0)


def is_hidden(parts: tuple[str, ...]) -> bool:
    """With Word's lock files, and what file managers leave behind."""
    return any(part.startswith((".", "~$")) or part.lower() in _CLUTTER for part in parts)


def _opened(incoming: InputFile, password: str | None, allowance: _Allowance, depth: int) -> Iterator[InputFile]:
    is_archive = incoming.name.lower().endswith(".zip")
    if isinstance(incoming.content, UnreadableFile) or not (
        is_archive or incoming.name.lower().endswith(FORMATS["mail"].suffixes)
    ):
        yield incoming
        return
    taken: set[str] = set()
    try:
        if depth >= DEEPEST:
            raise UnreadableFile(f"archives and e-mails are opened {DEEPEST} deep, and it lies deeper")
        members = _entries(incoming.content, password, allowance) if is_archive else _attachments(incoming, allowance)
        if not is_archive:
            yield incoming
        for given, content in members:
            name = _unlike(given, taken)
            inner = InputFile(f"{incoming.name}/{name}", incoming.file, content, f"{incoming.inside}/{name}")
            yield from _opened(inner, password, allowance, depth + 1)
        if is_archive and not taken:
            raise UnreadableFile("it holds no files")
    except UnreadableFile as error:
        yield InputFile(incoming.name, incoming.file, error, incoming.inside)


def _attachments(incoming: InputFile, allowance: _Allowance) -> Iterator[tuple[str, bytes | UnreadableFile]]:
    """An unsupported attachment is no error: the e-mail's notes name it, and the e-mail is partly unread."""
    kind, data, _ = incoming.read()
    files = [file for file in kind.read(data, ReadOptions()).attachments if can_be_added(file[0])]
    allowance.spend(len(files), sum(len(content) for _, content in files))
    return iter(files)


def _entries(
    file: Path | bytes, password: str | None, allowance: _Allowance
) -> Iterator[tuple[str, bytes | UnreadableFile]]:
    try:
        archive = zipfile.ZipFile(file if isinstance(file, Path) else io.BytesIO(file))
    except _DAMAGED as error:
        raise UnreadableFile(
            (getattr(error, "strerror", None) or "").lower() or "damaged, or not a ZIP archive"
        ) from None
    with archive:
        files = [each for each in archive.infolist() if not each.filename.endswith(("/", "\\"))]
        allowance.spend(len(files), sum(entry.file_size for entry in files))
        for name, entry in sorted(((_name_of(entry), entry) for entry in files), key=lambda each: each[0]):
            if not is_hidden(PurePosixPath(name).parts):
                yield name, _unpacked(archive, entry, password)


def _name_of(entry: zipfile.ZipInfo) -> str:
    if not entry.flag_bits & _UTF_8:
        with suppress(UnicodeError):  # macOS writes UTF-8 without saying so.
            return plain_name(entry.filename.encode("cp437").decode())
    return plain_name(entry.filename)


def _unpacked(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, password: str | None) -> bytes | UnreadableFile:
    if stat.S_ISLNK(entry.external_attr >> 16):
        return UnreadableFile("it is a link, which is not followed")
    if entry.file_size > MAX_BYTES:
        return UnreadableFile(f"{entry.file_size / 2**20:,.0f} MiB; the limit is {MAX_BYTES // 2**20} MiB")
    # The other methods unpack all that they are given before the stated size is checked.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return UnreadableFile(
            "it is packed or locked in a way that is not read; unpack the archive, and add the folder"
        )
    if entry.flag_bits & _LOCKED and not password:
        return UnreadableFile("locked with a password; give it with --password")
    try:
        with archive.open(entry, pwd=password.encode() if password else None) as packed:
            data = packed.read(entry.file_size)
            packed.read(1)  # Reaching the end checks the checksum.
            return data
    except (RuntimeError, *_DAMAGED):
        locked = entry.flag_bits & _LOCKED
        return UnreadableFile("locked, and the password given does not open it" if locked else "damaged in the archive")


def _unlike(name: str, taken: set[str]) -> str:
    """Number a repeated name, as "lease (2).pdf". An archive or an e-mail may hold two files of one name."""
    path, unique, count = PurePosixPath(name), name, 1
    while unique in taken:
        count += 1
        unique = str(path.with_stem(f"{path.stem} ({count})"))
    taken.add(unique)
    return unique
