"""Take a question through search, and to the reader only if it is one that a small reader gets right."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from pincite.pipeline.amendments.families import is_amendment
from pincite.pipeline.answering.scope import Scope, some
from pincite.pipeline.answering.small_reader.conclusion import conclude, not_found_caveat
from pincite.pipeline.answering.small_reader.gathering import best_clauses, evidence_of, for_review, whole
from pincite.pipeline.answering.small_reader.inquiry import CHECKED, Inquiry
from pincite.pipeline.answering.small_reader.material import Material
from pincite.pipeline.answering.small_reader.prompts import REWORDING
from pincite.pipeline.answering.small_reader.reading import CAPABLE, not_attempted, read
from pincite.pipeline.answering.small_reader.revisions import as_amended
from pincite.pipeline.answering.small_reader.second_opinion import second_opinion
from pincite.pipeline.core.answer import Answer, Mode
from pincite.pipeline.core.evidence import Evidence, Finding, cite, evidence_under
from pincite.pipeline.core.ledger import Ledger
from pincite.pipeline.core.question import Question
from pincite.pipeline.documents.spans import Span
from pincite.pipeline.errors import DoesNotFit, ServerError
from pincite.pipeline.models import Models
from pincite.pipeline.retrieval.search import Ranking
from pincite.pipeline.storage.records import Record
from pincite.readers.connection import ServerFailed
from pincite.readers.window import Overflow
from pincite.retrievers.terms import terms

_REWORDING_TOKENS = 14
_HAND_PICKED = 6  # Whoever asks of so few documents may mean them all, in words that routing does not know.


class SmallAnswerer:
    """Answers in one mode from one scope, within one state of the library."""

    def __init__(self, scope: Scope, models: Models, mode: Mode) -> None:
        self._scope = scope
        self._models = models
        self._mode = mode

    def answer(self, question: Question) -> Answer:
        started, scope = time.perf_counter(), self._scope
        ranking = scope.search(Question(question.in_context))
        records = scope.with_papers(ranking.scope)
        inquiry = Inquiry(question, evidence_of(ranking.hits, scope), self._models, Ledger(self._models.progress))
        self._models.progress.reading(cite(inquiry.ranked[:1]))
        with self._explained():
            if reason := ranking.warning or _beyond_one_document(records, scope) or not_attempted(inquiry):
                evidence = for_review(inquiry.ranked, scope, records)
                finding = inquiry.record(Finding("needs_review", evidence, reason=reason))
            else:
                finding = _with_names(inquiry, self._read(inquiry, records[0]), ranking)
        if finding.status == "not_found" and (caveat := not_found_caveat(inquiry, records)):
            doubted = Finding("needs_review", tuple(inquiry.ranked[:CHECKED]), reason=caveat)
            finding = inquiry.record(doubted, (finding.entry,))
        if len(records) < len(scope.records) <= _HAND_PICKED:
            warning = f"The question seems to be about {some([each.name for each in records])}, so no other was read"
            finding = replace(finding, warnings=(*finding.warnings, warning))
        return self.conclude(finding, inquiry, records, ranking.retrieved, started)

    def answer_from(self, question: Question, spans: Sequence[Span]) -> Answer:
        """As if retrieval had found just the passages under these spans, best first."""
        started, inquiry = time.perf_counter(), self._given(question, spans)
        with self._explained():
            records = self._scope.with_papers(self._scope.named(span.document for span in spans))
            if reason := _beyond_one_document(records, self._scope) or not_attempted(inquiry):
                finding = inquiry.record(Finding("needs_review", tuple(inquiry.ranked), reason=reason))
            else:
                finding = read(inquiry, Material.of(inquiry.ranked))
        return self.conclude(finding, inquiry, self._scope.records, (), started)

    def second_opinion(self, question: Question, spans: Sequence[Span]) -> Answer:
        """On the passages that a playbook's scorer found. It is never shown as an answer by itself."""
        started, inquiry = time.perf_counter(), self._given(question, spans)
        with self._explained():
            finding = second_opinion(inquiry, Material.of(inquiry.ranked))
        return self.conclude(finding, inquiry, self._scope.records, (), started)

    def with_amendments(self, inquiry: Inquiry, finding: Finding, bearing: Sequence[Evidence]) -> Finding:
        """The scope is a contract, then its later papers. `bearing` are the passages that a scorer found in those."""
        contract, *later = map(self._scope.store.document, self._scope.records)
        amended = as_amended(finding, contract, later, bearing)
        return finding if amended is finding else inquiry.record(amended, (finding.entry,))

    def conclude(
        self, finding: Finding, inquiry: Inquiry, scope: Sequence[Record], retrieved: tuple[Span, ...], started: float
    ) -> Answer:
        answer = conclude(replace(finding, warnings=(*finding.warnings, *self._scope.left_out(scope))), inquiry, scope)
        return replace(answer, retrieved=retrieved, seconds=round(time.perf_counter() - started, 2))

    def _given(self, question: Question, spans: Sequence[Span]) -> Inquiry:
        given = (
            each
            for span in spans
            for record in self._scope.named([span.document])
            for each in evidence_under(self._scope.store.document(record), span)
        )
        inquiry = Inquiry(question, list(dict.fromkeys(given)), self._models, Ledger())
        inquiry.ledger.ran("window", "The passages were given.")
        return inquiry

    def _read(self, inquiry: Inquiry, record: Record) -> Finding:
        document, ledger = self._scope.store.document(record), inquiry.ledger
        if self._mode == "window":
            ledger.ran("window", "You chose this mode.")
            return read(inquiry, whole(document))
        ledger.ran("rag", "A small reader does best with a few clauses.")
        material = best_clauses(inquiry, document)
        first = read(inquiry, material)
        if first.status != "not_found" or material.is_whole:
            return first
        # Everyday words find little, so silence takes a second search, in a contract's words.
        asking = replace(REWORDING, request=inquiry.question.text)
        reworded = inquiry.ask(asking, _REWORDING_TOKENS).text.partition("\n")[0][:300]
        ledger.note("search", "In what words would a contract say it?", reworded, sources=(first.entry,))
        hits = self._scope.searcher.rank(Question(reworded), [record]) if terms(reworded) else []
        tiers = zip(inquiry.ranked, [*evidence_of(hits, self._scope), *inquiry.ranked], strict=False)
        # The new scores are for another query, so they are dropped.
        fresh = (each for one, other in tiers for each in (replace(other, relevance=None), one))
        inquiry = replace(inquiry, ranked=[each for each in dict.fromkeys(fresh) if each not in material.sentences])
        return read(inquiry, best_clauses(inquiry, document), (first.entry,)) if inquiry.ranked else first

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Overflow as overflow:
            wide = "use --mode rag, or a reader with a longer window"
            raise DoesNotFit(
                f"{overflow}; {wide if self._mode == 'window' else 'shorten the question or raise that limit'}"
            ) from None
        except ServerFailed as failure:
            raise ServerError(f"the server at {self._models.settings.server} failed: {failure}") from failure


def _beyond_one_document(records: Sequence[Record], scope: Scope) -> str:
    later = [each.name for each in records if scope.is_later(each) or is_amendment(each)]
    if later and len(records) - len(later) <= 1:
        return f"A small reader cannot tell what is in force after {some(later)}. {CAPABLE}"
    if len(records) != 1:
        return f"A small reader answers from one document at a time, so name one. {CAPABLE}"
    return ""


def _with_names(inquiry: Inquiry, finding: Finding, ranking: Ranking) -> Finding:
    if not (finding.answer and ranking.unknown_names):
        return finding
    reason = f"The question names {ranking.unknown_names[0]}, which the document never does"
    if any(record.details.parties for record in ranking.scope):
        return inquiry.record(finding.unsettled(f"{reason}."), (finding.entry,))
    # Terms of service say "we" and "you", so the name may well be theirs.
    return replace(finding, warnings=(*finding.warnings, reason))
