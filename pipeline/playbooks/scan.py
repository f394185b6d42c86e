"""What the scorers alone make of a contract: an instant preview, and a second opinion for a capable reader."""

from collections.abc import Sequence
from dataclasses import replace

from pincite.pipeline.core.answer import Answer, Coverage
from pincite.pipeline.core.evidence import Evidence, cite
from pincite.pipeline.documents.document import Document
from pincite.pipeline.playbooks.items import Item
from pincite.pipeline.playbooks.playbook import Playbook
from pincite.pipeline.playbooks.scorers import Thresholds
from pincite.pipeline.playbooks.scoring import Scorable, Scores
from pincite.pipeline.playbooks.values import AS_WORDED

NOT_FOUND_BY_THE_SCAN = "It was not found by the scan, which matches wording and can miss a clause."


class Scan:
    """`documents` are a contract, then its later papers. No model is used."""

    def __init__(self, playbook: Playbook, documents: Sequence[Document]) -> None:
        self._playbook = playbook
        self._scorables = [Scorable(document) for document in documents]

    def preview(self, item: Item) -> Answer:
        """Always unconfirmed. A value is left for the reader, so its clause is given in its own words."""
        characters = sum(len(each.document.text) for each in self._scorables)
        coverage = Coverage(len(self._scorables), characters)
        blank = Answer(question=item.question, status="needs_review", unconfirmed=True, coverage=coverage)
        if not self._playbook.is_scored(item):
            return replace(blank, reason="The scan has no examples for this item, so it waits for the reader.")
        (base, thresholds), *later = self._scored(item)
        cited = base.cited() if base.best >= thresholds.review else []
        if changes := [each for scores, _ in later if scores.best >= thresholds.review for each in scores.cited()]:
            return replace(blank, citations=cite([*changes, *cited]), reason="A later paper may bear on this.")
        if not cited:
            return replace(blank, status="not_found", reason=NOT_FOUND_BY_THE_SCAN)
        if base.best < thresholds.answer:
            reason = "These passages resemble such a clause, but not closely enough to say."
            return replace(blank, citations=cite(cited), reason=reason)
        found = replace(blank, status="answered", citations=cite(cited))
        if item.has_a_value:
            return replace(found, answer=cited[0].words, reason=AS_WORDED)
        return replace(found, answer=base.label if item.choices else base.label.title())

    def sure_of(self, item: Item) -> list[Evidence]:
        """The passages that a scorer takes for the item's clause."""
        return [
            each for scores, limits in self._scored(item) if scores.best >= limits.answer for each in scores.cited()
        ]

    def was_taught(self, item: Item) -> bool:
        """By the team itself."""
        return self._playbook.taught is not None and self._playbook.scorers_for(item) is self._playbook.taught

    def _scored(self, item: Item) -> list[tuple[Scores, Thresholds]]:
        scorers = self._playbook.scorers_for(item)
        if not (scorers and (scorer := scorers.by_item.get(item.key))):
            return []
        return [(each.score(item, scorer, scorers.vocabulary), scorer.thresholds) for each in self._scorables]
