"""Passages as the checker sees them, and what was concluded from them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from pincite.pipeline.core.answer import Status, TableRow
from pincite.pipeline.documents.document import Citation, Document
from pincite.pipeline.documents.spans import Span
from pincite.pipeline.documents.structure.passages import Passage


@dataclass(frozen=True)
class Evidence:
    """A passage with the words that govern it: an item is never judged or cited without its lead-in."""

    document: Document
    passage: Passage
    relevance: float | None = field(default=None, compare=False)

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
    def own_words(self) -> str:
        """Without the lead-in."""
        return self.document.words(self.passage.body, self.passage.end)

    @property
    def length(self) -> int:
        return self.passage.end - self.passage.start

    @property
    def text(self) -> str:
        """The words under their heading."""
        return f"{self.passage.topic}. {self.words}" if self.passage.topic else self.words


@dataclass(frozen=True)
class Claim:
    """A statement, with the passages that it rests on."""

    text: str
    evidence: tuple[Evidence, ...]

    @classmethod
    def quoting(cls, evidence: Evidence) -> "Claim":
        return cls(evidence.own_words, (evidence,))


@dataclass(frozen=True)
class Finding:
    """The outcome of a reading. `evidence` decides it; `claims`, if any, state it with its conditions."""

    status: Status
    evidence: tuple[Evidence, ...] = ()
    answer: str | None = None
    reason: str = ""
    shown: tuple[Span, ...] = ()
    superseded: tuple[Evidence, ...] = ()
    entry: int | None = None  # In the ledger.
    claims: tuple[Claim, ...] = ()
    warnings: tuple[str, ...] = ()
    table: tuple[TableRow, ...] = ()

    def unsettled(self, reason: str) -> "Finding":
        return replace(self, status="needs_review", answer=None, reason=reason, claims=())

    @property
    def statements(self) -> tuple[Claim, ...]:
        return self.claims or (tuple(map(Claim.quoting, dict.fromkeys(self.evidence))) if self.answer else ())


def evidence_under(document: Document, span: Span) -> list[Evidence]:
    touched = (each for each in document.passages if Span(document.name, each.start, each.end).overlap(span))
    return [Evidence(document, passage) for passage in touched]


def cite(evidence: Sequence[Evidence]) -> tuple[Citation, ...]:
    """Each stretch once, and none that lies within another."""
    spans = dict.fromkeys((each.document, span) for each in evidence for span in each.spans)
    return tuple(
        document.cite(inner.start, inner.end)
        for document, inner in spans
        if not any(outer != inner and outer.holds(inner) for _, outer in spans)
    )


def spans_of(evidence: Sequence[Evidence]) -> tuple[Span, ...]:
    return tuple(span for each in evidence for span in each.spans)
