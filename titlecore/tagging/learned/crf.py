"""A character CRF with hashed features, which proposes titles that have no marks.

A character is outside a title, or begins, continues, ends or is one. Features belong to the gap after a
character, and each has one row of 16 weights: those four tags, for the two characters on either side. So a
feature costs one read of memory. With no transition weights, the chain has two states, in and out.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from titlecore.kernels.intrinsics import LANES, add_rows, add_scaled, row_writer
from titlecore.kernels.jit import Array, compiled, hot, prefetch
from titlecore.tagging.learned.analysis import (
    CUE_ENDS,
    CUE_STARTS,
    FINE_SHAPE,
    GRADE_ENDS,
    GRADE_GOES_ON,
    GRADE_STARTS,
    LEVEL_SHIFT,
    MARK,
    AnalysedText,
    Analysis,
)
from titlecore.tagging.learned.templates import Templates
from titlecore.tagging.marks import LINE_FEED

BEGIN, MIDDLE, END, SINGLE, OUTSIDE, UNKNOWN = range(6)
_ROW_BITS, _FEW_BITS = 18, 15
ROWS = 1 << _ROW_BITS
SCALE = 40  # Stored weights are bytes, in these fractions of 1.
LONGEST_PROPOSAL = 40
_BLOCK = 512
_LIMIT = 25
_RATE = 0.045
_DAMPING = 0.2
_DROPOUT = 0.25

# A template's number is also its column, so the numbers have no gaps. The hash has room for 16.
TEMPLATES = Templates("sequence")  # Its name in model files.
_CHARACTER_BEFORE = TEMPLATES.add("character before", 0)
_CHARACTER_AFTER = TEMPLATES.add("character after", 1)
_PAIR = TEMPLATES.add("pair of characters", 2)
_WORD_BEFORE = TEMPLATES.add("word before", 3)
_WORD_AFTER = TEMPLATES.add("word after", 4)
_PARTS_OF_SPEECH = TEMPLATES.add("parts of speech", 5)
_CUE_BEFORE = TEMPLATES.add("cue before", 6)
_CUE_AFTER = TEMPLATES.add("cue after", 7)
_TITLE_ENDS = TEMPLATES.add("known title that ends", 8)
_TITLE_STARTS = TEMPLATES.add("known title that starts", 9)
_TITLE_GOES_ON = TEMPLATES.add("known title that goes on", 10)
_SHAPES = TEMPLATES.add("four shapes", 11)
_SHAPES_AND_TITLES = TEMPLATES.add("shapes and known titles", 12)
_PAIR_BEFORE = TEMPLATES.add("pair before", 13)
_MARKS = TEMPLATES.add("marks and line breaks", 14)
FEATURES = len(TEMPLATES.numbers)
_NAMING = _CHARACTER_BEFORE, _CHARACTER_AFTER, _PAIR, _WORD_BEFORE, _WORD_AFTER, _PAIR_BEFORE
_LEXICAL = np.isin(np.arange(FEATURES), _NAMING)  # Which templates name a character or a word.
_NO_COLUMNS = np.zeros(0, np.int64)
_CODE_BITS, _TAG_BITS, _SHAPE_BITS = 21, 16, 8  # To pack two code points, parts of speech or shapes in one.


@row_writer
def _put(row: Array, template: int, first: int, second: int) -> None:
    """Hashes two values. Templates with few values keep to the first rows, which then stay in the cache."""
    mixed = np.uint64(first) * np.uint64(0xD6E8FEB86659FD93)
    mixed += np.uint64(second * 16 + template + 1) * np.uint64(0x9E3779B97F4A7C15)
    row[template] = mixed >> np.uint64(64 - (_ROW_BITS if _LEXICAL[template] else _FEW_BITS))


@hot
def _describe(text: AnalysedText, first: int, rows: Array) -> None:
    """Fills `rows` for the gaps from `first` on. No feature looks past the start or end of a line.

    The characters round a gap are `h`, `i`, `j` and `k`.
    """
    _, letters, notes, (_, keys, tags, ranks, at) = text
    for gap in range(len(rows)):
        row, i, j = rows[gap], np.uint64(first + gap), np.uint64(min(first + gap + 1, len(letters) - 1))
        line_starts, line_ends = letters[i] == LINE_FEED, letters[j] == LINE_FEED
        if line_starts and line_ends:  # As between passages, which must not affect each other.
            row[:] = 0
            continue
        h = i if line_starts else i - np.uint64(1)
        k = j if line_ends else j + np.uint64(1)
        left, right = np.uint32(at[i]), np.uint32(at[j])
        cut = np.int64(left != right)
        shapes = np.int64(notes[i, FINE_SHAPE]) << _SHAPE_BITS | notes[j, FINE_SHAPE]
        ending, starting = np.int64(notes[i, GRADE_ENDS]), np.int64(notes[j, GRADE_STARTS])
        _put(row, _CHARACTER_BEFORE, letters[i], 0)
        _put(row, _CHARACTER_AFTER, letters[j], cut)
        _put(row, _PAIR, np.int64(letters[i]) << _CODE_BITS | letters[j], 0)
        _put(row, _WORD_BEFORE, keys[left], cut)
        _put(row, _WORD_AFTER, keys[right] if cut else np.uint64(tags[right]), ranks[right])
        _put(row, _PARTS_OF_SPEECH, np.int64(tags[left]) << _TAG_BITS | tags[right], cut)
        _put(row, _CUE_BEFORE, notes[i, CUE_ENDS], notes[j, FINE_SHAPE])
        _put(row, _CUE_AFTER, notes[j, CUE_STARTS], notes[i, FINE_SHAPE])
        _put(row, _TITLE_ENDS, ending, cut)
        _put(row, _TITLE_STARTS, starting, cut)
        _put(row, _TITLE_GOES_ON, notes[i, GRADE_GOES_ON], 0)
        _put(row, _SHAPES, shapes, np.int64(notes[h, FINE_SHAPE]) << _SHAPE_BITS | notes[k, FINE_SHAPE])
        _put(row, _SHAPES_AND_TITLES, shapes, (ending >> LEVEL_SHIFT) * 8 + (starting >> LEVEL_SHIFT))
        _put(row, _PAIR_BEFORE, np.int64(letters[h]) << _CODE_BITS | letters[i], notes[j, FINE_SHAPE])
        _put(row, _MARKS, notes[i, MARK] * 8 + notes[j, MARK], line_starts + 2 * line_ends)


class Posterior(NamedTuple):
    """For each character, the chance that a title begins at it or is just it; and, given that one is open,
    that it goes on or ends. The columns are the tags."""

    chances: Array

    def of_spans(self, starts: Array, ends: Array) -> Array:
        """Three rows: each span's own chance, that of a title with its start, and that of its end."""
        whole = _span_chances(self.chances, starts, ends)
        return np.array([whole, self.chances[starts, BEGIN], self.chances[ends - 1, END]])

    def proposals(self, least: float) -> tuple[Array, Array]:
        """The starts and ends of the spans with at least this chance: at most 1 / `least` a character."""
        room = len(self.chances) // 8
        while True:
            found = np.empty((2, room), np.int64)
            count = _propose(self.chances, least, found)
            if count <= room:
                return found[0, :count], found[1, :count]
            room = count


