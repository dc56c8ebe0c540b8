"""The spans that stand in title marks, quotation marks or brackets."""

from __future__ import annotations

import functools
import re
from typing import Any, NamedTuple

import numpy as np

from titlecore.kernels.jit import Array, compiled, inlined
from titlecore.tagging.languages import LANGUAGES
from titlecore.tagging.languages.profile import Dialogue, Language
from titlecore.tagging.roles import SENTENCE_ENDS
from titlecore.text.characters import LETTER, SPACE
from titlecore.text.codes import Strings, gather
from titlecore.text.keys import EMPTY, extend
from titlecore.text.marks import BARRIER, LINE_BREAK, SENTENCE_END, MarkTable, pair_marks

STOP = 0x2029  # The paragraph separator. It ends a field.
LONGEST = 100  # Characters in a title, or in a quotation that may be one.

# How a span is written.
MARKED = 0
QUOTED = 1
PLAIN = 2
BRACKETED = 3  # In marks that the published rules do not know.
LISTED = 4  # A headline in a list of sources, or the reading of a word: no title, whatever its marks.


LINE_FEED, BLANK, _CR, _COLON, _OPENING, _CLOSING = map(ord, "\n \r:「」")
_BEFORE, _AFTER = 12, 80  # So many characters round a span are read for the rules of dialogue.


def _pairs(language: Language) -> dict[str, int]:
    own = language.marks
    by_marking = {MARKED: own.titles, QUOTED: own.quotations, BRACKETED: tuple(own.brackets)}
    return {pair: marking for marking, pairs in by_marking.items() for pair in pairs}


PAIRS = list({pair: None for language in LANGUAGES.values() for pair in _pairs(language)})
_ALIKE = np.arange(0x10000, dtype=np.uint16)  # By code point: the character that stands for it in features.
for _pair in PAIRS:
    _ALIKE[ord(_pair[1])], _ALIKE[ord(_pair[0])] = _CLOSING, _OPENING


@functools.cache
def _tables(language: Language) -> tuple[MarkTable, Array]:
    """With the marking that each code point opens."""
    pairs, markings = _pairs(language), np.zeros(0x10000, np.uint8)
    markings[[ord(pair[0]) for pair in pairs]] = list(pairs.values())
    return MarkTable.of(pairs, {SENTENCE_END: SENTENCE_ENDS, LINE_BREAK: "\n", BARRIER: chr(STOP)}), markings


class Enclosed(NamedTuple):
    """What stands between paired marks, less outer spaces, by start. `opens` and `closes` are the marks."""

    starts: Array
    ends: Array
    opens: Array
    closes: Array
    owners: Array
    markings: Array
    holds_sentence: Array
    is_speech: Array
    keys: Array

    def take(self, chosen: Array) -> Enclosed:
        return Enclosed(*(column[chosen] for column in self))

    @property
    def possible(self) -> Array:
        """Which are quotations that rules HR4 and HR5 leave."""
        return (self.markings == QUOTED) & ~self.holds_sentence & ~self.is_speech


def find_enclosed(text: Strings, kinds: Array, language: Language) -> Enclosed:
    """Of folded passages. A span has a letter or digit, and at most one line break and `LONGEST` in all."""
    table, opened = _tables(language)
    opens, closes = pair_marks(text, kinds, table)
    order = np.argsort(opens)
    every = opens[order], closes[order]
    found = _contents(text.codes, kinds, table.roles, *every)
    starts, ends, opens, closes, sentence, colon = found.T.copy()
    owners, markings = np.searchsorted(text.bounds, starts, "right") - 1, opened[text.codes[opens]]
    if language.dialogue.nests:
        markings[(markings == MARKED) & _are_quoted(opens, *every, opened[text.codes[every[0]]])] = QUOTED
    keys = title_keys(text.codes, starts, ends)
    spans = Enclosed(starts, ends, opens, closes, owners, markings, sentence > 0, colon > 0, keys)
    _note_dialogue(text, spans, language.dialogue)
    return spans


def _are_quoted(offsets: Array, opens: Array, closes: Array, markings: Array) -> Array:
    """Which offsets lie inside one of the quotations among these pairs, which come by their opening marks."""
    quoted = markings == QUOTED
    reaches = np.maximum.accumulate(np.append(0, closes[quoted]))
    return reaches[np.searchsorted(opens[quoted], offsets)] > offsets


def _note_dialogue(text: Strings, spans: Enclosed, dialogue: Dialogue) -> None:
    def matching(pattern: str, chosen: Array, starts: Array, ends: Array) -> Array:
        ends, match = np.minimum(ends[chosen], text.ends[spans.owners[chosen]]), re.compile(pattern).match
        pieces = gather(text.codes, starts[chosen], ends).decode()
        return chosen[np.array([bool(match(each)) for each in pieces], bool)]

    opens, closes, markings = spans.opens, spans.closes, spans.markings
    after = closes + 1, closes + 1 + _AFTER
    if dialogue.source:
        listed = matching(dialogue.source, np.flatnonzero(markings == MARKED), *after)
        befores = np.maximum(opens - _BEFORE, text.starts[spans.owners]), opens
        markings[np.setdiff1d(listed, matching(dialogue.in_a_sentence, listed, *befores))] = LISTED
    if dialogue.reading:
        markings[matching(dialogue.reading, np.flatnonzero(markings == QUOTED), opens - 1, after[0])] = LISTED
    if dialogue.speech:
        speech = matching(dialogue.speech, np.flatnonzero(markings <= QUOTED), *after)
        is_spoken = (markings[speech] == QUOTED) | np.isin(
            speech, matching(dialogue.spoken, speech, opens, closes)
        )
        markings[speech[is_spoken]], spans.is_speech[speech[is_spoken]] = QUOTED, True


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
            row = found[count]
            row[0], row[1], row[2], row[3] = start, end, opening, closing
            row[4], row[5] = sentence, codes[before] == _COLON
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
