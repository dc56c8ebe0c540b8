"""Finds every occurrence of many strings at once: a lexicon's in all passages, or each passage's own.

Strings that overlap can match `LONGEST` times at each character, so the text is searched a block at a time.
What only counts matches sees them all, in chunks. What keeps them has the crowded blocks thinned.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from titlecore.arrays import Arrays
from titlecore.kernels.jit import Array, compiled, hot, inlined, prefetch
from titlecore.tagging.marks import LONGEST, STOP, is_line_break
from titlecore.tagging.passages import FoldedText, Passages
from titlecore.text.characters import HAN, LETTER
from titlecore.text.codes import Strings
from titlecore.text.keys import CONTINUES, EMPTY, WHOLE, build_index, extend, find_all, string_keys
from titlecore.text.segmenter import prefetch_words, token_at

_BLOCK = 2048  # Characters, from the start of a passage, so that its place in a batch does not matter.
_CHUNK = 2 * _BLOCK * LONGEST  # Matches. A chunk has room for any block.
# A block is crowded if it has more spans than so many a character, and `_SPARE` more. A span that is weighed
# takes ten times the memory of one that is only noted.
MATCH_DENSITY, WEIGHED_DENSITY = 2.0, 0.5
_SPARE = 64
_LOOK_BACK = 48
_CACHED_BITS = 17  # A sieve that is smaller than this gains more from erring less than from being small.
_INITIALS = np.uint32(4096)


class Matches(NamedTuple):
    """In the order of blocks. `entries` says which string each is. None cuts a Latin word or a number."""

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
        bits = max(14, len(strings.codes).bit_length())
        sieve = np.zeros(1 << max(bits, min(bits + 3, _CACHED_BITS)), np.uint8)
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

    def scan(self, passages: Passages) -> Iterator[Matches]:
        return Search.of([self]).scan(passages)

    def matches(self, passages: Passages, wanted: Callable[[Matches], Array] | None = None) -> Matches:
        return Search.of([self]).matches(passages, wanted)


class Search(NamedTuple):
    """Looks for the strings of one set or more in one pass. An entry is that of the first set that has it."""

    sets: Sequence[StringSet]
    sieve: Array

    @classmethod
    def of(cls, sets: Sequence[StringSet]) -> Search:
        """A key's cell is some bits of its hash, so a sieve that is repeated serves as a larger one."""
        sieve, *smaller = sorted((each.sieve for each in sets), key=len, reverse=True)
        for each in smaller:
            sieve = (sieve.reshape(-1, len(each)) | each).ravel()
        return cls(sets, sieve)

    def scan(self, passages: Passages) -> Iterator[Matches]:
        """All occurrences, overlapping ones too, in one chunk or more. A chunk holds whole blocks."""
        scratch = np.empty(_BLOCK + 1, np.uint64), np.empty(_BLOCK + 1, np.uint64), np.empty(_BLOCK, np.uint8)
        room = _room(passages)
        starts, ends, keys = np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room, np.uint64)
        at = 0 if any(len(each.keys) for each in self.sets) else len(passages.codes)
        while True:
            count, at = _sift(passages.folded, at, self.sieve, scratch, (starts, ends, keys))
            entries = self.sets[0].find(keys[:count])
            for each in self.sets[1:]:
                missing = np.flatnonzero(entries < 0)
                entries[missing] = each.find(keys[missing])
            found = np.flatnonzero(entries >= 0)
            yield Matches(starts[found], ends[found], entries[found].astype(np.int64))
            if at == len(passages.codes):
                return

    def matches(self, passages: Passages, wanted: Callable[[Matches], Array] | None = None) -> Matches:
        """The occurrences, or those for which `wanted` is true, with crowded blocks `thinned`."""
        chunks = (chunk.take(wanted(chunk)) if wanted else chunk for chunk in self.scan(passages))
        return thinned(passages, chunks, MATCH_DENSITY)


def _room(passages: Passages) -> int:
    return min(_CHUNK, len(passages.codes) * LONGEST)


