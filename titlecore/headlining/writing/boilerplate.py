"""What stands round a story and is no part of it: bylines, captions, teasers and datelines."""

from typing import NamedTuple

import numpy as np

from titlecore.headlining import layout as marks
from titlecore.headlining.groups import bounds_of, highest, owners_of, ranges
from titlecore.headlining.layout import Layout
from titlecore.headlining.words import SegmentedTexts
from titlecore.headlining.writing.word_classes import BITS, bits_of, classify
from titlecore.kernels.jit import Array

_CREDIT_WORDS = 8  # A credit stands among so many last words of its line.
_DATELINE_WORDS = 14
_STOPS = marks.STOP | marks.DOT


class Lines(NamedTuple):
    """By sentence, of the line that it stands in."""

    firsts: Array  # The line's first word.
    sizes: Array
    unstopped: Array  # It lacks the full stop that other lines of its text have.
    cued: Array  # A listed word says that the line, or the sentence that opens it, is boilerplate.


def lines_of(words: SegmentedTexts, layout: Layout, starts: Array) -> Lines:
    """`starts` has each sentence's first word."""
    opens = layout.before[starts] & (marks.NEWLINE | marks.BORDER) > 0
    firsts = starts[opens]
    sizes = np.diff(firsts, append=len(words.keys))
    lasts, texts = firsts + sizes - 1, words.owners[firsts]
    after = layout.after[lasts]
    stopped = (after & _STOPS > 0) | words.goes_on[texts] & (after & marks.BORDER > 0)
    read = np.minimum(sizes, _CREDIT_WORDS) * (~stopped | (after & marks.CLOSE > 0))
    credits = classify(words, layout, ranges(lasts + 1 - read, read)) & BITS["credit"] > 0
    cued = highest(credits, owners_of(bounds_of(read)), len(firsts)) > 0
    opens_cue = classify(words, layout, firsts) & BITS["boilerplate"] > 0
    unstopped = ~stopped & (highest(stopped, texts, len(words)) > 0)[texts]
    line = np.cumsum(opens) - 1
    return Lines(firsts[line], sizes[line], unstopped[line], cued[line] | opens_cue[line] & opens)


def dateline_sizes(
    words: SegmentedTexts, layout: Layout, starts: Array, sizes: Array, brackets: Array
) -> Array:
    """How many of each sentence's first words only say where and when it was filed, or by whom."""
    read = np.clip(sizes - 2, 0, _DATELINE_WORDS) * (
        layout.before[starts] & (marks.NEWLINE | marks.BORDER) > 0
    )
    at, owners = ranges(starts, read), owners_of(bounds_of(read))
    count = at - starts[owners] + 1
    after, shapes, classes = layout.after[at], layout.shapes[at], classify(words, layout, at)
    prose = (shapes & marks.LOWER > 0) | (classes & bits_of("verb says claim denial negation") > 0)
    before: Array = np.cumsum(prose) - prose
    named = before + prose == before[np.arange(len(at)) - count + 1]
    cased = shapes & (marks.CAPITAL | marks.NUMBER) > 0
    dash = (after & marks.DASH > 0) & ((after & marks.SPACE > 0) | (shapes & marks.CAPITALS > 0))
    # A speaker stands before a colon too: in a text of one sentence, in an accusation, or if the name recurs.
    colon = (after & (marks.COLON | marks.QUOTE) == marks.COLON) & (shapes & marks.IDEOGRAPH == 0)
    colon &= classes & bits_of("hedge authority rank") == 0
    colon &= highest(classes & BITS["wrongdoing"] > 0, owners, len(starts))[owners] == 0
    article = sizes[owners] < np.diff(words.bounds)[words.owners[at]]
    colon &= article & (words.frequencies[words.types[at]] <= 2) | (shapes & marks.CAPITALS > 0) | ~cased
    filed = (classes & BITS["agency"] > 0) & (
        after & (marks.CLOSE | marks.OPEN | marks.SPACE | marks.COLON) > 0
    )
    filed &= (after & marks.CLOSE > 0) | (shapes & marks.IDEOGRAPH > 0)
    ends = named & (dash & (count <= np.where(cased, 8, 3)) | colon & (count <= 3)) | filed & (named | ~cased)
    found = highest(ends * count, owners, len(starts)).astype(np.int64)
    aside = brackets[starts + found]
    goes_on = layout.shapes.take(starts + found + aside, mode="clip") & marks.LOWER > 0
    return found + aside * ((found + aside < sizes - 1) & ~goes_on)
