"""The span scorer: a logistic model of the words in and round a span, with hashed features.

It gives four scores: from the near context, the wide context and the span's own words, each alone, and all.
"""

import numpy as np

from titlecore.kernels.intrinsics import row_writer
from titlecore.kernels.jit import Array, compiled, hot, inlined, prefetch
from titlecore.tagging.learned.analysis import (
    CUE_ENDS,
    CUE_STARTS,
    FINE_SHAPE,
    FOREIGN,
    SHAPE,
    AnalysedText,
    Analysis,
)
from titlecore.tagging.learned.spans import Spans
from titlecore.tagging.learned.templates import Templates
from titlecore.tagging.marks import BLANK, LINE_FEED, STOP
from titlecore.text.keys import extend

SCORES = ("near context", "wide context", "own words", "all words")  # The columns of `score`.
_ALL = SCORES.index("all words")
_ROW_BITS = 19
ROWS = 1 << _ROW_BITS
SCALE = 50
# A row of weights has a feature's weight within its group, and among all. Training adds two columns.
_ALONE, _TOGETHER, _ALONE_SQUARES, _TOGETHER_SQUARES = range(4)
_RATE, _DAMPING = 0.07, 0.3
# How many characters, words or cues a template takes: on one side of a span, and then within it.
_BESIDE, _CLOSE, _BAG, _NEAREST, _MOST_CUES = 3, 4, 10, 2, 10
_MOST_WORDS, _MOST_CHARACTERS, _MOST_PAIRS = 6, 12, 10
_ADJACENT_REACH, _NEAREST_REACH, _CUE_REACH = 2, 12, 24  # Characters.

TEMPLATES = Templates("wording")  # Its name in model files.
# The near context.
_CHARACTERS = TEMPLATES.add("characters beside it", 0, 32, slots=_BESIDE)
_WORDS = TEMPLATES.add("words beside it", 1, 33, slots=_BESIDE)
_PARTS_OF_SPEECH = TEMPLATES.add("parts of speech beside it", 2, 34, slots=_BESIDE)
_WORD_PAIR = TEMPLATES.add("pair of words beside it", 3, 35)
_NEAREST_CUES = TEMPLATES.add("nearest cues", 6, 38, slots=_NEAREST)
_ADJACENT_CUE = TEMPLATES.add("adjacent cue", 7, 39)
_BOTH_CHARACTERS = TEMPLATES.add("characters on both sides", 64)
_BOTH_PARTS = TEMPLATES.add("parts of speech on both sides", 65)
_WORD_AND_PART = TEMPLATES.add("word before and part of speech after", 66)
_PART_AND_WORD = TEMPLATES.add("part of speech before and word after", 67)
_BOTH_CUES = TEMPLATES.add("cues on both sides", 68)
_BIAS = TEMPLATES.add("bias", 69)
# The wide context. A far word weighs the same on either side.
_CLOSE_WORDS = TEMPLATES.add("bag of close words", 4, 36, slots=_CLOSE)
_FAR_WORDS = TEMPLATES.add("bag of far words", 5, 5, slots=_BAG - _CLOSE)
_CUES = TEMPLATES.add("bag of cues", 8, 40, slots=_MOST_CUES)
# The span itself.
_OWN_WORDS = TEMPLATES.add("own words", 70, slots=_MOST_WORDS)
_OWN_PARTS = TEMPLATES.add("own parts of speech", 71, slots=_MOST_WORDS)
_OWN_CHARACTERS = TEMPLATES.add("own characters", 72, slots=_MOST_CHARACTERS)
_OWN_PAIRS = TEMPLATES.add("own pairs of characters", 73, slots=_MOST_PAIRS)
_LENGTH = TEMPLATES.add("length", 74)
_FIRST_CHARACTER = TEMPLATES.add("first character", 75)
_LAST_CHARACTER = TEMPLATES.add("last character", 76)
_LAST_PAIR = TEMPLATES.add("last pair of characters", 77)
_FIRST_WORD = TEMPLATES.add("first word", 78)
_LAST_WORD = TEMPLATES.add("last word", 79)
_FIRST_PART = TEMPLATES.add("first part of speech", 80)
_LAST_PART = TEMPLATES.add("last part of speech", 81)
_PATTERN = TEMPLATES.add("pattern of parts of speech", 82)
_SHAPES = TEMPLATES.add("pattern of shapes", 83)
_LAST_CUE = TEMPLATES.add("cue at its end", 84)
_FIRST_CUE = TEMPLATES.add("cue at its start", 85)
_LENGTH_AND_WORDS = TEMPLATES.add("length and number of words", 86)
_LENGTH_AND_RANK = TEMPLATES.add("length and frequency as a word", 87)
_NUMBERS = np.array(TEMPLATES.column_numbers, np.uint64)
COLUMNS = len(_NUMBERS)
_GROUPS = (_CHARACTERS, _CLOSE_WORDS, _OWN_WORDS, COLUMNS)  # The bounds of each group's columns.


