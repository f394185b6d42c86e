"""How a layer's keys and values are held: in memory that is set aside beforehand, and in eight bits if asked."""

from typing import Any

import torch
from transformers import DynamicCache, DynamicLayer
from transformers.cache_utils import DynamicSlidingWindowLayer

from pincite.readers.memory import SCALE_BYTES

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
        self.keys, self.values = first_tokens(self.space, end)
        self.is_initialized, self.device = True, key_states.device
        return self.keys, self.values


class _EightBits(DynamicLayer):  # type: ignore[no-untyped-call]
    """New tokens too are attended to as they are stored, so a reply does not depend on what was cached."""

    def update(self, key_states: torch.Tensor, value_states: torch.Tensor, *_: Any, **__: Any) -> Any:
        stored = super().update(_packed(key_states), _packed(value_states))
        return tuple(_unpacked(each, key_states.dtype) for each in stored)


class _EightBitLayer(_EightBits, ReservedLayer):  # type: ignore[no-untyped-call]
    pass


class _EightBitSlidingLayer(_EightBits, DynamicSlidingWindowLayer):  # type: ignore[no-untyped-call]
    pass


def empty_cache(config: Any, eight_bits: bool) -> Any:
    def ours(layer: Any) -> Any:
        if type(layer) is DynamicLayer:
            return _EightBitLayer() if eight_bits else ReservedLayer()  # type: ignore[no-untyped-call]
        if type(layer) is DynamicSlidingWindowLayer and eight_bits:
            return _EightBitSlidingLayer(layer.sliding_window)
        return layer

    cache = DynamicCache(config=config)
    cache.layers = list(map(ours, cache.layers))
    return cache


def first_tokens(states: torch.Tensor, count: int) -> torch.Tensor:
    return states[..., :count, :]


def _packed(states: torch.Tensor) -> torch.Tensor:
    """Each head of each token as integers, followed by the bytes of their scale."""
    steps = (states.abs().amax(-1, keepdim=True).float().clamp(min=1e-12) / 127).bfloat16()
    integers = (states.float() / steps).round().clamp(-127, 127).to(torch.int8)
    return torch.cat([integers, steps.flatten().view(torch.int8).view(*steps.shape[:-1], SCALE_BYTES)], -1)


def _unpacked(packed: torch.Tensor, dtype: torch.dtype) -> torch.Tensor:
    return packed[..., :-SCALE_BYTES].to(dtype).mul_(packed[..., -SCALE_BYTES:].view(torch.bfloat16))
