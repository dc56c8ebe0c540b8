"""Pairs title marks and quotation marks, which may be nested, unbalanced or empty."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from titlecore.kernels.jit import Array, compiled, hot, inlined
from titlecore.tagging.languages import chinese
from titlecore.text.characters import HAN, LETTER, SPACE
from titlecore.text.keys import EMPTY, extend

STOP = 0x2029  # The paragraph separator. It ends a field.
LONGEST = 100  # Characters in a title, or in a quotation that may be one.

# How a span is written.
MARKED = 0
QUOTED = 1
PLAIN = 2
BRACKETED = 3  # In marks that the published rules do not know.

_PAIRS = {MARKED: chinese.TITLE_MARKS, QUOTED: chinese.QUOTATION_MARKS, BRACKETED: chinese.BRACKETS}
PAIRS = [pair for pairs in _PAIRS.values() for pair in pairs]
_MARKINGS = np.array([marking for marking, pairs in _PAIRS.items() for _ in pairs], np.uint8)

# A character's role. An opening mark is `_FIRST_MARK + 2 * pair`, and its closing mark one more.
_SENTENCE_END, _LINE_BREAK, _FIELD_END, _FIRST_MARK = 1, 2, 3, 4
_STRAIGHT = _FIRST_MARK + 2 * PAIRS.index('""')
_APOSTROPHE = _FIRST_MARK + 2 * PAIRS.index("‘’") + 1
_ROLES = np.zeros(0x10000, np.uint8)
_ROLES[[ord(each) for each in chinese.SENTENCE_ENDS]] = _SENTENCE_END
_ROLES[ord("\n")] = _LINE_BREAK
_ROLES[STOP] = _FIELD_END
for _role, _mark in reversed(list(enumerate("".join(PAIRS), _FIRST_MARK))):
    _ROLES[ord(_mark)] = _role
_DEEPEST = 16
_LF, _CR, _COLON, _OPENING, _CLOSING = map(ord, "\n\r:「」")


class Enclosed(NamedTuple):
    """What stands between paired marks, less outer spaces, by start. `opens` and `closes` are the marks."""

    starts: Array
    ends: Array
    opens: Array
    closes: Array
    owners: Array
    markings: Array
    holds_sentence: Array
    follows_colon: Array
    keys: Array

    def take(self, chosen: Array) -> Enclosed:
        return Enclosed(*(column[chosen] for column in self))

    @property
    def possible(self) -> Array:
        """Which are quotations that rules HR4 and HR5 leave."""
        return (self.markings == QUOTED) & ~self.holds_sentence & ~self.follows_colon


def pair_marks(codes: Array, bounds: Array, kinds: Array) -> Enclosed:
    """Of folded passages. A span has a letter or digit, and at most one line break and `LONGEST` in all."""
    places = np.empty(len(codes) + 1, np.int64)
    places = places[: _find_roles(codes, _ROLES, places)]
    found = _pair(codes, kinds, _ROLES, places)
    starts, ends, opens, closes, pairs, sentence, colon = found[np.argsort(found[:, 2])].T.copy()
    owners = np.searchsorted(bounds, starts, "right") - 1
    keys = title_keys(codes, starts, ends)
    return Enclosed(starts, ends, opens, closes, owners, _MARKINGS[pairs], sentence > 0, colon > 0, keys)


@hot
def _find_roles(codes: Array, roles: Array, places: Array) -> int:
    count = 0
    for i in range(len(codes)):
        places[count] = i
        count += roles[min(codes[i], 0xFFFF)] != 0
    return count


@compiled
def _pair(codes: Array, kinds: Array, roles: Array, places: Array) -> Array:
    found = np.empty((len(places) // 2 + 1, 7), np.int64)
    stack = np.empty(_DEEPEST, np.int64)
    count = depth = 0
    sentence_end = last_break = earlier_break = -1
    for i in places:
        role = np.int64(roles[codes[i]])
        if role == _SENTENCE_END:
            sentence_end = i
        elif role == _LINE_BREAK:
            earlier_break, last_break = last_break, i
        elif role == _FIELD_END:
            depth = 0
        elif role != _APOSTROPHE or kinds[codes[i - 1]] != LETTER or kinds[codes[i + 1]] != LETTER:
            level = depth - 1
            while level >= 0 and roles[codes[stack[level]]] != role & ~1:
                level -= 1
            # A straight quote closes one that is open, unless that was left open in an earlier paragraph.
            closes = role & 1 or (
                role == _STRAIGHT
                and level >= 0
                and stack[level] > earlier_break
                and (stack[level] > last_break or sentence_end < stack[level])
            )
            if not closes:
                if depth == _DEEPEST:
                    depth -= 1
                    for j in range(depth):
                        stack[j] = stack[j + 1]
                stack[depth] = i
                depth += 1
            elif level >= 0:
                depth, opening = level, stack[level]
                if i - opening - 1 > LONGEST or earlier_break > opening:
                    continue
                start, end, before, letters = opening + 1, i, opening - 1, False
                while start < end and kinds[codes[start]] == SPACE:
                    start += 1
                while start < end and kinds[codes[end - 1]] == SPACE:
                    end -= 1
                while codes[before] == 32:
                    before -= 1
                for j in range(start, end):
                    letters |= kinds[codes[j]] == HAN or kinds[codes[j]] == LETTER
                if letters:
                    row = found[count]
                    row[0], row[1], row[2], row[3], row[4] = start, end, opening, i, (role - _FIRST_MARK) // 2
                    row[5], row[6] = sentence_end > opening, codes[before] == _COLON
                    count += 1
    return found[:count]


@inlined
def is_line_break(code: Any) -> bool:
    return code == _LF or code == _CR  # noqa: SIM109


@inlined
def any_mark(code: Any) -> Any:
    """One character for all opening marks and one for all closing: what 《》 teach must hold for 「」."""
    role = _ROLES[min(code, 0xFFFF)]
    if role < _FIRST_MARK:
        return np.uint32(code)
    return np.uint32(_CLOSING if role & 1 else _OPENING)


@compiled
def title_keys(codes: Array, starts: Array, ends: Array) -> Array:
    """The key of each span without its line breaks, which hard-wrapped text puts inside titles."""
    keys = np.empty(len(starts), np.uint64)
    for span in range(len(starts)):
        key = EMPTY
        for i in range(starts[span], ends[span]):
            if not is_line_break(codes[i]):
                key = extend(key, codes[i])
        keys[span] = key
    return keys
