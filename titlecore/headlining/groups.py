"""Operations on flat arrays whose rows fall into consecutive groups, mostly one a document.

Group `g` is rows `bounds[g]` to `bounds[g + 1]`. No result for one group depends on another group.
"""

from typing import NamedTuple

import numpy as np

from titlecore.kernels.jit import Array, hot, inlined

_ROW, _PLACE, _TIES = range(3)  # What `_best` notes of the rivals for a group's places.


def bounds_of(sizes: Array) -> Array:
    bounds = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=bounds[1:])
    return bounds


def owners_of(bounds: Array) -> Array:
    """Each row's group."""
    return _sequences(np.arange(len(bounds) - 1), bounds, 0)


def ranges(starts: Array, sizes: Array) -> Array:
    """The ranges of `sizes[i]` numbers from `starts[i]`, end to end."""
    return _sequences(starts, bounds_of(sizes), 1)


def _sequences(starts: Array, bounds: Array, step: int) -> Array:
    found = np.empty(bounds[-1], np.int64)
    _fill_sequences(_integers(starts), _integers(bounds), step, found)
    return found


@hot
def _fill_sequences(starts: Array, bounds: Array, step: int, found: Array) -> None:
    for group in range(len(starts)):
        value = starts[group]
        for row in range(np.uint64(bounds[group]), np.uint64(bounds[group + 1])):
            found[row] = value
            value += step


def running_count(marked: Array) -> Array:
    """How many rows are marked, up to and including each. NumPy's `cumsum` takes several times as long."""
    counts = np.empty(len(marked), np.int64)
    _count(marked, counts)
    return counts


@hot
def _count(marked: Array, counts: Array) -> None:
    count = 0
    for row in range(len(marked)):
        count += marked[row]
        counts[row] = count


def best(scores: Array, bounds: Array, most: int) -> tuple[Array, Array]:
    """Each group's `most` highest rows, best first and ties to the earlier; and the bounds of those."""
    sizes = bounds[1:] - bounds[:-1]
    kept = bounds_of(np.minimum(sizes, most))
    room = sizes.max(initial=0) + 1
    rows, rivals = np.empty(kept[-1] + room, np.int64), np.empty((3, room), np.int64)
    _best(scores.astype(np.float64), _integers(bounds), kept, np.empty(room), rivals, rows)
    return rows[: kept[-1]], kept


@hot
def _best(scores: Array, bounds: Array, kept: Array, values: Array, rivals: Array, rows: Array) -> None:
    """A row's place is the number of rows that beat it. Counting them takes no branch, as sorting would.

    The rows that are not kept spill into the next group's places. A NaN is the lowest score.
    """
    for group in range(len(bounds) - 1):
        first, end, most = bounds[group], bounds[group + 1], kept[group + 1] - kept[group]
        # Deal the rows into `most` hands. Each has one that reaches the floor, so no lower row is needed,
        # and at most that many which are level with it.
        floor = np.inf
        for row in range(first, first + most):
            top = -np.inf
            while row < end:
                top = scores[np.uint64(row)] if scores[np.uint64(row)] > top else top
                row += most
            floor = top if top < floor else floor
        count, level = np.uint64(0), 0
        for row in range(first, end if most else first):
            score = scores[np.uint64(row)] if scores[np.uint64(row)] > -np.inf else -np.inf
            values[count], rivals[_ROW, count], rivals[_TIES, count] = score, row, 0
            level += score == floor
            count += np.uint64((score > floor) | (score == floor) & (level <= most))
        for i in range(count):
            place = 0
            for other in range(count):
                place += values[other] > values[i]
            rivals[_PLACE, i] = place
        for i in range(count):
            place = rivals[_PLACE, i]
            rows[np.uint64(kept[group] + place + rivals[_TIES, place])] = rivals[_ROW, i]
            rivals[_TIES, place] += 1


def new_slots(entries: int) -> Array:
    """Room for a set of up to so many keys. Only what `clear_slots` frees is ever touched."""
    return np.empty(6 * entries + 4, np.int32)


