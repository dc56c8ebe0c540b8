"""Counting: reduce within each split, then `CombinePerKey` over (statistic, shard)."""

from collections.abc import Iterable, Iterator
from typing import Any

import apache_beam as beam

from titlecore.counts.runs import Run
from titlecore.counts.summing import RunSum, Shard
from titlecore.model.passes import Key, Task, Worker
from titlecore.model.store import Store


class CountSplits(beam.PTransform):
    """The `Task`s of one pass → the `Listing` of each pack, and each `Shard` of the totals under its key.

    Texts and counts stay in files. Only the references to sorted runs of counts are shuffled.
    """

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store

    def expand(self, tasks: beam.PCollection) -> beam.PCollection:
        counted = tasks | "Count" >> beam.ParDo(_Count()).with_outputs("listings", main="runs")
        shards = counted.runs | "Sum" >> beam.CombinePerKey(_Sum(self._store))
        outputs = [
            each | name >> untyped() for name, each in (("Packs", counted.listings), ("Shards", shards))
        ]
        return outputs | beam.Flatten()


def untyped() -> beam.PTransform:
    """Lets elements of several types share a PCollection, and so a coder."""
    return beam.Map(lambda each: each).with_output_types(Any)


class _Count(beam.DoFn):
    def setup(self) -> None:
        self._worker = Worker()

    def process(self, task: Task) -> Iterator[tuple[Key, Any]]:
        listing, runs = self._worker.run(task)
        if listing:
            yield beam.pvalue.TaggedOutput("listings", listing)
        yield from runs


class _Sum(beam.CombineFn):
    def __init__(self, store: Store) -> None:
        self._sum = RunSum(store.data, store.scratch, store.files)

    def create_accumulator(self) -> list[Run]:
        return []

    def add_input(self, accumulator: list[Run], element: Any) -> list[Run]:
        return self._sum.add_input(accumulator, element)

    def merge_accumulators(self, accumulators: Iterable[list[Run]]) -> list[Run]:
        return self._sum.merge_accumulators(accumulators)

    def extract_output(self, accumulator: list[Run]) -> Shard:
        return self._sum.extract_output(accumulator)
