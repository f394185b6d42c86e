"""Keep text inside a model's window. sentence-transformers would cut it without a word."""

from collections.abc import Callable


def pieces_that_fit(text: str, fits: Callable[[str], bool]) -> list[str]:
    """The whole text, halved at spaces for as long as it is too long."""
    if len(text) < 2 or fits(text):
        return [text]
    middle = len(text) // 2
    cut = max(text.rfind(" ", middle // 2, middle + 1), 0) or middle
    return pieces_that_fit(text[:cut], fits) + pieces_that_fit(text[cut:], fits)
