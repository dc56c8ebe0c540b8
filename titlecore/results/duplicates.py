"""Exact duplicates: documents with the same title and text. Only their 128-bit hashes are shuffled.

Every row is written first. The first copy of each document then stays in its part, and the others move to a
file beside it, from which one comes back if the first copy goes. So the outcome depends only on which inputs
count, and never on what happened on the way.

A part's hashes are rows of (hash, hash, position of the receipt), in the order of reading, with `DROPPED` set
in the position of a row that has been moved. In the shuffle the third column is the document's place.
"""

import hashlib
import io
import itertools
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import orjson

from titlecore.kernels.jit import Array
from titlecore.records import Row
from titlecore.results.folder import OutputFolder
from titlecore.results.ledger import Part
from titlecore.results.parts import read_part
from titlecore.storage import join

DROPPED = np.uint64(1 << 32)
_ONE = np.uint64(1)
# A place has the order of the document's slice above this bit, then its number, and in bit 0 whether dropped.
_ORDER = np.uint64(36)


def hashes(rows: Iterable[Row], position: int) -> Array:
    digests = b"".join(
        hashlib.blake2b(orjson.dumps([row["title"], row["text"]]), digest_size=16).digest() for row in rows
    )
    found = np.full((len(digests) // 16, 3), position, np.uint64)
    found[:, :2] = np.frombuffer(digests, np.uint64).reshape(-1, 2)
    return found


def save_hashes(part: Part, found: Sequence[Array], folder: OutputFolder) -> None:
    buffer = io.BytesIO()
    np.save(buffer, np.concatenate([np.zeros((0, 3), np.uint64), *found]))
    with folder.files.create(folder.part(part.name, "hashes")) as stream:
        stream.write(buffer.getbuffer())
    part.seal("hashes", hashlib.sha256(buffer.getbuffer()).hexdigest(), folder)


def load_hashes(part: Part, folder: OutputFolder) -> Array:
    with folder.files.open(folder.part(part.name, "hashes")) as stream:
        return np.load(io.BytesIO(stream.read()))


def hash_again(part: Part, folder: OutputFolder) -> None:
    kept, dropped = (read_part(folder.part(part.name, kind), folder.files) for kind in ("rows", "duplicates"))
    found = []
    for position, receipt in enumerate(part.receipts):
        found.append(hashes(itertools.islice(kept, receipt.counters["documents"]), position))
        found.append(hashes(itertools.islice(dropped, part.spare_rows(position)), position | int(DROPPED)))
    save_hashes(part, found, folder)


def placed(rows: Array, orders: Sequence[int]) -> Array:
    """The rows with their places. `orders` has that of each receipt among the slices of all the parts."""
    positions = (rows[:, 2] & ~DROPPED).astype(np.int64)
    numbers = (np.arange(len(rows)) - np.searchsorted(positions, positions)).astype(np.uint64)
    places = np.array(orders, np.uint64)[positions] << _ORDER | numbers << _ONE | rows[:, 2] // DROPPED
    return np.column_stack([rows[:, :2], places])


def by_shard(rows: Array, shards: int) -> Iterator[tuple[int, bytes]]:
    for shard in range(shards):
        yield shard, rows[rows[:, 0] % np.uint64(shards) == shard].tobytes()


def misplaced(shard: Iterable[bytes], owners: Array) -> Iterator[tuple[int, bytes]]:
    """The places of first copies that are dropped, and of later ones that are not, by the number of their
    part. `owners` has that number for each order.
    """
    rows = np.frombuffer(b"".join(shard), np.uint64).reshape(-1, 3)
    rows = rows[np.lexsort(rows.T[::-1])]
    is_later = np.zeros(len(rows), bool)
    is_later[1:] = (rows[1:, :2] == rows[:-1, :2]).all(axis=1)
    places = rows[is_later != (rows[:, 2] & _ONE).astype(bool), 2]
    parts = owners[(places >> _ORDER).astype(np.int64)]
    order = np.argsort(parts, kind="stable")
    numbers, starts = np.unique(parts[order], return_index=True)
    for number, found in zip(numbers.tolist(), np.split(places[order], starts[1:]), strict=False):
        yield number, found.tobytes()


def misplaced_path(folder: OutputFolder, name: str) -> str:
    return join(folder.scratch, f"misplaced-{name}")
