"""A logistic model with one hidden layer beside it, which the learned method fits three times."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from titlecore import feature_names
from titlecore.arrays import Arrays
from titlecore.kernels.jit import Array, hot

_HIDDEN = 16
_BLOCK = 256  # Rows scored at once, so that they stay in the cache.
_BATCH = 512
_EPOCHS = 8
_STEPS = (300, 2500)
_MOST_NEGATIVES = 150_000
_RATE = 0.01
_FEW = 20_000  # With fewer examples than about this, the penalty grows.
_PRIOR = (8.0, 15.0)  # The L2 penalty on the linear and the hidden weights, against the summed loss.


def probability(logits: Array) -> Array:
    return 1 / (1 + np.exp(-logits.clip(-30, 30)))


class Network:
    """Features come as a float32 matrix with a row for each of `names`, and a column for each word.

    `weights[0]` is the linear part, and `outputs[0]` is 1. Both act on features less their `means`.
    """

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self.names = feature_names.unpack(arrays["inputs"])

    def inputs(self, features: Mapping[str, Array]) -> dict[str, Array]:
        """The features that this network has weights for, in the order of those weights."""
        return feature_names.select(features, self.names)

    def logits(self, features: Array) -> Array:
        means, weights, biases, outputs = (self.arrays[n] for n in ("means", "weights", "biases", "outputs"))
        logits = np.zeros(features.shape[1], np.float32)
        block = np.zeros((len(means) + 4, _BLOCK), np.float32)
        _forward(
            features, means, np.pad(weights, ((0, 0), (0, -len(means) % 4))), biases, outputs, block, logits
        )
        return logits

    def plus_feature(self, name: str) -> Network:
        """The network that adds a feature to this one's logits."""
        feature = self.names.index(name)
        weights, biases = self.arrays["weights"].copy(), self.arrays["biases"].copy()
        weights[0, feature] += 1
        biases[0] += self.arrays["means"][feature]
        return Network({**self.arrays, "weights": weights, "biases": biases})

    def shares(self, features: Array) -> tuple[float, Array]:
        """The logit of an average word, and what each feature adds to it (integrated gradients, exactly)."""
        means, weights, biases, outputs = (
            self.arrays[name].astype(np.float64) for name in ("means", "weights", "biases", "outputs")
        )
        centred = features - means[:, None]
        moved = weights @ centred
        risen = np.maximum(moved + biases[:, None], 0) - np.maximum(biases[:, None], 0)
        active = np.divide(risen, moved, out=np.zeros_like(moved), where=moved != 0)
        active[0] = 1
        base = biases[0] + outputs[1:] @ np.maximum(biases[1:], 0)
        return float(base), centred * (weights.T @ (active * outputs[:, None]))


class Examples(NamedTuple):
    """Words to learn from: their named features, whether each is in the title, and the logits to correct."""

    names: feature_names.Names
    features: Array
    labels: Array
    offsets: Array


