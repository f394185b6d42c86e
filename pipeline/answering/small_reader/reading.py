"""One reading. The reader picks sentences, and they are an answer only if the checker reads the same from them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from pincite.pipeline.answering.small_reader.extracts import extract
from pincite.pipeline.answering.small_reader.inquiry import CHECKED, Inquiry
from pincite.pipeline.answering.small_reader.material import Material, in_context
from pincite.pipeline.answering.small_reader.proposal import Proposal
from pincite.pipeline.answering.small_reader.quoting import (
    CONDITIONS_CHARACTERS,
    REPLY_CHARACTERS,
    length_of,
    with_context,
)
from pincite.pipeline.answering.small_reader.revisions import own_revisions
from pincite.pipeline.core.evidence import Claim, Evidence, Finding
from pincite.pipeline.core.wording import agree
from pincite.pipeline.quantities import find_numbers, find_quantities
from pincite.pipeline.quantities.rates import periods
from pincite.pipeline.retrieval.clauses import referred_to, surroundings
from pincite.pipeline.retrieval.opening_facts import facts_asked_for
from pincite.retrievers.terms import words

CAPABLE = "The closest clauses are cited. A capable reader would answer this: name one with --server."
_SHORT_ANSWER = 400  # Characters.
_CLOSE = 2  # Of the reranker's scores.


def not_attempted(inquiry: Inquiry) -> str:
    """Why the question is not one for a small reader, if it is not."""
    question, best = inquiry.question, inquiry.ranked[:1]
    if not inquiry.reads(question.text) or not all(inquiry.reads(each.words) for each in best):
        return "These models cannot read this language. The closest clauses are cited."
    if question.earlier:
        sort = "a follow-up"
    elif len(question.parts) > 1 or "and" in words(question.text):  # Neither model can tell whether that joins two.
        sort = "what may be several questions"
    elif question.choices or inquiry.kind == "verdict":
        sort = "with a yes, a no or a choice"
    elif inquiry.kind == "list" or any(facts_asked_for(question, each.document)[0] == "parties" for each in best):
        sort = "with a list"
    else:
        return ""
    return f"A small reader does not answer {sort}. {CAPABLE}"


def read(inquiry: Inquiry, material: Material, sources: Iterable[int | None] = ()) -> Finding:
    if not material.sentences:
        return inquiry.record(Finding("not_found"), sources)
    proposal = inquiry.propose(material)
    if proposal.silent:
        found = _silence(inquiry)
    elif proposal.calculates:
        found = _unsettled(inquiry, proposal, f"A small reader works nothing out. {CAPABLE}")
    elif inquiry.kind == "description":
        found = _clause(inquiry, proposal, material)
    else:
        found = _value(inquiry, proposal, material)
    if found.answer:
        found = _unless_changed(_unless_a_what_if(inquiry, found), inquiry.ranked)
    return inquiry.record(found, sources)


def _unsettled(inquiry: Inquiry, proposal: Proposal, reason: str = "") -> Finding:
    evidence = tuple(dict.fromkeys([*proposal.sentences[:CHECKED], *inquiry.ranked[:CHECKED]]))
    return Finding("needs_review", evidence, reason=reason or f"The small models agree on no answer. {CAPABLE}")


def _silence(inquiry: Inquiry) -> Finding:
    """The reader found nothing. That stands only if neither the search nor the checker finds something."""
    best = (each for each in inquiry.ranked[:CHECKED] if not inquiry.is_remote(each))
    if close := tuple(each for each in best if inquiry.is_plain_match(each) or _stated(inquiry, each)):
        return Finding("needs_review", close, reason="The reader found no answer, but these passages may hold one.")
    return Finding("not_found")


def _stated(inquiry: Inquiry, evidence: Evidence) -> str | None:
    """The checker's answer from one sentence, if it is sure of one, and it is the kind of thing asked for."""
    if not inquiry.reads(evidence.words) or not inquiry.verifier.is_answered_by([evidence]):
        return None
    value = extract(inquiry, [evidence])
    return value if value and (inquiry.kind != "figure" or find_numbers(value) or find_quantities(value)) else None


