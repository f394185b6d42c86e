"""Attention over a long cache on a CPU.

PyTorch's kernel is slowed by a mask, and transformers copies the keys for every head that shares them. So the part
of the cache that every new token sees is read with no mask and no copy, and joined to the rest by its log-sum.
"""

from typing import Any

import torch
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

NAME = "pincite_cpu"
_attend = torch.ops.aten._scaled_dot_product_flash_attention_for_cpu


def _attention(
    module: Any, query: torch.Tensor, keys: torch.Tensor, values: torch.Tensor, mask: Any, **options: Any
) -> Any:
    """`seen_by_all` is how many of the first keys no mask hides."""
    shared = options.pop("seen_by_all", 0)
    if not shared or mask is None or options.get("sliding_window") or keys.shape[-1] != values.shape[-1]:
        return sdpa_attention_forward(module, query, keys, values, mask, **options)
    scale, rest = options.get("scaling"), mask[..., shared:]
    if rest.dtype == torch.bool:
        rest = torch.zeros_like(rest, dtype=query.dtype).masked_fill_(~rest, torch.finfo(query.dtype).min)
    grouped = query.reshape(1, keys.shape[1], -1, query.shape[-1])
    rest = rest.repeat(1, 1, query.shape[1] // keys.shape[1], 1)
    early, early_sum = _attend(grouped, keys[..., :shared, :], values[..., :shared, :], scale=scale)
    late, late_sum = _attend(grouped, keys[..., shared:, :], values[..., shared:, :], attn_mask=rest, scale=scale)
    joined = torch.lerp(late.float(), early.float(), (early_sum - late_sum).sigmoid()[..., None])
    return joined.to(query.dtype).reshape(query.shape).transpose(1, 2).contiguous(), None


AttentionInterface.register(NAME, _attention)
AttentionMaskInterface.register(NAME, sdpa_mask)
