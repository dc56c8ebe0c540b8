"""The totals of a state, streamed from the model directory."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property

from titlecore.counts.runs import Run, in_shard, merge_runs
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
        for sources in itertools.chain(
            [self._state.sources], map(self._store.sources_in, self._state.groups)
        ):
            for group, run in runs_of(entries(sources, SAMPLES), self._store.data, self._store.files):
                groups[group].append(run)
        return groups


class ShardTotals(StoredTotals):
    """The rows whose keys lie in one of `shards` equal ranges. The names are still those of all the rows."""

    def __init__(self, store: Store, state: State, shard: int, shards: int) -> None:
        super().__init__(store, state)
        self._range = shard, shards

    def runs(self, name: str) -> list[Run]:
        return [in_shard(run, *self._range, self._store.files) for run in super().runs(name)]


class ReducedTotals(StoredTotals):
    """The totals, where each statistic that the workers have reduced is the sum of what they kept."""

    def __init__(self, store: Store, state: State, reduced: Mapping[str, list[Run]]) -> None:
        super().__init__(store, state)
        self._reduced = reduced

    def scan(self, name: str) -> Iterator[Table]:
        if name not in self._reduced:
            return super().scan(name)
        return map(Table, merge_runs(self._reduced[name], self._store.files))
