"""A batch's output file, which is also the record of what it has finished."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from pincite.pipeline.errors import PinciteError
from pincite.pipeline.files import replacing

_DESCRIPTOR = re.compile(r"/dev/(?:stdout|stderr|fd/)|/proc/")


class Journal:
    """Rows are appended as they are finished, and put in order at the end. Each carries its `fingerprint`.

    A pipe or a device cannot be read back or reordered, so there the rows must come in order.
    """

    def __init__(self, path: Path, fingerprints: Sequence[str]) -> None:
        self._path, self._fingerprints = path, fingerprints
        self.is_stream = (path.exists() and not path.is_file()) or bool(_DESCRIPTOR.match(str(path.absolute())))
        self.statuses: dict[int, str] = {}  # By the row's position.
        self._lines: dict[int, bytes] = {}
        self._begun = self.is_stream
        self._file: BinaryIO

    @contextmanager
    def open(self) -> Iterator[None]:
        """The file stays as it is until the first row is ready, so a run that cannot start costs no earlier answers."""
        try:
            if not self.is_stream:
                self._recover()
            self._file = self._path.open("ab")
            try:
                yield
            finally:
                self._file.close()
        except OSError as error:
            raise PinciteError(f"{self._path}: {error.strerror}") from None
        if not self.is_stream:
            self._rewrite()

    def write(self, position: int, result: dict[str, object]) -> None:
        if not self._begun:
            self._file.close()
            self._rewrite()
            self._file, self._begun = self._path.open("ab"), True
        row = result | {"fingerprint": self._fingerprints[position]}
        self._keep(position, row, json.dumps(row, ensure_ascii=False).encode(errors="replace") + b"\n")
        self._file.write(self._lines[position])
        self._file.flush()
        if not self.is_stream:
            os.fsync(self._file.fileno())

    def _recover(self) -> None:
        """A torn line, a stale row and an error are all asked again."""
        if not self._path.exists():
            return
        positions = {fingerprint: position for position, fingerprint in enumerate(self._fingerprints)}
        with self._path.open("rb") as file:
            for line in file:
                try:
                    row = json.loads(line)
                    if row.get("status") != "error":
                        self._keep(positions[row["fingerprint"]], row, line.rstrip() + b"\n")
                except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
                    continue

    def _keep(self, position: int, row: dict[str, object], line: bytes) -> None:
        self._lines[position], self.statuses[position] = line, str(row.get("status", "retrieved"))

    def _rewrite(self) -> None:
        with replacing(self._path) as draft, draft.open("wb") as file:
            file.writelines(line for _, line in sorted(self._lines.items()))
