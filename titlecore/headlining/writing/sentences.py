"""The few sentences of each body from which its headline may be cut."""

from collections.abc import Sequence

import numpy as np

from titlecore.headlining.groups import best, bounds_of, owners_of, ranges, total
from titlecore.headlining.language_setup import Offsets
from titlecore.headlining.layout import BORDER, ELLIPSIS, IDEOGRAPH, Layout
from titlecore.headlining.words import SegmentedTexts
from titlecore.headlining.writing.enclosures import enclosures
from titlecore.kernels.jit import Array, compiled

SENTENCES = 3
LONGEST_SENTENCE = 150  # Words. A headline comes from the start of a longer one.


class Sentences:
    """Flat arrays over the words of the chosen sentences, which `bounds` groups by sentence.

    `text_bounds` groups the sentences by text. `before` and `after` are a word's punctuation. `held` says
    that the gap before a word lies in quotes, brackets or a protected span. `last` marks the last word of
    each sentence, and `complete` the same unless the sentence goes on unread.
    """

    def __init__(
        self,
        words: SegmentedTexts,
        layout: Layout,
        chances: Array,
        protected: Sequence[Offsets],
        clipped: Array,
    ) -> None:
        self.words = words
        marks = enclosures(words)
        held = marks.inside | words.within(protected)
        opens = np.append(layout.opens_sentence & ~held, True)
        starts = np.flatnonzero(opens)
        sizes = np.diff(starts)
        shared = chances / np.sqrt(words.frequencies, dtype=np.float32)
        worth = total(shared[words.types], np.cumsum(opens[:-1]) - 1, len(sizes)) / (sizes + 15)
        sentence_bounds = np.searchsorted(starts, words.bounds)
        numbers = np.arange(len(sizes)) - sentence_bounds[owners_of(sentence_bounds)]
        chosen, self.text_bounds = best(worth * (1 + 0.5 / (1 + numbers)), sentence_bounds, SENTENCES)
        read = np.minimum(sizes[chosen], LONGEST_SENTENCE)
        self.bounds = bounds_of(read)
        self.at = at = ranges(starts[chosen], read)  # Each word's place in `words`.
        self.sentences = owners_of(self.bounds)
        self.numbers = numbers[chosen][self.sentences]  # Of the sentence, in its text.
        self.index = np.arange(len(at))
        self.positions = self.index - self.bounds[self.sentences]
        self.first = self.positions == 0
        self.last = np.roll(self.first, -1)
        texts = words.owners[at]
        goes_on = clipped | (words.full_sizes > np.diff(words.bounds))
        unread = goes_on[texts] & (at + 1 == words.bounds[texts + 1])
        # A summary that was cut short ends in an ellipsis.
        final = (layout.after[at] & BORDER > 0) | (layout.shapes[at] & IDEOGRAPH > 0)
        unread |= final & (layout.after[at] & ELLIPSIS > 0) & (marks.last_tokens[at] == words.tokens[at])
        self.complete = self.last & opens[at + 1] & ~unread
        self.keys, self.starts, self.ends = words.keys[at], words.starts[at], words.ends[at]
        self.widths = self.ends - self.starts
        self.before, self.after, self.shapes = layout.before[at], layout.after[at], layout.shapes[at]
        self.entries, self.chances = layout.entries[at], chances[words.types[at]]
        self.held, self.in_speech, self.brackets = held[at], marks.in_speech[at], marks.brackets[at]
        self.first_tokens, self.last_tokens = marks.first_tokens[at], marks.last_tokens[at]
        self.unfinished = np.append(held, False)[at + 1]  # No headline may end here.
        self.asks = words.folded[words.normal.tokens.starts[self.last_tokens]] == ord("?")
        self.opens_clause = self.first | layout.opens_clause[at] & ~self.held
        self.closes_clause = np.roll(self.opens_clause, -1)

    def previous(self, values: Array) -> Array:
        """Each word's left neighbour's value, or 0 at the start of a sentence."""
        moved = np.empty_like(values)
        moved[1:] = values[:-1]
        moved[self.bounds[:-1]] = 0
        return moved

    def next(self, values: Array) -> Array:
        moved = np.empty_like(values)
        moved[:-1] = values[1:]
        moved[self.bounds[1:] - 1] = 0
        return moved

    def latest(self, marked: Array) -> Array:
        """The nearest marked word at or before each word, or else the first of its sentence."""
        return _latest(marked | self.first)

    def earliest(self, marked: Array) -> Array:
        """The nearest marked word at or after each word, or else the last of its sentence."""
        return _earliest(marked | self.last)

    def since(self, marked: Array, opens: Array) -> Array:
        """Whether a marked word stands before each word, in the stretch that `opens` starts."""
        return self.previous(marked[self.latest(marked | opens)]) & ~opens

    def until(self, marked: Array, closes: Array) -> Array:
        """Whether a marked word stands after each word, in the stretch that `closes` ends."""
        return self.next(marked[self.earliest(marked | closes)]) & ~closes


@compiled
def _latest(marked: Array) -> Array:
    found, nearest = np.empty(len(marked), np.int64), 0
    for i in range(len(marked)):
        found[i] = nearest = max(nearest, i * marked[i])
    return found


@compiled
def _earliest(marked: Array) -> Array:
    found, nearest = np.empty(len(marked), np.int64), len(marked)
    for i in range(len(marked) - 1, -1, -1):
        found[i] = nearest = nearest - (nearest - i) * marked[i]
    return found
