"""Inflection, learned from the corpus for any suffixing language.

Endings are those that alternate on many stems of the vocabulary. A rewrite changes the ending that a word has
in the body to the one that it has in the title.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from os.path import commonprefix
from typing import NamedTuple

import numpy as np

from titlecore.arrays import Arrays
from titlecore.headlining.groups import bounds_of, locate, ranges
from titlecore.headlining.words import SegmentedTexts
from titlecore.kernels.jit import Array
from titlecore.text.characters import LETTER
from titlecore.text.codes import Strings, encode, gather
from titlecore.text.keys import build_index, extend_all, find_all, span_keys, string_keys

SHORTEST_STEM = 3
LONGEST_ENDING = 6
_NEIGHBOURS = 6  # Each word is compared with this many that follow it in the sorted vocabulary.
_ALTERNATIONS = 80
_REWRITES_OF_ENDING = 10
_NINE = ord("9")


def learn_endings(vocabulary: Iterable[str]) -> Array:
    """The keys of the endings in the commonest alternations, such as `-ed` with `-ing`."""
    words = sorted(vocabulary)
    alternations: Counter[tuple[str, str]] = Counter()
    for i, word in enumerate(words):
        for other in words[i + 1 : i + 1 + _NEIGHBOURS]:
            shared = len(commonprefix([word, other]))
            if shared <= SHORTEST_STEM:
                break
            if max(len(word), len(other)) - shared <= LONGEST_ENDING:
                alternations[word[shared:], other[shared:]] += 1
    common = alternations.most_common(_ALTERNATIONS)
    least = max(4, common[0][1] / 20) if common else 0
    return string_keys(sorted({ending for pair, count in common if count >= least for ending in pair} - {""}))


def inflects(words: SegmentedTexts, occurrences: Array) -> Array:
    return (words.kinds[occurrences] == LETTER) & (words.folded[words.starts[occurrences]] > _NINE)


def stem_keys(codes: Array, starts: Array, ends: Array, endings: Array) -> Array:
    """The key of each word less the longest ending that leaves a stem."""
    stem_ends = ends.copy()
    words = np.flatnonzero(codes[starts] > _NINE) if len(endings) else np.zeros(0, np.int64)
    index = build_index(endings)
    for length in range(1, LONGEST_ENDING + 1):
        words = words[ends[words] - starts[words] >= SHORTEST_STEM + length]
        tails = span_keys(codes, ends[words] - length, ends[words])
        inflected = words[find_all(index, endings, tails) >= 0]
        stem_ends[inflected] = ends[inflected] - length
    return span_keys(codes, starts, stem_ends)


def count_rewrites(bodies: SegmentedTexts, titles: SegmentedTexts, absent: Array) -> Counter[tuple[str, str]]:
    """How the title types `absent` from their bodies differ from the body word that starts most like them."""
    wanted = titles.firsts[absent]
    wanted = wanted[inflects(titles, wanted)]
    starts, ends = bodies.starts[bodies.firsts], bodies.ends[bodies.firsts]
    bounds = np.searchsorted(wanted, titles.bounds)
    sources = np.full(len(wanted), -1)
    for length in (SHORTEST_STEM, 4, 6, 9) if len(wanted) else ():
        ours = span_keys(bodies.folded, starts, np.minimum(starts + length, ends))
        cuts = np.minimum(titles.starts[wanted] + length, titles.ends[wanted])
        theirs = span_keys(titles.folded, titles.starts[wanted], cuts)
        found = locate(ours, bodies.type_bounds, theirs, bounds)
        sources = np.where(found >= 0, found, sources)
    wanted, sources = wanted[sources >= 0], sources[sources >= 0]
    olds = gather(bodies.folded, starts[sources], ends[sources]).decode()
    news = gather(titles.folded, titles.starts[wanted], titles.ends[wanted]).decode()
    rewrites: Counter[tuple[str, str]] = Counter()
    for old, new in zip(olds, news, strict=True):
        shared = len(commonprefix([old, new]))
        if max(len(old), len(new)) - shared <= min(LONGEST_ENDING, shared):
            rewrites[old[shared:], new[shared:]] += 1
    return rewrites


class Forms(NamedTuple):
    """Words rewritten: which of the given words, by which rewrite, where the stem ends, and the new key."""

    sources: Array
    rewrites: Array
    cuts: Array
    keys: Array


class Rewrites:
    """Rewrites `bounds[i]` to `bounds[i + 1]` replace the ending whose key is `endings[i]`."""

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self.counts = arrays["counts"]
        self.shares = arrays["shares"]
        self.replacements = Strings(arrays["codes"], arrays["code_bounds"])

    @classmethod
    def learn(cls, counted: Counter[tuple[str, str]], documents: int) -> Rewrites:
        groups: dict[str, list[tuple[str, int]]] = {}
        for (old, new), count in sorted(counted.items(), key=lambda item: (-item[1], item[0])):
            if count >= max(2, documents / 2000) and len(groups.setdefault(old, [])) < _REWRITES_OF_ENDING:
                groups[old].append((new, count))
        replacements = encode([new for group in groups.values() for new, _ in group])
        counts = np.array([count for group in groups.values() for _, count in group], np.float32)
        sizes = np.array([len(group) for group in groups.values()], np.int64)
        totals = np.array([sum(count for _, count in group) for group in groups.values()], np.float32)
        return cls(
            {
                "endings": string_keys(list(groups)),
                "bounds": bounds_of(sizes),
                "counts": counts / np.float32(max(documents, 1)),
                "shares": counts / np.repeat(totals + 1, sizes),
                "codes": replacements.codes,
                "code_bounds": replacements.bounds,
            }
        )

    def apply(self, codes: Array, starts: Array, ends: Array) -> Forms:
        """Every rewrite of every word, in the order of the words."""
        endings, bounds = self.arrays["endings"], self.arrays["bounds"]
        lengths = np.clip(ends - starts - SHORTEST_STEM + 1, 0, LONGEST_ENDING + 1)
        sources = np.repeat(np.arange(len(starts)), lengths)
        cuts = ranges(ends - lengths + 1, lengths)
        found = find_all(build_index(endings), endings, span_keys(codes, cuts, ends[sources]))
        sizes = np.append(np.diff(bounds), 0)[found]
        stems = np.repeat(span_keys(codes, starts[sources], cuts), sizes)
        rewrites = ranges(bounds[found], sizes)
        new = self.replacements
        keys = extend_all(stems, new.codes, new.starts[rewrites], new.ends[rewrites])
        return Forms(np.repeat(sources, sizes), rewrites, np.repeat(cuts, sizes), keys)
