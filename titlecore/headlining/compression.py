"""The best paths through some sentences, by dynamic programming over (word, words kept, state).

A path's score is the title-word F1 that its words' chances lead one to expect, less the costs of its cuts, plus a
term for its length.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from titlecore.compiled import Array, hot, inlined
from titlecore.headlining.grammar.cuts import COMPLETES, OPEN, PHRASE, REOPENS, ROUGH, WHOLE

_STATES = 3


class Lattice(NamedTuple):
    """By word, unless stated. Sentences are `bounds` in words, and texts are `text_bounds` in sentences."""

    bounds: Array
    text_bounds: Array
    gains: Array
    bits: Array  # One bit for each distinct word of a sentence: a repeated word gains nothing.
    widths: Array  # In characters, of the word and of the gap before it.
    gaps: Array
    opens_clause: Array
    start: Array
    states: Array
    effects: Array
    end: Array  # By state and word.
    skip_bounds: Array  # The skips that drop a word first are its range of the next two.
    skip_nexts: Array
    skip_costs: Array


def best_paths(
    lattice: Lattice, lengths: Array, usual: float, most_chars: int, most: int
) -> tuple[Array, Array]:
    """For each text, `most` paths (words, padded with -1) and their scores (-inf for none), best first.

    `lengths[n]` is added to the score of a path of n words, and none is longer than `lengths` allows.
    """
    texts, longest = len(lattice.text_bounds) - 1, int(np.diff(lattice.bounds).max(initial=0))
    paths, scores = np.full((texts, most, len(lengths)), -1), np.full((texts, most), -np.inf)
    size = (longest + 1) * len(lengths) * _STATES
    numbers, links = np.empty((size, 2)), np.empty((size, 4), np.int64)
    heads, chain = np.empty(longest + 1, np.int64), np.full(size, -2)
    _search(lattice, lengths, usual, most_chars, numbers, links, heads, chain, paths, scores)
    return paths, scores


# A cell is a path that has just kept a word. `numbers` holds its gain and cost; `links` its cell before, its
# characters, its words' bits and its word. The cells in use for a word are a list: `heads`, then `chain` (-2: free).


@hot
def _search(
    lattice: Lattice,
    lengths: Array,
    usual: float,
    most_chars: int,
    numbers: Array,
    links: Array,
    heads: Array,
    chain: Array,
    paths: Array,
    scores: Array,
) -> None:
    width = len(lengths) * _STATES
    for text in range(len(scores)):
        for ceiling in (ROUGH - 0.5, np.inf):
            if scores[text, 0] > -np.inf:
                break
            for sentence in range(lattice.text_bounds[text], lattice.text_bounds[text + 1]):
                first, end = lattice.bounds[sentence], lattice.bounds[sentence + 1]
                for word in range(first, end):
                    heads[word - first] = -1
                for word in range(first, end):
                    if lattice.start[word] < ceiling:
                        _keep(
                            lattice,
                            -1,
                            word,
                            first,
                            lattice.start[word],
                            width,
                            most_chars,
                            numbers,
                            links,
                            heads,
                            chain,
                        )
                    cell = heads[word - first]
                    while cell >= 0:
                        kept, cost = cell % width // _STATES, lattice.end[cell % _STATES, word]
                        if cost < ceiling:
                            score = 2 * numbers[cell, 0] / (kept + usual) - (numbers[cell, 1] + cost) / usual
                            _offer(score + lengths[kept], cell, kept, links, paths[text], scores[text])
                        if word + 1 < end and kept + 1 < len(lengths):
                            for skip in range(
                                lattice.skip_bounds[word + 1] - 1, lattice.skip_bounds[word + 2]
                            ):
                                plain = skip < lattice.skip_bounds[word + 1]
                                to, cost = (
                                    (word + 1, 0.0)
                                    if plain
                                    else (lattice.skip_nexts[skip], lattice.skip_costs[skip])
                                )
                                _keep(
                                    lattice,
                                    cell,
                                    to,
                                    first,
                                    cost,
                                    width,
                                    most_chars,
                                    numbers,
                                    links,
                                    heads,
                                    chain,
                                )
                        cell = chain[cell]
                for word in range(first, end):
                    cell = heads[word - first]
                    while cell >= 0:
                        following = chain[cell]
                        chain[cell] = -2
                        cell = following


@inlined
def _keep(
    lattice: Lattice,
    parent: int,
    word: int,
    first: int,
    cost: float,
    width: int,
    most_chars: int,
    numbers: Array,
    links: Array,
    heads: Array,
    chain: Array,
) -> None:
    """Extends a path (-1: the empty one) by a word, unless a better one has reached that cell."""
    gain, chars, used, kept, state = 0.0, lattice.widths[word], 0, 1, lattice.states[word]
    if parent >= 0:
        gain, cost, used = numbers[parent, 0], cost + numbers[parent, 1], links[parent, 2]
        chars += links[parent, 1] + max(lattice.gaps[word], lattice.gaps[links[parent, 3] + 1])
        kept, state = parent % width // _STATES + 1, parent % _STATES
    if chars > most_chars or (state == PHRASE and lattice.opens_clause[word]):
        return
    if state != PHRASE:
        effect = lattice.effects[word]
        state = WHOLE if effect == COMPLETES else OPEN if effect == REOPENS else state
    if not used & lattice.bits[word]:
        gain += lattice.gains[word]
    cell = (word - first) * width + kept * _STATES + state
    if chain[cell] == -2:
        chain[cell], heads[word - first] = heads[word - first], cell
    elif gain - cost <= numbers[cell, 0] - numbers[cell, 1]:
        return
    numbers[cell, 0], numbers[cell, 1] = gain, cost
    links[cell, 0], links[cell, 1], links[cell, 2], links[cell, 3] = (
        parent,
        chars,
        used | lattice.bits[word],
        word,
    )


@inlined
def _offer(score: float, cell: int, kept: int, links: Array, paths: Array, scores: Array) -> None:
    place = len(scores) - 1
    if score <= scores[place]:
        return
    while place > 0 and scores[place - 1] < score:
        scores[place] = scores[place - 1]
        for i in range(paths.shape[1]):
            paths[place, i] = paths[place - 1, i]
        place -= 1
    scores[place] = score
    for i in range(paths.shape[1] - 1, -1, -1):
        paths[place, i] = links[cell, 3] if i < kept else -1
        if i < kept:
            cell = links[cell, 0]
