"""Sentences are ranked, but whole clauses are read: each with its lead-in, its list and the clauses it cites."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from pincite.pipeline.core.evidence import Evidence
from pincite.pipeline.documents.document import Document
from pincite.pipeline.documents.structure.clauses import enclosing
from pincite.pipeline.documents.structure.passages import Passage
from pincite.pipeline.retrieval.links import cited_clauses, linked_spans

_LONGEST_CLAUSE = 700  # Characters. Of a longer one only the part around the hit is taken,
_LONGEST_LIST = 1_500  # but a list stays whole up to this length.
_ASSURED = 3  # The best sentences are not crowded out by what surrounds a better one.
_LINKED = 2  # The best clauses bring their references and definitions,
_LINKS_SHARE = 0.2  # within this share of the room.


def gather_clauses(
    ranked: Sequence[Evidence], room: int, links: bool = True, longest: int = _LONGEST_CLAUSE
) -> list[list[Evidence]]:
    """The best clauses that fit in so many characters, best first. The first is taken whatever its length."""
    taken: set[Evidence] = set()
    excerpts: list[list[Evidence]] = []

    def take(hit: Evidence, limit: float, waiting: Sequence[Evidence] = ()) -> int:
        options = list(_widest_first(hit, longest))
        for passages in options:
            evidence = [Evidence(hit.document, passage) for passage in passages]
            cost = sum(each.length for each in evidence if each not in taken)
            kept_free = sum(each.length for each in waiting if each not in taken and each not in evidence)
            if cost + (0 if passages is options[-1] else kept_free) <= limit:
                taken.update(evidence)
                excerpts.append(evidence)
                return cost
        return 0

    for_links = room * _LINKS_SHARE if links else 0
    for place, hit in enumerate(ranked):
        if hit not in taken:
            room -= take(hit, room, ranked[place + 1 : _ASSURED])
        if place == min(2 * _LINKED, len(ranked) - 1):
            for linked in (each for best in ranked[:_LINKED] for each in _linked(best) if each not in taken):
                cost = take(linked, min(room, for_links))
                room, for_links = room - cost, for_links - cost
    return excerpts or [[each] for each in ranked[:1]]


def surroundings(hit: Evidence) -> list[Evidence]:
    """What qualifies a sentence, most needed first: its lead-ins, its list, then its clause, nearest first."""
    document, passage = hit.document, hit.passage
    place = _index(document, passage.start)
    near = sorted(
        _clause_around(document, passage, 2 * _LONGEST_CLAUSE), key=lambda each: _distance(document, each, place)
    )
    return [Evidence(document, each) for each in (*_with_leads(document, [passage]), *_whole_list(hit), *near)]


def referred_to(hit: Evidence) -> list[list[Evidence]]:
    """The other clauses that a sentence cites, as in "Subject to Section 7(d)", each whole."""
    document = hit.document
    cited = cited_clauses(document, hit.passage.body, hit.passage.end)
    others = (each for each in cited if not each[0] <= hit.passage.body < each[1])
    wholes = (_within(document, document.passage_at(start).start, end) for start, end in others)
    return [[Evidence(document, passage) for passage in whole] for whole in wholes]


def _distance(document: Document, passage: Passage, place: int) -> float:
    """Exceptions follow the rule, so a later sentence counts as nearer."""
    return abs(_index(document, passage.start) - place - 0.6)


def _whole_list(hit: Evidence) -> list[Passage]:
    """The lead-in and all items of the list that the passage opens or stands in."""
    document, passage = hit.document, hit.passage
    opener = document.passage_at(passage.leads[-1][0]) if passage.leads else passage
    items = []
    for later in document.passages[_index(document, opener.start) + 1 :]:
        if any(opener.start <= start < opener.end for start, _ in later.leads):
            items.append(later)
        elif later.start - (items[-1] if items else opener).end > _LONGEST_CLAUSE:
            break
    return _within(document, opener.start, items[-1].end) if items else []


def _widest_first(hit: Evidence, longest: int) -> Iterator[list[Passage]]:
    document, passage = hit.document, hit.passage
    clause = _clause_around(document, passage, longest)
    listed = _whole_list(hit)
    if listed and listed[-1].end - listed[0].start <= max(_LONGEST_LIST, 2 * longest):
        yield _with_leads(document, [*clause, *listed])
    yield _with_leads(document, clause)
    if longest > _LONGEST_CLAUSE:
        yield _with_leads(document, _clause_around(document, passage, _LONGEST_CLAUSE))
    yield _with_leads(document, [passage])


def _clause_around(document: Document, passage: Passage, longest: int) -> list[Passage]:
    """The largest clause that is short enough, or else the passage with its neighbours in the same paragraph."""
    clauses = enclosing(document.clauses, passage.body)
    if clause := next((each for each in clauses if each.end - each.start <= longest), None):
        return [passage, *_within(document, document.passage_at(clause.start).start, clause.end)]
    around, place = [passage], _index(document, passage.start)
    for step in (1, -1):
        index = place + step
        while 0 <= index < len(document.passages):
            first, second = sorted((document.passages[index], document.passages[index - step]), key=_start)
            parted = "\n\n" in document.text[first.end : second.start] or second.start < second.body
            widened = [*around, document.passages[index]]
            if parted or sum(each.end - each.start for each in widened) > longest:
                break
            around, index = widened, index + step
    return around


def _with_leads(document: Document, passages: Sequence[Passage]) -> list[Passage]:
    leads = (document.passage_at(start) for passage in passages for start, _ in passage.leads)
    return sorted({*passages, *leads}, key=_start)


def _linked(hit: Evidence) -> list[Evidence]:
    document, passage = hit.document, hit.passage
    spans = linked_spans(document, passage.start, passage.end)[:2]
    return [Evidence(document, document.passage_at(span.start)) for span in spans]


def _within(document: Document, start: int, end: int) -> list[Passage]:
    return document.passages[_index(document, start) : _index(document, end)]


def _index(document: Document, offset: int) -> int:
    return bisect_left(document.passages, offset, key=_start)


def _start(passage: Passage) -> int:
    return passage.start
