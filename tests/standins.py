"""An embedder that needs no model, for tests of storage."""

import zlib

import numpy as np

from pincite.pipeline import Models, Settings
from pincite.retrievers.terms import terms


class HashEmbedder:
    dimensions = 64

    def fits(self, text, role="document"):
        return len(text) < 600

    def embed(self, texts, role="document"):
        vectors = np.full((len(texts), self.dimensions), 0.01, np.float32)
        for row, text in enumerate(texts):
            for term in terms(text):
                vectors[row] += np.random.default_rng(zlib.crc32(term.encode())).normal(size=self.dimensions)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def light_models():
    models = Models(Settings(profile="cpu", embedder="hash", without=frozenset({"reranker"})))
    vars(models).update(embedder=HashEmbedder(), device="cpu", reranker=None, checker=None, reader=None)
    models.reads = lambda role, text: True
    return models
