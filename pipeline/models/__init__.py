"""The models that the settings name, each loaded when it is first needed.

torch and transformers are imported only then, since that takes seconds.
"""

import gc
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args
from uuid import uuid4

from pincite.pipeline.core.progress import Progress
from pincite.pipeline.errors import ModelUnavailable
from pincite.pipeline.models.cutoffs import Cutoffs, cutoffs_of, is_small
from pincite.pipeline.models.lengths import saved_length
from pincite.pipeline.settings import MIN_BUDGET, PROFILES, READER_AS_CHECKER, Profile, Settings
from pincite.readers.checker import Checker, ReaderJudge
from pincite.readers.reading import OnProgress, Reader, Thinking
from pincite.readers.window import Window
from pincite.retrievers.faiss_builds import installed_builds, mending_command
from pincite.retrievers.terms import is_latin, is_readable

if TYPE_CHECKING:
    import torch

    from pincite.readers.plan import Plan
    from pincite.readers.servers import ServedReader
    from pincite.retrievers.embedder import Embedder
    from pincite.retrievers.reranker import Reranker

Role = Literal["reader", "embedder", "reranker", "checker"]
_SERVER_MARGIN = 64  # Tokens, for the JSON around a reply.
_LEAST_FOR_A_CAPABLE_READER = 2_000  # Tokens: its instructions and a few clauses.
_MIN_CACHE_BYTES = 4 * 2**30


