"""All that the learned tagger notes of a batch before it weighs any span: words, cues and known titles."""

from typing import NamedTuple

import numpy as np

from titlecore.arrays import Arrays
from titlecore.kernels.jit import Array, hot
from titlecore.learning import feature_names
from titlecore.tagging.languages import LANGUAGES
from titlecore.tagging.learned.gazetteer import (
    LEAST_STRENGTH,
    NOTHING_WITHHELD,
    Gazetteer,
    Withheld,
    strengths,
)
from titlecore.tagging.marks import BLANK, LINE_FEED, MARKED, STOP, Enclosed, any_mark, is_line_break
from titlecore.tagging.matching import Matches, StringSet
from titlecore.tagging.passages import Passages
from titlecore.tagging.roles import CLOSING, OPENING, plays, syllabary
from titlecore.tagging.statistics import IN_CATALOGUE, IN_LABELS, IN_MARKS
from titlecore.text.characters import HAN, LETTER, SPACE
from titlecore.text.codes import Strings
from titlecore.text.keys import EMPTY, extend, find_all
from titlecore.text.segmenter import Segmenter, Tokens

# Columns of `Analysis.notes`, a row for each character. A grade is that of the strongest known title.
# `FINE_SHAPE` is the shape, except that it tells a language's syllabaries from its Han characters.
CUE_STARTS, CUE_ENDS, GRADE_STARTS, GRADE_ENDS, GRADE_GOES_ON, SHAPE, MARK, FINE_SHAPE = range(8)
# What marks say of a character. Text that was cut short has title marks without their partners.
IN_TITLE_MARKS, IN_QUOTATION, _PAIRED, LONE_OPENING, LONE_CLOSING, _AFTER_LONE, _BEFORE_LONE = range(1, 8)
_LONE_REACH = 24
# Shapes. That of any other character is a hash of it, from `_SYMBOLS` up.
HAN_SHAPE, LOWER, UPPER, DIGIT, FOREIGN, _SYMBOLS = range(6)
_SYMBOL_SHAPES = 241
_LISTED = 256  # The dictionary's parts of speech start here. Other words have their shape for one.
_ZERO, _NINE, _LAST_LATIN, _WIDE_SMALL_A = map(ord, "09ɏａ")
LEVEL_SHIFT = 5  # A grade's highest bits are the level of its strength, from 0 to 7.
_LEVELS = (0.03, 0.07, 0.14, 0.25, 0.45, 0.65, 0.85)


class Segmentation(NamedTuple):
    """Every character is in a word, spaces too. Word `i` is `bounds[i]:bounds[i + 1]`; `at` maps back.

    `ranks` grows from 1 to 7 with a word's frequency in the dictionary, and is 0 for other words.
    """

    bounds: Array
    keys: Array
    tags: Array
    ranks: Array
    at: Array


class AnalysedText(NamedTuple):
    """What the feature kernels read. `letters` is the folded `codes`, with marks alike and digits alike."""

    codes: Array
    letters: Array
    notes: Array
    words: Segmentation


def cue_arrays(segmenter: Segmenter) -> Arrays:
    """The cue words, which are stored with the weights so that a model outlives changes to their lists.

    A class's number is its place in the model's `cue_names`. Class 0 is no cue.
    """
    lists = LANGUAGES[segmenter.dictionary_language].cue_words
    names = ["", *lists]
    classes = {word: names.index(name) for name, words in lists.items() for word in words.split()}
    return {
        **StringSet.build(segmenter.fold(list(classes))).arrays("cue"),
        "cue_classes": np.array(list(classes.values()), np.uint8),
        "cue_names": feature_names.pack(names),
    }


