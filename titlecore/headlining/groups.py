"""Operations on flat arrays whose rows fall into consecutive groups, mostly one a document.

Group `g` is rows `bounds[g]` to `bounds[g + 1]`. No result for one group depends on another group.
"""

import numpy as np

from titlecore.kernels.jit import Array, compiled, inlined
from titlecore.text.keys import slot_of


def bounds_of(sizes: Array) -> Array:
    bounds = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=bounds[1:])
    return bounds


def owners_of(bounds: Array) -> Array:
    """Each row's group."""
    return np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))


def ranges(starts: Array, sizes: Array) -> Array:
    """The ranges of `sizes[i]` numbers from `starts[i]`, end to end."""
    bounds = bounds_of(sizes)
    return np.arange(bounds[-1]) + np.repeat(starts - bounds[:-1], sizes)


def best(scores: Array, bounds: Array, most: int) -> tuple[Array, Array]:
    """Each group's `most` highest rows, best first and ties to the earlier; and the bounds of those."""
    kept = bounds_of(np.minimum(np.diff(bounds), most))
    return _best(scores.astype(np.float64), bounds, kept), kept


@compiled
def _best(scores: Array, bounds: Array, kept: Array) -> Array:
    rows = np.empty(kept[-1], np.int64)
    for group in range(len(bounds) - 1):
        first, end = kept[group], kept[group]
        for row in range(bounds[group], bounds[group + 1]):
            if end < kept[group + 1]:
                end += 1
            elif end == first or scores[row] <= scores[rows[end - 1]]:
                continue
            place = end - 1
            while place > first and scores[rows[place - 1]] < scores[row]:
                rows[place] = rows[place - 1]
                place -= 1
            rows[place] = row
    return rows


@compiled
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


@compiled
def distinct(keys: Array, bounds: Array) -> tuple[Array, Array, Array]:
    """Numbers each group's distinct keys in order of appearance, going on from group to group.

    Returns each row's number, each number's first row, and the groups' bounds in numbers.
    """
    numbers, firsts = np.empty(len(keys), np.int64), np.empty(len(keys), np.int64)
    number_bounds = np.zeros(len(bounds), np.int64)
    slots = new_slots(len(keys))
    count = 0
    for group in range(len(bounds) - 1):
        size = clear_slots(slots, bounds[group + 1] - bounds[group])
        for row in range(bounds[group], bounds[group + 1]):
            slot = slot_of(slots, size, keys, keys[row])
            if slots[slot] < 0:
                slots[slot] = row
                numbers[row], firsts[count] = count, row
                count += 1
            else:
                numbers[row] = numbers[slots[slot]]
        number_bounds[group + 1] = count
    return numbers, firsts[:count], number_bounds


@compiled
def locate(keys: Array, bounds: Array, wanted: Array, wanted_bounds: Array) -> Array:
    """For each wanted key, its first row among the `keys` of the same group, or -1."""
    found = np.empty(len(wanted), np.int64)
    slots = new_slots(len(keys))
    for group in range(len(bounds) - 1):
        size = clear_slots(slots, bounds[group + 1] - bounds[group])
        for row in range(bounds[group + 1] - 1, bounds[group] - 1, -1):
            slots[slot_of(slots, size, keys, keys[row])] = row
        for i in range(wanted_bounds[group], wanted_bounds[group + 1]):
            found[i] = slots[slot_of(slots, size, keys, wanted[i])]
    return found


@compiled
def highest(values: Array, numbers: Array, size: int) -> Array:
    """The highest value for each number below `size`; 0 where there is none, or only negative ones."""
    found = np.zeros(size, np.float32)
    for i in range(len(values)):
        found[numbers[i]] = max(found[numbers[i]], values[i])
    return found


@compiled
def total(values: Array, numbers: Array, size: int) -> Array:
    """The sum of the values for each number below `size`."""
    found = np.zeros(size, np.float32)
    for i in range(len(values)):
        found[numbers[i]] += values[i]
    return found
