"""What the checker reads out of single passages: short values, and disagreements between them."""

from collections.abc import Sequence
from dataclasses import replace

from pincite.pipeline.answering.small_reader.inquiry import CHECKED, Inquiry
from pincite.pipeline.answering.small_reader.material import in_context
from pincite.pipeline.answering.small_reader.subjects import Subject
from pincite.pipeline.core.evidence import Evidence, Finding, spans_of
from pincite.pipeline.core.wording import agree, is_circular, locate, mistakes_an_end, with_units
from pincite.pipeline.quantities import sole_quantity

ALONE = 3  # Passages that the checker reads where the reader named none.
_SURE, _CERTAIN = 0.7, 0.9  # Shares of its belief.


def extract(inquiry: Inquiry, evidence: Sequence[Evidence]) -> str | None:
    """The checker's answer, as the passages spell it."""
    asked = inquiry.question.text
    (said,) = inquiry.models.checker.extract([in_context(evidence)], asked)
    for each in evidence if said else ():
        spelled = locate(said or "", each.words)
        if spelled and not is_circular(spelled, asked) and not mistakes_an_end(spelled, asked, each.words):
            return with_units(spelled, each.words)
    return None


def checkers_value(inquiry: Inquiry, ranked: Sequence[Evidence]) -> Finding:
    """With no reader's proposal to go by, only what the checker is sure of is an answer."""
    best, near = ranked[:ALONE], []
    beliefs = inquiry.models.checker.answerable([in_context([each]) for each in best], inquiry.question.text)
    for each, belief in zip(best, beliefs, strict=True):
        is_sure = belief >= _SURE and not inquiry.question.choices and not inquiry.is_remote(each)
        if is_sure and (value := extract(inquiry, [each])):
            return Finding("answered", (each,), value, shown=spans_of(best))
        if belief >= 0.5 and not (is_sure and inquiry.kind == "value"):  # Else it only gave the question back.
            near.append(each)
    return unanswered(inquiry, best, near)


def unanswered(inquiry: Inquiry, checked: Sequence[Evidence], near: Sequence[Evidence]) -> Finding:
    """It is silence only if the search, too, found nothing plain."""
    plain = inquiry.models.cutoffs("reranker").plain_match
    close = [
        each for each in checked if (each in near or (each.relevance or 0) >= plain) and not inquiry.is_remote(each)
    ]
    finding = Finding("not_found", tuple(close[:3]), shown=spans_of(checked))
    return finding.unsettled("These passages come close, but none settles it.") if close else finding


def with_conflicts(inquiry: Inquiry, finding: Finding, ranked: Sequence[Evidence]) -> Finding:
    """A conflict, where two passages that state the very thing asked for give it different values."""
    subject, question = Subject(inquiry.question), inquiry.question
    stating = [each for each in ranked[:CHECKED] if subject.is_stated_in(each) and inquiry.reads(each.words)]
    if inquiry.kind == "verdict" or question.choices or len(stating) < 2 or not set(stating) & set(finding.evidence):
        return finding
    beliefs = inquiry.models.checker.answerable([each.text for each in stating], question.text)
    sure = [each for each, belief in zip(stating, beliefs, strict=True) if belief >= _CERTAIN]
    values = [(each, value) for each in sure if len(sure) > 1 and (value := extract(inquiry, [each]))]
    inquiry.ledger.shown += spans_of(stating)
    for other, theirs in values[1:]:
        first, value = values[0]
        figures = sole_quantity(value), sole_quantity(theirs)
        alike = figures[0] and figures[1] and figures[0].dimension == figures[1].dimension
        apart = first.document is not other.document
        if (apart or (alike and inquiry.kind == "value")) and not agree(value, theirs):
            reason = f'The passages give different answers: "{value}" and "{theirs}".'
            clash = replace(finding.unsettled(reason), status="conflict", evidence=(first, other))
            return inquiry.record(clash, (finding.entry,))
    return finding
