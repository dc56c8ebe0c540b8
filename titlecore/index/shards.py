"""The index job's two steps: reduce each input to runs on disk, then merge each shard's runs into a part.

The local runner holds a whole shuffle in memory, so only the runs' places are shuffled. A run is one JSON
array. A step that is done twice leaves the same files.
"""

import itertools
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import orjson

from titlecore.corpus.split_reader import SplitReader
from titlecore.corpus.splits import Slice
from titlecore.formats.labels import without_marks
from titlecore.formats.options import ReadOptions
from titlecore.index.works import Work, add_document, rank, work_key
from titlecore.records import Row
from titlecore.results.folder import OutputFolder
from titlecore.results.parts import read_part, write_part
from titlecore.results.schemas import COLUMNS
from titlecore.storage import join

# A worker holds about so many mentions or catalogue records at once, in either step.
HELD = 200_000

Run = tuple[bool, str, int, int]  # Whether it is of a catalogue; its file, offset and length.


@dataclass(frozen=True)
class Input:
    """A part of tags, or with `catalogue` a catalogue's file. `name` is for the files made from it."""

    name: str
    path: str
    catalogue: Slice | None = None


@dataclass(frozen=True)
class Note:
    """What came of an input or a shard: a part's number of documents, a catalogue's receipt, or counters."""

    name: str
    value: Any


@dataclass(frozen=True)
class Indexing:
    """What a worker needs to know. `shards` has the name of each shard's part."""

    folder: OutputFolder
    shards: tuple[str, ...]
    most_listed: int
    reading: ReadOptions
    held: int

    def note_progress(self, name: str, documents: int = 0) -> None:
        self.folder.files.write_json(join(self.folder.progress, name), [1, documents], sync=False)


def reduce_input(given: Input, job: Indexing) -> Iterator[tuple[int, Run] | Note]:
    """Each run that it wrote, after the number of its shard; and then the input's note."""
    chunks = _records(given, given.catalogue, job) if given.catalogue else _works(given, job)
    for number, chunk in enumerate(chunks):
        if isinstance(chunk, Note):
            yield chunk
            return
        by_shard = defaultdict(list)
        for entry in chunk:
            by_shard[zlib.crc32(entry[0].encode()) % len(job.shards)].append(entry)
        path, runs = join(job.folder.scratch, f"runs-{given.name}-{number}"), []
        with job.folder.files.create(path, sync=False) as stream:
            for shard, entries in by_shard.items():
                data = orjson.dumps(entries)
                runs.append((shard, (bool(given.catalogue), path, stream.tell(), len(data))))
                stream.write(data)
        yield from runs


def _works(given: Input, job: Indexing) -> Iterator[list[Any] | Note]:
    """Chunks of (key, work)."""
    works: dict[str, Work] = {}
    documents = mentions = 0
    for row in read_part(given.path, job.folder.files):
        documents += 1
        if row["titles"]:
            add_document(works, row, job.most_listed)
            if (mentions := mentions + len(row["titles"])) >= job.held:
                yield list(works.items())
                works, mentions = {}, 0
    if works:
        yield list(works.items())
    job.note_progress(given.name, documents)
    yield Note(given.name, documents)


def _records(given: Input, part: Slice, job: Indexing) -> Iterator[list[Any] | Note]:
    """Chunks of (key, source, id, title)."""
    with SplitReader(job.reading, job.folder.files, job.folder.rejects(given.name)) as reader:
        entries = (
            (work_key(title[slice(*without_marks(title, 0, len(title)))]), each.source, each.id, title)
            for batch, _ in reader.batches(part, digest=False)
            for each in batch
            if (title := each.title)
        )
        while chunk := list(itertools.islice(entries, job.held)):
            yield chunk
    job.note_progress(given.name)
    yield Note(given.name, reader.receipts[0])


def merge_shard(shard: int, runs: Iterable[Run], job: Indexing) -> Note:
    """Writes the shard's part."""
    files = job.folder.files
    works: defaultdict[str, Work] = defaultdict(Work)
    records: defaultdict[str, set[tuple[str, ...]]] = defaultdict(set)
    # Works come first, so that only matching records are kept.
    for is_catalogue, path, offset, length in sorted(runs):
        for key, *entry in orjson.loads(files.read_range(path, offset, length)):
            if not is_catalogue:
                (stored,) = entry
                listed = list(map(tuple, stored["listed"]))
                works[key].add(Work(stored["documents"], stored["spellings"], listed), job.most_listed)
            elif key in works:
                records[key].add(tuple(entry))

    def matches(key: str) -> list[Row]:
        return [
            {"id": id, "source": source, "title": title} for source, id, title in sorted(records.get(key, ()))
        ]

    rows = sorted((works.pop(key).row(job.most_listed, matches(key)) for key in list(works)), key=rank)
    with write_part(job.folder.part(job.shards[shard]), COLUMNS["index"], files) as writer:
        for start in range(0, len(rows), 1000):
            writer.write(rows[start : start + 1000])
    counters = {
        "works": len(rows),
        "mentions": sum(row["mentions"] for row in rows),
        "catalogued": len(records),
        "truncated": sum(row["unlisted"] > 0 for row in rows),
    }
    job.note_progress(job.shards[shard])
    return Note(job.shards[shard], {**counters, "sha256": writer.checksum})
