"""Set each item's thresholds from scores on documents that its scorer had not seen."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression

from pincite.pipeline.core.progress import Progress
from pincite.pipeline.playbooks.fitting import GroundTruth, LabelledDocument, learn
from pincite.pipeline.playbooks.items import Item
from pincite.pipeline.playbooks.scorers import Scorers, Thresholds
from pincite.pipeline.playbooks.scoring import Scores

FOLDS = 5
MAX_MISSED = 0.09  # The share of present clauses that may be called "not found".
_MAX_LEFT_TO_THE_CHECKER = 0.125  # For yes/no items, where the checker then finds a quarter of those.
_LOOKED_AT = 0.15  # Of the documents without the clause.
_NARROWEST = 0.02
_ODDS = -0.4  # Log-odds of being right at the threshold: 0.4, where F1 peaks when it is near 0.8.
_DEFAULTS_WORTH = 30  # Trials. With few of them the thresholds stay near their defaults.


@dataclass(frozen=True)
class Trial:
    """One item on one unseen document. It is `right` if answering would have been."""

    score: float
    present: bool
    right: bool


def cross_validate(
    items: Sequence[Item], reviewed: Sequence[LabelledDocument], progress: Progress, base: Scorers | None = None
) -> dict[str, list[Trial]]:
    """By item key. Folds are by document, and one that `base` has learnt from is no trial of its scorers."""
    trials: dict[str, list[Trial]] = {item.key: [] for item in items}
    folds = min(FOLDS, len(reviewed))
    for fold in range(folds):
        progress.advance("Cross-validating", fold, folds)
        scorers = learn(items, [each for index, each in enumerate(reviewed) if index % folds != fold], base)
        for each in reviewed[fold::folds]:
            for item in items:
                if not was_learnt(item, base, each) and (trial := trial_of(item, scorers, each)):
                    trials[item.key].append(trial)
    progress.advance("Cross-validating", folds, folds)
    return trials


def was_learnt(item: Item, scorers: Scorers | None, reviewed: LabelledDocument) -> bool:
    return scorers is not None and item.key in scorers.by_item and scorers.knows(reviewed.scorable.document)


def trial_of(item: Item, scorers: Scorers, reviewed: LabelledDocument) -> Trial | None:
    truth = reviewed.truths.get(item.key)
    scorer = scorers.by_item.get(item.key)
    if not (truth and scorer and reviewed.scorable.document.passages):
        return None
    scores = reviewed.scorable.score(item, scorer, scorers.vocabulary)
    return Trial(scores.best, bool(truth.label), _is_right(item, scores, truth))


def calibrate(
    items: Sequence[Item], trials: Mapping[str, Sequence[Trial]], base: Scorers | None = None
) -> dict[str, Thresholds]:
    """An item that builds on `base` has the mean of its thresholds and the new ones, weighted by documents."""
    claims = {item.key for item in items if item.type == "yes/no"}
    checked = set_thresholds({key: each for key, each in trials.items() if key in claims}, _MAX_LEFT_TO_THE_CHECKER)
    limits = checked | set_thresholds({key: each for key, each in trials.items() if key not in claims}, MAX_MISSED)
    if base:
        for key in limits.keys() & base.by_item.keys():
            both = [astuple(base.by_item[key].thresholds), astuple(limits[key])]
            limits[key] = Thresholds(*np.average(both, 0, [base.documents, len(trials[key])]).round(3).tolist())
    return limits


def set_thresholds(trials: Mapping[str, Sequence[Trial]], most_missed: float) -> dict[str, Thresholds]:
    """Answer where that raises F1, and say "not found" only so low that few clauses are missed."""
    default = Thresholds()
    everything = [(key, trial) for key, each in trials.items() for trial in each]
    present = [(key, trial.score) for key, trial in everything if trial.present]
    rarer = min(len(present), len(everything) - len(present))
    trust = rarer / (rarer + _DEFAULTS_WORTH)
    answers = dict.fromkeys(trials, default.answer)
    answers |= {key: trust * even + (1 - trust) * default.answer for key, even in _break_even(trials)}
    # One floor for all: by an item's own record, a rare clause would seldom be worth a look.
    allowed = int(most_missed * (len(present) + 1))
    missable = sorted(score for key, score in present if score < answers[key] - _NARROWEST)
    floor = missable[allowed] if allowed < len(missable) else max(answers.values(), default=0)
    sure = len(present) / (len(present) + _DEFAULTS_WORTH)
    floor = min(floor, sure * floor + (1 - sure) * default.review) if present else default.review
    return {
        key: Thresholds(round(at, 3), round(min(floor, at - _NARROWEST, _own_floor(trials[key])), 3))
        for key, at in answers.items()
    }


def _own_floor(trials: Sequence[Trial]) -> float:
    """A rare clause scores low even where it is present. Its floor is lowered, as far as is worth a reviewer's time."""
    absent, present = ([trial.score for trial in trials if trial.present == there] for there in (False, True))
    if len(absent) < _DEFAULTS_WORTH or not present:
        return math.inf
    return float(max(np.quantile(absent, 1 - _LOOKED_AT), np.quantile(present, MAX_MISSED)))


def _break_even(trials: Mapping[str, Sequence[Trial]]) -> Iterator[tuple[str, float]]:
    """For each item the score with those odds. Items share a slope, and their offsets are shrunk."""
    keys, unit = list(trials), np.eye(len(trials))
    rows = [[10 * trial.score, *unit[index]] for index, key in enumerate(keys) for trial in trials[key]]
    right = [trial.right for key in keys for trial in trials[key]]
    if len(set(right)) < 2:
        return
    model = LogisticRegression(C=0.05, max_iter=500).fit(rows, right)
    slope, *offsets = model.coef_[0]
    if slope > 0.05:
        for key, offset in zip(keys, offsets, strict=True):
            yield key, float(np.clip((_ODDS - model.intercept_[0] - offset) / (10 * slope), -0.8, 0.8))


def _is_right(item: Item, scores: Scores, truth: GroundTruth) -> bool:
    """The right one of several answers; or else half of a marked span cited, or a cited passage within one."""
    if len(item.labels) > 1:
        return scores.label == truth.label
    cited = [span for each in scores.cited() for span in each.spans]
    return any(
        2 * (min(span.end, end) - max(span.start, start)) >= min(end - start, span.length)
        for span in cited
        for start, end in truth.spans
    )
