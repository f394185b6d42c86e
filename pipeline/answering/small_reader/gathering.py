"""From a ranking to the clauses that the reader gets, or that a person gets in place of an answer."""

from collections.abc import Sequence

from pincite.pipeline.answering.scope import Scope
from pincite.pipeline.answering.small_reader.inquiry import Inquiry
from pincite.pipeline.answering.small_reader.material import Material
from pincite.pipeline.answering.small_reader.revisions import revisions_in
from pincite.pipeline.core.evidence import Evidence
from pincite.pipeline.documents.document import Document
from pincite.pipeline.retrieval.clauses import gather_clauses
from pincite.pipeline.retrieval.ranker import Hit
from pincite.pipeline.storage.records import Record
from pincite.readers.window import Overflow

_CANDIDATES = 40
_ROOM = 2_200  # Characters for one reading. With more, a small reader names the wrong sentences more often.
_CITED_CONTRACTS, _CITED_CLAUSES = 10, 5


def evidence_of(hits: Sequence[Hit], scope: Scope) -> list[Evidence]:
    found = (
        Evidence(document, document.passage_at(hit.span.start), hit.relevance)
        for hit in hits[:_CANDIDATES]
        for document in map(scope.store.document, scope.named([hit.span.document]))
    )
    return list(dict.fromkeys(found))


def whole(document: Document) -> Material:
    return Material.of(Evidence(document, passage) for passage in document.passages)


def best_clauses(inquiry: Inquiry, document: Document) -> Material:
    models, room = inquiry.models, _ROOM
    while True:
        excerpts = gather_clauses(inquiry.ranked, room, links="links" not in models.settings.without)
        material = whole(document) if len(document.text) <= room else Material.of(e for some in excerpts for e in some)
        if (tokens := models.reader.count(inquiry.prompt(material))) <= models.prompt_budget:
            return material
        if not room:
            budget = models.prompt_budget
            raise Overflow(f"the best passage alone takes {tokens:,} tokens, and prompt_budget is {budget:,}")
        room = room * 3 // 4 if room > 200 else 0


def for_review(ranked: Sequence[Evidence], scope: Scope, records: Sequence[Record]) -> tuple[Evidence, ...]:
    """The best clauses of each contract that matches best, and after them what its later papers say, in order."""
    within = set(records)
    matching = scope.named(each.document.name for each in ranked)
    families = dict.fromkeys(tuple(scope.in_order(scope.with_papers([each]))) for each in matching if each in within)
    clauses = max(_CITED_CLAUSES // max(len(families), 1), 1)
    cited = list[Evidence]()
    for family in list(families)[:_CITED_CONTRACTS]:
        contract, *later = map(scope.store.document, family)
        own = [each for each in ranked if each.document.name == contract.name]
        excerpts = gather_clauses(own[:clauses], _ROOM * clauses // _CITED_CLAUSES, links=False)
        # Within a clause too, the best sentence comes first.
        best = [e for excerpt in excerpts for e in dict.fromkeys([*(e for e in own if e in excerpt), *excerpt])]
        cited += best
        for paper in later:
            closest = [each for each in ranked if each.document.name == paper.name][:1]
            bearing = (r for r in revisions_in(paper) if r.aims_at(best) or set(r.passages) & set(closest))
            cited += (each for revision in bearing for each in revision.passages)
    return tuple(dict.fromkeys(cited))
