"""The way in to answering, and the one place that asks which kind of reader there is."""

from collections.abc import Sequence

from pincite.pipeline.answering.capable import CapableAnswerer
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
        self._capable = CapableAnswerer(scope, models, mode)
        self._models = models

    @property
    def _engine(self) -> CapableAnswerer | SmallAnswerer:
        """Not chosen sooner, since retrieval alone must not contact a server."""
        return self._capable if self._models.has_capable_reader else self.small

    def retrieve(self, question: Question) -> Answer:
        """The ranking alone."""
        return Answer(question=question.text, status="not_found", retrieved=self.scope.search(question).retrieved)

    def candidates(self, question: Question) -> tuple[Span, ...]:
        """What retrieval finds before any reranking, as deep as the reranker looks."""
        hits = self.scope.searcher.search(question, self.scope.records, rerank=False).hits
        return tuple(hit.span for hit in hits[:RERANKED])

    def answer(self, question: Question) -> Answer:
        return self._engine.answer(question)

    def answer_from(self, question: Question, spans: Sequence[Span]) -> Answer:
        """As if retrieval had found just the passages under these spans, best first."""
        return self._engine.answer_from(question, spans)
