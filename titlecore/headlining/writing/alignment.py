"""Aligns runs of a body's words with its title, by their longest common subsequence."""

from typing import NamedTuple

import numpy as np

from titlecore.headlining.words import SegmentedTexts
from titlecore.kernels.jit import Array, hot
from titlecore.text.keys import span_keys

_BEGINNING = 5


class _Runs(NamedTuple):
    keys: Array
    starts: Array
    ends: Array


def align(keys: Array, bounds: Array, owners: Array, title_keys: Array, title_bounds: Array) -> Array:
    """For each of `keys`, the title word that it stands for, or -1. `owners` has each run's text."""
    runs = _Runs(keys, bounds[:-1], bounds[1:])
    titles = _Runs(title_keys, title_bounds[owners], title_bounds[owners + 1])
    shape = [(each.ends - each.starts).max(initial=0) + 1 for each in (runs, titles)]
    found = np.full(len(keys), -1)
    _align(runs, titles, np.zeros(shape, np.int32), found)
    return found


def beginnings(words: SegmentedTexts) -> Array:
    """Keys that most forms of a word share."""
    return span_keys(words.folded, words.starts, np.minimum(words.starts + _BEGINNING, words.ends))


@hot
def _align(runs: _Runs, titles: _Runs, common: Array, found: Array) -> None:
    """`common[i, j]` is for the last `i` words of a run and the last `j` of its title."""
    for run in range(len(runs.starts)):
        end, title_end = runs.ends[run], titles.ends[run]
        size, title_size = end - runs.starts[run], title_end - titles.starts[run]
        for i in range(1, size + 1):
            for j in range(1, title_size + 1):
                matched = common[i - 1, j - 1] + (runs.keys[end - i] == titles.keys[title_end - j])
                common[i, j] = max(matched, common[i - 1, j], common[i, j - 1])
        i, j = size, title_size
        while common[i, j]:
            if runs.keys[end - i] == titles.keys[title_end - j]:
                found[end - i] = title_end - j
                i, j = i - 1, j - 1
            elif common[i, j - 1] == common[i, j]:
                j -= 1
            else:
                i -= 1
