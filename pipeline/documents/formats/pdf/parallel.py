"""Two languages side by side. Each is read through to its end, so that neither cuts the other's sentences."""

from itertools import groupby

from pincite.pipeline.documents.formats.languages import language_of
from pincite.pipeline.documents.formats.pdf.lines import Run

_MIN_WORDS = 20


def side_by_side(pages: list[list[Run]]) -> tuple[list[list[list[Run]]], list[list[Run]]]:
    """For each page its blocks in the first language, with any that span both columns; and its runs in the second."""
    first: list[list[list[Run]]] = []
    second: list[list[Run]] = []
    gutter = None
    for runs in pages:
        if (found := _gutter(runs)) is not None and _differ(runs, found, _MIN_WORDS):
            gutter = found
        elif gutter is not None and not (_keeps(runs, gutter) and (_differ(runs, gutter, 1) or _is_a_tail(runs))):
            gutter = None
        first.append([runs] if gutter is None else _blocks(runs, gutter))
        second.append([] if gutter is None else [run for run in runs if run.left >= gutter])
    return first, second


def _differ(runs: list[Run], gutter: float, fewest: int) -> bool:
    left = [word.text for run in runs if run.right <= gutter for word in run.words]
    right = [word.text for run in runs if run.left >= gutter for word in run.words]
    if min(len(left), len(right)) < fewest:
        return False
    languages = {language_of(left), language_of(right)}
    return len(languages) == 2 and None not in languages


def _is_a_tail(runs: list[Run]) -> bool:
    """The end of a sentence from the page before, with too few words to tell its language by."""
    return 0 < len(runs) <= 6 and any(run.text[0].islower() for run in runs[:2])


def _blocks(runs: list[Run], gutter: float) -> list[list[Run]]:
    """Lines that span the page stand apart, or the column's lines would all seem to stop short."""
    downward = sorted((run for run in runs if run.left < gutter), key=lambda run: run.middle)
    return [list(block) for _, block in groupby(downward, lambda run: run.right > gutter)]


def _keeps(runs: list[Run], gutter: float) -> bool:
    crossing = sum(len(run.words) for run in runs if run.left < gutter < run.right)
    return crossing <= 0.3 * sum(len(run.words) for run in runs)


def _gutter(runs: list[Run]) -> float | None:
    """The line near the middle that fewest runs cross, if few do."""
    if len(runs) < 6:
        return None
    left = min(run.left for run in runs)
    right = max(run.right for run in runs)
    starts = {round(run.left) - 1.0 for run in runs if 0.38 < (run.left - left) / max(right - left, 1) < 0.65}
    best = min(sorted(starts)[:40], key=lambda x: sum(run.left < x < run.right for run in runs), default=None)
    return best if best is not None and _keeps(runs, best) else None
