"""Pairs of quotes and brackets, and the other punctuation that goes wherever its word goes."""

from typing import NamedTuple

import numpy as np

from titlecore.headlining.groups import ranges
from titlecore.headlining.layout import CAPITALS
from titlecore.headlining.words import SegmentedTexts
from titlecore.kernels.jit import Array, hot
from titlecore.text.marks import FIRST_IDEOGRAPHIC, WORD_INITIAL, MarkTable, pair_marks
from titlecore.text.segmenter import Tokens

_BRACKETS = ("()", "[]", "{}", "<>", "【】", "〔〕", "〖〗")
_QUOTES = ("《》", "〈〉", "「」", "『』", "“”", "‘’", "«»", "„“", '""', "''")
_MARKS = MarkTable.of(_BRACKETS + _QUOTES, {WORD_INITIAL: "\"'"})
_OPENING_BRACKETS = [ord(pair[0]) for pair in _BRACKETS]
_PREFIX, _SUFFIX, _CLOSING = 1, 2, 4
_AFFIXES = np.zeros(0x10000, np.uint8)  # By code point.
_AFFIXES[list(map(ord, "$£€¥₹￥#@+-−~"))] |= _PREFIX
_AFFIXES[list(map(ord, "%‰°℃+?"))] |= _SUFFIX
_DOT, _HYPHEN, _NINE, _A, _Z = map(ord, ".-9az")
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


def enclosures(words: SegmentedTexts, shapes: Array, titled: Array) -> Enclosures:
    """`titled` marks the first words of titles of works, which are no aside even where brackets mark them."""
    tokens, size = words.normal.tokens, len(words.keys)
    opens, closes = pair_marks(words.normal.folded, words.segmenter.kinds, _MARKS)
    openers = words.folded[opens]
    opens, closes = np.searchsorted(tokens.starts, (opens, closes))
    firsts, ends = np.searchsorted(words.tokens, (opens, closes))  # The words within each pair.
    speech = (ends - firsts > _LONGEST_QUOTE) & (openers != ord("《"))
    held = (ends > firsts) & ~speech
    inside, in_speech = (_gaps_within(firsts[each], ends[each], size) for each in (held, speech))
    found = Enclosures(inside, in_speech, words.tokens.copy(), words.tokens.copy(), np.zeros(size, np.int64))
    roles = _AFFIXES.take(words.folded[tokens.starts], mode="clip")
    roles[closes[held]] |= _CLOSING
    _attach(words.folded, tokens, words.tokens, words.bounds, roles, found)
    np.minimum.at(found.first_tokens, firsts[held], opens[held])
    # Of the pairs that open before one word, the outermost closes last and decides.
    found.brackets[firsts[held]] = ((ends - firsts) * np.isin(openers, _OPENING_BRACKETS))[held]
    found.brackets[titled] = 0
    # Angle brackets mark a name or a title, unless they hold a code such as a ticker.
    angled = firsts[held & (openers == ord("<"))]
    found.brackets[angled[shapes[angled] & CAPITALS == 0]] = 0
    return found


def _gaps_within(firsts: Array, ends: Array, size: int) -> Array:
    found = np.zeros(size, np.bool_)
    found[ranges(firsts + 1, ends - firsts - 1)] = True
    return found


@hot
def _attach(
    codes: Array, tokens: Tokens, word_tokens: Array, bounds: Array, roles: Array, found: Enclosures
) -> None:
    """Gives each word its prefix, its suffixes, and the closing marks that follow it."""
    starts, ends, lasts = tokens.starts, tokens.ends, found.last_tokens
    for text in range(len(bounds) - 1):
        word, end, first = bounds[text], bounds[text + 1], tokens.bounds[text]  # `word` is the next to come.
        for token in range(first, tokens.bounds[text + 1]):
            if word < end and word_tokens[word] == token:
                word += 1
                continue
            at, role = starts[token], roles[token]
            # The last dot of "U.S." is a suffix.
            if codes[at] == _DOT and at - 2 >= starts[first] and codes[at - 2] == _DOT:
                role |= _SUFFIX * (_A <= codes[at - 1] <= _Z)
            if not role:
                continue
            after_word = word > bounds[text] and lasts[word - 1] == token - 1 and ends[token - 1] == at
            if role & _CLOSING or (role & _SUFFIX and after_word):
                lasts[word - 1] = token
            elif role & _PREFIX and word < end and starts[word_tokens[word]] == ends[token]:
                after_letter = after_word and codes[at - 1] < FIRST_IDEOGRAPHIC
                if not after_letter and (codes[at] != _HYPHEN or codes[at + 1] <= _NINE):
                    found.first_tokens[word] = token
