"""Confidence intervals, by resampling documents."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

_RESAMPLES = 1000
_MOST_UNITS = 10_000


def interval(per_document: NDArray[Any], statistic: Callable[[NDArray[Any]], float]) -> tuple[float, float]:
    """The seeded 95% percentile interval of `statistic`, a function of an (n, k) array's column sums."""
    units = np.asarray(per_document, np.float64)
    random = np.random.default_rng(0)
    if len(units) > _MOST_UNITS:
        # Sums of random groups vary as sums of documents do, and bound the time.
        groups = random.permutation(len(units)) % _MOST_UNITS
        units = np.stack([np.bincount(groups, column) for column in units.T], axis=1)
    if not len(units):
        return 0.0, 0.0
    values = [
        statistic(units[random.integers(len(units), size=len(units))].sum(axis=0)) for _ in range(_RESAMPLES)
    ]
    low, high = np.percentile(values, [2.5, 97.5])
    return float(low), float(high)
