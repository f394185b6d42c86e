"""95% intervals. Questions on one document are not independent, so documents are what is resampled."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_Z = 1.96
_RESAMPLES = 2_000
Parts = Sequence[tuple[float, float]]  # Each question's part of a figure's numerator and denominator.


@dataclass(frozen=True)
class Estimate:
    """`count` is how many questions it rests on."""

    value: float
    low: float
    high: float
    count: int


def wilson(right: float, total: int) -> Estimate:
    """Wilson's score interval (1927), which stays sound at shares of 0 and 1."""
    share, pad = right / total, _Z**2 / total
    middle = (share + pad / 2) / (1 + pad)
    half = math.sqrt(pad * share * (1 - share) + pad**2 / 4) / (1 + pad)
    return Estimate(share, max(min(middle - half, share), 0), min(max(middle + half, share), 1), total)


class Bootstrap:
    """Percentile intervals for ratios of sums. All figures share the resamples, so differences are paired."""

    def __init__(self, clusters: Sequence[Hashable], seed: int) -> None:
        numbers = {cluster: number for number, cluster in enumerate(dict.fromkeys(clusters))}
        self._of = np.array([numbers[cluster] for cluster in clusters])
        size = len(numbers)
        drawn = np.random.default_rng(seed).multinomial(size, np.full(size, 1 / size), _RESAMPLES)
        self._weights = np.vstack([np.ones(size), drawn])  # The sample itself comes first.

    def ratio(self, parts: Parts, is_share: bool = True) -> Estimate | None:
        if not (count := sum(denominator > 0 for _, denominator in parts)):
            return None
        estimate = _estimate(self._ratios(parts), count)
        if is_share and math.isclose(estimate.low, estimate.high):  # Resampling cannot show what was never seen.
            clusters = len({cluster for cluster, part in zip(self._of, parts, strict=True) if part[1]})
            wider = wilson(estimate.value * clusters, clusters)
            return Estimate(estimate.value, wider.low, wider.high, count)
        return estimate

    def difference(self, first: Parts, second: Parts) -> Estimate:
        """Of two shares. It is never narrower than the rule of three allows for disagreements not yet met."""
        found = _estimate(self._ratios(first) - self._ratios(second), len(first))
        least = min(3 / len(first), 1)
        low = min(found.low, found.value - least)
        high = max(found.high, found.value + least)
        return Estimate(found.value, max(low, -1), min(high, 1), found.count)

    def _ratios(self, parts: Parts) -> NDArray[np.float64]:
        top, bottom = (self._weights @ np.bincount(self._of, column) for column in np.array(parts, float).T)
        return np.asarray(np.divide(top, bottom, out=np.full(len(top), np.nan), where=bottom > 0))


def _estimate(ratios: NDArray[np.float64], count: int) -> Estimate:
    low, high = np.nanquantile(ratios, (0.025, 0.975))
    return Estimate(float(ratios[0]), float(low), float(high), count)
