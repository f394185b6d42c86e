"""One question on its way: its ranked evidence, its ledger, and the calls to the reader."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from pincite.pipeline.answering.small_reader.material import Material
from pincite.pipeline.answering.small_reader.prompts import reading_prompt
from pincite.pipeline.answering.small_reader.subjects import Subject
from pincite.pipeline.answering.small_reader.verifier import Verifier
from pincite.pipeline.core.evidence import Evidence, Finding
from pincite.pipeline.core.ledger import Ledger
from pincite.pipeline.core.question import Question
from pincite.pipeline.models import Models
from pincite.readers.checker import Kind
from pincite.readers.reading import Prompt, Reading

CHECKED = 6  # The best passages, which the checker may look at by itself.
_PICKING_TOKENS = 36  # Enough for some numbers and a calculation.
_BUDGET_FOR_EXAMPLES = 1_500


@dataclass(frozen=True)
class Inquiry:
    """`ranked` comes best first. `ahead` holds readings that were made for several questions together."""

    question: Question
    ranked: Sequence[Evidence]
    models: Models
    ledger: Ledger
    ahead: Mapping[Prompt, Reading] = field(default_factory=dict)
    contracts: int = 1  # Whose answers share one reply.
    kinds: dict[Question, Kind] = field(default_factory=dict)

    @property
    def kind(self) -> Kind:
        """No `cached_property`: before Python 3.12 it holds a class-wide lock, and this may wait for a server."""
        if self.question not in self.kinds:
            self.kinds[self.question] = self._kind()
        return self.kinds[self.question]

    def _kind(self) -> Kind:
        question = self.question
        if question.choices:
            return "verdict" if question.offers_yes_or_no else "value"
        if len(question.parts) > 1:
            return "explanation"
        return self.models.checker.kind(question.text) if self.is_legible else "value"

    @property
    def is_legible(self) -> bool:
        return self.reads(self.question.text)

    @property
    def verifier(self) -> Verifier:
        return Verifier(self.question, self.models)

    @property
    def own_words(self) -> bool:
        return self.models.cutoffs("reader").own_words

    @property
    def allowance(self) -> int:
        allowed = self.models.settings.answer_tokens
        return allowed if self.own_words else min(allowed, _PICKING_TOKENS)

    @property
    def has_plain_match(self) -> bool:
        scores = [each.relevance for each in self.ranked[:3] if each.relevance is not None]
        return bool(scores) and max(scores) >= self.models.cutoffs("reranker").plain_match

    def admits(self, evidence: Evidence) -> bool:
        return not Subject(self.question).excludes(evidence)

    def is_remote(self, evidence: Evidence) -> bool:
        """The reranker all but rules it out, so a weak yes from the checker is ignored."""
        return evidence.relevance is not None and evidence.relevance < self.models.cutoffs("reranker").remote

    def reads(self, text: str) -> bool:
        return self.models.reads("checker", text) and self.models.reads("reader", text)

    def legible(self, material: Material) -> list[Evidence]:
        """Best first."""
        return [each for each in self.ranked if each in material.sentences and self.reads(each.words)]

    def record(self, finding: Finding, sources: Iterable[int | None] = ()) -> Finding:
        return self.ledger.record(self.question.text, finding, sources)

    def prompt(self, material: Material) -> Prompt:
        with_examples = self.models.prompt_budget >= _BUDGET_FOR_EXAMPLES
        return reading_prompt(material.text, self.question, self.own_words, with_examples)

    def about(self, prompt: Prompt) -> Prompt:
        return replace(prompt, request=self.question.text)

    def tokens(self, material: Material) -> int:
        return self.models.reader.count(self.prompt(material))

    def takes_in(self, material: Material) -> bool:
        """Past its budget a reader may name any sentences, so what they lack says nothing of the rest."""
        return self.tokens(material) <= self.models.prompt_budget

    def ask(self, prompt: Prompt, allowance: int) -> Reading:
        reading, progress = self.ahead.get(prompt), self.models.progress
        if reading is None:
            (reading,) = self.models.reader.read([prompt], allowance, lambda *done: progress.advance("Reading", *done))
        self.ledger.readings.append(reading)
        return reading
