"""JSON lines that a job adds to as it goes. Each has a checksum, so that it can be told later that none was edited."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pincite.pipeline.errors import PinciteError
from pincite.pipeline.files import Outputs

_OPENING, _CHECKSUM = b'{"id": ', b', "checksum": "'


def as_line(row: Mapping[str, object], outputs: Outputs) -> bytes:
    """The row's first key is `id`."""
    return _with_checksum(json.dumps(row, ensure_ascii=False).encode(errors="replace")[:-1], outputs.job)


def read_log(path: Path, outputs: Outputs) -> list[tuple[dict[str, Any], bytes]]:
    """The job's own rows, each with its line. A file that holds anything else is refused."""
    outputs.check_place(path)
    try:
        return list(_rows(path, outputs)) if path.exists() else []
    except OSError as error:
        raise PinciteError(f"{path}: {error.strerror}") from None


def _rows(path: Path, outputs: Outputs) -> Iterator[tuple[dict[str, Any], bytes]]:
    with path.open("rb") as file:
        for line in filter(bytes.strip, file):
            whole = _with_checksum(line.rpartition(_CHECKSUM)[0], outputs.job)
            if line.rstrip() == whole.rstrip():
                yield json.loads(whole), whole
            elif not _is_torn(line):
                outputs.require_replace(path)


def _with_checksum(fields: bytes, job: str) -> bytes:
    return fields + _CHECKSUM + hashlib.sha256(job.encode() + fields).hexdigest()[:16].encode() + b'"}\n'


def _is_torn(line: bytes) -> bool:
    """A kill leaves the start of a row at the end of the file, and a power cut may leave zeros after it."""
    line = line.rstrip(b"\0")
    if line.endswith(b"\n") or not _OPENING.startswith(line[: len(_OPENING)]):
        return False
    try:
        json.JSONDecoder().raw_decode(line.decode(errors="replace"))
    except (ValueError, RecursionError):
        return True
    return False
