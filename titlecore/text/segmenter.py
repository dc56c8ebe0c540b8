"""Folds text and cuts it into tokens: Han by maximal matching, other scripts by Unicode properties."""

from __future__ import annotations

import contextlib
import functools
import os
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from titlecore.arrays import Arrays, load_arrays, save_arrays
from titlecore.errors import ModelError
from titlecore.kernels.jit import Array, compiled, hot, inlined
from titlecore.storage import cache_folder
from titlecore.text import characters, language
from titlecore.text.boundaries import DICTIONARY_LANGUAGES, word_ends
from titlecore.text.characters import HAN, JOINER, LETTER, MARK, SYMBOL, WORD_JOINER
from titlecore.text.codes import Strings, encode
from titlecore.text.dictionary import Dictionary, default_path, read_dictionary
from titlecore.text.keys import (
    AHEAD,
    CONTINUES,
    EMPTY,
    WHOLE,
    build_index,
    build_prefixes,
    build_sieve,
    extend,
    may_be_prefix,
    prefetch_prefix,
    prefix_flags,
    span_keys,
    string_keys,
)
from titlecore.version import __version__

_BLOCK = 1024


class Tokens(NamedTuple):
    """The tokens of string `i` are `bounds[i]` to `bounds[i + 1]`. Offsets are into the whole array of codes.

    A kind is HAN, LETTER or SYMBOL. Each symbol is a token of its own, and spaces are none.
    """

    starts: Array
    ends: Array
    keys: Array
    kinds: Array
    bounds: Array


class _Tables(NamedTuple):
    kinds: Array
    prefixes: Array
    sieve: Array


