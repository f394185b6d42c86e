"""Hold a reading against the amendments. The reader saw them, but may have taken the old text for the new."""

from collections.abc import Sequence
from dataclasses import replace

from pincite.pipeline.answering.small_reader.extracts import checkers_value, with_conflicts
from pincite.pipeline.answering.small_reader.figures import read_figure
from pincite.pipeline.answering.small_reader.inquiry import CHECKED, Inquiry
from pincite.pipeline.answering.small_reader.material import Material
from pincite.pipeline.answering.small_reader.reading import read
from pincite.pipeline.answering.small_reader.resolver import Resolver, asks_for_the_original, relevant
from pincite.pipeline.answering.small_reader.revisions import Revision
from pincite.pipeline.answering.small_reader.subjects import Subject
from pincite.pipeline.core.evidence import Claim, Evidence, Finding
from pincite.pipeline.core.wording import agree

_BEARS = 0.8  # The checker's belief that an amendment's sentence answers the question.


def in_force(inquiry: Inquiry, finding: Finding, revisions: Sequence[Revision]) -> Finding:
    """Apply each amendment to the original answer. The reader's answer is kept if it reflects them."""
    question = inquiry.question
    wants_value = inquiry.kind != "verdict" and not inquiry.question.choices
    revisions = relevant(question, revisions, wants_value)
    later = {each for revision in revisions for each in revision.passages}
    earlier = [each for each in dict.fromkeys([*finding.evidence, *inquiry.ranked]) if each not in later]
    if not earlier and not any(each.adjusts for each in revisions):
        return finding
    original = finding if later.isdisjoint(finding.evidence) else None
    if wants_value and not (original and original.calculated):
        original = read_figure(question, earlier[:CHECKED], revisions, inquiry.models, inquiry.ledger) or original
    original = with_conflicts(inquiry, original or _as_first_written(inquiry, finding, earlier), earlier)
    if revisions and asks_for_the_original(question):
        return original
    unplaced = [each for each in revisions if {each.reach(cited) for cited in original.evidence} != {"another"}]
    bearing = _bearing(inquiry, unplaced) | later.intersection(finding.evidence)

    def read_change(passages: Sequence[Evidence]) -> Finding:
        is_read = finding.answer and set(finding.evidence) <= set(passages)
        return finding if is_read else _read_again(inquiry, passages)

    resolver = Resolver(question, inquiry.ledger, read_change, bearing)
    resolved = resolver.resolve(original, revisions, inquiry.ranked, wants_value)
    if _took_in(inquiry, finding, original, resolved, resolver):
        resolved = replace(finding, superseded=resolved.superseded)
    is_seconded = any(each in finding.evidence or Subject(question).is_stated_in(each) for each in resolved.evidence)
    # Neither a new value nor silence is taken on the checker's word alone.
    if (resolved.answer and not original.evidence and not is_seconded) or (finding.evidence and not resolved.evidence):
        near = Finding("needs_review", (*earlier[:2], *(resolved.evidence or finding.evidence)))
        return inquiry.record(near.unsettled("These passages come close, but none settles it."), (resolved.entry,))
    return _without_replaced(resolved, revisions)


def as_amended(
    inquiry: Inquiry, finding: Finding, revisions: Sequence[Revision], bearing: Sequence[Evidence]
) -> Finding:
    """For a finding that was made from the original text alone."""
    question = inquiry.question
    touching = [each for each in revisions if each.aims_at(finding.evidence) or set(each.passages) & set(bearing)]
    resolver = Resolver(question, inquiry.ledger, lambda passages: _read_again(inquiry, passages), bearing)
    resolved = resolver.resolve(finding, touching, (), False)
    unread = [each for each in touching if each not in resolver.applied and not each.is_about_the_amendment]
    if unread and not set(unread[0].passages) & set(resolved.evidence):
        reason = f"{unread[0].lead.document.name} may change this. The amendment is cited first."
        doubted = replace(resolved, evidence=(*unread[0].passages[:2], *resolved.evidence)).unsettled(reason)
        return inquiry.record(doubted, (resolved.entry,))
    return resolved


def _as_first_written(inquiry: Inquiry, finding: Finding, earlier: Sequence[Evidence]) -> Finding:
    """Where the checker finds nothing in the original, the reader's sentence from it stands."""
    original = _read_again(inquiry, earlier)
    picked = tuple(each for each in finding.evidence if each in earlier)[:1]
    if original.status != "not_found" or not picked:
        return original
    quoted = Finding("answered", picked, picked[0].own_words)
    return inquiry.record(quoted if finding.answer else quoted.unsettled(finding.reason), (finding.entry,))


def _read_again(inquiry: Inquiry, passages: Sequence[Evidence]) -> Finding:
    """A few passages alone. A value is read by the checker, which gives the bare figure that a sum needs."""
    legible = [each for each in passages[:CHECKED] if inquiry.reads(each.words) and inquiry.is_legible]
    if inquiry.kind != "verdict" or not legible:
        unread = Finding("needs_review", tuple(passages[:1]), reason="These models cannot read this language.")
        return inquiry.record(checkers_value(inquiry, legible) if legible or not passages else unread)
    return read(replace(inquiry, ranked=legible), Material.of(legible))


def _bearing(inquiry: Inquiry, revisions: Sequence[Revision]) -> set[Evidence]:
    """Every change of every later document is read for the question, in whatever words it is made."""
    passages = [e for each in revisions if each.turn and not each.is_about_the_amendment for e in each.passages]
    passages = [each for each in passages if inquiry.reads(each.words)]
    if inquiry.kind == "verdict" or not inquiry.is_legible:
        return set()
    beliefs = inquiry.models.checker.answerable([each.text for each in passages], inquiry.question.text)
    return {each for each, belief in zip(passages, beliefs, strict=True) if belief >= _BEARS}


def _took_in(inquiry: Inquiry, finding: Finding, original: Finding, resolved: Finding, resolver: Resolver) -> bool:
    """Whether the reader's answer rests on the changes that bear on it, and says more than code could."""
    if finding is original or not finding.answer or resolver.is_in_doubt or resolved.status == "conflict":
        return False
    needed = resolver.applied if resolved.calculated else resolver.applied[-1:]
    if not all(set(revision.passages) & set(finding.evidence) for revision in needed):
        return False
    if inquiry.kind != "verdict" and needed and original.answer and agree(finding.answer, original.answer):
        return False
    if resolved.calculated:
        return finding.calculated and inquiry.own_words
    return inquiry.own_words or inquiry.kind == "verdict" or (inquiry.kind == "explanation" and not resolved.superseded)


def _without_replaced(finding: Finding, revisions: Sequence[Revision]) -> Finding:
    """A sentence that is no longer in force is never stated, and a changed one only with the change."""
    if not finding.answer:
        return finding
    cited = list(dict.fromkeys([*finding.evidence, *(each for claim in finding.claims for each in claim.evidence)]))
    gone = {each for each in cited if each in finding.superseded or any(r.removes(each) for r in revisions)}
    if not (evidence := tuple(each for each in finding.evidence if each not in gone)):
        return finding.unsettled("An amendment replaces or deletes this clause.")
    beside = [each for each in cited if each not in finding.evidence]
    changes = (each for r in revisions if r.aims_at(beside) for each in r.passages if each not in cited)
    claims = (*(each for each in finding.claims if not gone.issuperset(each.evidence)), *map(Claim.quoting, changes))
    old = (*finding.superseded, *(each for each in finding.evidence if each in gone))
    return replace(finding, evidence=evidence, claims=claims, superseded=tuple(dict.fromkeys(old)))
