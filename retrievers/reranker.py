"""Score (query, text) pairs with a cross-encoder."""

import threading
from collections.abc import Sequence
from pathlib import Path

import torch
from sentence_transformers import CrossEncoder

from pincite.retrievers.instruction import TASK
from pincite.retrievers.pieces import TokenCounter, pieces_that_fit


class Reranker:
    def __init__(self, folder: Path, device: str, dtype: torch.dtype) -> None:
        self._model = CrossEncoder(str(folder), device=device, model_kwargs={"dtype": dtype})
        self._task = TASK if "<Instruct>" in str(self._model.tokenizer.chat_template) else None
        # The template and the instruction, with a token to spare where each text joins them.
        framing = self._model.preprocess([("a", "a")], prompt=self._task)["input_ids"].shape[1]
        self._window = int(self._model.max_seq_length or 512) - framing
        self._count = TokenCounter(self._model.tokenizer, special=False)
        self._turn = threading.Lock()

    def score(self, query: str, texts: Sequence[str]) -> list[float]:
        """Logits of relevance. Where a pair is too long, the best of its pieces counts."""
        pairs, owners = [], []
        for part in pieces_that_fit(query, lambda piece: self._count.is_within(piece, self._window // 2)):
            for owner, pieces in enumerate(self._split(texts, self._window - self._count.each([part])[0])):
                pairs += [(part, piece) for piece in pieces]
                owners += [owner] * len(pieces)
        with self._turn:
            logits = self._model.predict(
                pairs, prompt=self._task, batch_size=8, activation_fn=torch.nn.Identity(), show_progress_bar=False
            )
        scores = [-torch.inf] * len(texts)
        for owner, logit in zip(owners, logits, strict=True):
            scores[owner] = max(scores[owner], float(logit))
        return scores

    def knows(self, word: str) -> bool:
        """Whether the word is common enough to be one token, and so is not a typo."""
        return self._count.each([f" {word}"])[0] == 1

    def _split(self, texts: Sequence[str], room: int) -> list[list[str]]:
        return [pieces_that_fit(text, lambda piece: self._count.is_within(piece, room)) for text in texts]
