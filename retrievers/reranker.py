"""Score (query, text) pairs with a cross-encoder."""

import math
from collections.abc import Sequence
from typing import Protocol

from tokenizers import Tokenizer

from pincite.retrievers.pieces import TokenCounter, pieces_that_fit


class ScoringModel(Protocol):
    tokenizer: Tokenizer
    window: int  # The tokens that a query and a text may have together.

    def logits(self, pairs: Sequence[tuple[str, str]]) -> list[float]: ...


class Reranker:
    def __init__(self, model: ScoringModel) -> None:
        self._model, self._window = model, model.window
        self._count = TokenCounter(model.tokenizer, special=False)

    def score(self, query: str, texts: Sequence[str]) -> list[float]:
        """Logits of relevance. Where a pair is too long, the best of its pieces counts."""
        pairs, owners = [], []
        for part in pieces_that_fit(query, lambda piece: self._count.is_within(piece, self._window // 2)):
            for owner, pieces in enumerate(self._split(texts, self._window - self._count.each([part])[0])):
                pairs += [(part, piece) for piece in pieces]
                owners += [owner] * len(pieces)
        scores = [-math.inf] * len(texts)
        for owner, logit in zip(owners, self._model.logits(pairs) if pairs else (), strict=True):
            scores[owner] = max(scores[owner], logit)
        return scores

    def knows(self, word: str) -> bool:
        """Whether the word is common enough to be one token, and so is not a typo."""
        return self._count.each([f" {word}"])[0] == 1

    def _split(self, texts: Sequence[str], room: int) -> list[list[str]]:
        return [pieces_that_fit(text, lambda piece: self._count.is_within(piece, room)) for text in texts]