class Models:
    """Libraries can share one, so that the weights are loaded once."""

    def __init__(self, settings: Settings, progress: Progress | None = None) -> None:
        self.settings = settings
        self.progress = progress or Progress()
        self._tokenizers: dict[str, Any] = {}
        self._cutoffs: dict[Role, Cutoffs] = {}
        self._owner = self._salt = ""

    @cached_property
    def device(self) -> str:
        from pincite.readers.hardware import is_present

        device = self.settings.device or ("cuda" if is_present("cuda") else "cpu")
        if not is_present(device):
            raise ModelUnavailable(f"device is set to {device}, but torch finds no such device")
        if device == "mps":
            self.progress.note("Pincite has not been run or measured on Apple's GPU.")
        if device.startswith("cuda") and (command := mending_command(installed_builds())):
            self.progress.note(f"Two builds of FAISS are installed, and they overwrite each other. Run: {command}")
        return device

    @cached_property
    def profile(self) -> Profile:
        if self.settings.profile:
            return PROFILES[self.settings.profile]
        if not self.device.startswith("cuda"):
            return PROFILES["cpu"]
        from pincite.pipeline.models.gpu_memory import profile_bytes
        from pincite.readers.hardware import cuda_memory

        return PROFILES["gpu" if cuda_memory(self.device) >= profile_bytes(self._dtype.itemsize) else "cpu"]

    @cached_property
    def has_capable_reader(self) -> bool:
        kind = self.settings.reader_kind
        return kind == "capable" if kind else not is_small(self.name("reader"))

    @property
    def prompt_budget(self) -> int:
        """The most prompt tokens of one reading, within the reader's window and its effective length."""
        budget = self.settings.prompt_budget or (None if self.has_capable_reader else self.profile.prompt_budget)
        if self.settings.server or not budget:
            room = self._window - self.allowance - _SERVER_MARGIN
            budget = min(budget or room, room)
        least = _LEAST_FOR_A_CAPABLE_READER if self.has_capable_reader else MIN_BUDGET
        return budget if self.effective_length is None else min(budget, max(self.effective_length, least))

    @property
    def width(self) -> int:
        """How many rows or contracts are worked on at a time: more than the server's slots, so that one is ready."""
        return 2 * self.settings.server_concurrency if self.settings.server else 1

    @property
    def allowance(self) -> int:
        """The most tokens of one reply."""
        return min(self.settings.answer_tokens, self._window // 4)

    @cached_property
    def _window(self) -> int:
        """An embedded reader's, with its scaling. No weights are loaded for this."""
        if self.settings.server:
            return self._served.longest
        from transformers import AutoConfig

        from pincite.pipeline.models.hub import config_folder

        with loaded_as(self.name("reader"), "reader"):
            return Window.of(AutoConfig.from_pretrained(config_folder(self.name("reader")))).longest

    @property
    def effective_length(self) -> int | None:
        return self.settings.effective_length or self.measured_length

    @cached_property
    def measured_length(self) -> int | None:
        """As `eval grid` saved it. 0 means that no tested length was used well."""
        return saved_length(self.name("reader"), self.scaling)

    def cutoffs(self, role: Role) -> Cutoffs:
        if role not in self._cutoffs:
            self._cutoffs[role] = cutoffs_of(self.name(role))
        return self._cutoffs[role]

    @property
    def scaling(self) -> str:
        return "server" if self.settings.server else self.settings.scaling

    def name(self, role: Role) -> str:
        if role == "reader" and self.settings.server:
            return self._served.name
        name = str(getattr(self.settings, role) or getattr(self.profile, role))
        if role == "checker" and name == READER_AS_CHECKER:
            return self.name("reader")
        return str(folder.resolve()) if (folder := Path(name).expanduser()).is_dir() else name

    @property
    def names(self) -> dict[str, str]:
        """Of the models that answer a question. A capable reader has no checker."""
        return {role: self.name(role) for role in get_args(Role) if role != "checker" or not self.has_capable_reader}

    def revision(self, role: Role) -> str | None:
        """The hub's commit. A folder has none, and a server does not tell."""
        from pincite.pipeline.models.hub import revision

        return None if self._is_served(role) else revision(self.name(role))

    @property
    def revisions(self) -> dict[str, str]:
        return {role: commit for role in get_args(Role) if (commit := self.revision(role))}

    def _is_served(self, role: Role) -> bool:
        return bool(self.settings.server) and self.name(role) == self.name("reader")

    @cached_property
    def identity(self) -> str:
        """All of this machine's setup that bears on an answer. A served reader counts by its model, not its address."""
        apart = {"server_seconds", "server_window", "server_concurrency", "cache_gib", "profile", "without"}
        settings = self.settings.model_dump(mode="json", exclude=apart) | {"server": bool(self.settings.server)}
        names = {role: self.name(role) for role in get_args(Role)}
        edited = [
            max((f.stat().st_mtime for f in Path(n).rglob("*") if f.is_file()), default=0) for n in names.values()
        ]
        budgets = self.effective_length, self.settings.server and self._served.longest
        cutoffs = [self.cutoffs(role).model_dump() for role in get_args(Role)]
        without = sorted(self.settings.without)
        return json.dumps([version("pincite"), settings | names, without, budgets, edited, cutoffs])

    @cached_property
    def embedder(self) -> "Embedder":
        with self._loading("embedder") as folder:
            from pincite.retrievers.embedder import Embedder

            return Embedder(self.name("embedder"), folder, self.device, self._dtype)

    @cached_property
    def reranker(self) -> "Reranker":
        with self._loading("reranker") as folder:
            from pincite.retrievers.reranker import Reranker

            return Reranker(folder, self.device, self._dtype)

    @cached_property
    def _served(self) -> "ServedReader":
        from pincite.readers.connection import Connection, ServerFailed, remote_host
        from pincite.readers.servers import connect

        settings, note = self.settings, self.progress.note
        url = settings.server or ""
        if host := remote_host(url):
            note(f"Questions and passages are sent to {host}, which is not this machine's loopback address.")
        try:
            connection = Connection(url, settings.server_seconds, os.environ.get("PINCITE_SERVER_KEY"))
            window, concurrency = settings.server_window, settings.server_concurrency
            return connect(connection, settings.reader, window, concurrency, note, self._thinking)
        except ServerFailed as failure:
            raise ModelUnavailable(f"the server at {url} cannot be used: {failure}") from None

    @property
    def _thinking(self) -> Thinking:
        return Thinking(self.settings.thinking, self.settings.thinking_tokens)

    @cached_property
    def reader(self) -> Reader:
        reader = self._served if self.settings.server else self._embedded()
        reader.cache_for(self._cache_owner)
        return reader

    def _embedded(self) -> Reader:
        with self._loading("reader") as folder:
            from pincite.readers.embedded import EmbeddedReader

            return EmbeddedReader(
                folder,
                self.device,
                self._dtype,
                self.settings.scaling,
                self._cache_bytes(folder),
                note=self.progress.note,
                eight_bit_cache=self.settings.cache_type == "int8",
                on_converting=self._converting("reader"),
                thinking=self._thinking,
            )

    def _converting(self, role: Role) -> OnProgress:
        return partial(self.progress.advance, f"Converting {self.name(role)} for this processor, once")

    def _cache_bytes(self, folder: Path) -> int:
        if self.settings.cache_gib is not None:
            return int(self.settings.cache_gib * 2**30)
        from transformers import AutoConfig

        from pincite.readers.memory import CacheShape

        # The questions that were decoded together, and their replies, stay too.
        tokens = (self.settings.prompt_budget or self.profile.prompt_budget) * 5 // 4
        shape = CacheShape.of(AutoConfig.from_pretrained(folder))
        return max(shape.bytes(tokens, self._dtype.itemsize), _MIN_CACHE_BYTES)

    @cached_property
    def checker(self) -> Checker:
        if self.name("checker") == self.name("reader"):
            return Checker(ReaderJudge(self.reader))
        with self._loading("checker") as folder:
            from pincite.readers.t5 import T5Judge

            return Checker(T5Judge(folder, self.device, self._dtype, self._converting("checker")))

    def plan(
        self, tokens: int, output: int | None = None, concurrency: int = 1, cache_type: str | None = None
    ) -> "Plan":
        """What the reader would need for such requests on this machine. No weights are loaded."""
        from transformers import AutoConfig

        from pincite.pipeline.models.gpu_memory import retrieval_bytes, server_share
        from pincite.pipeline.models.hub import config_folder
        from pincite.readers.hardware import cuda_memory, free_memory
        from pincite.readers.plan import Load, Serving, make_plan
        from pincite.readers.weights import weight_bytes

        settings = self.settings
        name = self.settings.reader or self.profile.reader
        cache_type = cache_type or settings.cache_type or str(self._dtype).removeprefix("torch.")
        allowance = settings.answer_tokens + (settings.thinking_tokens if settings.thinking != "off" else 0)
        load = Load(tokens, allowance if output is None else output, concurrency, cache_type)
        card, value_bytes = cuda_memory(self.device), self._dtype.itemsize
        serving = Serving(settings.server_concurrency, server_share(card, value_bytes))
        free = free_memory(self.device)
        if card:
            free = max(min(free, card - retrieval_bytes(value_bytes)), 0)
        with loaded_as(name, "reader"):
            config = AutoConfig.from_pretrained(config_folder(name))
            weights = weight_bytes(config, self.device, self._dtype)
            # A plan gives the command that starts the server, so it must not ask the server for its model.
            measured = saved_length(name, self.scaling) if settings.server else self.measured_length
            effective = settings.effective_length or measured
            return make_plan(name, config, load, settings.scaling, weights, free, effective, serving)

    def read_for(self, owner: str) -> None:
        """From now on the reader uses nothing that it cached for another owner, or before `forget`."""
        self._owner = owner
        if reader := vars(self).get("reader"):
            reader.cache_for(self._cache_owner)

    def forget(self) -> None:
        self._salt = uuid4().hex
        self.read_for(self._owner)

    @property
    def _cache_owner(self) -> str:
        return self._salt + self._owner

    def reads(self, role: Role, text: str) -> bool:
        """Whether the model's vocabulary covers the text's script."""
        if is_latin(text) or self._is_served(role):
            return True
        if role not in self._tokenizers:
            from transformers import AutoTokenizer

            with self._loading(role) as folder:
                self._tokenizers[role] = AutoTokenizer.from_pretrained(folder)
        return is_readable(text, self._tokenizers[role])

    @property
    def _dtype(self) -> "torch.dtype":
        from pincite.readers.hardware import best_dtype

        return best_dtype(self.device)

    @contextmanager
    def _loading(self, role: Role) -> Iterator[Path]:
        from pincite.pipeline.models.hub import model_folder

        name = self.name(role)
        with loaded_as(name, role):
            folder = model_folder(name, self.progress)
            with _collecting_no_garbage():
                yield folder


@contextmanager
def _collecting_no_garbage() -> Iterator[None]:
    """Loading makes a million objects that stay, and the collector would go through them again and again."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@contextmanager
def loaded_as(name: str, role: Role) -> Iterator[None]:
    try:
        yield
    except ModelUnavailable:
        raise
    except Exception as error:  # The loaders raise many kinds for a folder that is no such model.
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise ModelUnavailable(f"{name} does not load as the {role}: {cause}") from error
