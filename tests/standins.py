"""An embedder and a checker that need no model, for tests of storage and control flow."""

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

    approximate = embed


def light_models():
    models = Models(Settings(profile="cpu", embedder="hash", without=frozenset({"reranker"})))
    vars(models).update(embedder=HashEmbedder(), device="cpu", reranker=None, checker=ScriptedChecker(), reader=None)
    models.reads = lambda role, text: True
    return models


class ScriptedChecker:
    """`says` holds its answer to each question that has those words, and `yes` its belief in any yes."""

    def __init__(self):
        self.says, self.yes = {}, 0.95

    def answer(self, passage, question):
        return next((said for words, said in self.says.items() if words in question), None)

    def extract(self, passages, question):
        return [self.answer(passage, question) for passage in passages]

    def answerable(self, passages, question):
        return [float(bool(said)) for said in self.extract(passages, question)]

    def choose(self, passages, question, choices):
        return [[float(choice == said) for choice in choices] for said in self.extract(passages, question)]

    def kind(self, question):
        return "name"

    def yes_or_no(self, passage, question):
        yes = float("automatic" in passage) if "automatic" in question else self.yes
        return [yes, 1 - yes]
