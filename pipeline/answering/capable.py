"""Take a question to a capable reader: plan where there are many contracts, read, and conclude."""

import time
from collections.abc import Sequence
from dataclasses import replace

from pincite.pipeline.answering.across import across, why_no_row
from pincite.pipeline.answering.asking import Asker
from pincite.pipeline.answering.conclusion import conclude
from pincite.pipeline.answering.gathering import FEW_CONTRACTS, GIVEN_WHOLE, Gatherer
from pincite.pipeline.answering.loop import Loop
from pincite.pipeline.answering.planning import plan_for
from pincite.pipeline.answering.reviewed import ReviewedColumn
from pincite.pipeline.answering.schema import Plan
from pincite.pipeline.answering.scope import Scope, characters, some, unread_pages
from pincite.pipeline.answering.stored import Stored
from pincite.pipeline.core.answer import Answer, Mode, TableColumn
from pincite.pipeline.core.evidence import Finding, evidence_under
from pincite.pipeline.core.ledger import Ledger
from pincite.pipeline.core.question import Question
from pincite.pipeline.documents.spans import Span
from pincite.pipeline.models import Models
from pincite.pipeline.retrieval.search import to_depth
from pincite.pipeline.storage.records import Record


class CapableAnswerer:
    def __init__(self, scope: Scope, models: Models, mode: Mode) -> None:
        self._scope = scope
        self._models = models
        self._mode = mode

    def answer(self, question: Question) -> Answer:
        started, scope = time.perf_counter(), self._scope
        asker = Asker(self._models, Ledger(self._models.progress))
        plan, stored, reviewed = Plan(), Stored(question, scope, self._models), list[ReviewedColumn]()
        if self._needs_a_plan:
            reviewed += scope.reviewed(scope.records) if scope.reviewed else ()
            plan = plan_for(stored, [each.column for each in reviewed], asker)
        named = scope.named(plan.documents)
        gatherer = Gatherer(scope, scope.with_papers(named) or scope.records)
        if not plan.columns:
            finding = Loop(question, gatherer, asker, self._mode, plan.searches).run()
            finding = replace(finding, warnings=(*finding.warnings, *scope.not_read_along(named)))
            return self._conclude(finding, question, gatherer, asker.ledger, started)
        tabulated = across(plan, gatherer.focus, stored, reviewed, asker.ledger)
        answer = self._conclude(tabulated.finding, question, gatherer, asker.ledger, started)
        return replace(
            answer,
            statements=tabulated.statements,
            citations=tabulated.citations,
            columns=tuple(TableColumn(**each.model_dump()) for each in plan.columns if answer.table),
            warnings=tuple(dict.fromkeys(answer.warnings)),
        )

    def answer_from(self, question: Question, spans: Sequence[Span]) -> Answer:
        started, scope = time.perf_counter(), self._scope
        gatherer, asker = Gatherer(scope, scope.records), Asker(self._models, Ledger())
        placed = ((gatherer.document(record), span) for span in spans for record in scope.named([span.document]))
        given = [each for document, span in placed for each in evidence_under(document, span)]
        finding = Loop(question, gatherer, asker, "rag").from_passages(given)
        return self._conclude(finding, question, gatherer, asker.ledger, started)

    @property
    def _needs_a_plan(self) -> bool:
        records = self._scope.records
        is_many = characters(records) > GIVEN_WHOLE and len(self._scope.families(records)) > FEW_CONTRACTS
        return is_many and self._mode in ("auto", "staged")

    def _passed_over(self, finding: Finding, focus: Sequence[Record], ledger: Ledger) -> list[str]:
        """An answer on many contracts says how many it left unread, unless it is about named ones."""
        scope, read = self._scope, {each.document for each in finding.table} | {span.document for span in ledger.shown}
        among = scope.records if finding.table else focus
        heads = (head for head, *_ in scope.families(among) if head.details.instrument)
        contracts = [head for head in heads if head.name in read or not (finding.table and why_no_row(head, scope))]
        unread = [head.name for head in contracts if head.name not in read]
        is_told = finding.answer and unread and (finding.table or len(contracts) > FEW_CONTRACTS)
        return [f"Of {len(contracts):,} contracts, {len(unread):,} were not read: {some(unread)}"] if is_told else []

    def _conclude(
        self, finding: Finding, question: Question, gatherer: Gatherer, ledger: Ledger, started: float
    ) -> Answer:
        focus = gatherer.focus
        if finding.status == "not_found" and (unread := unread_pages(focus)):
            finding = ledger.record(question.text, finding.unsettled(unread), (finding.entry,))
        elif finding.status == "not_found":
            read = "All of the scope" if len(focus) == len(self._scope.records) else some([r.name for r in focus])
            finding = replace(finding, reason=f"{read} was read, and nothing in it answers this.")
        warnings = (*finding.warnings, *self._passed_over(finding, focus, ledger), *self._scope.left_out(focus))
        finding = replace(finding, warnings=warnings)
        answer = conclude(finding, question, ledger, focus, self._models, finding.evidence or gatherer.nearest)
        retrieved = to_depth([hit.span for hit in gatherer.retrieved])
        return replace(answer, retrieved=retrieved, seconds=round(time.perf_counter() - started, 2))
