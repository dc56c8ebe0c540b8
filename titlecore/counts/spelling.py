"""Strings as rows of a table, so that spellings add and subtract like any other count.

A string is a row for every two characters. The key is the string's, the count is how often it occurred,
and the sub holds the pair's position (22 bits) and its two code points plus one (21 bits each; 0 is none).
"""

from typing import NamedTuple

import numpy as np

from titlecore.kernels.jit import Array, compiled
from titlecore.text.codes import Strings

_BITS = 21


class Spellings(NamedTuple):
    """Parallel: each string's key (ascending), how often it occurred, and its characters."""

    keys: Array
    counts: Array
    strings: Strings


@compiled
def spelling_rows(codes: Array, starts: Array, ends: Array, keys: Array) -> tuple[Array, Array, Array]:
    """The keys and subs that spell the spans, and each row's span."""
    size = 0
    for i in range(len(starts)):
        size += (ends[i] - starts[i] + 1) // 2
    row_keys, subs, spans = np.empty(size, np.uint64), np.empty(size, np.uint64), np.empty(size, np.int64)
    row = 0
    for i in range(len(starts)):
        for at in range(starts[i], ends[i], 2):
            second = np.int64(codes[at + 1]) + 1 if at + 1 < ends[i] else 0
            row_keys[row], spans[row] = keys[i], i
            subs[row] = ((at - starts[i]) // 2 << 2 * _BITS) | (np.int64(codes[at]) + 1 << _BITS) | second
            row += 1
    return row_keys, subs, spans


@compiled
def read_spellings(rows: Array) -> Spellings:
    keys, counts = np.empty(len(rows), np.uint64), np.empty(len(rows), np.int64)
    codes, bounds = np.empty(2 * len(rows), np.uint32), np.zeros(len(rows) + 1, np.int64)
    strings = size = 0
    for row in range(len(rows)):
        if row == 0 or rows[row, 0] != rows[row - 1, 0]:
            keys[strings], counts[strings] = rows[row, 0], rows[row, 2]
            strings += 1
        for shift in (_BITS, 0):
            code = (np.int64(rows[row, 1]) >> shift) & ((1 << _BITS) - 1)
            if code:
                codes[size] = code - 1
                size += 1
        bounds[strings] = size
    spelled = Strings(codes[:size].copy(), bounds[: strings + 1].copy())
    return Spellings(keys[:strings].copy(), counts[:strings].copy(), spelled)
