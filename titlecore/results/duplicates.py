"""Exact duplicates: documents with the same title and text. Only their 128-bit hashes are shuffled.

A hash row is (hash, hash, place). A place is the number of a split above bit 40, and below it that of the
document in the split, so the least place is the first copy. Finished splits all have the number 0.
"""

from __future__ import annotations

import hashlib
import io
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import orjson

from titlecore.compiled import Array
from titlecore.counts.table import no_rows
from titlecore.records import Document
from titlecore.results.folder import OutputFolder
from titlecore.storage import join

COUNTER = "skipped: duplicate"
_BITS = np.uint64(40)


def hashes(documents: Sequence[Document], third: int = 0) -> Array:
    digests = b"".join(
        hashlib.blake2b(orjson.dumps([d.title, d.text]), digest_size=16).digest() for d in documents
    )
    rows = np.full((len(documents), 3), third, np.uint64)
    rows[:, :2] = np.frombuffer(digests, np.uint64).reshape(-1, 2)
    return rows


def by_shard(rows: Array, number: int, shards: int) -> Iterator[tuple[int, bytes]]:
    rows[:, 2] = (np.uint64(number) << _BITS) + np.arange(len(rows), dtype=np.uint64)
    for shard in range(shards):
        yield shard, rows[rows[:, 0] % np.uint64(shards) == shard].tobytes()


def later_copies(shard: Iterable[bytes]) -> Iterator[tuple[int, bytes]]:
    """By the number of an unfinished split, the documents in it that are not the first of their hash."""
    rows = np.frombuffer(b"".join(shard), np.uint64).reshape(-1, 3)
    rows = rows[np.lexsort(rows.T[::-1])]
    places = np.sort(rows[1:, 2][(rows[1:, :2] == rows[:-1, :2]).all(axis=1)])
    numbers, starts = np.unique(places >> _BITS, return_index=True)
    for number, found in zip(numbers.tolist(), np.split(places, starts[1:]), strict=False):
        if number:
            yield number, (found - (np.uint64(number) << _BITS)).tobytes()


def drops_path(folder: OutputFolder, name: str) -> str:
    return join(folder.scratch, f"drops-{name}.npy")


def hashes_path(folder: OutputFolder, name: str) -> str:
    """Of the rows in a finished part. The third column is the position of the row's slice."""
    return folder.state(f"hashes-{name}.npy")


def save(path: str, array: Array, folder: OutputFolder) -> None:
    buffer = io.BytesIO()
    np.save(buffer, array)
    with folder.files.create(path) as stream:
        stream.write(buffer.getbuffer())


def load(path: str, folder: OutputFolder) -> Array:
    if not folder.files.info(path):
        return no_rows()
    with folder.files.open(path) as stream:
        return np.load(io.BytesIO(stream.read()))


def copy_hashes(folder: OutputFolder, old: str, new: str, keep: list[bool]) -> None:
    if len(rows := load(hashes_path(folder, old), folder)):
        rows = rows[np.array(keep)[rows[:, 2]]]
        rows[:, 2] = (np.cumsum(keep) - 1)[rows[:, 2]]
        save(hashes_path(folder, new), rows, folder)
