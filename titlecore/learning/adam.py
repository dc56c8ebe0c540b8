"""Fits the weights of a `Network` to the log loss, by Adam with a rate that falls to nothing."""

from typing import NamedTuple

import numpy as np

from titlecore.kernels.jit import Array
from titlecore.learning.logistic import probability
from titlecore.learning.network import BIASES, LINEAR, OUTPUTS


class Examples(NamedTuple):
    """Parallel float arrays. `inputs` has a row for each example, with values of about unit size."""

    inputs: Array
    labels: Array
    importance: Array  # The example's weight in the loss. The mean should be 1.
    offsets: Array  # Log odds that are added to the network's own.


class Settings(NamedTuple):
    units: int
    batch: int
    steps: int
    rate: float
    bias: float  # The log odds that the network starts from.
    penalties: tuple[float, float] = (0, 0)  # L2, on the linear and the hidden units, against the mean loss.
    decay: float = 0  # Weight decay apart from the loss, as in AdamW.


def fit(
    examples: Examples, settings: Settings, random: np.random.Generator, start: Array | None = None
) -> Array:
    """The linear unit's output weight stays 1, and an input that is always 0 gets no weight to speak of.

    `start` has weights to carry on from, in place of random ones.
    """
    (size, width), hidden = examples.inputs.shape, settings.units - 1
    weights, mean, mean_square, penalty = np.zeros((4, width + 2, settings.units), np.float32)
    weights[:width, LINEAR + 1 :] = random.normal(0, 0.5 / np.sqrt(width), (width, hidden))
    weights[:width][~examples.inputs.any(axis=0)] = 0
    weights[BIASES, LINEAR], weights[OUTPUTS] = settings.bias, np.append(1, random.normal(0, 0.1, hidden))
    if start is not None:
        weights[:] = start
    penalty[:, LINEAR], penalty[:, LINEAR + 1 :] = settings.penalties
    penalty[BIASES] = 0
    examples = Examples(*map(np.ascontiguousarray, examples))  # So that each row is read in one piece.
    order = random.permutation(size)
    for step in range(settings.steps if size else 0):
        chosen = order.take(np.arange(step * settings.batch, (step + 1) * settings.batch) % size)
        batch = Examples(*(each.take(chosen, axis=0).astype(np.float32, copy=False) for each in examples))
        slope = gradient(weights, batch) + penalty * weights
        mean += 0.1 * (slope - mean)
        mean_square += 0.01 * (slope * slope - mean_square)
        rate = settings.rate * (1 - step / settings.steps)
        weights -= rate * mean / (np.sqrt(mean_square) + 1e-7) + rate * settings.decay * weights
        weights[OUTPUTS, LINEAR] = 1
        if step % 64 == 0:  # Numbers that decay until they are subnormal would slow every product.
            weights[np.abs(weights) < 1e-6] = 1e-6
            mean[np.abs(mean) < 1e-30] = mean_square[mean_square < 1e-30] = 0
    return weights


def gradient(weights: Array, examples: Examples) -> Array:
    """The slope of the examples' mean log loss along each weight."""
    inputs, outputs = examples.inputs, weights[OUTPUTS]
    hidden = inputs @ weights[:BIASES] + weights[BIASES]
    active = (hidden > 0).astype(weights.dtype)
    active[:, LINEAR] = 1
    hidden *= active
    errors = probability(hidden @ outputs + examples.offsets) - examples.labels
    errors *= examples.importance / len(inputs)
    slope = np.empty_like(weights)
    slope[:BIASES] = ((inputs * errors[:, None]).T @ active) * outputs
    slope[BIASES], slope[OUTPUTS] = (errors @ active) * outputs, errors @ hidden
    return slope
