"""The spans that a method weighed, and the choice among those that overlap."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from titlecore.kernels.jit import Array, compiled

# What decided a span, and what that means. Rows carry these names.
EVIDENCE = {
    "marks": "HR1: it stands in title marks",
    "lexicon": "HR2: it is in the title lexicon, and no dictionary word",
    "sentence": "HR4: the quotation holds the end of a sentence",
    "colon": "HR5: the quotation follows a colon, or a verb of speech follows it",
    "possible": "a possible title, which only bayes and learned verify",
    "bayes": "a possible title, verified by naive Bayes",
    "boilerplate": "the corpus has it in one place across many documents",
    "quotes": "a quotation, weighed by the learned model",
    "unmarked": "unmarked text, weighed by the learned model",
    "repeat": "the document has it as a title elsewhere, or as part of one",
    "translation": "it is another name of a title, in parentheses",
    "always": "it is listed as always a title",
    "never": "it is listed as never a title",
    "citation": "it has a title's place in an entry of a reference list",
    "labelled": "the model was trained on labels for this very text",
    "listed": "it is a headline in a list of sources, or the reading of the word before it",
}
NAMES = list(EVIDENCE)
MARKS, LEXICON, SENTENCE, COLON, POSSIBLE, BAYES, BOILERPLATE = range(7)
QUOTES, UNMARKED, REPEAT, TRANSLATION, ALWAYS, NEVER, CITATION, LABELLED, LISTED = range(7, len(NAMES))
REFUSED = -1.0  # The score of a span that no threshold admits.
# A span's start and end, and the terms of its log odds, each as [feature, value, weight].
SpanWeights = tuple[tuple[int, int], list[list[Any]]]


class Decisions(NamedTuple):
    """Where spans overlap, the lowest rank wins, and then the longest."""

    starts: Array
    ends: Array
    scores: Array
    evidence: Array
    ranks: Array

    @classmethod
    def of(
        cls, starts: Array, ends: Array, scores: Array | float, evidence: Array | int, ranks: Array | float
    ) -> Decisions:
        size = len(starts)
        return cls(
            starts, ends, np.full(size, scores, float), np.full(size, evidence), np.full(size, ranks, float)
        )

    @classmethod
    def join(cls, parts: Sequence[Decisions]) -> Decisions:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, chosen: Array) -> Decisions:
        return Decisions(*(column[chosen] for column in self))

    def taken(self, threshold: float) -> Array:
        """The positions of the titles, by start. None overlaps another."""
        passing = np.flatnonzero(self.scores >= threshold)
        starts, ends = self.starts[passing], self.ends[passing]
        order = np.lexsort((starts, starts - ends, self.ranks[passing]))
        chosen = passing[_first_come(starts, ends, order, int(ends.max(initial=0)))]
        return chosen[np.argsort(self.starts[chosen])]


@compiled
def _first_come(starts: Array, ends: Array, order: Array, size: int) -> Array:
    covered, chosen = np.zeros(size, np.bool_), np.zeros(len(starts), np.bool_)
    for span in order:
        free = True
        for i in range(starts[span], ends[span]):
            free &= not covered[i]
        if free:
            chosen[span] = True
            for i in range(starts[span], ends[span]):
                covered[i] = True
    return chosen
