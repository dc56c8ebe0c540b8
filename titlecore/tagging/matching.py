"""Finds every occurrence of many strings at once: a lexicon's in all passages, or each passage's own."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from titlecore.arrays import Arrays
from titlecore.compiled import Array, hot, inlined, prefetch
from titlecore.tagging.marks import LONGEST, STOP, is_line_break
from titlecore.tagging.passages import Passages
from titlecore.text.characters import HAN, LETTER
from titlecore.text.codes import Strings
from titlecore.text.keys import CONTINUES, EMPTY, WHOLE, build_index, extend, find_all, string_keys
from titlecore.text.segmenter import prefetch_words, token_at

_BLOCK = 2048
_LOOK_BACK = 48


class Matches(NamedTuple):
    """In the order of passages. `entries` says which string each is. None cuts a Latin word or a number."""

    starts: Array
    ends: Array
    entries: Array

    def take(self, chosen: Array) -> Matches:
        return Matches(*(column[chosen] for column in self))


class StringSet(NamedTuple):
    """Folded strings, held only as hashes.

    `sieve` has two bits for the hash of each prefix, `WHOLE` and `CONTINUES`. It may say yes wrongly, and
    `keys` has the last word. Being small and needing no branch, it is several times faster than a trie.
    """

    keys: Array
    slots: Array
    sieve: Array

    @classmethod
    def build(cls, strings: Strings, keys: Array | None = None) -> StringSet:
        """`keys` orders the entries, and may hold further strings, for `find` alone."""
        keys = string_keys(strings) if keys is None else keys
        sieve = np.zeros(1 << max(14, len(strings.codes).bit_length()), np.uint8)
        _fill_sieve(sieve, *strings)
        return cls(keys, build_index(keys), sieve)

    @classmethod
    def stored(cls, arrays: Arrays, name: str) -> StringSet:
        return cls(*(arrays[f"{name}_{part}"] for part in cls._fields))

    def arrays(self, name: str) -> Arrays:
        return {f"{name}_{part}": array for part, array in zip(self._fields, self, strict=True)}

    def find(self, keys: Array) -> Array:
        """Each key's entry, or -1."""
        return find_all(self.slots, self.keys, keys)

    def matches(self, passages: Passages) -> Matches:
        """All occurrences, overlapping ones too."""
        codes = passages.codes
        room = len(codes) // 2
        scratch = np.empty(_BLOCK + 1, np.uint64), np.empty(_BLOCK + 1, np.uint64), np.empty(_BLOCK, np.uint8)
        while True:
            starts, ends, keys = np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room, np.uint64)
            text = codes, passages.bounds, passages.segmenter.kinds
            count = _sift(*text, self.sieve, *scratch, starts, ends, keys) if len(self.keys) else 0
            if count <= room:
                break
            room = count
        entries = self.find(keys[:count])
        found = np.flatnonzero(entries >= 0)
        return Matches(starts[found], ends[found], entries[found].astype(np.int64))


@inlined
def _cell(sieve: Array, key: Any) -> tuple[Any, Any]:
    """The byte and the shift of a key's two bits."""
    return (key >> np.uint64(34)) & np.uint64(len(sieve) - 1), (key >> np.uint64(31)) & np.uint64(6)


@hot
def _fill_sieve(sieve: Array, codes: Array, bounds: Array) -> None:
    for string in range(len(bounds) - 1):
        key = EMPTY
        for i in range(bounds[string], bounds[string + 1]):
            key = extend(key, codes[i])
            byte, shift = _cell(sieve, key)
            sieve[byte] |= np.uint64(WHOLE if i + 1 == bounds[string + 1] else CONTINUES) << shift


@inlined
def _cuts_word(codes: Array, kinds: Array, at: Any) -> bool:
    return kinds[codes[at]] == LETTER and kinds[codes[at - 1]] == LETTER


@hot
def _sift(
    codes: Array,
    bounds: Array,
    kinds: Array,
    sieve: Array,
    alive: Array,
    alive_keys: Array,
    flags: Array,
    starts: Array,
    ends: Array,
    keys: Array,
) -> int:
    """Grows all the prefixes of a block by a character at a time, so that cache misses overlap.

    Returns how many spans pass the sieve, which may be more than there was room to write.
    """
    count = 0
    for passage in range(len(bounds) - 1):
        for first in range(bounds[passage], bounds[passage + 1], _BLOCK):
            living = min(_BLOCK, bounds[passage + 1] - first)
            for j in range(living):
                alive[j], alive_keys[j] = first + j, EMPTY
            for step in range(LONGEST):
                for j in range(living):
                    code = codes[alive[j] + np.uint64(step)]
                    alive_keys[j], flags[j] = extend(alive_keys[j], code), 3 * (code != STOP)
                    prefetch(sieve, _cell(sieve, alive_keys[j])[0])
                for j in range(living):
                    byte, shift = _cell(sieve, alive_keys[j])
                    flags[j] &= sieve[byte] >> shift
                kept = np.uint64(0)
                for j in range(living):
                    start, key, flag = np.int64(alive[j]), alive_keys[j], flags[j]
                    if flag & WHOLE and not (
                        _cuts_word(codes, kinds, start) or _cuts_word(codes, kinds, start + step + 1)
                    ):
                        if count < len(keys):
                            starts[count], ends[count], keys[count] = start, start + step + 1, key
                        count += 1
                    alive[kept], alive_keys[kept] = start, key
                    kept += np.uint64(flag >= CONTINUES)
                living = np.int64(kept)
                if not living:
                    break
    return count