def _value(inquiry: Inquiry, proposal: Proposal, material: Material) -> Finding:
    # The smallest readers often ignore the format. Then a plain match of the search stands in for their pick.
    for sentence in proposal.sentences[:2] or filter(inquiry.is_plain_match, inquiry.ranked[:1]):
        if (value := _stated(inquiry, sentence)) and (not proposal.sentences or agree(value, proposal.answer)):
            break
    else:
        return _unsettled(inquiry, proposal)
    if rival := _rival(inquiry, sentence, value):
        return Finding("needs_review", (sentence, rival), reason="These passages may give different answers.")
    # Another figure in the sentence may be a cap, a tier or a period. Another in the reply may be more of the answer.
    figures = len(find_quantities(value))
    deciding = proposal.sentences if len(find_quantities(proposal.answer)) > max(figures, 1) else (sentence,)
    if sum(len(find_quantities(each.own_words)) for each in deciding) > figures:
        if length_of(deciding) > _SHORT_ANSWER:
            return _unsettled(inquiry, proposal, f"The answer rests on several figures. {CAPABLE}")
        value = " ".join(each.own_words for each in deciding)
    return _answered(value, deciding, with_context(deciding, material, CONDITIONS_CHARACTERS, to_quote=True))


def _rival(inquiry: Inquiry, sentence: Evidence, value: str) -> Evidence | None:
    """Another passage that matches about as well, and from which the checker reads another value of that kind."""
    own = next((each.relevance for each in inquiry.ranked if each == sentence), None)
    dimensions = _dimensions(value)
    for other in inquiry.ranked[:CHECKED]:
        is_close = own is None or other.relevance is None or other.relevance >= own - _CLOSE
        if other != sentence and is_close and (not dimensions or dimensions & _dimensions(other.own_words)):
            theirs = _stated(inquiry, other)
            if theirs and _dimensions(theirs) == dimensions and not agree(theirs, value):
                return other
    return None


def _clause(inquiry: Inquiry, proposal: Proposal, material: Material) -> Finding:
    """A description is given as one clause, whole, where the search and the reader point to nothing else."""
    picked = proposal.sentences
    clause = list(dict.fromkeys([*picked[:1], *(each for first in picked[:1] for each in surroundings(first))]))
    quoted = with_context(picked, material, REPLY_CHARACTERS, to_quote=True) if picked else []
    is_whole = {*picked, *inquiry.ranked[:1]} <= set(clause) & set(quoted)
    if not (picked and is_whole and length_of(quoted) <= REPLY_CHARACTERS and inquiry.verifier.is_answered_by(picked)):
        return _unsettled(inquiry, proposal)
    return _answered(" ".join(each.own_words for each in quoted), picked, quoted)


def _answered(answer: str, deciding: Sequence[Evidence], quoted: Sequence[Evidence]) -> Finding:
    found = Finding("answered", tuple(deciding), answer, claims=tuple(map(Claim.quoting, quoted)))
    if all(set(clause) <= set(quoted) for clause in referred_to(deciding[0])):
        return found
    warning = "The first citation refers to another clause, which is too long to state here; read that too"
    return replace(found, warnings=(warning,))


def _unless_a_what_if(inquiry: Inquiry, found: Finding) -> Finding:
    """A figure or a rate of the asker's own has to be worked with."""
    asked, cited = inquiry.question.text, in_context(found.evidence)
    if find_numbers(asked) - find_numbers(cited) or (periods(cited) and periods(asked) - periods(cited)):
        return found.unsettled(f"A small reader does not apply a clause to figures of your own. {CAPABLE}")
    return found


def _unless_changed(found: Finding, ranked: Sequence[Evidence]) -> Finding:
    near, dimensions = {*found.evidence, *ranked[:CHECKED]}, _dimensions(found.answer or "")
    for revision in own_revisions(found.evidence[0].document) if found.answer else ():
        is_alike = dimensions & _dimensions(" ".join(each.own_words for each in revision.passages))
        if is_alike or revision.aims_at(found.evidence) or near & set(revision.passages):
            both = replace(found, evidence=tuple(dict.fromkeys([*found.evidence, *revision.passages])))
            return both.unsettled(f"The document records a change that may bear on this. {CAPABLE}")
    return found


def _dimensions(text: str) -> set[str]:
    return {each.quantity.dimension for each in find_quantities(text)}
