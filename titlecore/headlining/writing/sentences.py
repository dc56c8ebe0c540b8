"""The few sentences of each body from which its headline may be cut."""

import functools
from collections.abc import Sequence
from typing import Literal

import numpy as np

from titlecore.headlining import layout as marks
from titlecore.headlining.groups import best, bounds_of, highest, owners_of, ranges, running_count, total
from titlecore.headlining.language_setup import Offsets
from titlecore.headlining.layout import Layout
from titlecore.headlining.statistics import UNSPACED
from titlecore.headlining.words import SegmentedTexts
from titlecore.headlining.writing.boilerplate import Lines, dateline_sizes, lines_of
from titlecore.headlining.writing.enclosures import enclosures
from titlecore.headlining.writing.word_classes import bits_of, classify, traits_of
from titlecore.kernels.jit import Array, hot

SENTENCES = 3
_SOON = 12  # Words.
LONGEST_SENTENCE = 150  # Words. A headline comes from the start of a longer one.


class Sentences:
    """Flat arrays over the words of the chosen sentences, less their datelines.

    `bounds` groups the words by sentence, and `text_bounds` the sentences by text. By sentence, `numbers`
    says how many sentences of prose come before it, `lines` describes its line, and `disputed` says that a
    denial follows it. `story_chances` is by type, with 0 for a word that only boilerplate has.

    `before` and `after` are a word's punctuation. `held` says that the gap before a word lies in quotes,
    brackets or a protected span. `last` marks the last word of each sentence, and `complete` the same unless
    the sentence goes on unread. `verbs` marks the words that look like finite verbs.
    """

    def __init__(
        self,
        words: SegmentedTexts,
        layout: Layout,
        chances: Array,
        protected: Sequence[Offsets] = (),
    ) -> None:
        self.words = words
        opens_title, in_title = words.within(protected)
        pairs = enclosures(words, layout.shapes, opens_title)
        held = pairs.inside | in_title
        opens = np.append(layout.opens_sentence & ~held, True)
        starts, sizes = np.flatnonzero(opens[:-1]), np.diff(np.flatnonzero(opens))
        lines = lines_of(words, layout, starts)
        sentence_bounds = np.searchsorted(starts, words.bounds)
        prose = ~lines.cued & ~lines.unstopped
        numbers: Array = np.cumsum(prose) - prose
        numbers -= numbers[sentence_bounds[owners_of(sentence_bounds)]]
        sentence_of = running_count(opens[:-1]) - 1
        self.story_chances = chances * (highest(~lines.cued[sentence_of], words.types, len(chances)) > 0)
        shared = chances / np.sqrt(words.frequencies, dtype=np.float32)
        worth = total(shared[words.types], sentence_of, len(sizes)) / (sizes + 15)
        worth *= (1 + 1 / (1 + numbers)) * np.where(lines.cued, 1e-3, 1)
        chosen, self.text_bounds = best(worth, sentence_bounds, SENTENCES)
        chosen.sort()
        self.numbers, self.lines = numbers[chosen], Lines(*(each[chosen] for each in lines))
        self.disputed = _disputed(words, layout, starts[chosen] + sizes[chosen])
        skipped = dateline_sizes(words, layout, starts[chosen], sizes[chosen], pairs.brackets)
        read = np.minimum(sizes[chosen] - skipped, LONGEST_SENTENCE)
        self.bounds = bounds_of(read)
        self.at = at = ranges(starts[chosen] + skipped, read)  # Each word's place in `words`.
        self.sentences = owners_of(self.bounds)
        self.index = np.arange(len(at))
        self.positions = self.index - self.bounds[self.sentences]
        self.first = self.positions == 0
        self.last = np.roll(self.first, -1)
        self.keys, self.starts, self.ends = words.keys[at], words.starts[at], words.ends[at]
        self.widths = self.ends - self.starts
        self.before, self.after, self.shapes = layout.before[at], layout.after[at], layout.shapes[at]
        self.tags, self.owners = layout.tags[at], words.owners[at]
        self.classes, self.chances = classify(words, layout, at), chances[words.types[at]]
        self.language_is_unspaced = words.segmenter.language in UNSPACED
        self.traits = traits_of(words.segmenter.language)
        self.unspaced = self.has(marks.IDEOGRAPH)
        if self.language_is_unspaced:
            self.unspaced |= ~self.has(marks.LATIN | marks.NUMBER)
        self.held, self.in_speech, self.brackets = held[at], pairs.in_speech[at], pairs.brackets[at]
        self.first_tokens, self.last_tokens = pairs.first_tokens[at], pairs.last_tokens[at]
        # A summary that was cut short ends in an ellipsis.
        final = (self.after & marks.BORDER > 0) | (self.shapes & marks.IDEOGRAPH > 0)
        unread = final & (self.after & marks.ELLIPSIS > 0) & (self.last_tokens == words.tokens[at])
        unread |= (self.after & marks.BORDER > 0) & words.goes_on[self.owners]
        self.complete = self.last & opens[at + 1] & ~unread
        self.asks = words.folded[words.normal.tokens.starts[self.last_tokens]] == ord("?")
        self.opens_clause = self.first | layout.opens_clause[at] & ~self.held
        self.closes_clause = np.roll(self.opens_clause, -1)
        self.modified = self.previous(self.of("article determiner preposition")) & ~self.opens_clause
        listed = self.of("verb past claim") & ~self.modified & ~self.of("adverb")
        self.verbs = self.of("auxiliary copula says") | listed
        self.verbs &= (self.first | ~self.has(marks.CAPITAL)) & ~self.of("article determiner preposition")

    @functools.cached_property
    def unfit(self) -> Array:
        """The words of boilerplate, and those from the middle of a long quotation."""
        advert = highest(self.of("advert"), self.sentences, len(self.numbers)) > 0
        return (self.lines.cued | advert)[self.sentences] | self.in_speech

    def of(self, classes: str) -> Array:
        """Which words are in any of the named classes."""
        return self.classes & bits_of(classes) > 0

    def has(self, shape: int) -> Array:
        return self.shapes & shape > 0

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
        return _nearest(marked | self.first, 0, 1)

    def earliest(self, marked: Array) -> Array:
        """The nearest marked word at or after each word, or else the last of its sentence."""
        return _nearest(marked | self.last, len(marked) - 1, -1)

    def since(self, marked: Array, opens: Array) -> Array:
        """Whether a marked word stands before each word, in the stretch that `opens` starts."""
        return _carried(marked, opens | self.first, "little")

    def until(self, marked: Array, closes: Array) -> Array:
        """Whether a marked word stands after each word, in the stretch that `closes` ends."""
        return _carried(marked, closes | self.last, "big")


