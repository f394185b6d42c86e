"""The CUDA path on random weights in Qwen3-8B's shape. It downloads nothing."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

import torch
from tokenizers import Tokenizer, normalizers, pre_tokenizers
from tokenizers.models import WordLevel
from transformers import AutoModelForCausalLM, PreTrainedTokenizerFast, Qwen3Config

from pincite.evals.bench.line import Line, Setup, seconds
from pincite.readers.embedded import EmbeddedReader
from pincite.readers.hardware import best_dtype, free_memory
from pincite.readers.plan import Load, make_plan
from pincite.readers.reading import Prompt
from pincite.readers.weights import weight_bytes
from pincite.readers.window import Overflow

QWEN3_8B: dict[str, Any] = {
    "hidden_size": 4_096,
    "intermediate_size": 12_288,
    "num_hidden_layers": 36,
    "num_attention_heads": 32,
    "num_key_value_heads": 8,
    "head_dim": 128,
    "vocab_size": 151_936,
    "max_position_embeddings": 40_960,
}
_LENGTHS = (8_192, 32_768, 131_072)
_QUESTIONS = 16
_REPLY = 16
_WORDS = 1_000


def measure(setup: Setup, shape: dict[str, Any] = QWEN3_8B) -> Iterator[Line]:
    device = setup.models.device
    config = Qwen3Config(**shape)
    random = Random(0)
    dtype, on_gpu = best_dtype(device), device.startswith("cuda")
    with tempfile.TemporaryDirectory() as folder:
        config.save_pretrained(folder)
        number_tokenizer().save_pretrained(folder)
        free = free_memory(device)
        with torch.device(device):
            model = AutoModelForCausalLM.from_config(config, dtype=dtype).eval()  # type: ignore[no-untyped-call]
        reader = EmbeddedReader(Path(folder), device, dtype, cache_bytes=2**50, model=model)
    reader.eight_bit_cache = (cache_type := setup.models.settings.cache_type) == "int8"

    def said(count: int) -> str:
        return " ".join(str(random.randrange(_WORDS)) for _ in range(count))

    reader.read([Prompt("", said(64))], _REPLY)
    for length in (each // setup.shrink for each in _LENGTHS):
        text = said(length - 4 * _REPLY)
        first, *prompts = (Prompt("", f"{text} {said(_REPLY)}") for _ in range(1 + _QUESTIONS))
        reader.cache_for(str(length))
        if on_gpu:
            torch.cuda.reset_peak_memory_stats(device)
        try:
            usage = reader.read([first], _REPLY)[0].usage
        except Overflow as overflow:
            setup.models.progress.note(f"{length:,} tokens are not measured: {overflow}")
            continue
        yield Line(f"prefill of {length:,}", "tokens/s", usage.prompt_tokens / (usage.seconds_to_first_token or 1e-3))
        yield Line("decoding after it", "tokens/s", usage.output_tokens / (usage.output_seconds or 1e-3))
        if on_gpu:
            load = Load(length - _REPLY, _REPLY, cache_type=cache_type or str(dtype).removeprefix("torch."))
            plan = make_plan("random", config, load, "yarn", weight_bytes(config, device, dtype), free)
            planned = plan.weight_bytes + plan.kv_bytes + plan.workspace_bytes
            yield Line(
                "its peak memory", "GiB", torch.cuda.max_memory_allocated(device) / 2**30, planned / 2**30, "plan"
            )
        yield Line("cached questions on it", "a second", _QUESTIONS / seconds(reader.read, prompts, _REPLY))


def number_tokenizer() -> Any:
    """Each number below a thousand is a token."""
    plain = Tokenizer(WordLevel({str(number): number for number in range(_WORDS)}, "0"))
    plain.normalizer = normalizers.Replace("B", "1")  # Adapting finds where a text starts by telling "A" from "B".
    plain.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    template = "{% for message in messages %}1 {{ message.content }} {% endfor %}2"
    return PreTrainedTokenizerFast(tokenizer_object=plain, chat_template=template, eos_token="999")  # type: ignore[no-untyped-call]
