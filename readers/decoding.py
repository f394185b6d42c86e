"""Greedy decoding. Replies advance together, and each may guess ahead: a wrong guess costs time and changes nothing."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any, Protocol

import numpy as np
import torch
from llguidance import LLMatcher, LLTokenizer

from pincite.readers.branches import Branches

MAX_GUESSED = 7  # In one pass, for all replies. On a CPU a pass for eight costs under three for one.
_MATCHED = 4  # Tokens that a guess is looked up by.
# White space is fixed, or a model could go on with it for ever.
_LAYOUT: Any = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}


class Reply(Protocol):
    def guess(self) -> list[int]:
        """The tokens that it will likely go on with."""

    def advance(self, logits: torch.Tensor) -> int | None:
        """The next token to feed, or None when the reply is over."""


class FreeReply:
    def __init__(self, stops: Sequence[int], allowance: int, prompt: Sequence[int]) -> None:
        self._stops = stops
        self._allowance = allowance
        self._prompt = np.array(prompt)
        self.tokens: list[int] = []
        self.finished = False

    def guess(self) -> list[int]:
        """An answer is copied from the material, so it likely goes on as its last tokens do there."""
        ends = np.arange(1, len(self._prompt))
        for back, token in enumerate(reversed(self.tokens[-_MATCHED:]), 1):
            if not len(longer := ends[(ends >= back) & (self._prompt[ends - back] == token)]):
                if back <= 2:  # One token in common is mostly chance.
                    return []
                break
            ends = longer
        return list(map(int, self._prompt[ends[-1] : ends[-1] + MAX_GUESSED]))

    def advance(self, logits: torch.Tensor) -> int | None:
        token = int(logits.argmax())
        self.finished = token in self._stops
        if self.finished or len(self.tokens) == self._allowance:
            return None
        self.tokens.append(token)
        return token


class JsonReply(FreeReply):
    """Takes only tokens that lead to JSON of the schema, and stops where that is complete."""

    def __init__(self, vocabulary: LLTokenizer, schema: str, allowance: int, prompt: Sequence[int]) -> None:
        super().__init__(vocabulary.eos_tokens, allowance, prompt)
        self._matcher = LLMatcher(vocabulary, LLMatcher.grammar_from_json_schema(schema, _LAYOUT), log_level=0)
        if self._matcher.is_error():
            raise ValueError(f"a reply cannot be held to this schema: {self._matcher.get_error()}")

    def guess(self) -> list[int]:
        """Keys and punctuation are certain."""
        return self._matcher.compute_ff_tokens() or super().guess()

    def advance(self, logits: torch.Tensor) -> int | None:
        allowed = torch.frombuffer(bytearray(self._matcher.compute_logit_bias()), dtype=torch.uint8)[: len(logits)]
        token = super().advance(logits.masked_fill(allowed.to(logits.device) == 0, -torch.inf))
        if token is not None:
            self._matcher.consume_token(token)
        over = token is None or self._matcher.is_stopped()
        self.finished = over and self._matcher.is_accepting()
        return None if over else token


class ChosenReply:
    """Takes only tokens that lead to an option, and stops once one option is left."""

    finished = True

    def __init__(self, stop: int, options: Sequence[Sequence[int]]) -> None:
        self._left = {(*option, stop): index for index, option in reversed(list(enumerate(options)))}
        self.tokens: list[int] = []

    @property
    def choice(self) -> int:
        return next(iter(self._left.values()))

    def guess(self) -> list[int]:
        """What every option that is left goes on with."""
        columns = zip(*(option[len(self.tokens) :] for option in self._left), strict=False)
        return [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)]

    def advance(self, logits: torch.Tensor) -> int | None:
        depth = len(self.tokens)
        token = max((option[depth] for option in self._left), key=lambda candidate: float(logits[candidate]))
        self._left = {option: index for option, index in self._left.items() if option[depth] == token}
        self.tokens.append(token)
        return token if len(self._left) > 1 else None


class Thoughts:
    """Free text before a reply. When the model closes it or uses up its allowance, the `closing` tokens follow."""

    def __init__(self, reply: Reply, closing: Sequence[int], stops: Sequence[int], allowance: int) -> None:
        self._reply, self._closing = reply, list(closing)
        self._free = FreeReply([closing[0], *stops], allowance - len(closing), ())
        self._thinking = allowance > len(closing)
        self.length = 0

    def guess(self) -> list[int]:
        return [] if self._thinking else self._closing[:] or self._reply.guess()

    def advance(self, logits: torch.Tensor) -> int | None:
        if not self._closing:
            return self._reply.advance(logits)
        self.length += 1
        if self._thinking and (token := self._free.advance(logits)) is not None:
            return token
        self._thinking = False
        return self._closing.pop(0)


def decode(branches: Branches, replies: Sequence[Reply], logits: dict[int, torch.Tensor], guesses: int) -> None:
    """Finish the replies from their first logits, with up to that many guessed tokens in a pass."""
    guessed: dict[int, list[int]] = {index: [] for index in logits}
    while True:
        going: dict[int, int] = {}
        for index, rows in logits.items():
            for row, guess in zip(rows, [*guessed[index], None], strict=True):
                if (token := replies[index].advance(row)) != guess or token is None:
                    break
                guessed[index].pop(0)
            if token is not None:
                going[index] = token
                branches.retract(index, len(guessed[index]))
        if not going:
            return
        guessed = {index: replies[index].guess()[: guesses // len(going)] for index in going}
        logits = branches.feed({index: [token, *guessed[index]] for index, token in going.items()}, every=True)
