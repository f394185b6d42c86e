"""Small files that a user names: reading them within a limit, and writing them whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from pincite.pipeline.errors import PinciteError, UnreadableFile
from pincite.pipeline.formats.plain import decode

MOST_BYTES = 200 * 2**20


def read_bytes(path: Path, most: int = MOST_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(most + 1)
    except OSError as error:
        raise PinciteError(f"{path}: {error.strerror}") from None
    if len(data) > most:
        raise PinciteError(f"{path} is past the limit of {most // 2**20} MiB")
    return data


def read_text(path: Path, most: int = MOST_BYTES) -> str:
    try:
        return decode(read_bytes(path, most))
    except UnreadableFile as error:
        raise PinciteError(f"{path}: {error}") from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write, which then takes the place of `path`. A kill or a failure leaves the old one."""
    target = path.resolve()
    draft = target.with_name(f".{uuid4().hex}.part")
    try:
        draft.touch()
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
