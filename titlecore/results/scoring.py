"""Turns one split into its part: all that a worker of `ingest`, `tag` or `headline` does."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from titlecore.corpus.split_reader import Receipt, SplitReader
from titlecore.corpus.splits import Split
from titlecore.formats.options import ReadOptions
from titlecore.memory import keep_freed
from titlecore.model.loaded import Scorers
from titlecore.model.store import Store, Version
from titlecore.records import BATCH_CHARACTERS, Document, Documents, Row, weighed_batches
from titlecore.results import duplicates
from titlecore.results.examples import add_examples
from titlecore.results.folder import OutputFolder
from titlecore.results.ledger import MODEL, Part
from titlecore.results.parts import write_part
from titlecore.results.rows import RowMaker, unserved
from titlecore.storage import join


@dataclass(frozen=True)
class Scoring:
    """What a worker needs to know. The model travels as the names of its files."""

    maker: RowMaker
    reading: ReadOptions
    folder: OutputFolder
    store: Store | None = None
    version: Version | None = None
    dedup: bool = False
    model_checksum: str | None = None

    def new_part(self, name: str, receipts: list[Receipt], scorers: Scorers) -> Part:
        """It says what scored it, and has yet to be sealed."""
        number, method = self.version.number if self.version else None, self.maker.check(scorers)
        return Part(
            name, receipts, number, method, {MODEL: self.model_checksum} if self.model_checksum else {}
        )


class Portion(NamedTuple):
    """Documents of the slice at `position` of a split."""

    position: int
    receipt: Receipt
    documents: Sequence[Document]
    weight: int


def _portions(split: Split, reader: SplitReader) -> Iterator[Portion]:
    for position, part in enumerate(split.slices):
        for documents, weight in reader.batches(part):
            yield Portion(position, reader.receipts[-1], documents, weight)


def scored(
    portions: Iterable[Portion], maker: RowMaker, scorers: Scorers
) -> Iterator[tuple[Portion, Sequence[Row]]]:
    """Small files share a batch, since a batch's fixed cost is many times that of one summary."""
    for shared, _ in weighed_batches(portions, lambda portion: portion.weight, BATCH_CHARACTERS // 4):
        rows = maker.bare_rows(Documents.joined([portion.documents for portion in shared]), scorers)
        each = iter(rows)
        for portion in shared:
            yield portion, list(itertools.islice(each, len(portion.documents))) if len(shared) > 1 else rows


def score_split(split: Split, work: Scoring, scorers: Scorers) -> Part:
    """Writes the part and the rejects, then commits them. Doing so twice leaves the same files."""
    keep_freed()
    name, folder, files = split.name, work.folder, work.folder.files
    examples: list[Row] = []
    hashes = []
    with (
        SplitReader(work.reading, files, folder.rejects(name), join(folder.progress, name)) as reader,
        write_part(folder.part(name), work.maker.columns, files) as writer,
    ):
        for (position, receipt, documents, _), rows in scored(_portions(split, reader), work.maker, scorers):
            if work.dedup:
                hashes.append(duplicates.hashes(rows, position))
            work.maker.count(rows, receipt.counters)
            receipt.useless += sum(not reader.is_empty(documents[i]) for i in unserved(rows))
            rows = work.maker.with_kept(documents, rows, receipt.fields)
            add_examples(examples, documents, rows, position)
            writer.write(rows)
    part = work.new_part(name, reader.receipts, scorers)
    part.seal("rows", writer.checksum, folder)
    if work.dedup:
        duplicates.save_hashes(part, hashes, folder)
    folder.write_examples(name, examples)
    part.commit(folder.manifest(name), folder)
    return part
