"""The one shape that every statistic has: rows of (key, sub, count), sorted by key and then sub.

`key` is what is counted, mostly the key of a string. `sub` tells apart several counts of one key (a context
word, a kind of mark), and is 0 where there is just one. Tables add and subtract exactly, in any order.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from titlecore.kernels.jit import Array, compiled, hot, inlined, prefetch
from titlecore.text.keys import extend


class Table(NamedTuple):
    """`rows` is uint64, of shape (n, 3). No pair of key and sub stands twice, and no count is 0."""

    rows: Array

    @property
    def keys(self) -> Array:
        return np.ascontiguousarray(self.rows[:, 0])

    @property
    def subs(self) -> Array:
        return np.ascontiguousarray(self.rows[:, 1])

    @property
    def counts(self) -> Array:
        return np.ascontiguousarray(self.rows[:, 2]).view(np.int64)


def no_rows() -> Array:
    return np.zeros((0, 3), np.uint64)


def add_tables(tables: Sequence[Array]) -> Array:
    """The sum of sorted rows. Counts wrap, so negated ones subtract."""
    tables = [rows for rows in tables if len(rows)] or [no_rows()]
    while len(tables) > 1:
        # Smallest first, so that one large table is copied only once.
        tables.sort(key=len, reverse=True)
        tables.append(_merge(tables.pop(), tables.pop()))
    return tables[0]


@hot
def fingerprint(rows: Array) -> int:
    """A hash of the rows that adds up, modulo 2**64, over any parting of a table."""
    total = np.uint64(0)
    for i in range(len(rows)):
        total += extend(extend(extend(rows[i, 0], 1), rows[i, 1]), rows[i, 2])
    return total  # type: ignore[return-value]


class Accumulator:
    """Adds up rows that come in any order, in an open-addressed table where a count of 0 is a free slot."""

    def __init__(self) -> None:
        self._slots = np.zeros((64, 3), np.uint64)
        self.size = 0

    def add(self, keys: Array, subs: Array, counts: Array) -> None:
        """All three are uint64. `subs` and `counts` may have one element, which then serves every key."""
        done = 0
        while True:
            done, self.size = _accumulate(self._slots, self.size, keys, subs, counts, done)
            if done == len(keys):
                return
            self._slots = _grown(self._slots, 4 if len(self._slots) < 1 << 18 else 2)

    def rows(self) -> Array:
        rows = _occupied(self._slots, self.size)
        rows = rows.take(np.argsort(rows[:, 0]), axis=0)
        for start, end in _sort_short_groups(rows).tolist():
            rows[start:end] = rows[start:end].take(np.argsort(rows[start:end, 1]), axis=0)
        return rows


@inlined
def _home(slots: Array, key: Any, sub: Any) -> Any:
    return (extend(extend(key, 0), sub) >> np.uint64(20)) & np.uint64(len(slots) - 1)


@inlined
def _slot_of(slots: Array, key: Any, sub: Any) -> Any:
    slot = _home(slots, key, sub)
    while (slots[slot, 2] != 0) & ((slots[slot, 0] != key) | (slots[slot, 1] != sub)):
        slot = (slot + np.uint64(1)) & np.uint64(len(slots) - 1)
    return slot


@inlined
def _copy_row(target: Array, i: int, source: Array, j: int) -> None:
    target[i, 0], target[i, 1], target[i, 2] = source[j, 0], source[j, 1], source[j, 2]


@hot
def _accumulate(
    slots: Array, size: int, keys: Array, subs: Array, counts: Array, first: int
) -> tuple[int, int]:
    """Adds rows from `first` on, until the table is crowded. Returns the next row, and the table's size."""
    for i in range(first, len(keys)):
        if size * 10 > len(slots) * 6:
            return i, size
        ahead = min(i + 16, len(keys) - 1)
        prefetch(slots, 3 * np.int64(_home(slots, keys[ahead], subs[min(ahead, len(subs) - 1)])) + 1)
        sub, count = subs[min(i, len(subs) - 1)], counts[min(i, len(counts) - 1)]
        slot = _slot_of(slots, keys[i], sub)
        if slots[slot, 2] == 0 and count != 0:
            slots[slot, 0], slots[slot, 1] = keys[i], sub
            size += 1
        slots[slot, 2] += count
    return len(keys), size


@compiled
def _grown(slots: Array, factor: int) -> Array:
    larger = np.zeros((len(slots) * factor, 3), np.uint64)
    for i in range(len(slots)):
        if slots[i, 2] != 0:
            _copy_row(larger, _slot_of(larger, slots[i, 0], slots[i, 1]), slots, i)
    return larger


@compiled
def _occupied(slots: Array, size: int) -> Array:
    rows = np.empty((size + 1, 3), np.uint64)
    count = 0
    for i in range(len(slots)):
        _copy_row(rows, count, slots, i)
        count += slots[i, 2] != 0
    return rows[:size]


@compiled
def _sort_short_groups(rows: Array) -> Array:
    """Sorts by sub within each short run of one key. Returns the (start, end) of the long runs."""
    short = 96
    long_groups = np.empty((len(rows) // short + 1, 2), np.int64)
    count = start = 0
    while start < len(rows):
        end = start + 1
        while end < len(rows) and rows[end, 0] == rows[start, 0]:
            end += 1
        if end - start > short:
            long_groups[count, 0], long_groups[count, 1] = start, end
            count += 1
        else:
            for i in range(start + 1, end):
                sub, value = rows[i, 1], rows[i, 2]
                j = i
                while j > start and rows[j - 1, 1] > sub:
                    rows[j, 1], rows[j, 2] = rows[j - 1, 1], rows[j - 1, 2]
                    j -= 1
                rows[j, 1], rows[j, 2] = sub, value
        start = end
    return long_groups[:count]


@compiled
def _merge(left: Array, right: Array) -> Array:
    merged = np.empty((len(left) + len(right), 3), np.uint64)
    i = j = count = 0
    while i < len(left) and j < len(right):
        if left[i, 0] == right[j, 0] and left[i, 1] == right[j, 1]:
            _copy_row(merged, count, left, i)
            merged[count, 2] += right[j, 2]
            i += 1
            j += 1
        elif left[i, 0] < right[j, 0] or (left[i, 0] == right[j, 0] and left[i, 1] < right[j, 1]):
            _copy_row(merged, count, left, i)
            i += 1
        else:
            _copy_row(merged, count, right, j)
            j += 1
        count += merged[count, 2] != 0
    for rest in (left[i:], right[j:]):
        for k in range(len(rest)):
            _copy_row(merged, count, rest, k)
            count += 1
    return merged[:count]
