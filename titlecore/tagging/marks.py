"""The spans that stand in title marks, quotation marks or brackets."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from titlecore.kernels.jit import Array, compiled, inlined
from titlecore.tagging.languages import chinese
from titlecore.text.characters import LETTER, SPACE
from titlecore.text.codes import Strings
from titlecore.text.keys import EMPTY, extend
from titlecore.text.marks import BARRIER, LINE_BREAK, SENTENCE_END, MarkTable, pair_marks

STOP = 0x2029  # The paragraph separator. It ends a field.
LONGEST = 100  # Characters in a title, or in a quotation that may be one.

# How a span is written.
MARKED = 0
QUOTED = 1
PLAIN = 2
BRACKETED = 3  # In marks that the published rules do not know.

_PAIRS = {MARKED: chinese.TITLE_MARKS, QUOTED: chinese.QUOTATION_MARKS, BRACKETED: chinese.BRACKETS}
PAIRS = [pair for pairs in _PAIRS.values() for pair in pairs]
_MARKS = MarkTable.of(PAIRS, {SENTENCE_END: chinese.SENTENCE_ENDS, LINE_BREAK: "\n", BARRIER: chr(STOP)})
LINE_FEED, BLANK, _CR, _COLON, _OPENING, _CLOSING = map(ord, "\n \r:「」")
# By code point: the marking that it opens, and the character that stands for it in features.
_MARKINGS, _ALIKE = np.zeros(0x10000, np.uint8), np.arange(0x10000, dtype=np.uint16)
for _marking, _pairs in _PAIRS.items():
    for _opener, _closer in (map(ord, pair) for pair in _pairs):
        _MARKINGS[_opener], _ALIKE[_closer], _ALIKE[_opener] = _marking, _CLOSING, _OPENING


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


def find_enclosed(text: Strings, kinds: Array) -> Enclosed:
    """Of folded passages. A span has a letter or digit, and at most one line break and `LONGEST` in all."""
    opens, closes = pair_marks(text, kinds, _MARKS)
    order = np.argsort(opens)
    found = _contents(text.codes, kinds, _MARKS.roles, opens[order], closes[order])
    starts, ends, opens, closes, sentence, colon = found.T.copy()
    owners, markings = np.searchsorted(text.bounds, starts, "right") - 1, _MARKINGS[text.codes[opens]]
    keys = title_keys(text.codes, starts, ends)
    return Enclosed(starts, ends, opens, closes, owners, markings, sentence > 0, colon > 0, keys)


@compiled
def _contents(codes: Array, kinds: Array, roles: Array, opens: Array, closes: Array) -> Array:
    found, count = np.empty((len(opens), 6), np.int64), 0
    for opening, closing in zip(opens, closes):  # noqa: B905
        if closing - opening - 1 > LONGEST:
            continue
        start, end, before = opening + 1, closing, opening - 1
        letters, sentence, breaks = False, False, 0
        for i in range(start, end):
            letters |= kinds[codes[i]] <= LETTER
            sentence |= roles[min(codes[i], 0xFFFF)] == SENTENCE_END
            breaks += codes[i] == LINE_FEED
        if letters and breaks <= 1:
            while kinds[codes[start]] == SPACE:
                start += 1
            while kinds[codes[end - 1]] == SPACE:
                end -= 1
            while codes[before] == BLANK:
                before -= 1
            found[count] = start, end, opening, closing, np.int64(sentence), np.int64(codes[before] == _COLON)
            count += 1
    return found[:count]


@inlined
def is_line_break(code: Any) -> bool:
    return code == LINE_FEED or code == _CR  # noqa: SIM109


@inlined
def any_mark(code: Any) -> Any:
    """One character for all opening marks and one for all closing: what 《》 teach must hold for 「」."""
    return np.uint32(_ALIKE[code] if code < len(_ALIKE) else code)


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
