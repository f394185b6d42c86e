"""A yes or no, from the reader's reply, its odds when it is asked again, and the checker's odds."""

from collections.abc import Sequence
from dataclasses import replace

from pincite.pipeline.answering.small_reader.extracts import ALONE, unanswered
from pincite.pipeline.answering.small_reader.inquiry import CHECKED, Inquiry
from pincite.pipeline.answering.small_reader.material import Material, in_context
from pincite.pipeline.answering.small_reader.proposal import Proposal
from pincite.pipeline.answering.small_reader.quoting import CITED_CHARACTERS, CONDITIONS_CHARACTERS, with_context
from pincite.pipeline.answering.small_reader.verifier import READER_WEIGHT, log_odds, unsupported_figure
from pincite.pipeline.core.evidence import Evidence, Finding, spans_of
from pincite.pipeline.core.wording import is_negative

_OPPOSED, _DENIED, _SURE = 0.7, 2, 2.5  # One model's log-odds.
_SILENT = 0.3  # Of the reader's belief.
_CLOSE, _FORBIDDEN, _CERTAIN = 0.2, 0.7, 0.9  # Of the checker's.


def verdict(inquiry: Inquiry, proposal: Proposal, found: Finding, material: Material, explained: bool) -> Finding:
    """It is `explained` if the reader gave a reason that passed the verifier."""
    question, verifier = inquiry.question, inquiry.verifier
    deciding = with_context(found.evidence, material, CONDITIONS_CHARACTERS)
    is_short, is_all_read = _is_short(material), material.is_whole and inquiry.takes_in(material)
    judged = material.sentences if is_short else deciding
    said, asked_again = {True: 1, False: -1, None: 0}[proposal.verdict], verifier.reader_log_odds(judged)
    readers = said + asked_again
    checkers = verifier.verdict_log_odds(judged, [proposal.explanation] if explained else [])
    # Both models lean to yes wherever the words are alike, so the checker's firm no outweighs a small reader.
    overrules = checkers < -_DENIED and is_all_read and not inquiry.own_words
    belief = checkers + (min(readers, 0) if overrules else readers)
    if belief > 0:
        is_grounded = explained or readers > READER_WEIGHT
        is_sure = checkers >= -_OPPOSED and asked_again >= -_DENIED and max(checkers, asked_again) >= _SURE
    else:  # A no may rest on silence, but only that of a model which read everything.
        is_grounded = explained or is_short or (is_all_read and readers <= 0)
        # The checker's weak yes is right half the time, unless it has the reader's own reason to go by.
        is_sure = checkers <= (_OPPOSED if explained else _DENIED)
        is_sure &= is_grounded or min(checkers, asked_again) <= -_SURE
    is_sure &= abs(belief) >= inquiry.models.cutoffs("reader").verdict_margin
    if not is_grounded and not verifier.settles(deciding, belief > 0):
        # The reader may have named the wrong sentences.
        rest = [each for each in inquiry.legible(material) if each not in found.evidence][:ALONE]
        other = checkers_verdict(inquiry, rest)
        if is_certain_yes(inquiry, other) and verifier.reader_log_odds(other.evidence) >= -_DENIED:
            return other
        closest = tuple(dict.fromkeys([*found.evidence, *inquiry.legible(material)[:1]]))
        return replace(found, evidence=closest).unsettled("These sentences come closest, but do not settle it.")
    if not is_sure or (inquiry.own_words and belief * said <= 0):
        return found.unsettled("These sentences bear on it, but the reader and the checker are not sure of a verdict.")
    if belief < 0 and not is_grounded and verifier.silence(deciding) > _SILENT:
        return found.unsettled("These sentences come closest, but may not deal with it.")
    if is_short and not explained:  # The verdict may have come from a sentence that the reader did not name.
        others = [each for each in inquiry.legible(material) if each not in deciding]
        found = replace(found, evidence=(*verifier.more_telling(deciding, others, belief > 0), *found.evidence))
    return replace(
        found, answer=proposal.answer if explained and not question.choices else question.choice_for(belief > 0)
    )


def checkers_verdict(inquiry: Inquiry, ranked: Sequence[Evidence]) -> Finding:
    """Passage by passage, with no reader."""
    question, near, refuting = inquiry.question, list[Evidence](), list[Evidence]()
    for place, each in enumerate(ranked):
        (judged,), relevance = inquiry.verifier.judged([each.text]), each.relevance or 0
        # It also accepts what merely fits, so the bar is higher the less the search thought of the passage.
        odds = log_odds(judged.supports, 1 - judged.supports)
        if min(odds, odds + 0.3 * min(relevance, 4) - 0.4 * place) > 0 and not unsupported_figure(
            question.text, each.text
        ):
            return Finding("answered", (each,), question.choice_for(True), shown=spans_of(ranked[: place + 1]))
        if judged.supports >= _CLOSE or (place < 2 and judged.contradicts >= _FORBIDDEN):
            near.append(each)
        # Its "no" is often mere absence, and it misreads a negated statement.
        if place < 2 and judged.contradicts >= _CERTAIN and relevance >= 0 and not is_negative(question.wording):
            refuting.append(each)
    if refuting and near == refuting:
        return Finding("answered", (refuting[0],), question.choice_for(False), shown=spans_of(ranked))
    return unanswered(inquiry, ranked, near)


def is_certain_yes(inquiry: Inquiry, finding: Finding) -> bool:
    """Only such a verdict of the checker's is given on a sentence that the reader did not name."""
    if not finding.answer or inquiry.is_remote(finding.evidence[0]):
        return False
    return inquiry.verifier.judged([in_context(finding.evidence)])[0].supports >= _CERTAIN


def check_statement(inquiry: Inquiry) -> Finding:
    """The checker is trained for true or false, and a small reader is not. But silence takes the word of both."""
    finding, best = checkers_verdict(inquiry, inquiry.ranked[:CHECKED]), tuple(inquiry.ranked[:ALONE])
    if finding.status == "not_found" and best and inquiry.verifier.silence(best) <= _SILENT:
        return replace(finding, evidence=best).unsettled("These passages may deal with it, but do not settle it.")
    return finding


def overlooked(inquiry: Inquiry, material: Material) -> tuple[Evidence, ...]:
    """A reader takes a refusal in other words for silence. This is the sentence, if the checker sees one."""
    if inquiry.kind != "verdict" or not _is_short(material):
        return ()
    if inquiry.verifier.judged([in_context(material.sentences)])[0].contradicts < _FORBIDDEN:
        return ()
    return tuple(inquiry.verifier.more_telling((), inquiry.legible(material), with_yes=False))


def _is_short(material: Material) -> bool:
    """An exception may stand anywhere, so a short document is judged whole."""
    return material.is_whole and sum(each.length for each in material.sentences) <= CITED_CHARACTERS
