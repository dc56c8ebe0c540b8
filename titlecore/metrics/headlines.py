"""How close a headline is to the real title: word overlap and ROUGE-L, with no stop list or stemming."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from titlecore.text.batch import Texts
from titlecore.text.characters import SYMBOL
from titlecore.text.segmenter import Segmenter


class Overlap(NamedTuple):
    precision: float
    recall: float
    f1: float


def word_keys(texts: Sequence[str], segmenter: Segmenter) -> list[list[int]]:
    """Each text's words, as keys that ignore case, width and Chinese script.

    A word is a letter or digit followed by letters, marks, digits, ZWNJ and ZWJ, less any joiner at its end.
    Han is cut by the segmenter's dictionary.
    """
    tokens = Texts(list(texts), segmenter).normalised().tokens
    words = np.flatnonzero(tokens.kinds != SYMBOL)
    keys, bounds = tokens.keys[words].tolist(), np.searchsorted(words, tokens.bounds).tolist()
    return [keys[start:end] for start, end in zip(bounds, bounds[1:], strict=False)]


def title_word_overlap(selected: Iterable[Hashable], title: Iterable[Hashable]) -> Overlap:
    """Compares the two as sets. A corpus's figure is the mean over its documents."""
    ours, theirs = set(selected), set(title)
    return _overlap(len(ours & theirs), len(ours), len(theirs))


def rouge_l(headline: Sequence[Hashable], title: Sequence[Hashable]) -> float:
    """The F1 of the longest common subsequence of words."""
    places: dict[Hashable, int] = {}
    for place, word in enumerate(title):
        places[word] = places.get(word, 0) | 1 << place
    # A row of the usual table as bits: a 0 marks each place where the common length grows.
    row = everything = (1 << len(title)) - 1
    for word in headline:
        matches = row & places.get(word, 0)
        row = ((row + matches) | (row - matches)) & everything
    return _overlap(len(title) - row.bit_count(), len(headline), len(title)).f1


def _overlap(common: int, ours: int, theirs: int) -> Overlap:
    if not common:
        return Overlap(0.0, 0.0, 0.0)
    return Overlap(common / ours, common / theirs, 2 * common / (ours + theirs))
