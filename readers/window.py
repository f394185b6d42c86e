"""How long a prompt a model can take, and under which position scaling."""

import math
from dataclasses import dataclass
from typing import Any, Literal

Method = Literal["yarn", "linear", "ntk"]
LADDER = (2.0, 4.0)
# These declare room for output on top of the length that they were trained at.
_TRAINED = {("qwen3", 40_960): 32_768, ("qwen3_moe", 40_960): 32_768}


class Overflow(Exception):
    """A prompt and its output allowance pass what the model, or this machine, can hold."""


@dataclass(frozen=True)
class Scaling:
    """`method` is "none", one of ours, one that the model came with, or "server", whose factor is unknown."""

    method: str
    factor: float | None
    window: int


@dataclass(frozen=True)
class Window:
    """`native` is the model's window as shipped. Only unscaled rotary positions can be `extended`."""

    native: int
    extendable: bool
    shipped: Scaling

    @classmethod
    def of(cls, config: Any) -> "Window":
        text = config.get_text_config()
        declared = int(text.max_position_embeddings)
        rope = getattr(text, "rope_parameters", None) or {}
        kind = rope.get("rope_type")
        if kind not in (None, "default"):
            factor = float(rope.get("factor", 1))
            if kind == "yarn":
                declared = int(factor * rope["original_max_position_embeddings"])
            return cls(declared, False, Scaling(kind, factor, declared))
        native = _TRAINED.get((text.model_type, declared), declared)
        return cls(native, kind == "default", Scaling("none", 1.0, native))

    @property
    def longest(self) -> int:
        return int(self.native * LADDER[-1]) if self.extendable else self.native

    def choose(self, prompt_tokens: int, output_tokens: int, method: Method = "yarn") -> Scaling:
        """No scaling inside the native window, where it only hurts; else the least that fits."""
        needed = prompt_tokens + output_tokens
        if needed <= self.native:
            return self.shipped
        if needed > self.longest:
            how = f"{self.native:,} native, times {LADDER[-1]:g}" if self.extendable else "not extendable"
            raise Overflow(
                f"the prompt has {prompt_tokens:,} tokens and the answer may take {output_tokens:,},"
                f" but the reader holds {self.longest:,} ({how})"
            )
        factor = next(step for step in LADDER if needed <= self.native * step)
        return Scaling(method, factor, int(self.native * factor))


def rope_parameters(shipped: dict[str, Any], scaling: Scaling, head_size: int) -> dict[str, Any]:
    """The model's rotary settings with the scaling merged in. Replacing them would lose the base."""
    factor = scaling.factor or 1.0
    if scaling.method == "yarn":
        native = round(scaling.window / factor)
        return shipped | {
            "rope_type": "yarn",
            "factor": factor,
            "original_max_position_embeddings": native,
        }
    if scaling.method == "linear":
        return shipped | {"rope_type": "linear", "factor": factor}
    rotary_size = int(head_size * shipped.get("partial_rotary_factor", 1))
    stretch = math.pow(factor, rotary_size / (rotary_size - 2))
    return shipped | {"rope_theta": shipped["rope_theta"] * stretch}