def thinned(passages: Passages, chunks: Iterable[Matches], density: float) -> Matches:
    """Joins one chunk or more, each of whole blocks. A span belongs to the block that it starts in.

    Crowded blocks keep only the leftmost longest spans that do not overlap. Other blocks keep all.
    """
    parts, longest, reach = [], np.empty(_BLOCK, np.int64), 0
    for chunk in chunks:
        kept = np.ones(len(chunk.starts), np.bool_)
        reach = _thin(passages.bounds, chunk.starts, chunk.ends, density, reach, longest, kept)
        parts.append(chunk if kept.all() else chunk.take(kept))
    return parts[0] if len(parts) == 1 else Matches(*map(np.concatenate, zip(*parts, strict=True)))


@hot
def _thin(
    bounds: Array, starts: Array, ends: Array, density: float, reach: int, longest: Array, kept: Array
) -> int:
    """`reach` is the end of the last span that a crowded block kept. Returns it for the next chunk."""
    passage = first = 0
    while first < len(starts):
        while bounds[passage + 1] <= starts[first]:
            passage += 1
        block = starts[first] - (starts[first] - bounds[passage]) % _BLOCK
        size, last = min(_BLOCK, bounds[passage + 1] - block), first
        while last < len(starts) and starts[last] < block + size:
            last += 1
        if last - first > density * size + _SPARE:
            longest[:size] = -1
            for span in range(first, last):
                kept[span], at = False, starts[span] - block
                if longest[at] < 0 or ends[span] > ends[longest[at]]:
                    longest[at] = span
            for at in range(size):
                if longest[at] >= 0 and block + at >= reach:
                    kept[longest[at]], reach = True, ends[longest[at]]
        first = last
    return reach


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
def _sift(text: FoldedText, at: int, sieve: Array, scratch: Any, found: Any) -> tuple[int, int]:
    """Grows all the prefixes of a block by a character at a time, so that cache misses overlap.

    Starts with the block at `at`. Returns how many spans pass the sieve, and the offset where it stopped:
    the end of the text, or a block for which there may be no room.
    """
    codes, bounds, kinds, _ = text
    (alive, alive_keys, flags), (starts, ends, keys) = scratch, found
    count = 0
    for passage in range(len(bounds) - 1):
        for first in range(max(at, bounds[passage]), bounds[passage + 1], _BLOCK):
            living = min(_BLOCK, bounds[passage + 1] - first)
            if count + living * LONGEST > len(keys):
                return count, first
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
                        starts[count], ends[count], keys[count] = start, start + step + 1, key
                        count += 1
                    alive[kept], alive_keys[kept] = start, key
                    kept += np.uint64(flag >= CONTINUES)
                living = np.int64(kept)
                if not living:
                    break
    return count, len(codes)


@compiled
def covered(starts: Array, ends: Array, size: int) -> Array:
    """Which of `size` offsets lie within the spans."""
    within = np.zeros(size, np.bool_)
    for span in range(len(starts)):
        within[starts[span] : ends[span]] = True
    return within


class Mentions(NamedTuple):
    """`strings[i]` is the first of the given spans that has span `i`'s string and passage.

    `counts[i]` is how often that string stands in the passage. `found` holds those occurrences, `thinned`,
    with that first span as their entry.
    """

    strings: Array
    counts: Array
    found: Matches


def mentions(passages: Passages, starts: Array, ends: Array) -> Mentions:
    """The spans must come in the order of passages."""
    firsts = np.searchsorted(passages.owners(starts), np.arange(len(passages.bounds)))
    sizes = np.diff(np.concatenate([[0], np.cumsum(ends - starts)])[firsts])
    size = 2 << int(sizes.max(initial=1)).bit_length()
    owners, spans = np.zeros((2, size), np.int32)
    table = _Prefixes(np.zeros(size, np.uint64), owners, spans, np.zeros(_INITIALS, np.int32))
    strings, counts = np.empty(len(starts), np.int64), np.zeros(len(starts), np.int64)

    def chunks() -> Iterator[Matches]:
        room, at = Mentions(strings, counts, Matches(*np.empty((3, _room(passages)), np.int64))), 0
        while True:
            count, at = _mention(passages.folded, at, (starts, ends, firsts), table, room)
            yield Matches(*(column[:count].copy() for column in room.found))
            if at == len(passages.codes):
                return

    found = thinned(passages, chunks(), WEIGHED_DENSITY)
    return Mentions(strings, counts[strings].clip(min=1), found)


