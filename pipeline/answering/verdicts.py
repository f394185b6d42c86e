"""A yes or no, from the reader's reply, its odds when it is asked again, and the checker's odds."""

from dataclasses import replace
from math import copysign

from pincite.pipeline.answering.extracts import among_the_rest
from pincite.pipeline.answering.inquiry import CHECKED, Inquiry
from pincite.pipeline.answering.material import Material
from pincite.pipeline.answering.proposal import Proposal
from pincite.pipeline.answering.quoting import CITED_CHARACTERS, CONDITIONS_CHARACTERS, with_context
from pincite.pipeline.answering.verifier import READER_WEIGHT
from pincite.pipeline.core.evidence import Finding

# In log-odds.
_OPPOSED = 0.7  # The checker's against a verdict, from which it is not given.
_SURE, _DENIED = 2.5, 2  # A yes needs one model that is sure, and no reader that denies it.


def verdict(inquiry: Inquiry, proposal: Proposal, found: Finding, material: Material, explained: bool) -> Finding:
    """It is `explained` if the reader gave a reason that passed the verifier."""
    question, verifier = inquiry.question, inquiry.verifier
    deciding = with_context(found.evidence, material, CONDITIONS_CHARACTERS, CITED_CHARACTERS)
    # An exception may stand anywhere, so a short document is judged whole.
    is_short = material.is_whole and sum(each.length for each in material.sentences) <= CITED_CHARACTERS
    judged = material.sentences if is_short else deciding
    said, asked_again = {True: 1, False: -1, None: 0}[proposal.verdict], verifier.reader_log_odds(judged)
    checkers = verifier.verdict_log_odds(judged, [proposal.explanation] if explained else [])
    belief = said + asked_again + checkers
    # A firm yes rests on something. A no may rest on silence, which counts only where everything was read.
    is_too_long = belief < 0 and not inquiry.takes_in(material)
    is_silent = belief < 0 and material.is_whole and not is_too_long
    is_grounded = explained or said + asked_again > READER_WEIGHT or is_silent
    # Both models say no of sentences that have nothing to do with the question, as those from a long window may be.
    is_astray = is_too_long and set(deciding).isdisjoint(inquiry.ranked[:CHECKED])
    if not is_grounded and (is_astray or not verifier.settles(deciding, belief > 0)):
        other = among_the_rest(inquiry, found, material)
        if other.answer and verifier.reader_log_odds(other.evidence) >= -_DENIED:
            return other
        return found.unsettled("These sentences come closest, but do not settle it.")
    is_opposed = checkers * copysign(1, belief) < -_OPPOSED or (inquiry.own_words and belief * said <= 0)
    # Both models lean to yes wherever the words are alike, so two lukewarm yeses do not make a sure one.
    is_lukewarm = belief > 0 and (max(checkers, asked_again) < _SURE or asked_again < -_DENIED)
    if is_opposed or is_lukewarm or abs(belief) < inquiry.models.cutoffs("reader").verdict_margin:
        return found.unsettled("These sentences bear on it, but the reader and the checker are not sure of a verdict.")
    if is_short and not explained:  # The verdict may have come from a sentence that the reader did not name.
        others = [each for each in inquiry.legible(material) if each not in deciding]
        found = replace(found, evidence=(*verifier.more_telling(deciding, others, belief > 0), *found.evidence))
    as_written = explained and not question.choices
    return replace(found, answer=proposal.answer if as_written else question.choice_for(belief > 0))
