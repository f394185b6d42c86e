"""Keys and values of a prompt's instructions and examples, kept on disk. On a CPU they are half of a question's work.

Nothing of a document or a question is among them, so every process and every owner may share them.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
import torch

from pincite.readers.cache_layers import ReservedLayer
from pincite.readers.prefixes import Prefix
from pincite.readers.weights import converted_folder, digest
from pincite.readers.window import Scaling

_KEPT = 12  # Files. The oldest are of prompts that have since been reworded.


class Preambles:
    """They lie beside the model's converted weights, and go when those do."""

    def __init__(self, folder: Path, config: Any) -> None:
        self._folder, self._config = converted_folder(folder), config
        self._described = config.to_json_string()  # It holds transformers' version too.

    @property
    def can_keep(self) -> bool:
        return self._folder.is_dir()

    def load(self, ids: list[int], scaling: Scaling) -> Prefix | None:
        try:
            layers = torch.from_numpy(np.load(self._file(ids, scaling)))
        except (OSError, ValueError, EOFError):  # Missing or damaged, so they are read again.
            return None
        cache = Prefix.empty(self._config, scaling, eight_bits=False).cache
        for layer, (keys, values) in zip(cache.layers, layers, strict=True):
            layer.update(keys, values)
        return Prefix(scaling, False, ids, cache)

    def save(self, prefix: Prefix) -> None:
        """Where the disk is full or read-only, the next process reads them again."""
        layers = prefix.cache.layers
        shapes = {states.shape for layer in layers for states in (layer.keys, layer.values)}
        if len(shapes) > 1 or not all(isinstance(layer, ReservedLayer) for layer in layers):
            return
        draft = self._folder / f"preamble-{uuid4().hex}.draft"
        with suppress(OSError):
            try:
                with draft.open("wb") as file:
                    np.save(file, np.array([(layer.keys.numpy(), layer.values.numpy()) for layer in layers]))
                    file.flush()
                    os.fsync(file.fileno())
                draft.replace(self._file(prefix.ids, prefix.scaling))
            finally:
                draft.unlink(missing_ok=True)
        with suppress(OSError):
            for old in sorted(self._folder.glob("preamble-*"), key=lambda each: each.stat().st_mtime)[:-_KEPT]:
                old.unlink()

    def _file(self, ids: list[int], scaling: Scaling) -> Path:
        return self._folder / f"preamble-{digest((self._described, scaling, ids))}.npy"
