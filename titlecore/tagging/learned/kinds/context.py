"""Three softmax models with hashed features: of the text beside a title, the text round it, and its name.

The features are runs of characters. Their hashes are part of the model's format.
"""

from typing import NamedTuple

import numpy as np

from titlecore.kernels.intrinsics import LANES, add_rows, add_scaled, row_writer
from titlecore.kernels.jit import Array, compiled, hot
from titlecore.tagging.learned.kinds.cues import Cues
from titlecore.tagging.marks import STOP, any_mark
from titlecore.tagging.passages import FoldedText
from titlecore.text.characters import HAN, LETTER
from titlecore.text.keys import extend
from titlecore.works.kinds import KINDS

GROUPS = ("the words beside it", "the words round it", "its name")
NEAR, WIDE, NAME = range(len(GROUPS))
_ROW_BITS = 18
ROWS = 1 << _ROW_BITS
SCALE = 64  # Of stored weights.
_COUNT = len(KINDS)
_BESIDE, _CLOSE, _FAR, _OWN, _RUN = 4, 10, 64, 12, 3  # Characters.

# The first column of each template, which is also hashed with its values.
(
    _RUNS,
    _CLOSE_CHARACTERS,
    _CLOSE_PAIRS,
    _FAR_PAIRS,
    _OWN_RUNS,
    _FIRST_RUNS,
    _LAST_RUNS,
    _LENGTH,
    _SCRIPTS,
    COLUMNS,
) = np.cumsum([0, 2 * _BESIDE, 2 * _CLOSE, 2 * _CLOSE, 2 * _FAR, _RUN * _OWN, _RUN, _RUN, 1, 1]).tolist()
_BOUNDS = (_RUNS, _FAR_PAIRS, _OWN_RUNS, COLUMNS)  # Of each group's columns.
_RATES = (0.1, 0.05, 0.12)
_USUAL_PAIRS, _FEWEST_PAIRS = 30, 6


def describe(text: FoldedText, starts: Array, cues: Cues) -> Array:
    """Each mention's rows of weights. Row 0 pads, and weighs nothing."""
    rows = np.zeros((len(starts), COLUMNS), np.int32)
    _describe_context(text, cues.befores, cues.afters, rows)
    _describe_name(text, starts, cues.name_ends, rows)
    return rows


def names_alone(rows: Array) -> Array:
    return rows * (np.arange(COLUMNS) >= _BOUNDS[NAME])


@row_writer
def _put(row: Array, column: int, template: int, value: int) -> None:
    row[column] = extend(extend(template + 1, value), 0) >> np.uint64(64 - _ROW_BITS)


@hot
def _describe_context(text: FoldedText, befores: Array, afters: Array, rows: Array) -> None:
    """Reads away from the mention. `side` is 0 before it and 1 after. Far pairs have no side."""
    codes, kinds = text.codes, text.kinds
    for span in range(len(rows)):
        row = rows[span]
        for side in range(2):
            i, run, last = afters[span] if side else befores[span] - 1, np.uint64(0), np.uint32(STOP)
            for n in range(_FAR):
                code, slot = any_mark(codes[i]), 2 * n + side
                pair = extend(extend(0, last), code) if side else extend(extend(0, code), last)
                if n < _BESIDE:
                    run = extend(run, code)
                    _put(row, _RUNS + slot, _RUNS + side, run)
                if code == STOP:
                    break
                if n < _CLOSE:
                    _put(row, _CLOSE_CHARACTERS + slot, _CLOSE_CHARACTERS + side, code)
                    _put(row, _CLOSE_PAIRS + slot, _CLOSE_PAIRS + side, pair)
                if max(kinds[code], kinds[last]) <= LETTER:
                    _put(row, _FAR_PAIRS + slot, _FAR_PAIRS, pair)
                i, last = i + 2 * side - 1, code


