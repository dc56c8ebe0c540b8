"""The gazetteer: what the corpus, the catalogues and the labelled files say of a string."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from titlecore.arrays import Arrays
from titlecore.kernels.jit import Array, compiled
from titlecore.tagging.matching import StringSet
from titlecore.tagging.statistics import IN_CATALOGUE, IN_LABELS, IN_MARKS, IN_QUOTES
from titlecore.text.keys import build_index, extend, find

# Counts of documents have the four columns of `statistics.STRINGS`, and these. The tables hold five.
IN_PLAIN = 4  # The documents that have the string only as ordinary text.
LEFT_UNLABELLED = 5  # The labelled documents that have the string, and not as a title.
COLUMNS = 6
LEAST_STRENGTH = 0.015


class Withheld(NamedTuple):
    """What a training document added to the counts itself, and so must not learn from.

    `keys` are `own_keys`, and `columns` has a bit for each column that the document added 1 to. A share of
    all strings is also `forgotten`, since new text has more new titles than the corpus has of its own.
    """

    keys: Array
    slots: Array
    columns: Array
    forgotten: float

    @classmethod
    def of(cls, keys: Array, columns: Array, forgotten: float) -> Withheld:
        distinct, positions = np.unique(keys, return_inverse=True)
        bits = np.zeros(len(distinct), np.int64)
        np.bitwise_or.at(bits, positions, 1 << columns)
        bits[bits & (1 << IN_MARKS | 1 << IN_QUOTES) > 0] &= ~(1 << IN_PLAIN)
        bits[bits & 1 << IN_LABELS > 0] &= ~(1 << LEFT_UNLABELLED)
        return cls(distinct, build_index(distinct), bits, forgotten)


NOTHING_WITHHELD = Withheld(np.zeros(0, np.uint64), np.full(1, -1, np.int32), np.zeros(0, np.int64), 0.0)


def own_keys(keys: Array, owners: Array) -> Array:
    """One key for each string in each passage."""
    return keys + owners.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)


class Gazetteer:
    def __init__(self, tables: Arrays, learned: Arrays) -> None:
        self.strings = StringSet.stored(tables, "known")
        self._documents = tables["known_documents"]
        self._unlabelled = tuple(learned[f"unlabelled_{part}"] for part in ("keys", "slots", "counts"))

    def counts(self, entries: Array, keys: Array, owners: Array, withheld: Withheld) -> Array:
        """A row of `COLUMNS` document counts for each of `entries`, which may be -1."""
        own = own_keys(keys, owners) if len(withheld.keys) else keys
        return _counts(entries.astype(np.int64), keys, own, self._documents, self._unlabelled, withheld)


@compiled
def _counts(
    entries: Array, keys: Array, own: Array, documents: Array, unlabelled: Any, withheld: Withheld
) -> Array:
    unlabelled_keys, unlabelled_slots, unlabelled_counts = unlabelled
    counts = np.zeros((len(entries), COLUMNS), np.int32)
    for i in range(len(entries)):
        if entries[i] < 0:
            continue
        for column in range(LEFT_UNLABELLED):
            counts[i, column] = documents[entries[i], column]
        found = find(unlabelled_slots, unlabelled_keys, keys[i])
        if found >= 0:
            counts[i, LEFT_UNLABELLED] = unlabelled_counts[found]
        found = find(withheld.slots, withheld.keys, own[i])
        if found >= 0:
            for column in range(COLUMNS):
                counts[i, column] = max(counts[i, column] - (withheld.columns[found] >> column & 1), 0)
            if extend(keys[i], 0) & np.uint64(1023) < withheld.forgotten * 1024:
                counts[i, IN_MARKS] = counts[i, IN_QUOTES] = 0
        # The tables keep no more than this of a string that was never a title.
        if counts[i, IN_MARKS] + counts[i, IN_CATALOGUE] + counts[i, IN_LABELS] == 0:
            counts[i, IN_PLAIN] = counts[i, LEFT_UNLABELLED] = 0
            if counts[i, IN_QUOTES] < 2:
                counts[i, IN_QUOTES] = 0
    return counts


def strengths(counts: Array, lengths: Array) -> Array:
    """Roughly the share of each string's uses that are titles. It orders matches; the weights are learned."""
    listed = (counts[:, IN_CATALOGUE] > 0) * np.minimum(lengths - 1, 4) * 0.25
    titles = counts[:, IN_MARKS] + 3.0 * counts[:, IN_LABELS] + listed
    others = 0.5 * counts[:, IN_PLAIN] + 3.0 * counts[:, LEFT_UNLABELLED:].sum(axis=1)
    return titles / (titles + others + 1)
