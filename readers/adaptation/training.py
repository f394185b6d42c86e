"""A run of training: its evaluations, when it stops, and which checkpoint it keeps."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from pincite.readers.adaptation.batches import row_for
from pincite.readers.adaptation.recipe import Recipe
from pincite.readers.adaptation.samples import Split, Text
from pincite.readers.adaptation.scores import Score, long_score, short_score
from pincite.readers.adaptation.trainer import Trainer, Weights
from pincite.readers.window import Scaling


@dataclass(frozen=True)
class Evaluation:
    step: int
    short: Score
    long: Score

    @property
    def merit(self) -> tuple[float, float]:
        return self.long.accuracy, -self.long.loss


@dataclass
class History:
    """`baseline` and `test_before` are the base model's: short prompts as it came, long ones under plain scaling."""

    baseline: Evaluation
    test_before: Evaluation
    losses: list[float] = field(default_factory=list)
    buckets: dict[int, dict[str, int]] = field(default_factory=dict)
    evaluations: list[Evaluation] = field(default_factory=list)
    chosen: Evaluation | None = None
    short_tasks_fell: bool = False


def begin(trainer: Trainer, material: Split, recipe: Recipe) -> History:
    unscaled = trainer.reader.window.shipped
    baseline, test = (evaluate(trainer, each, recipe, 0, unscaled) for each in (material.development, material.test))
    return History(baseline, test)


def train(trainer: Trainer, material: Split, recipe: Recipe, history: History, best: Weights) -> Iterator[int]:
    """Yields after each step, with `history` and the `best` weights up to date."""
    while (step := len(history.losses) + 1) <= recipe.steps and not history.short_tasks_fell:
        bucket, row = row_for(step, material.training, trainer.reader.tokens, recipe)
        history.losses.append(trainer.step(step, row))
        history.buckets[bucket] = dict(Counter(history.buckets.get(bucket)) + row.tally)
        if recipe.is_evaluated(step):
            history.evaluations.append(found := evaluate(trainer, material.development, recipe, step, recipe.scaling))
            history.short_tasks_fell = not found.short.is_within(recipe.tolerance, history.baseline.short)
            if not history.short_tasks_fell and (not history.chosen or found.merit > history.chosen.merit):
                history.chosen = found
                best.update(trainer.weights)
        yield step


def evaluate(trainer: Trainer, texts: list[Text], recipe: Recipe, step: int, when_short: Scaling) -> Evaluation:
    reader = trainer.reader
    reader.held = when_short
    short = short_score(reader, texts, recipe.native)
    reader.held = recipe.scaling
    long = long_score(reader, texts, recipe.target)
    reader.cache_for("")  # Training needs that memory.
    return Evaluation(step, short, long)
