"""Totals without a model folder, for experiments and tests."""

from collections.abc import Iterator

from titlecore.counts.sample import read_record
from titlecore.counts.table import Table
from titlecore.counts.tally import Tally
from titlecore.counts.totals import Totals
from titlecore.records import Document


class MemoryTotals(Totals):
    """The totals of one tally, for corpora that fit in memory. Later additions to the tally show."""

    def __init__(self, tally: Tally) -> None:
        self._tally = tally

    def names(self) -> list[str]:
        return sorted(name for name, counted in self._tally.statistics.items() if counted.size)

    def scan(self, name: str) -> Iterator[Table]:
        if name in self.names():
            yield Table(self._tally.statistics[name].rows())

    def sample(self, group: str) -> list[Document]:
        found = self._tally.samples.get(group)
        return [read_record(record) for record in found.records().values()] if found else []