def fit_network(examples: Sequence[Examples]) -> Network:
    """Minimises the log loss, by Adam. Long lists of negative examples are thinned, which is allowed for."""
    random = np.random.default_rng(0)
    share = min(1, _MOST_NEGATIVES / max(sum(int((~each.labels).sum()) for each in examples), 1))
    kept = [
        (each, np.flatnonzero(each.labels | (random.random(len(each.labels)) < share))) for each in examples
    ]
    labels = np.concatenate([each.labels[at] for each, at in kept]).astype(np.float32)
    offsets = (np.concatenate([each.offsets[at] for each, at in kept]) - np.log(share)).astype(np.float32)
    size, width = len(labels), len(examples[0].features)
    rows = np.concatenate([each.features.T[at] for each, at in kept], out=np.empty((size, width), np.float32))
    some = rows[:: size // 20_000 + 1].astype(np.float64)
    means, spreads = (some.mean(axis=0), some.std(axis=0)) if size else np.zeros((2, width))
    scales = np.where(spreads > 1e-4, 1 / np.maximum(spreads, 0.1), 0)
    rows -= means.astype(np.float32)
    rows *= scales.astype(np.float32)
    parameters = _descend(rows, labels, offsets, random)
    weights = np.ascontiguousarray(parameters[:width].T * scales, np.float32)
    arrays = {
        "inputs": feature_names.pack(examples[0].names),
        "means": means.astype(np.float32),
        "weights": weights,
    }
    return Network({**arrays, "biases": parameters[width], "outputs": parameters[width + 1]})


def _descend(rows: Array, labels: Array, offsets: Array, random: np.random.Generator) -> Array:
    """A column for each unit: its weights, its bias and its output weight."""
    size, width = rows.shape
    parameters, gradient, first, second, penalty = np.zeros((5, width + 2, _HIDDEN), np.float32)
    weights, biases, outputs = parameters[:width], parameters[width], parameters[width + 1]
    weights[:, 1:] = random.normal(0, 0.5 / np.sqrt(width), (width, _HIDDEN - 1))
    outputs[:] = np.append(1, random.normal(0, 0.1, _HIDDEN - 1))
    biases[0] = np.log((labels.sum() + 0.01) / (probability(offsets).sum() + 1))
    penalty[:] = _PRIOR[1] / max(size, 1)
    penalty[:, 0], penalty[width] = _PRIOR[0] / max(size, 1), 0
    penalty *= 1 + _FEW / (size + 500)
    steps = int(np.clip(_EPOCHS * size // _BATCH, *_STEPS)) if size else 0
    order = random.permutation(size)
    for step in range(steps):
        chosen = order.take(np.arange(step * _BATCH, (step + 1) * _BATCH) % size)
        batch = rows.take(chosen, axis=0)
        hidden = batch @ weights
        hidden += biases
        active = (hidden > 0).astype(np.float32)
        active[:, 0] = 1
        hidden *= active
        errors = (probability(hidden @ outputs + offsets[chosen]) - labels[chosen]) / _BATCH
        gradient[:width] = ((batch * errors[:, None]).T @ active) * outputs
        gradient[width], gradient[width + 1] = (errors @ active) * outputs, errors @ hidden
        gradient += penalty * parameters
        gradient[width + 1, 0] = 0
        first += 0.1 * (gradient - first)
        second += 0.01 * (gradient * gradient - second)
        parameters -= _RATE * (1 - step / steps) * first / (np.sqrt(second) + 1e-7)
        if step % 64 == 0:  # Weights that decay to subnormal numbers would slow every product.
            parameters[np.abs(parameters) < 1e-6] = 1e-6
    return parameters


@hot
def _forward(
    features: Array, means: Array, weights: Array, biases: Array, outputs: Array, block: Array, logits: Array
) -> None:
    """Not BLAS, whose rounding varies with a word's place in the batch. `weights` is padded to fours."""
    sums = block[len(block) - 1]
    for start in range(0, len(logits), _BLOCK):
        size = min(_BLOCK, len(logits) - start)
        result = logits[start:]
        for feature in range(len(means)):
            source, target, mean = features[feature, start:], block[feature], means[feature]
            for i in range(size):
                target[i] = source[i] - mean
        for unit in range(len(biases)):
            for i in range(_BLOCK):
                sums[i] = biases[unit]
            for f in range(0, weights.shape[1], 4):
                a, b, c, d = block[f], block[f + 1], block[f + 2], block[f + 3]
                p, q, r, s = (
                    weights[unit, f],
                    weights[unit, f + 1],
                    weights[unit, f + 2],
                    weights[unit, f + 3],
                )
                for i in range(_BLOCK):
                    sums[i] += (p * a[i] + q * b[i]) + (r * c[i] + s * d[i])
            floor, output = np.float32(0 if unit else -np.inf), outputs[unit]
            for i in range(size):
                result[i] += output * max(sums[i], floor)
