"""JSON lines that a job adds to as it goes. Each has a checksum, so that it can be told later that none was edited."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pincite.pipeline.errors import PinciteError
from pincite.pipeline.files import Outputs

_OPENING = b'{"id": '
_UNCHECKED = ("checksum", "seconds", "usage")  # Without the timings, equal answers have equal checksums.


def as_line(row: Mapping[str, object], outputs: Outputs) -> bytes:
    """The row's first key is `id`."""
    return _encoded({**row, "checksum": _checksum(row, outputs.job)}) + b"\n"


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
            if row := _intact(line, outputs.job):
                yield row, line.rstrip() + b"\n"
            elif not _is_torn(line):
                outputs.require_replace(path)


def _intact(line: bytes, job: str) -> dict[str, Any] | None:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return row if isinstance(row, dict) and row.get("checksum") == _checksum(row, job) else None


def _checksum(row: Mapping[str, object], job: str) -> str:
    checked = {key: value for key, value in row.items() if key not in _UNCHECKED}
    return hashlib.sha256(job.encode() + _encoded(checked)).hexdigest()[:16]


def _encoded(row: Mapping[str, object]) -> bytes:
    return json.dumps(row, ensure_ascii=False).encode(errors="replace")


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