def _disputed(words: SegmentedTexts, layout: Layout, ends: Array) -> Array:
    """Whether a denial comes soon after each sentence, which ends before the given word."""
    read = np.minimum(words.bounds[words.owners[ends - 1] + 1] - ends, _SOON)
    denies = classify(words, layout, ranges(ends, read)) & bits_of("denial") > 0
    return highest(denies, owners_of(bounds_of(read)), len(ends)) > 0


def _carried(marked: Array, stops: Array, order: Literal["little", "big"]) -> Array:
    """Where a mark arrives before a stop does, going forwards if the `order` is little, or else backwards.

    With a bit for each word, this is how a sum carries: a mark starts a carry, and a stop ends it.
    """
    starts, passes = (int.from_bytes(np.packbits(each, bitorder=order), order) for each in (marked, ~stops))
    either = starts | passes
    carries = (either + starts ^ either ^ starts) & passes
    packed = np.frombuffer(carries.to_bytes((len(marked) + 7) // 8, order), np.uint8)
    return np.unpackbits(packed, count=len(marked), bitorder=order).view(np.bool_)


def _nearest(marked: Array, first: int, step: int) -> Array:
    found = np.empty(len(marked), np.int64)
    _spread(marked, first, step, found)
    return found


@hot
def _spread(marked: Array, at: int, step: int, found: Array) -> None:
    nearest = at
    for _ in range(len(marked)):
        mask = -1 * marked[np.uint64(at)]
        found[np.uint64(at)] = nearest = nearest & ~mask | at & mask
        at += step
