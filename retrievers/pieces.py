"""Keep text inside a model's window. sentence-transformers would truncate it silently."""

from collections.abc import Callable, Sequence
from functools import cached_property

from tokenizers import Tokenizer


class TokenCounter:
    """A copy of a model's tokenizer that never truncates. The model's own changes its settings as it is called."""

    def __init__(self, tokenizer: Tokenizer, special: bool) -> None:
        self._tokenizer = Tokenizer.from_str(tokenizer.to_str())
        self._special = special
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()

    def each(self, texts: Sequence[str]) -> list[int]:
        return list(map(len, self._tokenizer.encode_batch_fast(texts, add_special_tokens=self._special)))

    def ids(self, texts: Sequence[str]) -> list[list[int]]:
        return [each.ids for each in self._tokenizer.encode_batch_fast(texts, add_special_tokens=False)]

    def framed(self, token: int) -> list[int]:
        """The token as a text of its own, between those that the model is used to."""
        before, after = self._frame
        return [*before, token, *after]

    def spelling(self, token: int) -> str:
        return str(self._tokenizer.decode([token]))

    @property
    def size(self) -> int:
        return int(self._tokenizer.get_vocab_size())

    @cached_property
    def _frame(self) -> tuple[list[int], list[int]]:
        sample = self._tokenizer.encode("a")
        own = [place for place, is_added in enumerate(sample.special_tokens_mask) if not is_added]
        return sample.ids[: own[0]], sample.ids[own[-1] + 1 :]

    def is_within(self, text: str, most: int) -> bool:
        return (text.isascii() and len(text) + 8 <= most) or self.each([text])[0] <= most


def pieces_that_fit(text: str, fits: Callable[[str], bool]) -> list[str]:
    """The whole text, halved at spaces for as long as it is too long."""
    if len(text) < 2 or fits(text):
        return [text]
    middle = len(text) // 2
    cut = max(text.rfind(" ", middle // 2, middle + 1), 0) or middle
    return pieces_that_fit(text[:cut], fits) + pieces_that_fit(text[cut:], fits)
