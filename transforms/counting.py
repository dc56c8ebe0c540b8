"""Counting: reduce within each split, then `CombinePerKey` over (statistic, shard)."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator
from typing import Any

import apache_beam as beam

from titlecore.counts.runs import Run, cut_into_shards
from titlecore.counts.summing import RunSum, Shard
from titlecore.model.counting import Pass, SplitCounter
from titlecore.storage import join

Key = tuple[str, int]


class CountSplits(beam.PTransform):
    """Pairs of a `Split` and its `ReadOptions`, and lists of (statistic, `Run`) counted before → the totals.

    Each shard is a file in the model, with a small JSON file in `work.sums` that describes it.
    """

    def __init__(self, work: Pass, shards: int) -> None:
        super().__init__()
        self._work, self._shards = work, shards

    def expand(self, items: Any) -> Any:
        store = self._work.store
        return (
            items
            | "Count" >> beam.ParDo(_Count(self._work, self._shards)).with_output_types(tuple[Key, Any])
            | "Sum" >> beam.CombinePerKey(Combiner(RunSum(store.data, store.scratch, store.files)))
            | "Describe" >> beam.Map(_describe, self._work)
        )


class _Count(beam.DoFn):
    def __init__(self, work: Pass, shards: int) -> None:
        self._work, self._shards = work, shards
        self._counter: SplitCounter | None = None

    def process(self, item: Any) -> Iterator[tuple[Key, Run]]:
        store = self._work.store
        runs: Iterable[tuple[str, Run]] = item
        if not isinstance(item, list):
            self._counter = self._counter or SplitCounter(self._work)
            pack = self._counter.count(*item)
            runs = pack.runs(store.data, range(len(pack.spans)))
        for statistic, run in runs:
            for shard, part in cut_into_shards(run, self._shards, store.files):
                yield (statistic, shard), part


class Combiner(beam.CombineFn):
    """Runs a combiner that was written without Beam."""

    def __init__(self, combiner: Any) -> None:
        self._combiner = combiner

    def create_accumulator(self) -> Any:
        return self._combiner.create_accumulator()

    def add_input(self, accumulator: Any, element: Any) -> Any:
        return self._combiner.add_input(accumulator, element)

    def merge_accumulators(self, accumulators: Iterable[Any]) -> Any:
        return self._combiner.merge_accumulators(accumulators)

    def extract_output(self, accumulator: Any) -> Any:
        return self._combiner.extract_output(accumulator)


def _describe(summed: tuple[Key, Shard], work: Pass) -> None:
    (statistic, number), shard = summed
    # Named by its key, so that a retry replaces it.
    name = f"{number:05d}-{hashlib.sha256(statistic.encode()).hexdigest()[:32]}.json"
    described = {"statistic": statistic, **vars(shard)}
    work.store.files.write_json(join(work.sums, name), described)
