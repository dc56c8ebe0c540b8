"""Writes the rows of one pack, and notes which slice of its split each belongs to."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator

from titlecore.corpus.split_reader import Receipt
from titlecore.corpus.splits import Split
from titlecore.counts.runs import RunWriter, create_runs
from titlecore.counts.sample_runs import write_sample
from titlecore.counts.tally import Tally
from titlecore.kernels.jit import Array
from titlecore.model.packs import Pack, Span
from titlecore.model.state import SAMPLES
from titlecore.model.store import Store
from titlecore.storage import join

ROWS_IN_MEMORY = 3_000_000


class PackWriter:
    """A `position` is that of a slice in the split."""

    def __init__(self, name: str, writer: RunWriter, slices: int, *, summing: bool) -> None:
        self._name, self._writer = name, writer
        self._spans: list[list[Span]] = [[] for _ in range(slices)]
        self._total = Tally()
        self._total_spans: list[Span] | None = [] if summing else None

    @classmethod
    @contextlib.contextmanager
    def create(cls, store: Store, layer: str, attempt: str, split: Split) -> Iterator[PackWriter]:
        name, slices = f"{layer}-{attempt}", len(split.slices)
        with create_runs(join(store.data, f"{name}.npy"), store.files) as runs:
            writer = cls(name, runs, slices, summing=layer != SAMPLES and slices > 1)
            yield writer
            writer._write_total()

    def take_counts(self, position: int, tally: Tally) -> None:
        """Moves the tally's statistics to disk."""
        for name, rows in _taken(tally):
            self.add_tables(name, rows, [(position, 0, len(rows))])

    def add_tables(self, name: str, rows: Array, places: Iterable[tuple[int, int, int]]) -> None:
        """`places` has a position, a start and a stop for each sorted table in `rows`."""
        offset = self._writer.write([rows]).start
        for position, start, stop in places:
            self._spans[position].append((name, offset + start, offset + stop))
        if self._total_spans is not None:
            self._total.add_rows(name, rows)
            if self._total.size > ROWS_IN_MEMORY:
                self._write_total()

    def add_sample(self, position: int, group: str, records: dict[int, bytes]) -> None:
        run = write_sample(self._writer, records)
        self._spans[position].append((group, run.start, run.stop))

    def pack(self, recipe: str, receipts: list[Receipt]) -> Pack:
        """The index, for when the rows are all written."""
        return Pack(self._name, recipe, receipts, self._spans, self._total_spans, self._writer.checksum)

    def _write_total(self) -> None:
        if self._total_spans is not None:
            for name, rows in _taken(self._total):
                run = self._writer.write([rows])
                self._total_spans.append((name, run.start, run.stop))


def _taken(tally: Tally) -> Iterator[tuple[str, Array]]:
    for name in sorted(tally.statistics):
        if len(rows := tally.statistics.pop(name).rows()):
            yield name, rows
