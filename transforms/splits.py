"""The jobs' transforms from splits to parts. A split is read, scored and committed in one step."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import apache_beam as beam

from titlecore.corpus.splits import Split
from titlecore.kernels.jit import Array
from titlecore.results import duplicates
from titlecore.results.folder import OutputFolder
from titlecore.results.revising import Revision, revise
from titlecore.results.scoring import Scoring, score_split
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


class ReviseParts(beam.PTransform):
    """`Revision`s → their new parts, rejects and manifests on disk."""

    def __init__(self, work: Scoring) -> None:
        super().__init__()
        self._work = work

    def expand(self, revisions: Any) -> Any:
        return revisions | "Revise" >> beam.Map(_revise, self._work)


def _revise(revision: Revision, work: Scoring) -> str:
    return revise(revision, work).name


class FindDuplicates(beam.PTransform):
    """The `Revision` of every part → on disk, for each part, the documents to drop or to bring back.

    `names[owners[n]]` is the name of the part that holds the slice of order `n`.
    """

    def __init__(self, folder: OutputFolder, names: list[str], owners: Array, shards: int) -> None:
        super().__init__()
        self._folder, self._names, self._owners, self._shards = folder, names, owners, shards

    def expand(self, revisions: Any) -> Any:
        return (
            revisions
            | "Hashes"
            >> beam.FlatMap(_hashes, self._folder, self._shards).with_output_types(tuple[int, bytes])
            | "ByHash" >> beam.GroupByKey()
            | "Compare" >> beam.FlatMap(_misplaced, self._owners).with_output_types(tuple[int, bytes])
            | "ByPart" >> beam.GroupByKey()
            | "Write" >> beam.Map(_write_misplaced, self._folder, self._names)
        )


def _hashes(revision: Revision, folder: OutputFolder, shards: int) -> Iterator[tuple[int, bytes]]:
    return duplicates.by_shard(revision.placed_hashes(folder), shards)


def _misplaced(group: tuple[int, Iterable[bytes]], owners: Array) -> Iterator[tuple[int, bytes]]:
    return duplicates.misplaced(group[1], owners)


def _write_misplaced(group: tuple[int, Iterable[bytes]], folder: OutputFolder, names: list[str]) -> None:
    number, places = group
    with folder.files.create(duplicates.misplaced_path(folder, names[number]), sync=False) as stream:
        stream.writelines(places)