class Segmenter:
    """All the tables that turn text into keys. A model stores them, so its counts keep their meaning.

    `word_keys` holds the dictionary's folded words, with `word_index` to `find` them by. `word_frequencies`
    and `word_tags` (positions in `tag_names`) run parallel to it. `opencc` is the version whose tables gave
    `folds`. A model of format 3 or earlier has none, and folds no radicals, middle dots or joiners.

    `dictionary_language` is the language whose words and folding these are.

    `in_language` gives the segmenter that headlines use. It cuts Japanese, Thai and the like with ICU, unless
    the model is of format 3 or earlier, whose counts are of other words.
    """

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self.folds = arrays["folds"]
        self.kinds = arrays["kinds"]
        self.scripts = arrays["scripts"]
        self.prefixes = arrays["prefixes"]
        self.word_keys = arrays["word_keys"]
        self.word_index = arrays["word_index"]
        self.word_frequencies = arrays["word_frequencies"]
        self.word_tags = arrays["word_tags"]
        self.tag_names: list[str] = arrays["tag_names"].tolist()
        self.opencc: str | None = arrays["opencc"].item() if "opencc" in arrays else None
        self.dictionary_language: str = arrays["language"].item() if "language" in arrays else "zh"
        self.language = language.UNKNOWN
        self.in_language = functools.lru_cache(256)(self._in_language)

    def _in_language(self, code: str) -> Segmenter:
        own = Segmenter(self.arrays)
        own.language = code
        return own

    @functools.cached_property
    def _sieve(self) -> Array:
        return build_sieve(self.prefixes)

    @property
    def by_icu(self) -> bool:
        return self.language in DICTIONARY_LANGUAGES and self.opencc is not None

    @classmethod
    def build(
        cls,
        dictionary: Dictionary,
        folds: Array | None = None,
        code: str = "",
        syllabaries: Sequence[str] = (),
    ) -> Segmenter:
        """Without the `code` of a language, it is for Chinese."""
        folds = characters.fold_table() if folds is None else folds
        frequencies = np.array([min(each, 2**31 - 1) for each in dictionary.frequencies], np.int32)
        # Most frequent first: of two words that fold alike, `find` gives that one.
        order = np.argsort(-frequencies, kind="stable")
        words = encode(dictionary.words).take(order)
        words = Strings(folds[words.codes], words.bounds)
        tag_names, tags = np.unique(dictionary.tags, return_inverse=True)
        keys = string_keys(words)
        return cls(
            {
                "folds": folds,
                "opencc": np.array([characters.opencc_version()]),
                "kinds": characters.kind_table(syllabaries),
                "scripts": language.script_table(),
                "prefixes": build_prefixes(words),
                "word_keys": keys,
                "word_index": build_index(keys),
                "word_frequencies": frequencies[order],
                "word_tags": tags[order].astype(np.int16),
                "tag_names": tag_names,
                **({"language": np.array([code])} if code else {}),
            }
        )

    def fold(self, strings: Strings | Sequence[str]) -> Strings:
        if not isinstance(strings, Strings):
            strings = encode(strings)
        return Strings(_look_up(self.folds, strings.codes), strings.bounds)

    def tokens(self, folded: Strings) -> Tokens:
        size = len(folded.codes)
        columns = [np.empty(size, kind) for kind in (np.int64, np.int64, np.uint64, np.uint8)]
        bounds = np.zeros_like(folded.bounds)
        scratch = np.empty(size + 1, np.bool_), *np.empty((4, _BLOCK + 1), np.uint64)
        count = _cut(
            folded, _Tables(self.kinds, self.prefixes, self._sieve), scratch, Tokens._make([*columns, bounds])
        )
        return Tokens._make([*(column[:count] for column in columns), bounds])

    def icu_tokens(self, raw: Strings, folded: Strings) -> Tokens:
        """As `tokens`, but ICU says where a run of letters is cut."""
        kinds = self.kinds[folded.codes]
        lettered = (kinds <= LETTER) | (kinds == MARK)
        cut = np.zeros(len(kinds) + 1, np.bool_)
        cut[word_ends(raw, self.language)] = True
        cut[[0, -1]] = True
        cut[1:-1] |= ~lettered[1:] | ~lettered[:-1]
        edges = np.flatnonzero(cut)
        kept = kinds[edges[:-1]] <= SYMBOL
        starts, ends = edges[:-1][kept], edges[1:][kept]
        keys = span_keys(folded.codes, starts, ends)
        return Tokens(starts, ends, keys, kinds[starts], np.searchsorted(starts, folded.bounds))


@functools.cache
def default_segmenter() -> Segmenter:
    """The segmenter over jieba's dictionary."""
    return cached_segmenter(
        characters.opencc_version(), lambda: Segmenter.build(read_dictionary(default_path()))
    )


def cached_segmenter(edition: str, build: Callable[[], Segmenter]) -> Segmenter:
    """Building one takes seconds, so it is kept on disk."""
    path = os.path.join(cache_folder(), f"segmenter-{__version__}-{edition}.npz")
    with contextlib.suppress(OSError, ModelError):
        return Segmenter(load_arrays(path))
    segmenter = build()
    with contextlib.suppress(OSError):
        save_arrays(path, segmenter.arrays)
    return segmenter


@compiled
def _look_up(table: Array, codes: Array) -> Array:
    found = np.empty_like(codes)
    for i in range(len(codes)):
        found[i] = table[codes[i]]
    return found


@inlined
def token_at(codes: Array, start: int, limit: int, kinds: Array, prefixes: Array) -> tuple[int, Any]:
    """The end and key of the token that starts at `start` of folded `codes`, and ends by `limit`."""
    key = extend(EMPTY, codes[start])
    end, found = start + 1, key
    kind = kinds[codes[start]]
    i = start + 1
    if kind == HAN:
        while i < limit and kinds[codes[i]] == HAN:
            key = extend(key, codes[i])
            i += 1
            flags = prefix_flags(prefixes, key)
            if flags & WHOLE:
                end, found = i, key
            if not flags & CONTINUES:
                break
    elif kind == LETTER:
        while i < limit:
            kind = kinds[codes[i]]
            if kind != LETTER and kind != MARK and kind != JOINER:
                break
            if codes[i] != WORD_JOINER:
                key = extend(key, codes[i])
            i += 1
            if kind != JOINER:
                end, found = i, key
    return end, found


