"""The embedded reader's prefill beside plain matrix multiplication, and its decoding beside transformers' own.

With a server named, the profile's reader also decodes beside that, which should serve the same model.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import torch

from pincite.evals.bench.line import Line, Setup, seconds
from pincite.evals.grid.filler import made_up_minutes
from pincite.pipeline import Models, PinciteError
from pincite.pipeline.models.hub import model_folder
from pincite.readers.embedded import PREFILL_CHUNK, EmbeddedReader
from pincite.readers.hardware import best_dtype
from pincite.readers.reading import Prompt, Reader

_DECODED = 32


def stock_chat(models: Models) -> Any:
    from transformers import pipeline

    folder = model_folder(models.settings.reader or models.profile.reader, models.progress)
    has_bfloat16 = models.device == "cpu" and torch.cpu._is_avx512_bf16_supported()
    dtype = torch.bfloat16 if has_bfloat16 else best_dtype(models.device)
    return pipeline("text-generation", str(folder), dtype=dtype, device=models.device)


def measure(setup: Setup) -> Iterator[Line]:
    models = setup.models
    sentences = list(islice(made_up_minutes(0), max(60 // setup.shrink, 8)))
    served = models.reader if models.settings.server else None
    if served:
        models = Models(models.settings.model_copy(update={"server": None, "reader": None}), models.progress)
    reader, text = models.reader, " ".join(sentences)
    prompts = [Prompt("Copy exactly.", f'{text}\n\nCopy three sentences, from "{each}" on.') for each in sentences[:8]]
    assert isinstance(reader, EmbeddedReader)
    reader.read([Prompt("Warm up.", "Yes?")], 1)
    usage = reader.read(prompts[:1], 1)[0].usage
    config = reader.model.config.get_text_config()
    rate = _operations(config, usage.prompt_tokens) / (usage.seconds_to_first_token or 1e-3)
    yield Line(
        f"prefill of {usage.prompt_tokens:,} tokens",
        "GFLOP/s",
        rate / 1e9,
        _multiplying(config, models) / 1e9,
        "matrix multiplication",
    )

    chat = stock_chat(models)
    messages = Prompt("Copy exactly.", f"{sentences[0]}\n\nCopy it ten times.").messages()
    chat(messages, max_new_tokens=2)
    one, more = (
        seconds(chat, messages, max_new_tokens=n, min_new_tokens=n, do_sample=False) for n in (1, 1 + _DECODED)
    )
    theirs, guesses = _DECODED / (more - one), reader.guesses
    yield Line("decoding a copied passage", "tokens/s", ours := _decoding(reader, prompts[:1]), theirs, "transformers")
    if served:
        yield Line("the same", "tokens/s", ours, _decoding(served, prompts[:1], 8 * _DECODED), "the server")
    yield Line("decoding eight together", "tokens/s", _decoding(reader, prompts), theirs, "transformers")
    reader.guesses = 0
    yield Line("decoding with no guessing", "tokens/s", _decoding(reader, prompts[:1]), theirs, "transformers")
    reader.guesses = guesses


def _decoding(reader: Reader, prompts: Sequence[Prompt], allowance: int = 2 * _DECODED) -> float:
    used = [reading.usage for reading in reader.read(prompts, allowance)]
    if not (spent := sum(each.output_seconds for each in used)):
        raise PinciteError("the reader wrote nothing, so its decoding cannot be timed")
    return sum(each.output_tokens for each in used) / spent


def _operations(config: Any, tokens: int) -> float:
    """Two for each weight of the layers and each token, and those of causal attention."""
    size = getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
    heads, shared = config.num_attention_heads, config.num_key_value_heads
    weights = config.hidden_size * (2 * size * (heads + shared) + 3 * config.intermediate_size)
    return float(config.num_hidden_layers * tokens * 2 * (weights + heads * size * tokens))


def _multiplying(config: Any, models: Models) -> float:
    """The best of ten, at the shape of the reader's largest layer."""
    rows = PREFILL_CHUNK
    inner = config.hidden_size
    outer = config.intermediate_size
    dtype = best_dtype(models.device)
    left, right = (torch.randn(size, inner, dtype=dtype, device=models.device) for size in (rows, outer))
    best = min(seconds(lambda: float(torch.nn.functional.linear(left, right)[0, 0])) for _ in range(10))
    return float(2 * rows * inner * outer / best)
