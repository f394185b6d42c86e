"""What a length costs on a model, worked out from its configuration alone."""

import json
import re
import shlex
from bisect import bisect_right
from dataclasses import dataclass, replace
from typing import Any

from pincite.readers.memory import WORKSPACE_BYTES, CacheShape
from pincite.readers.window import Method, Overflow, Scaling, Window, rope_parameters

VALUE_BYTES = {"bfloat16": 2, "float16": 2, "float32": 4, "fp8": 1}
# vLLM's reasoning parsers, by how the model's type starts.
_PARSERS = {
    "qwen3": "qwen3",
    "gpt_oss": "openai_gptoss",
    "deepseek_v3": "deepseek_v3",
    "glm4_moe": "glm45",
    "gemma4": "gemma4",
    "seed_oss": "seed_oss",
    "minimax_m2": "minimax_m2",
}


@dataclass(frozen=True)
class Load:
    """`concurrency` requests at once, each of a prompt and its output."""

    tokens: int
    output: int
    concurrency: int = 1
    cache_type: str = "bfloat16"


@dataclass(frozen=True)
class Serving:
    """The requests that Pincite sends at once, and the share of the GPU that it leaves to vLLM."""

    concurrency: int = 8
    gpu_share: float = 0.85


@dataclass(frozen=True)
class Plan:
    """`runnable` is for each request under this load. `problem` says why the load does not fit.

    If the prompt fits the longest window but its output does not, the command serves that window.
    """

    model: str
    load: Load
    trained: int
    declared: int
    runnable: int
    effective: int | None
    scaling: Scaling | None
    shape: CacheShape
    kv_bytes: int
    weight_bytes: int
    workspace_bytes: int
    free_bytes: int
    fits: bool
    problem: str | None
    vllm_command: str | None


def make_plan(
    model: str,
    config: Any,
    load: Load,
    method: Method,
    weights: int,
    free: int,
    effective: int | None = None,
    serving: Serving | None = None,
) -> Plan:
    window = Window.of(config)
    shape = CacheShape.of(config)
    text = config.get_text_config()
    total = load.tokens + load.output
    size = shape.eight_bit_size if load.cache_type == "int8" else VALUE_BYTES[load.cache_type]
    scaling = problem = None
    try:
        scaling = window.choose(load.tokens, load.output, method)
        shape.require(total, size, free - weights, load.concurrency)
    except Overflow as overflow:
        problem = str(overflow)
    room = free - weights - WORKSPACE_BYTES
    lengths = range(1, window.longest + 1)
    rope = getattr(text, "rope_parameters", None) or {}
    command = None
    if load.tokens < window.longest:
        served = replace(load, output=min(load.output, window.longest - load.tokens))
        stretched = window.choose(served.tokens, served.output, method)
        command = _vllm_command(model, config, served, stretched, serving or Serving())
    return Plan(
        model=model,
        load=load,
        trained=rope.get("original_max_position_embeddings", window.native),
        declared=text.max_position_embeddings,
        runnable=bisect_right(lengths, room, key=lambda tokens: shape.bytes(tokens, size, load.concurrency)),
        effective=effective,
        scaling=scaling,
        shape=shape,
        kv_bytes=shape.bytes(total, size, load.concurrency),
        weight_bytes=weights,
        workspace_bytes=WORKSPACE_BYTES,
        free_bytes=free,
        fits=problem is None,
        problem=problem,
        vllm_command=command,
    )


def _vllm_command(model: str, config: Any, load: Load, scaling: Scaling, serving: Serving) -> str:
    """Without --host vLLM listens on every interface, and without the variable it reports its use."""
    text = config.get_text_config()
    words = ["VLLM_NO_USAGE_STATS=1", "vllm", "serve", model, "--host", "127.0.0.1"]
    words += ["--max-model-len", str(load.tokens + load.output)]
    # vLLM pages its cache, so short requests share the room of one long one.
    words += ["--max-num-seqs", str(max(load.concurrency, serving.concurrency))]
    words += ["--gpu-memory-utilization", str(serving.gpu_share), "--enable-prompt-tokens-details"]
    if parser := _reasoning_parser(model, text.model_type):
        words += ["--reasoning-parser", parser]
    if load.cache_type in ("fp8", "int8"):
        words += ["--kv-cache-dtype", "fp8"]
    elif load.cache_type != "bfloat16":
        words += ["--dtype", load.cache_type]
    # vLLM's longest length is max_position_embeddings, whatever the factor.
    overrides: dict[str, Any] = {"max_position_embeddings": scaling.window}
    if scaling != Window.of(config).shipped:
        overrides["rope_parameters"] = rope_parameters(text.rope_parameters, scaling, CacheShape.of(config).head_size)
    if scaling.window > text.max_position_embeddings or "rope_parameters" in overrides:
        nested = overrides if text is config else {"text_config": overrides}
        words += ["--hf-overrides", json.dumps(nested, separators=(",", ":"))]
    return shlex.join(words)


def _reasoning_parser(model: str, model_type: str) -> str | None:
    """Without one, vLLM holds the thoughts to the schema too. A config does not say whether its model thinks."""
    words = set(re.split(r"[\W_]+", model.rpartition("/")[2].lower()))
    if words & {"thinking", "r1", "qwq"} and model_type.startswith(("qwen", "llama", "deepseek")):
        return "deepseek_r1"  # These cannot stop, and their templates open the thoughts.
    if words & {"instruct", "coder"} and model_type.startswith("qwen"):
        return None
    return next((parser for start, parser in _PARSERS.items() if model_type.startswith(start)), None)
