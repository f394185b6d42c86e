"""Keys and values of earlier prompts, kept so that a document is read once and asked often."""

import copy
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from transformers import DynamicCache, DynamicLayer

from pincite.readers.window import Scaling

_SPARE = 64  # Tokens, so that a somewhat longer question on the same material needs no new memory.


class ReservedLayer(DynamicLayer):  # type: ignore[no-untyped-call]
    """Writes into memory set aside for `room` tokens. The library's own layer copies all it holds for every token."""

    room = 0
    space: torch.Tensor | None = None  # Keys, then values.

    def update(self, key_states: torch.Tensor, value_states: torch.Tensor, *_: Any, **__: Any) -> Any:
        if key_states.shape != value_states.shape:
            return super().update(key_states, value_states)
        start = self.get_seq_length()
        end = start + key_states.shape[-2]
        if self.space is None or self.space.shape[-2] < end:
            size = max(self.room, end) + _SPARE
            self.space = key_states.new_empty(2, *key_states.shape[:-2], size, key_states.shape[-1])
            if start and self.keys is not None and self.values is not None:
                self.space[0, ..., :start, :], self.space[1, ..., :start, :] = self.keys, self.values
        self.space[0, ..., start:end, :], self.space[1, ..., start:end, :] = key_states, value_states
        self.keys, self.values = _first(self.space, end)
        self.is_initialized, self.device = True, key_states.device
        return self.keys, self.values


@dataclass(eq=False)
class Prefix:
    """`cache` starts with the keys and values of `ids`, made under `scaling`. `take` cuts off the rest."""

    scaling: Scaling
    ids: list[int]
    cache: Any

    @classmethod
    def empty(cls, config: Any, scaling: Scaling) -> "Prefix":
        cache = DynamicCache(config=config)
        cache.layers = [ReservedLayer() if type(layer) is DynamicLayer else layer for layer in cache.layers]  # type: ignore[no-untyped-call]
        return cls(scaling, [], cache)

    @property
    def bytes(self) -> int:
        return sum(2 * layer.keys.nbytes for layer in self.cache.layers if layer.keys is not None)

    def reserve(self, tokens: int) -> None:
        for layer in self.cache.layers:
            layer.room = tokens


class Prefixes:
    """One reader's store, so the model, its revision and its precision never differ within it."""

    def __init__(self, most_bytes: int, note: Callable[[str], None] = lambda _: None) -> None:
        self._most_bytes, self._note = most_bytes, note
        self._noted = False
        self._kept: list[Prefix] = []  # Least recently used first.

    def take(self, ids: list[int], scaling: Scaling) -> Prefix | None:
        """The longest stored start of `ids`. It is the caller's until it is handed to `keep`."""
        usable = [(shared_length(prefix.ids, ids), prefix) for prefix in self._kept if prefix.scaling == scaling]
        shared, best = max(reversed(usable), key=lambda pair: pair[0], default=(0, None))
        if best is None or not shared:
            return None
        cache = copy.copy(best.cache)
        cache.layers = [copy.copy(layer) for layer in cache.layers]
        spent = 2 * shared > len(best.ids)  # Otherwise most of it is other material, which may be asked again.
        if spent:
            self._kept.remove(best)
        for layer in cache.layers:
            layer.space = layer.space if spent else None
            layer.keys, layer.values = (_first(part, shared) for part in (layer.keys, layer.values))
        return Prefix(scaling, ids[:shared], cache)

    def keep(self, prefix: Prefix) -> None:
        if prefix.bytes > self._most_bytes:
            self._note_too_large(prefix)
            return
        # A sliding or recurrent layer has already dropped what an earlier position would need.
        if prefix.ids and all(isinstance(layer, ReservedLayer) for layer in prefix.cache.layers):
            self._kept.append(prefix)
        while sum(kept.bytes for kept in self._kept) > self._most_bytes:
            # Short prompts go first: they are cheap to read again, and seldom asked twice.
            self._kept.remove(min(self._kept[:-1] or self._kept, key=lambda kept: len(kept.ids) > 2_000))

    def clear(self) -> None:
        self._kept.clear()

    def _note_too_large(self, prefix: Prefix) -> None:
        if self._most_bytes and not self._noted:
            self._noted = True
            self._note(
                f"These {len(prefix.ids):,} tokens will be read again for each question."
                f" To keep them, set cache_gib to {math.ceil(prefix.bytes / 2**30)} or more."
            )


def _first(states: torch.Tensor, tokens: int) -> torch.Tensor:
    return states[..., :tokens, :]


def shared_length(a: list[int], b: list[int]) -> int:
    return next((i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))
