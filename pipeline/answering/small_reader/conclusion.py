"""Turn a finding into the `Answer` that callers get."""

from collections.abc import Sequence

from pincite.pipeline.answering.scope import characters, unread_pages
from pincite.pipeline.answering.small_reader.inquiry import CHECKED, Inquiry
from pincite.pipeline.core.answer import Answer, Coverage, Statement
from pincite.pipeline.core.evidence import Finding, cite
from pincite.pipeline.documents.spans import merge
from pincite.pipeline.models import Role
from pincite.pipeline.storage.records import Record
from pincite.readers.reading import Usage

_ROLES: tuple[Role, ...] = ("embedder", "reranker", "reader", "checker")


def conclude(finding: Finding, inquiry: Inquiry, scope: Sequence[Record]) -> Answer:
    ledger, absent = inquiry.ledger, finding.status == "not_found"
    cited = [*finding.evidence, *(each for claim in finding.statements for each in claim.evidence)]
    names = {each.document.name for each in cited}
    shown = merge(ledger.shown)
    noted = (record for record in scope if record.name in names or record.details.unread_pages)
    return Answer(
        question=inquiry.question.text,
        status=finding.status,
        answer=finding.answer,
        reason="All of the scope was searched, and nothing that was read answers it." if absent else finding.reason,
        mode=ledger.mode or "rag",
        mode_reason=ledger.why or "No model needed to read.",
        statements=tuple(Statement(claim.text, cite(claim.evidence)) for claim in finding.statements),
        citations=cite(cited),
        nearest=cite(inquiry.ranked[:2] if absent else ()),
        ledger=tuple(ledger.entries),
        shown=tuple(shown),
        coverage=Coverage(len(scope), characters(scope), sum(span.length for span in shown)),
        warnings=(*(f"{r.name}: {note}" for r in noted for note in r.details.notes), *finding.warnings),
        scaling=max((reading.scaling for reading in ledger.readings), key=lambda each: each.window, default=None),
        usage=sum((reading.usage for reading in ledger.readings), Usage()),
        models={role: inquiry.models.name(role) for role in _ROLES},
    )


def not_found_caveat(inquiry: Inquiry, scope: Sequence[Record]) -> str:
    """Why "not found" would claim too much, if it would."""
    texts = (*(record.details.opening for record in scope), *(each.words for each in inquiry.ranked[:CHECKED]))
    if not all(map(inquiry.reads, texts)):
        return "Nothing was found, but these models cannot read the document's language."
    return unread_pages(scope)
