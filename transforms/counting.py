"""Counting: reduce within each split, then `CombinePerKey` over (statistic, shard)."""

from collections.abc import Iterator
from typing import Any

import apache_beam as beam

from titlecore.counts.summing import RunSum
from titlecore.model import sample_merging
from titlecore.model.passes import Key, Task, Worker
from titlecore.model.store import Store
from transforms.schemas import relay


@beam.ptransform_fn
def CountSplits(tasks: beam.PCollection[Task], store: Store) -> beam.PCollection[Any]:
    """The `Task`s of one pass → the `Listing` of each pack, and each `Shard` of the totals under its key.

    Texts and counts stay in files. Only the references to sorted runs of counts are shuffled.
    """
    counted = tasks | "Count" >> beam.ParDo(_Count()).with_outputs("listings", main="runs")
    shards = counted.runs | "Sum" >> beam.CombinePerKey(_Sum(store.data, store.scratch, store.files))
    return (counted.listings | "Packs" >> relay(), shards | "Shards" >> relay()) | beam.Flatten()


@beam.ptransform_fn
def MergeSamples(shares: beam.PCollection, store: Store) -> beam.PCollection[Any]:
    """The `Share`s of large files' samples → each file's number, and one `Pack` with its sample."""

    def merge(share: sample_merging.Share) -> Any:
        return share.number, sample_merging.merge(share.entries, store)

    return (
        shares
        | "Merge" >> beam.Map(merge).with_output_types(tuple[int, Any])
        | "ByFile" >> beam.GroupByKey()
        | "Unite" >> beam.MapTuple(lambda number, packs: (number, sample_merging.unite(packs, store)))
    )


@beam.ptransform_fn
def FindFaults(checksums: beam.PCollection, store: Store) -> beam.PCollection[Any]:
    """Data files' names and checksums → the name of each one that is not sound, and what is wrong."""
    return checksums | "Verify" >> beam.FlatMap(lambda each: list(store.faults(dict([each])).items()))


class _Count(beam.DoFn):
    def setup(self) -> None:
        self._worker = Worker()

    def process(self, task: Task) -> Iterator[tuple[Key, Any]]:
        listing, runs = self._worker.run(task)
        if listing:
            yield beam.pvalue.TaggedOutput("listings", listing)
        yield from runs


class _Sum(RunSum, beam.CombineFn):
    """`RunSum` has the methods of a `CombineFn`, and needs only its class."""
