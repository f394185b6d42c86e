"""Load a model in the form that this processor multiplies fastest."""

from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM

from pincite.readers.eight_bits import BLOCK, EightBitLinear


class HalfLinear(torch.nn.Module):
    """Float32 arithmetic on weights held in float16. Decoding waits on memory, so half the bytes is twice the pace."""

    weight = None  # Some models look at it to learn their precision.

    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        bias = None if linear.bias is None else linear.bias.detach().float()
        self._packed = torch.ops.quantized.linear_prepack_fp16(linear.weight.detach().float(), bias)

    def forward(self, states: torch.Tensor) -> Any:
        return torch.ops.quantized.linear_dynamic_fp16(states, self._packed)


def _faster_form(module: torch.nn.Module, device: str, dtype: torch.dtype) -> type[HalfLinear | EightBitLinear] | None:
    """Every processor with bfloat16 has VNNI too."""
    if type(module) is not torch.nn.Linear or device != "cpu":
        return None
    if torch.backends.quantized.engine not in ("x86", "fbgemm"):
        return None
    if dtype == torch.float32:
        return HalfLinear
    return EightBitLinear if module.in_features % BLOCK == 0 and torch.cpu._is_vnni_supported() else None


def weight_bytes(config: Any, device: str, dtype: torch.dtype) -> int:
    """What `load_model` would take for a reader."""
    with torch.device("meta"):
        model = AutoModelForCausalLM.from_config(config)  # type: ignore[no-untyped-call]
    converted, as_stored = 0, dict[int, int]()
    for module in model.modules():
        if form := _faster_form(module, device, dtype):
            converted += module.weight.numel() * (2 if form is HalfLinear else 1)
        else:
            as_stored |= {id(each): each.numel() for each in module.parameters(False)}
    return int(converted + dtype.itemsize * sum(as_stored.values()))


def load_model(kind: Any, folder: Path, device: str, dtype: torch.dtype) -> Any:
    if device != "cpu":
        return kind.from_pretrained(folder, dtype=dtype).to(device).eval()
    model = kind.from_pretrained(folder, dtype="auto")  # As stored: a converted copy of it all may not fit.
    for module in list(model.modules()):
        for name, child in module.named_children():
            if form := _faster_form(child, device, dtype):
                setattr(module, name, form(child))
    for parameter in model.parameters():  # Not its buffers: the rotary table must stay in float32.
        parameter.data = parameter.data.to(dtype, copy=True)  # The copy lets go of the mapped file.
    return model.eval()
