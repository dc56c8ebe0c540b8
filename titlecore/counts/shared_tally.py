"""Counts several small files in one batch, and keeps each file's rows and samples apart."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from titlecore.counts import sample
from titlecore.counts.tally import Tally
from titlecore.kernels.jit import Array
from titlecore.records import Document


class SharedTally(Tally):
    """For one batch, whose document `i` comes from the file numbered `files[i]`."""

    def __init__(self, files: Array) -> None:
        super().__init__()
        self._files = files
        self._items: defaultdict[str, list[Array]] = defaultdict(list)
        self.samples_by_file: dict[tuple[int, str], sample.Sample] = {}

    def add(self, name: str, keys: Array, subs: Array | int = 0, *, owners: Array) -> None:
        if len(keys):
            items = np.empty((3, len(keys)), np.uint64)
            items[0], items[1], items[2] = subs, keys, self._files[owners]
            self._items[name].append(items)

    def sample(
        self, group: str, keys: Array, documents: Sequence[Document], *, owners: Array, labelled: bool = False
    ) -> None:
        for i, file in enumerate(self._files[owners].tolist()):
            own = self.samples_by_file.setdefault((file, group), sample.Sample(sample.BUDGET))
            own.offer(keys[i : i + 1], documents[i : i + 1], labelled=labelled)

    def tables(self) -> Iterator[tuple[str, Array, list[tuple[int, int, int]]]]:
        """Each statistic's name, its files' tables end to end, and each one's file, start and stop."""
        for name in sorted(self._items):
            items = np.concatenate(self._items[name], axis=1)
            items = items[:, np.lexsort(items)]
            edges = _edges(items)
            subs, keys, files = items[:, edges[:-1]]
            rows = np.stack([keys, subs, np.diff(edges).astype(np.uint64)], axis=1)
            edges = _edges(files[np.newaxis])
            starts, stops = edges[:-1], edges[1:]
            yield name, rows, list(zip(files[starts].tolist(), starts.tolist(), stops.tolist(), strict=True))


def _edges(columns: Array) -> Array:
    """Where each stretch of equal columns starts, and where the last one stops."""
    return np.flatnonzero(np.concatenate([[True], (columns[:, 1:] != columns[:, :-1]).any(axis=0), [True]]))
