"""BMW's second phase, surface realisation: a beam search for the best order of the selected words.

A headline's score is log P(its length), plus the mean over its words of log selection score and log bigram
probability. A sum in place of the mean would always favour a headline of one word.
"""

from typing import NamedTuple

import numpy as np

from titlecore.headlining.groups import bounds_of, owners_of, ranges
from titlecore.headlining.options import HeadlineOptions
from titlecore.headlining.statistics import EDGE
from titlecore.headlining.tables import Counts
from titlecore.headlining.title_words import Headlines, Selection, Written
from titlecore.headlining.words import join, unspaced
from titlecore.kernels.jit import Array, hot

_BACK_OFF = 10.0  # The weight of the unigram model beside a word's own bigrams, in occurrences.
_BEAM = 16
_MOST_WORDS = 40  # The words in use are bits of one integer.
_LEAST_SCORE = 1e-4  # Stands for a selection score of 0.


class _Words(NamedTuple):
    """The selected words of one document."""

    steps: Array  # Log P(column | row), over the words and then the edge of the title.
    gains: Array  # Log selection scores.
    widths: Array
    spaced: Array


# A path of the beam: the sum of its log probabilities, the entry that it goes on from, and the word it adds.
_ENTRY = np.dtype([("sum", "f8"), ("parent", "i8"), ("last", "i8"), ("chars", "i8"), ("used", "i8")])


def bigram_probability(counts: Counts, firsts: Array, seconds: Array) -> Array:
    """The title language model: P(second | first), smoothed towards P(second)."""
    prior = _BACK_OFF * unigram_probability(counts, seconds)
    return (counts.bigrams(firsts, seconds) + prior) / (counts.title_counts(firsts) + _BACK_OFF)


def unigram_probability(counts: Counts, keys: Array) -> Array:
    return (counts.title_counts(keys) + 0.5) / (counts.title_words + counts.titled + 0.5 * counts.vocabulary)


def length_probability(counts: Counts) -> Array:
    """P(a title has n words), by n."""
    smoothed = np.append(0, counts.lengths[1:]) + 1 / len(counts.lengths)
    return smoothed / smoothed.sum()


def order(selection: Selection, counts: Counts, options: HeadlineOptions) -> list[Headlines]:
    sizes = np.minimum(np.diff(selection.bounds), _MOST_WORDS)
    steps, step_bounds = _steps(selection, sizes, counts)
    gains = np.log(np.maximum(selection.scores, _LEAST_SCORE), dtype=np.float64)
    lengths = np.log(length_probability(counts))
    widths = np.array([len(word) for word in selection.spellings], np.int64)
    spaced = np.array([not unspaced(word[0]) for word in selection.spellings], np.bool_)
    headlines = []
    for document, (first, size) in enumerate(zip(selection.bounds.tolist(), sizes.tolist(), strict=False)):
        own = slice(first, first + size)
        square = steps[step_bounds[document] : step_bounds[document + 1]].reshape(size + 1, size + 1)
        words = _Words(square, gains[own], widths[own], spaced[own])
        longest = min(options.max_words or size, size)
        paths, scores = _search(words, lengths, longest, options.max_chars or 2**31)
        spellings = selection.spellings[own]
        headlines.append(
            [
                Written(join([spellings[word] for word in paths[i].tolist() if word >= 0]), float(scores[i]))
                for i in np.argsort(-scores, kind="stable")[: options.candidates or 1].tolist()
                if scores[i] > -np.inf
            ]
        )
    return headlines


def _steps(selection: Selection, sizes: Array, counts: Counts) -> tuple[Array, Array]:
    """The `steps` of every document, flat and end to end, and their bounds."""
    bounds = bounds_of(sizes + 1)
    keys = np.full(bounds[-1], EDGE)
    keys[ranges(bounds[:-1], sizes)] = selection.keys[ranges(selection.bounds[:-1], sizes)]
    owners = owners_of(bounds)
    firsts, seconds = np.repeat(keys, sizes[owners] + 1), keys[ranges(bounds[owners], sizes[owners] + 1)]
    return np.log(bigram_probability(counts, firsts, seconds)), bounds_of((sizes + 1) ** 2)


def _search(words: _Words, lengths: Array, most_words: int, most_chars: int) -> tuple[Array, Array]:
    """The beam at every length: paths padded with -1, and their scores as whole headlines."""
    size = (most_words + 1) * _BEAM  # Entry `n * _BEAM + rank` has n words.
    paths, scores = np.empty((size, most_words), np.int64), np.empty(size)
    paths.fill(-1)
    scores.fill(-np.inf)
    _fill_beam(words, lengths, most_chars, np.zeros(size, _ENTRY), paths, scores)
    return paths, scores


@hot
def _fill_beam(
    words: _Words, lengths: Array, most_chars: int, beam: Array, paths: Array, scores: Array
) -> None:
    edge, spaced, parents = len(words.gains), words.spaced, 1
    beam[0].last = edge
    for length in range(1, paths.shape[1] + 1):
        top, filled = length * _BEAM, 0
        for parent in range(top - _BEAM, top - _BEAM + parents):
            old = beam[parent]
            last, before, chars, used = old.last, old.sum, old.chars, old.used
            for word in range(edge):
                total = before + words.steps[last, word] + words.gains[word]
                width = chars + words.widths[word] + (last != edge and spaced[last] and spaced[word])
                place = top + min(filled, _BEAM - 1)
                if used >> word & 1 or width > most_chars or (filled == _BEAM and total <= beam[place].sum):
                    continue
                while place > top and beam[place - 1].sum < total:
                    beam[place] = beam[place - 1]
                    place -= 1
                new, filled = beam[place], min(filled + 1, _BEAM)
                new.sum, new.parent, new.last, new.chars, new.used = (
                    total,
                    parent,
                    word,
                    width,
                    used | 1 << word,
                )
        for entry in range(top, top + filled):
            new, at = beam[entry], entry
            scores[entry] = (new.sum + words.steps[new.last, edge]) / length + lengths[length]
            for i in range(length - 1, -1, -1):
                paths[entry, i], at = beam[at].last, beam[at].parent
        parents = filled
