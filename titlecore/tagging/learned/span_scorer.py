"""The span scorer: a logistic model of the words in and round a span, with hashed features.

It gives four scores: from the near context, the wide context and the span's own words, each alone, and all.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from titlecore.kernels.intrinsics import of_three_integers
from titlecore.kernels.jit import Array, compiled, hot, prefetch
from titlecore.tagging.learned.analysis import CUE_ENDS, CUE_STARTS, SHAPE, Analysis
from titlecore.tagging.learned.spans import Spans
from titlecore.tagging.learned.templates import Templates
from titlecore.tagging.marks import STOP
from titlecore.text.keys import extend

SCORES = {"near context": 0, "wide context": 1, "own words": 2, "all words": 3}  # The columns of `score`.
_SCORE_COUNT = len(SCORES)
_NEAR, _WIDE, _OWN, COLUMNS = 0, 32, 72, 120  # Where each group's features start in a span's row.
_GROUPS = (_NEAR, _WIDE, _OWN, COLUMNS)
_ROW_BITS = 19
ROWS = 1 << _ROW_BITS
SCALE = 50
_BAG, _CLOSE = 10, 4  # Words on each side, and how many of them are close.
_CUE_REACH = 24
_RATE = 0.07
_LF = 10
_NEAR_SIDE, _WIDE_SIDE = 13, 20  # The columns that each side of the span has in these groups.
_AFTER = 32  # After the span, a template of one side has this added to its number. Far words have no side.


def _near(start: int, end: int) -> list[int]:
    return [_NEAR + _NEAR_SIDE * side + column for side in (0, 1) for column in range(start, end)]


def _wide(start: int, end: int) -> list[int]:
    return [_WIDE + _WIDE_SIDE * side + column for side in (0, 1) for column in range(start, end)]


TEMPLATES = Templates("wording")  # Its name in model files.
# Of each side of the span.
_CHARACTERS = TEMPLATES.add("characters beside it", 0, _near(0, 3))
_WORDS = TEMPLATES.add("words beside it", 1, _near(3, 6))
_PARTS_OF_SPEECH = TEMPLATES.add("parts of speech beside it", 2, _near(6, 9))
_WORD_PAIR = TEMPLATES.add("pair of words beside it", 3, _near(9, 10))
_CLOSE_WORDS = TEMPLATES.add("bag of close words", 4, _wide(0, _CLOSE))
_FAR_WORDS = TEMPLATES.add("bag of far words", 5, _wide(_CLOSE, _BAG))
_NEAREST_CUES = TEMPLATES.add("nearest cues", 6, _near(10, 12))
_ADJACENT_CUE = TEMPLATES.add("adjacent cue", 7, _near(12, 13))
_CUES = TEMPLATES.add("bag of cues", 8, _wide(_BAG, 20))
# Of both sides at once.
_BOTH_CHARACTERS = TEMPLATES.add("characters on both sides", 64, [_NEAR + 26])
_BOTH_PARTS = TEMPLATES.add("parts of speech on both sides", 65, [_NEAR + 27])
_WORD_AND_PART = TEMPLATES.add("word before and part of speech after", 66, [_NEAR + 28])
_PART_AND_WORD = TEMPLATES.add("part of speech before and word after", 67, [_NEAR + 29])
_BOTH_CUES = TEMPLATES.add("cues on both sides", 68, [_NEAR + 30])
_BIAS = TEMPLATES.add("bias", 69, [_NEAR + 31])
# Of the span itself.
_OWN_WORDS = TEMPLATES.add("own words", 70, range(_OWN + 14, _OWN + 20))
_OWN_PARTS = TEMPLATES.add("own parts of speech", 71, range(_OWN + 20, _OWN + 26))
_OWN_CHARACTERS = TEMPLATES.add("own characters", 72, range(_OWN + 26, _OWN + 38))
_OWN_PAIRS = TEMPLATES.add("own pairs of characters", 73, range(_OWN + 38, _OWN + 48))
_LENGTH = TEMPLATES.add("length", 74, [_OWN])
_FIRST_CHARACTER = TEMPLATES.add("first character", 75, [_OWN + 1])
_LAST_CHARACTER = TEMPLATES.add("last character", 76, [_OWN + 2])
_LAST_PAIR = TEMPLATES.add("last pair of characters", 77, [_OWN + 3])
_FIRST_WORD = TEMPLATES.add("first word", 78, [_OWN + 4])
_LAST_WORD = TEMPLATES.add("last word", 79, [_OWN + 5])
_FIRST_PART = TEMPLATES.add("first part of speech", 80, [_OWN + 6])
_LAST_PART = TEMPLATES.add("last part of speech", 81, [_OWN + 7])
_PATTERN = TEMPLATES.add("pattern of parts of speech", 82, [_OWN + 8])
_SHAPES = TEMPLATES.add("pattern of shapes", 83, [_OWN + 9])
_LAST_CUE = TEMPLATES.add("cue at its end", 84, [_OWN + 10])
_FIRST_CUE = TEMPLATES.add("cue at its start", 85, [_OWN + 11])
_LENGTH_AND_WORDS = TEMPLATES.add("length and number of words", 86, [_OWN + 12])
_LENGTH_AND_RANK = TEMPLATES.add("length and frequency as a word", 87, [_OWN + 13])


def describe(analysis: Analysis, spans: Spans) -> Array:
    """Each span's rows of weights. Row 0 pads, and weighs nothing."""
    firsts = np.searchsorted(spans.lists, spans.lists)
    lasts = np.searchsorted(spans.lists, spans.lists, "right") - 1
    rows = np.zeros((len(spans.starts), COLUMNS), np.int32)
    text = analysis.passages.codes, analysis.letters, analysis.notes, *analysis.words
    _describe_context(*text, spans.befores[firsts], spans.afters[lasts], rows)
    _describe_content(*text, spans.starts, spans.ends, rows)
    return rows


