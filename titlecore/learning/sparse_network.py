"""A network whose inputs are categories, such as words. The sum of their vectors is its hidden layer."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from titlecore.arrays import Arrays
from titlecore.kernels.intrinsics import LANES, add_rows, add_scaled
from titlecore.kernels.jit import Array, compiled, hot, inlined, prefetch
from titlecore.text.keys import AHEAD, build_index, extend, find_all, string_keys

_LEAK = np.float32(0.125)  # The slope of a unit below zero.
# A key has one slot, which holds its vector's row and some more bits of the key. Row 0 is all zeros.
_SLOT_BITS, _ROW_BITS = 20, 18
_BLOCK = 128
_ROW = (1 << _ROW_BITS) - 1


def feature_keys(features: Mapping[str, Array]) -> Array:
    """A row for each feature, and a column for each example. A key stands for a name and a value."""
    keys = np.empty((len(features), len(next(iter(features.values())))), np.uint64)
    for own, salt, values in zip(keys, _salts(tuple(features)), features.values(), strict=True):
        _salt(values.astype(np.uint64, copy=False), salt, own)
    return keys


class _Weights(NamedTuple):
    vectors: Array
    outputs: Array


class SparseNetwork:
    """`vectors` has a row of zeros, then one for each of `keys`. `outputs` has weights and then a bias."""

    def __init__(self, arrays: Arrays) -> None:
        self.arrays, self._slots = arrays, _slots(arrays["keys"])

    def log_odds(self, features: Mapping[str, Array]) -> Array:
        """A row for each output, and a column for each example."""
        rows = np.empty((len(features), len(next(iter(features.values())))), np.int32)
        for own, salt, values in zip(rows, _salts(tuple(features)), features.values(), strict=True):
            _look_up(values.astype(np.uint64, copy=False), salt, self._slots, own)
        found = np.empty((len(self.arrays["outputs"]), rows.shape[1]), np.float32)
        _forward(rows, _Weights(self.arrays["vectors"], self.arrays["outputs"]), found)
        return found


class Settings(NamedTuple):
    epochs: int
    rate: float
    dropout: float  # The chance that a feature is hidden from an example.
    fewest: int  # A key that is seen less often gets no vector.


def fit(keys: Array, labels: Array, settings: Settings) -> SparseNetwork:
    """By AdaGrad on the log loss. `labels` has a row for each output. A key of 0 is a missing feature."""
    known, counts = np.unique(keys[keys != 0], return_counts=True)
    known = known[np.argsort(-counts, kind="stable")][: min(int((counts >= settings.fewest).sum()), _ROW)]
    known = known[np.sort(np.unique(known >> np.uint64(64 - _SLOT_BITS), return_index=True)[1])]
    rows = find_all(build_index(known), known, keys.T.ravel()).reshape(-1, len(keys)) + np.int32(1)
    random = np.random.default_rng(0)
    vectors = random.normal(0, 0.01, (len(known) + 1, LANES)).astype(np.float32)
    vectors[0] = 0
    weights = _Weights(vectors, random.normal(0, 0.3, (len(labels), LANES + 1)).astype(np.float32))
    squares = _Weights(np.full((len(vectors), 1), 0.1, np.float32), np.ones_like(weights.outputs))
    targets = np.ascontiguousarray(labels.T, np.float32)
    for _ in range(settings.epochs):
        order = random.permutation(len(rows))
        shown = rows[order] * (random.random(rows.shape, np.float32) >= settings.dropout)
        _descend(shown, targets[order], weights, squares, settings.rate)
    scale = np.abs(vectors).max() / 127
    weights.outputs[:, :LANES] *= scale * (1 - settings.dropout)
    stored = np.round(vectors / scale).astype(np.int8)
    return SparseNetwork({"keys": known, "vectors": stored, "outputs": weights.outputs})


def _slots(keys: Array) -> Array:
    slots = np.zeros(1 << _SLOT_BITS, np.uint32)
    tags = keys.astype(np.uint32) & ~np.uint32(_ROW)
    slots[keys >> np.uint64(64 - _SLOT_BITS)] = tags | np.arange(1, len(keys) + 1, dtype=np.uint32)
    return slots


@functools.cache
def _salts(names: tuple[str, ...]) -> Array:
    return string_keys(names)


@hot
def _salt(values: Array, salt: np.uint64, keys: Array) -> None:
    for i in range(len(keys)):
        keys[i] = extend(salt, values[i])


@hot
def _look_up(values: Array, salt: np.uint64, slots: Array, rows: Array) -> None:
    for i in range(len(rows)):
        prefetch(
            slots, np.int64(extend(salt, values[min(i + AHEAD, len(rows) - 1)]) >> np.uint64(64 - _SLOT_BITS))
        )
        key = extend(salt, values[i])
        slot = slots[key >> np.uint64(64 - _SLOT_BITS)]
        rows[i] = (slot & _ROW) * (np.uint32(slot ^ np.uint32(key)) <= _ROW)


@inlined
def _output(hidden: Array, weights: Array) -> np.float32:
    found = weights[LANES]
    for unit in range(LANES):
        found += weights[unit] * max(hidden[unit], _LEAK * hidden[unit])
    return found


@compiled
def _forward(rows: Array, weights: _Weights, log_odds: Array) -> None:
    """`hidden` has a row for each unit, so that the outputs of a block of examples are computed together."""
    features, (vectors, outputs) = len(rows), weights
    block, hidden = np.empty((_BLOCK, features), np.int32), np.empty((LANES, _BLOCK), np.float32)
    summed = np.empty(_BLOCK * LANES, np.float32)
    for start in range(0, rows.shape[1], _BLOCK):
        size = min(_BLOCK, rows.shape[1] - start)
        for feature in range(features):
            own = rows[feature, start:]
            for i in range(size):
                block[i, feature] = own[i]
        summed[:] = 0
        for i in range(size):
            add_rows(summed, i * LANES, vectors, block, i * features, features)
        for unit in range(LANES):
            for i in range(size):
                value = summed[i * LANES + unit]
                hidden[unit, i] = max(value, _LEAK * value)
        for output in range(len(outputs)):
            found = log_odds[output, start : start + size]
            found[:] = outputs[output, LANES]
            for unit in range(LANES):
                values, factor = hidden[unit], outputs[output, unit]
                for i in range(size):
                    found[i] += factor * values[i]


@compiled
def _descend(rows: Array, labels: Array, weights: _Weights, squares: _Weights, rate: float) -> None:
    """One step for each example in turn. `squares` sums the squared slopes, with one sum for a vector."""
    hidden, slope = np.empty(LANES, np.float32), np.empty(LANES, np.float32)
    for example in range(len(rows)):
        hidden[:], slope[:] = 0, 0
        add_rows(hidden, 0, weights.vectors, rows, example * rows.shape[1], rows.shape[1])
        for output in range(len(weights.outputs)):
            own, summed = weights.outputs[output], squares.outputs[output]
            error = 1 / (1 + np.exp(-_output(hidden, own))) - labels[example, output]
            for unit in range(LANES + 1):
                step = error
                if unit < LANES:
                    step *= 1 if hidden[unit] > 0 else _LEAK
                    slope[unit] += step * own[unit]
                    step *= hidden[unit]
                summed[unit] += step * step
                own[unit] -= rate * step / np.sqrt(summed[unit])
        square = np.mean(slope * slope)
        for row in rows[example]:
            if row:
                squares.vectors[row, 0] += square
                add_scaled(
                    weights.vectors, row, slope, 0, np.float32(-rate / np.sqrt(squares.vectors[row, 0]))
                )
