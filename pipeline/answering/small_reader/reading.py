"""One reading: the reader proposes, code calculates, and the verifier decides what may be said."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from pincite.pipeline.answering.small_reader.calculator import Calculation, calculate, counted_to, unused_figure
from pincite.pipeline.answering.small_reader.extracts import ALONE, checkers_value, extract
from pincite.pipeline.answering.small_reader.inquiry import CHECKED, Inquiry
from pincite.pipeline.answering.small_reader.material import Material, in_context
from pincite.pipeline.answering.small_reader.proposal import Proposal, holding_figures, is_readable, parse_reply
from pincite.pipeline.answering.small_reader.quoting import (
    CITED_CHARACTERS,
    CONDITIONS_CHARACTERS,
    REPLY_CHARACTERS,
    opening,
    with_context,
)
from pincite.pipeline.answering.small_reader.verdicts import checkers_verdict, is_certain_yes, overlooked, verdict
from pincite.pipeline.core.evidence import Claim, Evidence, Finding
from pincite.pipeline.core.wording import agree, is_negative, locate
from pincite.pipeline.quantities import Incompatible, find_numbers, find_quantities, plain_figures
from pincite.pipeline.retrieval.clauses import referred_to
from pincite.readers.connection import ServerFailed

_NAME_CHARACTERS = 50
_FAINT = 0.05  # The checker's belief that sentences hold the answer.


def read(inquiry: Inquiry, material: Material, sources: Iterable[int | None] = ()) -> Finding:
    if not material.sentences or not inquiry.ranked:
        return inquiry.record(Finding("not_found"), sources)
    if not (inquiry.is_legible and inquiry.reads(inquiry.ranked[0].words)):
        reason = "These models cannot read this language; the cited sentence is the best match."
        return inquiry.record(Finding("needs_review", (inquiry.ranked[0],), reason=reason), sources)
    inquiry.ledger.shown += material.spans
    reading = inquiry.ask(inquiry.prompt(material), inquiry.allowance)
    if inquiry.models.settings.server and not is_readable(reading):
        raise ServerFailed(f"its reply {reading.text[:80]!r} is not in the format that was asked for")
    return inquiry.record(_decide(inquiry, parse_reply(reading, material), material), sources)


def _decide(inquiry: Inquiry, proposal: Proposal, material: Material) -> Finding:
    proposal = replace(proposal, sentences=proposal.sentences or overlooked(inquiry, material))
    if not proposal.sentences:
        return _unpicked(inquiry, proposal, material)
    picked, length = list[Evidence](), 0
    for each in proposal.sentences:
        if (length := length + len(each.words)) <= CITED_CHARACTERS or not picked:
            picked.append(each)
    found = Finding("answered", tuple(picked))
    if proposal.is_unsure:
        return found.unsettled("The reader could not tell from these sentences.")
    try:
        marks = {each.document.decimal_mark for each in picked}
        plain = partial(plain_figures, decimal_mark=marks.pop() if len(marks) == 1 else None)
        sources = f"{plain(in_context(picked))}\n{inquiry.question.text}"
        worked = list[Calculation]()
        for expression in proposal.calculations or counted_to(proposal.answer, sources):
            worked.append(calculate(plain(expression), "\n".join([sources, *(each.working for each in worked)])))
    except Incompatible as cause:
        if inquiry.kind == "value":
            return found.unsettled(f"The answer has to be worked out, but {cause}.")
    found = replace(found, reason="; ".join(each.working for each in worked))
    if _is_for_a_verdict(inquiry, proposal):
        explained = inquiry.own_words and bool(proposal.explanation) and _is_verified(inquiry, proposal, found, worked)
        found = verdict(inquiry, proposal, found, material, explained)
    elif inquiry.question.choices:
        found = _choice(inquiry, proposal, found)
    else:
        found = _open_answer(inquiry, proposal, found, worked, material)
    if not found.answer:
        return found
    found = _with_statements(inquiry, proposal, found, worked, material)
    if left_out := len(proposal.sentences) - len(picked):
        note = f"The reader named {left_out} more sentences than could be checked, and they may qualify this answer"
        return replace(found, warnings=(*found.warnings, note))
    return found


def _is_for_a_verdict(inquiry: Inquiry, proposal: Proposal) -> bool:
    """By the reply too: "Is it 30 days or 60?" only looks like such a question, and a long one may not look it."""
    if inquiry.kind == "explanation":
        return proposal.verdict is not None and len(inquiry.question.parts) < 2 and not inquiry.own_words
    return inquiry.kind == "verdict" and bool(
        inquiry.question.choices or proposal.verdict is not None or not proposal.answer
    )


def _unpicked(inquiry: Inquiry, proposal: Proposal, material: Material) -> Finding:
    """The reader found nothing, or its reply was garbled. Silence takes the checker's word too."""
    best = inquiry.legible(material)[:ALONE]
    finding = (checkers_verdict if inquiry.kind == "verdict" else checkers_value)(inquiry, best)
    if finding.answer and (proposal.silent or (inquiry.kind == "verdict" and not is_certain_yes(inquiry, finding))):
        return finding.unsettled("The reader found no answer, but these passages may hold one.")
    if finding.status == "not_found" and not proposal.silent and (proposal.answer or not proposal.finished):
        return replace(finding, evidence=tuple(best)).unsettled("The reader's reply cited nothing.")
    return finding