def shapes(passages: Passages) -> AnalysedText:
    """The letters and the characters' shapes, with room for all else."""
    size, kinds = len(passages.codes), (np.int32, np.uint64, np.int16, np.uint8, np.int32)
    words = Segmentation(*(np.empty(size + 1, kind) for kind in kinds))
    text = AnalysedText(passages.codes, np.empty(size, np.uint32), np.zeros((size, 8), np.uint8), words)
    _note_shapes(text, passages.raw, passages.segmenter.kinds, passages.roles)
    return text


def _numbered_parts(segmenter: Segmenter, learned: Arrays) -> Array:
    """The model's number for each part of speech. It may have inherited those of another dictionary."""
    own = segmenter.tag_names
    names = [*feature_names.unpack(learned["part_names"]), *own] if "part_names" in learned else own
    return np.array([names.index(name) for name in own], np.int16)


class Analysis:
    def __init__(
        self,
        passages: Passages,
        gazetteer: Gazetteer,
        learned: Arrays,
        withheld: Withheld = NOTHING_WITHHELD,
    ) -> None:
        self.passages, self._gazetteer, self._withheld = passages, gazetteer, withheld
        segmenter = passages.segmenter
        self.text = shapes(passages)
        _, self.letters, self.notes, self.words = self.text
        _note_marks(self.text, passages.enclosed, passages.roles)

        tokens = segmenter.tokens(Strings(passages.codes, passages.bounds))
        entries = find_all(segmenter.word_index, segmenter.word_keys, tokens.keys)
        tags = _numbered_parts(segmenter, learned).take(segmenter.word_tags.take(entries))
        frequencies = segmenter.word_frequencies.take(entries)
        _fill_words(self.text, tokens, entries >= 0, tags, frequencies)

        cues = StringSet.stored(learned, "cue").matches(passages)
        self.cue_names = feature_names.unpack(learned["cue_names"])
        _note_cues(self.text, cues, learned["cue_classes"])

        self.known, keys = gazetteer.matches(passages)
        starts, ends, _ = self.known
        owners = passages.owners(starts) if len(withheld.keys) else starts
        counts = gazetteer.counts(keys, owners, withheld)
        self.strengths = strengths(counts, ends - starts)
        _note_grades(self.notes, self.known, counts, self.strengths)

    def cue_class(self, name: str) -> int:
        """The number that the notes have for a class of cues. They never have one that the model lacks."""
        return self.cue_names.index(name) if name in self.cue_names else len(self.cue_names)

    def document_counts(self, keys: Array, owners: Array) -> Array:
        return self._gazetteer.counts(keys, owners, self._withheld)

    def is_boilerplate(self, keys: Array) -> Array:
        return np.isin(keys, self._gazetteer.boilerplate)


@hot
def _note_shapes(text: AnalysedText, raw: Array, kinds: Array, roles: Array) -> None:
    codes, letters, notes, _ = text
    for i in range(len(codes)):
        code = letters[i] = codes[i]
        kind = kinds[code]
        if kind == HAN:
            own = syllabary(roles, code)
            notes[i, FINE_SHAPE] = _SYMBOLS + _SYMBOL_SHAPES + own if own else HAN_SHAPE
            continue
        if kind != LETTER:
            if kind == SPACE:
                letters[i] = LINE_FEED if code == STOP or is_line_break(code) else BLANK
            else:
                letters[i] = any_mark(code)
            notes[i, SHAPE] = _SYMBOLS + letters[i] % _SYMBOL_SHAPES
        elif _ZERO <= code <= _NINE:
            letters[i], notes[i, SHAPE] = _ZERO, DIGIT
        elif code > _LAST_LATIN:
            notes[i, SHAPE] = FOREIGN
        else:
            notes[i, SHAPE] = LOWER if raw[i] == code or raw[i] >= _WIDE_SMALL_A else UPPER
        notes[i, FINE_SHAPE] = notes[i, SHAPE]


