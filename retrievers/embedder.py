"""Texts to unit vectors, with sentence-transformers. Threads may share an embedder."""

import threading
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.util import batch_to_device

from pincite.retrievers.instruction import TASK
from pincite.retrievers.pieces import TokenCounter, pieces_that_fit
from pincite.retrievers.token_table import TokenTable
from pincite.retrievers.vectors import Vectors

# E5 models were trained with these prompts but do not declare them.
_E5_PROMPTS = {"query": "query: ", "document": "passage: "}
_BATCH_TOKENS = {"cpu": 1_024, "cuda": 16_384}  # On a CPU, so that a batch's activations stay in the cache.
_ALONE_TOGETHER = 256


class Embedder:
    def __init__(self, name: str, folder: Path, device: str, dtype: torch.dtype) -> None:
        self._model = SentenceTransformer(str(folder), device=device, model_kwargs={"dtype": dtype}).eval()
        self._prompts = dict(self._model.prompts)
        if "e5-" in Path(name).name.lower() and not self._prompts.get("query"):
            self._prompts.update(_E5_PROMPTS)
        _, marker, rest = self._prompt("query").partition("\nQuery:")
        if marker:
            self._prompts["query"] = f"Instruct: {TASK}{marker}{rest}"
        self.dimensions = int(self._model.get_embedding_dimension() or 0)
        self._count = TokenCounter(self._model.tokenizer, special=True)
        self._tokenizing = threading.Lock()
        self._window = self._model.max_seq_length or 2**30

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

    def approximate(self, texts: Sequence[str]) -> Vectors:
        """Far cheaper than `embed`, and good enough to find candidates for it. The two cannot be compared."""
        return self._table.vectors(texts)

    @cached_property
    def _table(self) -> TokenTable:
        return TokenTable(self._count, self._embed_alone)

    def _embed_alone(self, tokens: Sequence[int]) -> Vectors:
        ids = torch.tensor([self._count.framed(token) for token in tokens])
        batches = (
            {"input_ids": each, "attention_mask": torch.ones_like(each)} for each in torch.split(ids, _ALONE_TOGETHER)
        )
        return np.concatenate(list(map(self._run, batches)))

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

    def _encode(self, texts: list[str], prompt: str) -> Vectors:
        with self._tokenizing:
            features = self._model.preprocess(list(texts), prompt=prompt)
        return self._run(features)

    @torch.inference_mode()
    def _run(self, features: dict[str, Any]) -> Vectors:
        embedded = self._model(batch_to_device(features, self._model.device))["sentence_embedding"]
        return np.asarray(embedded[:, : self.dimensions].float().cpu())
