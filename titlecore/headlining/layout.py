"""Where each word stands: the punctuation round it, its shape, its clause and its sentence."""

import functools
import re

import numpy as np

from titlecore.headlining.groups import running_count
from titlecore.headlining.words import SegmentedTexts
from titlecore.kernels.jit import Array, hot
from titlecore.text.boundaries import is_abbreviation, sentence_ends
from titlecore.text.characters import HAN
from titlecore.text.codes import encode, gather
from titlecore.text.keys import find_all, string_keys
from titlecore.text.segmenter import Tokens

# What stands between two words, as bits.
SPACE, NEWLINE, DOT, STOP, COMMA, COLON, SEMICOLON, DASH, OPEN, CLOSE, QUOTE, LIST, OTHER, BORDER = (
    1 << bit for bit in range(14)
)
# These come with another bit. A script's own full stop is one such as the Chinese circle or the danda.
ELLIPSIS, OWN_STOP, BAR = 1 << 14, 1 << 15, 1 << 16
_MARKS = {
    SPACE: " \t\xa0\u2002\u2003\u2009\u202f",
    NEWLINE: "\n\r\u2028\u2029",
    DOT: ".",
    STOP: "!?؟",
    STOP | OWN_STOP: "。｡।॥۔։።",
    STOP | ELLIPSIS: "…⋯",
    COMMA: ",،﹐",
    COLON: ":︰﹕",
    COLON | BAR: "|",
    SEMICOLON: ";؛",
    DASH: "-–—―─",
    OPEN: "([{<【〔〖",
    CLOSE: ")]}>】〕〗",
    QUOTE: "\"'“”‘’„«»「」『』《》〈〉",
    LIST: "、",
    0: "\u200b\u200c\u200d\u2060\ufeff\xad",
}
_MARK_BITS = np.full(0x10000, OTHER, np.int32)  # By code point.
for _bits, _marks in _MARKS.items():
    _MARK_BITS[list(map(ord, _marks))] = _bits
_CLOSES_TITLE = 1 << 17  # Only in this table.
_MARK_BITS[list(map(ord, "〉》」』"))] |= _CLOSES_TITLE
# What a word looks like, as bits.
NUMBER, CAPITAL, CAPITALS, LATIN, LOWER, IDEOGRAPH = (1 << bit for bit in range(6))
_CASED_OR_HAN = CAPITAL | LOWER | NUMBER | IDEOGRAPH

# What CLDR's lists lack: a capital and then no vowel, as in "Pvt", and a few others.
_ABBREVIATION = re.compile(
    "[B-DF-HJ-NP-TV-Z][b-df-hj-np-tv-xz]+|Sens?|Reps?|Gov|Gen|Col|Rev|Adm|No|Sra|Mme|vs|Bros|Oct"
)
_DOTTED_ORDINALS = ("de", "da", "no", "nb", "fi", "cs", "sk", "pl", "hu", "hr", "sl", "tr")
# A very short word before a dot is an initial in an Indic script, unless it is one of Hindi's short verbs.
_SHORT_VERBS = "है हैं था थी थे थीं की हो हों गए गई गया दी ली दें लें हुई हुए हुआ रहे रही रहा कहा किए दिए लिए आए आई आया आहे"
_HAN_DIGITS = "〇零一二三四五六七八九十廿卅百千"
_DOT, _ZERO, _NINE = map(ord, ".09")
_LATIN_END, _CASED_END, _INDIC_START, _INDIC_END = 0x250, 0x590, 0x900, 0xE00


