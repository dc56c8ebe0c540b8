"""The scoring tables of each language: its commonest words and title bigrams, and its title lengths."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from titlecore.arrays import Arrays
from titlecore.counts.pruning import by_sub, commonest
from titlecore.counts.totals import Reduced, Totals
from titlecore.headlining.statistics import (
    BODY_ONLY,
    BOTH,
    EDGE,
    TITLE,
    UNTITLED,
    counted_languages,
    pair_key,
    statistic,
)
from titlecore.kernels.jit import Array, compiled
from titlecore.learning.feature_names import check_format
from titlecore.text.keys import build_index, find_all

VERSION = 1
MOST_WORDS = 500_000
MOST_BIGRAMS = 1_000_000
_LONGEST_TITLE = 200  # Longer titles count as this long.


class WordCounts(NamedTuple):
    """For each of some words: documents with it in the body, and so on. All are float64."""

    bodies: Array  # With or without a title.
    titled: Array
    both: Array
    titles: Array  # Occurrences in titles.


class Counts:
    """One language's tables. The arrays of counts end with a row of zeros, which a missing key (-1) gets."""

    def __init__(self, arrays: Arrays) -> None:
        self._arrays = arrays
        self.lengths = arrays["lengths"]
        self.documents = int(self.lengths.sum())
        self.titled = self.documents - int(self.lengths[0])
        self.title_words = int(self.lengths @ np.arange(len(self.lengths)))
        self.vocabulary = len(arrays["word_counts"])  # With one entry for all the unseen words.

    @classmethod
    def empty(cls) -> Counts:
        return cls(_language_tables([], [], np.zeros(_LONGEST_TITLE + 1, np.int64)))

    @property
    def mean_length(self) -> float:
        return self.title_words / max(self.titled, 1)

    def words(self, keys: Array) -> WordCounts:
        found = find_all(self._arrays["word_index"], self._arrays["word_keys"], keys)
        counts = self._arrays["word_counts"].take(found, axis=0).T.astype(np.float64, order="C")
        titled = counts[BODY_ONLY] + counts[BOTH]
        return WordCounts(titled + counts[UNTITLED], titled, counts[BOTH], counts[TITLE])

    def bigrams(self, firsts: Array, seconds: Array) -> Array:
        pairs = pair_keys(firsts, seconds)
        found = find_all(self._arrays["bigram_index"], self._arrays["bigram_keys"], pairs)
        return self._arrays["bigram_counts"][found]

    def title_counts(self, keys: Array) -> Array:
        """Occurrences in titles, where `EDGE` occurs once a title."""
        return np.where(keys == EDGE, self.titled, self.words(keys).titles)


def reduce(totals: Totals) -> Reduced:
    """Of one range of keys, the rows that `derive` may keep: those of its commonest words and bigrams."""
    for language in counted_languages(totals.names()):
        for kind, width, most in (("words", 4, MOST_WORDS), ("bigrams", 1, MOST_BIGRAMS)):
            name = statistic(language, kind)
            keys, _ = commonest((by_sub(chunk, width) for chunk in totals.scan(name)), width, most)
            yield name, totals.select(name, keys)


def derive(totals: Totals) -> Arrays:
    """Arrays named `<language>/<table>`, and `version`; nothing if nothing was counted."""
    tables = {}
    for language in counted_languages(totals.names()):
        counted = totals.read(statistic(language, "lengths"))
        lengths = np.zeros(_LONGEST_TITLE + 1, np.int64)
        np.add.at(lengths, counted.keys.clip(max=_LONGEST_TITLE), counted.counts)
        bigrams = ((t.keys, t.counts[:, None]) for t in totals.scan(statistic(language, "bigrams")))
        words = (by_sub(chunk, 4) for chunk in totals.scan(statistic(language, "words")))
        tables[language] = _language_tables(words, bigrams, lengths)
    return join_languages(tables, VERSION)


def summary(tables: Arrays) -> dict[str, dict[str, Any]]:
    facts = {}
    for language, arrays in split_languages(tables, VERSION).items():
        counts = Counts(arrays)
        facts[language] = {
            "documents": counts.documents,
            "titled_documents": counts.titled,
            "mean_title_words": round(counts.mean_length, 2),
            "words": len(arrays["word_keys"]),
            "title_bigrams": len(arrays["bigram_keys"]),
        }
    return facts


def join_languages(languages: dict[str, Arrays], version: int) -> Arrays:
    joined = {f"{code}/{name}": array for code, arrays in languages.items() for name, array in arrays.items()}
    return {"version": np.array([version]), **joined} if joined else {}


def version_of(arrays: Arrays) -> int:
    return int(arrays["version"][0]) if "version" in arrays else 0


def split_languages(arrays: Arrays, newest: int) -> dict[str, Arrays]:
    """Each language's arrays as they were stored, in any version up to the `newest`."""
    if arrays:
        check_format("part for headlines", version_of(arrays), range(1, newest + 1))
    languages: dict[str, Arrays] = {}
    for path in sorted(arrays.keys() - {"version"}):
        language, _, name = path.rpartition("/")
        languages.setdefault(language, {})[name] = arrays[path]
    return languages


@compiled
def pair_keys(firsts: Array, seconds: Array) -> Array:
    keys = np.empty(len(firsts), np.uint64)
    for i in range(len(keys)):
        keys[i] = pair_key(firsts[i], seconds[i])
    return keys


def _language_tables(
    words: Iterable[tuple[Array, Array]], bigrams: Iterable[tuple[Array, Array]], lengths: Array
) -> Arrays:
    word_keys, word_counts = commonest(words, 4, MOST_WORDS)
    bigram_keys, bigram_counts = commonest(bigrams, 1, MOST_BIGRAMS)
    return {
        "lengths": lengths,
        "word_keys": word_keys,
        "word_index": build_index(word_keys),
        "word_counts": _with_zeros(word_counts),
        "bigram_keys": bigram_keys,
        "bigram_index": build_index(bigram_keys),
        "bigram_counts": _with_zeros(bigram_counts).ravel(),
    }


def _with_zeros(counts: Array) -> Array:
    return np.concatenate([counts, np.zeros((1, counts.shape[1]))], dtype=np.float32)
