"""The documents that a question is put to: how they belong together, and the searches of them."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from pincite.pipeline.amendments.later_papers import date_after, is_titled_as_a_contract
from pincite.pipeline.answering.reviewed import ReviewedColumns
from pincite.pipeline.core.question import Question
from pincite.pipeline.retrieval.search import Ranking, Searcher
from pincite.pipeline.storage.records import Record
from pincite.pipeline.storage.store import Store

_READ_ALONG = 12  # Of the papers that only share a contract's parties, the most that come with it.


class Scope:
    """Within one state of the library."""

    def __init__(
        self, store: Store, searcher: Searcher, records: Sequence[Record], reviewed: ReviewedColumns | None = None
    ) -> None:
        self.store = store
        self.searcher = searcher
        self.records = records
        self.reviewed = reviewed
        self._rankings: dict[Question, Ranking] = {}
        # Now, since the library may change meanwhile, and a cached_property must not wait for the store.
        self._amendments, self._papers = searcher.amendments(), searcher.later_papers()

    def search(self, question: Question) -> Ranking:
        if question not in self._rankings:
            self._rankings[question] = self.searcher.search(question, self.records)
        return self._rankings[question]

    def named(self, names: Iterable[str]) -> list[Record]:
        """Names that no document of the scope has are passed over."""
        return [self._by_name[name] for name in dict.fromkeys(names) if name in self._by_name]

    def unknown(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if name.strip() and name not in self._by_name]

    def is_later(self, record: Record) -> bool:
        return record in self._later

    def families(self, records: Sequence[Record]) -> list[list[Record]]:
        """Each contract among the records, with those of them that change it."""
        within = set(records)
        heads = (record for record in records if within.isdisjoint(self._bases.get(record, ())))
        families = [[r for r in self._reached([head], self._changing) if r in within] for head in heads]
        # Papers that recite only each other have no first one.
        return families + [[record] for record in sorted(within.difference(*families), key=lambda r: r.name)]

    def with_papers(self, records: Iterable[Record]) -> list[Record]:
        """The records with the contracts that they change, and every later paper that may bear on those."""
        own, along = self._papers_of(records)
        return [*own, *along[-_READ_ALONG:]]

    def not_read_along(self, records: Iterable[Record]) -> list[str]:
        """A warning, where these have more papers than `with_papers` gives."""
        names = [paper.name for paper in self._papers_of(records)[1][:-_READ_ALONG]]
        return [f"More papers of the same parties may bear on this, and were not read with it: {some(names)}"] * bool(
            names
        )

    def _papers_of(self, records: Iterable[Record]) -> tuple[list[Record], list[Record]]:
        own = dict.fromkeys(self._reached(self._reached(records, self._bases), self._changing))
        along = dict.fromkeys(paper for record in own for paper in self._along.get(record, ()) if paper not in own)
        return list(own), list(along)

    def is_unplaced_amendment(self, record: Record) -> bool:
        """It may amend one of these documents, and is read with each that it may."""
        return record in self._amendments and record in self._later and record not in self._bases

    def is_loose_letter(self, record: Record) -> bool:
        """It is read along with a contract of its parties, and nothing shows it to be a contract of its own."""
        is_only_along = record in self._later and record not in self._bases and record not in self._changing
        return is_only_along and not is_titled_as_a_contract(record)

    def in_order(self, records: Sequence[Record]) -> list[Record]:
        """Each contract, then its later papers by date."""
        by_date = (
            [head, *sorted(later, key=lambda paper: date_after(paper, head) or math.inf)]
            for head, *later in self.families(sorted(records, key=lambda r: (self.is_later(r), r.name)))
        )
        return list(dict.fromkeys(record for family in by_date for record in family))

    def caption(self, record: Record) -> str:
        """A later paper's date is left to its own words, since the date that it recites is easily taken for it."""
        day = None if self.is_later(record) else record.details.date
        status = f"{record.details.status}, not in force" if record.details.is_set_aside else None
        about = ", ".join(filter(None, (record.details.title, day and f"dated {day}", status)))
        return f"{record.name}: {about}" if about else record.name

    def left_out(self, read: Sequence[Record]) -> list[str]:
        """A warning for each later paper of these documents that the user's filters exclude."""
        within = set(read)
        links = [
            (later, "amends" if bases.sure else "may amend", base)
            for later, bases in self._amendments.items()
            for base in bases.records
        ]
        known = {(later, base) for later, _, base in links}
        links += (
            (paper.record, "may bear on", base)
            for base, papers in self._papers.items()
            for paper in papers
            if paper.recites and (paper.record, base) not in known
        )
        return [
            f"{later.name} {relation} {base.name}, but the filters leave it out"
            for later, relation, base in links
            if base in within and later.name not in self._by_name
        ]

    @cached_property
    def _by_name(self) -> dict[str, Record]:
        return {record.name: record for record in self.records}

    @cached_property
    def _links(self) -> list[tuple[Record, Record, bool]]:
        """Each later paper with a contract, and whether it surely belongs to that one."""
        amendments, papers = self._amendments.items(), self._papers.items()
        links = [(later, base, bases.sure) for later, bases in amendments for base in bases.records]
        return links + [(paper.record, base, paper.recites) for base, later in papers for paper in later]

    @cached_property
    def _bases(self) -> dict[Record, list[Record]]:
        return self._linked((later, base) for later, base, belongs in self._links if belongs)

    @cached_property
    def _later(self) -> set[Record]:
        return set(self._bases).union(*self._along.values())

    @cached_property
    def _changing(self) -> dict[Record, list[Record]]:
        return self._linked((base, later) for later, bases in self._bases.items() for base in bases)

    @cached_property
    def _along(self) -> dict[Record, list[Record]]:
        return self._linked((base, later) for later, base, belongs in self._links if not belongs)

    def _linked(self, links: Iterable[tuple[Record, Record]]) -> dict[Record, list[Record]]:
        linked = defaultdict(list)
        for one, other in dict.fromkeys(links):
            if one.name in self._by_name and other.name in self._by_name:
                linked[one].append(other)
        return dict(linked)

    @staticmethod
    def _reached(records: Iterable[Record], links: dict[Record, list[Record]]) -> list[Record]:
        reached = list(dict.fromkeys(records))
        seen = set(reached)
        for record in reached:
            fresh = [each for each in links.get(record, ()) if each not in seen]
            seen.update(fresh)
            reached += fresh
        return reached


def characters(records: Iterable[Record]) -> int:
    return sum(record.details.characters for record in records)


def unread_pages(records: Sequence[Record]) -> str:
    """Why "not found" would claim too much, if it would."""
    unread = [record.name for record in records if record.details.unread_pages]
    return f"Nothing was found, but parts of {some(unread)} could not be read." if unread else ""


def some(names: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(names))
    more = f" and {len(distinct) - 3:,} more" if len(distinct) > 3 else ""
    return ", ".join(distinct[:3]) + more
