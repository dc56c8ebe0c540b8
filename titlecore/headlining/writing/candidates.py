"""The headlines that could be cut from each text: paths through one sentence, and pairs of short ones."""

from typing import NamedTuple

import numpy as np

from titlecore.headlining.groups import bounds_of, distinct, owners_of, ranges
from titlecore.headlining.options import HeadlineOptions
from titlecore.headlining.writing.cut_model import Cuts
from titlecore.headlining.writing.search import Goal, Lattice, best_paths
from titlecore.headlining.writing.sentences import LONGEST_SENTENCE, Sentences
from titlecore.kernels.jit import Array

# Of each sentence: the most cautious paths, the boldest, and one of half the length for a pair.
_POWERS, _SLOT_BOUNDS = np.array([0.9, 0.1, 0.5]), np.array([0, 3, 8, 9])
_PER_SENTENCE = _SLOT_BOUNDS[2]
_LONGEST = 60  # Words. The search has a bit for each length.
_SHORTEST = 3
_BITS = 1 << np.arange(LONGEST_SENTENCE) % 63
_LEAST_START, _LEAST_DROP = 0.03, 0.12
_LEAST_UNDER_A_LIMIT = 0.3
_DOUBTFUL, _STEEPER = 0.05, 5  # Below this chance, the cost of a start or end grows so much faster.


class Candidates(NamedTuple):
    """`words` are places in `Sentences`. `bounds` groups them by candidate, and `text_bounds` those by text.

    `seconds` has the place in `words` where a pair's second phrase starts, and otherwise the candidate's
    first. `start`, `end` and `drop` are sums of the log chances of its cuts.
    """

    words: Array
    bounds: Array
    text_bounds: Array
    seconds: Array
    start: Array
    end: Array
    drop: Array

    @property
    def sizes(self) -> Array:
        return np.diff(self.bounds)


def propose(
    text: Sentences, gains: Array, cuts: Cuts, usual: float, options: HeadlineOptions, joiner: str
) -> Candidates:
    """`gains` are the words' chances of being in a title, which has `usual` words.

    Without a `joiner` there are no pairs.
    """
    limited = bool(options.max_words or options.max_chars)
    least = _LEAST_UNDER_A_LIMIT if limited else 0
    prose = ~text.lines.unstopped[text.sentences]
    start = _costs(cuts.start, max(least, _LEAST_START), text.first & prose)
    end = _costs(cuts.end, least, text.complete & prose)
    goal = _goal(usual, options, bool(joiner))
    paths = best_paths(_lattice(text, gains, cuts, start, end, max(least, _LEAST_DROP)), goal)
    # A short path stands alone only where the sentence is that short.
    sizes = paths.sizes * ((paths.sizes >= _SHORTEST) | (paths.sizes == np.diff(text.bounds)[:, None]))
    bold = slice(_SLOT_BOUNDS[1], _PER_SENTENCE)
    for cautious in range(bold.start):
        sizes[:, bold] *= paths.ends[:, bold] != paths.ends[:, cautious, None]
    sentences, slots = np.nonzero(sizes[:, :_PER_SENTENCE])
    lefts, rights = sentences * sizes.shape[1] + slots, np.full(len(slots), -1)
    if joiner:
        left, right = (each * sizes.shape[1] + _PER_SENTENCE for each in _pairs(text))
        fits = (sizes.take(left) > 0) & (sizes.take(right) > 0)
        fits &= sizes.take(left) + sizes.take(right) <= (options.max_words or _LONGEST)
        fits &= paths.chars.take(left) + len(joiner) + paths.chars.take(right) <= goal.most_chars
        lefts, rights = np.append(lefts, left[fits]), np.append(rights, right[fits])
    owners = owners_of(text.text_bounds)[lefts // sizes.shape[1]]
    order = np.argsort(owners, kind="stable")
    phrases = np.column_stack([lefts[order], rights[order]])
    lengths, width = sizes.take(phrases) * (phrases >= 0), paths.words.shape[2]
    words = paths.words.take(ranges(phrases.ravel() * width, lengths.ravel())).astype(np.int64)
    edges = bounds_of(lengths.ravel())
    firsts, lasts = (words.take(each, mode="clip").reshape(-1, 2) for each in (edges[:-1], edges[1:] - 1))
    costs = (start[firsts], end[lasts], paths.drop_costs.take(phrases))
    return Candidates(
        words,
        edges[::2].copy(),
        np.searchsorted(owners[order], np.arange(len(text.text_bounds))),
        np.where(lengths[:, 1] > 0, edges[1::2], edges[:-1:2]),
        *(-np.add(*np.where(lengths > 0, each, 0).T) for each in costs),
    )


def _costs(chances: Array, least: float, edges: Array) -> Array:
    """A sentence's `edges` are never worse than doubtful, unless a guard has given them a chance of 0."""
    allowed = (chances > 0) & (edges | (chances >= least))
    costs = -np.log(np.maximum(chances, _DOUBTFUL * edges + 1e-6))
    return np.where(allowed, costs + _STEEPER * np.maximum(costs + np.log(_DOUBTFUL), 0), np.inf)


def _goal(usual: float, options: HeadlineOptions, paired: bool) -> Goal:
    kept = np.arange(min(options.max_words or _LONGEST, _LONGEST) + 1)
    lengths = np.array([usual, usual, usual / 2][: 2 + paired])[:, None]
    factors = 2 / (kept + lengths) * np.exp(-0.5 * np.maximum(kept / lengths - 1.2, 0))
    factors[:, :_SHORTEST] *= 1e-3
    return Goal(factors, _POWERS, _SLOT_BOUNDS[: 3 + paired], options.max_chars or 2**31, 0.12 * usual)


def _lattice(text: Sentences, gains: Array, cuts: Cuts, start: Array, end: Array, least: float) -> Lattice:
    numbers, _, bounds = distinct(text.keys, text.bounds)
    starts, ends = text.words.offsets(text.first_tokens, text.last_tokens)
    drops = np.flatnonzero(cuts.drop >= least)
    drops = drops[np.argsort(cuts.firsts[drops], kind="stable")]
    return Lattice(
        bounds=text.bounds,
        gains=gains.astype(np.float64),
        bits=_BITS[numbers - bounds[text.sentences]],
        widths=ends - starts,
        gaps=np.maximum(starts - text.previous(ends), 0),
        start=start,
        end=end,
        drop_bounds=bounds_of(np.bincount(cuts.firsts[drops], minlength=len(text.keys))),
        drop_nexts=cuts.lasts[drops] + 1,
        drop_costs=-np.log(cuts.drop[drops], dtype=np.float64),
    )


def _pairs(text: Sentences) -> tuple[Array, Array]:
    """Each sentence with each later one of its text."""
    sentences = np.arange(len(text.bounds) - 1)
    later = text.text_bounds[owners_of(text.text_bounds) + 1] - sentences - 1
    return np.repeat(sentences, later), ranges(sentences + 1, later)
