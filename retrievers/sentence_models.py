"""Any embedder or cross-encoder that sentence-transformers loads, in torch."""

import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sentence_transformers import CrossEncoder, SentenceTransformer
from sentence_transformers.util import batch_to_device

from pincite.retrievers.instruction import TASK
from pincite.retrievers.vectors import Vectors

# E5 models were trained with these prompts but do not declare them.
_E5_PROMPTS = {"query": "query: ", "document": "passage: "}
_BATCH_TOKENS = {"cpu": 1_024, "cuda": 16_384}  # On a CPU, so that a batch's activations stay in the cache.
_BATCH_PAIRS = {"cpu": 8, "cuda": 32}
_ALONE_TOGETHER = 256


class TorchEmbedding:
    def __init__(self, name: str, folder: Path, device: str, dtype: torch.dtype) -> None:
        self.module = SentenceTransformer(str(folder), device=device, model_kwargs=_options(dtype)).eval()
        self.prompts = {role: prompt or "" for role, prompt in self.module.prompts.items()}
        if "e5-" in Path(name).name.lower() and not self.prompts.get("query"):
            self.prompts.update(_E5_PROMPTS)
        _, marker, rest = self.prompts.get("query", "").partition("\nQuery:")
        if marker:
            self.prompts["query"] = f"Instruct: {TASK}{marker}{rest}"
        self.dimensions = int(self.module.get_embedding_dimension() or 0)
        self.tokenizer = self.module.tokenizer.backend_tokenizer
        self.window = self.module.max_seq_length or 2**30
        self._tokenizing = threading.Lock()

    def encode(self, lengths: dict[str, int], prompt: str) -> Vectors:
        found = dict[str, Vectors]()
        for batch in self._batches(lengths):
            with self._tokenizing:
                features = self.module.preprocess(list(batch), prompt=prompt)
            found |= zip(batch, self._run(features), strict=True)
        return np.array([found[text] for text in lengths])

    def encode_ids(self, ids: Sequence[Sequence[int]]) -> Vectors:
        parts = torch.split(torch.tensor(ids), _ALONE_TOGETHER)
        return np.concatenate(
            [self._run({"input_ids": part, "attention_mask": torch.ones_like(part)}) for part in parts]
        )

    def _batches(self, lengths: dict[str, int]) -> Iterator[list[str]]:
        """Texts of like length together, since padding costs as much as text."""
        waiting = sorted(lengths, key=lambda text: -lengths[text])
        room = _BATCH_TOKENS.get(self.module.device.type, 1_024)
        start = 0
        while start < len(waiting):
            end = start + max(room // max(lengths[waiting[start]], 1), 1)
            longest = lengths[waiting[start]]
            yield (batch := [text for text in waiting[start:end] if 2 * lengths[text] >= longest])
            start += len(batch)

    @torch.inference_mode()
    def _run(self, features: dict[str, Any]) -> Vectors:
        embedded = self.module(batch_to_device(features, self.module.device))["sentence_embedding"]
        return np.asarray(embedded[:, : self.dimensions].float().cpu())


class TorchScoring:
    def __init__(self, folder: Path, device: str, dtype: torch.dtype) -> None:
        self.module = CrossEncoder(str(folder), device=device, model_kwargs=_options(dtype))
        self._task = TASK if "<Instruct>" in str(self.module.tokenizer.chat_template) else None
        # The template and the instruction, with a token to spare where each text joins them.
        framing = self.module.preprocess([("a", "a")], prompt=self._task)["input_ids"].shape[1]
        self.window = int(self.module.max_seq_length or 512) - int(framing)
        self.tokenizer = self.module.tokenizer.backend_tokenizer
        self._turn = threading.Lock()

    def logits(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        together = _BATCH_PAIRS.get(self.module.device.type, 8)
        with self._turn:
            logits = self.module.predict(
                list(pairs),
                prompt=self._task,
                batch_size=together,
                activation_fn=torch.nn.Identity(),
                show_progress_bar=False,
            )
        return list(map(float, logits))


def _options(dtype: object) -> dict[str, Any]:
    """Left to itself, transformers would fetch kernels from the hub, and run them."""
    return {"dtype": dtype, "use_kernels": False}
