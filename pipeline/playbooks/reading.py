"""Answer a playbook's items on one contract and its amendments."""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pincite.pipeline.answer import Answer
from pincite.pipeline.answering.answerer import Answerer, unread_pages
from pincite.pipeline.answering.claims import refutes
from pincite.pipeline.answering.evidence import Evidence, Finding, spans_of
from pincite.pipeline.answering.inquiry import Inquiry
from pincite.pipeline.answering.revisions import Revision, revisions_in
from pincite.pipeline.answering.trail import Trail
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
from pincite.pipeline.structure.clauses import enclosing
from pincite.readers.checker import Verdict
from pincite.retrievers.terms import terms

ENOUGH_EXAMPLES = 3  # With fewer, the scorer only gives a second opinion.
_FAMILIAR = 0.15  # English contracts share over 0.25 of their wording with the ordinary clauses alone.
_CLEAR_LEAD = 0.05
_HEARD_BELOW = 0.1  # How far under the lower threshold the checker is still asked.
_CONFIRMED = 0.5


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
        inquiry = Inquiry(item.asked, scores.ranked(), self._models, Trail())
        retrieved = to_depth([Span(e.document.name, e.passage.start, e.passage.end) for e in inquiry.ranked])
        if retrieve_only:
            return Answer(status="not_found", retrieved=retrieved)
        inquiry.trail.ran("rag", "The playbook's scorer read every passage.")
        finding = self._as_amended(item, lessons, self._judge(item, scores, lesson.thresholds))
        if isinstance(finding, Answer):
            return finding
        if finding.status == "not_found" and (gap := self._gap(lessons)):
            finding = Finding("needs_review", tuple(inquiry.ranked[:2]), reason=gap)
        scored = self._answerer.conclude(item.asked, inquiry.record(finding), inquiry, self._family, retrieved, started)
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
            return refutes(item.asked.claim, found.evidence[0], verdict)
        return verdict.supports > _CONFIRMED

    def _verdict(self, item: Item, found: Finding) -> Verdict | None:
        """The checker's, on the best passage of a yes/no item, where it can read that."""
        if item.type != "yes/no" or not self._models.reads("checker", passage := found.evidence[0].text):
            return None
        return self._models.checker.verdicts([passage], item.asked.claim)[0]

    def _as_amended(self, item: Item, lessons: Lessons, first: Finding) -> Finding | Answer:
        """A clause that a later text touches is never reported as it first stood."""
        lesson = lessons.by_item[item.key]
        later = [each.score(item, lesson, lessons.vocabulary) for each in self._amendments]
        resembling = {evidence for scores in later for evidence in scores.ranked(lesson.thresholds.review)}
        touching = [
            revision
            for revision in self._revisions()
            if not revision.is_own_business
            and (resembling.intersection(revision.passages) or _aims_at(revision, first.evidence, item))
        ]
        if not touching:
            return first
        passages = [each for revision in touching for each in revision.passages]
        if first.status == "answered":
            worked = self._answerer.answer(item.asked)
            spans = spans_of(passages)
            cites_it = any(
                s.document == c.document and s.start < c.end and c.start < s.end
                for c in worked.citations
                for s in spans
            )
            if worked.status == "conflict" or (worked.status == "answered" and cites_it):
                return worked
        shown = sorted(passages, key=lambda each: each not in resembling)[:3]
        reason = f"{shown[0].document.name} may change this. The later text is cited first."
        return Finding("needs_review", (*shown, *first.evidence), reason=reason, shown=first.shown)

    def _revisions(self) -> Iterator[Revision]:
        bases = frozenset({self._base.document.name})
        for turn, each in enumerate((self._base, *self._amendments)):
            yield from revisions_in(each.document, bases, turn)

    def _gap(self, lessons: Lessons) -> str:
        for each in (self._base, *self._amendments):
            if each.document.passages and lessons.vocabulary.known_share(each.features) < _FAMILIAR:
                return f"Nothing was found, but {each.document.name} is worded unlike the playbook's examples."
        return unread_pages(self._family)


def _aims_at(revision: Revision, cited: Sequence[Evidence], item: Item) -> bool:
    """Whether a change names a cited clause, by number or heading, or the item itself."""
    if not revision.change or any(each in cited for each in revision.passages):
        return False
    around = [clause for each in cited for clause in enclosing(each.document.clauses, each.passage.body)]
    numbers = [number.removeprefix("Article ") for number in revision.change.clauses]
    own = [clause.number.removeprefix("Article ") for clause in around]
    if any(number == mine or number.startswith((f"{own[-1]}(", f"{own[-1]}.")) for number in numbers for mine in own):
        return True
    said = set(terms(revision.lead.text))
    named = (set(terms(name)) for name in (item.title, *(clause.heading for clause in around if clause.heading)))
    return revision.turn > 0 and any(name and name <= said for name in named)
