"""The way in to answering."""

from collections.abc import Sequence

from pincite.pipeline.answering.scope import Scope
from pincite.pipeline.answering.small_reader.answerer import SmallAnswerer
from pincite.pipeline.core.answer import Answer, Mode
from pincite.pipeline.core.question import Question
from pincite.pipeline.documents.spans import Span
from pincite.pipeline.models import Models
from pincite.pipeline.retrieval.ranker import RERANKED


class Answerer:
    """Answers in one mode from one scope."""

    def __init__(self, scope: Scope, models: Models, mode: Mode) -> None:
        self.scope = scope
        self.small = SmallAnswerer(scope, models, mode)

    def retrieve(self, question: Question) -> Answer:
        """The ranking alone."""
        return Answer(question=question.text, status="not_found", retrieved=self.scope.search(question).retrieved)

    def candidates(self, question: Question) -> tuple[Span, ...]:
        """What retrieval finds before any reranking, as deep as the reranker looks."""
        hits = self.scope.searcher.search(question, self.scope.records, rerank=False).hits
        return tuple(hit.span for hit in hits[:RERANKED])

    def read_ahead(self, questions: Sequence[Question]) -> None:
        self.small.read_ahead(questions)

    def answer(self, question: Question) -> Answer:
        return self.small.answer(question)

    def answer_from(self, question: Question, spans: Sequence[Span]) -> Answer:
        """As if retrieval had found just the passages under these spans, best first."""
        return self.small.answer_from(question, spans)
