"""Greedy decoding of one reply, a token at a time, so that several can advance together."""

from collections.abc import Sequence

import torch


class FreeReply:
    def __init__(self, stops: Sequence[int], allowance: int) -> None:
        self._stops, self._allowance = stops, allowance
        self.tokens: list[int] = []
        self.finished = False

    def advance(self, logits: torch.Tensor) -> int | None:
        """The next token to feed, or None when the reply is over."""
        token = int(logits.argmax())
        self.finished = token in self._stops
        if self.finished or len(self.tokens) == self._allowance:
            return None
        self.tokens.append(token)
        return token


class ChosenReply:
    """Takes only tokens that lead to an option, and stops once one option is left."""

    finished = True

    def __init__(self, stop: int, options: Sequence[Sequence[int]]) -> None:
        self._left = {(*option, stop): index for index, option in reversed(list(enumerate(options)))}
        self.tokens: list[int] = []

    @property
    def choice(self) -> int:
        return next(iter(self._left.values()))

    def advance(self, logits: torch.Tensor) -> int | None:
        depth = len(self.tokens)
        token = max((option[depth] for option in self._left), key=lambda candidate: float(logits[candidate]))
        self._left = {option: index for option, index in self._left.items() if option[depth] == token}
        self.tokens.append(token)
        return token if len(self._left) > 1 else None
