"""How often each run of one to three characters stands in plain text, in titles, and next to titles.

These counts tell a name that nobody has listed from an ordinary phrase. A table has no keys: an n-gram's
hash is its place, and n-grams that share a place share a count.
"""

from typing import Any

import numpy as np

from titlecore.kernels.jit import Array, compiled, hot, inlined, prefetch
from titlecore.tagging.learned.analysis import Analysis
from titlecore.tagging.learned.spans import Spans
from titlecore.tagging.marks import LINE_FEED
from titlecore.text.keys import EMPTY, extend

_BITS = 22
_SIZES = ("characters", "pairs", "triples")
_LONGEST = len(_SIZES)
_MOST = 0xFFFF
_STEPS = 16  # A stored count is the logarithm of 1 more than it, in these fractions of 1.
_HALF = 6  # Of a long span, so many characters are read at each end.
# Where an n-gram stands. The first has half of the table, since it is far more common than all the others.
_PLAIN, _INSIDE, _BEFORE, _AFTER, _FIRST, _LAST = range(6)
_MEASURES = (
    "its rarest {} in plain text",
    "its {} in plain text",
    "its rarest {} in titles",
    "its {} in titles",
    "its first {} in plain text",
    "its first {} at the start of titles",
    "its last {} in plain text",
    "its last {} at the end of titles",
    "the {} before it in plain text",
    "the {} before it before titles",
    "the {} after it in plain text",
    "the {} after it after titles",
    "the {} across its start in plain text",
    "the {} across its end in plain text",
)
_WIDTH = len(_MEASURES)
# Where the pairs of measures of the four edges start, and the last two measures.
_EDGES, _ACROSS_START, _ACROSS_END = 4, 12, 13
_NAMES = [measure.format(size) for size in _SIZES for measure in _MEASURES]
_USUAL = np.repeat(np.array([1.5, 0.75, 0.25], np.float32), _WIDTH)[:, np.newaxis]


def no_counts() -> Array:
    return np.zeros(2 << _BITS, np.uint16)


def added(first: Array, *others: Array) -> Array:
    total = first.copy()
    for each in others:
        _add_all(total, each)
    return total


def stored(counts: Array) -> Array:
    return _looked_up(np.rint(np.log1p(np.arange(_MOST + 1)) * _STEPS).astype(np.uint8), counts)


def restored(table: Array) -> Array:
    """The counts that were `stored`, to within 3%."""
    return _looked_up(np.rint(np.expm1(np.arange(256) / _STEPS)).clip(max=_MOST).astype(np.uint16), table)


@hot
def _add_all(total: Array, counts: Array) -> None:
    for i in range(len(total)):
        total[i] = min(np.uint32(total[i]) + counts[i], _MOST)


@compiled
def _looked_up(values: Array, places: Array) -> Array:
    """NumPy would first copy the places to 64 bits."""
    found = np.empty(len(places), values.dtype)
    for i in range(len(places)):
        found[i] = values[places[i]]
    return found


def count_titles(letters: Array, starts: Array, ends: Array, counts: Array, *, in_context: bool) -> None:
    _count_titles(letters, starts, ends, in_context, _scratch(), counts)


def features(analysis: Analysis, spans: Spans, table: Array, *, in_context: bool) -> dict[str, Array]:
    found = np.zeros((len(_NAMES), len(spans.starts)), np.float32)
    _describe(analysis.letters, spans.starts, spans.ends, table, _scratch(), found)
    named = zip(_NAMES, found / (4 * _STEPS) - _USUAL, strict=True)
    return {name: values for name, values in named if in_context or name.startswith("its ")}


def _scratch() -> tuple[Array, Array]:
    size = 2 * (_LONGEST + _HALF)
    return np.empty(size, np.uint32), np.empty((_LONGEST + 1, size), np.int64)


@inlined
def _cell(key: int, place: int) -> int:
    """An n-gram's counts in and round titles lie side by side."""
    return (key ^ place) + ((place != _PLAIN) << _BITS)


