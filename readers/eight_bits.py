"""Linear layers that multiply in eight-bit integers, which a processor with VNNI does twice as fast as bfloat16."""

from functools import cache
from typing import Any

import torch
from scipy.linalg import hadamard

BLOCK = 64
_LIMIT, _ZERO = 127, 128
_ROWS = 64  # Converted at a time, so that they stay in the processor's cache.


@cache
def _rotation() -> torch.Tensor:
    with torch.inference_mode(False):
        return torch.tensor(hadamard(BLOCK) / BLOCK**0.5, dtype=torch.bfloat16)


def _rotated(rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Each row within ±127, and its scale.

    A language model has a few huge activations, beside which the rest would round to nothing. Rotating weights and
    inputs alike spreads those out and leaves the product as it was (QuaRot; Ashkboos et al., 2024).
    """
    turned = (rows.reshape(-1, BLOCK).bfloat16() @ _rotation()).view(-1, rows.shape[-1])
    scales = turned.abs().amax(1, keepdim=True).float().clamp_(min=1e-12).div_(_LIMIT)
    return turned.float().div_(scales), scales


class EightBitLinear(torch.nn.Module):
    """Weights have a scale for each output, and inputs one for each token, so no token depends on another."""

    weight = None  # Some models look at it to learn their precision.

    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        weights = torch.empty(linear.weight.shape, dtype=torch.int8)
        self._scales = torch.empty(len(weights))
        self._zeros = torch.zeros(len(weights), dtype=torch.long)
        for first in range(0, len(weights), _ROWS):
            rows, scales = _rotated(linear.weight.detach()[first : first + _ROWS])
            weights[first : first + _ROWS], self._scales[first : first + _ROWS] = rows.round_(), scales.flatten()
        self._packed = torch.ops.onednn.qlinear_prepack(weights, None)
        self._bias = None if linear.bias is None else linear.bias.detach().clone()

    def forward(self, states: torch.Tensor) -> Any:
        inputs, scales = _rotated(states)
        unsigned = inputs.add_(_ZERO + 0.5).to(torch.uint8)
        product = torch.ops.onednn.qlinear_pointwise(
            unsigned, 1.0, _ZERO, self._packed, self._scales, self._zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        outputs = product.mul_(scales).to(states.dtype).view(*states.shape[:-1], -1)
        return outputs if self._bias is None else outputs + self._bias