@inlined
def prefetch_words(codes: Array, start: int, end: int, prefixes: Array) -> None:
    """Starts most of the reads that `token_at` will make in a short range, so that they overlap."""
    for i in range(max(start, 0), min(end, len(codes) - 2)):
        key = extend(extend(EMPTY, codes[np.uint64(i)]), codes[np.uint64(i + 1)])
        prefetch_prefix(prefixes, key)
        prefetch_prefix(prefixes, extend(key, codes[np.uint64(i + 2)]))


@hot
def _match_block(codes: Array, tables: _Tables, first: int, last: int, scratch: Any) -> None:
    """Puts the length and key of the longest word at each place of a block in `lengths` and `keys`.

    All places grow by a character at a time. That takes more look-ups than `token_at` needs, but none
    waits for another, and hardly a branch depends on one.
    """
    (kinds, prefixes, sieve), (continuing, lengths, keys, alive, alive_keys) = tables, scratch
    one, origin = np.uint64(1), np.uint64(first)
    living = np.uint64(0)
    for place in range(np.uint64(last - first)):
        code = codes[origin + place]
        key = extend(EMPTY, code)
        lengths[place], keys[place], alive[living], alive_keys[living] = one, key, place, key
        living += np.uint64((kinds[code] == HAN) & continuing[origin + place + one])
    length = one
    while living:
        kept = np.uint64(0)
        for j in range(living):
            key = extend(alive_keys[j], codes[origin + alive[j] + length])
            alive[kept], alive_keys[kept] = alive[j], key
            kept += may_be_prefix(sieve, key)
        living, kept, length = kept, np.uint64(0), length + one
        for j in range(min(living, np.uint64(AHEAD))):
            prefetch_prefix(prefixes, alive_keys[j])
        for j in range(living):
            prefetch_prefix(prefixes, alive_keys[min(j + np.uint64(AHEAD), living - one)])
            place, key = alive[j], alive_keys[j]
            flags = prefix_flags(prefixes, key)
            word = place if flags & WHOLE else np.uint64(_BLOCK)  # The last column takes what is no word.
            lengths[word], keys[word], alive[kept], alive_keys[kept] = length, key, place, key
            kept += np.uint64((flags >= CONTINUES) & continuing[origin + place + length])
        living = kept


@hot
def _cut(text: Strings, tables: _Tables, scratch: Any, tokens: Tokens) -> Any:
    """Cuts as `token_at` does. `continuing` comes to say which characters can lengthen a Han word."""
    (codes, bounds), (continuing, lengths, word_keys, _, _) = text, scratch
    (kinds, prefixes, _), (starts, ends, keys, token_kinds, token_bounds) = tables, tokens
    for i in range(len(codes)):
        continuing[i] = kinds[codes[i]] == HAN
    for bound in bounds:
        continuing[bound] = False
    count = np.uint64(0)
    first = last = np.int64(0)
    for string in range(len(bounds) - 1):
        i, limit = bounds[string], bounds[string + 1]
        while i < limit:
            if i >= last:
                first, last = i, min(i + _BLOCK, bounds[-1])
                _match_block(codes, tables, first, last, scratch)
            kind, place = kinds[codes[np.uint64(i)]], np.uint64(i - first)
            end, key = i + np.int64(lengths[place]), word_keys[place]
            if kind == LETTER:
                end, key = token_at(codes, i, limit, kinds, prefixes)
            starts[count], ends[count], keys[count], token_kinds[count] = i, end, key, kind
            count += np.uint64(kind <= SYMBOL)
            i = end
        token_bounds[string + 1] = count
    return np.int64(count)
