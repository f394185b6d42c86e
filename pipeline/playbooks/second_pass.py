"""The second pass: the answering engine reads what a scorer found, and confirms it, doubts it or drops it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pincite.pipeline.answering.answerer import Answerer
from pincite.pipeline.answering.small_reader.inquiry import Inquiry
from pincite.pipeline.core.answer import Answer
from pincite.pipeline.core.evidence import Evidence, Finding, spans_of
from pincite.pipeline.playbooks.items import Item
from pincite.pipeline.playbooks.scorers import Thresholds
from pincite.pipeline.playbooks.value_extraction import read_value
from pincite.pipeline.playbooks.values import typed
from pincite.pipeline.retrieval.clauses import gather_clauses

_ROOM = 1_300  # Characters of clauses for the reader.
_CLEARLY_ABOVE, _JUST_BELOW = 0.35, -0.3  # A score, from the threshold for an answer.
_AGREES, _INSISTS = 1.0, 2.5  # The checker's log-odds.


@dataclass(frozen=True)
class Candidate:
    """`found` is the scorer's finding, and `label` what it would answer."""

    item: Item
    found: Finding
    label: str
    score: float
    thresholds: Thresholds

    @property
    def margin(self) -> float:
        return self.score - self.thresholds.answer

    @property
    def needs_reading(self) -> bool:
        """A value that the scorer was sure of has been read already, by code or the checker."""
        return bool(self.found.evidence) and (not self.item.has_a_value or self.margin < 0)


def confirm(candidate: Candidate, inquiry: Inquiry, answerer: Answerer) -> tuple[Finding, Answer | None]:
    """With the engine's own answer, where it took one. The checker looks first, since the reader is slow."""
    item, found = candidate.item, candidate.found
    if not all(inquiry.reads(each.words) for each in found.evidence):
        return found, None
    verdict_log_odds = 0.0
    if item.type in ("clause", "yes/no"):
        verdict_log_odds = inquiry.verifier.verdict_log_odds(found.evidence) * (1 if candidate.label == "Yes" else -1)
    if found.answer and candidate.margin >= _CLEARLY_ABOVE and verdict_log_odds >= _AGREES:
        return found, None
    around = (each for clause in gather_clauses(found.evidence, _ROOM, links=False) for each in clause)
    read = answerer.small.second_opinion(item.asked, spans_of([*found.evidence, *around]))
    found = replace(found, evidence=_picked_first(found.evidence, read))
    if item.has_a_value:
        return _value(candidate, found, read, inquiry), read
    return _verdict(candidate, found, read, verdict_log_odds), read


def _verdict(candidate: Candidate, found: Finding, read: Answer, verdict_log_odds: float) -> Finding:
    agrees = (read.answer or "").casefold() == candidate.label.casefold()
    denies = read.status == "not_found" or (read.answer is not None and not agrees)
    if found.answer and (denies or (not agrees and verdict_log_odds < 0 and candidate.margin < _CLEARLY_ABOVE)):
        return found.unsettled("These passages are worded like such a clause, but a reading did not bear that out.")
    if found.answer:
        return found if agrees else replace(found, reason="A reading neither confirmed this nor spoke against it.")
    if agrees and verdict_log_odds >= _INSISTS and _JUST_BELOW <= candidate.margin < 0:
        return replace(found, status="answered", answer=candidate.label, reason="")
    # A "no" about these passages says nothing of the others, so only a weak candidate is dropped on one.
    if denies and verdict_log_odds <= -_AGREES and candidate.item.type == "clause" and candidate.margin < _JUST_BELOW:
        return Finding("not_found", shown=found.shown)
    if agrees and candidate.margin < 0:
        return found.unsettled("A reading takes these passages for such a clause, but they are worded unlike most.")
    if denies and candidate.item.type == "clause":
        return found.unsettled("These passages come closest, and a reading says that they are not such a clause.")
    return found


def _value(candidate: Candidate, found: Finding, read: Answer, inquiry: Inquiry) -> Finding:
    """The engine's value stands where the item's own rules for its type come to the same."""
    if not read.answer or candidate.margin < _JUST_BELOW:
        return found
    item = candidate.item
    stated = read_value(item, replace(found, status="answered", reason=""), inquiry.models.checker)
    value = typed(item.type, stated.answer or "")
    return stated if value and value == typed(item.type, read.answer) else found


def _picked_first(evidence: Sequence[Evidence], read: Answer) -> tuple[Evidence, ...]:
    def is_picked(each: Evidence) -> bool:
        return any(cited.start < each.passage.end and each.passage.body < cited.end for cited in read.citations)

    return tuple(sorted(evidence, key=lambda each: not is_picked(each)))
