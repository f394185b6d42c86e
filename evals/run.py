"""A run's folder: the journal that lets it resume, and the record of what it ran on."""

import os
import platform
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pincite.pipeline import Models, PinciteError, ServerError
from pincite.pipeline.core.digests import digest
from pincite.pipeline.files import Outputs, make_private_folder, replacing
from pincite.pipeline.files.row_log import as_line, read_log
from pincite.pipeline.models import Role
from pincite.pipeline.models.hub import revision
from pincite.readers.connection import ServerFailed

JOURNAL, REPORTS = "journal.jsonl", ("report.json", "report.html")


@contextmanager
def server_errors() -> Iterator[None]:
    """An eval calls the reader in many places. Wherever its server fails, that is one clear line."""
    try:
        yield
    except ServerFailed as failure:
        raise ServerError(f"the model server failed: {failure}") from None


class Run:
    """Results are kept by a key of all that bears on them, so a changed run reuses just what still holds."""

    def __init__(self, folder: Path, models: Models, seed: int, outputs: Outputs, files: Sequence[str] = ()) -> None:
        """`files` are those that it will write beside the journal and the report."""
        self.folder = folder
        self.models = models
        self.seed = seed
        self.outputs = outputs
        self._journal = folder / JOURNAL
        for name in (*REPORTS, *files):
            outputs.check(folder / name)
        rows = read_log(self._journal, outputs)
        self._kept = {row["id"]: row["result"] for row, _ in rows}
        try:
            make_private_folder(folder)
        except OSError as error:
            raise PinciteError(f"{folder}: {error.strerror}") from None
        with replacing(self._journal) as draft:  # Without any line that a kill tore.
            draft.write_bytes(b"".join(line for _, line in rows))

    def key(self, *parts: object) -> str:
        """Of a result that only the reader bears on. Add `models.identity` to the parts for any other."""
        return digest(self._reader_identity, *parts)

    @cached_property
    def _reader_identity(self) -> object:
        models, settings = self.models, self.models.settings
        longest, name = models.reader.longest, models.name("reader")
        edited = max((file.stat().st_mtime for file in Path(name).glob("*")), default=0)
        how = settings.server, settings.server_seconds, settings.cache_type
        return name, revision(name), edited, longest, how, version("pincite")

    def get(self, key: str) -> Any:
        return self._kept.get(key)

    def put(self, key: str, result: Any) -> None:
        self._kept[key] = result
        try:
            with self._journal.open("ab") as file:
                file.write(as_line({"id": key, "result": result}, self.outputs))
        except OSError as error:
            raise PinciteError(f"{self._journal}: {error.strerror}") from None

    def announce(self, left: int, total: int, what: str) -> None:
        kept = f" The other {total - left:,} are in {self._journal}." if left < total else ""
        self.models.progress.note(f"{left:,} {what} to run.{kept}")

    def provenance(self, roles: Sequence[Role]) -> dict[str, Any]:
        from pincite.readers.hardware import best_dtype

        models = self.models
        return {
            "finished": datetime.now(UTC).isoformat(timespec="seconds"),
            "seed": self.seed,
            "models": {role: {"name": models.name(role), "revision": models.revision(role)} for role in roles},
            "settings": models.settings.model_dump(mode="json") | {"prompt_budget": models.prompt_budget},
            "versions": {name: version(name) for name in ("pincite", "torch", "transformers")},
            "machine": f"{platform.machine()}, {os.cpu_count()} cores, {models.device}, {best_dtype(models.device)}",
        }
