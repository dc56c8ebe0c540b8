"""The jobs' stages from splits to parts. A split is read, scored and committed in one step."""

from collections.abc import Iterable, Iterator

import apache_beam as beam

from titlecore.corpus.splits import Split
from titlecore.kernels.jit import Array
from titlecore.results import duplicates
from titlecore.results.folder import OutputFolder
from titlecore.results.refreshing import Refresh, refresh
from titlecore.results.revising import Revision, revise
from titlecore.results.scoring import Scoring, score_split
from transforms.models import mapped


@beam.ptransform_fn
def ScoreSplits(splits: beam.PCollection[Split], *, work: Scoring) -> beam.PCollection[str]:
    """`Split`s → the names of their parts, which are committed with their rejects and manifests."""

    def score(split: Split) -> str:
        return score_split(split, work, mapped(work.store, work.version)).name

    return splits | "Score" >> beam.Map(score)


@beam.ptransform_fn
def RefreshParts(groups: beam.PCollection, *, work: Scoring) -> beam.PCollection[str]:
    """Lists of `Refresh`es → the names of the new parts that could be made, which are committed likewise."""

    def score(group: Iterable[Refresh]) -> Iterator[str]:
        return refresh(group, work, mapped(work.store, work.version))

    return groups | "Refresh" >> beam.FlatMap(score)


@beam.ptransform_fn
def ReviseParts(revisions: beam.PCollection[Revision], *, work: Scoring) -> beam.PCollection[str]:
    """`Revision`s → the names of their new parts, which are committed likewise."""
    return revisions | "Revise" >> beam.Map(revise, work)


@beam.ptransform_fn
def FindDuplicates(
    revisions: beam.PCollection, *, folder: OutputFolder, names: list[str], owners: Array, shards: int
) -> beam.PCollection[str]:
    """The `Revision` of every part → the names of the parts that have documents to drop or to bring back.

    A scratch file lists those documents for each.
    `names[owners[n]]` is the name of the part that holds the slice of order `n`.
    """

    def hashes(revision: Revision) -> Iterator[tuple[int, bytes]]:
        return duplicates.by_shard(revision.placed_hashes(folder), shards)

    def compare(group: tuple[int, Iterable[bytes]]) -> Iterator[tuple[int, bytes]]:
        return duplicates.misplaced(group[1], owners)

    def write(group: tuple[int, Iterable[bytes]]) -> str:
        number, places = group
        with folder.files.create(duplicates.misplaced_path(folder, names[number]), sync=False) as stream:
            stream.writelines(places)
        return names[number]

    return (
        revisions
        | "Hashes" >> beam.FlatMap(hashes).with_output_types(tuple[int, bytes])
        | "ByHash" >> beam.GroupByKey()
        | "Compare" >> beam.FlatMap(compare).with_output_types(tuple[int, bytes])
        | "ByPart" >> beam.GroupByKey()
        | "Write" >> beam.Map(write)
    )