@inlined
def _hash_window(letters: Array, start: int, end: int, window: Array, keys: Array) -> int:
    """Copies a span into `window`, with `_LONGEST` characters of its line on each side, and returns its end.

    `keys[size, i]` becomes the hash of `window[i : i + size]`.
    """
    length = min(end - start, 2 * _HALF)
    for i in range(length):
        window[_LONGEST + i] = letters[start + i if i < _HALF else end - length + i]
    before, after, stop = start - 1, end, _LONGEST + length
    for i in range(_LONGEST):
        window[_LONGEST - 1 - i], window[stop + i] = letters[before], letters[after]
        before -= letters[before] != LINE_FEED
        after += letters[after] != LINE_FEED
    for i in range(stop + _LONGEST):
        key = EMPTY
        for size in range(1, min(_LONGEST, stop + _LONGEST - i) + 1):
            key = extend(key, window[i + size - 1])
            keys[size, i] = key >> np.uint64(64 - _BITS)
    return stop


@inlined
def _add(counts: Array, key: Any, place: int) -> None:
    counts[_cell(key, place)] += counts[_cell(key, place)] < _MOST


@hot
def count_plain(letters: Array, is_plain: Array, counts: Array) -> None:
    for start in range(len(letters)):
        key = EMPTY
        for i in range(start, min(start + _LONGEST, len(letters))):
            if not is_plain[i]:
                break
            key = extend(key, letters[i])
            _add(counts, np.int64(key >> np.uint64(64 - _BITS)), _PLAIN)


@hot
def _count_titles(
    letters: Array, starts: Array, ends: Array, in_context: bool, scratch: tuple[Array, Array], counts: Array
) -> None:
    window, keys = scratch
    for span in range(len(starts)):
        stop = _hash_window(letters, starts[span], ends[span], window, keys)
        for size in range(1, _LONGEST + 1):
            for i in range(_LONGEST, stop - size + 1):
                _add(counts, keys[size, i], _INSIDE)
            if stop - size >= _LONGEST:
                _add(counts, keys[size, _LONGEST], _FIRST)
                _add(counts, keys[size, stop - size], _LAST)
            if in_context:
                _add(counts, keys[size, _LONGEST - size], _BEFORE)
                _add(counts, keys[size, stop], _AFTER)


@hot
def _describe(
    letters: Array, starts: Array, ends: Array, table: Array, scratch: tuple[Array, Array], found: Array
) -> None:
    """Fills the rows of `found` in the order of `_NAMES`."""
    window, keys = scratch
    for span in range(len(starts)):
        stop = _hash_window(letters, starts[span], ends[span], window, keys)
        for size in range(1, _LONGEST + 1):
            for i in range(_LONGEST - size, stop + 1):
                prefetch(table, _cell(keys[size, i], _PLAIN))
                prefetch(table, _cell(keys[size, i], _INSIDE))
        for size in range(1, _LONGEST + 1):
            row, first, last = (size - 1) * _WIDTH, np.int64(_LONGEST), stop - size
            for place in range(_PLAIN, _INSIDE + 1 if last >= _LONGEST else 0):
                least, total = 255, 0
                for i in range(_LONGEST, last + 1):
                    count = int(table[_cell(keys[size, i], place)])
                    least, total = min(least, count), total + count
                found[row + 2 * place, span] = least
                found[row + 2 * place + 1, span] = total / (last + 1 - _LONGEST)
            edges: Any = (first, _FIRST), (last, _LAST), (first - size, _BEFORE), (stop, _AFTER)
            for edge in range(0 if last >= _LONGEST else 2, 4):
                i, place = edges[edge]
                found[row + _EDGES + 2 * edge, span] = table[_cell(keys[size, i], _PLAIN)]
                found[row + _EDGES + 2 * edge + 1, span] = table[_cell(keys[size, i], place)]
            if size > 1:
                found[row + _ACROSS_START, span] = table[_cell(keys[size, _LONGEST - 1], _PLAIN)]
                found[row + _ACROSS_END, span] = table[_cell(keys[size, last + 1], _PLAIN)]
