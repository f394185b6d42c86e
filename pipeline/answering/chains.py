"""Questions whose evidence runs through two documents, of which one names the other or the question both."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from pincite.pipeline.answering.gathering import Gatherer
from pincite.pipeline.answering.inquiry import Inquiry
from pincite.pipeline.answering.material import Material
from pincite.pipeline.answering.proposal import parse_reply
from pincite.pipeline.answering.reading import read
from pincite.pipeline.core.evidence import Evidence, Finding, spans_of
from pincite.pipeline.core.wording import agree, is_circular, locate, with_units
from pincite.pipeline.storage.records import Record
from pincite.pipeline.storage.store import Store
from pincite.retrievers.fusion import reciprocal_rank_fusion
from pincite.retrievers.terms import terms

_STARTS = 6  # Documents from which links are followed.
_EXCERPT = 1_100  # Characters of each document.
_ANSWERABLE = 0.35


@dataclass(frozen=True)
class Hop:
    """What is read of one document, in order, and the passage that led there, if one did."""

    record: Record
    excerpt: tuple[Evidence, ...]
    bridge: Evidence | None = None

    @property
    def text(self) -> str:
        return f"{self.record.details.title or self.record.name}: " + " ".join(each.words for each in self.excerpt)


def find_chain(inquiry: Inquiry, gatherer: Gatherer) -> list[Hop]:
    """The two documents that cover most of the question between them, favouring a linked pair.

    Contracts are left out: they name one another in passing, and their clauses are judged one by one.
    """
    question = inquiry.question
    store = gatherer.store
    records = {record.name: record for record in gatherer.scope}
    if len(records) < 2 or (question.choices and not question.offers_yes_or_no) or not inquiry.reads(question.text):
        return []
    ranked = list(dict.fromkeys(records[each.document.name] for each in inquiry.ranked))
    if not ranked or ranked[0].details.instrument:
        return []
    catalogue = gatherer.searcher.catalogue(gatherer.scope)
    named = [record for _, found in catalogue.titled_in(inquiry.question.text) for record in found]
    hops = {record: Hop(record, _excerpt(inquiry, record, store)) for record in [*named, *ranked[:_STARTS]]}
    bridges: dict[tuple[Record, Record], Evidence] = {}
    for start, hop in list(hops.items()):
        for evidence in hop.excerpt:
            for other in (r for _, found in catalogue.titled_in(evidence.words) for r in found if r != start):
                bridges.setdefault((start, other), evidence)
                if other not in hops:
                    hops[other] = Hop(other, _excerpt(inquiry, other, store))
    weights = {term: catalogue.rarity(term) for term in inquiry.question.terms}
    held = {record: weights.keys() & terms(hop.text) for record, hop in hops.items()}
    places = reciprocal_rank_fusion([[record.id for record in ranked]], damping=2)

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


def _excerpt(inquiry: Inquiry, record: Record, store: Store) -> tuple[Evidence, ...]:
    """The opening passage, the best ranked, then those with the question's words, as far as there is room."""
    document, wanted = store.document(record), set(inquiry.question.terms)
    best = [each for each in inquiry.ranked if each.document.name == record.name][:2]
    passages = [Evidence(document, passage) for passage in document.passages[:200]]
    by_words = sorted(passages, key=lambda each: -len(wanted.intersection(terms(each.words))))
    taken: list[Evidence] = []
    for each in filter(inquiry.admits, dict.fromkeys([*passages[:1], *best, *passages[1:2], *by_words[:20]])):
        if sum(len(other.words) for other in [*taken, each]) <= _EXCERPT or not taken:
            taken.append(each)
    return tuple(sorted(taken, key=lambda each: each.passage.start))


def read_chain(inquiry: Inquiry, chain: Sequence[Hop]) -> Finding:
    """A reader that only picks sentences cannot put two together, so the checker then proposes the answer.

    It reads the chain twice, whole and backwards, and where the two readings differ the reader decides between them.
    """
    question = inquiry.question
    checker = inquiry.models.checker
    ledger = inquiry.ledger
    evidence = [each for hop in chain for each in hop.excerpt]
    entries = dict[str, int]()
    ledger.shown += spans_of(evidence)
    for hop in chain:
        source = [entries[hop.bridge.document.name]] if hop.bridge else []
        asked = "Which document does that one name?" if hop.bridge else "Which document bears on the question?"
        title = hop.record.details.title or hop.record.name
        entries[hop.record.name] = ledger.note(
            "link", asked, title, [hop.bridge or _fittest(inquiry, hop.excerpt)], source
        )
    material = Material.of(evidence, list(dict.fromkeys(each.document for each in evidence)))
    if inquiry.own_words:
        return read(inquiry, material, entries.values())
    whole = "\n".join(hop.text for hop in chain)
    first = checker.answer(whole, question.text)
    (second,) = checker.extract(["\n".join(hop.text for hop in chain[1::-1])], question.text)
    reply = first if first and second and _same(first, second) else None
    if reply is None and (second or checker.answerable([whole], question.text)[0] >= _ANSWERABLE):
        proposed = parse_reply(inquiry.ask(inquiry.prompt(material), inquiry.allowance), material).answer
        reply = next((each for each in (first, second) if each and _same(each, proposed)), None)
    return inquiry.record(_grounded(inquiry, reply, chain), entries.values())


def _same(one: str, other: str) -> bool:
    return one.casefold() == other.casefold() or agree(one, other)


def _fittest(inquiry: Inquiry, passages: Sequence[Evidence]) -> Evidence:
    wanted = set(inquiry.question.terms)
    return max(passages, key=lambda each: len(wanted.intersection(terms(each.words))))


def _grounded(inquiry: Inquiry, reply: str | None, chain: Sequence[Hop]) -> Finding:
    steps = [*(hop.bridge for hop in chain[:2] if hop.bridge), *(_fittest(inquiry, hop.excerpt) for hop in chain[:2])]
    question, cited = inquiry.question, tuple(dict.fromkeys(steps))
    if reply is None:
        return Finding("needs_review", cited, reason="The readings of these linked passages do not agree on an answer.")
    if inquiry.kind == "verdict" and reply.lower() in ("yes", "no"):
        return Finding("answered", cited, question.choice_for(reply.lower() == "yes"))
    holding = [each for hop in chain for each in hop.excerpt if locate(reply, each.words)]
    if question.choices or not holding or is_circular(reply, question.text):
        return Finding("needs_review", cited, reason="The answer read from these passages does not stand in them.")
    source = next((each for each in cited if each in holding), None) or _fittest(inquiry, holding)
    answer = with_units(locate(reply, source.words) or "", source.words)
    return Finding("answered", tuple(dict.fromkeys((source, *cited))), answer)
