"""Fit the items' scorers to their written examples, and to any documents that were reviewed."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from pincite.pipeline.playbooks.items import FOUND, Item
from pincite.pipeline.playbooks.scorers import Scorer, Scorers
from pincite.pipeline.playbooks.scoring import Scorable, sample
from pincite.pipeline.playbooks.yaml_file import SHIPPED_FOLDER
from pincite.retrievers.taught import Vocabulary, features, fit, likeness, refit, stack

_ALIKE = 0.15  # An ordinary clause this similar to an item's examples is not used as a negative example.
_MAX_UNMARKED = 60_000  # Passages. More cost time and teach little.


@dataclass(frozen=True)
class GroundTruth:
    """What a document says on an item: a label and the spans that show it, or no label where it is silent."""

    label: str | None = None
    spans: tuple[tuple[int, int], ...] = ()


@dataclass(eq=False)
class LabelledDocument:
    """A document with its truths by item key. It teaches nothing about the items that it has none for."""

    scorable: Scorable
    truths: dict[str, GroundTruth] = field(default_factory=dict)

    def marked(self, key: str) -> NDArray[np.bool_]:
        """The passages that hold half of a span, or are half within one."""
        passages = self.scorable.document.passages
        starts, bodies, ends = np.array([(p.start, p.body, p.end) for p in passages], int).reshape(-1, 3).T
        marked = np.zeros(len(passages), bool)
        for start, end in self.truths.get(key, GroundTruth()).spans:
            overlap = np.minimum(ends, end) - np.maximum(starts, start)
            marked |= 2 * overlap >= np.maximum(np.minimum(end - start, ends - bodies), 1)
        return marked


def learn(items: Sequence[Item], reviewed: Sequence[LabelledDocument], base: Scorers | None = None) -> Scorers:
    """An item that has a scorer in `base` starts from it. Any other needs an example or a marked passage."""
    ordinary = (SHIPPED_FOLDER / "ordinary-clauses.txt").read_text("utf-8").splitlines()
    written = [(item.key, label, text) for item in items for label, texts in item.examples.items() for text in texts]
    written += [(item.key, "", text) for item in items for text in item.counter_examples]
    written += [("", "", text) for text in ordinary if not text.startswith("#")]
    owners, labels = (np.array([each[column] for each in written], object) for column in (0, 1))
    examples = features([sample(text) for *_, text in written])
    passages = stack([features([]), *(each.scorable.features for each in reviewed)])
    vocabulary = Vocabulary.of(examples, passages)
    if base:
        vocabulary = base.vocabulary.joined(vocabulary)

    sources = np.repeat(np.arange(len(reviewed)), [len(each.scorable.document.passages) for each in reviewed])
    marked = {item.key: np.concatenate([np.zeros(0, bool), *(r.marked(item.key) for r in reviewed)]) for item in items}
    sampled = np.random.default_rng(0).random(len(sources)) * len(sources) < _MAX_UNMARKED
    kept = sampled | np.any(list(marked.values()), axis=0)
    rows = vocabulary.weigh(stack([examples, passages[kept]]))
    sources = sources[kept]

    by_item = {}
    for item in items:
        truths = [each.truths.get(item.key) for each in reviewed]
        said = np.array([truth.label if truth else None for truth in truths], object)[sources]
        said = np.concatenate([np.where(owners == item.key, labels, ""), np.where(marked[item.key][kept], said, "")])
        alike = likeness(rows[: len(written)], rows[said != ""]) > _ALIKE
        # One passage often settles several claims, whereas kinds of clause are best learnt against each other.
        unfair = alike & (owners != item.key if len(item.labels) > 1 else owners == "")
        counted = np.concatenate([~unfair, np.array([truth is not None for truth in truths], bool)[sources]])
        relevant, said = rows[counted], said[counted]
        if base and (inherited := base.by_item.get(item.key)):
            start = base.vocabulary.carried(inherited.weights[FOUND], vocabulary)
            weights = {FOUND: refit(relevant, said == FOUND, start)}
            by_item[item.key] = Scorer(weights, item.examples_digest, inherited.thresholds)
            continue
        weights = {label: fit(relevant, said == label) for label in item.labels if 0 < sum(said == label) < len(said)}
        if weights:
            by_item[item.key] = Scorer(weights, item.examples_digest)
    return Scorers(vocabulary, by_item, len(reviewed))
