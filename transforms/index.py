"""The index job's transform, from parts of tags and catalogues to the parts of the index."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import apache_beam as beam

from titlecore.index.shards import Indexing, merge_shard, reduce_source


class IndexTitles(beam.PTransform):
    """`Source`s → a part on disk for each shard that any of them has an entry in."""

    def __init__(self, job: Indexing) -> None:
        super().__init__()
        self._job = job

    def expand(self, sources: Any) -> Any:
        return (
            sources
            | "Reduce" >> beam.FlatMap(_reduce, self._job).with_output_types(tuple[int, Any])
            | "ByShard" >> beam.GroupByKey()
            | "Merge" >> beam.Map(_merge, self._job)
        )


def _reduce(source: Any, job: Indexing) -> Iterable[tuple[int, Any]]:
    return reduce_source(source, job)


def _merge(group: tuple[int, Iterable[Any]], job: Indexing) -> None:
    merge_shard(*group, job)