class Layout:
    """By occurrence of a word: `before` and `after` (punctuation), `shapes`, `positions` in the text, and
    `sentences` and `clauses`, which are numbered on from text to text.

    `tags` has each word's part of speech in the dictionary, or -1. `listed` is by type, and has the frequency
    that the dictionary gives.
    """

    def __init__(self, words: SegmentedTexts) -> None:
        size = len(words.keys)
        self.before, self.after = _punctuation(words)
        self.shapes = np.zeros(size, np.int32)
        _shape(words.raw, words.folded, words.places, self.shapes)
        self.positions = np.arange(size) - words.bounds[words.owners]
        self.opens_sentence = _sentence_starts(words, self.before, self.after, self.shapes)
        spaced = (self.before & SPACE > 0) | ((self.shapes | np.roll(self.shapes, 1)) & IDEOGRAPH > 0)
        spaced |= self.shapes & np.roll(self.shapes, 1) & NUMBER == 0
        self.opens_clause = self.opens_sentence | (self.before & (COMMA | COLON | SEMICOLON) > 0) & spaced
        self.sentences = running_count(self.opens_sentence) - 1
        self.clauses = running_count(self.opens_clause) - 1
        self.sentence_bounds = np.append(np.flatnonzero(self.opens_sentence), size)
        tags, self.listed = _in_dictionary(words)
        self.tags = tags[words.types]


def _in_dictionary(words: SegmentedTexts) -> tuple[Array, Array]:
    segmenter, han = words.segmenter, np.flatnonzero(words.kinds[words.firsts] == HAN)
    entries = find_all(segmenter.word_index, segmenter.word_keys, words.type_keys[han])
    known = np.flatnonzero(entries >= 0)
    tags, frequencies = np.full(len(words.firsts), -1), np.zeros(len(words.firsts), np.int32)
    types, entries = han[known], entries[known]
    tags[types], frequencies[types] = (
        segmenter.word_tags.take(entries),
        segmenter.word_frequencies.take(entries),
    )
    return tags, frequencies


def _punctuation(words: SegmentedTexts) -> tuple[Array, Array]:
    """After a text's last word, only three characters are read, since the text may go on past its lead."""
    texts, limits = np.flatnonzero(np.diff(words.bounds)), words.normal.raw.bounds
    firsts, lasts = words.bounds[texts], words.bounds[texts + 1] - 1
    starts = np.roll(words.ends, 1)
    starts[firsts] = limits[texts]
    before, closing = np.zeros(len(starts), np.int32), np.zeros(len(texts), np.int32)
    _read_gaps(words.folded, starts, words.starts, _MARK_BITS, before)
    tails = words.ends[lasts]
    _read_gaps(words.folded, tails, np.minimum(tails + 3, limits[texts + 1]), _MARK_BITS, closing)
    before[firsts] |= BORDER
    after = np.roll(before, -1)
    after[lasts] = BORDER | closing
    return before, after


def _sentence_starts(words: SegmentedTexts, before: Array, after: Array, shapes: Array) -> Array:
    """ICU's boundaries, corrected for how people really type."""
    starts = before & (STOP | BORDER) > 0
    rare = before & (OTHER | DOT | NEWLINE | QUOTE) == OTHER
    found = _boundaries(words, np.flatnonzero(~starts & (rare | (before & DOT > 0))))
    # Where a stop of ICU's is no mark of ours, it is that of a rarer script.
    starts |= found & rare
    at = np.flatnonzero(~starts & (before & (DOT | NEWLINE | BAR) > 0))
    gap, shape, previous = before[at], shapes[at], shapes[at - 1]
    han, spaced = (shape | previous) & IDEOGRAPH > 0, gap & (SPACE | NEWLINE) > 0
    goes_on = (shape & LOWER > 0) & ~han | (gap & (COMMA | SEMICOLON) > 0)
    glued = (gap == DOT) & (shape & (CAPITAL | CAPITALS) == CAPITAL)
    glued &= previous & (CAPITAL | LOWER | NUMBER) > 0
    dotted = (gap & DOT > 0) & (found[at] | glued | han & ~spaced) & ~goes_on
    dotted[dotted] = ~_abbreviated(words, at[dotted] - 1, before, shapes)
    # In a text that ends its sentences otherwise, a dot shortens a word or stands in a number or a name.
    texts = words.owners[at]
    own = (after & OWN_STOP > 0) | (after & BAR > 0) & (shapes & _CASED_OR_HAN == 0)
    stops = np.bincount(words.owners[own], minlength=len(words))[texts]
    dots = np.bincount(texts[dotted], minlength=len(words))[texts]
    otherwise = (stops > 0) & (han | (2 * stops >= dots)) & (previous & shape & LATIN == 0)
    dotted &= ~otherwise | (gap & (NEWLINE | ELLIPSIS) > 0)
    digits = encode([_HAN_DIGITS]).codes
    dotted &= ~np.isin(words.folded[[words.ends[at - 1] - 1, words.starts[at]]], digits).all(axis=0)
    barred = (gap & BAR > 0) & (previous & _CASED_OR_HAN == 0)  # Typed for a danda.
    starts[at] = dotted | barred | (gap & NEWLINE > 0) & (~goes_on | (gap & DOT > 0))
    return starts


