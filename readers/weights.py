"""Load a model in the form that this processor multiplies fastest."""

from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM


class HalfLinear(torch.nn.Module):
    """Float32 arithmetic on weights held in float16. Decoding waits on memory, so half the bytes is twice the pace."""

    weight = None  # Some models look at it to learn their precision.

    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        bias = None if linear.bias is None else linear.bias.detach().float()
        self._packed = torch.ops.quantized.linear_prepack_fp16(linear.weight.detach().float(), bias)

    def forward(self, states: torch.Tensor) -> Any:
        return torch.ops.quantized.linear_dynamic_fp16(states, self._packed)


def holds_halves(device: str, dtype: torch.dtype) -> bool:
    engine = torch.backends.quantized.engine
    return device == "cpu" and dtype == torch.float32 and engine in ("x86", "fbgemm")


def weight_bytes(config: Any, device: str, dtype: torch.dtype) -> int:
    """What `load_model` would take for a reader."""
    with torch.device("meta"):
        model = AutoModelForCausalLM.from_config(config)  # type: ignore[no-untyped-call]
    halved = [each for each in model.modules() if type(each) is torch.nn.Linear and holds_halves(device, dtype)]
    whole = {id(p): p.numel() for each in model.modules() if each not in halved for p in each.parameters(False)}
    return int(2 * sum(each.weight.numel() for each in halved) + dtype.itemsize * sum(whole.values()))


def load_model(kind: Any, folder: Path, device: str, dtype: torch.dtype) -> Any:
    if not holds_halves(device, dtype):
        return kind.from_pretrained(folder, dtype=dtype).to(device).eval()
    model = kind.from_pretrained(folder, dtype="auto")  # As stored: a float32 copy of it all may not fit.
    for module in list(model.modules()):
        for name, child in module.named_children():
            if type(child) is torch.nn.Linear:
                setattr(module, name, HalfLinear(child))
    return model.float().eval()
