"""The words beside a title, in its name and round it that tell its kind. A set of kinds is a bit mask."""

import dataclasses
from typing import NamedTuple

import numpy as np

from titlecore.arrays import Arrays
from titlecore.kernels.jit import Array, compiled, hot, inlined
from titlecore.tagging.languages import LANGUAGES
from titlecore.tagging.languages.profile import KindWords
from titlecore.tagging.learned.spans import aside_end
from titlecore.tagging.marks import BLANK, STOP, any_mark
from titlecore.tagging.passages import FoldedText, Passages
from titlecore.tagging.roles import AND_OTHER, CLAUSE_ENDS, COPULA, JOINER, plays
from titlecore.text.keys import (
    CONTINUES,
    EMPTY,
    WHOLE,
    build_index,
    build_prefixes,
    extend,
    find,
    prefix_flags,
    string_keys,
)
from titlecore.text.segmenter import Segmenter
from titlecore.works.coreference import Mentions
from titlecore.works.kind_sets import ALLOWED
from titlecore.works.kinds import KINDS

_LISTS = [each.name for each in dataclasses.fields(KindWords)]
# The columns of `Lexicon.masks`. All but the last are also those of `Cues.masks`.
NOUN_BEFORE, NOUN_AFTER, ENDING, HINT_BEFORE, HINT_AFTER, HINT_ENDING, TOPIC = range(len(_LISTS))
REACHES = (40, 200)  # Topic words are counted within so many characters.
_LISTED = 1 << 15  # In the mask of a word that allows no kind, and hides shorter words.
_LONGEST_WORD, _LONGEST_MODIFIER, _LONGEST_CLAUSE = 8, 5, 40
_CLAUSE_ENDS = tuple(map(ord, CLAUSE_ENDS + "\n"))
_PAIRS, _STRIDE = 1 << 15, 40503
_SHARES = ALLOWED / ALLOWED.sum(axis=1, keepdims=True).clip(min=1)
_OPENING, _CLOSING, _COLON, _A, _Z = map(ord, "「」:az")
_COUNT = len(KINDS)


class Lexicon(NamedTuple):
    """It is stored with the weights, so that a model outlives changes to the lists.

    `pairs` is a sieve of the first two characters of the topic words.
    """

    keys: Array
    slots: Array
    prefixes: Array
    masks: Array
    pairs: Array

    @classmethod
    def build(cls, segmenter: Segmenter) -> "Lexicon":
        masks: dict[str, list[int]] = {}
        for column, lists in enumerate(dataclasses.astuple(LANGUAGES[segmenter.dictionary_language].kinds)):
            for kinds, words in lists.items():
                mask = sum(1 << KINDS.index(kind) for kind in kinds.split()) or _LISTED
                for word in segmenter.fold(words.split()).decode():
                    row = masks.setdefault(word, [0] * len(_LISTS))
                    row[column] |= mask
                    if column == NOUN_BEFORE and len(word) > 1:
                        row[TOPIC] |= mask
        folded = segmenter.fold(list(masks))
        keys = string_keys(folded)
        rows, pairs = np.array(list(masks.values()), np.uint16), np.zeros(_PAIRS, np.uint8)
        starts = folded.starts[(rows[:, TOPIC] > 0) & (folded.lengths > 1)]
        pairs[(folded.codes[starts] * _STRIDE + folded.codes[starts + 1]) % _PAIRS] = 1
        return cls(keys, build_index(keys), build_prefixes(folded), rows, pairs)

    @classmethod
    def stored(cls, learned: Arrays) -> "Lexicon":
        return cls._make(learned[f"kind_cue_{name}"] for name in cls._fields)

    def arrays(self) -> Arrays:
        return {f"kind_cue_{name}": array for name, array in self._asdict().items()}


