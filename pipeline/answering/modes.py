"""The modes, and how `auto` widens from the cheapest."""

from collections.abc import Sequence
from dataclasses import dataclass

from pincite.pipeline.answer import Mode
from pincite.pipeline.answering.evidence import Finding
from pincite.pipeline.answering.inquiry import Inquiry
from pincite.pipeline.answering.stages import Stages, follow_terms
from pincite.pipeline.document import Document
from pincite.pipeline.records import Record
from pincite.readers.window import Overflow

_MOST_CHARACTERS_A_TOKEN = 8  # Past this a scope is known not to fit, without loading all of it.
_SWEPT_FOR_A_TOKEN = 125  # Characters that `auto` may sweep for each token of its budget.
_MOST_SWEPT = 5_000_000


@dataclass(frozen=True)
class Modes:
    mode: Mode
    stages: Stages

    def run(self, inquiry: Inquiry) -> Finding:
        if self.mode == "auto":
            return self._widening(inquiry)
        inquiry.trail.ran(self.mode, "It was asked for.")
        if self.mode == "rag":
            return inquiry.by_retrieval()
        if self.mode == "window":
            return inquiry.by_window(self.documents(inquiry.models.reader.longest))
        finding = self.stages.by_chain(inquiry) or inquiry.by_retrieval()
        if finding.status in ("needs_review", "not_found"):
            finding = self.stages.by_sweep(inquiry, finding, _MOST_SWEPT)
        return follow_terms(inquiry, finding)

    def documents(self, longest: int) -> dict[str, Document]:
        if (size := characters(self.stages.scope)) > 10 * _MOST_CHARACTERS_A_TOKEN * longest:
            raise Overflow(f"the scope has {size:,} characters, but the reader holds {longest:,} tokens")
        return {record.name: self.stages.store.document(record) for record in self.stages.scope}

    def _widening(self, inquiry: Inquiry) -> Finding:
        trail, budget = inquiry.trail, inquiry.models.prompt_budget
        if chained := self.stages.by_chain(inquiry):
            trail.ran("staged", "The evidence runs from one document to another.")
            return chained
        trail.ran("rag", "Reading the best passages is cheapest, and more would not change the outcome.")
        finding = inquiry.by_retrieval()
        if (followed := follow_terms(inquiry, finding)) is not finding:
            trail.ran("staged", "The answer led on to a definition.")
        # A claim is judged passage by passage, so a wider reading would add nothing.
        if (
            finding.status != "needs_review"
            or inquiry.question.is_polar
            or not inquiry.reads(finding.evidence[0].words)
        ):
            return followed
        whole = inquiry.models.window_budget
        if characters(self.stages.scope) < _MOST_CHARACTERS_A_TOKEN * whole:
            documents = self.documents(whole)
            if inquiry.models.reader.count(inquiry.prompt(inquiry.whole(documents), documents)) <= whole:
                trail.ran("window", "The best passages did not settle it, and the whole scope fits the budget.")
                wider = inquiry.by_window(documents, (finding.entry,))
                return finding if wider.status == "not_found" else wider
        if characters(self.stages.scope) > _SWEPT_FOR_A_TOKEN * budget:
            trail.ran("rag", f"The scope is too large to read or sweep within a budget of {budget:,} prompt tokens.")
            return finding
        trail.ran("staged", f"The best passages did not settle it, and the scope is past {whole:,} prompt tokens.")
        return self.stages.by_sweep(inquiry, finding, _SWEPT_FOR_A_TOKEN * budget)


def characters(scope: Sequence[Record]) -> int:
    return sum(record.details.characters for record in scope)
