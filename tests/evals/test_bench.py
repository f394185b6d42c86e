import pytest
import torch
from torch.nn.functional import scaled_dot_product_attention

from pincite.evals.bench import bench, gpu
from pincite.evals.bench.line import Setup
from pincite.evals.compare import EXAMPLE
from pincite.pipeline import Models, Settings
from pincite.readers.attention import fused_causal, in_two_parts


def test_every_part_runs_at_a_small_size(tiny, monkeypatch):
    reader = str(tiny(max_position_embeddings=8192))  # Real readers and checkers have tests of their own.
    models = Models(Settings(profile="cpu", device="cpu", reader=reader, checker="reader", reader_kind="small"))
    monkeypatch.setattr("pincite.readers.checker.Checker.kind", lambda *_: "figure")
    for part in (
        "adding",
        "pages",
        "served",
        "start",
    ):  # Starting Python takes longer than they do. `scale` still does.
        monkeypatch.setattr(f"pincite.evals.bench.{part}.in_a_new_process", lambda work, *given: work(*given))
    lines = list(bench(models, EXAMPLE, questions=2, shrink=100))
    assert len(lines) >= 24
    assert all(line.ours > 0 for line in lines)
    assert [line.ours for line in lines if "top 10" in line.measure or "filter" in line.measure] == [1] * 4


def test_the_gpu_part_on_a_tiny_shape_reaches_factor_4(models):
    shape = gpu.QWEN3_8B | {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "head_dim": 8}
    shape |= {"vocab_size": 1000, "max_position_embeddings": 512}
    measures = [line.measure for line in gpu.measure(Setup(models, None, None, 64), shape)]
    assert [each for each in measures if each.startswith("prefill")] == [
        "prefill of 128",
        "prefill of 512",
        "prefill of 2,048",
    ]


def test_both_fast_attentions_equal_the_plain_one():
    torch.manual_seed(0)
    query, keys, values = torch.randn(1, 6, 5, 8), torch.randn(1, 2, 12, 8), torch.randn(1, 2, 12, 8)
    mask = torch.ones(5, 12, dtype=torch.bool).tril(7)[None, None]
    plain = scaled_dot_product_attention(query, keys, values, mask, scale=0.2, enable_gqa=True).numpy()
    assert in_two_parts(query, keys, values, mask, 7, 0.2).numpy() == pytest.approx(plain, abs=1e-5)
    assert fused_causal(query, keys, values, 0.2).numpy() == pytest.approx(plain, abs=1e-5)
