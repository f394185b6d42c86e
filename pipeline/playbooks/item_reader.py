"""Answer a playbook's items on one contract and its amendments, with the scorers, the checker and a small reader."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace

from pincite.pipeline.answering.answerer import Answerer
from pincite.pipeline.answering.scope import unread_pages
from pincite.pipeline.answering.small_reader.inquiry import Inquiry
from pincite.pipeline.core.answer import Answer
from pincite.pipeline.core.evidence import Evidence, Finding, spans_of
from pincite.pipeline.core.ledger import Ledger
from pincite.pipeline.core.wording import is_negative
from pincite.pipeline.documents.spans import Span
from pincite.pipeline.models import Models
from pincite.pipeline.playbooks.fields import read_terms
from pincite.pipeline.playbooks.items import Item
from pincite.pipeline.playbooks.playbook import Playbook
from pincite.pipeline.playbooks.scan import NOT_FOUND_BY_THE_SCAN
from pincite.pipeline.playbooks.scorers import Scorers, Thresholds
from pincite.pipeline.playbooks.scoring import Scorable, Scores
from pincite.pipeline.playbooks.second_pass import Candidate, confirm
from pincite.pipeline.playbooks.term_facts import EXPIRES, role_of, with_end_worked_out
from pincite.pipeline.playbooks.value_extraction import facts_of_the_term, read_value
from pincite.pipeline.playbooks.values import AS_WORDED
from pincite.pipeline.retrieval.search import to_depth
from pincite.pipeline.storage.records import Record
from pincite.pipeline.storage.store import Store
from pincite.readers.checker import Verdict

_MAX_READ_FOR_TERMS = 4  # Passages.
_FAMILIAR = 0.15  # English contracts share over 0.25 of their wording with the ordinary clauses alone.
_CLEAR_LEAD = 0.05
_HEARD_BELOW = 0.1  # How far under the lower threshold the checker is still asked.
_CONFIRMED, _CONTRADICTED = 0.5, 0.7


class ItemReader:
    """`family` is a contract, then whatever amends it."""

    def __init__(
        self, playbook: Playbook, family: Sequence[Record], store: Store, models: Models, answerer: Answerer
    ) -> None:
        self._playbook = playbook
        self._family = family
        self._models = models
        self._answerer = answerer
        self._base, *self._amendments = (Scorable(store.document(record)) for record in family)

    def retrieve(self, item: Item) -> Answer:
        scorers = self._playbook.scorers_for(item)
        if scorers is None or item.key not in scorers.by_item:
            return self._answerer.retrieve(item.asked)
        scores = self._base.score(item, scorers.by_item[item.key], scorers.vocabulary)
        return Answer(status="not_found", retrieved=_as_retrieved(scores.ranked()))

    def answer(self, item: Item, first_pass: bool = False) -> Answer:
        scorers = self._playbook.scorers_for(item)
        if scorers and self._playbook.is_scored(item):
            return self._scored(item, scorers, first_pass)
        asked = self._answerer.answer(item.asked)
        if asked.status == "not_found" and scorers and item.key in scorers.by_item:
            scored = self._scored(item, scorers, first_pass=True)
            if scored.citations:
                reason = "These passages resemble the playbook's examples, but a reading found no answer."
                return replace(scored, status="needs_review", answer=None, reason=reason, unconfirmed=False)
        if not asked.answer:
            return asked
        inquiry = Inquiry(item.asked, (), self._models, Ledger())
        return replace(asked, terms=read_terms(item, self._passages_of(asked), self._base.document, inquiry))

    def _scored(self, item: Item, scorers: Scorers, first_pass: bool) -> Answer:
        started, scorer = time.perf_counter(), scorers.by_item[item.key]
        scores = self._base.score(item, scorer, scorers.vocabulary)
        inquiry = Inquiry(item.asked, scores.ranked(), self._models, Ledger())
        inquiry.ledger.ran("rag", "The playbook's scorer read every passage.")
        finding, read = self._judge(item, scores, scorer.thresholds), None
        candidate = Candidate(item, finding, _label(item, scores), scores.best, scorer.thresholds)
        if candidate.needs_reading and not first_pass:
            finding, read = confirm(candidate, inquiry, self._answerer)
        later = [each.score(item, scorer, scorers.vocabulary) for each in self._amendments]
        resembling = [each for scores in later for each in scores.ranked(scorer.thresholds.review)]
        finding = self._answerer.small.with_amendments(inquiry, inquiry.record(finding), resembling)
        if finding.status == "not_found" and (gap := self._gap(scorers)):
            finding = Finding("needs_review", tuple(inquiry.ranked[:2]), reason=gap)
        has_terms = bool(item.fields and finding.evidence) if item.has_a_value else bool(finding.answer)
        wanted = finding.evidence if has_terms and not first_pass else ()
        terms = read_terms(item, wanted, self._base.document, inquiry)
        answer = self._answerer.small.conclude(finding, inquiry, self._family, _as_retrieved(inquiry.ranked), started)
        answer = replace(answer, terms=terms, unconfirmed=first_pass and (candidate.needs_reading or has_terms))
        if finding.status == "not_found":
            answer = replace(answer, reason=NOT_FOUND_BY_THE_SCAN)
        if (
            role_of(item) == EXPIRES
            and finding.reason == AS_WORDED
            and (facts := facts_of_the_term(finding.evidence[0]))
        ):
            cited = dict.fromkeys([*(each for fact in facts for each in fact.citations), *answer.citations])
            answer = with_end_worked_out(replace(answer, terms=facts, citations=tuple(cited)[:3]), {})
        if read:
            answer = replace(answer, usage=answer.usage + read.usage, scaling=answer.scaling or read.scaling)
        if scorer.examples != item.examples_digest:
            note = "This item's examples were edited after teaching, and count only once it is taught again"
            answer = replace(answer, warnings=(*answer.warnings, note))
        return answer

    def _passages_of(self, answer: Answer) -> list[Evidence]:
        documents = {each.document.name: each.document for each in (self._base, *self._amendments)}
        cited = (each for each in answer.citations if not each.superseded)
        found = (Evidence(documents[c.document], documents[c.document].passage_at(c.end - 1)) for c in cited)
        return list(dict.fromkeys(found))[:_MAX_READ_FOR_TERMS]

    def _judge(self, item: Item, scores: Scores, thresholds: Thresholds) -> Finding:
        cited = tuple(scores.cited())
        found = Finding("answered", cited, _label(item, scores), shown=spans_of(cited))
        if thresholds.review - _HEARD_BELOW <= scores.best < thresholds.answer and self._is_confirmed(item, found):
            return replace(found, reason="The scorer was unsure, and the checker confirmed it.")
        if scores.best < thresholds.review:
            return Finding("not_found")
        if scores.best < thresholds.answer:
            return found.unsettled("These passages resemble such a clause, but not closely enough to say.")
        if scores.rival >= thresholds.answer and scores.best - scores.rival < _CLEAR_LEAD:
            return found.unsettled("The contract has passages that point to different answers.")
        if scores.rival == -math.inf and self._is_gainsaid(item, found):
            return found.unsettled(f'These passages are worded like a "{found.answer}", but may say the opposite.')
        return read_value(item, found, self._models.checker) if item.has_a_value else found

    def _is_confirmed(self, item: Item, found: Finding) -> bool:
        """Only a yes: the checker's "no" is often mere absence, and it accepts too much as a kind of clause."""
        verdict = self._verdict(item, found) if found.answer == "Yes" else None
        return verdict is not None and verdict.supports > _CONFIRMED

    def _is_gainsaid(self, item: Item, found: Finding) -> bool:
        """To a scorer that has met only one of yes and no, "may not" looks like "may"."""
        if not (verdict := self._verdict(item, found)):
            return False
        if found.answer == "Yes":
            return verdict.contradicts >= _CONTRADICTED and is_negative(found.evidence[0].words)
        return verdict.supports > _CONFIRMED

    def _verdict(self, item: Item, found: Finding) -> Verdict | None:
        """The checker's, on the best passage of a yes/no item, where it can read that."""
        if item.type != "yes/no" or not self._models.reads("checker", passage := found.evidence[0].text):
            return None
        return self._models.checker.judged([passage], item.question)[0]

    def _gap(self, scorers: Scorers) -> str:
        for each in (self._base, *self._amendments):
            if each.document.passages and scorers.vocabulary.known_share(each.features) < _FAMILIAR:
                return f"Nothing was found, but {each.document.name} is worded unlike the playbook's examples."
        return unread_pages(self._family)


def _label(item: Item, scores: Scores) -> str:
    return scores.label if item.choices else scores.label.title()


def _as_retrieved(ranked: Sequence[Evidence]) -> tuple[Span, ...]:
    return to_depth([Span(each.document.name, each.passage.start, each.passage.end) for each in ranked])
