"""64-bit keys for strings, and look-up by key.

Stored counts are keyed by this hash, so it is part of the model format and must never change.
A key grows a character at a time, so a longest match needs no other trie than a set of prefix keys.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from titlecore.kernels.jit import Array, compiled, hot, inlined, prefetch
from titlecore.text.codes import Strings, encode

EMPTY = np.uint64(0x243F6A8885A308D3)  # The key of the empty string.
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)

# What `prefix_flags` says of a string.
WHOLE = 1  # It is in the set.
CONTINUES = 2  # A longer string of the set starts with it.
_FLAGS = np.uint64(WHOLE | CONTINUES)
AHEAD = 24  # Look-ups between asking for a cache line and reading it.


@inlined
def extend(key: Any, code: Any) -> Any:
    """The key of a string with one more character. It also joins two keys, or a key and a number."""
    mixed = (np.uint64(key) + np.uint64(code)) * _MULTIPLIER
    return mixed ^ (mixed >> np.uint64(29))


@compiled
def extend_all(keys: Array, codes: Array, starts: Array, ends: Array) -> Array:
    """Extends each key in place by the characters of its span, and returns `keys`."""
    for span in range(0, len(starts), 2):  # Two at a time, since each step of one waits for its last.
        other = min(span + 1, len(starts) - 1)
        key, other_key = keys[span], keys[other]
        both = max(min(ends[span] - starts[span], ends[other] - starts[other]), 0)
        for i in range(both):
            key = extend(key, codes[np.uint64(starts[span] + i)])
            other_key = extend(other_key, codes[np.uint64(starts[other] + i)])
        for i in range(starts[span] + both, ends[span]):
            key = extend(key, codes[i])
        for i in range(starts[other] + both, ends[other]):
            other_key = extend(other_key, codes[i])
        keys[span], keys[other] = key, other_key
    return keys


def span_keys(codes: Array, starts: Array, ends: Array) -> Array:
    return extend_all(np.full(len(starts), EMPTY), codes, starts, ends)


def string_keys(strings: Strings | Sequence[str]) -> Array:
    """The key of each string as it stands. Fold first where the look-up is to ignore script and case."""
    if not isinstance(strings, Strings):
        strings = encode(strings)
    return span_keys(strings.codes, strings.starts, strings.ends)


@inlined
def _home(key: Any, size: int) -> int:
    return np.int64((np.uint64(key) >> np.uint64(24)) & np.uint64(size - 1))  # type: ignore[return-value]


def _slots(count: int) -> int:
    return 1 << int(count * 1.5 + 1).bit_length()


def build_index(keys: Array) -> Array:
    """An open-addressed table for `find`, which gives a key's position in `keys` (its first, if several)."""
    index = np.full(_slots(len(keys)), -1, np.int32)
    _fill_index(index, keys)
    return index


@inlined
def slot_of(index: Array, size: int, keys: Array, key: Any) -> int:
    """Which of the first `size` slots, a power of two, has `key`'s position; or else the free one (-1)."""
    slot = _home(key, size)
    while index[slot] >= 0 and keys[index[slot]] != key:
        slot = (slot + 1) & (size - 1)
    return slot


@compiled
def _fill_index(index: Array, keys: Array) -> None:
    for i in range(len(keys)):
        slot = slot_of(index, len(index), keys, keys[i])
        if index[slot] < 0:
            index[slot] = i


@inlined
def find(index: Array, keys: Array, key: Any) -> int:
    """The position of `key` in `keys`, or -1."""
    return index[slot_of(index, len(index), keys, key)]


def find_all(index: Array, keys: Array, wanted: Array) -> Array:
    positions = np.full(len(wanted), -1, np.int32)
    if len(keys):
        _find_all(index, keys, np.ascontiguousarray(wanted), positions)
    return positions


@hot
def _find_all(index: Array, keys: Array, wanted: Array, positions: Array) -> None:
    last = len(wanted) - 1
    for i in range(len(wanted)):
        prefetch(index, _home(wanted[min(i + 2 * AHEAD, last)], len(index)))
        prefetch(keys, index[_home(wanted[min(i + AHEAD, last)], len(index))])
        positions[i] = find(index, keys, wanted[i])


def build_prefixes(strings: Strings) -> Array:
    """The set of all prefixes of `strings`, for `prefix_flags`.

    A slot is a key with flags in its low bits.
    """
    roomy = np.zeros(_slots(len(strings.codes)), np.uint64)
    _add_prefixes(roomy, strings.codes, strings.bounds)
    entries = np.sort(roomy[roomy != 0])
    table = np.zeros(_slots(len(entries)), np.uint64)
    _add_entries(table, entries)
    return table


@inlined
def _prefix_slot(table: Array, key: Any) -> int:
    slot = _home(key, len(table))
    while table[slot] != 0 and (table[slot] ^ np.uint64(key)) > _FLAGS:
        slot = (slot + 1) & (len(table) - 1)
    return slot


@compiled
def _add_prefixes(table: Array, codes: Array, bounds: Array) -> None:
    for string in range(len(bounds) - 1):
        key = EMPTY
        for i in range(bounds[string], bounds[string + 1]):
            key = extend(key, codes[i])
            flag = WHOLE if i + 1 == bounds[string + 1] else CONTINUES
            table[_prefix_slot(table, key)] |= (key & ~_FLAGS) | np.uint64(flag)


@compiled
def _add_entries(table: Array, entries: Array) -> None:
    for entry in entries:
        table[_prefix_slot(table, entry)] = entry


@inlined
def prefetch_prefix(table: Array, key: Any) -> None:
    """The four slots that `prefix_flags` reads may lie in two cache lines."""
    prefetch(table, _home(key, len(table)))
    prefetch(table, _home(key, len(table)) + 3)


def build_sieve(table: Array) -> Array:
    """Bits for `may_be_prefix`. They take a sixteenth of the table's room, and so stay in the cache."""
    sieve = np.zeros(max(len(table) // 2, 1), np.uint8)
    _fill_sieve(sieve, table)
    return sieve


@inlined
def _bit(sieve: Array, key: Any) -> tuple[Any, Any]:
    return (key >> np.uint64(40)) & np.uint64(len(sieve) - 1), (key >> np.uint64(8)) & np.uint64(7)


@hot
def _fill_sieve(sieve: Array, table: Array) -> None:
    for entry in table:
        byte, shift = _bit(sieve, entry)
        sieve[byte] |= np.uint64(entry != 0) << shift


@inlined
def may_be_prefix(sieve: Array, key: Any) -> Any:
    """1 for every string whose `prefix_flags` are not 0, and for about a tenth of the others."""
    byte, shift = _bit(sieve, key)
    return (sieve[byte] >> shift) & np.uint64(1)


@inlined
def prefix_flags(table: Array, key: Any) -> int:
    """`WHOLE` and `CONTINUES` for the string with this key; 0 if no string of the set starts with it.

    Four slots are read without a branch, since a wrongly guessed one costs more than they do.
    """
    home, last = np.uint64(_home(key, len(table))), np.uint64(len(table) - 1)
    first, second = table[home], table[(home + np.uint64(1)) & last]
    third, fourth = table[(home + np.uint64(2)) & last], table[(home + np.uint64(3)) & last]
    nearest = min(min(first ^ key, second ^ key), min(third ^ key, fourth ^ key))
    entry = nearest ^ key if nearest <= _FLAGS else np.uint64(0)
    if (nearest > _FLAGS) & (min(min(first, second), min(third, fourth)) != 0):
        entry = table[_prefix_slot(table, key)]
    return np.int64(entry & _FLAGS)  # type: ignore[return-value]
