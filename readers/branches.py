"""Several continuations of one cached prefix, run as a single sequence.

A mask keeps each from seeing the others, and each counts its positions on from the prefix. A batch
would do the same, but would copy the prefix's keys and values once for every question.
"""

from collections.abc import Mapping
from typing import Any

import torch

from pincite.readers.prefixes import Prefix


class Branches:
    """Adds to the prefix's cache. With several branches, cut it back to the prefix afterwards."""

    def __init__(self, model: Any, prefix: Prefix, several: bool) -> None:
        self._model, self._cache, self._several = model, prefix.cache, several
        self._shared = len(prefix.ids)
        self._owners: list[int] = []

    def feed(self, tokens: Mapping[int, list[int]]) -> dict[int, torch.Tensor]:
        """Each branch's logits after its new tokens."""
        device, before = self._model.device, len(self._owners)
        positions, ends = list[int](), list[int]()
        for branch, ids in tokens.items():
            start = self._shared + self._owners.count(branch)
            positions += range(start, start + len(ids))
            self._owners += [branch] * len(ids)
            ends.append(len(self._owners) - before - 1)
        logits = self._model(
            torch.tensor([[token for ids in tokens.values() for token in ids]], device=device),
            position_ids=torch.tensor([positions], device=device),
            attention_mask=self._mask(before) if self._several else None,
            cache=self._cache,
            use_cache=True,
            logits_to_keep=torch.tensor(ends, device=device),
        ).logits
        return dict(zip(tokens, logits[0].float(), strict=True))

    def _mask(self, before: int) -> torch.Tensor:
        owners = torch.tensor(self._owners, device=self._model.device)
        seen = (owners[before:, None] == owners[None]).tril(before)
        mask = torch.zeros(len(seen), self._shared + len(owners), dtype=self._model.dtype, device=owners.device)
        mask[:, self._shared :].masked_fill_(~seen, torch.finfo(mask.dtype).min)
        return mask[None, None]