def _choice(inquiry: Inquiry, proposal: Proposal, found: Finding) -> Finding:
    question = inquiry.question
    (shares,) = inquiry.models.checker.choose([in_context(found.evidence)], question.text, question.choices)
    for choice, share in zip(question.choices, shares, strict=True):
        if choice.casefold().strip(" .") == proposal.answer.casefold().strip(" .") and share >= 0.5:
            return replace(found, answer=choice)
    return found.unsettled("The reader and the checker do not agree on a choice.")


def _open_answer(
    inquiry: Inquiry, proposal: Proposal, found: Finding, worked: Sequence[Calculation], material: Material
) -> Finding:
    verified = inquiry.own_words and proposal.answer and _is_verified(inquiry, proposal, found, worked)
    if worked and (inquiry.kind == "value" or verified):
        result = worked[-1].result
        if not inquiry.own_words and (unused := unused_figure(worked, inquiry.question.text)):
            return found.unsettled(f"The reader would work out {found.reason}, but may have needed {unused}.")
        has_it = verified and any(result.equals(each.quantity) for each in find_quantities(proposal.answer))
        return replace(found, answer=proposal.answer if has_it else str(result), calculated=True)
    found = replace(found, reason="")
    if verified:
        return replace(found, answer=proposal.answer)
    return _quoted_answer(inquiry, proposal, found, material)


def _quoted_answer(inquiry: Inquiry, proposal: Proposal, found: Finding, material: Material) -> Finding:
    """Without the reader's wording: a few words of the sentences, or the sentences themselves."""
    said, holding = proposal.answer, holding_figures(proposal.answer, found.evidence)
    evidence = tuple(dict.fromkeys([*holding, *found.evidence]))
    found, belief = replace(found, evidence=evidence), inquiry.verifier.answerability(evidence)
    is_borne_out = inquiry.own_words and inquiry.verifier.bears_out_part(Claim(said, evidence))
    # Everyday words make the checker doubt. Then it is enough that the search agrees with the reader.
    searched = any(each in evidence and not inquiry.is_remote(each) for each in inquiry.ranked[:CHECKED])
    misses_something = is_negative(said) and not any(is_negative(each.words) for each in evidence)
    is_seconded = searched and (inquiry.kind == "explanation" or (holding and not misses_something))
    if belief < (_FAINT if is_seconded else inquiry.models.cutoffs("checker").answerable) and not is_borne_out:
        # The reader may have named the wrong sentences.
        other = checkers_value(inquiry, [each for each in inquiry.legible(material) if each not in evidence])
        if other.answer and (inquiry.has_plain_match or agree(other.answer, said)):
            return other
        return found.unsettled("These sentences come closest, but may not answer it.")
    value = extract(inquiry, evidence) if said or inquiry.kind == "value" else None
    if not (holding or is_borne_out or any(locate(said, each.words) for each in evidence)):
        if inquiry.kind != "explanation" and find_numbers(said) - find_numbers(in_context(evidence)):
            return found.unsettled("These sentences come closest, but the reader's figure does not stand in them.")
        if inquiry.kind == "value" and not value:
            return found.unsettled("These sentences come closest, but neither model could point to the answer in them.")
    is_enough = value and (inquiry.kind != "explanation" or (len(said) <= 3 * len(value) and find_quantities(value)))
    return replace(found, answer=value if value and is_enough and agree(value, said) else opening(evidence, material))


