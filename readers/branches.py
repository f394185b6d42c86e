"""Several continuations of one cached prefix, run as a single sequence.

A mask keeps each from seeing the others, and each counts its positions on from the prefix. A batch
would do the same, but would copy the prefix's keys and values once for every question.
"""

from collections.abc import Mapping
from contextlib import nullcontext
from typing import Any

import torch

from pincite.readers import attention
from pincite.readers.eight_bits import cores_left_to_the_products
from pincite.readers.prefixes import Prefix

_NOBODY = -1
_FEW_TOKENS, _SHORT_CACHE = 8, 3_000


def run_model(model: Any, ids: list[int], cache: Any, shared: int, **inputs: Any) -> Any:
    """Logits after `ids`, every one of which sees the first `shared` tokens of the cache."""
    if model.config._attn_implementation == attention.NAME:
        inputs |= {"seen_by_all": shared, "only_causal": inputs.get("attention_mask") is None}
    is_light = model.device.type == "cpu" and len(ids) <= _FEW_TOKENS and shared <= _SHORT_CACHE
    with cores_left_to_the_products() if is_light else nullcontext():
        return model(torch.tensor([ids], device=model.device), cache=cache, use_cache=True, **inputs).logits[0].float()


class Branches:
    """Adds to the prefix's cache. Once it is `masked`, only the first tokens fed may be kept with the prefix."""

    def __init__(self, model: Any, prefix: Prefix, masked: bool) -> None:
        self._model, self._cache, self._masked = model, prefix.cache, masked
        self._shared = len(prefix.ids)
        self._owners: list[int] = []

    def feed(self, tokens: Mapping[int, list[int]], every: bool = False) -> dict[int, torch.Tensor]:
        """Each branch's logits, a row after the last of its new tokens or after `every` one."""
        device, before = self._model.device, len(self._owners)
        positions, wanted = list[int](), list[int]()
        for branch, ids in tokens.items():
            start = self._shared + self._owners.count(branch)
            positions += range(start, start + len(ids))
            self._owners += [branch] * len(ids)
            wanted += range(len(positions) - (len(ids) if every else 1), len(positions))
        logits = run_model(
            self._model,
            [token for ids in tokens.values() for token in ids],
            self._cache,
            self._shared,
            position_ids=torch.tensor([positions], device=device),
            attention_mask=self._mask(before) if self._masked else None,
            logits_to_keep=torch.tensor(wanted, device=device),
        )
        return dict(zip(tokens, logits.split([len(ids) if every else 1 for ids in tokens.values()]), strict=True))

    def retract(self, branch: int, count: int) -> None:
        """Hide a branch's last tokens from all that follow."""
        own = [place for place, owner in enumerate(self._owners) if owner == branch]
        for place in own[len(own) - count :]:
            self._owners[place], self._masked = _NOBODY, True

    def _mask(self, before: int) -> torch.Tensor:
        owners = torch.tensor(self._owners, device=self._model.device)
        seen = (owners[before:, None] == owners[None]).tril(before)
        mask = torch.zeros(len(seen), self._shared + len(owners), dtype=self._model.dtype, device=owners.device)
        mask[:, self._shared :].masked_fill_(~seen, torch.finfo(mask.dtype).min)
        return mask[None, None]
