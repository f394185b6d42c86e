"""Linear layers as integer products in ONNX Runtime. All else stays with transformers.

Weights have a scale for each output, and inputs one for each token, so no token depends on another.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import torch
from numpy.typing import NDArray

BLOCK = 64
_WEIGHT_LIMIT = 64  # Without VNNI, two products are added in 16 bits, which larger weights would overflow.
_PANEL = 256  # Outputs whose weights lie together. Rows of the whole matrix are too far apart for a processor's cache.
_ZERO_POINT = 128
_GRAPH = Path(__file__).with_suffix(".onnx")  # Compiled from the .onnxtxt beside it, which repeats BLOCK and the above.


def record_type(outputs: int, inputs: int) -> np.dtype[np.void]:
    """A layer is one record, which can be saved and mapped. Zeros fill its last panel."""
    panels = math.ceil(outputs / _PANEL)
    width = 16 * math.ceil(outputs / panels / 16)
    each_output = (panels * width,)
    return np.dtype(
        [("weights", "i1", (panels, inputs, width)), ("steps", "f4", each_output), ("offsets", "i4", each_output)]
    )


def converted(weight: torch.Tensor) -> NDArray[np.void]:
    record = np.zeros((), record_type(*weight.shape))
    panels, steps, offsets = (torch.from_numpy(record[name]) for name in ("weights", "steps", "offsets"))
    width = panels.shape[-1]
    for number, part in enumerate(torch.split(weight, width)):
        rows = slice(number * width, number * width + len(part))
        turned = (part.float().reshape(-1, BLOCK) @ torch.from_numpy(_rotation())).view(part.shape)
        steps[rows] = turned.abs().amax(1).clamp_(min=1e-12) / _WEIGHT_LIMIT
        offsets[rows] = turned.div_(steps[rows, None]).round_().sum(1) * _ZERO_POINT
        panels[number, :, : len(part)] = turned.to(torch.int8).T
    return record


class EightBitLinear(torch.nn.Module):
    weight = None  # Some models look at it to learn their precision.

    def __init__(self, record: NDArray[np.void], original: torch.nn.Linear) -> None:
        super().__init__()
        self.bias, self.out_features, self._session = original.bias, original.out_features, _session()
        weights = np.asarray(record["weights"])
        by_panel = {name: np.asarray(record[name]).reshape(len(weights), 1, -1) for name in ("steps", "offsets")}
        self._inputs = {"weights": weights, "rotation": _rotation(), **by_panel}

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        rows = states.detach().reshape(-1, states.shape[-1]).contiguous().numpy()
        (product,) = self._session.run(
            ["outputs"], self._inputs | {"rows": rows, "is_one_row": np.array(len(rows) == 1)}
        )
        outputs = torch.from_numpy(np.ascontiguousarray(product[:, : self.out_features])).view(*states.shape[:-1], -1)
        return outputs if self.bias is None else outputs + self.bias


@contextmanager
def cores_left_to_the_products() -> Iterator[None]:
    """For a pass over a few tokens. PyTorch's threads would have little to do, and spin on the cores while waiting."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@cache
def _rotation() -> NDArray[np.float32]:
    """A language model has a few huge activations, beside which the rest would round to nothing.

    Turning weights and inputs alike by a Hadamard matrix spreads those out and leaves the product as it was
    (QuaRot; Ashkboos et al., 2024).
    """
    matrix = np.ones((1, 1), np.float32)
    while len(matrix) < BLOCK:
        matrix = np.block([[matrix, matrix], [matrix, -matrix]])
    return matrix / np.float32(BLOCK**0.5)


@cache
def _session() -> Any:
    """The weights are inputs, so that one session serves every layer and they stay mapped from disk."""
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    options.enable_mem_pattern = False
    options.add_session_config_entry("session.intra_op.spin_duration_us", "1000")  # Waking a thread is slow.
    return onnxruntime.InferenceSession(_GRAPH, options, ["CPUExecutionProvider"])