class _Prefixes(NamedTuple):
    """A hash table of the prefixes of one passage's spans. A slot's owner is its passage, from 1, and the
    slots of other passages count as free. `initials` has the same for the spans' first characters."""

    keys: Array
    owners: Array
    spans: Array  # The first span that is just this prefix, or -1.
    initials: Array


@inlined
def _own_slot(table: _Prefixes, passage: int, key: Any) -> Any:
    slot = np.int64(key >> np.uint64(32)) & (len(table.keys) - 1)
    while table.owners[slot] == passage + 1 and table.keys[slot] != key:
        slot = (slot + 1) & (len(table.keys) - 1)
    return slot


@hot
def _mention(text: FoldedText, at: int, given: Any, table: _Prefixes, room: Mentions) -> tuple[int, int]:
    """Starts and stops as `_sift` does. A passage that is resumed still has its strings in the table."""
    (codes, bounds, kinds, _), (starts, ends, firsts) = text, given
    (keys, owners, spans, initials), (strings, counts, found) = table, room
    count = 0
    for passage in range(len(bounds) - 1):
        if firsts[passage] == firsts[passage + 1]:
            continue
        for span in range(firsts[passage], firsts[passage + 1] if bounds[passage] >= at else 0):
            initials[codes[starts[span]] % _INITIALS] = passage + 1
            key, slot = EMPTY, 0
            for i in range(starts[span], ends[span]):
                if not is_line_break(codes[i]):
                    key = extend(key, codes[i])
                    slot = _own_slot(table, passage, key)
                    if owners[slot] != passage + 1:
                        keys[slot], owners[slot], spans[slot] = key, passage + 1, -1
            if spans[slot] < 0:
                spans[slot] = span
            strings[span] = spans[slot]
        for first in range(max(at, bounds[passage]), bounds[passage + 1], _BLOCK):
            limit = min(first + _BLOCK, bounds[passage + 1])
            if count + (limit - first) * LONGEST > len(found.starts):
                return count, first
            for start in range(first, limit):
                if initials[codes[np.uint64(start)] % _INITIALS] != passage + 1 or is_line_break(
                    codes[start]
                ):
                    continue
                key = EMPTY
                for i in range(start, min(start + LONGEST, bounds[passage + 1] - 1)):
                    if is_line_break(codes[i]):
                        continue
                    key = extend(key, codes[i])
                    slot = _own_slot(table, passage, key)
                    if owners[slot] != passage + 1:
                        break
                    span = spans[slot]
                    if span < 0 or _cuts_word(codes, kinds, start) or _cuts_word(codes, kinds, i + 1):
                        continue
                    found.starts[count], found.ends[count], found.entries[count] = start, i + 1, span
                    counts[span] += 1
                    count += 1
    return count, len(codes)


@inlined
def run_start(codes: Array, kinds: Array, at: int) -> int:
    """Where to start segmenting so as to cut at `at` as the whole text would be: the start of its run."""
    kind = kinds[codes[at]]
    first = at
    if kind == HAN or kind == LETTER:  # noqa: SIM109
        while kinds[codes[first - 1]] == kind and at - first < _LOOK_BACK:
            first -= 1
    return first


def on_word_boundaries(passages: Passages, starts: Array, ends: Array) -> Array:
    """Whether maximal matching cuts the text at both ends of each span."""
    aligned = np.zeros(len(starts), np.bool_)
    _align(passages.folded, starts, ends, aligned)
    return aligned


@hot
def _align(text: FoldedText, starts: Array, ends: Array, aligned: Array) -> None:
    codes, _, kinds, prefixes = text
    for span in range(len(starts)):
        i, limit = run_start(codes, kinds, starts[span]), min(len(codes), ends[span] + _LOOK_BACK)
        prefetch_words(codes, i, ends[span], prefixes)
        while i < starts[span]:
            i, _ = token_at(codes, i, limit, kinds, prefixes)
        if i == starts[span]:
            while i < ends[span]:
                i, _ = token_at(codes, i, limit, kinds, prefixes)
            aligned[span] = i == ends[span]
