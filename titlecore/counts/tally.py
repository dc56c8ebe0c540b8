"""What a statistic counts into. It depends on nothing but the documents given, so that files add up."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from titlecore.counts import sample
from titlecore.counts.spelling import spelling_rows
from titlecore.counts.table import Accumulator
from titlecore.kernels.jit import Array
from titlecore.records import Document
from titlecore.text.keys import span_keys


def _unsigned(values: Array | int) -> Array:
    return np.ascontiguousarray(values).astype(np.uint64, copy=False)


class Tally:
    """Statistics and samples by name, such as `tag/context` or `headline/te/body`.

    `cutoffs` holds, by group, a key above which documents are known to be too late for the sample.
    `owners` is always the position in the batch of the document that each item comes from. Only
    `SharedTally` reads it.
    """

    def __init__(self, cutoffs: Mapping[str, int] | None = None) -> None:
        self._cutoffs = cutoffs or {}
        self.statistics: defaultdict[str, Accumulator] = defaultdict(Accumulator)
        self.samples: dict[str, sample.Sample] = {}

    @property
    def size(self) -> int:
        """Rows held in memory."""
        return sum(accumulator.size for accumulator in self.statistics.values())

    def add(self, name: str, keys: Array, subs: Array | int = 0, *, owners: Array) -> None:
        """Counts each pair of a key and its sub once. All are integers; one sub may serve all keys."""
        if len(keys):
            self.statistics[name].add(_unsigned(keys), _unsigned(subs), _unsigned(1))

    def add_rows(self, name: str, rows: Array) -> None:
        """Adds rows of (key, sub, count) that were counted elsewhere, in any order."""
        self.statistics[name].add(*map(_unsigned, rows.T))

    def add_spellings(self, name: str, codes: Array, starts: Array, ends: Array, *, owners: Array) -> None:
        """Counts each non-empty span under its key, with its characters, for `Totals.spellings`."""
        keys, subs, spans = spelling_rows(codes, starts, ends, span_keys(codes, starts, ends))
        self.add(name, keys, subs, owners=owners[spans])

    def sample(
        self, group: str, keys: Array, documents: Sequence[Document], *, owners: Array, labelled: bool = False
    ) -> None:
        """Offers documents to a group's sample. Each key must be a hash of all the document's content."""
        if len(keys):
            if group not in self.samples:
                self.samples[group] = sample.Sample(sample.BUDGET, self._cutoffs.get(group, sample.NO_CUTOFF))
            self.samples[group].offer(keys, documents, labelled=labelled)
