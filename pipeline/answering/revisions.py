"""Later passages that may change an answer.

They are found by reading whole documents, so an amendment counts even where retrieval ranked it low.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from pincite.pipeline.answering.evidence import Evidence
from pincite.pipeline.document import Document
from pincite.pipeline.structure.changes import Change, is_accomplished

_NEW_WORDING = 4  # The most passages after "to read as follows:" that are taken for the new wording.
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

    @property
    def is_own_business(self) -> bool:
        """An amendment's own date, parties and governing law change nothing."""
        front, passage = self.lead.document.front_matter, self.lead.passage
        opening = any(
            fact and passage.start <= fact.start < passage.end for fact in (front.title, front.date, *front.parties)
        )
        return (not self.change or self.change.kind == "mention") and (
            opening or bool(_OF_ITSELF.match(self.lead.words))
        )


def revisions_in(document: Document, bases: frozenset[str], turn: int, sure: bool = True) -> Iterator[Revision]:
    """In an amendment, which has other documents as `bases`, every passage counts."""
    amendment, passages, taken = document.name not in bases, document.passages, 0
    for index, passage in enumerate(passages):
        change = document.changes.get(passage)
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
            taken += next((n for n, each in enumerate(following) if each in document.changes), len(following))
        yield Revision(tuple(Evidence(document, each) for each in passages[index:taken]), change, bases, turn, sure)
