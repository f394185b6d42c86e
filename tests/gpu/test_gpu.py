"""All that needs a GPU, against the same on the CPU. Run by `make test-gpu`. It downloads nothing."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

import faiss
import numpy as np
import pytest
import torch
from tokenizers import Tokenizer, decoders, pre_tokenizers
from tokenizers.models import BPE
from transformers import (
    AutoModel,
    AutoModelForCausalLM,
    AutoModelForSeq2SeqLM,
    AutoModelForSequenceClassification,
    BertConfig,
    PreTrainedTokenizerFast,
    Qwen3Config,
    T5Config,
)

from pincite.evals.adaptation import adapt
from pincite.evals.bench.gpu import QWEN3_8B, number_tokenizer
from pincite.pipeline import Library, Models, Settings
from pincite.pipeline.answering.schema import Reply, schema_of
from pincite.readers.embedded import EmbeddedReader
from pincite.readers.hardware import best_dtype
from pincite.readers.reading import Prompt
from pincite.readers.t5 import T5Judge
from pincite.readers.window import Overflow
from pincite.retrievers.embedder import Embedder
from pincite.retrievers.reranker import Reranker
from pincite.retrievers.sentence_models import TorchEmbedding, TorchScoring
from pincite.retrievers.vectors import ExactIndex
from tests.standins import HashEmbedder

DEVICE, NATIVE = os.environ.get("PINCITE_TEST_DEVICE", ""), 512
SPELLER_NATIVE = 8_192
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


@pytest.fixture(scope="module")
def speller(folder, tmp_path_factory):
    """A token is a byte. It prefers the bytes that close a string or a list, so that its JSON comes to an end."""
    vocabulary = {byte: number for number, byte in enumerate(sorted(pre_tokenizers.ByteLevel.alphabet()))}
    plain = Tokenizer(BPE(vocabulary, []))
    plain.pre_tokenizer, plain.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    template = "{% for message in messages %}{{ message.content }}<end>{% endfor %}"
    model = AutoModelForCausalLM.from_pretrained(folder, max_position_embeddings=SPELLER_NATIVE).requires_grad_(False)
    model.model.embed_tokens.weight[:, 0] = 100
    model.lm_head.weight[:, 0] = 0
    model.lm_head.weight[[vocabulary['"'], vocabulary["]"]], 0] = torch.tensor([2.0, 1.0])
    model.save_pretrained(own := tmp_path_factory.mktemp("speller"))
    PreTrainedTokenizerFast(tokenizer_object=plain, chat_template=template, eos_token="<end>").save_pretrained(own)
    return own


def numbers(count, seed=0):
    return Random(seed).choices(range(1000), k=count)


def prompts(length):
    return [Prompt("", " ".join(map(str, numbers(length) + numbers(5, seed)))) for seed in range(1, 5)]


def on_the_cpu(folder):
    """In plain float32, without the eight-bit layers."""
    return EmbeddedReader(folder, "cpu", torch.float32, model=AutoModelForCausalLM.from_pretrained(folder))


def texts(readings):
    return [reading.text for reading in readings]


@pytest.mark.parametrize("factor", [1, 2, 4])
def test_the_reader_says_what_it_says_on_the_cpu_under_yarn(folder, factor):
    asked = prompts(factor * NATIVE - 40)
    expected, found = on_the_cpu(folder).read(asked, 6), EmbeddedReader(folder, DEVICE, torch.float32).read(asked, 6)
    assert {reading.scaling.factor for reading in found} == {factor}
    assert texts(found) == texts(expected)
    assert len(set(found[0].text.split())) > 1


@pytest.mark.parametrize("eight_bit_cache", [False, True])
@pytest.mark.parametrize("factor", [1, 4])
def test_the_devices_own_precision_and_kernels_give_nearly_the_same_losses(folder, factor, eight_bit_cache):
    ids = numbers(factor * NATIVE - 8)
    expected = on_the_cpu(folder).losses(ids, 64)
    found = EmbeddedReader(folder, DEVICE, best_dtype(DEVICE), eight_bit_cache=eight_bit_cache).losses(ids, 64)
    assert np.abs(np.subtract(found, expected)).mean() < 0.1 * np.std(expected)


def test_a_cached_prefix_changes_no_reply(folder):
    warm, cold = (EmbeddedReader(folder, DEVICE, torch.float32, cache_bytes=size) for size in (2**30, 0))
    first, *others = prompts(3 * NATIVE)
    warm.read([first], 6)
    cached, fresh = ([reader.read([prompt], 6)[0] for prompt in others] for reader in (warm, cold))
    assert texts(cached) == texts(fresh)
    assert min(reading.usage.cached_tokens for reading in cached) > 2 * NATIVE


@pytest.mark.parametrize("factor", [1, 4])
def test_replies_are_held_to_the_engines_schema_under_yarn(speller, factor):
    text = " ".join(map(str, numbers(factor * SPELLER_NATIVE // 6)))
    asked = [Prompt("Read.", f"{text} {question}", schema=schema_of(Reply)) for question in ("Who?", "When?")]
    for reading in EmbeddedReader(speller, DEVICE, best_dtype(DEVICE)).read(asked, 1000):
        assert (reading.finished, reading.scaling.factor) == (True, factor)
        assert list(json.loads(reading.text)) == list(Reply.model_fields)
        Reply.model_validate_json(reading.text)


def test_the_engine_reads_a_contract_past_the_native_window_and_takes_no_noise_for_an_answer(speller):
    without = {"vectors", "reranker"}
    models = Models(Settings(profile="gpu", device=DEVICE, reader=str(speller), embedder="hash", without=without))
    vars(models).update(embedder=HashEmbedder())
    clauses = (f"{n}. The Seller shall deliver lot {n} within {n + 9} days." for n in range(1, 280))
    with Library(None, models=models) as library:
        library.add_bytes("lots.txt", "\n\n".join(clauses).encode())
        answer = library.ask("When is lot 200 due?", mode="window")
    assert (answer.scaling.method, answer.scaling.factor) == ("yarn", 4)
    assert answer.usage.prompt_tokens > 2 * SPELLER_NATIVE
    assert answer.status in ("not_found", "needs_review")


@pytest.mark.parametrize("kept_activations", [0, 10**9])
def test_adapting_lowers_the_loss_and_gives_a_scaled_reader(folder, monkeypatch, kept_activations):
    monkeypatch.setattr("pincite.readers.adaptation.trainer._KEPT_ACTIVATIONS", kept_activations)
    Path("texts").mkdir()
    for seed in range(4):
        sentences = (" ".join(map(str, range(first, first + 12))) for first in numbers(120, seed) if first < 988)
        Path("texts", f"{seed}.txt").write_text("\n\n".join(sentences))
    models = Models(Settings(profile="cpu", device=DEVICE, reader=str(folder)))
    report = adapt(models, 2 * NATIVE, "texts", "out", budget=100 * 512, buckets=(256, 512), tolerance=1)
    losses = [each["loss"] for each in report["training_loss"]]
    assert np.mean(losses[-5:]) < np.mean(losses[:5]) - 0.5
    assert EmbeddedReader(Path("out"), DEVICE, best_dtype(DEVICE)).read(prompts(9), 2)[0].scaling.factor == 2


def saved(kind, config, name):
    torch.manual_seed(0)
    kind.from_config(config).save_pretrained(name)
    tokenizer = number_tokenizer()
    tokenizer.pad_token, tokenizer.chat_template = "998", None
    tokenizer.save_pretrained(name)
    return Path(name)


def test_the_embedder_reranker_and_checker_say_nearly_what_they_say_on_the_cpu():
    bert = BertConfig(vocab_size=1000, hidden_size=48, num_hidden_layers=2, initializer_range=0.1, num_labels=1)
    t5 = T5Config(vocab_size=1000, d_model=48, d_ff=96, num_layers=2, decoder_start_token_id=0)
    embedder, reranker = saved(AutoModel, bert, "e"), saved(AutoModelForSequenceClassification, bert, "r")
    checker, some = saved(AutoModelForSeq2SeqLM, t5, "c"), [" ".join(map(str, numbers(n, n))) for n in (3, 40, 700)]

    def said(device):
        on = device, best_dtype(device)
        vectors = Embedder(TorchEmbedding("e", embedder, *on)).embed(some)
        scores = Reranker(TorchScoring(reranker, *on)).score("1 2", some)
        return vectors, np.array(scores), np.log(T5Judge(checker, *on).odds(some, ["1", "2"]))

    for found, expected, error in zip(said(DEVICE), said("cpu"), (0.02, 0.05, 0.1), strict=True):
        assert found == pytest.approx(expected, abs=error)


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
