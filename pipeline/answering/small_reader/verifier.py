"""The checker's and the reader's odds on a question, given a few sentences."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from pincite.pipeline.answering.small_reader.material import in_context
from pincite.pipeline.answering.small_reader.prompts import verdict_prompt
from pincite.pipeline.core.evidence import Evidence
from pincite.pipeline.core.question import Question
from pincite.pipeline.models import Models
from pincite.readers.checker import Verdict

READER_WEIGHT = 3  # Log-odds. Chat models are overconfident, and some servers give no odds at all.


@dataclass(frozen=True)
class Verifier:
    question: Question
    models: Models

    def answerability(self, evidence: Sequence[Evidence]) -> float:
        """The checker's belief that the sentences answer the question."""
        return self.models.checker.answerable([in_context(evidence)], self.question.text)[0]

    def is_answered_by(self, evidence: Sequence[Evidence]) -> bool:
        return self.answerability(evidence) >= self.models.cutoffs("checker").answerable

    def verdict_log_odds(self, evidence: Sequence[Evidence]) -> float:
        """The checker's log-odds that the answer is yes."""
        if self.question.is_statement:
            (verdict,) = self.judged([in_context(evidence)])
            return _log_odds(verdict.supports, verdict.contradicts)
        return _log_odds(*self.models.checker.yes_or_no(in_context(evidence), self.question.text))

    def reader_log_odds(self, evidence: Sequence[Evidence]) -> float:
        """The reader's log-odds of a yes, when asked again about these sentences alone."""
        (odds,) = self.models.reader.odds([verdict_prompt(in_context(evidence), self.question)], ("Yes", "No"))
        return max(min(_log_odds(*odds), READER_WEIGHT), -READER_WEIGHT)

    def silence(self, evidence: Sequence[Evidence]) -> float:
        """The reader's belief that the sentences do not deal with the matter."""
        prompt = verdict_prompt(in_context(evidence), self.question, or_silent=True)
        (odds,) = self.models.reader.odds([prompt], ("Silent", "Yes", "No"))
        return odds[0] / (sum(odds) or 1)

    def judged(self, contexts: Sequence[str]) -> list[Verdict]:
        if self.question.is_statement:
            return self.models.checker.verdicts(contexts, self.question.wording)
        return self.models.checker.judged(contexts, self.question.text)


def _log_odds(yes: float, no: float) -> float:
    return math.log((yes + 1e-6) / (no + 1e-6))