@inlined
def clear_slots(slots: Array, entries: int) -> int:
    """Frees a power of two of slots, 3 to 6 times `entries` or else 4, and returns how many."""
    size = 4
    while size < 3 * entries:
        size *= 2
    for slot in range(size):
        slots[slot] = -1
    return size


class _Table(NamedTuple):
    """Open addressing. A slot is free if its value is from an earlier group, so none is ever cleared."""

    keys: Array
    values: Array

    @classmethod
    def for_groups(cls, bounds: Array) -> "_Table":
        size = max(4 << int((bounds[1:] - bounds[:-1]).max(initial=0)).bit_length(), 2048)
        return cls(np.empty(size, np.uint64), np.full(size, -1))


@hot
def _slot(table: _Table, key: np.uint64, least: int) -> np.uint64:
    """The slot that has the key with a value of at least `least`, or else the free one for it."""
    last = np.uint64(len(table.keys) - 1)
    slot = key >> np.uint64(24) & last
    while (table.values[slot] >= least) & (table.keys[slot] != key):
        slot = slot + np.uint64(1) & last
    return slot


def distinct(keys: Array, bounds: Array) -> tuple[Array, Array, Array]:
    """Numbers each group's distinct keys in order of appearance, going on from group to group.

    Returns each row's number, each number's first row, and the groups' bounds in numbers.
    """
    numbers, firsts = np.empty((2, len(keys)), np.int64)
    number_bounds, bounds = np.zeros(len(bounds), np.int64), _integers(bounds)
    _number(keys, bounds, _Table.for_groups(bounds), numbers, firsts, number_bounds)
    return numbers, firsts[: number_bounds[-1]], number_bounds


@hot
def _number(
    keys: Array, bounds: Array, table: _Table, numbers: Array, firsts: Array, number_bounds: Array
) -> None:
    for group in range(len(bounds) - 1):
        least = count = number_bounds[group]
        for row in range(np.uint64(bounds[group]), np.uint64(bounds[group + 1])):
            slot = _slot(table, keys[row], least)
            is_new = table.values[slot] < least
            numbers[row] = table.values[slot] = max(table.values[slot], count * is_new)
            table.keys[slot], firsts[np.uint64(count)] = keys[row], row
            count += is_new
        number_bounds[group + 1] = count


def locate(keys: Array, bounds: Array, wanted: Array, wanted_bounds: Array) -> Array:
    """For each wanted key, its first row among the `keys` of the same group, or -1."""
    found = np.empty(len(wanted), np.int64)
    _locate(keys, bounds, _Table.for_groups(bounds), wanted, wanted_bounds, found)
    return found


@hot
def _locate(
    keys: Array, bounds: Array, table: _Table, wanted: Array, wanted_bounds: Array, found: Array
) -> None:
    for group in range(len(bounds) - 1):
        first = bounds[group]
        if wanted_bounds[group] < wanted_bounds[group + 1]:
            for row in range(bounds[group + 1] - 1, first - 1, -1):
                slot = _slot(table, keys[row], first)
                table.keys[slot], table.values[slot] = keys[row], row
            for i in range(wanted_bounds[group], wanted_bounds[group + 1]):
                row = table.values[_slot(table, wanted[i], first)]
                found[i] = row | -(row < first)


def highest(values: Array, numbers: Array, size: int) -> Array:
    """The highest value for each number below `size`; 0 where there is none, or only negative ones."""
    found = np.zeros(size, np.float32)
    _raise(values.astype(np.float32, copy=False), numbers, found)
    return found


@hot
def _raise(values: Array, numbers: Array, found: Array) -> None:
    for i in range(len(values)):
        number = np.uint64(numbers[i])
        found[number] = max(found[number], values[i])


def total(values: Array, numbers: Array, size: int) -> Array:
    """The sum of the values for each number below `size`, which is rounded to float32 at every step."""
    found = np.zeros(size, np.float32)
    _add(values.astype(np.float64, copy=False), numbers, found)
    return found


@hot
def _add(values: Array, numbers: Array, found: Array) -> None:
    for i in range(len(values)):
        found[np.uint64(numbers[i])] += values[i]


def _integers(values: Array) -> Array:
    """Of the one type that the loops are compiled for."""
    return np.ascontiguousarray(values, np.int64)
