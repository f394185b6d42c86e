"""Two languages side by side. Each is read through to its end, so that neither cuts the other's sentences."""

from pincite.pipeline.formats.languages import language_of
from pincite.pipeline.formats.pdf.lines import Run

_FEWEST_WORDS = 20


def side_by_side(pages: list[list[Run]]) -> tuple[list[list[Run]], list[list[Run]]]:
    """Each page's runs in the first language, with any that span both columns, and its runs in the second."""
    first: list[list[Run]] = []
    second: list[list[Run]] = []
    gutter, languages = None, None
    for runs in pages:
        if found := _gutter(runs):
            sides = [_language([run for run in runs if holds(run, found)]) for holds in (_is_left, _is_right)]
            if all(sides) and sides[0] != sides[1]:
                gutter, languages = found, languages or sides
            elif all(sides):
                gutter = None
        # A page with too little to tell by, such as the last, goes with the one before if it keeps the gutter.
        if gutter is None or not _keeps(runs, gutter):
            gutter = None
        own = _is_right if languages else _is_left
        other = [run for run in runs if gutter is not None and own(run, gutter)]
        first.append([run for run in runs if gutter is None or not own(run, gutter)])
        second.append(other)
    return first, second


def _is_left(run: Run, gutter: float) -> bool:
    return run.right <= gutter


def _is_right(run: Run, gutter: float) -> bool:
    return run.left >= gutter


def _language(runs: list[Run]) -> str | None:
    words = [word.text for run in runs for word in run.words]
    return language_of(words) if len(words) >= _FEWEST_WORDS else None


def _keeps(runs: list[Run], gutter: float) -> bool:
    crossing = sum(len(run.words) for run in runs if run.left < gutter < run.right)
    return crossing <= 0.3 * sum(len(run.words) for run in runs)


def _gutter(runs: list[Run]) -> float | None:
    """The line near the middle that fewest runs cross, if few do."""
    if len(runs) < 6:
        return None
    left, right = min(run.left for run in runs), max(run.right for run in runs)
    starts = {round(run.left) - 1.0 for run in runs if 0.38 < (run.left - left) / max(right - left, 1) < 0.65}
    best = min(sorted(starts)[:40], key=lambda x: sum(run.left < x < run.right for run in runs), default=None)
    return best if best is not None and _keeps(runs, best) else None
