"""Score every passage of a document for an item, and pick those to cite."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pincite.pipeline.core.evidence import Evidence
from pincite.pipeline.core.question import Question
from pincite.pipeline.documents.document import Document
from pincite.pipeline.documents.structure.contents import contents_in
from pincite.pipeline.documents.structure.front_matter import Fact
from pincite.pipeline.documents.structure.passages import Passage
from pincite.pipeline.playbooks.items import Item
from pincite.pipeline.playbooks.scorers import Scorer
from pincite.pipeline.quantities.numbers import DATE
from pincite.pipeline.retrieval.opening_facts import facts_asked_for
from pincite.retrievers.taught import Matrix, Sample, Vocabulary, features, margins

_NEVER = -9.0  # The score of a table of contents.
_MIN_LETTERS = 6
_MAX_CITED = 4
_CITED_CHARACTERS = 1_200  # Past the best passage, what can still be checked at a glance.
_CITED_WITHIN = 1.0  # Of the best score,
_CITED_ABOVE, _AS_GOOD = -0.6, 0.15  # but not what is ruled out, unless it is about as good as the best.


def sample(text: str, heading: str = "", marks: tuple[str, ...] = ()) -> Sample:
    return Sample(DATE.sub(" adate ", text), heading, marks)


@dataclass(frozen=True, eq=False)
class Scores:
    """Each passage's score for the label that scored best. `rival` is the best score of any other label."""

    document: Document
    label: str
    by_passage: NDArray[np.float32]
    rival: float

    @property
    def best(self) -> float:
        return float(self.by_passage.max(initial=-math.inf))

    def ranked(self, lowest: float = -math.inf) -> list[Evidence]:
        order = np.argsort(-self.by_passage, kind="stable")[: np.count_nonzero(self.by_passage >= lowest)]
        return [Evidence(self.document, self.document.passages[index]) for index in order]

    def cited(self) -> list[Evidence]:
        chosen, room = list[Evidence](), _CITED_CHARACTERS
        lowest = max(self.best - _CITED_WITHIN, min(_CITED_ABOVE, self.best - _AS_GOOD))
        for each in self.ranked(lowest)[:_MAX_CITED]:
            length = sum(span.length for span in each.spans)
            if not chosen or length <= room:
                chosen, room = [*chosen, each], room - length
        return chosen


class Scorable:
    """A document with its features, which are worked out once for all items."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self._weighed: tuple[Vocabulary, Matrix] | None = None

    @cached_property
    def features(self) -> Matrix:
        document = self.document
        return features(
            [
                sample(Evidence(document, passage).words, passage.topic, self._marks(index, passage))
                for index, passage in enumerate(document.passages)
            ]
        )

    @cached_property
    def _is_contents(self) -> NDArray[np.bool_]:
        contents = contents_in(self.document.text, self.document.passages)
        return np.array([passage in contents for passage in self.document.passages])

    @cached_property
    def _is_scrap(self) -> NDArray[np.bool_]:
        """A page number or a lone sum, whose one or two features can outweigh a whole sentence's."""
        said = (Evidence(self.document, passage).words for passage in self.document.passages)
        return np.array([sum(map(str.isalpha, words)) < _MIN_LETTERS for words in said])

    def score(self, item: Item, scorer: Scorer, vocabulary: Vocabulary) -> Scores:
        if not self.document.passages:
            return Scores(self.document, item.labels[0], np.empty(0, np.float32), -math.inf)
        if not self._weighed or self._weighed[0] is not vocabulary:
            self._weighed = vocabulary, vocabulary.weigh(self.features)
        scored = {label: margins(self._weighed[1], weights) for label, weights in scorer.weights.items()}
        _, facts = facts_asked_for(Question(item.question), self.document)
        stated = np.array([any(_holds(passage, fact) for fact in facts) for passage in self.document.passages])
        barred = self._is_contents & ~stated  # A title may share its passage with the first entries.
        if not item.has_a_value:
            barred |= self._is_scrap
        scored = {label: np.where(barred, _NEVER, each) for label, each in scored.items()}
        label, *others = sorted(scored, key=lambda label: -scored[label].max())
        rival = float(scored[others[0]].max()) if others else -math.inf
        return Scores(self.document, label, scored[label] + stated.astype(np.float32), rival)

    def _marks(self, index: int, passage: Passage) -> tuple[str, ...]:
        front = self.document.front_matter
        stated = {"title": [front.title], "party": front.parties, "date": [front.date]}
        return (
            f"i{min((index + 1).bit_length() - 1, 6)}",
            f"r{5 * index // len(self.document.passages)}",
            f"l{(passage.end - passage.body + 1).bit_length() - 1}",
            *(name for name, facts in stated.items() if any(fact and _holds(passage, fact) for fact in facts)),
        )


def _holds(passage: Passage, fact: Fact) -> bool:
    return passage.start <= fact.start < passage.end
