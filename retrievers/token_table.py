"""Rough vectors at the cost of tokenizing: each token is embedded alone, once, and a text is the sum of its tokens."""

from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from pincite.retrievers.pieces import TokenCounter
from pincite.retrievers.terms import STOP_WORDS
from pincite.retrievers.vectors import Vectors

_CENTRED_ON = 256  # Tokens, spread over the vocabulary. Lone tokens have much in common, which says nothing.


class TokenTable:
    """A text's vector depends on no other text, so that a library's contents change no document's index."""

    def __init__(self, tokens: TokenCounter, embed_alone: Callable[[Sequence[int]], Vectors]) -> None:
        self._tokens, self._embed_alone = tokens, embed_alone
        self._centre = embed_alone(range(0, tokens.size, max(tokens.size // _CENTRED_ON, 1))).mean(axis=0)
        self._rows: dict[int, Vectors] = {}

    def vectors(self, texts: Sequence[str]) -> Vectors:
        """Of unit length, or zero for a text with no word that carries meaning."""
        split = self._tokens.ids(texts)
        used, columns = np.unique(np.fromiter(chain.from_iterable(split), np.int64), return_inverse=True)
        if new := [token for token in used.tolist() if token not in self._rows]:
            weights = np.array([self._weight(token) for token in new], np.float32)
            self._rows |= zip(new, (self._embed_alone(new) - self._centre) * weights[:, None], strict=True)
        starts = np.cumsum([0, *map(len, split)])
        counts = csr_array((np.ones(len(columns), np.float32), columns, starts), (len(texts), len(used)))
        counts.sum_duplicates()
        table = np.array([self._rows[token] for token in used.tolist()]).reshape(len(used), len(self._centre))
        sums = np.asarray(counts.sqrt() @ table, np.float32)
        return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-9))

    def _weight(self, token: int) -> float:
        word = self._tokens.spelling(token).strip().lower()
        return float(any(map(str.isalnum, word)) and word not in STOP_WORDS)
