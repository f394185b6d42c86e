"""The models that the settings name, each loaded when it is first needed.

Imports of torch and its kin wait until then too: they take seconds.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pincite.pipeline.errors import ModelUnavailable
from pincite.pipeline.progress import Progress
from pincite.pipeline.settings import PROFILES, READER_AS_CHECKER, Profile, Settings
from pincite.readers.checker import Checker
from pincite.retrievers.terms import is_latin, is_readable

if TYPE_CHECKING:
    import torch

    from pincite.readers.embedded import EmbeddedReader
    from pincite.retrievers.embedder import Embedder
    from pincite.retrievers.reranker import Reranker

Role = Literal["reader", "embedder", "reranker", "checker"]
_GPU_PROFILE_BYTES = 23 * 10**9  # 18.8 GB of weights, and a cache for a prompt of the full budget.


class Models:
    """Libraries can share one, so that the weights are loaded once."""

    def __init__(self, settings: Settings, progress: Progress | None = None) -> None:
        self.settings = settings
        self.progress = progress or Progress()
        self._tokenizers: dict[str, Any] = {}

    @cached_property
    def device(self) -> str:
        from pincite.readers.hardware import cuda_memory

        if (self.settings.device or "").startswith("cuda") and not cuda_memory():
            raise ModelUnavailable(f"device is set to {self.settings.device}, but torch finds no CUDA device")
        return self.settings.device or ("cuda" if cuda_memory() else "cpu")

    @cached_property
    def profile(self) -> Profile:
        if self.settings.profile:
            return PROFILES[self.settings.profile]
        from pincite.readers.hardware import cuda_memory

        return PROFILES["gpu" if self.device != "cpu" and cuda_memory() >= _GPU_PROFILE_BYTES else "cpu"]

    @property
    def prompt_budget(self) -> int:
        return self.settings.prompt_budget or self.profile.prompt_budget

    def name(self, role: Role) -> str:
        name = str(getattr(self.settings, role) or getattr(self.profile, role))
        if role == "checker" and name == READER_AS_CHECKER:
            return self.name("reader")
        return str(folder.resolve()) if (folder := Path(name).expanduser()).is_dir() else name

    @cached_property
    def embedder(self) -> "Embedder":
        from pincite.retrievers.embedder import Embedder

        with self._loading("embedder") as folder:
            return Embedder(self.name("embedder"), folder, self.device, self._dtype)

    @cached_property
    def reranker(self) -> "Reranker":
        from pincite.retrievers.reranker import Reranker

        with self._loading("reranker") as folder:
            return Reranker(folder, self.device, self._dtype)

    @cached_property
    def reader(self) -> "EmbeddedReader":
        from pincite.readers.embedded import EmbeddedReader

        with self._loading("reader") as folder:
            return EmbeddedReader(
                folder, self.device, self._dtype, self.settings.scaling, int(self.settings.cache_gib * 2**30)
            )

    @cached_property
    def checker(self) -> Checker:
        from pincite.readers.judges import ReaderJudge, T5Judge

        if self.name("checker") == self.name("reader"):
            return Checker(ReaderJudge(self.reader))
        with self._loading("checker") as folder:
            return Checker(T5Judge(folder, self.device, self._dtype))

    def reads(self, role: Role, text: str) -> bool:
        """Whether the model's vocabulary covers the text's script."""
        if is_latin(text):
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
        from pincite.pipeline.hub import model_folder

        name = self.name(role)
        folder = model_folder(name, self.progress)
        try:
            yield folder
        except ModelUnavailable:
            raise
        except Exception as error:  # The loaders raise many kinds for a folder that is no such model.
            cause = str(error).strip().partition("\n")[0] or type(error).__name__
            raise ModelUnavailable(f"{name} does not load as the {role}: {cause}") from error
