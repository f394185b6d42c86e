"""Passages as the checker sees them, and what was concluded from them."""

from dataclasses import dataclass, field

from pincite.pipeline.answer import Status
from pincite.pipeline.document import Citation, Document
from pincite.pipeline.spans import Span
from pincite.pipeline.structure.passages import Passage
from pincite.readers.reading import Reading


@dataclass(frozen=True)
class Evidence:
    """A passage with the words that govern it: an item is never judged or cited without its lead-in."""

    document: Document
    passage: Passage
    relevance: float | None = field(default=None, compare=False)

    @property
    def is_near(self) -> bool:
        """The reranker takes it for an answer, so the question cannot be called "not found"."""
        return self.relevance is not None and self.relevance >= -1

    @property
    def is_remote(self) -> bool:
        """The reranker all but rules it out, so a faint opinion of the checker's means nothing."""
        return self.relevance is not None and self.relevance < -7

    @property
    def spans(self) -> list[Span]:
        joined: list[Span] = []
        for start, end in (*self.passage.leads, (self.passage.body, self.passage.end)):
            if joined and not self.document.text[joined[-1].end : start].strip():
                start = joined.pop().start
            joined.append(Span(self.document.name, start, end))
        return joined

    @property
    def words(self) -> str:
        return " ".join(self.document.words(span.start, span.end) for span in self.spans)

    @property
    def text(self) -> str:
        """The words under their heading."""
        return f"{self.passage.topic}. " * bool(self.passage.topic) + self.words

    def citations(self) -> list[Citation]:
        return [self.document.cite(span.start, span.end) for span in self.spans]


@dataclass(frozen=True)
class Finding:
    """One mode's outcome. `shown` is all that the reader or the checker was given."""

    status: Status
    evidence: tuple[Evidence, ...] = ()
    answer: str | None = None
    reason: str = ""
    shown: tuple[Span, ...] = ()
    reading: Reading | None = None


def spans_of(evidence: "list[Evidence] | tuple[Evidence, ...]") -> tuple[Span, ...]:
    return tuple(span for each in evidence for span in each.spans)
