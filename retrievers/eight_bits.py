"""Eight-bit matrix multiplication, for x86 processors without bfloat16."""

import warnings
from collections.abc import Callable

import torch

from pincite.retrievers.vectors import Vectors

_MIN_TOKENS = 16  # Over fewer, rounding errors do not average out, and there is little time to save.
_MIN_IN_A_BATCH = 48  # For a query, float16 weights are faster as well as closer.
_AGREEMENT = 0.99  # The least cosine with the model's own vectors.


class _EightBitLinear(torch.nn.Module):
    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        weight = linear.weight.detach()
        steps = weight.abs().amax(1).clamp_min(1e-8) / 127
        zeros = torch.zeros(len(weight), dtype=torch.long)
        with warnings.catch_warnings(action="ignore"):
            rounded = torch.quantize_per_channel(weight, steps, zeros, 0, torch.qint8)
        self._packed = torch.ops.quantized.linear_prepack(rounded, None)
        self._bias = torch.zeros(len(weight)) if linear.bias is None else linear.bias.detach()
        self._halves = torch.ops.quantized.linear_prepack_fp16(weight, self._bias)

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        """Each token is scaled by itself. One scale for a batch would let an outlier blur all the others."""
        if states.shape[-2] < _MIN_TOKENS or states.shape[:-1].numel() < _MIN_IN_A_BATCH:
            return torch.as_tensor(torch.ops.quantized.linear_dynamic_fp16(states, self._halves))
        largest = states.abs().amax(-1, keepdim=True).clamp_min_(1e-6)
        return torch.addcmul(
            self._bias, torch.ops.quantized.linear_dynamic(states / largest, self._packed, True), largest
        )


def use_eight_bits(model: torch.nn.Module, sample: Callable[[], Vectors]) -> None:
    """Quantize the model, unless that would change the sample's embeddings, as it does in some models."""
    if torch.backends.quantized.engine not in ("x86", "fbgemm"):
        return
    before = sample()
    places = [
        (m, name, each) for m in model.modules() for name, each in m.named_children() if type(each) is torch.nn.Linear
    ]
    for module, name, linear in places:
        setattr(module, name, _EightBitLinear(linear))
    try:
        agrees = (before * sample()).sum(axis=1).min() >= _AGREEMENT
    except AttributeError:  # The model reads its layers' weights itself.
        agrees = False
    for module, name, linear in () if agrees else places:
        setattr(module, name, linear)
