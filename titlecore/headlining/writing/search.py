"""The best paths through each sentence, by dynamic programming over (word, words kept).

A path starts at a word, keeps or drops what follows, and ends. Its score is the sum of its words' chances,
times a factor for its length, times a power of the chance that all of its cuts are sound.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from titlecore.kernels.jit import Array, hot, inlined

_NONE = -1
# A cell's number is its word's place in the sentence, and then so many bits for the words kept before it.
_SHIFT = 6
_KEPT = (1 << _SHIFT) - 1


class Lattice(NamedTuple):
    """By word, with `bounds` by sentence. A cut's cost is its log chance, negated, or infinite."""

    bounds: Array
    gains: Array
    bits: Array  # One bit for each distinct word of a sentence: a repeated word gains nothing.
    widths: Array  # In characters, of the word and of the gap before it.
    gaps: Array
    start: Array
    end: Array
    drop_bounds: Array  # The drops that open with a word are its range of the next two.
    drop_nexts: Array
    drop_costs: Array


class Goal(NamedTuple):
    """Each sentence has some shortlists of paths. `factors` has a row for each, by the words kept."""

    factors: Array  # No path is longer than a row allows.
    powers: Array  # By shortlist.
    slot_bounds: Array  # The places of each shortlist among a sentence's paths.
    most_chars: int
    usual_gain: float  # Turns a cost into words gained, to choose between two paths that meet.


class Paths(NamedTuple):
    """By sentence and place. An empty place has a size of 0. Two paths of a sentence are the same if their
    `ends` are: the cells from which they kept their last words.
    """

    words: Array
    sizes: Array
    drop_costs: Array
    chars: Array
    ends: Array


# A cell is the best path with so many words that may keep a given word next. `parent` is the cell from which
# it kept its last word, `gap` is the gap after that word, and `used` has the bits of all its words.
_CELL = np.dtype(
    [("gain", "f8"), ("cost", "f8"), ("parent", "i4"), ("gap", "i4"), ("chars", "i8"), ("used", "i8")]
)
_ENDING = np.dtype([("gain", "f8"), ("cost", "f8"), ("cell", "i8"), ("chars", "i8")])


class _Scratch(NamedTuple):
    """For one sentence at a time."""

    cells: Array
    live: Array  # By word: a bit for each number of words that has a cell.
    endings: Array  # The whole paths, each of which ends with the word of its `cell`.
    winners: Array  # By place in a shortlist: a row of `endings`, and its score.
    scores: Array


def best_paths(lattice: Lattice, goal: Goal) -> Paths:
    sentences, slots = len(lattice.bounds) - 1, goal.slot_bounds[-1]
    sizes, chars, ends = np.zeros((3, sentences, slots), np.int64)
    words = np.empty((sentences, slots, goal.factors.shape[1]), np.int32)
    paths = Paths(words, sizes, np.zeros((sentences, slots)), chars, ends)
    places = int(np.diff(lattice.bounds).max(initial=0)) + 1
    cells, endings = (np.empty(places << _SHIFT, kind) for kind in (_CELL, _ENDING))
    scratch = _Scratch(cells, np.zeros(places, np.int64), endings, np.zeros(slots, np.int64), np.zeros(slots))
    _search(lattice, goal, scratch, paths)
    return paths


@hot
def _search(lattice: Lattice, goal: Goal, scratch: _Scratch, paths: Paths) -> None:
    for sentence in range(len(lattice.bounds) - 1):
        first, size = lattice.bounds[sentence], lattice.bounds[sentence + 1] - lattice.bounds[sentence]
        count = 0
        for place in range(size):
            word = first + place
            if lattice.start[word] < np.inf:
                cell = scratch.cells[place << _SHIFT]
                cell.gain, cell.cost, cell.parent, cell.gap, cell.used = 0.0, lattice.start[word], _NONE, 0, 0
                cell.chars = -lattice.gaps[word]
                scratch.live[place] |= 1
            scratch.live[place] &= (1 << goal.factors.shape[1] - 1) - 1
            count = _keep(lattice, goal, scratch, word, place, count)
            for drop in range(lattice.drop_bounds[word], lattice.drop_bounds[word + 1]):
                _drop(goal, scratch, place, lattice.drop_nexts[drop] - first, lattice.drop_costs[drop])
            scratch.live[place] = 0
        scratch.live[size] = 0
        for shortlist in range(len(goal.factors)):
            _shortlist(goal, scratch, shortlist, count)
        for slot in range(len(scratch.scores)):
            if scratch.scores[slot] > 0:
                _trace(lattice, scratch, sentence, slot, paths)
                scratch.scores[slot] = 0


