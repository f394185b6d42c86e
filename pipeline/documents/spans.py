"""Offsets. Everywhere in Pincite they count code points of the stored text, end exclusive."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, order=True)
class Span:
    """A stretch of one document's text."""

    document: str
    start: int
    end: int

    @property
    def length(self) -> int:
        return self.end - self.start

    def overlap(self, other: "Span") -> int:
        if self.document != other.document:
            return 0
        return max(min(self.end, other.end) - max(self.start, other.start), 0)

    def holds(self, other: "Span") -> bool:
        return self.document == other.document and self.start <= other.start and other.end <= self.end


def merge(spans: Iterable[Span], gap: int = 0) -> list[Span]:
    """The spans in document order, joined wherever at most `gap` characters lie between them."""
    merged: list[Span] = []
    for span in sorted(spans):
        last = merged[-1] if merged else None
        if last and last.document == span.document and span.start <= last.end + gap:
            merged[-1] = Span(last.document, last.start, max(last.end, span.end))
        else:
            merged.append(span)
    return merged


def trim(text: str, start: int, end: int) -> tuple[int, int]:
    """The offsets without the white space at either end."""
    piece = text[start:end]
    start += len(piece) - len(piece.lstrip())
    return start, start + len(piece.strip())
