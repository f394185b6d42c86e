"""Keys and values of earlier prompts, kept so that a document is read once and asked often."""

import copy
from dataclasses import dataclass
from typing import Any

import torch

from pincite.readers.window import Scaling


@dataclass(eq=False)
class Prefix:
    """`cache` starts with the keys and values of `ids`, made under `scaling`. `take` cuts off the rest."""

    scaling: Scaling
    ids: list[int]
    cache: Any

    @property
    def bytes(self) -> int:
        return sum(2 * layer.keys.nbytes for layer in self.cache.layers if layer.keys is not None)


class Prefixes:
    """One reader's store, so the model, its revision and its precision never differ within it."""

    def __init__(self, most_bytes: int) -> None:
        self._most_bytes = most_bytes
        self._kept: list[Prefix] = []  # Least recently used first.

    def take(self, ids: list[int], scaling: Scaling) -> Prefix | None:
        """The longest stored start of `ids`. It is the caller's until it is handed to `keep`."""
        usable = [(shared_length(prefix.ids, ids), prefix) for prefix in self._kept if prefix.scaling == scaling]
        shared, best = max(reversed(usable), key=lambda pair: pair[0], default=(0, None))
        if best is None or not shared:
            return None
        cache = copy.copy(best.cache)
        cache.layers = [copy.copy(layer) for layer in cache.layers]
        if 2 * shared > len(best.ids):  # Otherwise most of it is other material, which may be asked again.
            self._kept.remove(best)
        for layer in cache.layers:
            layer.keys, layer.values = (_first(part, shared) for part in (layer.keys, layer.values))
        return Prefix(scaling, ids[:shared], cache)

    def keep(self, prefix: Prefix) -> None:
        # A sliding or recurrent layer has already dropped what an earlier position would need.
        if prefix.ids and all(type(layer).__name__ == "DynamicLayer" for layer in prefix.cache.layers):
            self._kept.append(prefix)
        while sum(kept.bytes for kept in self._kept) > self._most_bytes:
            # Short prompts go first: they are cheap to read again, and seldom asked twice.
            self._kept.remove(min(self._kept[:-1] or self._kept, key=lambda kept: len(kept.ids) > 2_000))

    def clear(self) -> None:
        self._kept.clear()


def _first(states: torch.Tensor, tokens: int) -> torch.Tensor:
    return states[..., :tokens, :]


def shared_length(a: list[int], b: list[int]) -> int:
    return next((i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))
