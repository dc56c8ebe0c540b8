"""The best paths through some sentences, by dynamic programming over (word, words kept, state).

A path's score is the title-word F1 that its words' chances lead one to expect, less the costs of its cuts,
plus a term for its length. Rough cuts are tried in a second search, for a text whose best score is too low.
"""

from typing import Any, NamedTuple

import numpy as np

from titlecore.headlining.writing.grammar.cuts import COMPLETES, OPEN, PHRASE, REOPENS, ROUGH, WHOLE
from titlecore.kernels.jit import Array, hot

_STATES = 3
_DISCOUNT = ROUGH - 0.7  # Taken off the cost of a rough cut, once those are tried.
_NONE, _FREE = -1, -2


class Lattice(NamedTuple):
    """By word, as in `Cuts`. Sentences are `bounds` in words, and texts are `text_bounds` in sentences."""

    bounds: Array
    text_bounds: Array
    gains: Array
    bits: Array  # One bit for each distinct word of a sentence: a repeated word gains nothing.
    widths: Array  # In characters, of the word and of the gap before it.
    gaps: Array
    opens_clause: Array
    start: Array
    states: Array
    tolls: Array
    effects: Array
    end: Array  # By state and word.
    skip_bounds: Array  # The skips that drop a word first are its range of the next two.
    skip_nexts: Array
    skip_costs: Array


class Goal(NamedTuple):
    lengths: Array  # Added to the score of a path, by its words. None is longer than this allows.
    usual: float  # The words in a title.
    most_chars: int
    enough: float  # With a score above this, no rough cut is tried.


class _Cells(NamedTuple):
    """A cell is the best path that has just kept one word, with so many words and in one state."""

    gains: Array
    costs: Array
    parents: Array
    words: Array
    chars: Array
    used: Array
    heads: Array  # By word of the sentence: the first of its cells in use, which `chain` links.
    chain: Array


def best_paths(lattice: Lattice, goal: Goal, most: int) -> tuple[Array, Array]:
    """For each text, `most` paths (words, padded with -1) and their scores (-inf for none), best first."""
    texts, longest = len(lattice.text_bounds) - 1, int(np.diff(lattice.bounds).max(initial=0))
    paths, scores = np.full((texts, most, len(goal.lengths)), -1), np.full((texts, most), -np.inf)
    size = longest * len(goal.lengths) * _STATES
    gains, costs = np.empty((2, size))
    parents, words, chars, used = np.empty((4, size), np.int64)
    cells = _Cells(gains, costs, parents, words, chars, used, np.full(longest, _NONE), np.full(size, _FREE))
    _search(lattice, goal, cells, paths, scores)
    return paths, scores


@hot
def _search(lattice: Lattice, goal: Goal, cells: _Cells, paths: Array, scores: Array) -> None:
    for text in range(len(scores)):
        for rough in (False, True):
            if scores[text, 0] > goal.enough:
                break
            for place in range(scores.shape[1]):
                scores[text, place] = -np.inf
            for sentence in range(lattice.text_bounds[text], lattice.text_bounds[text + 1]):
                first, end = lattice.bounds[sentence], lattice.bounds[sentence + 1]
                _walk(lattice, goal, cells, first, end, rough, paths[text], scores[text])


@hot
def _price(cost: float, rough: bool) -> float:
    if cost < ROUGH - 0.5:
        return cost
    return cost - _DISCOUNT if rough else np.inf


@hot
def _walk(
    lattice: Lattice,
    goal: Goal,
    cells: _Cells,
    first: int,
    end: int,
    rough: bool,
    paths: Array,
    scores: Array,
) -> None:
    """Offers every path through one sentence, and leaves the cells free."""
    none: Any = np.int64(_NONE)  # Not a literal, for which `_keep` would be compiled again.
    for word in range(first, end):
        cost = _price(lattice.start[word], rough)
        if cost < np.inf:
            _keep(lattice, goal, cells, first, none, word, cost)
        cell, cells.heads[word - first] = cells.heads[word - first], _NONE
        while cell != _NONE:
            kept = cell // _STATES % len(goal.lengths)
            cost = cells.costs[cell] + _price(lattice.end[cell % _STATES, word], rough)
            score = 2 * cells.gains[cell] / (kept + goal.usual) - cost / goal.usual + goal.lengths[kept]
            if score > scores[-1]:
                _offer(cells, cell, kept, score, paths, scores)
            if word + 1 < end and kept + 1 < len(goal.lengths):
                _keep(lattice, goal, cells, first, cell, word + 1, 0.0)
                for skip in range(lattice.skip_bounds[word + 1], lattice.skip_bounds[word + 2]):
                    _keep(
                        lattice, goal, cells, first, cell, lattice.skip_nexts[skip], lattice.skip_costs[skip]
                    )
            following, cells.chain[cell] = cells.chain[cell], _FREE
            cell = following


@hot
def _keep(
    lattice: Lattice, goal: Goal, cells: _Cells, first: int, parent: int, word: int, cost: float
) -> None:
    """Extends a path, or starts one, by a word; unless a better path has reached that cell."""
    gain, chars, used, kept, state = 0.0, lattice.widths[word], 0, 1, lattice.states[word]
    if parent != _NONE:
        gain, used = cells.gains[parent], cells.used[parent]
        cost += cells.costs[parent] + lattice.tolls[word]
        chars += cells.chars[parent] + max(lattice.gaps[word], lattice.gaps[cells.words[parent] + 1])
        kept, state = parent // _STATES % len(goal.lengths) + 1, parent % _STATES
    if chars > goal.most_chars or (state == PHRASE and lattice.opens_clause[word]):
        return
    if state != PHRASE:
        effect = lattice.effects[word]
        state = WHOLE if effect == COMPLETES else OPEN if effect == REOPENS else state
    if not used & lattice.bits[word]:
        gain += lattice.gains[word]
    cell = ((word - first) * len(goal.lengths) + kept) * _STATES + state
    if cells.chain[cell] == _FREE:
        cells.chain[cell], cells.heads[word - first] = cells.heads[word - first], cell
    elif gain - cost <= cells.gains[cell] - cells.costs[cell]:
        return
    cells.gains[cell], cells.costs[cell], cells.parents[cell], cells.words[cell] = gain, cost, parent, word
    cells.chars[cell], cells.used[cell] = chars, used | lattice.bits[word]


@hot
def _offer(cells: _Cells, cell: int, kept: int, score: float, paths: Array, scores: Array) -> None:
    place = len(scores) - 1
    while place > 0 and scores[place - 1] < score:
        scores[place] = scores[place - 1]
        for i in range(paths.shape[1]):
            paths[place, i] = paths[place - 1, i]
        place -= 1
    scores[place] = score
    for i in range(paths.shape[1] - 1, -1, -1):
        paths[place, i] = cells.words[cell] if i < kept else -1
        if i < kept:
            cell = cells.parents[cell]
