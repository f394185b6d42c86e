"""One question on its way: its ranked evidence, its ledger, and the calls to the reader."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from pincite.pipeline.answering.small_reader.material import Material
from pincite.pipeline.answering.small_reader.prompts import reading_prompt
from pincite.pipeline.answering.small_reader.proposal import Proposal, is_readable, parse_reply
from pincite.pipeline.answering.small_reader.verifier import Verifier
from pincite.pipeline.core.evidence import Evidence, Finding
from pincite.pipeline.core.ledger import Ledger
from pincite.pipeline.core.question import Question
from pincite.pipeline.models import Models
from pincite.readers.checker import Kind
from pincite.readers.connection import ServerFailed
from pincite.readers.reading import Prompt, Reading

CHECKED = 3  # The best passages, which the checker may look at by itself.
_PICKING_TOKENS = 36  # Enough for some numbers and a few words.
_BUDGET_FOR_EXAMPLES = 1_500


@dataclass(frozen=True)
class Inquiry:
    """`ranked` comes best first."""

    question: Question
    ranked: Sequence[Evidence]
    models: Models
    ledger: Ledger
    kinds: dict[Question, Kind] = field(default_factory=dict)

    @property
    def kind(self) -> Kind:
        """No `cached_property`: before Python 3.12 it holds a class-wide lock, and this may wait for a server."""
        if self.question not in self.kinds:
            self.kinds[self.question] = self.models.checker.kind(self.question.text)
        return self.kinds[self.question]

    @property
    def verifier(self) -> Verifier:
        return Verifier(self.question, self.models)

    def is_plain_match(self, evidence: Evidence) -> bool:
        return evidence.relevance is not None and evidence.relevance >= self.models.cutoffs("reranker").plain_match

    def is_remote(self, evidence: Evidence) -> bool:
        """The reranker all but rules it out, so a yes from the checker alone is ignored."""
        return evidence.relevance is not None and evidence.relevance < self.models.cutoffs("reranker").remote

    def reads(self, text: str) -> bool:
        return self.models.reads("checker", text) and self.models.reads("reader", text)

    def record(self, finding: Finding, sources: Iterable[int | None] = ()) -> Finding:
        return self.ledger.record(self.question.text, finding, sources)

    def prompt(self, material: Material) -> Prompt:
        return reading_prompt(material.text, self.question, self.models.prompt_budget >= _BUDGET_FOR_EXAMPLES)

    def propose(self, material: Material) -> Proposal:
        self.ledger.shown += material.spans
        reading = self.ask(self.prompt(material), min(self.models.settings.answer_tokens, _PICKING_TOKENS))
        # A server may have failed for the moment. The embedded reader would only say the same again.
        if self.models.settings.server and not is_readable(reading):
            raise ServerFailed(f"its reply {reading.text[:80]!r} is not in the format that was asked for")
        return parse_reply(reading, material)

    def ask(self, prompt: Prompt, allowance: int) -> Reading:
        progress = self.models.progress
        (reading,) = self.models.reader.read([prompt], allowance, lambda *done: progress.advance("Reading", *done))
        self.ledger.readings.append(reading)
        return reading
