"""Passages that may change a clause. They are cited beside it, and never applied.

A date, a period or a condition anywhere in a later paper can limit a change, and only a capable reader sees that.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from pincite.pipeline.answering.small_reader.changes import Change, changes_in, is_accomplished
from pincite.pipeline.core.evidence import Evidence, Finding
from pincite.pipeline.documents.document import Document
from pincite.pipeline.documents.structure.clauses import enclosing
from pincite.retrievers.terms import terms

_NEW_WORDING = 4  # The most passages after "to read as follows:" that are taken for the new wording.


@dataclass(frozen=True)
class Revision:
    """A passage, with any new wording after it. `change` is None where it only states something."""

    passages: tuple[Evidence, ...]
    change: Change | None

    def aims_at(self, evidence: Sequence[Evidence]) -> bool:
        """Whether it gives the number of one of the passages' clauses or, giving none, its heading."""
        others = [each for each in evidence if each not in self.passages]
        if self.change and self.change.clauses:
            return any(_is_of(number, each) for number in self.change.clauses for each in others)
        lead = self.passages[0]
        headings = (terms(e.passage.topic.rpartition(". ")[2]) for e in others if e.document is not lead.document)
        return self.change is not None and any(each and set(each) <= set(terms(lead.words)) for each in headings)


def _is_of(number: str, evidence: Evidence) -> bool:
    """Whether the number is of a clause around the passage, or of a part of its own."""
    around = enclosing(evidence.document.clauses, evidence.passage.body)
    path, number = [clause.number.removeprefix("Article ") for clause in around], number.removeprefix("Article ")
    return number in path or (bool(path) and number.startswith((f"{path[-1]}(", f"{path[-1]}.")))


def revisions_in(paper: Document) -> Iterator[Revision]:
    """Every passage of a later paper, but for its title, date and parties."""
    passages, changes, front, taken = paper.passages, changes_in(paper), paper.front_matter, 0
    opening = {paper.passage_at(fact.start) for fact in (front.title, front.date, *front.parties) if fact}
    for index, passage in enumerate(passages):
        change = changes.get(passage)
        is_change = change is not None and change.kind != "mention"
        if index < taken or (passage in opening and not is_change):
            continue
        taken, words = index + 1, paper.words(passage.body, passage.end)
        if is_change and (words.endswith((":", "：")) or words.count("“") > words.count("”") or words.count('"') % 2):
            following = passages[taken : taken + _NEW_WORDING]
            taken += next((n for n, each in enumerate(following) if each in changes), len(following))
        yield Revision(tuple(Evidence(paper, each) for each in passages[index:taken]), change)


def own_revisions(document: Document) -> list[Revision]:
    """Changes that a document itself records, as minutes do, or a file that holds a contract with its amendments."""
    changes = (each for each in revisions_in(document) if each.change)
    return [each for each in changes if each.change and is_accomplished(each.passages[0].own_words, each.change)]


def as_amended(finding: Finding, contract: Document, later: Sequence[Document], bearing: Sequence[Evidence]) -> Finding:
    """A finding on the contract alone stands only if nothing is aimed at its clause, or is among `bearing`."""
    revisions = [*own_revisions(contract), *(each for paper in later for each in revisions_in(paper))]
    touching = [each for each in revisions if each.aims_at(finding.evidence) or set(each.passages) & set(bearing)]
    if not touching:
        return finding
    changes = [each for revision in touching for each in revision.passages]
    names = ", ".join(dict.fromkeys(each.document.name for each in changes))
    doubted = replace(finding, evidence=tuple(dict.fromkeys([*changes, *finding.evidence])))
    return doubted.unsettled(f"This may be changed by what is cited first, from {names}.")
