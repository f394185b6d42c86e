"""The geometry and colours of the reports' charts. The templates draw them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

_LEFT, _RIGHT, _TOP, _BOTTOM = 56, 520, 14, 270
# After Okabe and Ito: told apart with every common kind of colour blindness.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#7a7a7a", "#e69f00", "#56b4e9", "#000000")


@dataclass(frozen=True)
class Point:
    series: str
    x: float
    y: float
    low: float | None = None
    high: float | None = None


def shade(share: float, hue: int = 208) -> str:
    """A heat map cell's style."""
    return f"background:hsl({hue} 62% {97 - 64 * share:.0f}%);color:{'#fff' if share > 0.72 else '#16202b'}"


def chart(points: Sequence[Point], top: float | None = None, linear: bool = False) -> dict[str, Any]:
    """Places on a linear y axis from 0, and an x axis that is logarithmic unless it is `linear`."""
    widest = max((point.x for point in points), default=0) or 1

    def scaled(value: float) -> float:
        return 4 * value / widest if linear else math.log10(max(value, 1e-4))

    xs = [scaled(point.x) for point in points] or [0]
    first, last = min(xs) - 0.12, max(xs) + 0.12
    highest = max((point.y for point in points), default=0) or 1
    step = top / 5 if top else next(s for s in _round_numbers(-4, 7) if 5 * s >= highest)

    def across(value: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * (scaled(value) - first) / (last - first), 1)

    def up(value: float | None) -> float | None:
        return None if value is None else round(_BOTTOM - (_BOTTOM - _TOP) * value / (5 * step), 1)

    stride = next(each for each in _round_numbers(0, 12) if 6 * each >= widest) if linear else 0
    marks = [stride * number for number in range(7)] if linear else _round_numbers(-4, 8)
    ticks = [tick for tick in marks if first <= scaled(tick) <= last]
    if len(ticks) < 2:  # One mark gives no scale.
        ticks = sorted({float(f"{point.x:.2g}") for point in points if scaled(point.x) in (min(xs), max(xs))})
    return {
        "box": (_LEFT, _RIGHT, _TOP, _BOTTOM),
        "x_ticks": [(across(tick), tick) for tick in ticks],
        "y_ticks": [(up(step * number), step * number) for number in range(6)],
        "series": [
            {
                "name": name,
                "colour": _COLOURS[number % len(_COLOURS)],
                "points": [(across(p.x), up(p.y), up(p.low), up(p.high)) for p in points if p.series == name],
            }
            for number, name in enumerate(dict.fromkeys(point.series for point in points))
        ],
    }


def _round_numbers(least_power: int, most_power: int) -> list[float]:
    return [digit * 10.0**power for power in range(least_power, most_power) for digit in (1, 2, 5)]
