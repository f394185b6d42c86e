"""One reading for one question: what the reader is shown, and how its reply is checked."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from pincite.pipeline.answer import EntryKind
from pincite.pipeline.answering.claims import ROUND, confirm_choice, decide_claim
from pincite.pipeline.answering.evidence import Evidence, Finding
from pincite.pipeline.answering.extracts import Opinion, confirm_reply, screen
from pincite.pipeline.answering.grounding import agree, locate
from pincite.pipeline.answering.particulars import read_particular
from pincite.pipeline.answering.prompts import NOT_STATED, reading_prompt
from pincite.pipeline.answering.subjects import Subject
from pincite.pipeline.answering.trail import Trail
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
    """A question with its ranked evidence, best first.

    `hidden` passages are kept from this reading, and `ahead` holds readings already made for several questions.
    """

    question: Question
    ranked: Sequence[Evidence]
    models: Models
    trail: Trail
    hidden: frozenset[Evidence] = frozenset()
    ahead: Mapping[Prompt, Reading] = field(default_factory=dict)

    def without(self, hidden: frozenset[Evidence]) -> "Inquiry":
        return replace(self, ranked=[each for each in self.ranked if each not in hidden], hidden=self.hidden | hidden)

    def admits(self, evidence: Evidence) -> bool:
        return evidence not in self.hidden and not Subject(self.question).excludes(evidence)

    def reads(self, text: str) -> bool:
        return self.models.reads("checker", text) and self.models.reads("reader", text)

    def record(self, finding: Finding, sources: Iterable[int | None] = (), kind: EntryKind | None = None) -> Finding:
        return self.trail.record(self.question.direct, finding, sources, kind)

    def by_retrieval(self, sources: Iterable[int | None] = ()) -> Finding:
        """The checker looks first: where it finds nothing to confirm, the reader has nothing to add."""
        return self.record(self._illegible() or self._legible_only()._by_retrieval(), sources)

    def by_window(self, documents: Mapping[str, Document], sources: Iterable[int | None] = ()) -> Finding:
        finding = self._illegible() or self._legible_only()._read(self.whole(documents), documents, [])
        return self.record(self._particular(documents) or finding, sources)

    def whole(self, documents: Mapping[str, Document]) -> list[Span]:
        spans = []
        for name, document in documents.items():
            gaps = sorted((each.passage.start, each.passage.end) for each in self.hidden if each.document.name == name)
            edges = [0, *(edge for gap in gaps for edge in gap), len(document.text)]
            spans += [
                Span(name, a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if document.text[a:b].strip()
            ]
        return spans

    def prompt(self, spans: Sequence[Span], documents: Mapping[str, Document], repeated: Sequence[str] = ()) -> Prompt:
        question = self.question
        choices = question.choices or (("Yes", "No") if question.is_polar else ())
        asked = question.text if question.is_polar else question.direct
        return reading_prompt(spans, documents, asked, (*choices, NOT_STATED) if choices else (), repeated)

    def ask_reader(
        self, spans: Sequence[Span], documents: Mapping[str, Document], repeated: Sequence[str] = ()
    ) -> Reading:
        prompt, progress = self.prompt(spans, documents, repeated), self.models.progress
        reading = self.ahead.get(prompt)
        if reading is None:
            allowance = self.models.settings.answer_tokens
            (reading,) = self.models.reader.read(
                [prompt], allowance, lambda *counts: progress.advance("Reading", *counts)
            )
        self.trail.readings.append(reading)
        self.trail.shown += spans
        return reading

    def _illegible(self) -> Finding | None:
        if not self.ranked:
            return Finding("not_found")
        if self.reads(self.question.text) and self.reads(self.ranked[0].words):
            return None
        reason = "These models cannot read this language; the cited sentence is the best match."
        return Finding("needs_review", (self.ranked[0],), reason=reason)

    def _particular(self, documents: Mapping[str, Document]) -> Finding | None:
        if len(documents) != 1 or self.question.choices or self.question.is_polar:
            return None
        return read_particular(self.question, next(iter(documents.values())), self.models.checker)

    def _legible_only(self) -> "Inquiry":
        return replace(self, ranked=[each for each in self.ranked if self.reads(each.words)])

    def _by_retrieval(self) -> Finding:
        if self.question.is_polar:
            return decide_claim(self.question, self.ranked[:CHECKED], self.models.checker)
        documents = {each.document.name: each.document for each in self.ranked}
        if particular := self._particular(documents):
            return particular
        opinions = [] if self.question.choices else self._screen()
        sure = [opinion.evidence for opinion in opinions if opinion.extract]
        if not self.question.choices and (
            (unread := confirm_reply(self.question, None, opinions)).status == "conflict" or not sure
        ):
            return unread
        return self._read(self._pack(sure or self.ranked[:ROUND], documents), documents, opinions)

    def _screen(self) -> list[Opinion]:
        """Past the first round, other documents' best passages are still heard: they may disagree."""
        first = self.ranked[:ROUND]
        heard = {each.document.name for each in first}
        others = {e.document.name: e for e in reversed(self.ranked) if e.document.name not in heard and e.is_near}
        opinions = screen(self.question, [*first, *list(others.values())[:2]], self.models.checker)
        if any(opinion.extract for opinion in opinions):
            return opinions
        rest = [each for each in self.ranked[ROUND:CHECKED] if each not in others.values()]
        return opinions + screen(self.question, rest, self.models.checker)

    def _pack(self, needed: Sequence[Evidence], documents: Mapping[str, Document]) -> list[Span]:
        """The passages that must be read, what the best leans on, then the next best while there is room."""
        budget, spans = self.models.prompt_budget, list[Span]()
        for each in dict.fromkeys([*needed, *self.linked(needed[0]), *self.ranked]):
            more = [*spans, *each.spans, Span(each.document.name, each.passage.start, each.passage.end)]
            tokens = self.models.reader.count(self.prompt(more, documents))
            if tokens <= (budget if each in needed else budget // _RAG_SHARE):
                spans = more
            elif not spans:
                raise Overflow(f"the best passage alone takes {tokens:,} tokens, and prompt_budget is {budget:,}")
            elif each not in needed:
                break
        return spans

    def linked(self, evidence: Evidence) -> list[Evidence]:
        if "links" in self.models.settings.without:
            return []
        document, passage = evidence.document, evidence.passage
        links = linked_spans(document, passage.start, passage.end)[:2]
        return list(filter(self.admits, (Evidence(document, document.passage_at(link.start)) for link in links)))

    def _read(self, spans: Sequence[Span], documents: Mapping[str, Document], opinions: list[Opinion]) -> Finding:
        question, checker, reading = self.question, self.models.checker, self.ask_reader(spans, documents)
        reply = _reply_of(reading)
        if question.is_polar:
            finding = decide_claim(question, self.ranked[:CHECKED], checker)
            disputed = finding.status == "answered" and finding.answer != reply
            return finding.unsettled("The reader and the checker do not agree.") if disputed else finding
        if question.choices:
            return confirm_choice(question, reply, self.ranked[:ROUND], checker)
        opinions = opinions or self._screen()
        sure = [opinion for opinion in opinions if opinion.extract]
        lost = sure and not (reading.finished and any(agree(reply or "", opinion.extract or "") for opinion in sure))
        if lost and (reading.scaling.factor or 1) > 1:
            # In a stretched window a small reader loses its place. The window is cached, so a second look is cheap.
            remark = "The reader's first reply was not confirmed, so it read again with these passages repeated."
            self.trail.note("open", question.direct, None, (opinion.evidence for opinion in sure), (), remark)
            with suppress(Overflow):
                reading = self.ask_reader(spans, documents, [opinion.evidence.words for opinion in sure])
            reply = _reply_of(reading)
        if not reading.finished:
            reason = f"The reader's reply ran past {self.models.settings.answer_tokens} tokens (answer_tokens)."
            finding = confirm_reply(question, None, opinions)
            return replace(finding, evidence=finding.evidence or tuple(self.ranked[:3])).unsettled(reason)
        if reply and not any(agree(reply, opinion.extract or "") for opinion in opinions):
            seen = {opinion.evidence for opinion in opinions}
            holding = [each for each in self._holding(reply, documents) if each not in seen][:ROUND]
            opinions = [*opinions, *screen(question, holding, checker)]
        return confirm_reply(question, reply, opinions)

    def _holding(self, reply: str, documents: Mapping[str, Document]) -> list[Evidence]:
        """Passages in which the reply stands, the best ranked first. Retrieval may have missed them."""
        everything = (Evidence(document, passage) for document in documents.values() for passage in document.passages)
        return [e for e in dict.fromkeys([*self.ranked, *everything]) if locate(reply, e.words) and self.admits(e)]


def _reply_of(reading: Reading) -> str | None:
    return None if reading.text.lower().startswith(NOT_STATED) else reading.text
