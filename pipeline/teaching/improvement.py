"""Whether teaching made an item better. One that it did not is left as it was."""

from collections.abc import Sequence
from statistics import fmean

from pincite.pipeline.playbooks.fitting import LabelledDocument
from pincite.pipeline.playbooks.items import Item
from pincite.pipeline.playbooks.scorers import Scorers, Thresholds
from pincite.pipeline.teaching.calibration import Trial, trial_of, was_learnt


def is_improved(
    item: Item,
    trials: Sequence[Trial],
    thresholds: Thresholds,
    before: Scorers | None,
    reviewed: Sequence[LabelledDocument],
) -> bool:
    """`trials` are cross-validated. Without a scorer `before`, the new one must be right more often than wrong.

    A scorer that was taught before is only adjusted by the new data, so it is enough that it gets no worse.
    """
    if before and before.documents and item.key in before.by_item:
        unseen = [each for each in reviewed if not was_learnt(item, before, each)]
        earlier = [trial for each in unseen if (trial := trial_of(item, before, each))]
        if len(trials) < 2 or not earlier:  # With one document held out, nothing was learnt that could be tried.
            return False
        return _merit(trials, thresholds) >= _merit(earlier, before.by_item[item.key].thresholds)
    if not any(trial.present for trial in trials):
        return False
    if before is None or item.key not in before.by_item:
        return _merit(trials, thresholds) > 0
    earlier = [trial for each in reviewed if (trial := trial_of(item, before, each))]
    return _merit(trials, thresholds) > _merit(earlier, before.by_item[item.key].thresholds)


def _merit(trials: Sequence[Trial], thresholds: Thresholds) -> float:
    """From -1 to 1. Documents with the clause weigh as much as those without, or silence would win for a rare one."""
    sides = ([_worth(trial, thresholds) for trial in trials if trial.present == there] for there in (True, False))
    return fmean(fmean(side) for side in sides if side)


def _worth(trial: Trial, thresholds: Thresholds) -> int:
    """1 for a right cell, -1 for a wrong one, and 0 for one that is left to the reviewer."""
    if trial.score >= thresholds.answer:
        return 1 if trial.right else -1
    if trial.score < thresholds.review:
        return -1 if trial.present else 1
    return 0