def run(analysis: Analysis, weights: Array, untrained: Array = _NO_COLUMNS) -> Posterior:
    """`weights` are int8. Their sums are exact, so a passage's place in a batch does not matter.

    The `untrained` columns are sent to row 0, which weighs nothing.
    """
    size = len(analysis.letters)
    scores = np.empty(4 * (size + 3), np.float32)
    odds = scores[4 : 4 * size + 4].reshape(size, 4)
    scratch = scores, odds, np.empty(size, np.float64), np.empty((_BLOCK, FEATURES), np.int32)
    _run(analysis.text, weights, untrained, scratch, _EXPONENTIALS)
    return Posterior(odds)


def smoothed(log_odds: Array, breaks: Array, *, marginal: bool = False) -> Array:
    """The chances of a `Posterior`, or the marginals, for another model's tags. No title crosses a break."""
    odds = np.exp(log_odds.clip(-_LIMIT, _LIMIT)).astype(np.float32, order="C")
    _smooth(odds, (breaks * LINE_FEED).astype(np.uint32), np.empty(len(odds), np.float64), marginal)
    return odds


_EXPONENTIALS = np.exp(np.arange(-_LIMIT * SCALE, _LIMIT * SCALE + 1) / SCALE).astype(np.float32)


@hot
def _exponentiate(scores: Array, exponentials: Array) -> None:
    for i in range(len(scores)):
        scores[i] = exponentials[np.uint32(min(max(int(scores[i]) + _LIMIT * SCALE, 0), 2 * _LIMIT * SCALE))]


