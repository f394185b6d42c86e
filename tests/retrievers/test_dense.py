import faiss
import numpy as np

from pincite.pipeline import Progress
from pincite.pipeline.hub import model_folder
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


def test_vectors_are_those_of_the_models_own_library(models):
    from sentence_transformers import SentenceTransformer

    texts = ["Rent is due monthly.", FILLER[:700], "Yes", "Rent is due monthly."]
    theirs = SentenceTransformer(str(model_folder(models.name("embedder"), Progress())), device="cpu").encode(texts)
    assert (models.embedder.embed(texts[2:3]) @ theirs[2])[0] > 0.98
    assert (models.embedder.embed(texts) * theirs).sum(axis=1).min() > 0.98


def test_the_embedder_reads_past_its_window(models):
    plain, longer = models.embedder.embed([FILLER, FILLER + "The tenant pays rent monthly. " * 40])
    query = models.embedder.embed(["When is rent paid?"], "query")[0]
    assert longer @ query > plain @ query + 0.1


def test_the_reranker_reads_past_its_window(models):
    plain, longer = models.reranker.score("When is rent paid?", [FILLER, FILLER + "Rent is paid monthly."])
    assert longer > plain + 0.5
