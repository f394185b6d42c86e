"""Texts to unit vectors, with sentence-transformers."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from sentence_transformers import SentenceTransformer

from pincite.retrievers.pieces import pieces_that_fit
from pincite.retrievers.vectors import Vectors

# E5 models were trained with these prompts but do not declare them.
_E5_PROMPTS = {"query": "query: ", "document": "passage: "}


class Embedder:
    def __init__(self, name: str, folder: Path, device: str, dtype: torch.dtype) -> None:
        self._model = SentenceTransformer(str(folder), device=device, model_kwargs={"dtype": dtype})
        self._prompts = dict(self._model.prompts)
        if "e5-" in Path(name).name.lower() and not self._prompts.get("query"):
            self._prompts.update(_E5_PROMPTS)
        self.dimensions = int(self._model.get_embedding_dimension() or 0)

    def fits(self, text: str, role: str = "document") -> bool:
        tokens = self._model.tokenizer((self._prompts.get(role) or "") + text, verbose=False)["input_ids"]
        return len(tokens) <= (self._model.max_seq_length or len(tokens))

    def embed(self, texts: Sequence[str], role: str = "document") -> Vectors:
        """One vector for each text. A text past the window gets the mean of its pieces."""
        split = [pieces_that_fit(text, lambda piece: self.fits(piece, role)) for text in texts]
        distinct = list(dict.fromkeys(piece for pieces in split for piece in pieces))
        encoded = self._model.encode(
            distinct, prompt=self._prompts.get(role) or "", batch_size=16, show_progress_bar=False
        )
        by_piece = dict(zip(distinct, np.asarray(encoded, np.float32), strict=True))
        vectors = np.array([np.mean([by_piece[p] for p in pieces], axis=0) for pieces in split], np.float32)
        vectors = vectors.reshape(len(texts), self.dimensions)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors
