"""Load each kind of model. torch and transformers are imported only where they are needed, since that takes seconds."""

import gc
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from pincite.pipeline.core.progress import Progress
from pincite.pipeline.errors import ModelUnavailable
from pincite.pipeline.settings import PROFILES, Profile, Settings
from pincite.readers.checker import Checker
from pincite.readers.reading import OnProgress, Reader, Thinking
from pincite.retrievers.faiss_builds import installed_builds, mending_command
from pincite.retrievers.terms import is_readable

if TYPE_CHECKING:
    from pincite.readers.servers import ServedReader
    from pincite.retrievers.embedder import Embedder
    from pincite.retrievers.reranker import Reranker

Role = Literal["reader", "embedder", "reranker", "checker"]
_MIN_CACHE_BYTES = 4 * 2**30
_MINILM = PROFILES["cpu"].embedder, PROFILES["cpu"].reranker
_GPU_DRIVERS = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg", "/dev/nvmap")  # NVIDIA's, AMD's, WSL's and Jetson's.


def device_for(settings: Settings, progress: Progress) -> str:
    may_have_one = sys.platform == "win32" or "torch" in sys.modules or any(Path(p).exists() for p in _GPU_DRIVERS)
    if settings.device == "cpu" or not (settings.device or may_have_one):
        return "cpu"
    from pincite.readers.hardware import is_present

    device = settings.device or ("cuda" if is_present("cuda") else "cpu")
    if not is_present(device):
        raise ModelUnavailable(f"device is set to {device}, but torch finds no such device")
    if device == "mps":
        progress.note("Pincite has not been run or measured on Apple's GPU.")
    if device.startswith("cuda") and (command := mending_command(installed_builds())):
        progress.note(f"Two builds of FAISS are installed, and they overwrite each other. Run: {command}")
    return device


def profile_for(device: str) -> Profile:
    if not device.startswith("cuda"):
        return PROFILES["cpu"]
    from pincite.pipeline.models.gpu_memory import profile_bytes
    from pincite.readers.hardware import best_dtype, cuda_memory

    return PROFILES["gpu" if cuda_memory(device) >= profile_bytes(best_dtype(device).itemsize) else "cpu"]


def load_embedder(name: str, device: str, progress: Progress) -> "Embedder":
    with _loading(name, "embedder", progress) as folder:
        from pincite.retrievers.embedder import Embedder

        if device == "cpu" and name in _MINILM:
            from pincite.retrievers.minilm import MiniLmEmbedding

            return Embedder(MiniLmEmbedding(folder))
        from pincite.readers.hardware import best_dtype
        from pincite.retrievers.sentence_models import TorchEmbedding

        return Embedder(TorchEmbedding(name, folder, device, best_dtype(device)))


def load_reranker(name: str, device: str, progress: Progress) -> "Reranker":
    with _loading(name, "reranker", progress) as folder:
        from pincite.retrievers.reranker import Reranker

        if device == "cpu" and name in _MINILM:
            from pincite.retrievers.minilm import MiniLmScoring

            return Reranker(MiniLmScoring(folder))
        from pincite.readers.hardware import best_dtype
        from pincite.retrievers.sentence_models import TorchScoring

        return Reranker(TorchScoring(folder, device, best_dtype(device)))


def load_script_test(name: str, role: Role, progress: Progress) -> Callable[[str], bool]:
    """Whether the model's vocabulary covers a text's script."""
    with _loading(name, role, progress) as folder:
        if name in _MINILM:
            from pincite.retrievers.minilm import tokenizer_in

            tokenizer = tokenizer_in(folder)
            unknown = tokenizer.token_to_id("[UNK]")
            return partial(is_readable, lambda text: tokenizer.encode(text, add_special_tokens=False).ids, unknown)
        from transformers import AutoTokenizer

        general = AutoTokenizer.from_pretrained(folder)
        return partial(
            is_readable, lambda text: general(text, add_special_tokens=False).input_ids, general.unk_token_id
        )


def connect_reader(settings: Settings, progress: Progress) -> "ServedReader":
    from pincite.readers.connection import Connection, ServerFailed, remote_host
    from pincite.readers.servers import connect

    url = settings.server or ""
    if host := remote_host(url):
        progress.note(f"Questions and passages are sent to {host}, which is not this machine's loopback address.")
    try:
        connection = Connection(url, settings.server_seconds, os.environ.get("PINCITE_SERVER_KEY"))
        window, concurrency = settings.server_window, settings.server_concurrency
        return connect(connection, settings.reader, window, concurrency, progress.note, _thinking(settings))
    except ServerFailed as failure:
        raise ModelUnavailable(f"the server at {url} cannot be used: {failure}") from None


def load_reader(name: str, device: str, settings: Settings, profile: Profile, progress: Progress) -> Reader:
    with _loading(name, "reader", progress) as folder:
        from pincite.readers.embedded import EmbeddedReader
        from pincite.readers.hardware import best_dtype

        dtype = best_dtype(device)
        return EmbeddedReader(
            folder,
            device,
            dtype,
            settings.scaling,
            cache_bytes(folder, settings, profile, dtype.itemsize),
            note=progress.note,
            eight_bit_cache=settings.cache_type == "int8",
            on_converting=_converting(name, progress),
            thinking=_thinking(settings),
        )


def cache_bytes(folder: Path, settings: Settings, profile: Profile, value_bytes: int) -> int:
    if settings.cache_gib is not None:
        return int(settings.cache_gib * 2**30)
    from transformers import AutoConfig

    from pincite.readers.memory import CacheShape

    # The questions that were decoded together, and their replies, stay too.
    tokens = (settings.prompt_budget or profile.prompt_budget) * 5 // 4
    return max(CacheShape.of(AutoConfig.from_pretrained(folder)).bytes(tokens, value_bytes), _MIN_CACHE_BYTES)


def load_checker(name: str, device: str, progress: Progress) -> Checker:
    with _loading(name, "checker", progress) as folder:
        from pincite.readers.hardware import best_dtype
        from pincite.readers.t5 import T5Judge

        return Checker(T5Judge(folder, device, best_dtype(device), _converting(name, progress)))


def _thinking(settings: Settings) -> Thinking:
    return Thinking(settings.thinking, settings.thinking_tokens)


def _converting(name: str, progress: Progress) -> OnProgress:
    return partial(progress.advance, f"Converting {name} for this processor, once")


@contextmanager
def _loading(name: str, role: Role, progress: Progress) -> Iterator[Path]:
    from pincite.pipeline.models.hub import model_folder

    with loaded_as(name, role):
        folder = model_folder(name, progress)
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