@of_three_integers
def _row(feature: int, first: Any, second: Any) -> Any:
    mixed = (np.uint64(first) * np.uint64(0xD6E8FEB86659FD93) + np.uint64(second)) * np.uint64(128)
    return ((mixed + np.uint64(feature)) * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(64 - _ROW_BITS)


@hot
def _describe_context(
    codes: Array,
    letters: Array,
    notes: Array,
    bounds: Array,
    keys: Array,
    tags: Array,
    ranks: Array,
    at: Array,
    befores: Array,
    afters: Array,
    rows: Array,
) -> None:
    """A member of a list has the context of the whole list."""
    for span in range(len(befores)):
        for side in range(2):
            step, edge = 2 * side - 1, afters[span] if side else befores[span] - 1
            near, wide, shift = _NEAR + _NEAR_SIDE * side, _WIDE + _WIDE_SIDE * side, _AFTER * side
            while letters[edge] == 32:
                edge += step
            i, key = edge, np.uint64(0)
            for n in range(3):
                key = extend(key, letters[i])
                rows[span, near + n] = _row(_CHARACTERS + shift, key, 0)
                i += step * (letters[i] != _LF)
            word, key, pattern = at[edge], np.uint64(0), np.uint64(0)
            for n in range(_BAG):
                if n < 3:
                    key, pattern = extend(key, keys[word]), extend(pattern, tags[word])
                    rows[span, near + 3 + n] = _row(_WORDS + shift, keys[word], n)
                    rows[span, near + 6 + n] = _row(_PARTS_OF_SPEECH + shift, pattern, 0)
                if n == 1:
                    rows[span, near + 9] = _row(_WORD_PAIR + shift, key, 0)
                if codes[bounds[word]] == STOP:
                    break
                rows[span, wide + n] = _row(_CLOSE_WORDS + shift if n < _CLOSE else _FAR_WORDS, keys[word], 0)
                word += step
            i, cues, stops = edge, 0, 0
            for distance in range(_CUE_REACH):
                if codes[i] == STOP or cues == 10:
                    break
                stops += notes[i, SHAPE] > 4
                cue = notes[i, CUE_STARTS if side else CUE_ENDS]
                if cue:
                    reach = (distance > 0) + (distance > 1) + (distance > 4) + (distance > 10)
                    if cues < 2 and distance < 12:
                        rows[span, near + 10 + cues] = _row(
                            _NEAREST_CUES + shift, cue, 2 * reach + min(stops, 1)
                        )
                    if distance < 2 and rows[span, near + 12] == 0:
                        rows[span, near + 12] = _row(
                            _ADJACENT_CUE + shift, cue, letters[edge] if distance else 0
                        )
                    rows[span, wide + _BAG + cues] = _row(_CUES + shift, cue, min(stops, 2))
                    cues += 1
                i += step
        left, right = befores[span] - 1, afters[span]
        rows[span, _NEAR + 26] = _row(_BOTH_CHARACTERS, letters[left], letters[right])
        rows[span, _NEAR + 27] = _row(_BOTH_PARTS, tags[at[left]], tags[at[right]])
        rows[span, _NEAR + 28] = _row(_WORD_AND_PART, keys[at[left]], tags[at[right]])
        rows[span, _NEAR + 29] = _row(_PART_AND_WORD, tags[at[left]], keys[at[right]])
        rows[span, _NEAR + 30] = _row(_BOTH_CUES, notes[left, CUE_ENDS], notes[right, CUE_STARTS])
        rows[span, _NEAR + 31] = _row(_BIAS, 0, 0)


@hot
def _describe_content(
    codes: Array,
    letters: Array,
    notes: Array,
    bounds: Array,
    keys: Array,
    tags: Array,
    ranks: Array,
    at: Array,
    starts: Array,
    ends: Array,
    rows: Array,
) -> None:
    for span in range(len(starts)):
        start, last = starts[span], ends[span] - 1
        first_word, last_word = at[start], at[last]
        words, length = last_word - first_word + 1, last + 1 - start
        pattern, shape = np.uint64(0), np.uint64(0)
        for n in range(min(words, 6)):
            pattern = extend(pattern, tags[first_word + n])
            rows[span, _OWN + 14 + n] = _row(_OWN_WORDS, keys[first_word + n], 0)
            rows[span, _OWN + 20 + n] = _row(_OWN_PARTS, tags[first_word + n], ranks[first_word + n])
        for i in range(start, last + 1):
            if i == start or notes[i, SHAPE] != notes[i - 1, SHAPE]:
                shape = extend(shape, notes[i, SHAPE])
        for n in range(min(length, 12)):
            rows[span, _OWN + 26 + n] = _row(_OWN_CHARACTERS, letters[start + n], 0)
        for n in range(min(length - 1, 10)):
            rows[span, _OWN + 38 + n] = _row(_OWN_PAIRS, letters[start + n], letters[start + n + 1])
        rows[span, _OWN] = _row(_LENGTH, min(length, 20), 0)
        rows[span, _OWN + 1] = _row(_FIRST_CHARACTER, letters[start], 0)
        rows[span, _OWN + 2] = _row(_LAST_CHARACTER, letters[last], 0)
        rows[span, _OWN + 3] = _row(_LAST_PAIR, letters[last], letters[max(last - 1, start)])
        rows[span, _OWN + 4] = _row(_FIRST_WORD, keys[first_word], 0)
        rows[span, _OWN + 5] = _row(_LAST_WORD, keys[last_word], 0)
        rows[span, _OWN + 6] = _row(_FIRST_PART, tags[first_word], min(words, 3))
        rows[span, _OWN + 7] = _row(_LAST_PART, tags[last_word], min(words, 3))
        rows[span, _OWN + 8] = _row(_PATTERN, pattern, 0)
        rows[span, _OWN + 9] = _row(_SHAPES, shape, 0)
        rows[span, _OWN + 10] = _row(_LAST_CUE, notes[last, CUE_ENDS], 0)
        rows[span, _OWN + 11] = _row(_FIRST_CUE, notes[start, CUE_STARTS], 0)
        rows[span, _OWN + 12] = _row(_LENGTH_AND_WORDS, min(length, 10), min(words, 8))
        rows[span, _OWN + 13] = _row(
            _LENGTH_AND_RANK, min(length, 5), ranks[first_word] + 1 if words == 1 else 0
        )


@compiled
def score(rows: Array, weights: Array) -> Array:
    """`weights` is int8, of shape (ROWS, 2): a feature's weight within its group, and among all."""
    scores = np.zeros((len(rows), _SCORE_COUNT), np.float32)
    for span in range(len(rows)):
        for column in range(COLUMNS):
            prefetch(weights, 2 * rows[min(span + 1, len(rows) - 1), column])
        together = 0
        for group in range(3):
            alone = 0
            for column in range(_GROUPS[group], _GROUPS[group + 1]):
                row = np.uint32(rows[span, column])
                alone += weights[row, 0]
                together += weights[row, 1]
            scores[span, group] = alone / SCALE
        scores[span, 3] = together / SCALE
    return scores


def train(rows: Array, labels: Array, order: Array) -> Array:
    """Float weights, by AdaGrad over the examples in `order`."""
    state = np.zeros((ROWS, 4), np.float32)
    state[:, 2:] = 0.3
    _train(rows, labels, order, state, np.empty(4, np.float32))
    return state[:, :2]


def quantised(weights: Array) -> Array:
    return np.rint(weights * SCALE).clip(-127, 127).astype(np.int8)


@hot
def _train(rows: Array, labels: Array, order: Array, state: Array, errors: Array) -> None:
    """A row of `state` has the two weights, and the sums of their squared gradients."""
    for step in range(len(order)):
        span, next_span = order[step], order[min(step + 1, len(order) - 1)]
        for column in range(0, COLUMNS, 16):
            prefetch(rows, order[min(step + 3, len(order) - 1)] * COLUMNS + column)
        for column in range(COLUMNS):
            prefetch(state, 4 * rows[next_span, column])
        errors[3] = 0
        for group in range(3):
            errors[group] = 0
            for column in range(_GROUPS[group], _GROUPS[group + 1]):
                errors[group] += state[rows[span, column], 0]
                errors[3] += state[rows[span, column], 1]
        for each in range(4):
            errors[each] = labels[span] - 1 / (1 + np.exp(-errors[each]))
        for group in range(3):
            alone, together = errors[group], errors[3]
            if abs(alone) + abs(together) < 0.02:
                continue
            for column in range(_GROUPS[group], _GROUPS[group + 1]):
                row = rows[span, column]
                if row:
                    state[row, 2] += alone * alone
                    state[row, 3] += together * together
                    state[row, 0] += np.float32(_RATE) * alone / np.sqrt(state[row, 2])
                    state[row, 1] += np.float32(_RATE) * together / np.sqrt(state[row, 3])
