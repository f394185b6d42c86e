"""What the checker reads out of single passages: short values, true or false, and disagreements between passages."""

from collections.abc import Sequence
from dataclasses import replace

from pincite.pipeline.amendments.subjects import Subject
from pincite.pipeline.answering.inquiry import CHECKED, Inquiry
from pincite.pipeline.answering.material import Material, in_context
from pincite.pipeline.answering.verifier import log_odds
from pincite.pipeline.core.evidence import Evidence, Finding, spans_of
from pincite.pipeline.core.question import Question
from pincite.pipeline.core.wording import agree, is_circular, is_negative, locate, mistakes_an_end, with_units
from pincite.pipeline.quantities import find_quantities, sole_quantity
from pincite.readers.checker import Verdict
from pincite.retrievers.terms import terms

_ALONE = 3  # Passages that the checker reads with no reader.
_CLOSE, _SURE, _CERTAIN = 0.2, 0.7, 0.9  # Shares of its belief.
_SUPPORT_ODDS, _ON_TOPIC = 0.5, 0.4
_UNSETTLED = "These passages come close, but none settles it."


def extract(inquiry: Inquiry, evidence: Sequence[Evidence]) -> str | None:
    """The checker's answer, as the passages spell it."""
    asked = inquiry.question.text
    (said,) = inquiry.models.checker.extract([in_context(evidence)], asked)
    for each in evidence if said else ():
        spelled = locate(said or "", each.words)
        if spelled and not is_circular(spelled, asked) and not mistakes_an_end(spelled, asked, each.words):
            return with_units(spelled, each.words)
    return None


def short_value(inquiry: Inquiry, proposed: str, value: str | None, evidence: Sequence[Evidence]) -> str | None:
    """A few words of the sentences, where the reader's `proposed` answer and the checker's `value` agree."""
    if not value or not proposed or not agree(value, proposed):
        return None
    fuller = next(filter(None, (locate(proposed, each.words) for each in evidence)), None)
    if inquiry.kind == "explanation" and (len(proposed) > 3 * len(value) or not find_quantities(value)):
        return None
    return fuller if fuller and len(fuller) > len(value) and inquiry.own_words else value


def by_checker(inquiry: Inquiry, ranked: Sequence[Evidence]) -> Finding:
    """With no reader's proposal to go by, only what the checker is sure of is an answer."""
    question = inquiry.question
    checker = inquiry.models.checker
    best = ranked[:_ALONE]
    texts, shown = [in_context([each]) for each in best], spans_of(best)
    if inquiry.kind == "verdict":
        verdicts = inquiry.verifier.judged(texts)
        beliefs = [verdict.supports for verdict in verdicts]
    else:
        beliefs = checker.answerable(texts, question.text)
    near, plain = [], inquiry.models.cutoffs("reranker").plain_match
    for each, belief in zip(best, beliefs, strict=True):
        if inquiry.is_remote(each):
            continue
        if inquiry.kind == "verdict" and belief >= _CERTAIN:
            return Finding("answered", (each,), question.choice_for(True), shown=shown)
        if inquiry.kind != "verdict" and not question.choices and belief >= _SURE:
            if value := extract(inquiry, [each]):
                return Finding("answered", (each,), value, shown=shown)
            belief = 0 if inquiry.kind == "value" else belief  # Its answer only gave the question back.
        if belief >= 0.5 or (each.relevance or 0) >= plain:
            near.append(each)
    if near:
        return Finding("needs_review", tuple(near), reason=_UNSETTLED, shown=shown)
    return Finding("not_found", shown=shown)


def among_the_rest(inquiry: Inquiry, found: Finding, material: Material) -> Finding:
    """The reader may have named the wrong sentences."""
    return by_checker(inquiry, [each for each in inquiry.legible(material) if each not in found.evidence])


def check_statement(inquiry: Inquiry) -> Finding:
    """True or false, passage by passage. The checker is trained for this, and a small reader mostly says no."""
    question, verdicts = inquiry.question, dict[Evidence, Verdict]()
    for place, each in enumerate(inquiry.ranked[:CHECKED]):
        (verdicts[each],) = inquiry.verifier.judged([each.text])
        # It also accepts what merely fits, so the bar is higher the less the search thought of the passage.
        odds = log_odds(verdicts[each].supports, 1 - verdicts[each].supports)
        is_likely = odds > 0 and odds + 0.3 * min(each.relevance or 0, 4) - 0.4 * place > _SUPPORT_ODDS
        if is_likely and inquiry.models.checker.concerns(each.text, question.wording.rstrip(".")) > _ON_TOPIC:
            return Finding("answered", (each,), question.choice_for(True), shown=spans_of(list(verdicts)))
    shown = spans_of(list(verdicts))
    plain = inquiry.models.cutoffs("reranker").plain_match
    close = [each for each in verdicts if verdicts[each].supports >= _CLOSE and not inquiry.is_remote(each)]
    against = [
        each for each in list(verdicts)[:2] if verdicts[each].contradicts >= _SURE and not inquiry.is_remote(each)
    ]
    for each in against if not close and not is_negative(question.wording) else ():
        # Its "no" is often mere absence, so that counts only for a passage that forbids.
        if verdicts[each].contradicts >= _CERTAIN and is_negative(each.words) and (each.relevance or 0) >= 0:
            return Finding("answered", (each,), question.choice_for(False), shown=shown)
    if near := [
        *close,
        *against,
        *(each for each in verdicts if (each.relevance or 0) >= plain or _is_headed(each, question)),
    ]:
        return Finding("needs_review", tuple(dict.fromkeys(near))[:3], reason=_UNSETTLED, shown=shown)
    return Finding("not_found", shown=shown)


def _is_headed(evidence: Evidence, question: Question) -> bool:
    """Whether the question has all the words of the clause's own heading."""
    heading = set(terms(evidence.passage.topic.rpartition(". ")[2]))
    return bool(heading) and heading.issubset(question.terms)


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
