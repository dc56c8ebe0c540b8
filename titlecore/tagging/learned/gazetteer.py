"""The gazetteer: what the corpus, the catalogues and the labelled files say of a string."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from titlecore.arrays import Arrays
from titlecore.kernels.jit import Array, compiled
from titlecore.tagging.matching import Matches, Search, StringSet
from titlecore.tagging.passages import Passages
from titlecore.tagging.statistics import IN_CATALOGUE, IN_LABELS, IN_MARKS, IN_QUOTES
from titlecore.text.keys import build_index, extend, find, find_all, span_keys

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
    """A string that the model has both counted and inherited gets the higher of each pair of counts."""

    def __init__(self, tables: Arrays, learned: Arrays) -> None:
        self._own = StringSet.stored(tables, "known")
        self._documents, self._learned = tables["known_documents"], learned
        self.boilerplate = tables["boilerplate_keys"]
        self._inherited = StringSet.stored(learned, "inherited") if "inherited_keys" in learned else None
        self._search = Search.of([self._own, self._inherited] if self._inherited else [self._own])

    def matches(self, passages: Passages) -> tuple[Matches, Array]:
        """The known strings in the passages, and their keys."""
        found = self._search.matches(passages)
        return found, span_keys(passages.codes, found.starts, found.ends)

    def counts(self, keys: Array, owners: Array, withheld: Withheld = NOTHING_WITHHELD) -> Array:
        """A row of `COLUMNS` document counts for each string. Those of an unknown one are 0."""
        learned, counts = self._learned, np.zeros((len(keys), COLUMNS), np.int32)
        _raise(counts, self._own.find(keys), self._documents, 0)
        if "unlabelled_keys" in learned:
            entries = find_all(learned["unlabelled_slots"], learned["unlabelled_keys"], keys)
            _raise(counts, entries, learned["unlabelled_counts"].reshape(-1, 1), LEFT_UNLABELLED)
        if self._inherited:
            _raise(counts, self._inherited.find(keys), learned["inherited_documents"], 0)
        _withhold(counts, own_keys(keys, owners) if len(withheld.keys) else keys, withheld)
        return counts


@compiled
def _raise(counts: Array, entries: Array, table: Array, first_column: int) -> None:
    """Raises each row of `counts` to its entry's row of `table`, if it has an entry."""
    for i in range(len(entries)):
        for column in range(table.shape[1] if entries[i] >= 0 else 0):
            counts[i, first_column + column] = max(
                counts[i, first_column + column], table[entries[i], column]
            )


@compiled
def _withhold(counts: Array, own: Array, withheld: Withheld) -> None:
    for i in range(len(counts)):
        found = find(withheld.slots, withheld.keys, own[i])
        if found >= 0:
            kept = extend(own[i], 0) & np.uint64(1023) >= withheld.forgotten * 1024
            for column in range(COLUMNS):
                counts[i, column] = kept * max(counts[i, column] - (withheld.columns[found] >> column & 1), 0)
        # The tables keep no more than this of a string that was never a title.
        if counts[i, IN_MARKS] + counts[i, IN_CATALOGUE] + counts[i, IN_LABELS] == 0:
            counts[i, IN_PLAIN] = counts[i, LEFT_UNLABELLED] = 0
            if counts[i, IN_QUOTES] < 2:
                counts[i, IN_QUOTES] = 0


def strengths(counts: Array, lengths: Array) -> Array:
    """Roughly the share of each string's uses that are titles. It orders matches; the weights are learned."""
    listed = (counts[:, IN_CATALOGUE] > 0) * np.minimum(lengths - 1, 4) * 0.25
    titles = counts[:, IN_MARKS] + 3.0 * counts[:, IN_LABELS] + listed
    others = 0.5 * counts[:, IN_PLAIN] + 3.0 * counts[:, LEFT_UNLABELLED:].sum(axis=1)
    return titles / (titles + others + 1)
