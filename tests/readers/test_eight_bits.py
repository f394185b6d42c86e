import os
import shutil
from pathlib import Path

import onnx.parser
import pytest
import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

from pincite.readers import eight_bits, weights
from pincite.readers.eight_bits import EightBitLinear, converted
from pincite.readers.weights import load_model, weight_bytes

WIDE = {"hidden_size": 64, "intermediate_size": 2048}
IDS = torch.tensor([[5, 6, 7]])


@torch.inference_mode()
def test_a_huge_activation_does_not_drown_the_others_and_no_token_depends_on_another():
    torch.manual_seed(0)
    linear, states = torch.nn.Linear(256, 96), torch.randn(1, 9, 256)
    states[..., 7] = 200
    linear.weight[:, 7] *= 0.01
    exact, rounded = linear(states), EightBitLinear(converted(linear.weight), linear)
    step = 200 / 127
    unrotated = linear((states / step).round() * step)
    assert (rounded(states) - exact).norm() < 0.5 * (unrotated - exact).norm()
    assert torch.allclose(rounded(states[:, :1]), rounded(states)[:, :1], atol=1e-5)


def test_the_largest_integers_do_not_overflow():
    linear, states = torch.nn.Linear(128, 8, bias=False).requires_grad_(False), torch.zeros(3, 128)
    linear.weight.zero_()[:, ::64] = states[:, ::64] = 1  # Rotated, these are all alike.
    rounded = EightBitLinear(converted(linear.weight), linear)
    assert rounded(states).flatten().tolist() == pytest.approx([2] * 24, rel=1e-4)


@pytest.mark.parametrize("outputs", [1, 256, 257, 576, 1_031, 4_100])
@torch.inference_mode()
def test_each_output_keeps_its_place_whatever_the_panels(outputs):
    torch.manual_seed(0)
    linear, states = torch.nn.Linear(128, outputs), torch.randn(2, 3, 128)
    torch.testing.assert_close(
        EightBitLinear(converted(linear.weight), linear)(states), linear(states), atol=0.05, rtol=0
    )


@torch.inference_mode()
def test_a_real_model_predicts_nearly_what_it_does_in_float32(small_folder):
    text = "The Tenant shall pay the rent on the first day of each month, and shall keep the premises in good repair."
    ids = AutoTokenizer.from_pretrained(small_folder)(text, return_tensors="pt").input_ids
    exact = AutoModelForCausalLM.from_pretrained(small_folder, dtype=torch.float32)(ids).logits[0].log_softmax(-1)
    model = load_model(AutoModelForCausalLM, small_folder, "cpu", torch.float32)
    assert (exact.exp() * (exact - model(ids).logits[0].log_softmax(-1))).sum(-1).mean() < 0.1
    layers = sum(each._inputs["weights"].nbytes for each in model.modules() if isinstance(each, EightBitLinear))
    held = layers + sum(each.nbytes for each in (*model.parameters(), model.get_input_embeddings().weight))
    assert weight_bytes(AutoConfig.from_pretrained(small_folder), "cpu", torch.float32) == held


@pytest.fixture
def load(monkeypatch):
    """Gives the logits, and whether the weights had to be converted."""
    monkeypatch.setattr(weights, "user_cache_path", lambda name: Path("cache"))

    def loaded(folder):
        steps = []
        model = load_model(AutoModelForCausalLM, folder, "cpu", torch.float32, lambda *done: steps.append(done))
        return model(IDS).logits.sum().item(), bool(steps)

    return loaded


def test_weights_are_converted_once_and_again_when_they_change(tiny, load):
    folder = tiny(**WIDE)
    first, converts = load(folder)
    assert converts
    assert load(folder) == (first, False)
    other = tiny(**WIDE, initializer_range=0.1)
    shutil.copy(other / "model.safetensors", folder)
    assert load(folder) == load(other) != (first, True)
    assert len(list(Path("cache").rglob("layers"))) == 2


def test_a_conversion_that_was_cut_short_is_not_used(tiny, load, monkeypatch):
    folder = tiny(**WIDE)
    with monkeypatch.context() as failing:
        failing.setattr(os, "fsync", lambda _: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            load(folder)
    assert load(folder)[1]


def test_without_a_cache_to_write_to_they_are_converted_in_memory(tiny, load):
    folder = tiny(**WIDE)
    Path("cache").touch()
    in_memory = load(folder)
    Path("cache").unlink()
    assert load(folder) == in_memory


def test_the_committed_graph_is_its_source_compiled():
    compiled = Path(eight_bits.__file__).resolve().with_suffix(".onnx")
    assert onnx.load(compiled).graph == onnx.parser.parse_model(compiled.with_suffix(".onnxtxt").read_text()).graph