def describe(analysis: Analysis, spans: Spans) -> Array:
    """Each span's rows of weights. Row 0 pads, and weighs nothing.

    A member of a list has the context of the whole list.
    """
    firsts = np.searchsorted(spans.lists, spans.lists)
    lasts = np.searchsorted(spans.lists, spans.lists, "right") - 1
    rows = np.zeros((len(spans.starts), COLUMNS), np.int32)
    _describe_context(analysis.text, spans.befores[firsts], spans.afters[lasts], rows)
    _describe_content(analysis.text, spans.starts, spans.ends, rows)
    return rows


@row_writer
def _put(row: Array, column: int, first: int, second: int) -> None:
    """Hashes two values with the number of the column's template."""
    mixed = (np.uint64(first) * np.uint64(0xD6E8FEB86659FD93) + np.uint64(second)) * np.uint64(128)
    row[column] = ((mixed + _NUMBERS[column]) * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(64 - _ROW_BITS)


@hot
def _describe_context(text: AnalysedText, befores: Array, afters: Array, rows: Array) -> None:
    _, letters, notes, (_, keys, tags, _, at) = text
    for span in range(len(rows)):
        row, left, right = rows[span], befores[span] - 1, afters[span]
        _put(row, _BOTH_CHARACTERS, letters[left], letters[right])
        _put(row, _BOTH_PARTS, tags[at[left]], tags[at[right]])
        _put(row, _WORD_AND_PART, keys[at[left]], tags[at[right]])
        _put(row, _PART_AND_WORD, tags[at[left]], keys[at[right]])
        _put(row, _BOTH_CUES, notes[left, CUE_ENDS], notes[right, CUE_STARTS])
        _put(row, _BIAS, 0, 0)
        for side, edge in enumerate((left, right)):
            while letters[edge] == BLANK:
                edge += 2 * side - 1
            _describe_words(text, side, edge, row)
            _describe_cues(text, side, edge, row)


@inlined
def _describe_words(text: AnalysedText, side: int, edge: int, row: Array) -> None:
    """Reads away from the span, from `edge`. `side` is 0 before the span and 1 after it."""
    codes, letters, _, (bounds, keys, tags, _, at) = text
    step, i, key = 2 * side - 1, edge, np.uint64(0)
    for n in range(_BESIDE):
        key = extend(key, letters[i])
        _put(row, _CHARACTERS + 2 * n + side, key, 0)
        i += step * (letters[i] != LINE_FEED)
    word, key, pattern = at[edge], np.uint64(0), np.uint64(0)
    for n in range(_BAG):
        slot = 2 * n + side
        if n < _BESIDE:
            key, pattern = extend(key, keys[word]), extend(pattern, tags[word])
            _put(row, _WORDS + slot, keys[word], n)
            _put(row, _PARTS_OF_SPEECH + slot, pattern, 0)
        if n == 1:
            _put(row, _WORD_PAIR + side, key, 0)
        if codes[bounds[word]] == STOP:
            break
        _put(row, _CLOSE_WORDS + slot if n < _CLOSE else _FAR_WORDS + slot - 2 * _CLOSE, keys[word], 0)
        word += step


@inlined
def _describe_cues(text: AnalysedText, side: int, edge: int, row: Array) -> None:
    codes, letters, notes, _ = text
    cues = symbols = 0
    for distance in range(_CUE_REACH):
        i = edge + distance * (2 * side - 1)
        if codes[i] == STOP or cues == _MOST_CUES:
            break
        symbols += notes[i, SHAPE] > FOREIGN
        cue, slot = notes[i, CUE_STARTS if side else CUE_ENDS], 2 * cues + side
        if cue:
            band = (distance > 0) + (distance > 1) + (distance > 4) + (distance > 10)
            if cues < _NEAREST and distance < _NEAREST_REACH:
                _put(row, _NEAREST_CUES + slot, cue, 2 * band + min(symbols, 1))
            if cues == 0 and distance < _ADJACENT_REACH:
                _put(row, _ADJACENT_CUE + side, cue, letters[edge] if distance else 0)
            _put(row, _CUES + slot, cue, min(symbols, 2))
            cues += 1


@hot
def _describe_content(text: AnalysedText, starts: Array, ends: Array, rows: Array) -> None:
    _, letters, notes, (_, keys, tags, ranks, at) = text
    for span in range(len(rows)):
        row, start, last = rows[span], starts[span], ends[span] - 1
        first_word, last_word = at[start], at[last]
        words, length = last_word - first_word + 1, last + 1 - start
        pattern, shape = np.uint64(0), np.uint64(0)
        for n in range(min(words, _MOST_WORDS)):
            pattern = extend(pattern, tags[first_word + n])
            _put(row, _OWN_WORDS + n, keys[first_word + n], 0)
            _put(row, _OWN_PARTS + n, tags[first_word + n], ranks[first_word + n])
        for i in range(start, last + 1):
            if i == start or notes[i, FINE_SHAPE] != notes[i - 1, FINE_SHAPE]:
                shape = extend(shape, notes[i, FINE_SHAPE])
        for n in range(min(length, _MOST_CHARACTERS)):
            _put(row, _OWN_CHARACTERS + n, letters[start + n], 0)
        for n in range(min(length - 1, _MOST_PAIRS)):
            _put(row, _OWN_PAIRS + n, letters[start + n], letters[start + n + 1])
        _put(row, _LENGTH, min(length, 20), 0)
        _put(row, _FIRST_CHARACTER, letters[start], 0)
        _put(row, _LAST_CHARACTER, letters[last], 0)
        _put(row, _LAST_PAIR, letters[last], letters[max(last - 1, start)])
        _put(row, _FIRST_WORD, keys[first_word], 0)
        _put(row, _LAST_WORD, keys[last_word], 0)
        _put(row, _FIRST_PART, tags[first_word], min(words, 3))
        _put(row, _LAST_PART, tags[last_word], min(words, 3))
        _put(row, _PATTERN, pattern, 0)
        _put(row, _SHAPES, shape, 0)
        _put(row, _LAST_CUE, notes[last, CUE_ENDS], 0)
        _put(row, _FIRST_CUE, notes[start, CUE_STARTS], 0)
        _put(row, _LENGTH_AND_WORDS, min(length, 10), min(words, 8))
        _put(row, _LENGTH_AND_RANK, min(length, 5), ranks[first_word] + 1 if words == 1 else 0)


@compiled
def score(rows: Array, weights: Array) -> Array:
    """`weights` is int8, with the columns `_ALONE` and `_TOGETHER`."""
    scores = np.zeros((len(rows), len(SCORES)), np.float32)
    for span in range(len(rows)):
        for column in range(COLUMNS):
            prefetch(weights, 2 * rows[min(span + 1, len(rows) - 1), column])
        together = 0
        for group in range(_ALL):
            alone = 0
            for column in range(_GROUPS[group], _GROUPS[group + 1]):
                row = np.uint32(rows[span, column])
                alone += weights[row, _ALONE]
                together += weights[row, _TOGETHER]
            scores[span, group] = alone / SCALE
        scores[span, _ALL] = together / SCALE
    return scores


def train(
    rows: Array, labels: Array, order: Array, start: tuple[Array, Array] | None = None
) -> tuple[Array, Array]:
    """Float weights, by AdaGrad over the examples in `order`, and the sums of their squared gradients."""
    state = np.zeros((ROWS, 4), np.float32)
    weights, squares = state[:, :_ALONE_SQUARES], state[:, _ALONE_SQUARES:]
    weights[:], squares[:] = start or (0, _DAMPING)
    _train(rows, labels, order, state, np.empty(len(SCORES), np.float32))
    return weights, squares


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
        errors[:] = 0
        for group in range(_ALL):
            for column in range(_GROUPS[group], _GROUPS[group + 1]):
                errors[group] += state[rows[span, column], _ALONE]
                errors[_ALL] += state[rows[span, column], _TOGETHER]
        for each in range(len(errors)):
            errors[each] = labels[span] - 1 / (1 + np.exp(-errors[each]))
        for group in range(_ALL):
            alone, together = errors[group], errors[_ALL]
            if abs(alone) + abs(together) < 0.02:
                continue
            for column in range(_GROUPS[group], _GROUPS[group + 1]):
                if rows[span, column]:
                    row = state[rows[span, column]]
                    row[_ALONE_SQUARES] += alone * alone
                    row[_TOGETHER_SQUARES] += together * together
                    row[_ALONE] += np.float32(_RATE) * alone / np.sqrt(row[_ALONE_SQUARES])
                    row[_TOGETHER] += np.float32(_RATE) * together / np.sqrt(row[_TOGETHER_SQUARES])
