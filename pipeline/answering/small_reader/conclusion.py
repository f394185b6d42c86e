"""What a small reader's answer says of its own limits."""

from collections.abc import Sequence
from dataclasses import replace

from pincite.pipeline.answering import conclusion
from pincite.pipeline.answering.scope import unread_pages
from pincite.pipeline.answering.small_reader.inquiry import CHECKED, Inquiry
from pincite.pipeline.core.answer import Answer
from pincite.pipeline.core.evidence import Finding
from pincite.pipeline.storage.records import Record


def conclude(finding: Finding, inquiry: Inquiry, scope: Sequence[Record]) -> Answer:
    """It has no `as_of`, since a small reader does not decide what is in force."""
    if finding.status == "not_found":
        finding = replace(finding, reason="All of the scope was searched, and nothing that was read answers it.")
    answer = conclusion.conclude(finding, inquiry.question, inquiry.ledger, scope, inquiry.models, inquiry.ranked[:2])
    return replace(answer, as_of=None)


def not_found_caveat(inquiry: Inquiry, scope: Sequence[Record]) -> str:
    """Why "not found" would claim too much, if it would."""
    texts = (*(record.details.opening for record in scope), *(each.words for each in inquiry.ranked[:CHECKED]))
    if not all(map(inquiry.reads, texts)):
        return "Nothing was found, but these models cannot read the document's language."
    return unread_pages(scope)
