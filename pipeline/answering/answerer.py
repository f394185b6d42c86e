"""Take a question through search, its mode and any revisions, and hold the finding to the rules."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import reduce

from pincite.pipeline.answer import Answer, Coverage, Mode
from pincite.pipeline.answering.evidence import Evidence, Finding, cite
from pincite.pipeline.answering.figures import add
from pincite.pipeline.answering.history import answer_as_revised
from pincite.pipeline.answering.inquiry import CHECKED, Inquiry
from pincite.pipeline.answering.modes import Modes, characters
from pincite.pipeline.answering.revisions import Revision, revisions_in
from pincite.pipeline.answering.stages import Stages
from pincite.pipeline.answering.steps import Steps, split_question
from pincite.pipeline.answering.trail import Trail
from pincite.pipeline.errors import DoesNotFit, ServerError
from pincite.pipeline.models import Models, Role
from pincite.pipeline.question import Question
from pincite.pipeline.records import Record
from pincite.pipeline.retrieval.families import in_order, is_amendment
from pincite.pipeline.retrieval.ranker import RERANKED
from pincite.pipeline.retrieval.search import Ranking, Searcher
from pincite.pipeline.spans import Span, merge
from pincite.pipeline.store import Store
from pincite.readers.connection import ServerFailed
from pincite.readers.reading import Prompt, Reading, Usage
from pincite.readers.window import Overflow

_CANDIDATES = 40
_ROLES: tuple[Role, ...] = ("embedder", "reranker", "reader", "checker")


class Answerer:
    """Answers in one mode from one scope, within one state of the library."""

    def __init__(self, store: Store, searcher: Searcher, models: Models, scope: Sequence[Record], mode: Mode) -> None:
        self._store, self._searcher, self._models, self._scope = store, searcher, models, scope
        self._mode = mode
        self._rankings: dict[Question, Ranking] = {}
        self._ahead: dict[Prompt, Reading] = {}

    def read_ahead(self, questions: Sequence[Question]) -> None:
        """Read the window for several questions together. A failure is met again by the question it belongs to."""
        with suppress(Overflow, ServerFailed):
            reader, prompts = self._models.reader, []
            for ranking in map(self._search, questions):
                if not ranking.doubt and ranking.scope == self._scope:
                    inquiry, documents = self._inquiry(ranking, Trail()), self._modes(ranking).documents(reader.longest)
                    prompts.append(inquiry.prompt(inquiry.whole(documents), documents))
            allowance, progress = self._models.settings.answer_tokens, self._models.progress
            readings = reader.read(prompts, allowance, lambda *counts: progress.advance("Reading", *counts))
            self._ahead = dict(zip(prompts, readings, strict=True))

    def retrieve(self, question: Question) -> Answer:
        """The ranking alone."""
        return Answer(question=question.text, status="not_found", retrieved=self._search(question).retrieved)

    def candidates(self, question: Question) -> tuple[Span, ...]:
        """What retrieval finds before any reranking, as deep as the reranker looks."""
        return tuple(hit.span for hit in self._searcher.search(question, self._scope, rerank=False).hits[:RERANKED])

    def answer(self, question: Question) -> Answer:
        started, trail, ranking = time.perf_counter(), Trail(self._models.progress), self._search(question)
        inquiry = self._inquiry(ranking, trail)
        with self._explained():
            steps = None if ranking.doubt else split_question(ranking.question)
            finding = self._in_steps(inquiry, steps, ranking.scope) if steps else self._settle(inquiry, ranking)
        return self.conclude(question, finding, inquiry, ranking.scope, ranking.retrieved, started)

    def answer_from(self, question: Question, spans: Sequence[Span]) -> Answer:
        """As if retrieval had found just the passages under these spans."""
        started, names = time.perf_counter(), {span.document for span in spans}
        documents = {record.name: self._store.document(record) for record in self._scope if record.name in names}
        passages = [Evidence(document, passage) for document in documents.values() for passage in document.passages]
        given = [
            each
            for each in passages
            if any(Span(each.document.name, each.passage.start, each.passage.end).overlap(span) for span in spans)
        ]
        inquiry = Inquiry(question, given, self._models, Trail(), frozenset(passages).difference(given))
        inquiry.trail.ran("window", "The passages were given.")
        with self._explained():
            return self.conclude(question, inquiry.by_window(documents), inquiry, self._scope, (), started)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Overflow as overflow:
            wide = "use --mode rag or staged, fewer documents, or a reader with a longer window"
            raise DoesNotFit(
                f"{overflow}; {wide if self._mode == 'window' else 'shorten the question or raise that limit'}"
            ) from None
        except ServerFailed as failure:
            raise ServerError(f"the server at {self._models.settings.server} failed: {failure}") from failure

    def conclude(
        self,
        question: Question,
        finding: Finding,
        inquiry: Inquiry,
        scope: Sequence[Record],
        retrieved: tuple[Span, ...],
        started: float,
    ) -> Answer:
        trail = inquiry.trail
        shown, absent = merge(trail.shown), finding.status == "not_found"
        old = tuple(replace(citation, superseded=True) for citation in cite(finding.superseded))
        return Answer(
            question=question.text,
            status=finding.status,
            answer=finding.answer,
            reason="All of the scope was searched, and no passage came close." if absent else finding.reason,
            mode=trail.mode or "rag",
            mode_reason=trail.why or "No model needed to read.",
            citations=cite(finding.evidence) + old,
            nearest=cite(inquiry.ranked[:2] if absent else ()),
            ledger=tuple(trail.entries),
            retrieved=retrieved,
            shown=tuple(shown),
            coverage=Coverage(len(scope), characters(scope), sum(span.length for span in shown)),
            warnings=tuple(self._warnings(scope, finding)),
            scaling=max((reading.scaling for reading in trail.readings), key=lambda s: s.window, default=None),
            usage=sum((reading.usage for reading in trail.readings), Usage()),
            seconds=round(time.perf_counter() - started, 2),
            models={role: self._models.name(role) for role in _ROLES},
        )

    def _search(self, question: Question) -> Ranking:
        if question not in self._rankings:
            self._rankings[question] = self._searcher.search(question, self._scope)
        return self._rankings[question]

    def _modes(self, ranking: Ranking) -> Modes:
        return Modes(self._mode, Stages(self._store, self._searcher, ranking.scope))

    def _inquiry(self, ranking: Ranking, trail: Trail) -> Inquiry:
        records, found = {record.name: record for record in ranking.scope}, []
        for hit in ranking.hits[:_CANDIDATES]:
            document = self._store.document(records[hit.span.document])
            found.append(Evidence(document, document.passage_at(hit.span.start), hit.relevance))
        inquiry = Inquiry(ranking.question, (), self._models, trail, ahead=self._ahead)
        return replace(inquiry, ranked=list(filter(inquiry.admits, dict.fromkeys(found))))

    def _in_steps(self, inquiry: Inquiry, steps: Steps, scope: Sequence[Record]) -> Finding:
        rankings = (self._searcher.search(question, scope) for question in steps.questions)
        findings = [self._settle(self._inquiry(ranking, inquiry.trail), ranking) for ranking in rankings]
        if self._mode in ("auto", "staged"):
            inquiry.trail.ran("staged", "The question has several steps.")
        evidence = tuple(each for finding in findings for each in finding.evidence)
        joined = Finding(
            "answered", evidence, superseded=tuple(each for finding in findings for each in finding.superseded)
        )
        sources = [finding.entry for finding in findings]
        if unsettled := [q.text for q, finding in zip(steps.questions, findings, strict=True) if not finding.answer]:
            absent = all(finding.status == "not_found" for finding in findings)
            return inquiry.record(
                Finding("not_found") if absent else joined.unsettled(f"One step is open: {unsettled[0]}"), sources
            )
        if steps.sign is None:
            return inquiry.record(
                replace(joined, answer="; ".join(finding.answer or "" for finding in findings)), sources
            )
        if len({(finding.evidence, finding.answer) for finding in findings}) < len(findings):
            return inquiry.record(joined.unsettled("Two steps led to the very same figure."), sources)
        return reduce(
            lambda so_far, step: add(inquiry, so_far, step, steps.sign or 1) if so_far.answer else so_far, findings
        )

    def _settle(self, inquiry: Inquiry, ranking: Ranking) -> Finding:
        nearest = Finding("needs_review", tuple(inquiry.ranked[:3]))
        if ranking.doubt:
            return inquiry.record(nearest.unsettled(ranking.doubt))
        finding = answer_as_revised(inquiry, list(self._revisions(inquiry, ranking.scope)), self._modes(ranking).run)
        if finding.status == "not_found" and (gap := _gap(inquiry, ranking.scope)):
            return inquiry.record(nearest.unsettled(gap), (finding.entry,))
        if finding.status == "answered" and len(inquiry.question.asking) > 1:
            reason = "Several questions were asked with one set of choices; these passages answer the first."
            return inquiry.record(finding.unsettled(reason), (finding.entry,))
        if finding.status == "answered" and ranking.strangers:
            reason = f"The question names {ranking.strangers[0]}, which the document never does."
            return inquiry.record(finding.unsettled(reason), (finding.entry,))
        return finding

    def _revisions(self, inquiry: Inquiry, scope: Sequence[Record]) -> Iterator[Revision]:
        """Those in the documents with the best passages, and in all that amend them."""
        leading = {each.document.name for each in inquiry.ranked[: 2 * CHECKED]}
        family = {
            amendment: (frozenset(base.name for base in bases), sure)
            for amendment, (bases, sure) in self._searcher.catalogue(self._scope).amendments.items()
            if any(base in scope and leading & {base.name, amendment.name} for base in bases)
        }
        plain = [record for record in scope if record.name in leading and record not in family]
        for record in plain:
            found = revisions_in(self._store.document(record), frozenset(each.name for each in plain), 0)
            # An amendment whose base is not at hand is read as it stands, but a step is still no total.
            yield from (each for each in found if each.adjusts or not is_amendment(record))
        for bases in dict.fromkeys(names for names, _ in family.values()):
            for turn, records in enumerate(in_order([record for record in family if family[record][0] == bases]), 1):
                for record in records:
                    yield from revisions_in(self._store.document(record), bases, turn, sure=family[record][1])

    def _warnings(self, scope: Sequence[Record], finding: Finding) -> Iterator[str]:
        names = {each.document.name for each in finding.evidence}
        for record in scope:
            if record.name in names or record.details.unread_pages:
                yield from (f"{record.name}: {note}" for note in record.details.notes)
        for other, (bases, _) in self._searcher.amendments().items():
            if other not in self._scope:
                yield from (f"{other.name} amends {b.name}, but the filters leave it out" for b in bases if b in scope)


def unread_pages(scope: Sequence[Record]) -> str:
    unread = [record.name for record in scope if record.details.unread_pages]
    return f"Nothing was found, but parts of {_some(unread)} could not be read." if unread else ""


def _gap(inquiry: Inquiry, scope: Sequence[Record]) -> str:
    """Why "not found" would claim too much, if it would."""
    if unread := unread_pages(scope):
        return unread
    foreign = [record.name for record in scope if not inquiry.reads(record.details.opening)]
    foreign += [each.document.name for each in inquiry.ranked[:CHECKED] if not inquiry.reads(each.words)]
    if foreign or not inquiry.reads(inquiry.question.text):
        return f"Nothing was found, but these models cannot read the language of {_some(foreign) or 'the question'}."
    return ""


def _some(names: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(names))
    return ", ".join(distinct[:3]) + f" and {len(distinct) - 3:,} more" * (len(distinct) > 3)
