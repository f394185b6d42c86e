import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import faiss
import numpy as np
import onnx.parser
import pytest
import torch
from transformers import AutoTokenizer

from pincite.pipeline import Progress
from pincite.pipeline.models.hub import model_folder
from pincite.retrievers import minilm
from pincite.retrievers import vectors as faiss_indexes
from pincite.retrievers.embedder import Embedder
from pincite.retrievers.instruction import TASK
from pincite.retrievers.reranker import Reranker
from pincite.retrievers.sentence_models import TorchEmbedding, TorchScoring
from pincite.retrievers.vectors import ExactIndex

FILLER = "The weather on the coast was mild and the gulls were loud. " * 80


def test_a_gpu_is_given_the_scope_alone_and_no_filter_to_ignore(monkeypatch):
    moved = []
    monkeypatch.setattr(faiss, "get_num_gpus", lambda: 2)
    monkeypatch.setattr(faiss, "index_cpu_to_gpu", lambda _, gpu, index: moved.append(gpu) or index, raising=False)
    monkeypatch.setattr("pincite.retrievers.vectors._gpu_resources", lambda: None)
    vectors = np.eye(3, dtype=np.float32)
    found = ExactIndex(np.array([700, 701, 702]), vectors, "cuda:1").search(vectors[1], 10)
    assert (moved, found, next(iter(found))) == ([1], {700: 0, 701: 1, 702: 0}, 701)


def test_the_gpus_resources_are_capped_and_used_by_one_thread_at_a_time(monkeypatch):
    used = []

    def use(what):
        with ThreadPoolExecutor(1) as other:
            used.append((what, other.submit(faiss_indexes._GPU_TURN.acquire, blocking=False).result()))

    class Resources:
        def setTempMemory(self, size):
            use(size)

    class OnGpu:
        def __init__(self, resources, gpu, index):
            self.index = index
            use("copy")

        def search(self, *arguments):
            use("search")
            return self.index.search(*arguments)

        def __del__(self):
            use("free")

    monkeypatch.setattr(faiss, "get_num_gpus", lambda: 1)
    monkeypatch.setattr(faiss, "StandardGpuResources", Resources, raising=False)
    monkeypatch.setattr(faiss, "index_cpu_to_gpu", OnGpu, raising=False)
    monkeypatch.setattr(faiss_indexes, "_gpu_resources", faiss_indexes._gpu_resources.__wrapped__)
    vectors = np.eye(3, dtype=np.float32)
    ExactIndex(np.arange(3), vectors, "cuda").search(vectors[1], 1)
    assert used == [(what, False) for what in (faiss_indexes.GPU_WORKSPACE_BYTES, "copy", "search", "free")]


def test_vectors_are_those_of_the_models_own_library(models):
    from sentence_transformers import SentenceTransformer

    texts = ["Rent is due monthly.", FILLER[:700], "Yes", "Rent is due monthly."]
    theirs = SentenceTransformer(str(model_folder(models.name("embedder"), Progress())), device="cpu").encode(texts)
    assert (models.embedder.embed(texts[2:3]) @ theirs[2])[0] > 0.98
    assert (models.embedder.embed(texts) * theirs).sum(axis=1).min() > 0.98


def test_scores_are_those_of_the_models_own_library(models):
    texts = ["Rent is due monthly.", FILLER[:700], "The tenant pays on the first day of each month.", "Yes"]
    theirs = Reranker(TorchScoring(model_folder(models.name("reranker"), Progress()), "cpu", torch.float32))
    expected = theirs.score("When is rent paid?", texts)
    assert models.reranker.score("When is rent paid?", texts) == pytest.approx(expected, abs=0.5)


def test_a_vector_does_not_depend_on_the_texts_beside_it(models):
    alone, beside = (models.embedder.embed(["Rent is due.", *more])[0] for more in ([], [FILLER[:90], "No"]))
    assert alone @ beside > 0.9999


def test_the_compiled_layer_is_that_of_its_source():
    compiled = Path(minilm.__file__).resolve().with_suffix(".onnx")
    built, source = onnx.load(compiled), onnx.parser.parse_model(compiled.with_suffix(".onnxtxt").read_text())
    assert (built.graph, built.functions) == (source.graph, source.functions)


def test_the_embedder_reads_past_its_window(models):
    plain, longer = models.embedder.embed([FILLER, FILLER + "The tenant pays rent monthly. " * 40])
    query = models.embedder.embed(["When is rent paid?"], "query")[0]
    assert longer @ query > plain @ query + 0.1


def test_the_reranker_reads_past_its_window(models):
    plain, longer = models.reranker.score("When is rent paid?", [FILLER, FILLER + "Rent is paid monthly."])
    assert longer > plain + 0.5


def texts_given_to(model, tokenizer):
    texts = []
    table = next(each for each in model.modules() if isinstance(each, torch.nn.Embedding))
    table.register_forward_hook(lambda _, given, __: texts.extend(tokenizer.batch_decode(given[0])))
    return texts


def test_an_embedder_that_follows_instructions_is_told_the_task_with_each_query(tiny):
    from sentence_transformers import SentenceTransformer

    prompts = {"query": "Instruct: Search the web\nQuery:", "document": ""}
    ((folder := tiny()) / "chat_template.jinja").unlink()
    SentenceTransformer(str(folder), device="cpu", prompts=prompts).save("qwen", create_model_card=False)
    embedder = Embedder(TorchEmbedding("qwen", Path("qwen"), "cpu", torch.float32))
    texts = texts_given_to(embedder._model.module, AutoTokenizer.from_pretrained("qwen"))
    for role in ("query", "document"):
        embedder.embed(["Rent?"], role)
    assert texts == [f"Instruct: {TASK}\nQuery:Rent?", "Rent?"]


def test_a_reranker_that_follows_instructions_is_told_the_task_and_loses_no_words_to_it(tiny):
    tokenizer = AutoTokenizer.from_pretrained(folder := tiny())
    tokenizer.chat_template = "<Instruct>{% for each in messages %} {{ each.role }}: {{ each.content }}{% endfor %}"
    tokenizer.save_pretrained(folder)
    reranker = Reranker(TorchScoring(folder, "cpu", torch.float32))
    sentences = [f"Lot {n} is sold." for n in range(40)]
    texts = texts_given_to(reranker._model.module, tokenizer)
    reranker.score("Rent?", [" ".join(sentences)])
    assert len(texts) > 1 and all(f"system: {TASK} query: Rent?" in each for each in texts)
    assert set(re.findall(r"\d+", "".join(texts))) == set(map(str, range(40)))