@inlined
def _keep(lattice: Lattice, goal: Goal, scratch: _Scratch, word: int, place: int, count: int) -> int:
    """Each path keeps the word, and may end with it. Returns the new `count` of endings."""
    bit, worth, width, end = lattice.bits[word], lattice.gains[word], lattice.widths[word], lattice.end[word]
    gap, next_gap = lattice.gaps[word], lattice.gaps[min(word + 1, len(lattice.gaps) - 1)]
    pending, reached = scratch.live[place], scratch.live[place + 1]
    while pending:
        kept = trailing_zeros(pending)
        pending &= pending - 1
        number = (place << _SHIFT) + kept
        cell, new = scratch.cells[np.uint64(number)], scratch.cells[np.uint64(number + (1 << _SHIFT) + 1)]
        gain = cell.gain + worth * (cell.used & bit == 0)
        chars = cell.chars + max(gap, cell.gap) + width  # Of the two gaps beside a drop, either may stay.
        if chars <= goal.most_chars:
            if not reached >> kept & 2 or gain - new.gain > goal.usual_gain * (cell.cost - new.cost):
                new.gain, new.cost, new.parent, new.gap = gain, cell.cost, number, next_gap
                new.chars, new.used = chars, cell.used | bit
            reached |= 2 << kept
            ending = scratch.endings[np.uint64(count)]
            ending.gain, ending.cost, ending.cell, ending.chars = gain, cell.cost + end, number, chars
            count += end < np.inf
    scratch.live[place + 1] = reached
    return count


@inlined
def _drop(goal: Goal, scratch: _Scratch, place: int, following: int, price: float) -> None:
    """Each path that has kept a word skips from one place to the `following`."""
    pending, reached = scratch.live[place] & ~1, scratch.live[following]
    scratch.live[following] |= pending
    while pending:
        kept = trailing_zeros(pending)
        pending &= pending - 1
        cell, number = scratch.cells[np.uint64((place << _SHIFT) + kept)], (following << _SHIFT) + kept
        new, cost = scratch.cells[np.uint64(number)], cell.cost + price
        if not reached >> kept & 1 or cell.gain - new.gain > goal.usual_gain * (cost - new.cost):
            new.gain, new.cost, new.parent, new.gap = cell.gain, cost, cell.parent, cell.gap
            new.chars, new.used = cell.chars, cell.used


@inlined
def _shortlist(goal: Goal, scratch: _Scratch, shortlist: int, count: int) -> None:
    """Ties go to the earlier ending. The later are tried first, since they have gained more."""
    top, bottom = goal.slot_bounds[shortlist], goal.slot_bounds[shortlist + 1] - 1
    scores, winners, power, least = scratch.scores, scratch.winners, goal.powers[shortlist], 0.0
    for row in range(count - 1, -1, -1):
        ending = scratch.endings[np.uint64(row)]
        score, penalty = ending.gain * goal.factors[shortlist, (ending.cell & _KEPT) + 1], power * ending.cost
        if score < least * (1 + penalty * (1 + penalty * (0.5 + 0.16 * penalty))):
            continue  # The exponential is more than these terms of its series, so it is saved.
        score *= np.exp(-penalty)
        if score >= least:
            slot = bottom
            while slot > top and scores[slot - 1] <= score:
                scores[slot], winners[slot] = scores[slot - 1], winners[slot - 1]
                slot -= 1
            scores[slot], winners[slot] = score, row
            least = scores[bottom]


@inlined
def _trace(lattice: Lattice, scratch: _Scratch, sentence: int, slot: int, paths: Paths) -> None:
    ending, word = scratch.endings[scratch.winners[slot]], 0
    number = paths.ends[sentence, slot] = ending.cell
    paths.sizes[sentence, slot], paths.chars[sentence, slot] = (number & _KEPT) + 1, ending.chars
    while number != _NONE:
        word = paths.words[sentence, slot, number & _KEPT] = lattice.bounds[sentence] + (number >> _SHIFT)
        number = scratch.cells[np.uint64(number)].parent
    paths.drop_costs[sentence, slot] = scratch.cells[ending.cell].cost - lattice.start[word]