@hot
def _run(text: AnalysedText, weights: Array, untrained: Array, scratch: Any, table: Array) -> None:
    """`scores` has the four tags of character `i` from `4 * (i + 1)`, and `odds` is a view of those.

    The lines of each block are finished while they are still in the cache.
    """
    (scores, odds, ahead, rows), letters, done = scratch, text.letters, 0
    for first in range(0, len(letters), _BLOCK):
        size = min(_BLOCK, len(letters) - first)
        for i in range(4 * (first + 3) if first else 0, 4 * (first + size + 3)):
            scores[np.uint64(i)] = 0
        _describe(text, first, rows[:size])
        for column in untrained:
            rows[:size, column] = 0
        for phase in range(4):  # Neighbouring gaps write to overlapping places, which would stall.
            for gap in range(phase, size, 4):
                for feature in range(FEATURES):
                    if _LEXICAL[feature]:
                        prefetch(weights, LANES * rows[min(gap + 24, size - 1), feature])
                add_rows(scores, 4 * (first + gap), weights, rows, gap * FEATURES, FEATURES)
        stop = len(letters)
        if first + size < len(letters):  # The block's last character still lacks the next gap's weights.
            stop = first + size - 1
            while stop > first and letters[stop - 1] != LINE_FEED:
                stop -= 1
        if stop > first:
            _exponentiate(scores[4 * done + 4 : 4 * stop + 4], table)
            _smooth(odds[done:stop], letters[done:stop], ahead, False)
            done = stop


@hot
def _smooth(odds: Array, letters: Array, ahead: Array, marginal: bool) -> None:
    """Forward-backward. Turns each tag's odds against OUTSIDE into a `Posterior`, or into marginals."""
    ratio = 0.0  # What the rest of the line weighs if a title is open, against what it weighs if none is.
    for i in range(len(odds) - 1, -1, -1):
        if letters[i] == LINE_FEED:
            odds[i, BEGIN] = odds[i, MIDDLE] = odds[i, END] = odds[i, SINGLE] = ratio = 0.0
        ahead[i] = ratio
        ratio = (odds[i, MIDDLE] * ratio + odds[i, END]) / (1.0 + odds[i, SINGLE] + odds[i, BEGIN] * ratio)
        ratio = min(ratio, 1e100)
    inside = 0.0
    for i in range(len(odds)):
        begin, middle = odds[i, BEGIN] * ahead[i], odds[i, MIDDLE] * ahead[i]
        outside = (1.0 - inside) / (1.0 + odds[i, SINGLE] + begin)
        staying = 1.0 / (middle + odds[i, END] + 1e-300)
        given = inside if marginal else 1.0
        odds[i, BEGIN] = outside * begin
        odds[i, SINGLE] *= outside
        odds[i, MIDDLE] = middle * staying * given
        odds[i, END] *= staying * given
        inside = outside * begin + inside * (middle * staying)


@hot
def _propose(chances: Array, least: float, found: Array) -> int:
    starts, ends, count = found[0], found[1], 0
    for start in range(len(chances)):
        chance = chances[start, BEGIN]
        end = start + 1
        while chance >= least and end - start < LONGEST_PROPOSAL:
            if chance * chances[end, END] >= least:
                if count < len(starts):
                    starts[count], ends[count] = start, end + 1
                count += 1
            chance *= chances[end, MIDDLE]
            end += 1
        if chances[start, SINGLE] >= least:
            if count < len(starts):
                starts[count], ends[count] = start, start + 1
            count += 1
    return count


