import json
import shlex
from itertools import pairwise

import pytest
import torch
from transformers import GptOssConfig, Qwen3Config

from pincite.readers.cache_layers import empty_cache
from pincite.readers.embedded import EmbeddedReader
from pincite.readers.plan import Load, make_plan
from pincite.readers.weights import weight_bytes

GIB = 2**30
SHAPE = {"num_hidden_layers": 32, "num_key_value_heads": 8, "head_dim": 128, "max_position_embeddings": 40_960}
SLIDING = {"use_sliding_window": True, "sliding_window": 4096, "max_window_layers": 8}
QWEN3_8B = SHAPE | {"num_hidden_layers": 36, "hidden_size": 4096, "intermediate_size": 12_288, "rope_theta": 1e6}


def plan(load, free=80 * GIB, **config):
    config = Qwen3Config(**config)
    return make_plan("Qwen/Qwen3-8B", config, load, "yarn", weight_bytes(config, "cuda", torch.bfloat16), free)


@pytest.mark.parametrize(
    ("load", "changes", "size"),
    [
        (Load(1, 0), {}, 128 * 1024),
        (Load(32_768, 0), {}, 4 * GIB),
        (Load(32_768, 0, cache_type="fp8"), {}, 2 * GIB),
        (Load(65_536, 8192, 3), {}, 27 * GIB),
        (Load(131_072, 0), SLIDING, 4.375 * GIB),
    ],
)
def test_kv_bytes(load, changes, size):
    assert plan(load, **SHAPE, **changes).kv_bytes == size


@pytest.mark.parametrize(("cache_type", "token"), [("float32", 256), ("int8", 72)])
@pytest.mark.parametrize(("changes", "spare"), [({}, 0), (SLIDING | {"sliding_window": 24, "max_window_layers": 1}, 1)])
def test_the_estimate_is_the_size_of_a_real_cache(tiny, changes, spare, cache_type, token):
    """A sliding layer holds its last token only while it attends to it: that is the spare."""
    model = EmbeddedReader(tiny(**changes), "cpu", torch.float32).model
    cache = empty_cache(model.config, cache_type == "int8")
    model(torch.ones(1, 100, dtype=torch.long), cache=cache, use_cache=True)
    planned = make_plan("tiny", model.config, Load(90, 10, cache_type=cache_type), "yarn", 4, GIB)
    assert planned.kv_bytes - spare * token == sum(layer.keys.nbytes + layer.values.nbytes for layer in cache.layers)


def test_eight_bits_take_little_more_than_half():
    assert 0.5 < plan(Load(8000, 0, cache_type="int8"), **SHAPE).kv_bytes / plan(Load(8000, 0), **SHAPE).kv_bytes < 0.55


def test_the_runnable_length_is_the_last_that_fits():
    planned = plan(Load(131_000, 72), 24 * GIB, **QWEN3_8B)
    assert (planned.trained, planned.declared, planned.fits) == (32_768, 40_960, False)
    assert planned.weight_bytes == pytest.approx(16.38e9, rel=1e-3)
    assert [plan(Load(planned.runnable, more), 24 * GIB, **QWEN3_8B).fits for more in (0, 1)] == [True, False]


def test_the_vllm_command_scales_only_where_it_must():
    words = shlex.split(plan(Load(131_000, 72), **QWEN3_8B).vllm_command)
    assert (
        " ".join(words[:8]) == "VLLM_NO_USAGE_STATS=1 vllm serve Qwen/Qwen3-8B --host 127.0.0.1 --max-model-len 131072"
    )
    rope = {"rope_type": "yarn", "factor": 4, "original_max_position_embeddings": 32_768, "rope_theta": 1e6}
    assert json.loads(words[-1]) == {"max_position_embeddings": 131_072, "rope_parameters": rope}
    assert "--hf-overrides" not in plan(Load(30_000, 72), **QWEN3_8B).vllm_command
    assert plan(Load(131_072, 1), **QWEN3_8B).vllm_command is None


def test_a_prompt_that_leaves_too_little_room_still_gets_the_command_for_the_longest_window():
    planned = plan(Load(131_000, 400), **QWEN3_8B)
    assert "--max-model-len 131072 " in planned.vllm_command and '"factor":4.0' in planned.vllm_command
    assert not planned.fits and "the reader holds 131,072" in planned.problem


@pytest.mark.parametrize(
    ("quantization", "size"),
    [
        ({"quant_method": "awq", "bits": 4, "group_size": 128, "modules_to_not_convert": None}, 6.1e9),
        ({"quant_method": "gptq", "bits": 8, "group_size": -1}, 9.44e9),
        ({"quant_method": "fp8"}, 9.44e9),
        ({"quant_method": "bitsandbytes", "load_in_4bit": True, "llm_int8_skip_modules": ["mlp.gate"]}, 6.4e9),
        ({"config_groups": {"all": {"weights": {"num_bits": 8}}}, "ignore": ["re:.*self_attn.*"]}, 10.95e9),
    ],
)
def test_a_quantized_model_is_counted_at_its_own_size(quantization, size):
    planned = plan(Load(8000, 400), 12 * GIB, **QWEN3_8B, quantization_config=quantization)
    assert (planned.weight_bytes, planned.fits) == (pytest.approx(size, rel=0.01), True)


def test_only_gpt_osss_experts_are_quantized():
    whole = ["model.layers.*.self_attn", "model.layers.*.mlp.router", "model.embed_tokens", "lm_head"]
    quantization = {"quant_method": "mxfp4", "modules_to_not_convert": whole}
    config = GptOssConfig(num_hidden_layers=24, num_local_experts=32, quantization_config=quantization)
    assert weight_bytes(config, "cuda", torch.bfloat16) == pytest.approx(13.76e9, rel=0.01)


@pytest.mark.parametrize(
    ("name", "kind", "parser"),
    [
        ("Qwen/Qwen3-8B", Qwen3Config, "qwen3"),
        ("Qwen/Qwen3-4B-Thinking-2507", Qwen3Config, "deepseek_r1"),
        ("Qwen/Qwen3-4B-Instruct-2507", Qwen3Config, None),
        ("openai/gpt-oss-20b", GptOssConfig, "openai_gptoss"),
    ],
)
def test_the_command_names_the_reasoning_parser(name, kind, parser):
    words = shlex.split(make_plan(name, kind(), Load(8000, 400), "yarn", 0, 80 * GIB).vllm_command)
    assert dict(pairwise(words)).get("--reasoning-parser") == parser
