"""The modes differ only in what is gathered: the best clauses, everything, or more in stages."""

from contextlib import suppress
from dataclasses import dataclass, replace

from pincite.pipeline.answering.small_reader.chains import read_chain
from pincite.pipeline.answering.small_reader.gathering import Gatherer, characters
from pincite.pipeline.answering.small_reader.inquiry import CHECKED, Inquiry
from pincite.pipeline.answering.small_reader.linked import find_chain
from pincite.pipeline.answering.small_reader.material import Material
from pincite.pipeline.answering.small_reader.reading import read
from pincite.pipeline.answering.small_reader.verdicts import check_statement
from pincite.pipeline.core.answer import Mode
from pincite.pipeline.core.evidence import Evidence, Finding
from pincite.pipeline.retrieval.opening_facts import stated_at_the_top
from pincite.readers.window import Overflow

FEW_CLAUSES = 0.4  # Of the usual room.
_MAX_CHARACTERS_A_TOKEN = 8  # Past this a scope is known not to fit, without loading all of it.
_SWEPT_FOR_A_TOKEN = 125  # Characters that `auto` may sweep for each token of its budget.
_MAX_SWEPT = 5_000_000
_UNSETTLED = ("needs_review", "not_found")


@dataclass(frozen=True)
class Modes:
    mode: Mode
    gatherer: Gatherer

    def run(self, inquiry: Inquiry) -> Finding:
        question, ranked, ledger, gatherer = inquiry.question, inquiry.ranked, inquiry.ledger, self.gatherer
        if self.mode != "auto":
            ledger.ran(self.mode, "It was asked for.")
        if self.mode == "window":
            return read(inquiry, self.window(inquiry))
        if len(gatherer.scope) == 1 and not question.choices:
            document = gatherer.store.document(gatherer.scope[0])
            if stated := stated_at_the_top(question, document, inquiry.models.checker):
                return inquiry.record(stated)
        may_chain = self.mode != "rag" and (not question.choices or question.offers_yes_or_no) and inquiry.is_legible
        if may_chain and (chain := find_chain(question, ranked, gatherer.scope, gatherer.store, gatherer.searcher)):
            ledger.ran("staged", "The evidence runs from one document to another.")
            return read_chain(inquiry, chain)
        if self.mode == "auto":
            ledger.ran("rag", "Reading the best clauses is cheapest.")
        is_legible = inquiry.is_legible and all(inquiry.reads(each.words) for each in ranked[:CHECKED])
        is_claim = question.is_statement and inquiry.kind == "verdict"
        if self.mode != "staged" and is_claim and is_legible and not inquiry.own_words:
            return inquiry.record(check_statement(inquiry))
        inquiry = gatherer.searched_again(inquiry)
        finding, material = self._best_clauses(inquiry)
        is_all = material.is_whole and len(material.documents) == len(gatherer.scope)
        if self.mode == "rag" or finding.status not in _UNSETTLED or is_all:
            return finding
        if self.mode == "staged":
            return self._sweep(inquiry, finding, material, _MAX_SWEPT)
        # A reader that only picks sentences does no better with more of them.
        if inquiry.own_words and inquiry.is_legible:
            with suppress(Overflow):
                return self._wider(inquiry, finding, material)
            ledger.note("open", "Does a wider reading settle it?", None, (), (finding.entry,), "It did not fit.")
        return finding

    def _best_clauses(self, inquiry: Inquiry) -> tuple[Finding, Material]:
        """Where the search found a plain match, a few clauses are tried first."""
        material = self.gatherer.best_clauses(inquiry)
        if not inquiry.has_plain_match or self.gatherer.share <= FEW_CLAUSES:
            return read(inquiry, material), material
        few = replace(self.gatherer, share=FEW_CLAUSES).best_clauses(inquiry)
        first = read(inquiry, few)
        if first.status not in _UNSETTLED or few == material:
            return first, few
        second = read(inquiry, material, (first.entry,))
        # A reader that now finds its answer in sentences that it passed over before is only wavering.
        wavers = second.answer and inquiry.kind != "verdict" and set(second.evidence) <= set(few.sentences)
        return first if second.status == "not_found" or (wavers and first.evidence) else second, material

    def window(self, inquiry: Inquiry) -> Material:
        size = characters(self.gatherer.scope)
        longest = inquiry.models.reader.longest
        if size > 10 * _MAX_CHARACTERS_A_TOKEN * longest:
            raise Overflow(f"the scope has {size:,} characters, but the reader holds {longest:,} tokens")
        return self.gatherer.everything()

    def _wider(self, inquiry: Inquiry, earlier: Finding, material: Material) -> Finding:
        size = characters(self.gatherer.scope)
        most = inquiry.models.prompt_budget
        if size < _MAX_CHARACTERS_A_TOKEN * most and inquiry.tokens(whole := self.window(inquiry)) <= most:
            wider = read(inquiry, whole, (earlier.entry,))
            inquiry.ledger.ran("window", "The best clauses did not settle it, and the whole scope fits the budget.")
            return earlier if wider.status == "not_found" else wider
        if size > (swept := _SWEPT_FOR_A_TOKEN * inquiry.models.prompt_budget):
            inquiry.ledger.ran("rag", "The scope is too large to read or sweep within prompt_budget.")
            return earlier
        inquiry.ledger.ran("staged", f"The best clauses did not settle it, and the scope is past {most:,} tokens.")
        return self._sweep(inquiry, earlier, material, swept)

    def _sweep(self, inquiry: Inquiry, earlier: Finding, read_before: Material, most_characters: int) -> Finding:
        """Score every passage, and read the best clauses not yet read. Better documents go first."""
        gatherer, swept = self.gatherer, list[Evidence]()
        order = {name: i for i, name in enumerate(dict.fromkeys(each.document.name for each in inquiry.ranked))}
        for record in sorted(gatherer.scope, key=lambda record: order.get(record.name, len(order))):
            if (most_characters := most_characters - record.details.characters) < 0:
                break
            document = gatherer.store.document(record)
            hits = gatherer.searcher.ranker.sweep(inquiry.question, record)
            swept += [Evidence(document, document.passage_at(hit.span.start), hit.relevance) for hit in hits]
        best = dict.fromkeys(sorted(swept, key=lambda each: -(each.relevance or 0)))
        seen = set(read_before.sentences)
        fresh = [each for each in best if each not in seen and not inquiry.is_remote(each) and inquiry.admits(each)]
        remark = f"{len(best):,} passages were scored, and {len(fresh):,} that had not been read came close."
        sweep = inquiry.ledger.note("sweep", "Does any other passage answer it?", None, (), (earlier.entry,), remark)
        if not fresh:
            return earlier
        inquiry = replace(inquiry, ranked=fresh[:40])
        later = read(inquiry, gatherer.best_clauses(inquiry), (sweep,))
        return later if later.answer or earlier.status == "not_found" else replace(earlier, entry=later.entry)
