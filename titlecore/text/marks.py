"""Pairs quotation marks and brackets, which may be nested or unbalanced."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from titlecore.kernels.jit import Array, hot, inlined
from titlecore.text.characters import JOINER, LETTER, MARK
from titlecore.text.codes import Strings

# A character's role. Any other character has 0.
PAIRED = 1
WORD_INITIAL = 2  # As `PAIRED`, but it opens nothing at the end of a word, where it may stand for inches.
SENTENCE_END, LINE_BREAK = 3, 4  # After both, or two line breaks, an open straight quote counts as unclosed.
BARRIER = 5  # No pair lies across it.

FIRST_IDEOGRAPHIC = 0x2E80  # The scripts from here on put no spaces between words.
_FIRST_HEBREW = 0x590  # The scripts from here on write no apostrophes.
_STRAIGHT_APOSTROPHE, _CURLY_APOSTROPHE = map(ord, "'’")
_DEEPEST = 16  # Of more open marks than these, the oldest is forgotten.


class MarkTable(NamedTuple):
    """By code point, up to U+FFFF: its role, and the mark that closes it if it opens a pair."""

    roles: Array
    closers: Array

    @classmethod
    def of(cls, pairs: Iterable[str], others: Mapping[int, str]) -> MarkTable:
        """Each of `pairs` is an opening and a closing mark. `others` has the characters of other roles."""
        roles, closers = np.zeros(0x10000, np.uint8), np.zeros(0x10000, np.uint16)
        for opener, closer in (map(ord, pair) for pair in pairs):
            roles[[opener, closer]], closers[opener] = PAIRED, closer
        for role, characters in others.items():
            roles[list(map(ord, characters))] = role
        return cls(roles, closers)


def pair_marks(text: Strings, kinds: Array, table: MarkTable) -> tuple[Array, Array]:
    """The offsets of the opening and the closing mark of each pair, in the order in which they close.

    A closing mark takes the nearest opening mark of its kind, and those opened since stay unpaired.
    """
    places = np.empty(len(text.codes) + 1, np.int64)
    places = places[: _find_roles(text.codes, table.roles, places)]
    opens, closes = np.empty((2, len(places) // 2), np.int64)
    count = _pair(text, kinds, table, places, np.empty(_DEEPEST, np.int64), opens, closes)
    return opens[:count], closes[:count]


@hot
def _find_roles(codes: Array, roles: Array, places: Array) -> int:
    count = 0
    for i in range(len(codes)):
        places[count] = i
        count += roles[min(codes[i], 0xFFFF)] != 0
    return count


@inlined
def _is_letter(code: int, kinds: Array, limit: int) -> bool:
    return code < limit and kinds[code] in (LETTER, MARK, JOINER)


@hot
def _pair(
    text: Strings, kinds: Array, table: MarkTable, places: Array, stack: Array, opens: Array, closes: Array
) -> int:
    codes, bounds = text
    count = depth = string = 0
    sentence_end = line_break = earlier_break = -1
    for i in places:
        while i >= bounds[string + 1]:
            string, depth = string + 1, 0
        code, role = codes[i], table.roles[codes[i]]
        if role == SENTENCE_END:
            sentence_end = i
        elif role == LINE_BREAK:
            earlier_break, line_break = line_break, i
        elif role == BARRIER:
            depth = 0
        else:
            ends_word = i > bounds[string] and _is_letter(codes[i - 1], kinds, FIRST_IDEOGRAPHIC)
            in_word = (
                ends_word and i + 1 < bounds[string + 1] and _is_letter(codes[i + 1], kinds, _FIRST_HEBREW)
            )
            if in_word and code in (_STRAIGHT_APOSTROPHE, _CURLY_APOSTROPHE):
                continue
            level = depth - 1
            while level >= 0 and table.closers[codes[stack[level]]] != code:
                level -= 1
            unclosed = (
                max(earlier_break, min(line_break, sentence_end)) if table.closers[code] == code else -1
            )
            if level >= 0 and stack[level] > unclosed:
                opens[count], closes[count] = stack[level], i
                count, depth = count + 1, level
            elif table.closers[code] and not (role == WORD_INITIAL and ends_word):
                if depth == _DEEPEST:
                    depth -= 1
                    for j in range(depth):
                        stack[j] = stack[j + 1]
                stack[depth] = i
                depth += 1
    return count
