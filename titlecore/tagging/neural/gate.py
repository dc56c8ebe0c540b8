"""Chooses the sentences that are worth the encoder's time, by how unsure the learned method is of them."""

import numpy as np

from titlecore.kernels.jit import Array, compiled
from titlecore.learning.logistic import probability
from titlecore.tagging.learned import crf, habits
from titlecore.tagging.learned.analysis import FOREIGN, IN_TITLE_MARKS, MARK, SHAPE, AnalysedText, Analysis
from titlecore.tagging.learned.spans import SHORT_PASSAGE, least_chances
from titlecore.tagging.learned.tagger import Weighing
from titlecore.tagging.marks import LINE_FEED
from titlecore.tagging.roles import SENTENCE_ENDS

_ENDS = tuple(map(ord, SENTENCE_ENDS))
_SHORT = 24  # A shorter sentence says too little by itself, and is read with the next.
_MISSED, _MISSED_IF_SHORT = 0.01, 0.25


def unmarked_chances(analysis: Analysis, posterior: crf.Posterior) -> Array:
    """For each character, the CRF's chance that a title without title marks starts at it."""
    chances = posterior.chances[:, crf.BEGIN] + posterior.chances[:, crf.SINGLE]
    return np.where(analysis.notes[:, MARK] == IN_TITLE_MARKS, 0, chances.astype(float))


def doubts(
    analysis: Analysis, posterior: crf.Posterior, weighings: list[Weighing]
) -> tuple[Array, Array, Array]:
    """The starts and ends of the sentences, and how many errors the learned method expects in each.

    It may err on the spans that it weighs, and it misses titles that the CRF gives only a slight chance. It
    misses most where there is least context, in a short document without title marks.
    """
    starts, ends = _sentences(analysis.text)
    passages = analysis.passages
    marks = habits.marks_titles(analysis, weighings[0].spans)
    owners, errors = passages.owners(starts), np.zeros(len(analysis.letters))
    missed = (
        _sums(unmarked_chances(analysis, posterior), starts, ends)
        * _MISSED
        / least_chances(passages, marks)[owners]
    )
    is_short = (np.diff(passages.bounds) <= SHORT_PASSAGE) & ~marks
    for weighing in weighings:
        chances = probability(weighing.log_odds)
        np.add.at(errors, weighing.spans.starts, np.minimum(chances, 1 - chances))
    return starts, ends, _sums(errors, starts, ends) + missed + _MISSED_IF_SHORT * is_short[owners]


@compiled
def _sums(values: Array, starts: Array, ends: Array) -> Array:
    return np.array([values[starts[i] : ends[i]].sum() for i in range(len(starts))])


@compiled
def _sentences(text: AnalysedText) -> tuple[Array, Array]:
    """None ends inside marks, or crosses a line break, or is without a letter."""
    codes, letters, notes, _ = text
    found, count = np.empty((2, len(codes) // 2 + 1), np.int64), 0
    start, has_letter = 0, False
    for i in range(len(codes)):
        has_letter |= notes[i, SHAPE] <= FOREIGN
        is_break = letters[i] == LINE_FEED
        is_end = np.int64(codes[i]) in _ENDS and not notes[i, MARK] and i - start >= _SHORT
        if is_break or (is_end and np.int64(codes[i + 1]) not in _ENDS):
            if has_letter:
                found[0, count], found[1, count] = start, i + (not is_break)
                count += 1
            start, has_letter = i + 1, False
    return found[0, :count].copy(), found[1, :count].copy()
