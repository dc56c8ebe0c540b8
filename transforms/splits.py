"""The jobs' transforms from splits to parts. A split is read, scored and committed in one step."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import apache_beam as beam
import numpy as np

from titlecore.corpus.splits import Split
from titlecore.results import duplicates
from titlecore.results.scoring import Scoring, hash_split, score_split
from transforms.models import mapped


class ScoreSplits(beam.PTransform):
    """`Split`s → their parts, rejects and manifests on disk."""

    def __init__(self, work: Scoring) -> None:
        super().__init__()
        self._work = work

    def expand(self, splits: Any) -> Any:
        return splits | "Score" >> beam.Map(_score, self._work)


def _score(split: Split, work: Scoring) -> str:
    return score_split(split, work, mapped(work.store, work.version)).name


class FindDuplicates(beam.PTransform):
    """Numbered `Split`s, and the names of finished ones with the number 0 → each split's list of drops on
    disk.

    `names[n - 1]` is the name of split `n`.
    """

    def __init__(self, work: Scoring, names: list[str], shards: int) -> None:
        super().__init__()
        self._work, self._names, self._shards = work, names, shards

    def expand(self, splits: Any) -> Any:
        return (
            splits
            | "Hash" >> beam.FlatMap(_hashes, self._work, self._shards).with_output_types(tuple[int, bytes])
            | "ByHash" >> beam.GroupByKey()
            | "Compare" >> beam.FlatMap(_later_copies).with_output_types(tuple[int, bytes])
            | "BySplit" >> beam.GroupByKey()
            | "Write" >> beam.Map(_write_drops, self._work, self._names)
        )


def _hashes(item: Any, work: Scoring, shards: int) -> Iterator[tuple[int, bytes]]:
    number, split = item
    rows = (
        hash_split(split, work)
        if number
        else duplicates.load(duplicates.hashes_path(work.folder, split), work.folder)
    )
    return duplicates.by_shard(rows, number, shards)


def _later_copies(group: tuple[int, Iterable[bytes]]) -> Iterator[tuple[int, bytes]]:
    return duplicates.later_copies(group[1])


def _write_drops(group: tuple[int, Iterable[bytes]], work: Scoring, names: list[str]) -> None:
    number, found = group
    drops = np.frombuffer(b"".join(found), np.uint64)
    duplicates.save(duplicates.drops_path(work.folder, names[number - 1]), drops, work.folder)
