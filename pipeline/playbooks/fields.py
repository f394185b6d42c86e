"""Read a clause's terms: the fields that its item asks for, and its carve-outs. Each is cited."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace

from pincite.pipeline.answering.small_reader.extracts import extract
from pincite.pipeline.answering.small_reader.inquiry import Inquiry
from pincite.pipeline.answering.small_reader.material import in_context
from pincite.pipeline.core.answer import Term
from pincite.pipeline.core.evidence import Evidence, cite
from pincite.pipeline.core.question import Question
from pincite.pipeline.core.wording import locate
from pincite.pipeline.documents.document import Document
from pincite.pipeline.documents.parties import parties_of
from pincite.pipeline.playbooks.items import CARVE_OUT, WHO, Item
from pincite.pipeline.playbooks.sides import BOTH, named_in
from pincite.pipeline.quantities.discrepancies import find_discrepancies

_SURE = 1.0  # The checker's log-odds from which a field's yes or no is given.
_MUTUAL = re.compile(r"(?i)\b(?:n?either|each|both|any|no|a)\s+(?:of\s+the\s+)?part(?:y|ies)\b|^(?:the\s+)?parties\b")
_MODAL = r"(?:may|shall|will|must|can|agrees|ha(?:s|ve) the right)\b"
_MUTUAL_SUBJECT = re.compile(rf"(?i)\b(?:n?either|each|both|no) part(?:y|ies)(?: hereto)? {_MODAL}|\bby either party")
_PROVISO = re.compile(r"(?i)[,;(] ?(provided,? (?:however|further|that)|except\b|save (?:that|for))")
_EXCEPTS_THE_LAST = re.compile(
    r"(?i)notwithstanding (?:the )?(?:foregoing|above|pr\w+ sentence)|however\b|provided\b"
    r"|(?:the foregoing|this)\b[^.]{0,60}\bnot apply"
)
_LONGEST_TERM = 120  # Characters. More is a sentence, and says no more than the quote.


def read_terms(item: Item, evidence: Sequence[Evidence], contract: Document, inquiry: Inquiry) -> tuple[Term, ...]:
    """A field that the sentences do not settle is left out. `contract` names the parties."""
    if not evidence or not all(inquiry.models.reads("checker", each.words) for each in evidence):
        return ()
    found = []
    for name, question in item.fields.items():
        asking = replace(inquiry, question=Question(question))
        if name == WHO:
            found.append(_whose(asking, evidence, contract))
        elif asking.question.looks_yes_or_no:
            found.append(_yes_or_no(name, asking, evidence))
        else:
            found.append(_quoted(name, extract(asking, evidence), evidence))
    return tuple(filter(None, (*found, None if item.has_a_value else _carve_out(evidence))))


def _quoted(name: str, words: str | None, evidence: Sequence[Evidence]) -> Term | None:
    holder = next((each for each in evidence if words and words in each.words), None)
    if not (words and holder) or len(words) > _LONGEST_TERM or re.search(rf"(?i)\b{_MODAL}", words):
        return None
    start = holder.words.index(words)
    end = start + len(words)
    for each in find_discrepancies(holder.words):  # Never just one of its two readings.
        if each.start < end and start < each.end:
            start, end = min(start, each.start), max(end, each.end)
    return Term(name, holder.words[start:end], cite([holder]))


def _yes_or_no(name: str, inquiry: Inquiry, evidence: Sequence[Evidence]) -> Term | None:
    verdict_log_odds = inquiry.verifier.verdict_log_odds(evidence)
    return (
        Term(name, "Yes" if verdict_log_odds > 0 else "No", cite(evidence)) if abs(verdict_log_odds) >= _SURE else None
    )


def _whose(inquiry: Inquiry, evidence: Sequence[Evidence], contract: Document) -> Term | None:
    """A flag may be dropped on the strength of this, so one party is named only where two ways of asking agree."""
    checker = inquiry.models.checker
    context = in_context(evidence)
    question = inquiry.question.text
    if mutual := next((each for each in evidence[:2] if _MUTUAL_SUBJECT.search(each.words)), None):
        return Term(WHO, BOTH, cite([mutual]))
    if not (said := checker.answer(context, question)):
        return None
    parties = parties_of(contract)
    named = named_in(said, parties)
    if _MUTUAL.search(said) or (len(named) == len(parties) > 1):
        return Term(WHO, BOTH, cite(evidence[:1]))
    if len(named) != 1 or len(parties) < 2:
        spelled = next(filter(None, (locate(said, each.words) for each in evidence)), None)
        return None if _MUTUAL.search(evidence[0].words) else _quoted(WHO, spelled, evidence)
    labels = [party.role or party.name for party in parties]
    (shares,) = checker.choose([context], question, [*labels, BOTH])
    chosen, best = parties.index(named[0]), shares.index(max(shares))
    if best == len(labels) and any(_MUTUAL.search(each.words) for each in evidence):
        return Term(WHO, BOTH, cite(evidence[:1]))
    holder = next((each for each in evidence if locate(labels[chosen], each.words) or locate(said, each.words)), None)
    if best != chosen or not holder or any(_MUTUAL_SUBJECT.search(each.words) for each in evidence):
        return None
    for each in evidence if len(evidence) > 1 else ():  # One sentence may bind one party, and the next the other.
        if named_in(checker.answer(in_context([each]), question) or "", parties) not in ([], named):
            return None
    return Term(WHO, labels[chosen], cite([holder]))


def _next_sentence(evidence: Evidence) -> Evidence | None:
    passages = evidence.document.passages
    place = bisect_right(passages, evidence.passage.start, key=lambda passage: passage.start)
    return Evidence(evidence.document, passages[place]) if place < len(passages) else None


def _carve_out(evidence: Sequence[Evidence]) -> Term | None:
    """Terms without their exception would mislead, so it is quoted to the end of its sentence."""
    for each in evidence:
        if (following := _next_sentence(each)) and _EXCEPTS_THE_LAST.match(following.own_words):
            return Term(CARVE_OUT, following.own_words, cite([following]))
        if proviso := _PROVISO.search(each.own_words):
            return Term(CARVE_OUT, each.own_words[proviso.start(1) :], cite([each]))
    return None