@compiled
def _span_chances(chances: Array, starts: Array, ends: Array) -> Array:
    found = np.empty(len(starts), np.float64)
    for span in range(len(starts)):
        start, last = starts[span], ends[span] - 1
        chance = np.float64(chances[start, BEGIN]) * chances[last, END]
        for i in range(start + 1, last):
            chance *= chances[i, MIDDLE]
        found[span] = chance if last > start else chances[start, SINGLE]
    return found


def titles(tags: Array) -> tuple[Array, Array]:
    """The starts and ends of the titles that the tags spell."""
    single = tags == SINGLE
    return np.flatnonzero(single | (tags == BEGIN)), np.flatnonzero(single | (tags == END)) + 1


class Lines(NamedTuple):
    """Training text. Line `i` is `bounds[i]:bounds[i + 1]` of the other arrays."""

    rows: Array
    letters: Array
    tags: Array
    bounds: Array

    @classmethod
    def of(cls, analysis: Analysis, tags: Array) -> Lines:
        rows = np.empty((len(tags), FEATURES), np.int32)
        _describe(analysis.text, 0, rows)
        return cls(rows, analysis.letters, tags, analysis.passages.bounds)


class Trainer:
    """Fits float `weights` by AdaGrad, a batch at a time. `squares` sums each row's squared gradients."""

    def __init__(self, start: tuple[Array, Array] | None = None) -> None:
        self.weights, self.squares = np.zeros((ROWS, LANES), np.float32), np.full(ROWS, _DAMPING, np.float32)
        if start:
            self.weights[:], self.squares[:] = start

    def learn(self, lines: Lines, chosen: Array) -> None:
        longest = int(np.diff(lines.bounds).max(initial=0))
        scores = np.empty(4 * (longest + 3), np.float32)
        rows = np.empty((longest, FEATURES), np.int32)
        scratch = scores, scores[4:].reshape(-1, 4), np.empty(longest), rows
        _train(lines, chosen, self.weights, self.squares, scratch, _EXPONENTIALS)


def quantised(weights: Array) -> Array:
    return np.rint(weights * SCALE).clip(-127, 127).astype(np.int8)


@hot
def _train(text: Lines, order: Array, weights: Array, squares: Array, scratch: Any, table: Array) -> None:
    all_rows, letters, tags, bounds = text
    scores, odds, ahead, rows = scratch
    noise = np.uint64(1)
    for line in order:
        first, size = bounds[line], bounds[line + 1] - bounds[line]
        scores[: 4 * (size + 3)] = 0
        for gap in range(size):
            noise = noise * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            for feature in range(FEATURES):  # Dropout, to row 0, which is never updated.
                dropped = (noise >> np.uint64(4 + 4 * feature)) & np.uint64(15) < _DROPOUT * 16
                rows[gap, feature] = 0 if dropped and _LEXICAL[feature] else all_rows[first + gap, feature]
                if _LEXICAL[feature]:
                    prefetch(weights, LANES * rows[gap, feature])
        for phase in range(4):
            for gap in range(phase, size, 4):
                add_rows(scores, 4 * gap, weights, rows, gap * FEATURES, FEATURES)
        for i in range(4, 4 * size + 4):
            scores[i] *= SCALE
        _exponentiate(scores[4 : 4 * size + 4], table)
        _smooth(odds[:size], letters[first : first + size], ahead, True)
        for i in range(size + 3):  # From marginals to the gradient, with none beyond the line.
            tag = tags[first + i - 1] if 0 < i <= size else UNKNOWN
            for each in range(4):
                scores[4 * i + each] = 0 if tag == UNKNOWN else (tag == each) - scores[4 * i + each]
        for gap in range(size):
            square = np.float32(0)
            for lane in range(LANES):
                square += scores[4 * gap + lane] ** 2
            if square > 1e-4:
                for feature in range(FEATURES):
                    row = rows[gap, feature]
                    if row:
                        squares[row] += square * np.float32(0.25)
                        add_scaled(weights, row, scores, 4 * gap, np.float32(_RATE) / np.sqrt(squares[row]))
