"""A small neural network that turns a span's features into the log odds that it is a title.

Its weights are one float32 matrix. Row `i` is input `i`'s weight for each hidden unit; then come the units'
biases, and their output weights. Unit 0 is linear and the rest are rectified.
"""

from __future__ import annotations

import numpy as np

from titlecore.kernels.jit import Array, compiled, hot

_UNITS = 32
_BATCH = 64
_RATE = 0.004
_DECAY = 0.05
_EPOCHS = 8
_FEWEST_STEPS, _MOST_STEPS = 600, 12_000


@hot
def _forward(weights: Array, inputs: Array, example: int, hidden: Array) -> float:
    count, units = inputs.shape[1], weights.shape[1]
    for unit in range(units):
        hidden[unit] = weights[count, unit]
    for i in range(count):
        value = inputs[example, i]
        if value != 0:
            for unit in range(units):
                hidden[unit] += value * weights[i, unit]
    total = hidden[0] * weights[count + 1, 0]
    for unit in range(1, units):
        hidden[unit] = max(hidden[unit], np.float32(0))
        total += hidden[unit] * weights[count + 1, unit]
    return total


@compiled
def log_odds(weights: Array, inputs: Array) -> Array:
    found, hidden = np.empty(len(inputs)), np.empty(weights.shape[1], np.float32)
    for example in range(len(inputs)):
        found[example] = _forward(weights, inputs, example, hidden)
    return found


def contributions(weights: Array, inputs: Array, usual: Array) -> tuple[float, Array]:
    """The log odds at the `usual` inputs, and each input's share of the difference from that. They add up."""
    first, biases, outputs = weights[:-2].astype(float), weights[-2], weights[-1]
    before, after = usual @ first + biases, inputs @ first + biases
    linear = np.arange(len(biases)) == 0
    low, high = (np.where(linear, each, each.clip(min=0)) for each in (before, after))
    slopes = np.divide(high - low, after - before, out=np.zeros_like(high), where=after != before)
    return float(low @ outputs), (inputs - usual) * (first @ (slopes * outputs))


def train(inputs: Array, labels: Array, importance: Array, usual_chance: float) -> Array:
    """By AdamW, with a rate that falls to nothing. Inputs should be of about unit size.

    It starts by giving `usual_chance` to all, and the fewer the examples, the less it departs from that.
    """
    random = np.random.default_rng(0)
    count = inputs.shape[1]
    weights = random.normal(0, 0.7 / np.sqrt(count), (count + 2, _UNITS)).astype(np.float32)
    weights[:count][~inputs.any(axis=0)] = 0  # What training never saw must not count later.
    weights[:, 0] = weights[-1] = 0
    weights[-2:, 0] = np.log(usual_chance / (1 - usual_chance)), 1
    if not len(inputs):
        return weights
    steps = min(max(_EPOCHS * len(inputs) // _BATCH, min(len(inputs), _FEWEST_STEPS)), _MOST_STEPS)
    rounds = -(-steps * _BATCH // len(inputs))
    order = np.concatenate([random.permutation(len(inputs)) for _ in range(rounds)])[: steps * _BATCH]
    scratch = *np.zeros((3, *weights.shape), np.float32), *np.zeros((2, _UNITS), np.float32)
    _train(weights, inputs, labels, (importance / importance.mean()).astype(np.float32), order, *scratch)
    return weights


@hot
def _train(
    weights: Array,
    inputs: Array,
    labels: Array,
    importance: Array,
    order: Array,
    gradient: Array,
    momentum: Array,
    squares: Array,
    hidden: Array,
    back: Array,
) -> None:
    count, units = inputs.shape[1], weights.shape[1]
    steps = len(order) // _BATCH
    for step in range(steps):
        for example in order[step * _BATCH : (step + 1) * _BATCH]:
            chance = 1 / (1 + np.exp(-_forward(weights, inputs, example, hidden)))
            error = np.float32(importance[example] * (labels[example] - chance))
            for unit in range(units):
                back[unit] = error * weights[count + 1, unit] if unit == 0 or hidden[unit] > 0 else 0
                gradient[count, unit] += back[unit]
                gradient[count + 1, unit] += error * hidden[unit]
            for i in range(count):
                value = inputs[example, i]
                if value != 0:
                    for unit in range(units):
                        gradient[i, unit] += value * back[unit]
        rate = np.float32(_RATE * (1 - step / steps) * np.sqrt(1 - 0.99 ** (step + 1)))
        for i in range(count + 2):
            for unit in range(units):
                slope = gradient[i, unit] + np.float32(1e-12)  # Keeps idle sums from turning denormal.
                gradient[i, unit] = 0
                momentum[i, unit] += np.float32(0.1) * (slope - momentum[i, unit])
                squares[i, unit] += np.float32(0.01) * (slope * slope - squares[i, unit])
                change = momentum[i, unit] / (np.sqrt(squares[i, unit]) + np.float32(1e-4))
                weights[i, unit] += rate * (change - np.float32(_DECAY) * weights[i, unit])
