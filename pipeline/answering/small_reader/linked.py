"""Evidence that runs through two documents, of which one names the other or the question both."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, filterfalse

from pincite.pipeline.answering.small_reader.subjects import Subject
from pincite.pipeline.core.evidence import Evidence
from pincite.pipeline.core.question import Question
from pincite.pipeline.documents.document import Document
from pincite.pipeline.retrieval.search import Searcher
from pincite.pipeline.storage.records import Record
from pincite.pipeline.storage.store import Store
from pincite.retrievers.fusion import reciprocal_rank_fusion
from pincite.retrievers.terms import terms

_STARTS = 6  # Documents from which links are followed.
_EXCERPT = 1_100  # Characters of each document.


@dataclass(frozen=True)
class Hop:
    """What is read of one document, in order, and the passage that led there, if one did."""

    record: Record
    excerpt: tuple[Evidence, ...]
    bridge: Evidence | None = None

    @property
    def text(self) -> str:
        return f"{self.record.details.title or self.record.name}: " + " ".join(each.words for each in self.excerpt)


def find_chain(
    question: Question, ranked: Sequence[Evidence], scope: Sequence[Record], store: Store, searcher: Searcher
) -> list[Hop]:
    """The two documents that cover most of the question between them, favouring a linked pair.

    Contracts are left out: they name one another in passing, and their clauses are judged one by one.
    """
    records = {record.name: record for record in scope}
    best = list(dict.fromkeys(records[each.document.name] for each in ranked))
    if len(records) < 2 or not best or best[0].details.instrument:
        return []
    catalogue = searcher.catalogue(scope)

    def hop_to(record: Record) -> Hop:
        return Hop(record, _excerpt(question, ranked, store.document(record)))

    named = [record for _, found in catalogue.titled_in(question.text) for record in found]
    hops = {record: hop_to(record) for record in [*named, *best[:_STARTS]]}
    bridges: dict[tuple[Record, Record], Evidence] = {}
    for start, hop in list(hops.items()):
        for evidence in hop.excerpt:
            for other in (r for _, found in catalogue.titled_in(evidence.words) for r in found if r != start):
                bridges.setdefault((start, other), evidence)
                if other not in hops:
                    hops[other] = hop_to(other)
    weights = {term: catalogue.rarity(term) for term in question.terms}
    held = {record: weights.keys() & terms(hop.text) for record, hop in hops.items()}
    places = reciprocal_rank_fusion([[record.id for record in best]], damping=2)

    def merit(pair: tuple[Record, Record]) -> float:
        covered = sum(weights[term] for term in held[pair[0]] | held[pair[1]]) / (sum(weights.values()) or 1)
        linked = pair in bridges or pair[::-1] in bridges or all(record in named for record in pair)
        bonuses = ((0.15 if record in named else 0) + 0.3 * places.get(record.id, 0) for record in pair)
        return covered + (0.5 if linked else 0) + sum(bonuses)

    pairs = sorted(combinations([r for r in hops if hops[r].excerpt], 2), key=merit, reverse=True)
    if not pairs or not (bridges or len(named) > 1):
        return []
    chosen = list(dict.fromkeys(record for pair in pairs[:2] for record in pair))[:3]
    if (chosen[1], chosen[0]) in bridges and (chosen[0], chosen[1]) not in bridges:
        chosen[:2] = chosen[1], chosen[0]
    return [
        replace(hops[record], bridge=next((bridges[a, record] for a in chosen[:i] if (a, record) in bridges), None))
        for i, record in enumerate(chosen)
    ]


def _excerpt(question: Question, ranked: Sequence[Evidence], document: Document) -> tuple[Evidence, ...]:
    """The opening passage, the best ranked, then those with the question's words, as far as there is room."""
    subject, wanted = Subject(question), set(question.terms)
    best = [each for each in ranked if each.document.name == document.name][:2]
    passages = [Evidence(document, passage) for passage in document.passages[:200]]
    by_words = sorted(passages, key=lambda each: -len(wanted.intersection(terms(each.words))))
    taken: list[Evidence] = []
    for each in filterfalse(subject.excludes, dict.fromkeys([*passages[:1], *best, *passages[1:2], *by_words[:20]])):
        if sum(len(other.words) for other in [*taken, each]) <= _EXCERPT or not taken:
            taken.append(each)
    return tuple(sorted(taken, key=lambda each: each.passage.start))
