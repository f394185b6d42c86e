"""The figures of an adaptation's report."""

from collections import Counter
from dataclasses import asdict
from statistics import mean
from typing import TYPE_CHECKING, Any

from pincite.evals.statistics import wilson
from pincite.readers.adaptation.recipe import RULE, Recipe
from pincite.readers.adaptation.samples import Split

if TYPE_CHECKING:
    from pincite.readers.adaptation.training import Evaluation, History

_CURVE_POINTS = 20


def summarise(recipe: Recipe, material: Split, history: "History", test: "Evaluation | None") -> dict[str, Any]:
    """`test` is the chosen checkpoint's, if there is one."""
    totals = sum(map(Counter, history.buckets.values()), Counter[str]())
    losses, stride = history.losses, max(len(history.losses) // _CURVE_POINTS, 1)
    return {
        "recommendation": _in_words(recipe, history, test),
        "rule": RULE,
        "chosen_step": history.chosen and history.chosen.step,
        "stopped_by": "tolerance" if history.short_tasks_fell else "budget",
        "documents": {name: len(texts) for name, texts in vars(material).items()},
        "totals": totals,
        "buckets": [
            {"length": length} | tally | {f"share_of_{name}": count / totals[name] for name, count in tally.items()}
            for length, tally in sorted(history.buckets.items())
        ],
        "training_loss": [
            {"step": end, "loss": mean(losses[end - stride : end])} for end in range(stride, len(losses) + 1, stride)
        ],
        "development": list(map(_figures, [history.baseline, *history.evaluations])),
        "test": list(map(_figures, filter(None, [history.test_before, test]))),
    }


def _figures(evaluation: "Evaluation") -> dict[str, Any]:
    scores = {"short": evaluation.short, "long": evaluation.long}
    figures = {name: asdict(wilson(each.right, each.asked)) | {"loss": each.loss} for name, each in scores.items()}
    return {"step": evaluation.step} | figures


def _in_words(recipe: Recipe, history: "History", test: "Evaluation | None") -> str:
    fell = f"The short tasks fell past the tolerance at step {len(history.losses):,}"
    if not test:
        return f"{fell}, the first to be evaluated, so no model was written. Try more tokens or a wider tolerance."
    before = history.test_before
    return (
        f"On held-out documents of {recipe.target:,} tokens, step {test.step:,} gets {test.long.right} of"
        f" {test.long.asked} questions, where plain YaRN got {before.long.right}; the loss went from"
        f" {before.long.loss:.2f} to {test.long.loss:.2f}. On short ones it gets {test.short.right} of"
        f" {test.short.asked}, against {before.short.right}."
        + (f" {fell}, and training stopped there." if history.short_tasks_fell else "")
        + " These questions are worded as in training; those of pincite eval grid are not."
    )
