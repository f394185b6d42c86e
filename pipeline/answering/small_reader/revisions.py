"""Later passages that may change an answer.

They are found by reading whole documents, so an amendment counts even where retrieval ranked it low.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from pincite.pipeline.amendments.families import BaseDocuments, in_order, is_amendment
from pincite.pipeline.answering.small_reader.changes import Change, changes_in, is_accomplished
from pincite.pipeline.core.evidence import Evidence
from pincite.pipeline.documents.document import Document
from pincite.pipeline.documents.structure.clauses import enclosing
from pincite.pipeline.storage.records import Record
from pincite.retrievers.terms import terms

_NEW_WORDING = 4  # The most passages after "to read as follows:" that are taken for the new wording.
_WHOLLY = re.compile(r"(?i)^(?:(?!\b(?:sentence|words?|phrase)\b)[^\"“])*\bin\s+(?:its|their)\s+entirety")
_OF_ITSELF = re.compile(r"(?i)^\W*(?:[\w.]+\W+){0,4}?this\s+(?:\w+\s+)?(?:amendment|addendum|deed|letter)\b")


@dataclass(frozen=True)
class Revision:
    """A passage, with any new wording after it. `change` is None where it only states something.

    It acts on the documents in `bases`, after all of a lower `turn`. It is `sure` if it is known which it amends.
    """

    passages: tuple[Evidence, ...]
    change: Change | None
    bases: frozenset[str]
    turn: int
    sure: bool = True

    @property
    def lead(self) -> Evidence:
        return self.passages[0]

    @property
    def adjusts(self) -> bool:
        return self.change is not None and self.change.kind == "adjust"

    def reach(self, evidence: Evidence) -> str | None:
        """By the clause numbers that it gives: the passage's "whole" clause, a "part" of it, or "another"."""
        numbers = [number.removeprefix("Article ") for number in self.change.clauses] if self.change else []
        around = enclosing(evidence.document.clauses, evidence.passage.body)
        path = [clause.number.removeprefix("Article ") for clause in around]
        if not numbers or not path or evidence.document.name not in self.bases or evidence in self.passages:
            return None
        if any(number in path for number in numbers):
            return "whole"
        return "part" if any(number.startswith((f"{path[-1]}(", f"{path[-1]}.")) for number in numbers) else "another"

    def names(self, evidence: Sequence[Evidence]) -> bool:
        """Whether it is a change that gives no number, but the heading of one of the passages."""
        if not self.turn or not self.change or self.change.clauses:
            return False
        headings = (set(terms(each.passage.topic.rpartition(". ")[2])) for each in evidence)
        return any(heading and heading.issubset(terms(self.lead.words)) for heading in headings)

    def aims_at(self, evidence: Sequence[Evidence]) -> bool:
        return self.names(evidence) or any(self.reach(each) in ("whole", "part") for each in evidence)

    def removes(self, evidence: Evidence) -> bool:
        """Whether it deletes or restates all of the passage's clause, and not just some words."""
        whole = self.change and self.change.kind in ("delete", "replace") and _WHOLLY.search(self.lead.words)
        return bool(whole) and self.sure and self.reach(evidence) == "whole"

    @property
    def is_about_the_amendment(self) -> bool:
        """An amendment's own date, parties and governing law change nothing."""
        front, passage = self.lead.document.front_matter, self.lead.passage
        opening = any(
            fact and passage.start <= fact.start < passage.end for fact in (front.title, front.date, *front.parties)
        )
        return (not self.change or self.change.kind == "mention") and (
            opening or bool(_OF_ITSELF.match(self.lead.words))
        )


def revisions_of(
    records: Sequence[Record], amendments: Mapping[Record, BaseDocuments], load: Callable[[Record], Document]
) -> tuple[list[Record], list[Revision]]:
    """All that amend these documents or their bases, earliest first; and the revisions in both."""
    family = {
        later: bases for later, bases in amendments.items() if bases.records and {later, *bases.records} & {*records}
    }
    plain = [record for record in records if record not in family]
    ordered, revisions = list[Record](), list[Revision]()
    for record in plain:
        found = revisions_in(load(record), frozenset(each.name for each in plain), 0)
        # An amendment without its base is read as a plain document, but "raised by $5" must not pass for a total.
        revisions += (each for each in found if each.adjusts or not is_amendment(record))
    names = {later: frozenset(base.name for base in bases.records) for later, bases in family.items()}
    for amended in dict.fromkeys(names.values()):
        for turn, together in enumerate(in_order([later for later in family if names[later] == amended]), 1):
            ordered += together
            revisions += (r for later in together for r in revisions_in(load(later), amended, turn, family[later].sure))
    return ordered, revisions


def revisions_in(document: Document, bases: frozenset[str], turn: int, sure: bool = True) -> Iterator[Revision]:
    """In an amendment, which has other documents as `bases`, every passage counts."""
    amendment = document.name not in bases
    passages = document.passages
    taken = 0
    for index, passage in enumerate(passages):
        change = changes_in(document).get(passage)
        if index < taken or not (change or amendment):
            continue
        words = document.words(passage.body, passage.end)
        if change and not amendment and not is_accomplished(words, change):
            continue
        taken = index + 1
        if (
            change
            and change.kind != "mention"
            and (words.endswith((":", "：")) or words.count("“") > words.count("”") or words.count('"') % 2)
        ):
            following = passages[taken : taken + _NEW_WORDING]
            taken += next((n for n, each in enumerate(following) if each in changes_in(document)), len(following))
        yield Revision(tuple(Evidence(document, each) for each in passages[index:taken]), change, bases, turn, sure)
