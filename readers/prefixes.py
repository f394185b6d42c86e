"""Keys and values of earlier prompts, kept so that a document is read once and asked often."""

import copy
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pincite.readers.cache_layers import ReservedLayer, empty_cache, first_tokens
from pincite.readers.window import Scaling

_SHORT = 4_000  # Tokens. Such prompts are cheap to read again, and seldom asked twice,
_SHORT_SHARE = 1 / 8  # so together they take only this much of the store.
_INSTRUCTIONS = 256  # Tokens. Prompts that share fewer are of different kinds.


@dataclass(eq=False)
class Prefix:
    """`cache` starts with the keys and values of `ids`, made under `scaling`. `take` cuts off the rest."""

    scaling: Scaling
    eight_bits: bool
    ids: list[int]
    cache: Any

    @classmethod
    def empty(cls, config: Any, scaling: Scaling, eight_bits: bool) -> "Prefix":
        return cls(scaling, eight_bits, [], empty_cache(config, eight_bits))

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

    def take(self, ids: list[int], scaling: Scaling, eight_bits: bool) -> Prefix | None:
        """The longest stored start of `ids`. It is the caller's until it is handed to `keep`."""
        alike = (prefix for prefix in self._kept if (prefix.scaling, prefix.eight_bits) == (scaling, eight_bits))
        usable = [(shared_length(prefix.ids, ids), prefix) for prefix in alike]
        shared, best = max(reversed(usable), key=lambda pair: pair[0], default=(0, None))
        if best is None or not shared:
            return None
        cache = copy.copy(best.cache)
        cache.layers = [copy.copy(layer) for layer in cache.layers]
        # A long prompt that is mostly other material may be asked again. A short one is kept for its instructions.
        spent = 2 * shared > len(best.ids) or _INSTRUCTIONS <= shared <= len(best.ids) <= _SHORT
        if spent:
            self._kept.remove(best)
        for layer in cache.layers:
            layer.space = layer.space if spent else None
            layer.keys, layer.values = (first_tokens(part, shared) for part in (layer.keys, layer.values))
        return Prefix(scaling, eight_bits, ids[:shared], cache)

    def keep(self, prefix: Prefix) -> None:
        if prefix.bytes > self._most_bytes:
            self._note_too_large(prefix)
            return
        # A sliding or recurrent layer has already dropped what an earlier position would need.
        if prefix.ids and all(isinstance(layer, ReservedLayer) for layer in prefix.cache.layers):
            self._kept.append(prefix)
        short = [kept for kept in self._kept if len(kept.ids) <= _SHORT]
        while len(short) > 2 and sum(kept.bytes for kept in short) > _SHORT_SHARE * self._most_bytes:
            self._kept.remove(short.pop(0))
        while sum(kept.bytes for kept in self._kept) > self._most_bytes:
            self._kept.remove(min(self._kept[:-1] or self._kept, key=lambda kept: len(kept.ids) > _SHORT))

    def clear(self) -> None:
        self._kept.clear()

    def _note_too_large(self, prefix: Prefix) -> None:
        if self._most_bytes and not self._noted:
            self._noted = True
            self._note(
                f"These {len(prefix.ids):,} tokens will be read again for each question."
                f" To keep them, set cache_gib to {math.ceil(prefix.bytes / 2**30)} or more."
            )


def shared_length(a: list[int], b: list[int]) -> int:
    return next((i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))