def _is_verified(inquiry: Inquiry, proposal: Proposal, found: Finding, worked: Sequence[Calculation]) -> bool:
    if not proposal.finished and not proposal.claims:
        return False  # The answer itself may have been cut off.
    text = proposal.explanation if inquiry.kind == "verdict" else proposal.answer
    return _passes(inquiry, Claim(text, found.evidence), worked)


def _passes(inquiry: Inquiry, claim: Claim, worked: Sequence[Calculation]) -> bool:
    if objection := inquiry.verifier.objection(claim, worked):
        remark = f"The reader's wording was dropped: {objection}."
        inquiry.ledger.note("open", inquiry.question.text, None, claim.evidence, (), remark)
    return not objection


def _with_statements(
    inquiry: Inquiry, proposal: Proposal, found: Finding, worked: Sequence[Calculation], material: Material
) -> Finding:
    """The reader's verified statements, and as quotes the deciding sentences that those do not cover."""
    proposed = proposal.claims if inquiry.own_words else ()
    kept = [claim for claim in proposed if _passes(inquiry, claim, worked)]
    dropped = {each for claim in proposed if claim not in kept for each in claim.evidence}
    covered = {each for claim in kept for each in claim.evidence} - dropped
    room = REPLY_CHARACTERS if inquiry.kind == "explanation" else CONDITIONS_CHARACTERS
    room = min(room, REPLY_CHARACTERS // inquiry.contracts - _NAME_CHARACTERS * (inquiry.contracts - 1))
    if found.answer != opening(found.evidence, material):
        room -= len(found.answer or "")
    room -= sum(len(claim.text) + 1 for claim in kept)
    room += sum(len(each.own_words) + 1 for each in covered)
    quoted = with_context(found.evidence, material, min(room, CITED_CHARACTERS), to_quote=True)
    warnings = [f'These sentences may not answer "{part}"' for part in inquiry.verifier.open_parts(quoted)]
    if not all(set(clause) <= set(quoted) for clause in referred_to(found.evidence[0])):
        warnings.append("The first citation refers to another clause, which is too long to state here; read that too")
    if inquiry.kind == "explanation" and not (material.is_whole and found.evidence == proposal.sentences):
        warnings.append("Only the best-matching clauses were read, so a list in this answer may not be whole")
    is_cut = found.calculated and found.answer != proposal.answer and len(find_quantities(proposal.answer)) > 1
    if inquiry.own_words and is_cut:
        warnings.append("Only the calculation is given, since the rest of the reader's answer could not be verified")
    if inquiry.own_words and not proposal.finished:
        warnings.append(f"The reader's reply ran past {inquiry.allowance} tokens (answer_tokens), and may not be whole")
    claims = (*kept, *(Claim.quoting(each) for each in quoted if each not in covered))
    is_long = sum(len(claim.text) for claim in claims) + len(found.answer or "") > REPLY_CHARACTERS
    is_worded = inquiry.own_words and found.answer == proposal.answer and proposal.explanation
    if is_long and is_worded and not proposal.claims and not inquiry.question.choices:
        claims = (Claim(proposal.answer, found.evidence),)  # It was verified whole, and the citations hold the rest.
    return replace(found, claims=claims, warnings=tuple(warnings))
