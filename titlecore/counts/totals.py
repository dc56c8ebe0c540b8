"""What scoring tables are derived from: the sums of a corpus, read as streams."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator

import numpy as np

from titlecore.counts.spelling import Spellings, read_spellings
from titlecore.counts.table import Table, no_rows
from titlecore.kernels.jit import Array
from titlecore.records import Document
from titlecore.text.codes import concatenate

# Named tables, each as its sorted rows in chunks. They are what a worker keeps of one range of keys.
Reduced = Iterator[tuple[str, Iterable[Array]]]


class Totals(ABC):
    """A statistic or sample that nothing was counted into is empty."""

    @abstractmethod
    def names(self) -> list[str]:
        """The statistics that have rows, sorted."""

    @abstractmethod
    def scan(self, name: str) -> Iterator[Table]:
        """The rows in order, in bounded chunks that are never empty. The rows of one key share a chunk."""

    @abstractmethod
    def sample(self, group: str) -> list[Document]:
        """A group's sample in the order of its hashes, so that any start of it is a fair sample too."""

    def read(self, name: str, keys: Array | None = None) -> Table:
        """The rows of the given keys; or all rows, for a statistic whose size is bounded."""
        return Table(np.concatenate([no_rows(), *self.select(name, keys)]))

    def spellings(self, name: str, keys: Array | None = None) -> Spellings:
        """The strings that `Tally.add_spellings` counted, as `read` selects them."""
        # Rows take three times the memory of their strings, so each chunk is decoded by itself.
        parts = [read_spellings(no_rows()), *map(read_spellings, self.select(name, keys))]
        found, counts, strings = zip(*parts, strict=True)
        return Spellings(np.concatenate(found), np.concatenate(counts), concatenate(strings))

    def select(self, name: str, keys: Array | None = None) -> Iterator[Array]:
        """As `read`, in chunks."""
        wanted = None if keys is None else np.sort(keys)
        return (chunk.rows if wanted is None else _rows_of(chunk, wanted) for chunk in self.scan(name))


def _rows_of(chunk: Table, wanted: Array) -> Array:
    if not len(wanted):
        return no_rows()
    keys = chunk.keys
    return chunk.rows[wanted[np.searchsorted(wanted, keys).clip(max=len(wanted) - 1)] == keys]
