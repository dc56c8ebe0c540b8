"""The spans that the learned tagger weighs: all that are enclosed in marks, and the likely unmarked ones."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from titlecore.kernels.jit import Array, compiled, inlined
from titlecore.tagging.learned.analysis import Analysis
from titlecore.tagging.learned.crf import Posterior
from titlecore.tagging.marks import BLANK, BRACKETED, MARKED, PLAIN, QUOTED, STOP, title_keys
from titlecore.tagging.matching import WEIGHED_DENSITY, Matches, thinned
from titlecore.tagging.passages import Passages
from titlecore.tagging.roles import JOINER, plays

_LONGEST_QUOTATION = 50
_LEAST_CHANCE, _ALWAYS_WEIGHED = 0.03, 0.25
SHORT_PASSAGE = 60
_LEAST_STRENGTH = 0.3
_LONGEST_ASIDE = 80
_OPENING, _CLOSING = map(ord, "()")


class Spans(NamedTuple):
    """By start. The context lies before `befores` and from `afters`, past any marks and parenthesis.

    Spans that follow one another as in 「A」、「B」 have the same number in `lists`.
    """

    starts: Array
    ends: Array
    befores: Array
    afters: Array
    markings: Array
    owners: Array
    keys: Array
    lists: Array

    def take(self, chosen: Array) -> Spans:
        return Spans(*(column[chosen] for column in self))


def places(starts: Array, ends: Array) -> Array:
    """One number for each span, in the order of start and then length. No span has 256 characters."""
    return starts * 256 + (ends - starts)


def enclosed_spans(passages: Passages) -> Spans:
    spans = passages.enclosed
    short = spans.ends - spans.starts <= _LONGEST_QUOTATION
    spans = spans.take((spans.markings == MARKED) | ((spans.markings == QUOTED) & short))
    starts, ends, befores = spans.starts, spans.ends, spans.opens
    afters, lists = _afters_and_lists(passages.codes, passages.roles, befores, spans.closes)
    return Spans(starts, ends, befores, afters, spans.markings, spans.owners, spans.keys, lists)


def least_chances(passages: Passages, marks_titles: Array) -> Array:
    """For each passage, the chance that the CRF must give a span for it to be weighed.

    Weighing takes time, and few unmarked spans are titles in a long document or in one that marks its titles.
    """
    longer = (np.diff(passages.bounds) / SHORT_PASSAGE).clip(1, 4)
    return (_LEAST_CHANCE * longer * np.where(marks_titles, 3, 1)).clip(max=_ALWAYS_WEIGHED)


def unmarked_spans(
    analysis: Analysis,
    posterior: Posterior,
    least: Array | None = None,
    further: tuple[Array, Array] | None = None,
) -> Spans:
    """What the CRF proposes, the gazetteer's likely titles, what stands in lesser brackets, and `further`."""
    passages, enclosed = analysis.passages, analysis.passages.enclosed
    size = len(passages.codes)
    proposed = posterior.proposals(_LEAST_CHANCE)
    if least is not None:
        likely = posterior.of_spans(*proposed)[0] >= least[passages.owners(proposed[0])]
        proposed = proposed[0][likely], proposed[1][likely]
    sources = (
        proposed,
        analysis.known.take(analysis.strengths >= _LEAST_STRENGTH),
        enclosed.take(enclosed.markings == BRACKETED),
        *([further] if further else []),
    )
    places = np.sort(np.concatenate([source[0] * size + source[1] for source in sources]))
    starts, ends = np.divmod(places[np.append(True, places[1:] != places[:-1])[: len(places)]], size)
    free = _free(passages.codes, starts, ends, enclosed.starts, enclosed.ends, enclosed.markings)
    # A span may hold a whole quotation, and never one of its marks alone.
    opens, closes = enclosed.opens, np.sort(enclosed.closes)
    held = [np.searchsorted(marks, ends) - np.searchsorted(marks, starts) for marks in (opens, closes)]
    free &= held[0] == held[1]
    starts, ends, _ = thinned(passages, [Matches(starts, ends, starts).take(free)], WEIGHED_DENSITY)
    return plain_spans(passages, starts, ends)


def plain_spans(passages: Passages, starts: Array, ends: Array) -> Spans:
    keys, markings = title_keys(passages.codes, starts, ends), np.full(len(starts), PLAIN, np.uint8)
    return Spans(starts, ends, starts, ends, markings, passages.owners(starts), keys, np.arange(len(starts)))


@compiled
def _free(codes: Array, starts: Array, ends: Array, firsts: Array, lasts: Array, markings: Array) -> Array:
    """Whether each span keeps out of title marks, has no space at an end, and is not just a quotation."""
    # 1 in title marks. At the start of a quotation, 1 more than its length.
    taken = np.zeros(len(codes), np.uint8)
    for span in range(len(firsts)):
        if markings[span] == MARKED:
            taken[firsts[span] - 1 : lasts[span] + 1] = 1
        elif markings[span] != BRACKETED and taken[firsts[span]] == 0:
            taken[firsts[span]] = lasts[span] - firsts[span] + 1
    free = np.ones(len(starts), np.bool_)
    for span in range(len(starts)):
        free[span] = taken[starts[span]] != ends[span] - starts[span] + 1
        free[span] &= codes[starts[span]] != BLANK and codes[ends[span] - 1] != BLANK
        for i in range(starts[span], ends[span]):
            free[span] &= taken[i] != 1
    return free


@inlined
def aside_end(codes: Array, at: int) -> int:
    """The end of the parenthesis that opens at `at`, or after a space there. Without one, `at`."""
    i = at + (codes[at] == BLANK)
    end = at
    if codes[i] == _OPENING:
        while i - at < _LONGEST_ASIDE and codes[i] != STOP and codes[i] != _CLOSING:
            i += 1
        if codes[i] == _CLOSING:
            end = i + 1
    return end


@compiled
def _afters_and_lists(codes: Array, roles: Array, opens: Array, closes: Array) -> tuple[Array, Array]:
    afters, lists = np.zeros((2, len(opens)), np.int64)
    for span in range(len(opens)):
        afters[span] = aside_end(codes, closes[span] + 1)
        if span:
            gap = opens[span] - afters[span - 1]
            joined = gap == 0 or (0 < gap <= 2 and plays(roles, codes[opens[span] - 1], JOINER))
            lists[span] = lists[span - 1] + (not joined)
    return afters, lists
