"""Attention over a long cache.

Given a mask, transformers copies the keys for every head that shares them, and PyTorch leaves its fastest kernels.
"""

from typing import Any

import torch
from torch.nn.attention import SDPBackend
from torch.nn.attention.bias import causal_lower_right
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

NAME = "pincite"
# Without cuDNN's, under which decoding on an H100 is less than half as fast.
KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
_on_cpu = torch.ops.aten._scaled_dot_product_flash_attention_for_cpu


def _attention(
    module: Any, query: torch.Tensor, keys: torch.Tensor, values: torch.Tensor, mask: Any, **options: Any
) -> Any:
    """`seen_by_all` is how many of the first keys no mask hides. `only_causal` is set where no branch is masked."""
    shared = options.pop("seen_by_all", 0)
    only_causal = options.pop("only_causal", False)
    scale = options.get("scaling")
    plain = not options.get("sliding_window") and not options.get("softcap") and keys.shape == values.shape
    if plain and shared and mask is not None and query.is_cpu:
        output = in_two_parts(query, keys, values, mask, shared, scale)
    elif plain and shared and mask is not None and only_causal:
        output = fused_causal(query, keys, values, scale)
    else:
        return sdpa_attention_forward(module, query, keys, values, mask, **options)
    return output.transpose(1, 2).contiguous(), None


def in_two_parts(
    query: torch.Tensor, keys: torch.Tensor, values: torch.Tensor, mask: torch.Tensor, shared: int, scale: float | None
) -> torch.Tensor:
    """On a CPU: the shared keys with no mask and no copy, joined to the rest by the two log-sums."""
    rest = mask[..., shared:]
    if rest.dtype == torch.bool:
        rest = torch.zeros_like(rest, dtype=query.dtype).masked_fill_(~rest, torch.finfo(query.dtype).min)
    grouped = query.reshape(1, keys.shape[1], -1, query.shape[-1])
    rest = rest.repeat(1, 1, query.shape[1] // keys.shape[1], 1)
    early, early_sum = _on_cpu(grouped, keys[..., :shared, :], values[..., :shared, :], scale=scale)
    late, late_sum = _on_cpu(grouped, keys[..., shared:, :], values[..., shared:, :], attn_mask=rest, scale=scale)
    joined = torch.lerp(late.float(), early.float(), (early_sum - late_sum).sigmoid()[..., None])
    return joined.to(query.dtype).reshape(query.shape)


def fused_causal(query: torch.Tensor, keys: torch.Tensor, values: torch.Tensor, scale: float | None) -> torch.Tensor:
    """On CUDA this bias selects FlashAttention, which needs neither the mask nor the copies."""
    bias = causal_lower_right(query.shape[-2], keys.shape[-2])
    return scaled_dot_product_attention(query, keys, values, bias, scale=scale, enable_gqa=True)


AttentionInterface.register(NAME, _attention)
AttentionMaskInterface.register(NAME, sdpa_mask)
