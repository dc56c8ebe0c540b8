"""Title words chosen by a formula: the published method's two, and those that need no titles."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from titlecore.headlining.groups import best
from titlecore.headlining.tables import Counts
from titlecore.headlining.words import Words
from titlecore.kernels.jit import Array


class Selection(NamedTuple):
    """Each document's title words, best first: rows `bounds[d]` to `bounds[d + 1]`."""

    keys: Array
    scores: Array
    spellings: list[str]
    bounds: Array

    def lists(self) -> list[list[str]]:
        bounds = self.bounds.tolist()
        return [self.spellings[start:end] for start, end in zip(bounds, bounds[1:], strict=False)]


def select(words: Words, scores: Array, most: int) -> Selection:
    """The types with the highest scores. Ties go to the earlier word."""
    types, bounds = best(scores, words.type_bounds, most)
    return Selection(words.type_keys[types], scores[types], words.spell(words.firsts[types]), bounds)


def bmw(words: Words, counts: Counts) -> Array:
    """P(in the title | in the body) of each type, unsmoothed as published: 0 for a word never seen."""
    found = counts.words(words.type_keys)
    return found.both / np.maximum(found.titled, 1)


def bmw_tf(words: Words, counts: Counts) -> Array:
    found = counts.words(words.type_keys)
    return words.frequencies * found.both / np.maximum(found.titled, 1)


def tf_idf(words: Words, counts: Counts) -> Array:
    return words.frequencies * np.log((counts.documents + 1) / (counts.words(words.type_keys).bodies + 1))


FORMULAS = {"bmw": bmw, "bmw-tf": bmw_tf}
