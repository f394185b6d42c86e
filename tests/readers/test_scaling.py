import math

import pytest
import torch
from transformers import GPT2Config, Qwen3Config

from pincite.readers.embedded import EmbeddedReader
from pincite.readers.reading import Prompt
from pincite.readers.window import Overflow, Scaling, Window

BASE, HEAD, NATIVE = 100_000, 64, 8192  # SmolLM2's.
PLAIN = [BASE ** (-2 * i / HEAD) for i in range(HEAD // 2)]


def yarn(factor):
    """Peng et al. (2023), section 3.2: pairs that turn over 32 times are kept, and those under once divided."""

    def pair_turning(turns):
        return HEAD * math.log(NATIVE / (2 * math.pi * turns)) / (2 * math.log(BASE))

    low, high = math.floor(pair_turning(32)), math.ceil(pair_turning(1))
    ramps = [min(max((i - low) / (high - low), 0), 1) for i in range(HEAD // 2)]
    return [frequency * (1 - ramp + ramp / factor) for frequency, ramp in zip(PLAIN, ramps, strict=True)]


@pytest.fixture(scope="module")
def reader(small_folder):
    return EmbeddedReader(small_folder, "cpu", torch.float32)


@pytest.mark.parametrize(
    ("method", "factor", "frequencies", "attention"),
    [
        ("yarn", 2.0, yarn(2), 0.1 * math.log(2) + 1),
        ("yarn", 4.0, yarn(4), 0.1 * math.log(4) + 1),
        ("linear", 2.0, [frequency / 2 for frequency in PLAIN], 1),
        ("ntk", 2.0, [(BASE * 2 ** (HEAD / (HEAD - 2))) ** (-2 * i / HEAD) for i in range(HEAD // 2)], 1),
        ("none", 1.0, PLAIN, 1),
    ],
)
def test_the_loaded_rotary_table_follows_the_formula(reader, method, factor, frequencies, attention):
    reader.scale(Scaling(method, factor, int(NATIVE * factor)))
    cos, sin = reader.model.model.rotary_emb(torch.zeros(1), torch.tensor([[1]]))
    assert torch.atan2(sin, cos).flatten()[: HEAD // 2].tolist() == pytest.approx(frequencies, rel=1e-4)
    assert torch.hypot(sin, cos).flatten().tolist() == pytest.approx([attention] * HEAD, rel=1e-5)


def test_the_smallest_factor_that_holds_prompt_and_answer_is_chosen():
    window = Window.of(Qwen3Config(max_position_embeddings=40_960))
    assert window.choose(32_700, 68) == Scaling("none", 1, 32_768)
    assert window.choose(32_700, 69) == Scaling("yarn", 2, 65_536)
    assert window.choose(70_000, 69) == Scaling("yarn", 4, 131_072)
    with pytest.raises(Overflow, match=r"131,072 tokens .* 1, but the reader holds 131,072"):
        window.choose(131_072, 1)


def test_a_model_that_is_already_scaled_is_not_scaled_again(tiny):
    rope = {"rope_type": "yarn", "factor": 2.0, "original_max_position_embeddings": 128, "rope_theta": 1e4}
    reader = EmbeddedReader(tiny(rope_parameters=rope, max_position_embeddings=256), "cpu", torch.float32, "linear")
    assert reader.read([Prompt("Read.", "word " * 150)], 1)[0].scaling == Scaling("yarn", 2, 256)
    with pytest.raises(Overflow, match="not extendable"):
        reader.read([Prompt("Read.", "word " * 300)], 1)[0]


def test_a_model_without_rotary_positions_reads_its_own_window_and_no_more(tiny):
    reader = EmbeddedReader(tiny(GPT2Config, head_dim=8, num_key_value_heads=4), "cpu", torch.float32)
    assert reader.read([Prompt("Read.", "word " * 50)], 2)[0].scaling.method == "none"
    with pytest.raises(Overflow, match="not extendable"):
        reader.read([Prompt("Read.", "word " * 150)], 2)[0]
