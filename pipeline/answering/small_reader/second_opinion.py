"""A reading of what a playbook's scorer found. It can confirm or doubt the scorer, and is too weak to stand alone."""

from dataclasses import replace

from pincite.pipeline.answering.small_reader.extracts import extract
from pincite.pipeline.answering.small_reader.inquiry import CHECKED, Inquiry
from pincite.pipeline.answering.small_reader.material import Material, in_context
from pincite.pipeline.answering.small_reader.proposal import Proposal
from pincite.pipeline.answering.small_reader.quoting import CITED_CHARACTERS, CONDITIONS_CHARACTERS, with_context
from pincite.pipeline.answering.small_reader.verifier import READER_WEIGHT
from pincite.pipeline.core.evidence import Evidence, Finding
from pincite.pipeline.core.wording import agree

_OPPOSED, _DENIED, _SURE = 0.7, 2, 2.5  # One model's log-odds.
_SILENT = 0.3  # Of the reader's belief.
_CLOSE, _SETTLED, _FORBIDDEN = 0.2, 0.3, 0.7  # Of the checker's.


def second_opinion(inquiry: Inquiry, material: Material) -> Finding:
    question, proposal = inquiry.question, inquiry.propose(material)
    picked, length = list[Evidence](), 0
    for each in proposal.sentences:
        if (length := length + len(each.words)) <= CITED_CHARACTERS or not picked:
            picked.append(each)
    found = Finding("answered", tuple(picked))
    if not picked:
        is_absent = proposal.silent and not _comes_close(inquiry)
        return Finding("not_found") if is_absent else found.unsettled("The reader named no sentence.")
    if question.offers_yes_or_no:
        answer = _verdict(inquiry, proposal, with_context(picked, material, CONDITIONS_CHARACTERS))
    elif question.choices:
        (shares,) = inquiry.models.checker.choose([in_context(picked)], question.text, question.choices)
        agreed = (choice for choice, share in zip(question.choices, shares, strict=True) if share >= 0.5)
        answer = next((each for each in agreed if each.casefold().strip(" .") == proposal.said), None)
    else:
        answer = value if (value := extract(inquiry, picked)) and agree(value, proposal.answer) else None
    return replace(found, answer=answer) if answer else found.unsettled("The reader and the checker do not agree.")


def _comes_close(inquiry: Inquiry) -> bool:
    """Whether the checker sees something in the best passages, where the reader saw nothing."""
    best = inquiry.ranked[:CHECKED]
    if not inquiry.question.offers_yes_or_no:
        return any(inquiry.verifier.answerability([each]) >= 0.5 for each in best)
    judged = inquiry.verifier.judged([each.text for each in best])
    return any(each.supports >= _CLOSE for each in judged) or any(each.contradicts >= _FORBIDDEN for each in judged[:2])


def _verdict(inquiry: Inquiry, proposal: Proposal, deciding: list[Evidence]) -> str | None:
    """From the reader's reply, its odds when it is asked again, and the checker's odds."""
    verifier = inquiry.verifier
    again, checkers = verifier.reader_log_odds(deciding), verifier.verdict_log_odds(deciding)
    readers = again + {True: 1, False: -1, None: 0}[proposal.verdict]
    belief = readers + checkers
    if belief > 0:
        is_sure = checkers >= -_OPPOSED and again >= -_DENIED and max(checkers, again) >= _SURE
    else:
        is_sure = checkers <= _DENIED and min(checkers, again) <= -_SURE
    if not is_sure or abs(belief) < inquiry.models.cutoffs("reader").verdict_margin:
        return None
    if belief < 0 or readers <= READER_WEIGHT:
        # A yes must stand in the sentences. A no may follow from them, if they speak to the question at all.
        (judged,) = verifier.judged([in_context(deciding)])
        if judged.supports + (judged.contradicts if belief < 0 else 0) < _SETTLED:
            return None
    return None if belief < 0 and verifier.silence(deciding) > _SILENT else inquiry.question.choice_for(belief > 0)
