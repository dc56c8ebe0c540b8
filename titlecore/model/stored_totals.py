"""The totals of a state, streamed from the model directory."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from titlecore.counts.runs import Run, merge_runs
from titlecore.counts.sample import read_record
from titlecore.counts.sample_runs import merge_samples
from titlecore.counts.table import Table
from titlecore.counts.totals import Totals
from titlecore.model.packs import runs_of
from titlecore.model.state import SAMPLES, State, entries
from titlecore.model.store import Store
from titlecore.records import Document
from titlecore.storage import join


class StoredTotals(Totals):
    def __init__(self, store: Store, state: State) -> None:
        self._store = store
        self._state = state

    def names(self) -> list[str]:
        return sorted(self._state.totals)

    def runs(self, name: str) -> list[Run]:
        return [
            Run(join(self._store.data, each.file), 0, each.rows) for each in self._state.totals.get(name, ())
        ]

    def scan(self, name: str) -> Iterator[Table]:
        for run in self.runs(name):
            yield from map(Table, merge_runs([run], self._store.files))

    def sample(self, group: str) -> list[Document]:
        return list(map(read_record, merge_samples(self._samples[group], self._store.files).values()))

    @cached_property
    def _samples(self) -> defaultdict[str, list[Run]]:
        groups = defaultdict(list)
        for group, run in runs_of(entries(self._state.sources, SAMPLES), self._store.data, self._store.files):
            groups[group].append(run)
        return groups
