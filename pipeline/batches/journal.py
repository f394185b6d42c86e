"""A batch's output file, which is also the record of what it has finished."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from pincite.pipeline.core.digests import digest
from pincite.pipeline.errors import PinciteError
from pincite.pipeline.files import Outputs, make_private_file, replacing
from pincite.pipeline.files.row_log import as_line, read_log

_DESCRIPTOR = re.compile(r"/dev/(?:stdout|stderr|fd/)|/proc/")


@dataclass(frozen=True)
class Asked:
    """One row of the question file. `digest` is of what it asks and of which documents, whatever its id."""

    id: str | int | None
    question: str
    digest: str
    fingerprint: str


class Journal:
    """Rows are appended as they are finished, and put in order at the end. Each carries its `fingerprint`.

    An error never overwrites an answer: an outdated answer stays until its question is answered again.
    A pipe or a device cannot be read back or reordered, so there the rows must come in order.
    """

    def __init__(self, path: Path, questions: Path, outputs: Outputs, retrieve_only: bool) -> None:
        self.path, self._outputs = path, outputs
        self._source_digest = digest(os.path.relpath(questions.resolve(), path.resolve().parent))[:8]
        self.is_stream = not path.is_dir() and (
            (path.exists() and not path.is_file()) or bool(_DESCRIPTOR.match(str(path.absolute())))
        )
        self.statuses: dict[int, str] = {}  # By the row's position.
        self.held_back: list[str] = []  # The reasons of the errors in whose place an earlier answer stayed.
        self._found = [] if self.is_stream else [e for e in read_log(path, outputs) if e[0].get("status") != "error"]
        if retrieve_only and any("status" in row for row, _ in self._found):
            outputs.require_replace(path, "holds answers, and a ranking would take their place")
        self._lines: dict[int, bytes] = {}
        self._outdated: dict[object, bytes] = {}  # By id.
        self._asked: Sequence[Asked] = ()
        self._begun = self.is_stream
        self._file: BinaryIO

    @property
    def left_over(self) -> int:
        """Earlier answers to questions that are no longer asked. They go once a run ends without an error."""
        return len(self._outdated)

    @contextmanager
    def open(self, asked: Sequence[Asked]) -> Iterator[None]:
        """The file stays as it is until the first row is ready."""
        self._refuse_loss(asked)
        self._recover(asked)
        try:
            make_private_file(self.path)
            self._file = self.path.open("ab")
            try:
                yield
            finally:
                self._file.close()
        except OSError as error:
            raise PinciteError(f"{self.path}: {error.strerror}") from None
        if "error" not in self.statuses.values():
            self._outdated.clear()
        if not self.is_stream:
            self._rewrite()

    def write(self, position: int, result: dict[str, Any]) -> None:
        if not self._begun:
            self._file.close()
            self._rewrite()
            self._file, self._begun = self.path.open("ab"), True
        self.statuses[position] = _status(result)
        earlier = self._outdated.pop(result["id"], None)
        if earlier and _status(result) == "error":
            self._lines[position] = earlier
            self.held_back.append(result["reason"])
            return
        asked = self._asked[position]
        origin = {"fingerprint": asked.fingerprint, "asked": f"{asked.digest[:16]} {self._source_digest}"}
        self._lines[position] = as_line(result | origin, self._outputs)
        self._file.write(self._lines[position])
        self._file.flush()
        if not self.is_stream:
            os.fsync(self._file.fileno())

    def _refuse_loss(self, asked: Sequence[Asked]) -> None:
        """An answer may give way only to the answer to its own question, which may have been edited or renumbered.

        Two lists are often both numbered from 1. So an id counts only within one list: the same file, or one that
        still asks at least half of the earlier questions.
        """
        digests, questions = {each.digest[:16] for each in asked}, {each.question for each in asked}
        fingerprints, ids = {each.fingerprint for each in asked}, {each.id for each in asked}

        def is_still_asked(row: dict[str, Any]) -> bool:
            if "asked" in row:
                return row["asked"].split()[0] in digests
            return row["fingerprint"] in fingerprints or row.get("question") in questions  # From before 0.5.0.

        changed = [row for row, _ in self._found if not is_still_asked(row)]
        is_same_list = 2 * len(changed) <= len(self._found)
        lost = [
            row
            for row in changed
            if row["id"] not in ids or not (is_same_list or row.get("asked", "").endswith(self._source_digest))
        ]
        if lost:
            which = f"{len(lost):,}, the first with the id {lost[0]['id']}"
            self._outputs.require_replace(self.path, f"holds answers to questions that this run does not ask ({which})")

    def _recover(self, asked: Sequence[Asked]) -> None:
        """A torn line, an outdated row and an error are all asked again."""
        self._asked = asked
        positions = {each.fingerprint: position for position, each in enumerate(asked)}
        current = {row["id"] for row, _ in self._found if row["fingerprint"] in positions}
        for row, line in self._found:
            if (position := positions.get(row["fingerprint"])) is not None:
                self._lines[position], self.statuses[position] = line, _status(row)
            elif row["id"] not in current:
                self._outdated[row["id"]] = line
        self._found = []

    def _rewrite(self) -> None:
        read_log(self.path, self._outputs)  # Someone may have edited it meanwhile.
        with replacing(self.path) as draft, draft.open("wb") as file:
            file.writelines(line for _, line in sorted(self._lines.items()))
            file.writelines(self._outdated.values())


def _status(row: dict[str, Any]) -> str:
    return str(row.get("status", "retrieved"))