class Cues(NamedTuple):
    """A row for each mention. Those in a row, as in 《甲》、《乙》, have one number in `lists`.

    The members of a list share its cues and its context. That lies before `befores` and from `afters`, past
    the nouns, and the name stops at `name_ends`, before its ending. So what those words label cannot be
    learned from the words themselves. `topics` counts words for each reach and kind. A word that allows
    several kinds is shared among them.
    """

    masks: Array
    lists: Array
    befores: Array
    afters: Array
    name_ends: Array
    topics: Array


def find_cues(lexicon: Lexicon, passages: Passages, mentions: Mentions) -> Cues:
    codes = passages.codes
    opens, closes, lists = _outer_edges(codes, passages.roles, mentions)
    firsts, lasts = np.searchsorted(lists, lists), np.searchsorted(lists, lists, "right") - 1
    size = len(lists)
    masks, topics = np.zeros((size, TOPIC), np.uint16), np.zeros((size, len(REACHES), _COUNT), np.float32)
    cues = Cues(masks, lists, opens[firsts], closes[lasts], mentions.ends.copy(), topics)
    _note_adjacent(lexicon, codes, passages.roles, mentions, cues)
    _count_topics(lexicon, passages.folded, mentions, cues, np.empty((len(codes) // 2 + 1, 2), np.int32))
    masks &= _LISTED - 1
    return cues


@compiled
def _outer_edges(codes: Array, roles: Array, mentions: Mentions) -> tuple[Array, Array, Array]:
    """Past each mention's marks and parenthesis. One that stands in that parenthesis joins its list."""
    starts, ends = mentions.starts, mentions.ends
    opens, closes, lists = np.zeros((3, len(starts)), np.int64)
    for i in range(len(starts)):
        opens[i], closes[i] = starts[i], ends[i]
        if any_mark(codes[starts[i] - 1]) == _OPENING and any_mark(codes[ends[i]]) == _CLOSING:
            opens[i], closes[i] = starts[i] - 1, ends[i] + 1
        closes[i] = aside_end(codes, closes[i])
        if i:
            gap = opens[i] - closes[i - 1]
            joined = gap <= 0 or (gap <= 2 and plays(roles, codes[opens[i] - 1], JOINER))
            joined &= mentions.owners[i] == mentions.owners[i - 1] and (
                gap < 2 or codes[closes[i - 1]] != STOP
            )
            lists[i] = lists[i - 1] + (not joined)
            if joined:
                closes[i] = max(closes[i], closes[i - 1])
    return opens, closes, lists


@inlined
def _cuts_word(codes: Array, at: int) -> bool:
    return bool(_A <= codes[at - 1] <= _Z and _A <= codes[at] <= _Z)


@hot
def _starting(lexicon: Lexicon, column: int, codes: Array, start: int) -> tuple[int, int]:
    """The mask and the end of the column's longest word that starts here."""
    mask, end, key, i = 0, start, EMPTY, start
    while codes[i] != STOP:
        key, i = extend(key, codes[i]), i + 1
        flags = prefix_flags(lexicon.prefixes, key)
        if flags & WHOLE and not (_cuts_word(codes, start) or _cuts_word(codes, i)):
            own = lexicon.masks[find(lexicon.slots, lexicon.keys, key), column]
            if own:
                mask, end = own, i
        if not flags & CONTINUES:
            break
    return mask, end


@hot
def _ending(lexicon: Lexicon, column: int, codes: Array, first: int, end: int) -> tuple[int, int]:
    """The mask and the start of the column's longest word that ends here, and starts at `first` or later."""
    mask, found = 0, end
    for start in range(end - 1, max(first, end - _LONGEST_WORD) - 1, -1):
        if codes[start] == STOP:
            break
        key = EMPTY
        for i in range(start, end):
            key = extend(key, codes[i])
        entry = find(lexicon.slots, lexicon.keys, key)
        if entry >= 0 and lexicon.masks[entry, column] and not _cuts_word(codes, start):
            mask, found = lexicon.masks[entry, column], start
    return mask, found


@hot
def _clause_end(codes: Array, start: int) -> int:
    """Where the noun of 《甲》是一部……小说 ends; or `start`, if the clause is too long."""
    for i in range(start, start + _LONGEST_CLAUSE):
        if codes[i] == STOP or np.int64(codes[i]) in _CLAUSE_ENDS:
            return i
    return start


@hot
def _head_noun(lexicon: Lexicon, codes: Array, start: int) -> int:
    """The mask of the noun in 《甲》等多部经典电影. Of nouns in a row, as in 音乐游戏, the last counts."""
    mask, at, last = 0, start, min(_clause_end(codes, start), start + _LONGEST_MODIFIER)
    while at < last or mask:
        own, end = _starting(lexicon, NOUN_BEFORE, codes, at)
        if 0 < own < _LISTED and end - at > 1:
            mask, at = own, end
        elif mask:
            break
        else:
            at += 1
    return mask


@hot
def _note_adjacent(lexicon: Lexicon, codes: Array, roles: Array, mentions: Mentions, cues: Cues) -> None:
    masks, _, befores, afters, name_ends, _ = cues
    for i in range(len(masks)):
        before, after, start, end = befores[i], afters[i], mentions.starts[i], mentions.ends[i]
        before -= np.int64(codes[before - 1]) in (BLANK, _COLON)
        after += codes[after] == BLANK
        masks[i, NOUN_BEFORE], edge = _ending(lexicon, NOUN_BEFORE, codes, 0, before)
        if 0 < masks[i, NOUN_BEFORE] < _LISTED:
            before = befores[i] = edge
        masks[i, HINT_AFTER] = _starting(lexicon, HINT_AFTER, codes, after)[0]
        masks[i, NOUN_AFTER], edge = _starting(lexicon, NOUN_AFTER, codes, after)
        if 0 < masks[i, NOUN_AFTER] < _LISTED:
            afters[i] = edge
        elif plays(roles, codes[after], AND_OTHER):
            masks[i, NOUN_AFTER] = _head_noun(lexicon, codes, after + 1)
        elif plays(roles, codes[after], COPULA):
            masks[i, NOUN_AFTER] = _ending(lexicon, NOUN_BEFORE, codes, after, _clause_end(codes, after))[0]
        masks[i, ENDING], edge = _ending(lexicon, ENDING, codes, start, end)
        if edge > start:
            name_ends[i] = edge
        masks[i, HINT_BEFORE] = _ending(lexicon, HINT_BEFORE, codes, 0, before)[0]
        masks[i, HINT_ENDING] = _ending(lexicon, HINT_ENDING, codes, start, name_ends[i])[0]


@hot
def _count_topics(lexicon: Lexicon, text: FoldedText, mentions: Mentions, cues: Cues, found: Array) -> None:
    """The text is searched once, and only near mentions. `found` gets each word's place and mask."""
    codes, bounds = text.codes, text.bounds
    count = at = first = 0
    for i in range(len(cues.masks)):
        low = max(mentions.starts[i] - REACHES[-1], bounds[mentions.owners[i]] + 1)
        high = min(mentions.ends[i] + REACHES[-1], bounds[mentions.owners[i] + 1] - 1)
        at = max(at, low)
        while at < high:
            end = at + 1
            if lexicon.pairs[(np.uint64(codes[at]) * np.uint64(_STRIDE) + codes[end]) % np.uint64(_PAIRS)]:
                mask, end = _starting(lexicon, TOPIC, codes, at)
                found[count, 0], found[count, 1] = at, mask
                count += 0 < mask < _LISTED
            at = max(end, at + 1)
        while first < count and found[first, 0] < low:
            first += 1
        for word in range(first, count):
            place, mask = found[word, 0], found[word, 1]
            distance = max(cues.befores[i] - place - 1, place - cues.afters[i])
            for reach in range(len(REACHES)):
                if 0 <= distance < REACHES[reach] and place < high:
                    for kind in range(_COUNT):
                        cues.topics[i, reach, kind] += _SHARES[mask, kind]
