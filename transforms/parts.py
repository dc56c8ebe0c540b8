"""The jobs' stages from splits to parts. A split is read, scored and committed in one step."""

from collections.abc import Iterable, Iterator

import apache_beam as beam
import numpy as np

from titlecore.corpus.splits import Split
from titlecore.kernels.jit import Array
from titlecore.results import duplicates
from titlecore.results.folder import OutputFolder
from titlecore.results.revising import Revision, revise
from titlecore.results.scoring import Scoring, score_split
from transforms.models import mapped


class ScoreSplits(beam.PTransform):
    """`Split`s → the names of their parts, which are committed with their rejects and manifests."""

    def __init__(self, work: Scoring) -> None:
        super().__init__()
        self._work = work

    def expand(self, splits: beam.PCollection[Split]) -> beam.PCollection[str]:
        return splits | "Score" >> beam.Map(_score, self._work)


def _score(split: Split, work: Scoring) -> str:
    return score_split(split, work, mapped(work.store, work.version)).name


class ReviseParts(beam.PTransform):
    """`Revision`s → the names of their new parts, which are committed likewise."""

    def __init__(self, work: Scoring) -> None:
        super().__init__()
        self._work = work

    def expand(self, revisions: beam.PCollection[Revision]) -> beam.PCollection[str]:
        return revisions | "Revise" >> beam.Map(_revise, self._work)


def _revise(revision: Revision, work: Scoring) -> str:
    return revise(revision, work).name


class FindDuplicates(beam.PTransform):
    """The `Revision` of every part → the names of the parts that have documents to drop or to bring back.

    A scratch file lists those documents for each.
    `names[owners[n]]` is the name of the part that holds the slice of order `n`.
    """

    def __init__(self, folder: OutputFolder, names: list[str], owners: Array, shards: int) -> None:
        super().__init__()
        self._folder, self._names, self._owners, self._shards = folder, names, owners, shards

    def expand(self, revisions: beam.PCollection[Revision]) -> beam.PCollection[str]:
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


def _misplaced(group: tuple[int, Iterable[bytes]], owners: np.ndarray) -> Iterator[tuple[int, bytes]]:
    return duplicates.misplaced(group[1], owners)


def _write_misplaced(group: tuple[int, Iterable[bytes]], folder: OutputFolder, names: list[str]) -> str:
    number, places = group
    with folder.files.create(duplicates.misplaced_path(folder, names[number]), sync=False) as stream:
        stream.writelines(places)
    return names[number]
