"""The models that the settings name, each loaded when it is first needed."""

import threading
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, get_args
from uuid import uuid4

from pincite.pipeline.core.progress import Progress
from pincite.pipeline.models import budgets, loading
from pincite.pipeline.models.cutoffs import Cutoffs, cutoffs_of, is_small
from pincite.pipeline.models.identity import identity_of
from pincite.pipeline.models.lengths import saved_length
from pincite.pipeline.models.loading import Role
from pincite.pipeline.settings import PROFILES, READER_AS_CHECKER, Profile, Settings
from pincite.readers.checker import Checker, ReaderJudge
from pincite.readers.reading import Reader
from pincite.retrievers.terms import is_latin

if TYPE_CHECKING:
    from pincite.readers.plan import Plan
    from pincite.readers.servers import ServedReader
    from pincite.retrievers.embedder import Embedder
    from pincite.retrievers.reranker import Reranker

__all__ = ["Models", "Role"]

Loaded = TypeVar("Loaded")


class _LoadedOnce(cached_property[Loaded]):
    """Since Python 3.12, threads that want a cached_property together would each compute it."""

    def __init__(self, load: Callable[[Any], Loaded]) -> None:
        super().__init__(load)
        self._loading = threading.RLock()

    if not TYPE_CHECKING:

        def __get__(self, instance, owner=None):
            with self._loading:
                return super().__get__(instance, owner)


class Models:
    """Libraries can share one, so that the weights are loaded once."""

    def __init__(self, settings: Settings, progress: Progress | None = None) -> None:
        self.settings = settings
        self.progress = progress or Progress()
        self._script_tests: dict[Role, Callable[[str], bool]] = {}
        self._cutoffs: dict[Role, Cutoffs] = {}
        self._owner = self._salt = ""

    @cached_property
    def device(self) -> str:
        return loading.device_for(self.settings, self.progress)

    @cached_property
    def profile(self) -> Profile:
        return PROFILES[self.settings.profile] if self.settings.profile else loading.profile_for(self.device)

    @cached_property
    def has_capable_reader(self) -> bool:
        kind = self.settings.reader_kind
        return kind == "capable" if kind else not is_small(self.name("reader"))

    @property
    def prompt_budget(self) -> int:
        """The most prompt tokens of one reading, within the reader's window and its effective length."""
        return budgets.prompt_budget_of(
            self.settings, self.profile, self.has_capable_reader, lambda: self._window, self.effective_length
        )

    @property
    def width(self) -> int:
        """How many rows or contracts are worked on at a time: more than the server's slots, so that one is ready."""
        return 2 * self.settings.server_concurrency if self.settings.server else 1

    @property
    def allowance(self) -> int:
        """The most tokens of one reply."""
        return budgets.allowance_of(self.settings, self._window)

    @cached_property
    def _window(self) -> int:
        return self._served.longest if self.settings.server else budgets.embedded_window(self.name("reader"))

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
        names = {role: self.name(role) for role in get_args(Role)}
        cutoffs = {role: self.cutoffs(role) for role in names}
        served_window = self._served.longest if self.settings.server else None
        return identity_of(self.settings, names, cutoffs, self.effective_length, served_window)

    @_LoadedOnce
    def embedder(self) -> "Embedder":
        return loading.load_embedder(self.name("embedder"), self.device, self.progress)

    @_LoadedOnce
    def reranker(self) -> "Reranker":
        return loading.load_reranker(self.name("reranker"), self.device, self.progress)

    @_LoadedOnce
    def _served(self) -> "ServedReader":
        return loading.connect_reader(self.settings, self.progress)

    @_LoadedOnce
    def reader(self) -> Reader:
        reader: Reader = (
            self._served
            if self.settings.server
            else loading.load_reader(self.name("reader"), self.device, self.settings, self.profile, self.progress)
        )
        reader.cache_for(self._cache_owner)
        return reader

    @_LoadedOnce
    def checker(self) -> Checker:
        if self.name("checker") == self.name("reader"):
            return Checker(ReaderJudge(self.reader))
        return loading.load_checker(self.name("checker"), self.device, self.progress)

    def plan(
        self, tokens: int, output: int | None = None, concurrency: int = 1, cache_type: str | None = None
    ) -> "Plan":
        """What the reader would need for such requests on this machine. No weights are loaded."""
        from pincite.pipeline.models.planning import load_of, plan_for

        settings = self.settings
        name = settings.reader or self.profile.reader
        # A plan gives the command that starts the server, so it must not ask the server for its model.
        measured = saved_length(name, self.scaling) if settings.server else self.measured_length
        load = load_of(settings, self.device, tokens, output, concurrency, cache_type)
        return plan_for(name, load, settings, self.device, settings.effective_length or measured)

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
        if role not in self._script_tests:
            self._script_tests[role] = loading.load_script_test(self.name(role), role, self.progress)
        return self._script_tests[role](text)
