"""Label consistency within a document: a title vouches for its further mentions and its foreign name."""

from typing import Any

import numpy as np

from titlecore.kernels.jit import Array, compiled, inlined
from titlecore.tagging import decisions
from titlecore.tagging.decisions import Decisions
from titlecore.tagging.learned.analysis import DIGIT, FOREIGN, HAN_SHAPE, SHAPE, UPPER, Analysis
from titlecore.tagging.learned.gazetteer import IN_PLAIN
from titlecore.tagging.learned.spans import aside_end
from titlecore.tagging.marks import BLANK, MARKED, PLAIN, QUOTED, title_keys
from titlecore.tagging.matching import mentions
from titlecore.tagging.statistics import IN_MARKS

_LEAST_VOUCHING = 0.2
# The chance that a further mention, or a foreign name in parentheses, is a title if the first is.
_QUOTED_REPEAT, _PLAIN_REPEAT, _SHORT_REPEAT, _WORD_REPEAT, _FOREIGN_NAME = 0.97, 0.9, 0.6, 0.25, 0.92
_OPENING, _CLOSING, _COMMA, _SEMICOLON, _COLON = map(ord, "(),;:")


def make_consistent(analysis: Analysis, weighed: Decisions) -> Decisions:
    """`weighed` has each span's marking as its rank. In the result, the likelier of two of a kind wins."""
    likely = weighed.scores >= _LEAST_VOUCHING
    sure = _with_foreign_names(analysis, weighed.take(likely))
    repeats = _repeats(analysis, sure.take(_ranked(sure).taken(_LEAST_VOUCHING)))
    return _ranked(_best_of_each(Decisions.join([sure, weighed.take(~likely), repeats])))


def _ranked(weighed: Decisions) -> Decisions:
    """Of nested title marks, the outer pair still wins."""
    return weighed._replace(ranks=weighed.ranks + (weighed.ranks >= QUOTED) * (1 - weighed.scores) / 2)


def _best_of_each(weighed: Decisions) -> Decisions:
    """One decision for each span, by start: its highest score, with its lowest rank."""
    places = weighed.starts * 256 + (weighed.ends - weighed.starts)
    order = np.argsort(places << 14 | ((1 - weighed.scores) * 8000).astype(np.int64), kind="stable")
    firsts = np.flatnonzero(np.diff(places[order], prepend=-1))
    return weighed.take(order[firsts])._replace(ranks=np.minimum.reduceat(weighed.ranks[order], firsts))


def _repeats(analysis: Analysis, sure: Decisions) -> Decisions:
    passages, words = analysis.passages, analysis.words
    strings, _, (starts, ends, firsts) = mentions(passages, sure.starts, sure.ends)
    best = np.zeros(len(strings))
    np.maximum.at(best, strings, sure.scores)

    lengths = ends - starts
    counts = analysis.document_counts(title_keys(passages.codes, starts, ends), starts)
    common = (words.at[starts] == words.at[ends - 1]) & (words.ranks[words.at[starts]] > 2)
    common = (common | (counts[:, IN_PLAIN] > 20)) & (counts[:, IN_PLAIN] >= 5 * counts[:, IN_MARKS])
    cut = (words.at[starts - 1] == words.at[starts]) | (words.at[ends] == words.at[ends - 1])
    doubtful = common | (lengths == 1) | (cut & (lengths <= 3))
    trust = np.where(doubtful, _WORD_REPEAT, np.where(lengths == 2, _SHORT_REPEAT, _PLAIN_REPEAT))
    enclosed = passages.enclosed.take(passages.enclosed.markings <= QUOTED)
    places = enclosed.starts * 256 + enclosed.ends - enclosed.starts
    trust[np.isin(starts * 256 + lengths, places)] = _QUOTED_REPEAT
    return Decisions.of(starts, ends, best[firsts] * trust, decisions.REPEAT, PLAIN)


def _with_foreign_names(analysis: Analysis, sure: Decisions) -> Decisions:
    """Adds the name in 《甲》(Alpha). Parts 《甲(Alpha)》 into two titles."""
    codes, enclosed = analysis.passages.codes, sure.ranks != PLAIN
    starts, ends, own_ends = _foreign_names(codes, analysis.notes, sure.starts, sure.ends, enclosed)
    names = Decisions.of(starts, ends, sure.scores * _FOREIGN_NAME, decisions.TRANSLATION, MARKED + 0.5)
    return Decisions.join([sure._replace(ends=own_ends), names.take(ends > starts)])


@inlined
def _foreign_name(codes: Array, notes: Array, start: int, limit: int) -> tuple[int, int]:
    """The name in the parenthesis `start:limit`. Notes may stand round it: (英语:Alpha,暂译)."""
    i = start
    while i < limit and notes[i, SHAPE] == HAN_SHAPE:
        i += 1
    if start < i < limit and (codes[i] == _COLON or codes[i] == _COMMA):
        start = i + 1
    while start < limit and codes[start] == BLANK:
        start += 1
    end, letters, capitals, kana, han = start, 0, 0, 0, 0
    for i in range(start, limit):
        shape = notes[i, SHAPE]
        if codes[i] == _COMMA or codes[i] == _SEMICOLON:
            following = notes[i + 1 + (codes[i + 1] == BLANK), SHAPE]
            if following == HAN_SHAPE or following == DIGIT:  # noqa: SIM109
                break
        letters += HAN_SHAPE < shape < DIGIT
        capitals += shape == UPPER
        kana += shape == FOREIGN
        han += shape == HAN_SHAPE
        if codes[i] != BLANK:
            end = i + 1
    return start, end if kana > 0 or (letters > 1 and capitals > 0 and han == 0) else start


@compiled
def _foreign_names(codes: Array, notes: Array, starts: Array, ends: Array, enclosed: Array) -> Any:
    """The starts and ends of the titles' foreign names, which may be empty, and the titles' own ends."""
    name_starts, name_ends, own_ends = np.zeros_like(starts), np.zeros_like(starts), ends.copy()
    for span in range(len(starts)):
        start, end = starts[span], ends[span]
        opening = end + enclosed[span]
        if enclosed[span] and codes[end - 1] == _CLOSING:
            opening = end - 1
            while opening > start and codes[opening] != _OPENING:
                opening -= 1
            opening -= opening > start and codes[opening - 1] == BLANK
        han = False
        for i in range(start, min(opening, end)):
            han |= notes[i, SHAPE] == HAN_SHAPE
        after = aside_end(codes, opening)
        if han and after > opening:
            first, last = _foreign_name(codes, notes, opening + 1 + (codes[opening] == BLANK), after - 1)
            name_starts[span], name_ends[span] = first, last
            if last > first:
                own_ends[span] = min(opening, end)
    return name_starts, name_ends, own_ends
