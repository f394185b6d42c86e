"""Texts to unit vectors. Threads may share an embedder."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

import numpy as np
from tokenizers import Tokenizer

from pincite.retrievers.pieces import TokenCounter, pieces_that_fit
from pincite.retrievers.vectors import Vectors

if TYPE_CHECKING:
    from pincite.retrievers.token_table import TokenTable


class EmbeddingModel(Protocol):
    tokenizer: Tokenizer
    window: int
    dimensions: int
    prompts: dict[str, str]  # By role.

    def encode(self, lengths: dict[str, int], prompt: str) -> Vectors:
        """For texts that fit, each given with its count of tokens."""

    def encode_ids(self, ids: Sequence[Sequence[int]]) -> Vectors:
        """For rows of one length."""


class Embedder:
    def __init__(self, model: EmbeddingModel) -> None:
        self._model, self.dimensions, self._window = model, model.dimensions, model.window
        self._count = TokenCounter(self._model.tokenizer, special=True)

    def fits(self, text: str, role: str = "document") -> bool:
        return self._count.is_within(self._prompt(role) + text, self._window)

    def embed(self, texts: Sequence[str], role: str = "document") -> Vectors:
        """One vector for each text. A text past the window gets the mean of its pieces."""
        distinct, prompt = list(dict.fromkeys(texts)), self._prompt(role)
        lengths = dict(zip(distinct, self._count.each([prompt + text for text in distinct]), strict=True))
        long = (text for text in distinct if lengths[text] > self._window)
        split = {text: pieces_that_fit(text, lambda piece: self.fits(piece, role)) for text in long}
        for text, pieces in split.items():
            del lengths[text]
            lengths |= zip(pieces, self._count.each([prompt + piece for piece in pieces]), strict=True)
        found = dict(zip(lengths, self._model.encode(lengths, prompt), strict=True)) if lengths else {}
        found |= {text: np.mean([found[piece] for piece in pieces], axis=0) for text, pieces in split.items()}
        vectors = np.array([found[text] for text in texts], np.float32).reshape(len(texts), self.dimensions)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors

    def approximate(self, texts: Sequence[str]) -> Vectors:
        """Far cheaper than `embed`, and good enough to find candidates for it. The two cannot be compared."""
        return self._table.vectors(texts)

    @cached_property
    def _table(self) -> "TokenTable":
        from pincite.retrievers.token_table import TokenTable  # It brings in scipy, which few questions need.

        return TokenTable(self._count, lambda tokens: self._model.encode_ids([*map(self._count.framed, tokens)]))

    def _prompt(self, role: str) -> str:
        return self._model.prompts.get(role, "")