def _boundaries(words: SegmentedTexts, doubtful: Array) -> Array:
    """The words with which ICU starts a sentence. It reads only the texts that have a `doubtful` word."""
    texts = np.unique(words.owners[doubtful])
    starts, ends = words.starts[words.bounds[texts]], words.ends[words.bounds[texts + 1] - 1]
    found = np.zeros(len(words.keys) + 1, np.bool_)
    found[np.searchsorted(words.starts, sentence_ends(words.raw, starts, ends))] = True
    return found[:-1]


def _abbreviated(words: SegmentedTexts, at: Array, before: Array, shapes: Array) -> Array:
    """Whether the dot after each of these words shortens it."""
    widths, shape, language = (words.ends - words.starts)[at], shapes[at], words.segmenter.language
    uncased = shape & _CASED_OR_HAN == 0
    initial = (before[at] == DOT) & (widths <= 5)  # The last of several, as in "కె.వి.ఆర్."
    short = (widths <= 3) & ~np.isin(words.keys[at], _keys(_SHORT_VERBS))
    found = np.where(uncased, short | initial, (widths == 1) & (shape & (CAPITAL | LOWER) > 0))
    if language in _DOTTED_ORDINALS:
        found |= (shape & NUMBER > 0) & (widths <= 2) & (before[at] == SPACE)
    doubtful = np.flatnonzero((shape & CAPITAL > 0) & (widths <= 5) | (shape & LOWER > 0) & (widths <= 3))
    spelt = gather(words.raw, words.starts[at[doubtful]], words.ends[at[doubtful]]).decode()
    found[doubtful] |= np.array([_is_abbreviation(word, language) for word in spelt], np.bool_)
    return found


@functools.lru_cache(1 << 14)
def _is_abbreviation(word: str, language: str) -> bool:
    return bool(_ABBREVIATION.fullmatch(word)) or is_abbreviation(word, language)


@functools.cache
def _keys(listed: str) -> Array:
    return string_keys(listed.split())


@hot
def _read_gaps(codes: Array, starts: Array, ends: Array, marks: Array, gaps: Array) -> None:
    for gap in range(len(gaps)):
        bits = dots = 0
        for i in range(starts[gap], ends[gap]):
            bits |= marks[codes[i]] if codes[i] < len(marks) else OTHER
            dots = dots + 1 if codes[i] == _DOT else 0
            if dots >= 3:
                bits |= ELLIPSIS
            if bits & (_CLOSES_TITLE | OWN_STOP) == _CLOSES_TITLE:
                bits &= ~(STOP | DOT | ELLIPSIS)  # They end a title, as in 《你好！》, and not the sentence.
            bits &= ~_CLOSES_TITLE
        gaps[gap] = bits


@hot
def _shape(raw: Array, folded: Array, words: Tokens, shapes: Array) -> None:
    for word in range(len(shapes)):
        head, tail = words.starts[word], words.ends[word] - 1
        code = folded[head]
        # Each Indic script has a block of 128 code points, with its digits at the same place.
        indic_digit = _INDIC_START <= code < _INDIC_END and 0x66 <= code % 128 <= 0x6F
        if words.kinds[word] == HAN:
            shapes[word] = IDEOGRAPH
        elif _ZERO <= code <= _NINE or indic_digit:
            shapes[word] = NUMBER
        else:
            shapes[word] = LATIN if code < _LATIN_END else 0
            if raw[head] != code:
                shapes[word] |= CAPITAL | (CAPITALS if tail > head and raw[tail] != folded[tail] else 0)
            elif code < _CASED_END:
                shapes[word] |= LOWER
