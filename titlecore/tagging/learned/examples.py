"""Tagged text as the tagger reads it, and its spans with their features and verdicts, held for training."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from titlecore.arrays import Arrays
from titlecore.kernels.jit import Array
from titlecore.learning.feature_names import Names
from titlecore.learning.network import matrix
from titlecore.records import Document, weighed_batches
from titlecore.tagging.learned import crf, features, span_scorer
from titlecore.tagging.learned.analysis import Analysis, shapes
from titlecore.tagging.learned.describing import Described
from titlecore.tagging.learned.gazetteer import IN_PLAIN, LEFT_UNLABELLED, Gazetteer, Withheld, own_keys
from titlecore.tagging.learned.spans import Spans
from titlecore.tagging.learned.tagged_text import (
    DOUBTFUL,
    FOLDS,
    LETTERS,
    NEVER_HELD_OUT,
    OUTSIDE,
    UNKNOWN,
    TaggedText,
)
from titlecore.tagging.marks import MARKED, title_keys
from titlecore.tagging.passages import Passages
from titlecore.tagging.statistics import IN_LABELS, IN_MARKS, IN_QUOTES
from titlecore.text.segmenter import Segmenter

_FULL_WEIGHT_MENTIONS = 3  # A string's mentions in the corpus share at most this weight.
_TAGS = bytes.maketrans(LETTERS.encode(), bytes(range(len(LETTERS))))


class TaggedBatch(NamedTuple):
    """`tags` has one of the CRF's tags for each character. `labelled` and `folds` are by passage."""

    analysis: Analysis
    tags: Array
    labelled: Array
    folds: Array

    def verdicts(self, spans: Spans) -> tuple[Array, Array]:
        """Whether each span is a title, and whether that is known: it is not, within UNKNOWN text."""
        tags, starts, ends = self.tags, spans.starts, spans.ends
        unknown, middles = (np.append(0, np.cumsum(tags == tag)) for tag in (crf.UNKNOWN, crf.MIDDLE))
        whole = (tags[starts] == crf.BEGIN) & (tags[ends - 1] == crf.END)
        whole &= middles[ends] - middles[starts] == ends - starts - 2
        titles = whole | ((tags[starts] == crf.SINGLE) & (ends - starts == 1))
        return titles, titles | (unknown[ends] - unknown[starts] < ends - starts)


class Reader(NamedTuple):
    """Analyses tagged text as if it were new: without what it added to the gazetteer's counts itself."""

    segmenter: Segmenter
    gazetteer: Gazetteer
    learned: Arrays

    def batches(
        self, texts: Iterable[TaggedText], forgotten: float, *, doubt: bool = True
    ) -> Iterator[TaggedBatch]:
        """A share of the known strings is `forgotten`. Without `doubt`, doubtful text counts as no title."""
        for batch, passages, tags in self._read(texts, UNKNOWN if doubt else OUTSIDE):
            labelled, folds = (
                np.array([each.labelled for each in batch]),
                np.array([each.fold for each in batch]),
            )
            withheld = self._withheld(passages, tags, labelled, forgotten)
            yield TaggedBatch(
                Analysis(passages, self.gazetteer, self.learned, withheld), tags, labelled, folds
            )

    def letters(self, texts: Iterable[TaggedText]) -> Iterator[tuple[Array, Array]]:
        """Only the `letters` of each batch's analysis, and their tags."""
        return ((shapes(passages).letters, tags) for _, passages, tags in self._read(texts, UNKNOWN))

    def _read(
        self, texts: Iterable[TaggedText], doubtful: str
    ) -> Iterator[tuple[list[TaggedText], Passages, Array]]:
        """There is always a batch, so that a view with no text still has features with names."""
        batches = (batch for batch, _ in weighed_batches(texts, lambda each: len(each.text) + 3))
        for batch in itertools.chain([next(batches, [TaggedText("", "", False, 0)])], batches):
            passages = Passages([Document("", None, each.text) for each in batch], self.segmenter)
            letters = "".join(f"{OUTSIDE * 2}{each.tags}{OUTSIDE}" for each in batch).replace(
                DOUBTFUL, doubtful
            )
            yield batch, passages, np.frombuffer(bytearray(letters.encode().translate(_TAGS)), np.uint8)

    def _withheld(self, passages: Passages, tags: Array, labelled: Array, forgotten: float) -> Withheld:
        enclosed, (starts, ends) = passages.enclosed, crf.titles(tags)
        found, found_keys = self.gazetteer.matches(passages)
        enclosed = enclosed.take(~labelled[enclosed.owners])
        marked, quoted = enclosed.take(enclosed.markings == MARKED), enclosed.take(enclosed.possible)
        own, columns = [], []
        for keys, places, of_labelled, of_others in (
            (title_keys(passages.codes, starts, ends), starts, IN_LABELS, IN_MARKS),
            (marked.keys, marked.starts, IN_MARKS, IN_MARKS),
            (quoted.keys, quoted.starts, IN_QUOTES, IN_QUOTES),
            (found_keys, found.starts, LEFT_UNLABELLED, IN_PLAIN),
        ):
            owners = passages.owners(places)
            own.append(own_keys(keys, owners))
            columns.append(np.where(labelled[owners], of_labelled, of_others))
        return Withheld.of(np.concatenate(own), np.concatenate(columns), forgotten)


