import numpy as np

from pincite.retrievers.vectors import VectorIndex

FILLER = "The weather on the coast was mild and the gulls were loud. " * 80


def test_a_tight_filter_loses_no_hit_and_a_removed_vector_is_gone():
    vectors = np.random.default_rng(0).normal(size=(2000, 8)).astype(np.float32)
    index = VectorIndex(8)
    index.add(range(2000), vectors)
    assert set(index.search(vectors[0], [range(700, 703)], 10)) == {700, 701, 702}
    index.remove(range(701, 702))
    assert set(index.search(vectors[0], [range(700, 703)], 10)) == {700, 702}


def test_the_embedder_reads_past_its_window(models):
    plain, longer = models.embedder.embed([FILLER, FILLER + "The tenant pays rent monthly. " * 40])
    query = models.embedder.embed(["When is rent paid?"], "query")[0]
    assert longer @ query > plain @ query + 0.1


def test_the_reranker_reads_past_its_window(models):
    plain, longer = models.reranker.score("When is rent paid?", [FILLER, FILLER + "Rent is paid monthly."])
    assert longer > plain + 0.5
