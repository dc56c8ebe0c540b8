"""All that the learned tagger notes of a batch before it weighs any span: words, cues and known titles."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from titlecore.arrays import Arrays
from titlecore.compiled import Array, hot
from titlecore.tagging.attestation import NOTHING_WITHHELD, Attestation, Withheld, strengths
from titlecore.tagging.marks import STOP, any_mark, is_line_break
from titlecore.tagging.matching import StringSet
from titlecore.tagging.passages import Passages
from titlecore.tagging.statistics import IN_CATALOGUE, IN_LABELS, IN_MARKS
from titlecore.text.characters import HAN, LETTER, SPACE
from titlecore.text.keys import EMPTY, extend, find
from titlecore.text.segmenter import token_at

# Columns of `Analysis.notes`, a row for each character. A grade is that of the strongest known title.
CUE_STARTS, CUE_ENDS, GRADE_STARTS, GRADE_ENDS, GRADE_GOES_ON, SHAPE = range(6)
# Shapes. That of any other character is a hash of it, from `_SYMBOLS` up.
HAN_SHAPE, LOWER, UPPER, DIGIT, FOREIGN, _SYMBOLS = range(6)
# The parts of speech of what the dictionary lacks. Its own start at `_LISTED`.
_UNKNOWN, _LISTED = 0, 256
_LF, _SPACE = 10, 32


class Words(NamedTuple):
    """Every character is in a word, spaces too. Word `i` is `bounds[i]:bounds[i + 1]`; `at` maps back.

    `ranks` is the bit length of the word's frequency in the dictionary, or 0.
    """

    bounds: Array
    keys: Array
    tags: Array
    ranks: Array
    at: Array


class Analysis:
    def __init__(
        self,
        passages: Passages,
        attestation: Attestation,
        learned: Arrays,
        withheld: Withheld = NOTHING_WITHHELD,
    ) -> None:
        self.passages, self._attestation, self._withheld = passages, attestation, withheld
        segmenter, size = passages.segmenter, len(passages.codes)
        self.notes = np.zeros((size, 8), np.uint8)
        self.letters = np.empty(
            size, np.uint32
        )  # The folded text, with all marks alike and all digits alike.
        _note_shapes(passages.codes, passages.raw, segmenter.kinds, self.letters, self.notes)

        kinds = np.int32, np.uint64, np.int16, np.uint8, np.int32
        self.words = Words(*(np.empty(size + 1, kind) for kind in kinds))
        dictionary = (
            segmenter.word_index,
            segmenter.word_keys,
            segmenter.word_tags,
            segmenter.word_frequencies,
        )
        count = _cut(
            passages.codes, self.letters, self.notes, segmenter.kinds, segmenter.prefixes, *self.words
        )
        _look_up(count, passages.codes, segmenter.kinds, *dictionary, *self.words[:4])

        self.cues = StringSet.stored(learned, "cue").matches(passages)
        self.cue_classes = learned["cue_classes"][self.cues.entries]
        _note_cues(self.cues.starts, self.cues.ends, self.cue_classes, *self.words[::4], self.notes)

        self.known = attestation.strings.matches(passages)
        starts, ends, entries = self.known
        owners = passages.owners(starts) if len(withheld.keys) else starts
        counts = attestation.counts(entries, attestation.strings.keys[entries], owners, withheld)
        self.strengths = strengths(counts, ends - starts)
        _note_grades(starts, ends, counts, self.strengths, self.notes)

    def attested(self, keys: Array, owners: Array) -> Array:
        return self._attestation.counts(self._attestation.strings.find(keys), keys, owners, self._withheld)


@hot
def _note_shapes(codes: Array, raw: Array, kinds: Array, letters: Array, notes: Array) -> None:
    for i in range(len(codes)):
        code = letters[i] = codes[i]
        kind = kinds[code]
        if kind == HAN:
            continue
        if kind != LETTER:
            if kind == SPACE:
                letters[i] = _LF if code == STOP or is_line_break(code) else _SPACE
            else:
                letters[i] = any_mark(code)
            notes[i, SHAPE] = _SYMBOLS + letters[i] % 241
        elif 48 <= code <= 57:
            letters[i], notes[i, SHAPE] = 48, DIGIT
        elif code > 0x24F:
            notes[i, SHAPE] = FOREIGN
        else:
            notes[i, SHAPE] = LOWER if raw[i] == code or raw[i] >= 0xFF41 else UPPER


@hot
def _cut(
    codes: Array,
    letters: Array,
    notes: Array,
    kinds: Array,
    prefixes: Array,
    bounds: Array,
    keys: Array,
    tags: Array,
    ranks: Array,
    at: Array,
) -> int:
    count = start = 0
    while start < len(codes):
        end, key = start + 1, extend(EMPTY, letters[start])
        if notes[start, SHAPE] < _SYMBOLS:
            end, word = token_at(codes, start, len(codes), kinds, prefixes)
            key = extend(key, end - start) if notes[start, SHAPE] == DIGIT else word
        bounds[count], keys[count], tags[count], ranks[count] = start, key, notes[start, SHAPE], 0
        for i in range(start, end):
            at[i] = count
        count, start = count + 1, end
    bounds[count] = start
    return count


@hot
def _look_up(
    count: int,
    codes: Array,
    kinds: Array,
    slots: Array,
    listed: Array,
    listed_tags: Array,
    frequencies: Array,
    bounds: Array,
    keys: Array,
    tags: Array,
    ranks: Array,
) -> None:
    for word in range(count):
        if tags[word] != _UNKNOWN:
            continue
        found = find(slots, listed, keys[word])
        if found >= 0:
            tags[word] = _LISTED + listed_tags[found]
            frequency, rank = frequencies[found], 1
            for bits in (3, 5, 7, 9, 11, 13):
                rank += frequency >> bits != 0
            ranks[word] = rank


@hot
def _note_cues(starts: Array, ends: Array, classes: Array, bounds: Array, at: Array, notes: Array) -> None:
    """Longer matches come later, and win. A cue of one character must end its word."""
    for cue in range(len(starts)):
        start, end = starts[cue], ends[cue]
        if end - start > 1 or at[end] != at[start]:
            notes[end - 1, CUE_ENDS] = classes[cue]
            if end - start > 1 or at[start - 1] != at[start]:
                notes[start, CUE_STARTS] = classes[cue]


@hot
def _note_grades(starts: Array, ends: Array, counts: Array, strengths: Array, notes: Array) -> None:
    """A grade's bits, from the highest: strength (3), length (2), and who has it as a title (3)."""
    for match in range(len(starts)):
        start, end, strength = starts[match], ends[match], strengths[match]
        if strength == 0:
            continue
        level = 0
        for edge in (0.01, 0.04, 0.12, 0.25, 0.45, 0.65, 0.85):
            level += strength > edge
        grade = level << 5 | min(end - start - 2, 3) << 3 | (counts[match, IN_LABELS] > 0) << 2
        grade |= (counts[match, IN_MARKS] > 0) << 1 | (counts[match, IN_CATALOGUE] > 0)
        notes[start, GRADE_STARTS] = max(notes[start, GRADE_STARTS], grade)
        notes[end - 1, GRADE_ENDS] = max(notes[end - 1, GRADE_ENDS], grade)
        for i in range(start, end - 1):
            notes[i, GRADE_GOES_ON] = max(notes[i, GRADE_GOES_ON], grade)