class Inputs(NamedTuple):
    """What a network learns from: a row of `values` for each example, and a name for each column."""

    names: Names
    values: Array


class Examples(NamedTuple):
    """Parallel arrays, and the `names` of the columns of `values`.

    Examples whose verdict is not `known` teach nothing, but are the fellows of those that do.
    """

    rows: Array
    values: Array
    groups: Array
    keys: Array
    markings: Array
    titles: Array
    known: Array
    labelled: Array
    folds: Array
    views: Array
    weights: Array
    names: Names

    @classmethod
    def of(
        cls, tagged: TaggedBatch, described: Described, view: int, weights: tuple[float, float]
    ) -> Examples:
        """`weights` are those of the view's non-titles and titles."""
        spans, rows, named = described
        titles, known = tagged.verdicts(spans)
        # The press is as often named without marks as with them.
        of_titles = np.where(features.is_periodical(tagged.analysis, spans), max(weights[1], 1), weights[1])
        return cls(
            rows,
            matrix(named).astype(np.float16),
            features.groups(spans),
            spans.keys,
            spans.markings,
            titles,
            known,
            tagged.labelled[spans.owners],
            tagged.folds[spans.owners],
            np.full(len(rows), view, np.uint8),
            np.where(titles, of_titles, weights[0]).astype(np.float32),
            tuple(named),
        )

    def first(self, count: int) -> Examples:
        return Examples._make([*(column[:count] for column in self[:-1]), self.names])

    def importance(self) -> Array:
        """Caps how often one string of the corpus counts in a view, as a title and as none."""
        counted = self.known & ~self.labelled
        verdicts = self.keys[counted] + self.titles[counted] + 2 * self.views[counted]
        _, strings, counts = np.unique(verdicts, return_inverse=True, return_counts=True)
        importance = self.known.astype(np.float32)
        importance[counted] = np.minimum(1, _FULL_WEIGHT_MENTIONS / counts[strings])
        return importance

    def weighted(self) -> Array:
        """The importance for a network, to which the texts that no fold holds out teach nothing."""
        return self.importance() * self.weights * (self.folds != NEVER_HELD_OUT)

    def scored(self, scorers: list[Array]) -> Examples:
        """In place of `rows`, the scores of the span scorer that was fitted without each one's fold."""
        scores = [span_scorer.score(self.rows, each) for each in scorers]
        return self._replace(rows=np.choose(self.folds[:, np.newaxis] % FOLDS, scores))

    def inputs(self) -> Inputs:
        """Of examples that are `scored`."""
        added = features.of_span_scorer(self.rows, self.groups)
        return Inputs((*self.names, *added), np.hstack([self.values, matrix(added).astype(np.float16)]))


def gather(parts: Iterator[Examples], most: int) -> Examples:
    """The first `most` of one part or more, copied into place so that none is held twice."""
    gathered, size, groups = None, 0, 0
    for part in parts:
        if gathered is None:
            gathered = [np.empty((most, *column.shape[1:]), column.dtype) for column in part[:-1]]
        count = min(len(part.rows), most - size)
        for target, column in zip(gathered, part._replace(groups=part.groups + groups)[:-1], strict=True):
            target[size : size + count] = column[:count]
        size, groups = size + count, groups + part.groups.max(initial=0) + 1
        if size == most:
            break
    assert gathered
    return Examples._make([*(column[:size] for column in gathered), part.names])
