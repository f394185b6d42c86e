"""All that needs a GPU, against the same on the CPU. Run by `make test-gpu`. It downloads nothing."""

import os
from concurrent.futures import ThreadPoolExecutor
from random import Random

import faiss
import numpy as np
import pytest
import torch
from transformers import AutoModelForCausalLM, Qwen3Config

from pincite.evals.bench.gpu import QWEN3_8B, number_tokenizer
from pincite.readers.embedded import EmbeddedReader
from pincite.readers.hardware import best_dtype
from pincite.readers.reading import Prompt
from pincite.readers.window import Overflow
from pincite.retrievers.vectors import ExactIndex

DEVICE, NATIVE = os.environ.get("PINCITE_TEST_DEVICE", ""), 512
pytestmark = pytest.mark.skipif(not DEVICE, reason="run by `make test-gpu`")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Qwen3-8B's heads on a small body."""
    folder = tmp_path_factory.mktemp("random")
    small = {"hidden_size": 128, "intermediate_size": 256, "num_hidden_layers": 2, "num_attention_heads": 8}
    small |= {"num_key_value_heads": 2, "vocab_size": 1000, "max_position_embeddings": NATIVE}
    torch.manual_seed(0)
    AutoModelForCausalLM.from_config(Qwen3Config(**QWEN3_8B | small, initializer_range=0.1)).save_pretrained(folder)
    number_tokenizer().save_pretrained(folder)
    return folder


def numbers(count, seed=0):
    return Random(seed).choices(range(1000), k=count)


def prompts(length):
    return [Prompt("", " ".join(map(str, numbers(length) + numbers(5, seed)))) for seed in range(1, 5)]


def texts(readings):
    return [reading.text for reading in readings]


@pytest.mark.parametrize("factor", [1, 2, 4])
def test_the_reader_says_what_it_says_on_the_cpu_under_yarn(folder, factor):
    asked = prompts(factor * NATIVE - 40)
    expected, found = (EmbeddedReader(folder, device, torch.float32).read(asked, 6) for device in ("cpu", DEVICE))
    assert {reading.scaling.factor for reading in found} == {factor}
    assert texts(found) == texts(expected)
    assert len(set(found[0].text.split())) > 1


@pytest.mark.parametrize("factor", [1, 4])
def test_the_devices_own_precision_and_kernels_give_nearly_the_same_losses(folder, factor):
    ids = numbers(factor * NATIVE - 8)
    expected = EmbeddedReader(folder, "cpu", torch.float32).losses(ids, 64)
    found = EmbeddedReader(folder, DEVICE, best_dtype(DEVICE)).losses(ids, 64)
    assert np.abs(np.subtract(found, expected)).mean() < 0.1 * np.std(expected)


def test_a_cached_prefix_changes_no_reply(folder):
    warm, cold = (EmbeddedReader(folder, DEVICE, torch.float32, cache_bytes=size) for size in (2**30, 0))
    first, *others = prompts(3 * NATIVE)
    warm.read([first], 6)
    cached, fresh = ([reader.read([prompt], 6)[0] for prompt in others] for reader in (warm, cold))
    assert texts(cached) == texts(fresh)
    assert min(reading.usage.cached_tokens for reading in cached) > 2 * NATIVE


@pytest.mark.skipif(not DEVICE.startswith("cuda"), reason="needs CUDA")
def test_a_full_card_is_an_overflow_and_the_reader_goes_on(folder):
    reader, asked = EmbeddedReader(folder, DEVICE, torch.float32), prompts(100)
    expected = texts(reader.read(asked, 6))
    hook = reader.model.register_forward_hook(lambda *_: torch.empty(2**42, dtype=torch.uint8, device=DEVICE))
    with hook, pytest.raises(Overflow, match="ran out of memory"):
        reader.read(asked, 6)
    assert texts(reader.read(asked, 6)) == expected


@pytest.mark.skipif(not faiss.get_num_gpus(), reason="needs faiss-gpu in place of faiss-cpu")
def test_faiss_finds_on_the_gpu_what_it_finds_on_the_cpu_under_a_filter_and_from_many_threads():
    vectors = np.random.default_rng(0).normal(size=(20_000, 1024)).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)

    def search(device, stride):
        allowed = np.arange(1, len(vectors), stride)
        return ExactIndex(allowed, vectors[allowed], device).search(vectors[0], 20)

    strides = [2, 3, 7, 50, 400, 5000] * 4
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda stride: search(DEVICE, stride), strides))
    assert found == [pytest.approx(search("cpu", stride), abs=1e-5) for stride in strides]
