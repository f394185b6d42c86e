"""From a ranking to the clauses that are read, with the amendments to them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from pincite.pipeline.answering.small_reader.inquiry import Inquiry
from pincite.pipeline.answering.small_reader.material import Material
from pincite.pipeline.answering.small_reader.prompts import REWORDING
from pincite.pipeline.answering.small_reader.revisions import Revision
from pincite.pipeline.core.evidence import Evidence
from pincite.pipeline.core.question import Question
from pincite.pipeline.documents.document import Document
from pincite.pipeline.retrieval.clauses import gather_clauses
from pincite.pipeline.retrieval.ranker import Hit
from pincite.pipeline.retrieval.search import Searcher
from pincite.pipeline.storage.records import Record
from pincite.pipeline.storage.store import Store
from pincite.readers.window import Overflow
from pincite.retrievers.terms import terms

_CANDIDATES = 40
_ROOM_FOR_A_TOKEN, _MAX_ROOM = 1.24, 12_000  # Characters of a contract: 5,000 under the `cpu` profile's budget.
_REWORDING_TOKENS = 14


@dataclass(frozen=True)
class Gatherer:
    """`later` are the amendments among the `scope`, earliest first. It fills a `share` of the usual room."""

    store: Store
    searcher: Searcher
    scope: Sequence[Record]
    later: Sequence[Record] = ()
    revisions: Sequence[Revision] = ()
    share: float = 1

    def evidence(self, hits: Sequence[Hit]) -> list[Evidence]:
        records, found = {record.name: record for record in self.scope}, []
        for hit in [hit for hit in hits if hit.span.document in records][:_CANDIDATES]:
            document = self.store.document(records[hit.span.document])
            found.append(Evidence(document, document.passage_at(hit.span.start), hit.relevance))
        return list(dict.fromkeys(found))

    def documents(self, among: Sequence[Record]) -> Mapping[Record, Document]:
        """Amendments last."""
        ordered = [*(record for record in among if record not in self.later), *self.later]
        return {record: self.store.document(record) for record in ordered}

    def searched_again(self, inquiry: Inquiry) -> Inquiry:
        """Everyday words find little, so the reader puts the question in a contract's words, and both are ranked."""
        if inquiry.has_plain_match or not inquiry.is_legible or self._fits_whole(inquiry):
            return inquiry
        reworded = inquiry.ask(inquiry.about(REWORDING), _REWORDING_TOKENS).text.partition("\n")[0][:300]
        if not terms(reworded):
            return inquiry
        again = self.evidence(self.searcher.rank(Question(reworded), self.scope))
        inquiry.ledger.note("search", "In what words would a contract say it?", reworded)
        # Those scores are for another query. All that they tell is that a passage is not remote after all.
        tiers = zip_longest(inquiry.ranked, again)
        rescued = [each for each in again if each not in inquiry.ranked or not inquiry.is_remote(each)]
        known = {each: each for each in inquiry.ranked} | {each: replace(each, relevance=None) for each in rescued}
        merged = dict.fromkeys(known.get(each, each) for tier in tiers for each in tier if each)
        return replace(inquiry, ranked=list(filter(inquiry.admits, merged)))

    def best_clauses(self, inquiry: Inquiry) -> Material:
        room, budget = self._room(inquiry), inquiry.models.prompt_budget
        if self._fits_whole(inquiry) and inquiry.tokens(whole := self.everything()) <= budget:
            return whole
        room *= self.share
        while (tokens := inquiry.tokens(material := self._within(inquiry, int(room)))) > budget:
            if room < 1:
                raise Overflow(f"the best passage alone takes {tokens:,} tokens, and prompt_budget is {budget:,}")
            room = room * 0.75 if room > 200 else 0
        return material

    def everything(self) -> Material:
        documents = self.documents(self.scope).values()
        return Material.of(Evidence(each, passage) for each in documents for passage in each.passages)

    def _within(self, inquiry: Inquiry, room: int) -> Material:
        names = {each.document.name for each in inquiry.ranked}
        documents = self.documents([record for record in self.scope if record.name in names])
        amending = [documents[record] for record in self.later]
        links = "links" not in inquiry.models.settings.without
        base = [each for each in inquiry.ranked if each.document not in amending]
        taken = [each for excerpt in gather_clauses(base, room, links) for each in excerpt]
        for document in amending:
            own = (revision for revision in self.revisions if revision.lead.document is document)
            aimed = [each for revision in own if revision.aims_at(taken) for each in revision.passages]
            ranked = [each for each in inquiry.ranked if each.document is document]
            rest = [Evidence(document, passage) for passage in document.passages]
            taken += (each for excerpt in gather_clauses([*aimed, *ranked, *rest], room // 2) for each in excerpt)
        return Material.of(filter(inquiry.admits, taken), list(documents.values()))

    def _room(self, inquiry: Inquiry) -> float:
        return min(_ROOM_FOR_A_TOKEN * inquiry.models.prompt_budget, _MAX_ROOM)

    def _fits_whole(self, inquiry: Inquiry) -> bool:
        return len(self.scope) == 1 and characters(self.scope) <= self._room(inquiry)


def characters(scope: Sequence[Record]) -> int:
    return sum(record.details.characters for record in scope)