class Mentions(NamedTuple):
    """`strings[i]` is the first of the given spans that has span `i`'s string and passage.

    `found` holds every occurrence of those strings in their passages, with that first span as its entry.
    """

    strings: Array
    found: Matches

    @property
    def counts(self) -> Array:
        """How often each span's string stands in its passage."""
        return np.bincount(self.found.entries, minlength=len(self.strings))[self.strings].clip(min=1)


def mentions(passages: Passages, starts: Array, ends: Array) -> Mentions:
    """The spans must come in the order of passages."""
    firsts = np.searchsorted(passages.owners(starts), np.arange(len(passages.bounds)))
    sizes = np.diff(np.concatenate([[0], np.cumsum(ends - starts)])[firsts])
    size = 2 << int(sizes.max(initial=1)).bit_length()
    strings = np.empty(len(starts), np.int64)
    room = 4 * len(starts) + 1
    while True:
        table = np.zeros(size, np.uint64), np.zeros((size, 2), np.int32), np.zeros(4096, np.int32)
        found = np.empty((3, room), np.int64)
        text = passages.codes, passages.bounds, passages.segmenter.kinds
        count = _mention(*text, starts, ends, firsts, *table, strings, found)
        if count <= room:
            return Mentions(strings, Matches(*found[:, :count]))
        room = count


@inlined
def _own_slot(keys: Array, uses: Array, passage: int, key: Any) -> int:
    """`uses` holds a slot's passage (from 1) and span. The slots of other passages count as free."""
    slot = np.int64(key >> np.uint64(32)) & (len(keys) - 1)
    while uses[slot, 0] == passage + 1 and keys[slot] != key:
        slot = (slot + 1) & (len(keys) - 1)
    return slot  # type: ignore[return-value]


@hot
def _mention(
    codes: Array,
    bounds: Array,
    kinds: Array,
    starts: Array,
    ends: Array,
    firsts: Array,
    keys: Array,
    uses: Array,
    initials: Array,
    strings: Array,
    found: Array,
) -> int:
    count = 0
    for passage in range(len(bounds) - 1):
        if firsts[passage] == firsts[passage + 1]:
            continue
        for span in range(firsts[passage], firsts[passage + 1]):
            initials[codes[starts[span]] & 4095] = passage + 1
            key, slot = EMPTY, 0
            for i in range(starts[span], ends[span]):
                if not is_line_break(codes[i]):
                    key = extend(key, codes[i])
                    slot = _own_slot(keys, uses, passage, key)
                    if uses[slot, 0] != passage + 1:
                        keys[slot], uses[slot, 0], uses[slot, 1] = key, passage + 1, -1
            if uses[slot, 1] < 0:
                uses[slot, 1] = span
            strings[span] = uses[slot, 1]
        for start in range(bounds[passage], bounds[passage + 1]):
            if initials[codes[np.uint64(start)] & 4095] != passage + 1 or is_line_break(codes[start]):
                continue
            key = EMPTY
            for i in range(start, min(start + LONGEST, bounds[passage + 1] - 1)):
                if is_line_break(codes[i]):
                    continue
                key = extend(key, codes[i])
                slot = _own_slot(keys, uses, passage, key)
                if uses[slot, 0] != passage + 1:
                    break
                if uses[slot, 1] < 0 or _cuts_word(codes, kinds, start) or _cuts_word(codes, kinds, i + 1):
                    continue
                if count < found.shape[1]:
                    found[0, count], found[1, count], found[2, count] = start, i + 1, uses[slot, 1]
                count += 1
    return count


@inlined
def run_start(codes: Array, kinds: Array, at: int) -> int:
    """Where to start segmenting so as to cut at `at` as the whole text would be: the start of its run."""
    kind = kinds[codes[at]]
    first = at
    if kind == HAN or kind == LETTER:  # noqa: SIM109
        while kinds[codes[first - 1]] == kind and at - first < _LOOK_BACK:
            first -= 1
    return first


def on_word_boundaries(codes: Array, kinds: Array, prefixes: Array, starts: Array, ends: Array) -> Array:
    """Whether maximal matching cuts the text at both ends of each span."""
    aligned = np.zeros(len(starts), np.bool_)
    _align(codes, kinds, prefixes, starts, ends, aligned)
    return aligned


@hot
def _align(codes: Array, kinds: Array, prefixes: Array, starts: Array, ends: Array, aligned: Array) -> None:
    for span in range(len(starts)):
        i, limit = run_start(codes, kinds, starts[span]), min(len(codes), ends[span] + _LOOK_BACK)
        prefetch_words(codes, i, ends[span], prefixes)
        while i < starts[span]:
            i, _ = token_at(codes, i, limit, kinds, prefixes)
        if i == starts[span]:
            while i < ends[span]:
                i, _ = token_at(codes, i, limit, kinds, prefixes)
            aligned[span] = i == ends[span]
