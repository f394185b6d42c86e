"""Papers that may bear on a contract without calling themselves amendments: restatements, letters, novations."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from pincite.pipeline.amendments.families import dated, is_recited, party_names
from pincite.pipeline.documents import generic_words
from pincite.pipeline.documents.structure import front_matter
from pincite.pipeline.quantities.dates import find_dates
from pincite.pipeline.storage.records import Record
from pincite.retrievers.terms import words

_SHORT = 8_000  # Characters. A longer paper that does not recite the contract is a deal of its own.
_CONTRACT_KINDS = frozenset([*front_matter.KINDS, *generic_words.KINDS])


@dataclass(frozen=True)
class LaterPaper:
    """One that `recites` the contract's title or date belongs to it. Any other is only read along with it."""

    record: Record
    recites: bool


@dataclass(frozen=True)
class _Top:
    """What stands at the top of a document."""

    record: Record
    words: frozenset[str]
    title: list[str]
    opening: frozenset[str]
    parties: frozenset[frozenset[str]]
    day: Decimal | None
    dates: frozenset[Decimal]

    @classmethod
    def of(cls, record: Record) -> "_Top":
        details = record.details
        title, opening = words(details.title or ""), frozenset(words(details.opening))
        said = opening.union(title, words(" ".join(details.parties)))
        dates = (each.quantity.value for each in find_dates(details.opening))
        parties = frozenset(map(frozenset, party_names(record)))
        return cls(record, said, title, opening, parties, dated(record), frozenset(dates))

    def shared_parties(self, other: "_Top") -> int:
        """Parties are often misread at one document's top, so either one's list will do."""
        return max(sum(name <= one.words for name in two.parties) for one, two in ((self, other), (other, self)))


def later_papers_in(records: Sequence[Record]) -> dict[Record, list[LaterPaper]]:
    """For each document, those of the same parties that are not dated earlier."""
    tops = {record: _Top.of(record) for record in records}
    holding = defaultdict[str | Decimal, set[Record]](set)
    for record, top in tops.items():
        for key in top.words | top.dates:
            holding[key].add(record)
    names = {name for top in tops.values() for name in top.parties}
    naming = {name: set.intersection(*(holding[word] for word in name)) for name in names}
    pairs = set[tuple[Record, Record]]()
    for record, top in tops.items():
        # One party may be in every document of the room, so the commonest is looked up and never gone through.
        *rarer, commonest = sorted((naming[name] for name in top.parties), key=len) or [set[Record]()]
        named = Counter(r for holders in rarer for r in holders)
        sharing = (r for r, count in named.items() if count > 1 or r in commonest)
        pairs.update(pair for r in sharing for pair in ((record, r), (r, record)))
        pairs.update((record, other) for other in (holding[top.day] if top.day else ()) if tops[other].day != top.day)
    found = defaultdict(list)
    for contract, paper in sorted(pairs, key=lambda pair: (pair[0].id, pair[1].id)):
        if contract != paper and (later := _later(tops[paper], tops[contract])):
            found[contract].append(later)
    return dict(found)


def date_after(paper: Record, contract: Record) -> Decimal | None:
    """A later paper's own date, as an ordinal. The one read from its top may be the contract's, which it recites."""
    stated = (each.quantity.value for each in find_dates(paper.details.opening))
    return next((day for day in (dated(paper), *stated) if day and day > (dated(contract) or 0)), None)


def is_titled_as_a_contract(paper: Record) -> bool:
    return not _CONTRACT_KINDS.isdisjoint((paper.details.title or "").casefold().split())


def _later(paper: _Top, contract: _Top) -> LaterPaper | None:
    if paper.day and contract.day and paper.day < contract.day:
        return None
    own, base = paper.record.details, contract.record.details
    if own.is_set_aside or base.is_set_aside or own.amends or (own.by_person and own.by_person.is_later_paper is False):
        return None
    is_namesake = paper.title == contract.title
    is_dated_later = bool(paper.day and contract.day and paper.day > contract.day)
    is_short = own.characters <= min(_SHORT, base.characters - 1)
    by_date = contract.day in paper.dates and is_dated_later
    by_title = not is_namesake and len(contract.title) > 1 and is_recited(contract.title, paper.opening)
    if (shared := paper.shared_parties(contract)) < 2:
        return LaterPaper(paper.record, recites=True) if shared and by_date and by_title else None
    if by_date or (by_title and (is_dated_later or is_short)):
        return LaterPaper(paper.record, recites=True)
    return LaterPaper(paper.record, recites=False) if is_short and not is_namesake else None
