"""Turns one split into its part: all that a worker of `ingest`, `tag` or `headline` does."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from titlecore.compiled import Array
from titlecore.corpus.split_reader import Receipt, SplitReader
from titlecore.corpus.splits import Split
from titlecore.counts.table import no_rows
from titlecore.formats.options import ReadOptions
from titlecore.memory import keep_freed
from titlecore.model.loaded import Scorers
from titlecore.model.store import Store, Version
from titlecore.records import BATCH_CHARACTERS, Document, Row
from titlecore.results import duplicates
from titlecore.results.examples import add_examples
from titlecore.results.folder import Finished, OutputFolder
from titlecore.results.parts import write_part
from titlecore.results.rows import RowMaker
from titlecore.storage import join


@dataclass(frozen=True)
class Scoring:
    """What a worker needs to know. The model travels as the names of its files."""

    maker: RowMaker
    reading: ReadOptions
    folder: OutputFolder
    extension: str
    store: Store | None = None
    version: Version | None = None
    dedup: bool = False

    @property
    def progress(self) -> str:
        return join(self.folder.scratch, "progress")


def hash_split(split: Split, work: Scoring) -> Array:
    with SplitReader(work.reading, work.folder.files, None) as reader:
        batches = (batch for part in split.slices for batch, _ in reader.batches(part, digest=False))
        return np.concatenate([no_rows(), *map(duplicates.hashes, batches)])


class _Portion(NamedTuple):
    """Documents of the slice at `position` of a split."""

    position: int
    receipt: Receipt
    documents: list[Document]
    weight: int


def _portions(split: Split, reader: SplitReader, drops: set[int]) -> Iterator[_Portion]:
    """The split's documents, less those whose numbers are in `drops`."""
    seen = 0
    for position, part in enumerate(split.slices):
        for batch, weight in reader.batches(part):
            receipt = reader.receipts[-1]
            documents = [each for i, each in enumerate(batch, seen) if i not in drops] if drops else batch
            seen += len(batch)
            if dropped := len(batch) - len(documents):
                receipt.counters.update({"documents": -dropped, duplicates.COUNTER: dropped})
            yield _Portion(position, receipt, documents, weight)


def _scored(
    portions: Iterable[_Portion], maker: RowMaker, scorers: Scorers
) -> Iterator[tuple[_Portion, list[Row]]]:
    """Small files share a batch, since a batch's fixed cost is many times that of one summary."""
    portions = iter(portions)
    while True:
        shared, size = [], 0
        for portion in portions:
            shared.append(portion)
            if (size := size + portion.weight) >= BATCH_CHARACTERS // 4:
                break
        if not shared:
            return
        rows = iter(maker.bare_rows([each for portion in shared for each in portion.documents], scorers))
        for portion in shared:
            yield portion, list(itertools.islice(rows, len(portion.documents)))


def score_split(split: Split, work: Scoring, scorers: Scorers) -> Finished:
    """Writes the part and the rejects, then commits them. Doing so twice leaves the same files."""
    keep_freed()
    folder, files = work.folder, work.folder.files
    drops = set(
        duplicates.load(duplicates.drops_path(folder, split.name), folder).tolist() if work.dedup else ()
    )
    examples: list[Row] = []
    hashes = [no_rows()]
    with (
        SplitReader(
            work.reading, files, folder.rejects(split.name), join(work.progress, split.name)
        ) as reader,
        write_part(folder.part(split.name, work.extension), work.maker.columns, files) as write,
    ):
        portions = _portions(split, reader, drops)
        for (position, receipt, documents, _), rows in _scored(portions, work.maker, scorers):
            if work.dedup:
                hashes.append(duplicates.hashes(documents, position))
            work.maker.count(rows, receipt.counters)
            work.maker.add_kept(documents, rows, receipt.fields)
            add_examples(examples, documents, rows, position)
            write(rows)
    if work.dedup:
        duplicates.save(duplicates.hashes_path(folder, split.name), np.concatenate(hashes), folder)
    finished = Finished(
        split.name, reader.receipts, work.version.number if work.version else None, work.maker.check(scorers)
    )
    folder.commit(finished, work.extension, examples)
    return finished
