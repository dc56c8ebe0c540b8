"""How often a word in a given context is a title word, over the training sample."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from titlecore.arrays import Arrays
from titlecore.compiled import Array
from titlecore.counts.table import Accumulator, add_tables
from titlecore.text.keys import build_index, find_all

MOST_CONTEXTS = 600_000
_HALF = np.uint64(32)  # A count holds the words seen in its low half, and the title words in its high half.


def count_contexts(contexts: Iterable[tuple[Array, Array]]) -> Array:
    """The rows of a `Table`, from pairs of context keys and whether each one's word is in the title."""
    counted = Accumulator()
    for keys, labels in contexts:
        counted.add(keys, np.zeros(1, np.uint64), (labels.astype(np.uint64) << _HALF) + np.uint64(1))
    return counted.rows()


def _seen(rows: Array) -> Array:
    return rows[:, 2].astype(np.int32)


def frequent(rows: Array) -> tuple[Array, int]:
    """At most `MOST_CONTEXTS` rows, and how often a context had to be seen to be among them."""
    seen = _seen(rows)
    least = (
        int(np.partition(seen, -MOST_CONTEXTS - 1)[-MOST_CONTEXTS - 1]) + 1
        if len(rows) > MOST_CONTEXTS
        else 1
    )
    return rows[seen >= least], least


class Rates:
    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays

    @classmethod
    def learn(cls, rows: Array, least: int, without: Array) -> Rates:
        """From the rows of all documents, less the rows of those held out."""
        negated = without.copy()
        negated[:, 2] = -negated[:, 2]
        rows = add_tables([rows, negated])
        rows = rows[_seen(rows) >= least]
        keys = rows[:, 0].copy()
        counts = np.zeros((len(rows) + 1, 2), np.float32)  # A missing key finds the last row.
        counts[:-1, 0], counts[:-1, 1] = _seen(rows), rows[:, 2] >> _HALF
        return cls({"keys": keys, "index": build_index(keys), "counts": counts})

    def counts(self, keys: Array) -> tuple[Array, Array]:
        """How often each context was seen, and how often its word was in the title."""
        found = self.arrays["counts"].take(find_all(self.arrays["index"], self.arrays["keys"], keys), axis=0)
        return found[:, 0], found[:, 1]