@hot
def _describe_name(text: FoldedText, starts: Array, ends: Array, rows: Array) -> None:
    codes, kinds = text.codes, text.kinds
    for span in range(len(rows)):
        row, start, end = rows[span], starts[span], ends[span]
        for n in range(min(end - start, _OWN)):
            run = np.uint64(0)
            for size in range(min(_RUN, end - start - n)):
                run = extend(run, codes[start + n + size])
                _put(row, _OWN_RUNS + _RUN * n + size, _OWN_RUNS, run)
        first, last, scripts = np.uint64(0), np.uint64(0), 0
        for n in range(min(end - start, _RUN)):
            first, last = extend(first, codes[start + n]), extend(last, codes[end - 1 - n])
            _put(row, _FIRST_RUNS + n, _FIRST_RUNS, first)
            _put(row, _LAST_RUNS + n, _LAST_RUNS, last)
        for i in range(start, end):
            scripts |= 1 << min(kinds[codes[i]] - HAN, 2)
        _put(row, _LENGTH, _LENGTH, min(end - start, 16))
        _put(row, _SCRIPTS, _SCRIPTS, scripts)


@compiled
def _scale(row: Array, group: int) -> float:
    """The few words round a title in a headline say about as much as the many in an article."""
    if group != WIDE:
        return 1.0
    pairs = 0
    for column in range(_FAR_PAIRS, _OWN_RUNS):
        pairs += row[column] != 0
    return (_USUAL_PAIRS / max(pairs, _FEWEST_PAIRS)) ** 0.75


def padded(weights: Array) -> Array:
    """Stored weights have a column for each kind, and the loops read `LANES`."""
    return np.pad(weights, ((0, 0), (0, LANES - weights.shape[1])))


@compiled
def score(rows: Array, weights: Array) -> Array:
    """Of `padded` int8 weights: the logits for each mention, group and kind."""
    logits, sums = np.empty((len(rows), len(GROUPS), _COUNT), np.float32), np.empty(LANES, np.float32)
    for span in range(len(rows)):
        for group in range(len(GROUPS)):
            sums[:] = 0
            add_rows(
                sums, 0, weights, rows, span * COLUMNS + _BOUNDS[group], _BOUNDS[group + 1] - _BOUNDS[group]
            )
            scale = _scale(rows[span], group) / SCALE
            for kind in range(_COUNT):
                logits[span, group, kind] = sums[kind] * scale
    return logits


class Examples(NamedTuple):
    """Those in `order` are trained on. An example's kind is any that its row of `allowed` has a 1 for."""

    rows: Array
    allowed: Array
    order: Array


def train(sets: list[Examples], start: Array | None) -> Array:
    """Stored weights, by AdaGrad. The sets take turns.

    Each set's own shares of the kinds are added to its logits. So the weights say nothing of how common a
    kind is, and a corpus without games does not undo what `start` knows of them.
    """
    weights, squares = np.zeros((ROWS, LANES), np.float32), np.ones(ROWS, np.float32)
    if start is not None:
        weights[:, :_COUNT] = start / SCALE
    shares = (allowed[order] / allowed[order].sum(axis=1, keepdims=True) for _, allowed, order in sets)
    priors = [np.log1p(each.sum(axis=0)) for each in shares]
    for orders in zip(*(np.array_split(each.order, 50) for each in sets), strict=True):
        for examples, order, prior in zip(sets, orders, priors, strict=True):
            _train(examples._replace(order=order), prior, weights, squares)
    return np.rint(weights[:, :_COUNT] * SCALE).clip(-127, 127).astype(np.int8)


@compiled
def _train(examples: Examples, prior: Array, weights: Array, squares: Array) -> None:
    rows, allowed, order = examples
    slope = np.zeros(LANES, np.float32)
    for span in order:
        for group in range(len(GROUPS)):
            first, last, scale = _BOUNDS[group], _BOUNDS[group + 1], _scale(rows[span], group)
            slope[:] = 0
            add_rows(slope, 0, weights, rows, span * COLUMNS + first, last - first)
            total, right, size = 0.0, 0.0, 0.0
            for kind in range(_COUNT):
                slope[kind] = np.exp(min(max(slope[kind] * scale + prior[kind], -40), 40))
                total, right = total + slope[kind], right + slope[kind] * allowed[span, kind]
            for kind in range(_COUNT):
                slope[kind] *= allowed[span, kind] / right - 1 / total
                size += slope[kind] ** 2
            for row in rows[span, first:last]:
                if row:
                    squares[row] += size
                    add_scaled(
                        weights, row, slope, 0, np.float32(scale * _RATES[group] / np.sqrt(squares[row]))
                    )
