"""Spans with their features and verdicts, held for training."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from titlecore.kernels.jit import Array
from titlecore.learning.feature_names import Names
from titlecore.learning.network import matrix
from titlecore.tagging.learned import features
from titlecore.tagging.learned.crf import Posterior
from titlecore.tagging.learned.spans import Spans
from titlecore.tagging.learned.tagger import describe
from titlecore.tagging.learned.weak_labels import TaggedText

_MOST_EXAMPLES = 200_000
_FULL_WEIGHT_MENTIONS = 3  # A string's mentions in the corpus share at most this weight.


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
    periodicals: Array
    titles: Array
    known: Array
    labelled: Array
    folds: Array
    names: Names

    @classmethod
    def of(cls, tagged: TaggedText, spans: Spans, posterior: Posterior | None, folds: Array) -> Examples:
        rows, described = describe(tagged.analysis, spans, posterior)
        if tagged.labelled and posterior is not None:
            # Labelled texts are mostly short. Some pass as long, or the network would learn that a long
            # document has no unmarked titles.
            lengthened = np.log(2 + spans.owners % 9)
            described[features.LENGTH] = np.where(spans.owners % 4, described[features.LENGTH], lengthened)
        return cls(
            rows,
            matrix(described),
            features.groups(spans),
            spans.keys,
            spans.markings,
            features.is_periodical(tagged.analysis, spans),
            *tagged.verdicts(spans),
            np.full(len(rows), tagged.labelled),
            folds,
            tuple(described),
        )

    def importance(self) -> Array:
        """Caps how often one string of the corpus counts, as a title and as none."""
        counted = self.known & ~self.labelled
        verdicts = self.keys[counted] + self.titles[counted]
        _, strings, counts = np.unique(verdicts, return_inverse=True, return_counts=True)
        importance = self.known.astype(np.float32)
        importance[counted] = np.minimum(1, _FULL_WEIGHT_MENTIONS / counts[strings])
        return importance

    def inputs(self, span_scores: Array) -> Inputs:
        added = features.of_span_scorer(span_scores, self.groups)
        return Inputs((*self.names, *added), np.hstack([self.values, matrix(added)]))


def gather(parts: Iterator[Examples]) -> Examples:
    """The first `_MOST_EXAMPLES` of one part or more, copied into place so that none is held twice."""
    gathered, size = None, 0
    for part in parts:
        if gathered is None:
            gathered = [np.empty((_MOST_EXAMPLES, *column.shape[1:]), column.dtype) for column in part[:-1]]
        count = min(len(part.rows), _MOST_EXAMPLES - size)
        for target, column in zip(gathered, part._replace(groups=part.groups + size)[:-1], strict=True):
            target[size : size + count] = column[:count]
        size += count
        if size == _MOST_EXAMPLES:
            break
    assert gathered
    return Examples._make([*(column[:size] for column in gathered), part.names])
