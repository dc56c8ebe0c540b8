"""The logistic function, by which every model turns log odds into a probability."""

import numpy as np

from titlecore.kernels.jit import Array


def probability(log_odds: Array) -> Array:
    return 1 / (1 + np.exp(-np.clip(log_odds, -30, 30)))
