"""A run's folder: the journal that lets it resume, and the record of what it ran on."""

import json
import os
import platform
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pincite.pipeline import Models, PinciteError
from pincite.pipeline.hub import revision
from pincite.pipeline.jobs.work import digest
from pincite.pipeline.models import Role
from pincite.pipeline.progress import duration
from pincite.readers.reading import Prompt, Reader


class Run:
    """Results are kept by a key of all that bears on them, so a changed run reuses just what still holds."""

    def __init__(self, folder: Path, models: Models, seed: int) -> None:
        self.folder, self.models, self.seed = folder, models, seed
        self._journal, self._kept = folder / "journal.jsonl", dict[str, Any]()
        try:
            folder.mkdir(parents=True, exist_ok=True)
            lines = self._journal.read_bytes().split(b"\n") if self._journal.exists() else []
        except OSError as error:
            raise PinciteError(f"{folder}: {error.strerror}") from None
        for line in lines:
            try:
                self._kept.update(json.loads(line))
            except (ValueError, TypeError):
                continue  # Torn by a kill.

    def key(self, *parts: object) -> str:
        """Of a result that only the reader bears on. Add `models.identity` to the parts for any other."""
        return digest(self._reader_identity, *parts)

    @cached_property
    def _reader_identity(self) -> object:
        models, settings = self.models, self.models.settings
        longest, name = models.reader.longest, models.name("reader")
        edited = max((file.stat().st_mtime for file in Path(name).glob("*")), default=0)
        return name, revision(name), edited, longest, settings.server, settings.server_seconds, version("pincite")

    def get(self, key: str) -> Any:
        return self._kept.get(key)

    def put(self, key: str, result: Any) -> None:
        self._kept[key] = result
        try:
            with self._journal.open("a", encoding="utf-8") as file:
                file.write("\n" + json.dumps({key: result}))
        except OSError as error:
            raise PinciteError(f"{self._journal}: {error.strerror}") from None

    def announce(self, left: int, total: int, what: str, seconds: float) -> None:
        kept = f" The other {total - left:,} are in {self._journal}." * (left < total)
        self.models.progress.note(f"{left:,} {what} to run, which should take about {duration(seconds)}.{kept}")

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


class Pace:
    """A reader's speed, from a short trial that also warms it up."""

    def __init__(self, reader: Reader) -> None:
        reader.read([Prompt("Pick one.", "Yes or no?", choices=("Yes", "No"))], 1)
        reader.cache_for(f"pace {time.time()}")
        prompt = Prompt("Name one of these.", "Mill, barn, gate, well. " * 40, choices=("Mill", "Gate"))
        started = time.perf_counter()
        reader.read([prompt], 1)
        self._each = (time.perf_counter() - started) / reader.count(prompt)
        # At about this length attention costs as much as the rest of a transformer.
        config = getattr(getattr(reader, "model", None), "config", None)
        self._doubling = 9 * config.get_text_config().hidden_size if config else 40_000

    def seconds(self, prompt_tokens: float, output_tokens: float = 0) -> float:
        return self._each * (prompt_tokens * (1 + prompt_tokens / self._doubling) + 8 * output_tokens)
