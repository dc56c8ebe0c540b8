"""The index job's stage, from parts of tags and catalogues to the parts of the index."""

from collections.abc import Iterable, Iterator
from typing import Any

import apache_beam as beam

from titlecore.index.shards import Indexing, Input, Note, merge_shard, reduce_input
from transforms.schemas import relay


@beam.ptransform_fn
def IndexTitles(inputs: beam.PCollection[Input], *, job: Indexing) -> beam.PCollection[Note]:
    """`Input`s → a `Note` of each, and one of each part of the index that has been written."""
    reduced = inputs | "Reduce" >> beam.FlatMap(_reduce, job).with_outputs("notes", main="runs")
    merged = reduced.runs | "ByShard" >> beam.GroupByKey() | "Merge" >> beam.Map(_merge, job)
    return (merged, reduced.notes | relay(Note)) | beam.Flatten()


def _reduce(given: Input, job: Indexing) -> Iterator[tuple[int, Any]]:
    for each in reduce_input(given, job):
        yield beam.pvalue.TaggedOutput("notes", each) if isinstance(each, Note) else each


def _merge(group: tuple[int, Iterable[Any]], job: Indexing) -> Note:
    return merge_shard(*group, job)