@hot
def _note_marks(text: AnalysedText, enclosed: Enclosed, roles: Array) -> None:
    codes, letters, notes, _ = text
    opens, closes, markings = enclosed.opens, enclosed.closes, enclosed.markings
    for span in range(len(opens)):
        for i in range(opens[span] + 1, closes[span]):
            notes[i, MARK] = IN_TITLE_MARKS if markings[span] == MARKED else IN_QUOTATION
        if markings[span] == MARKED or plays(roles, codes[opens[span]], OPENING):
            notes[opens[span], MARK] = notes[closes[span], MARK] = _PAIRED
    for i in range(len(codes)):
        if plays(roles, codes[i], OPENING | CLOSING) and notes[i, MARK] != _PAIRED:
            step = 1 if plays(roles, codes[i], OPENING) else -1
            notes[i, MARK] = LONE_OPENING if step > 0 else LONE_CLOSING
            for j in range(i + step, i + step * _LONE_REACH, step):
                if letters[j] == LINE_FEED or notes[j, MARK]:
                    break
                notes[j, MARK] = _AFTER_LONE if step > 0 else _BEFORE_LONE


@hot
def _fill_words(text: AnalysedText, tokens: Tokens, listed: Array, parts: Array, frequencies: Array) -> None:
    """Makes words of the tokens and of the spaces between them. The dictionary has the `listed` tokens."""
    _, letters, notes, (bounds, keys, tags, ranks, at) = text
    at[:] = 0
    word, token, start = np.uint64(0), np.uint64(0), np.uint64(0)
    while start < len(letters):
        shape = notes[start, SHAPE]
        end, key, tag, rank = start + np.uint64(1), extend(EMPTY, letters[start]), np.int64(shape), 0
        if token < len(listed) and tokens.starts[token] == np.int64(start):
            end = np.uint64(tokens.ends[token])
            if shape == DIGIT:
                key = extend(key, end - start)
            elif shape < _SYMBOLS:
                key = tokens.keys[token]
            tag = np.int64(notes[start, FINE_SHAPE])
            if shape == HAN_SHAPE and listed[token]:
                tag, rank = _LISTED + parts[token], 1
                for bits in range(3, 15, 2):
                    rank += frequencies[token] >> bits != 0
            token += np.uint64(1)
        bounds[word], keys[word], tags[word], ranks[word], at[start] = start, key, tag, rank, word
        word, start = word + np.uint64(1), end
    bounds[word] = start
    last = at[0]
    for i in range(len(letters)):
        at[i] = last = max(last, at[i])


@hot
def _note_cues(text: AnalysedText, cues: Matches, classes: Array) -> None:
    """Longer matches come later, and win. A cue of one character must end its word."""
    notes, at = text.notes, text.words.at
    for start, end, entry in zip(*cues):  # noqa: B905
        if end - start > 1 or at[end] != at[start]:
            notes[end - 1, CUE_ENDS] = classes[entry]
            if end - start > 1 or at[start - 1] != at[start]:
                notes[start, CUE_STARTS] = classes[entry]


@hot
def _note_grades(notes: Array, known: Matches, counts: Array, strengths: Array) -> None:
    """A grade's bits, from the highest: strength (3), length (2), and who has it as a title (3)."""
    for match in range(len(strengths)):
        start, end, strength = known.starts[match], known.ends[match], strengths[match]
        if strength < LEAST_STRENGTH:
            continue
        level = 0
        for edge in _LEVELS:
            level += strength > edge
        grade = level << LEVEL_SHIFT | min(end - start - 2, 3) << 3 | (counts[match, IN_LABELS] > 0) << 2
        grade |= (counts[match, IN_MARKS] > 0) << 1 | (counts[match, IN_CATALOGUE] > 0)
        notes[start, GRADE_STARTS] = max(notes[start, GRADE_STARTS], grade)
        notes[end - 1, GRADE_ENDS] = max(notes[end - 1, GRADE_ENDS], grade)
        for i in range(start, end - 1):
            notes[i, GRADE_GOES_ON] = max(notes[i, GRADE_GOES_ON], grade)
