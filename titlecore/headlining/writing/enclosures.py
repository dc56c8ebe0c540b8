"""Pairs of quotes and brackets, and the other punctuation that goes wherever its word goes."""

from __future__ import annotations

import functools
from typing import NamedTuple

import numpy as np

from titlecore.headlining.words import SegmentedTexts
from titlecore.kernels.jit import Array, hot, inlined

_BRACKETS = "()[]{}<>【】〔〕〖〗"
_QUOTES = "《》〈〉「」『』“”‘’«»„“\"\"''"
_PREFIXES = "$£€¥₹￥#@+-−~"
_SUFFIXES = "%‰°℃+?"
_CLOSER, _BRACKET, _PREFIX, _SUFFIX = 0xFFFF, 1 << 16, 1 << 17, 1 << 18
_DEEPEST = 8
_LONGEST_QUOTE = 40  # Words. A longer quotation is speech, in which whole sentences stand.


class Enclosures(NamedTuple):
    """By occurrence of a word.

    `inside` and `in_speech` say that the gap before the word lies within a pair of marks. `first_tokens` and
    `last_tokens` take in the word's own punctuation. `brackets` is the length of a bracket opening here.
    """

    inside: Array
    in_speech: Array
    first_tokens: Array
    last_tokens: Array
    brackets: Array


def enclosures(words: SegmentedTexts) -> Enclosures:
    tokens = words.normal.tokens
    depths = np.zeros((2, len(words.keys) + 1), np.int32)
    firsts, lasts, brackets = words.tokens.copy(), words.tokens.copy(), np.zeros(len(words.keys), np.int64)
    _pair(
        words.folded, tokens.starts, tokens.ends, tokens.bounds, words.tokens, words.bounds, _roles(),
        np.zeros((_DEEPEST, 3), np.int64), depths, firsts, lasts, brackets,
    )  # fmt: skip
    inside, in_speech = np.cumsum(depths[:, :-1], axis=1) > 0
    return Enclosures(inside, in_speech, firsts, lasts, brackets)


@functools.cache
def _roles() -> Array:
    """By character: the mark that closes it, and flags."""
    roles = np.zeros(0x10000, np.int32)
    for pairs, flag in ((_BRACKETS, _BRACKET), (_QUOTES, 0)):
        for opener, closer in zip(pairs[::2], pairs[1::2], strict=True):
            roles[ord(opener)] = ord(closer) | flag
    roles[[ord(mark) for mark in _PREFIXES]] |= _PREFIX
    roles[[ord(mark) for mark in _SUFFIXES]] |= _SUFFIX
    return roles


@inlined
def _is_initial(codes: Array, dot: int, start: int) -> bool:
    """Whether a dot follows a letter that follows a dot, as the last of "U.S." does."""
    return dot - 2 >= start and codes[dot - 2] == 0x2E and 0x61 <= codes[dot - 1] <= 0x7A


@hot
def _pair(
    codes: Array,
    starts: Array,
    ends: Array,
    token_bounds: Array,
    word_tokens: Array,
    bounds: Array,
    roles: Array,
    stack: Array,
    depths: Array,
    firsts: Array,
    lasts: Array,
    brackets: Array,
) -> None:
    """`stack` holds the role, token and first word of each open mark; `depths` gets differences."""
    for text in range(len(bounds) - 1):
        word, end, depth = bounds[text], bounds[text + 1], 0  # `word` is the next one to come.
        for token in range(token_bounds[text], token_bounds[text + 1]):
            if word < end and word_tokens[word] == token:
                word += 1
                continue
            code = codes[starts[token]]
            role = roles[min(code, 0xFFFF)]
            after_word = (
                word > bounds[text] and lasts[word - 1] == token - 1 and ends[token - 1] == starts[token]
            )
            before_word = word < end and word_tokens[word] == token + 1 and starts[token + 1] == ends[token]
            after_letter = after_word and codes[starts[token] - 1] < 0x2E80
            if (
                (code == 0x27 or code == 0x2019)
                and after_letter
                and before_word
                and codes[ends[token]] < 0x590
            ):  # noqa: SIM109
                continue  # An apostrophe.
            level = depth - 1
            while level >= 0 and stack[level, 0] & _CLOSER != code:
                level -= 1
            if level >= 0:
                depth, first = level, stack[level, 2]
                if word > first:
                    speech = np.int64(word - first > _LONGEST_QUOTE and stack[level, 0] & _CLOSER != 0x300B)
                    depths[speech, first + 1] += 1
                    depths[speech, word] -= 1
                    if not speech:
                        firsts[first], lasts[word - 1] = min(firsts[first], stack[level, 1]), token
                        brackets[first] = word - first if stack[level, 0] & _BRACKET else 0
            elif role & _CLOSER:
                if depth < _DEEPEST and not (role & _CLOSER == code and after_letter):
                    stack[depth, 0], stack[depth, 1], stack[depth, 2] = role, token, word
                    depth += 1
            elif role & _SUFFIX and after_word:
                lasts[word - 1] = token
            elif (
                role & _PREFIX
                and before_word
                and not after_letter
                and (code != 0x2D or codes[ends[token]] <= 0x39)
            ):
                firsts[word] = token
            elif (
                code == 0x2E and after_word and _is_initial(codes, starts[token], starts[token_bounds[text]])
            ):
                lasts[word - 1] = token
