"""BMW's first phase: a word's score is P(it is in the title | it is in the body)."""

from __future__ import annotations

import numpy as np

from titlecore.headlining.tables import Counts
from titlecore.headlining.words import SegmentedTexts
from titlecore.kernels.jit import Array


def bmw(words: SegmentedTexts, counts: Counts) -> Array:
    """P(in the title | in the body) of each type, unsmoothed as published: 0 for a word never seen."""
    found = counts.words(words.type_keys)
    return found.both / np.maximum(found.titled, 1)


def bmw_tf(words: SegmentedTexts, counts: Counts) -> Array:
    found = counts.words(words.type_keys)
    return words.frequencies * found.both / np.maximum(found.titled, 1)


FORMULAS = {"bmw": bmw, "bmw-tf": bmw_tf}
