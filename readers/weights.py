"""Load a model. For a CPU its large layers are converted to eight bits, once, and kept in the user's cache."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import torch
from filelock import FileLock
from numpy.typing import NDArray
from platformdirs import user_cache_path
from transformers import AutoModelForCausalLM

from pincite.readers.eight_bits import BLOCK, EightBitLinear, converted, record_type
from pincite.readers.quantized import quantized_bytes
from pincite.readers.reading import OnProgress

_FORMAT = 2  # Raise it when `converted` or `_large_layers` changes.
_LARGE = 100_000  # Weights. For fewer, the call costs more than it saves.
_MAPPED_BYTES = 2**30  # Of the original file at a time, since what has been read counts as memory.


def weight_bytes(config: Any, device: str, dtype: torch.dtype) -> int:
    """What `load_model` would take for a reader, or a server for a quantized one."""
    with torch.device("meta"):
        model = AutoModelForCausalLM.from_config(config)  # type: ignore[no-untyped-call]
    if quantization := getattr(config, "quantization_config", None):
        return quantized_bytes(model, quantization, (config.dtype or dtype).itemsize)
    if device != "cpu":
        return int(dtype.itemsize * model.num_parameters())
    large = [model.get_submodule(name) for name in _large_layers(model)]
    rest = {id(each): each for module in model.modules() if module not in large for each in module.parameters(False)}
    table, stored = model.get_input_embeddings().weight, config.dtype or dtype
    sizes = ((stored if each is table else dtype).itemsize * each.numel() for each in rest.values())
    return int(sum(layer.weight.numel() for layer in large) + sum(sizes))


def load_model(kind: Any, folder: Path, device: str, dtype: torch.dtype, on_progress: OnProgress | None = None) -> Any:
    """Left to itself, transformers would fetch kernels from the hub, and run them."""
    if device != "cpu":
        return kind.from_pretrained(folder, dtype=dtype, use_kernels=False).to(device).eval()

    def mapped() -> Any:
        return kind.from_pretrained(folder, dtype="auto", use_kernels=False).requires_grad_(False)

    model = mapped()
    if names := _large_layers(model):
        for name, record in zip(names, _kept(folder, _weights(mapped, names, on_progress)), strict=True):
            model.set_submodule(name, EightBitLinear(record, model.get_submodule(name)))
    table = model.get_input_embeddings().weight
    for module in model.modules():  # Not its buffers: the rotary table must stay in float32.
        for name, parameter in list(module.named_parameters(recurse=False)):
            if parameter is table and isinstance(module, torch.nn.Embedding):
                # Few of its rows are ever read, so it stays mapped. As a parameter it would give the model its type.
                del module.weight
                module.register_buffer("weight", table.data)
                module.register_forward_hook(lambda _, __, rows: rows.to(dtype))
            else:
                setattr(module, name, torch.nn.Parameter(parameter.to(dtype, copy=True), requires_grad=False))
    return model.eval()


def _large_layers(model: Any) -> list[str]:
    linear = ((name, each) for name, each in model.named_modules() if type(each) is torch.nn.Linear)
    return [name for name, each in linear if each.weight.numel() >= _LARGE and each.in_features % BLOCK == 0]


def _weights(mapped: Callable[[], Any], names: list[str], on_progress: OnProgress | None) -> Iterator[torch.Tensor]:
    model, read = mapped(), 0
    for done, name in enumerate(names, 1):
        if read > _MAPPED_BYTES:
            model, read = mapped(), 0
        yield (weight := model.get_submodule(name).weight)
        read += weight.nbytes
        if on_progress:
            on_progress(done, len(names))


def converted_folder(folder: Path) -> Path:
    """Where the model's weights are kept once they have been converted."""
    files = sorted((each.name, each.stat().st_size, each.stat().st_mtime_ns) for each in folder.glob("*.safetensors"))
    return user_cache_path("pincite") / "weights" / digest(folder.resolve()) / digest((_FORMAT, files))


def _kept(folder: Path, weights: Iterator[torch.Tensor]) -> list[NDArray[np.void]]:
    """Mapped from the model's one conversion in the cache. Where that is read-only, they are converted in memory."""
    kept = converted_folder(folder)
    home = kept.parent
    with suppress(OSError):
        home.mkdir(parents=True, exist_ok=True)
    if not kept.exists():
        if not os.access(home, os.W_OK):
            return list(map(converted, weights))
        with FileLock(f"{home}.lock"):
            if not kept.exists():  # Another process may have made it meanwhile.
                shutil.rmtree(home)
                _write(weights, kept)
    whole, start, records = np.memmap(kept / "layers", mode="r"), 0, []
    for shape in np.load(kept / "shapes.npy"):
        kind = record_type(*shape)
        records.append(whole[start : (start := start + kind.itemsize)].view(kind).reshape(()))
    return records


def _write(weights: Iterator[torch.Tensor], folder: Path) -> None:
    (draft := folder.with_name("draft")).mkdir(parents=True)
    shapes = []
    with (draft / "layers").open("wb") as file:
        for weight in weights:
            shapes.append(weight.shape)
            converted(weight).tofile(file)
        os.fsync(file.fileno())
    np.save(draft / "shapes.npy", shapes)
    draft.rename(folder)


def digest(value: object) -> str:
    return hashlib.sha256(str(value).encode(errors="replace")).hexdigest()[:16]
