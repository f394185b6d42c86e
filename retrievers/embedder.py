"""Texts to unit vectors, with sentence-transformers. Threads may share an embedder."""

import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.util import batch_to_device

from pincite.retrievers.eight_bits import use_eight_bits
from pincite.retrievers.pieces import TokenCounter, pieces_that_fit
from pincite.retrievers.vectors import Vectors

# E5 models were trained with these prompts but do not declare them.
_E5_PROMPTS = {"query": "query: ", "document": "passage: "}
_SAMPLE = (
    "The Tenant shall pay $900 on the first day of each month, without set-off, to the account named below.",
    "Either party may end this Agreement on sixty days' written notice if the other commits a material breach of it.",
    "We keep your name and address for two years after you close your account, unless the law requires otherwise.",
)
_BATCH_TOKENS = {"cpu": 1_024, "cuda": 16_384}  # On a CPU, so that a batch's activations stay in the cache.


class Embedder:
    def __init__(self, name: str, folder: Path, device: str, dtype: torch.dtype) -> None:
        self._model = SentenceTransformer(str(folder), device=device, model_kwargs={"dtype": dtype}).eval()
        self._prompts = dict(self._model.prompts)
        if "e5-" in Path(name).name.lower() and not self._prompts.get("query"):
            self._prompts.update(_E5_PROMPTS)
        self.dimensions = int(self._model.get_embedding_dimension() or 0)
        self._count = TokenCounter(self._model.tokenizer, special=True)
        self._tokenizing = threading.Lock()
        self._window = self._model.max_seq_length or 2**30
        if device == "cpu" and dtype == torch.float32:
            use_eight_bits(self._model, lambda: self.embed(_SAMPLE))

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
        found = {
            t: v for batch in self._batches(lengths) for t, v in zip(batch, self._encode(batch, prompt), strict=True)
        }
        found |= {text: np.mean([found[piece] for piece in pieces], axis=0) for text, pieces in split.items()}
        vectors = np.array([found[text] for text in texts], np.float32).reshape(len(texts), self.dimensions)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors

    def _prompt(self, role: str) -> str:
        return self._prompts.get(role) or ""

    def _batches(self, lengths: dict[str, int]) -> Iterator[list[str]]:
        """Texts of like length together, since padding costs as much as text."""
        waiting = sorted(lengths, key=lambda text: -lengths[text])
        room = _BATCH_TOKENS.get(self._model.device.type, 1_024)
        start = 0
        while start < len(waiting):
            end = start + max(room // max(lengths[waiting[start]], 1), 1)
            longest = lengths[waiting[start]]
            yield (batch := [text for text in waiting[start:end] if 2 * lengths[text] >= longest])
            start += len(batch)

    @torch.inference_mode()
    def _encode(self, texts: list[str], prompt: str) -> Vectors:
        with self._tokenizing:
            features = self._model.preprocess(list(texts), prompt=prompt)
        embedded = self._model(batch_to_device(features, self._model.device))["sentence_embedding"]
        return np.asarray(embedded[:, : self.dimensions].float().cpu())
