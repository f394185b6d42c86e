"""The modes: what the reader is shown, and how its reply is checked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from pincite.pipeline.answering.claims import ROUND, confirm_choice, decide_claim
from pincite.pipeline.answering.evidence import Evidence, Finding
from pincite.pipeline.answering.extracts import Opinion, confirm_reply, screen
from pincite.pipeline.answering.grounding import agree, locate
from pincite.pipeline.answering.particulars import read_particular
from pincite.pipeline.answering.prompts import NOT_STATED, reading_prompt
from pincite.pipeline.document import Document
from pincite.pipeline.models import Models
from pincite.pipeline.question import Question
from pincite.pipeline.retrieval.links import linked_spans
from pincite.pipeline.spans import Span
from pincite.readers.reading import Prompt, Reading
from pincite.readers.window import Overflow

CHECKED = 2 * ROUND
_RAG_SHARE = 7  # Passages past the checked few are packed up to this fraction of the prompt budget.


@dataclass(frozen=True)
class Inquiry:
    """One question with its ranked evidence, best first."""

    question: Question
    ranked: Sequence[Evidence]
    models: Models

    def by_retrieval(self) -> Finding:
        """The checker looks first: where it finds nothing to confirm, the reader has nothing to add."""
        if self.question.is_polar:
            return decide_claim(self.question, self.ranked[:CHECKED], self.models.checker)
        documents = {each.document.name: each.document for each in self.ranked}
        alone = self.ranked[0].document if len(documents) == 1 and not self.question.choices else None
        if alone and (particular := read_particular(self.question, alone, self.models.checker)):
            return particular
        opinions = [] if self.question.choices else self._screen()
        sure = [opinion.evidence for opinion in opinions if opinion.extract]
        if not sure and not self.question.choices:
            return confirm_reply(None, opinions)
        return self._read(self._pack(sure or self.ranked[:ROUND], documents), documents, opinions)

    def by_window(self, documents: Mapping[str, Document]) -> Finding:
        return self._read(whole(documents), documents, [])

    def prompt(self, spans: Sequence[Span], documents: Mapping[str, Document]) -> Prompt:
        return reading_prompt(spans, documents, self._asked, self._options)

    @property
    def _asked(self) -> str:
        return self.question.text if self.question.is_polar else self.question.direct

    @property
    def _options(self) -> tuple[str, ...]:
        choices = self.question.choices or (("Yes", "No") if self.question.is_polar else ())
        return (*choices, NOT_STATED) if choices else ()

    def _screen(self) -> list[Opinion]:
        opinions: list[Opinion] = []
        for first in range(0, CHECKED, ROUND):
            if not any(opinion.extract for opinion in opinions):
                opinions += screen(self.question, self.ranked[first : first + ROUND], self.models.checker)
        return opinions

    def _pack(self, needed: Sequence[Evidence], documents: Mapping[str, Document]) -> list[Span]:
        """The passages that must be read, then the next best for as long as there is room."""
        budget, spans = self.models.prompt_budget, list[Span]()
        for each in dict.fromkeys([*needed, *self._linked(needed[0]), *self.ranked]):
            more = [*spans, *each.spans, Span(each.document.name, each.passage.start, each.passage.end)]
            tokens = self.models.reader.count(self.prompt(more, documents))
            if tokens <= (budget if each in needed else budget // _RAG_SHARE):
                spans = more
            elif not spans:
                raise Overflow(f"the best passage alone takes {tokens:,} tokens, and prompt_budget is {budget:,}")
            elif each not in needed:
                break
        return spans

    def _linked(self, evidence: Evidence) -> list[Evidence]:
        if "links" in self.models.settings.without:
            return []
        document, passage = evidence.document, evidence.passage
        links = linked_spans(document, passage.start, passage.end)[:2]
        return [Evidence(document, document.passage_at(link.start)) for link in links]

    def _read(self, spans: Sequence[Span], documents: Mapping[str, Document], opinions: list[Opinion]) -> Finding:
        reading = self.models.reader.read(
            self.prompt(spans, documents),
            self.models.settings.answer_tokens,
            self._options,
            lambda done, total: self.models.progress.advance("Reading", done, total),
        )
        finding = self._check(reading, documents, opinions)
        return replace(finding, shown=(*spans, *finding.shown), reading=reading)

    def _check(self, reading: Reading, documents: Mapping[str, Document], opinions: list[Opinion]) -> Finding:
        question, checker = self.question, self.models.checker
        reply = None if reading.text.lower().startswith(NOT_STATED) else reading.text
        if question.is_polar:
            finding = decide_claim(question, self.ranked[:CHECKED], checker)
            if finding.status == "answered" and finding.answer != reply:
                return replace(
                    finding, status="needs_review", answer=None, reason="The reader and the checker do not agree."
                )
            return finding
        if question.choices:
            return confirm_choice(question, reply, self.ranked[:ROUND], checker)
        opinions = opinions or self._screen()
        if not reading.finished:
            reason = f"The reader's reply ran past {self.models.settings.answer_tokens} tokens (answer_tokens)."
            finding = confirm_reply(None, opinions)
            return replace(
                finding, status="needs_review", reason=reason, evidence=finding.evidence or tuple(self.ranked[:3])
            )
        if reply and not any(agree(reply, opinion.extract or "") for opinion in opinions):
            seen = {opinion.evidence for opinion in opinions}
            holding = [each for each in self._holding(reply, documents) if each not in seen][:ROUND]
            opinions = [*opinions, *screen(question, holding, checker)]
        return confirm_reply(reply, opinions)

    def _holding(self, reply: str, documents: Mapping[str, Document]) -> list[Evidence]:
        """Passages in which the reply stands, the best ranked first. Retrieval may have missed them."""
        everything = (Evidence(document, passage) for document in documents.values() for passage in document.passages)
        return [each for each in dict.fromkeys([*self.ranked, *everything]) if locate(reply, each.words)]


def whole(documents: Mapping[str, Document]) -> list[Span]:
    return [Span(name, 0, len(document.text)) for name, document in documents.items()]
