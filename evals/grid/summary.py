"""Trials as heat maps and an effective length."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import takewhile
from typing import Any

from pincite.evals.report import NAMES
from pincite.evals.statistics import Estimate, wilson

Trial = Mapping[str, Any]


@dataclass(frozen=True)
class Effective:
    """None is no length at all. The bounds take every cell at the low and at the high end of its interval."""

    length: int | None
    at_least: int | None
    at_most: int | None


def accuracy(trials: Iterable[Trial], *by: str) -> dict[tuple[Any, ...], Estimate]:
    """A question that is asked several times within a cell counts once towards the interval."""
    cells = defaultdict[tuple[Any, ...], list[Trial]](list)
    for trial in trials:
        cells[tuple(trial[name] for name in by)].append(trial)
    counts = {cell: len({trial["question"] for trial in some}) for cell, some in cells.items()}
    return {c: wilson(sum(t["right"] for t in some) * counts[c] / len(some), counts[c]) for c, some in cells.items()}


def table(trials: Iterable[Trial], *by: str) -> list[dict[str, Any]]:
    return [dict(zip(by, cell, strict=True)) | asdict(each) for cell, each in accuracy(trials, *by).items()]


def effective_length(trials: Sequence[Trial], threshold: float) -> Effective:
    """The largest length at which it and all shorter reach the threshold, at every position and distraction."""
    cells = accuracy(trials, "length", "position", "distractors")
    lengths = sorted({t["length"] for t in trials})

    def reach(edge: str) -> int | None:
        short = {cell[0] for cell, estimate in cells.items() if getattr(estimate, edge) < threshold}
        return max(takewhile(lambda length: length not in short, lengths), default=None)

    return Effective(reach("value"), reach("low"), reach("high"))


def in_words(method: str, found: Effective, lengths: Sequence[int]) -> str:
    def said(length: int | None) -> str:
        if length is None:
            return "none"
        return f"{length:,} tokens or more" if length == lengths[-1] else f"{length:,} tokens"

    under = {"none": "Without scaling", "server": "On this server"}.get(method, f"Under {NAMES.get(method, method)}")
    sentence = f"{under} the effective length is {said(found.length)}"
    if found.at_least != found.at_most:
        bounds = f"{said(found.at_least)} and {said(found.at_most)}"
        return f"{sentence}, but there are too few questions to tell between {bounds}."
    if found.length is None:
        return f"{sentence}: it falls short even at {lengths[0]:,} tokens."
    return f"{sentence}."
