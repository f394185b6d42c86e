"""Answer a playbook's items on one contract and its amendments."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace

from pincite.pipeline.answer import Answer
from pincite.pipeline.answering.answerer import Answerer
from pincite.pipeline.answering.conclusion import unread_pages
from pincite.pipeline.answering.inquiry import Inquiry
from pincite.pipeline.evidence import Finding, spans_of
from pincite.pipeline.ledger import Ledger
from pincite.pipeline.models import Models
from pincite.pipeline.playbooks.items import Item
from pincite.pipeline.playbooks.lessons import Lessons, Thresholds
from pincite.pipeline.playbooks.playbook import Playbook
from pincite.pipeline.playbooks.scoring import Scorable, Scores
from pincite.pipeline.playbooks.stated import read_value
from pincite.pipeline.records import Record
from pincite.pipeline.retrieval.search import to_depth
from pincite.pipeline.spans import Span
from pincite.pipeline.store import Store
from pincite.pipeline.wording import is_negative
from pincite.readers.checker import Verdict

ENOUGH_EXAMPLES = 3  # With fewer, the scorer only gives a second opinion.
_FAMILIAR = 0.15  # English contracts share over 0.25 of their wording with the ordinary clauses alone.
_CLEAR_LEAD = 0.05
_HEARD_BELOW = 0.1  # How far under the lower threshold the checker is still asked.
_CONFIRMED, _CONTRADICTED = 0.5, 0.7


class ItemReader:
    """`family` is a contract, then whatever amends it."""

    def __init__(
        self, playbook: Playbook, family: Sequence[Record], store: Store, models: Models, answerer: Answerer
    ) -> None:
        self._playbook, self._family, self._models, self._answerer = playbook, family, models, answerer
        self._base, *self._amendments = (Scorable(store.document(record)) for record in family)

    def answer(self, item: Item, retrieve_only: bool = False) -> Answer:
        lessons = self._playbook.lessons_for(item)
        if lessons is None or item.key not in lessons.by_item:
            return self._answerer.retrieve(item.asked) if retrieve_only else self._answerer.answer(item.asked)
        started, lesson = time.perf_counter(), lessons.by_item[item.key]
        scores = self._base.score(item, lesson, lessons.vocabulary)
        inquiry = Inquiry(item.asked, scores.ranked(), self._models, Ledger())
        retrieved = to_depth([Span(e.document.name, e.passage.start, e.passage.end) for e in inquiry.ranked])
        if retrieve_only:
            return Answer(status="not_found", retrieved=retrieved)
        inquiry.ledger.ran("rag", "The playbook's scorer read every passage.")
        finding = inquiry.record(self._judge(item, scores, lesson.thresholds))
        later = [each.score(item, lesson, lessons.vocabulary) for each in self._amendments]
        resembling = [each for scores in later for each in scores.ranked(lesson.thresholds.review)]
        finding = self._answerer.with_amendments(inquiry, finding, resembling)
        if finding.status == "not_found" and (gap := self._gap(lessons)):
            finding = Finding("needs_review", tuple(inquiry.ranked[:2]), reason=gap)
        scored = self._answerer.conclude(finding, inquiry, self._family, retrieved, started)
        if lesson.examples != item.examples_digest:
            note = "This item's examples were edited after teaching, and count only once it is taught again"
            scored = replace(scored, warnings=(*scored.warnings, note))
        knows_each_choice = all(choice in lesson.weights for choice in item.choices)
        if knows_each_choice and (lessons.documents or sum(map(len, item.examples.values())) >= ENOUGH_EXAMPLES):
            return scored
        asked = self._answerer.answer(item.asked)
        if asked.status == "not_found" and scored.citations:
            reason = "These passages resemble the playbook's examples, but the checker found no answer."
            return replace(scored, status="needs_review", answer=None, reason=reason)
        return asked

    def _judge(self, item: Item, scores: Scores, thresholds: Thresholds) -> Finding:
        cited = tuple(scores.cited())
        found = Finding(
            "answered", cited, scores.label if item.choices else scores.label.title(), shown=spans_of(cited)
        )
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
        return found if item.type in ("clause", "yes/no", "choice") else read_value(item, found, self._models.checker)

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

    def _gap(self, lessons: Lessons) -> str:
        for each in (self._base, *self._amendments):
            if each.document.passages and lessons.vocabulary.known_share(each.features) < _FAMILIAR:
                return f"Nothing was found, but {each.document.name} is worded unlike the playbook's examples."
        return unread_pages(self._family)
