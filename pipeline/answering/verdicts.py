"""A yes or no, from the reader's reply, its odds when it is asked again, and the checker's odds."""

from dataclasses import replace

from pincite.pipeline.answering.extracts import among_the_rest
from pincite.pipeline.answering.inquiry import CHECKED, Inquiry
from pincite.pipeline.answering.material import Material, in_context
from pincite.pipeline.answering.proposal import Proposal
from pincite.pipeline.answering.quoting import CITED_CHARACTERS, CONDITIONS_CHARACTERS, with_context
from pincite.pipeline.answering.verifier import READER_WEIGHT
from pincite.pipeline.core.evidence import Evidence, Finding

# In log-odds.
_OPPOSED = 0.7  # The checker's against a verdict, from which it is not given.
_OPPOSED_TO_A_BARE_NO = 2  # Its weaker yes is right half the time, unless it has the reader's own reason to go by.
_SURE, _DENIED = 2.5, 2  # A yes needs one model that is sure, and no reader that denies it.
_SILENT, _FORBIDDEN = 0.3, 0.7  # Shares of the reader's belief, and of the checker's.


def verdict(inquiry: Inquiry, proposal: Proposal, found: Finding, material: Material, explained: bool) -> Finding:
    """It is `explained` if the reader gave a reason that passed the verifier."""
    question, verifier = inquiry.question, inquiry.verifier
    deciding = with_context(found.evidence, material, CONDITIONS_CHARACTERS)
    is_short = _is_short(material)
    judged = material.sentences if is_short else deciding
    said, asked_again = {True: 1, False: -1, None: 0}[proposal.verdict], verifier.reader_log_odds(judged)
    checkers = verifier.verdict_log_odds(judged, [proposal.explanation] if explained else [])
    # Both models lean to yes wherever the words are alike, so the checker's firm no outweighs a small reader.
    overrules = checkers < -_DENIED and material.is_whole and not inquiry.own_words and inquiry.takes_in(material)
    belief = min(said + asked_again, 0) + checkers if overrules else said + asked_again + checkers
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
    is_opposed = -checkers > _OPPOSED if belief > 0 else checkers > (_OPPOSED if explained else _OPPOSED_TO_A_BARE_NO)
    is_opposed |= inquiry.own_words and belief * said <= 0
    is_bare_no = belief < 0 and not is_silent and not explained
    is_lukewarm = belief > 0 and (max(checkers, asked_again) < _SURE or asked_again < -_DENIED)
    is_lukewarm |= is_bare_no and min(checkers, asked_again) > -_SURE
    if is_opposed or is_lukewarm or abs(belief) < inquiry.models.cutoffs("reader").verdict_margin:
        return found.unsettled("These sentences bear on it, but the reader and the checker are not sure of a verdict.")
    if is_bare_no and verifier.silence(deciding) > _SILENT:
        return found.unsettled("These sentences come closest but may not deal with it, and not all was read.")
    if is_short and not explained:  # The verdict may have come from a sentence that the reader did not name.
        others = [each for each in inquiry.legible(material) if each not in deciding]
        found = replace(found, evidence=(*verifier.more_telling(deciding, others, belief > 0), *found.evidence))
    as_written = explained and not question.choices
    return replace(found, answer=proposal.answer if as_written else question.choice_for(belief > 0))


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
