"""Take a question through search, its mode and the amendments, for each contract that it is about."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from pincite.pipeline.amendments.families import families_in, same_parties
from pincite.pipeline.answering.scope import Scope
from pincite.pipeline.answering.small_reader.conclusion import conclude, not_found_caveat
from pincite.pipeline.answering.small_reader.contracts import (
    asks_of_several,
    asks_which,
    compared_question,
    qualifying_question,
    side_by_side,
    which_qualify,
)
from pincite.pipeline.answering.small_reader.gathering import Gatherer
from pincite.pipeline.answering.small_reader.in_force import as_amended, in_force
from pincite.pipeline.answering.small_reader.inquiry import CHECKED, Inquiry
from pincite.pipeline.answering.small_reader.material import Material
from pincite.pipeline.answering.small_reader.modes import FEW_CLAUSES, Modes
from pincite.pipeline.answering.small_reader.reading import read
from pincite.pipeline.answering.small_reader.revisions import revisions_of
from pincite.pipeline.core.answer import Answer, Mode
from pincite.pipeline.core.evidence import Evidence, Finding, evidence_under
from pincite.pipeline.core.ledger import Ledger
from pincite.pipeline.core.question import Question
from pincite.pipeline.documents.spans import Span
from pincite.pipeline.errors import DoesNotFit, ServerError
from pincite.pipeline.models import Models
from pincite.pipeline.retrieval.ranker import Hit
from pincite.pipeline.retrieval.search import Ranking
from pincite.pipeline.storage.records import Record
from pincite.readers.connection import ServerFailed
from pincite.readers.reading import Prompt, Reading
from pincite.readers.window import Overflow

MAX_CONTRACTS = 50  # For "which of these". Each takes a reading of its own.
_SIDE_BY_SIDE = 3  # Contracts that are read where the question names none.


class SmallAnswerer:
    """Answers in one mode from one scope, within one state of the library."""

    def __init__(self, scope: Scope, models: Models, mode: Mode) -> None:
        self._store = scope.store
        self._searcher = scope.searcher
        self._search = scope.search
        self._left_out = scope.left_out
        self._models = models
        self._scope = scope.records
        self._mode = mode
        self._ahead: dict[Prompt, Reading] = {}

    def read_ahead(self, questions: Sequence[Question]) -> None:
        """Read the window for several questions together. A failure is met again by the question it belongs to."""
        if not questions or len(self._contracts(self._scope)) > 1:
            return
        with suppress(Overflow, ServerFailed):
            inquiries = [Inquiry(question, (), self._models, Ledger()) for question in questions]
            window = Modes(self._mode, self._gatherer(self._scope, ())).window(inquiries[0])
            prompts = [inquiry.prompt(window) for inquiry in inquiries]
            progress = self._models.progress
            allowance = inquiries[0].allowance
            readings = self._models.reader.read(prompts, allowance, lambda *done: progress.advance("Reading", *done))
            self._ahead = dict(zip(prompts, readings, strict=True))

    def answer(self, question: Question) -> Answer:
        started, ranking = time.perf_counter(), self._search(question)
        ranked = self._gatherer(ranking.scope, ()).evidence(ranking.hits)
        inquiry = Inquiry(question, ranked, self._models, Ledger(self._models.progress), self._ahead)
        with self._explained():
            if self._passed_over(ranking) and not ranking.warning and asks_of_several(inquiry):
                ranking = replace(ranking, scope=self._scope)
            finding = self._across(inquiry, ranking)
        if finding.answer and ranking.unknown_names:
            reason = f"The question names {ranking.unknown_names[0]}, which the document never does."
            if any(record.details.parties for record in ranking.scope):
                finding = inquiry.record(finding.unsettled(reason), (finding.entry,))
            else:  # Terms of service say "we" and "you", so the name may well be theirs.
                finding = replace(finding, warnings=(*finding.warnings, reason.rstrip(".")))
        finding = replace(finding, warnings=(*finding.warnings, *self._passed_over(ranking)))
        return self.conclude(finding, inquiry, ranking.scope, ranking.retrieved, started)

    def _passed_over(self, ranking: Ranking) -> list[str]:
        """Whoever picks two or three contracts may mean them all, in words that routing does not know."""
        contracts = self._contracts(self._scope) if ranking.named and len(self._scope) <= 2 * _SIDE_BY_SIDE else []
        unread = [family[0].name for family in contracts if not set(family) & set(ranking.scope)]
        return [f"{name} was not read, since the question seems to name another contract" for name in unread]

    def answer_from(self, question: Question, spans: Sequence[Span]) -> Answer:
        """As if retrieval had found just the passages under these spans, best first."""
        started = time.perf_counter()
        records = {record.name: record for record in self._scope}
        known = [span for span in spans if span.document in records]
        given = [each for span in known for each in evidence_under(self._store.document(records[span.document]), span)]
        inquiry = Inquiry(question, list(dict.fromkeys(given)), self._models, Ledger())
        inquiry.ledger.ran("window", "The passages were given.")
        with self._explained():
            return self.conclude(read(inquiry, Material.of(given)), inquiry, self._scope, (), started)

    def with_amendments(self, inquiry: Inquiry, finding: Finding, bearing: Sequence[Evidence]) -> Finding:
        """What the scope's amendments make of a scorer's finding. `bearing` are the passages that it found in them."""
        if not (revisions := self._gatherer(self._scope, self._scope).revisions):
            return finding
        with self._explained():
            return as_amended(inquiry, finding, revisions, bearing)

    def conclude(
        self, finding: Finding, inquiry: Inquiry, scope: Sequence[Record], retrieved: tuple[Span, ...], started: float
    ) -> Answer:
        left_out = self._left_out(scope)
        answer = conclude(replace(finding, warnings=(*finding.warnings, *left_out)), inquiry, scope)
        return replace(answer, retrieved=retrieved, seconds=round(time.perf_counter() - started, 2))

    def _across(self, inquiry: Inquiry, ranking: Ranking) -> Finding:
        if ranking.warning:
            return inquiry.record(Finding("needs_review", tuple(inquiry.ranked[:3]), reason=ranking.warning))
        contracts = self._contracts(ranking.scope)
        if len(contracts) > 1 and asks_which(inquiry, ranking.named):
            if len(contracts) > MAX_CONTRACTS:
                raise DoesNotFit(
                    f"this would read {len(contracts):,} contracts one by one, and the limit is {MAX_CONTRACTS};"
                    " narrow it with a folder or tags, or make it an item of a review"
                )
            each = replace(inquiry, question=qualifying_question(inquiry))
            findings = self._apart(each, contracts, FEW_CLAUSES)
            return inquiry.record(which_qualify(findings), (finding.entry for finding in findings.values()))
        places = {each.document.name: place for place, each in reversed(list(enumerate(inquiry.ranked)))}
        if len(contracts) < 2 or (inquiry.ranked and not inquiry.ranked[0].document.front_matter.is_instrument):
            return self._settle(inquiry, ranking.scope, ranking.hits)
        contracts.sort(key=lambda family: min(places.get(record.name, len(places) + 40) for record in family))
        most = MAX_CONTRACTS if ranking.named else _SIDE_BY_SIDE
        documents = [self._store.document(family[0]) for family in contracts[:most]]
        asked = compared_question(inquiry, documents) if ranking.named else inquiry.question
        findings = self._apart(replace(inquiry, question=asked, contracts=len(contracts[:most])), contracts[:most])
        finding = side_by_side(inquiry, findings, ranking.named)
        if ranking.named and finding.status == "not_found":  # A comparison is easily lost when it is taken apart.
            reason = "No answer was read from either contract alone; these passages match best."
            finding = Finding("needs_review", tuple(inquiry.ranked[: 2 * len(findings)]), reason=reason)
        if (unread := len(contracts) - most) > 0:
            note = (
                f"The {most} best-matching contracts were read, and {unread:,} others were not; name one, or ask which"
            )
            finding = replace(finding, warnings=(*finding.warnings, note))
        return inquiry.record(finding, (each.entry for each in findings.values()))

    def _apart(self, inquiry: Inquiry, contracts: Sequence[Sequence[Record]], share: float = 1) -> dict[str, Finding]:
        findings = {}
        for done, family in enumerate(contracts):
            self._models.progress.advance("Reading each contract", done, len(contracts))
            hits = self._searcher.rank(inquiry.question, family)
            findings[family[0].name] = self._settle(inquiry, family, hits, share)
        self._models.progress.advance("Reading each contract", len(contracts), len(contracts))
        return findings

    def _settle(self, inquiry: Inquiry, scope: Sequence[Record], hits: Sequence[Hit], share: float = 1) -> Finding:
        leading = {hit.span.document for hit in hits[: 2 * CHECKED]}
        gatherer = replace(self._gatherer(scope, [record for record in scope if record.name in leading]), share=share)
        inquiry = replace(inquiry, ranked=list(filter(inquiry.admits, gatherer.evidence(hits))))
        finding = in_force(inquiry, Modes(self._mode, gatherer).run(inquiry), gatherer.revisions)
        if finding.status == "not_found" and (caveat := not_found_caveat(inquiry, scope)):
            return inquiry.record(Finding("needs_review", tuple(inquiry.ranked[:3]), reason=caveat), (finding.entry,))
        return finding

    def _gatherer(self, scope: Sequence[Record], leading: Sequence[Record]) -> Gatherer:
        amendments = {r: bases for r, bases in self._searcher.catalogue(self._scope).amendments.items() if r in scope}
        later, revisions = revisions_of(leading, amendments, self._store.document)
        return Gatherer(self._store, self._searcher, scope, later, revisions)

    def _contracts(self, scope: Sequence[Record]) -> list[list[Record]]:
        """Each contract with its amendments. Papers that name no parties of their own go with a sole contract."""
        families = families_in(scope, self._searcher.catalogue(self._scope).amendments)
        contracts = [family for family in families if family[0].details.instrument]
        first = contracts[0][0] if contracts else None
        one_deal = all(
            first and same_parties(first, each) and each.details.title != first.details.title
            for each, *_ in contracts[1:]
        )
        return [list(scope)] if one_deal else contracts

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
