"""The title words that a method selects for each document."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from titlecore.headlining.groups import best
from titlecore.headlining.tables import Counts
from titlecore.headlining.words import SegmentedTexts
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


def select(words: SegmentedTexts, scores: Array, most: int) -> Selection:
    """The types with the highest scores. Ties go to the earlier word."""
    types, bounds = best(scores, words.type_bounds, most)
    return Selection(words.type_keys[types], scores[types], words.spell(words.firsts[types]), bounds)


def tf_idf(words: SegmentedTexts, counts: Counts) -> Array:
    return words.frequencies * np.log((counts.documents + 1) / (counts.words(words.type_keys).bodies + 1))
