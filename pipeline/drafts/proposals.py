"""What a review proposes to the other side: a comment on each flagged clause, and the playbook's fallback."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from pincite.pipeline.core.evidence import evidence_under
from pincite.pipeline.documents.document import Citation, Document
from pincite.pipeline.documents.spans import Span
from pincite.pipeline.documents.structure.passages import Passage
from pincite.pipeline.drafts.pieces import after_number
from pincite.pipeline.drafts.word.marking import Rewording
from pincite.pipeline.review.table import Review

_TO_DISCUSS = "We would like to discuss this clause."
_TO_CHANGE = "We propose this change."
_TO_ADD = "We propose adding this clause."


@dataclass(frozen=True)
class Proposal:
    """`cited` is empty for a clause that is missing. `item` and `note` are for our side, and go into no file.

    The new words are `rewordings` of the document's sentences, or else an `insertion`.
    """

    document: str
    item: str
    cited: tuple[Citation, ...]
    comment: str | None
    fallback: str | None
    rewordings: tuple[Rewording, ...] = ()
    insertion: str | None = None
    note: str = ""

    @property
    def has_something_to_say(self) -> bool:
        return bool(self.cited or self.comment or self.fallback)

    def noting(self, note: str) -> "Proposal":
        return replace(self, note="; ".join(filter(None, (self.note, note))))

    def remark(self, is_tracked: bool) -> str:
        """What the other side reads. Wording that is not a tracked change stands in the comment."""
        if is_tracked:
            return self.comment or (_TO_CHANGE if self.cited else _TO_ADD)
        wording = self.insertion or " ".join(each.words for each in self.rewordings).strip() or self.fallback
        proposed = wording and f"We propose this wording: {wording}"
        return "\n".join(filter(None, (self.comment, proposed))) or _TO_DISCUSS


def proposals_in(review: Review) -> Iterator[Proposal]:
    """Each goes into the paper that holds its clause, which may be an amendment."""
    for row in review.rows:
        for item, cell in zip(review.items, row.cells, strict=True):
            if (
                not cell
                or not cell.is_breach
                or (cell.is_decided and cell.decision and cell.decision.verdict == "reject")
            ):
                continue
            live = cell.live_citations if cell.status == "answered" else ()
            name = live[0].document if live else row.document
            cited = tuple(each for each in live if each.document == name)
            note = "only the scan has seen this clause; check that it is the right one" if cell.unconfirmed else ""
            yield Proposal(name, item.title, cited, item.comment, item.fallback, note=note)


def passages_under(document: Document, cited: Citation) -> list[Passage]:
    return [each.passage for each in evidence_under(document, Span(document.name, cited.start, cited.end))]


def first_word(document: Document, passage: Passage) -> int:
    """After its heading and its number, which a proposal leaves alone."""
    start = after_number(document.text, passage.body, False)
    spaces = re.compile(r"\s*").match(document.text, start, passage.end)
    return spaces.end() if spaces else start


def as_worded(proposal: Proposal, document: Document) -> tuple[Rewording, ...]:
    """Without a reader, the fallback replaces the best cited sentences, unless they are part of a list."""
    passages = passages_under(document, proposal.cited[0])
    if not proposal.fallback or not passages:
        return ()
    start, end = first_word(document, passages[0]), passages[-1].end
    words = document.text[start:end]
    is_a_part = any(each.leads for each in passages) or "\n\n" in words or " | " in words or words.endswith(":")
    return () if is_a_part else (Rewording(start, end, " ".join(proposal.fallback.split())),)
