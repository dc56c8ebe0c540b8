"""Sorted rows on disk, and their merging in bounded memory."""

import contextlib
import hashlib
from collections.abc import Iterable, Iterator, Sequence
from typing import BinaryIO, NamedTuple

import numpy as np

from titlecore.counts.table import add_tables, no_rows
from titlecore.errors import ModelError
from titlecore.kernels.jit import Array
from titlecore.storage import FileSystem

HEADER_BYTES = 128
ROW_BYTES = 24
_ROWS_IN_MEMORY = 1 << 19


class Run(NamedTuple):
    """Rows `start` to `stop` of a file. With a `sign` of -1 they are withdrawn from a sum."""

    path: str
    start: int
    stop: int
    sign: int = 1


def header(rows: int) -> bytes:
    """A `.npy` header of fixed size, so that it can be written once the rows have been."""
    shape = f"{{'descr': '<u8', 'fortran_order': False, 'shape': ({rows}, 3), }}"
    return b"\x93NUMPY\x01\x00\x76\x00" + shape.encode().ljust(HEADER_BYTES - 11) + b"\n"


class RunWriter:
    """Appends runs to one `.npy` file of shape (n, 3)."""

    def __init__(self, path: str, stream: BinaryIO) -> None:
        self.path = path
        self.rows = 0
        self._stream = stream
        self._hash = hashlib.sha256()

    @property
    def checksum(self) -> str:
        """Of the rows. The header follows from their number."""
        return self._hash.hexdigest()

    def write(self, chunks: Iterable[Array]) -> Run:
        start = self.rows
        for rows in chunks:
            if len(rows):
                data = np.ascontiguousarray(rows).data.cast("B")
                self._stream.write(data)
                self._hash.update(data)
                self.rows += len(rows)
        return Run(self.path, start, self.rows)


@contextlib.contextmanager
def create_runs(path: str, files: FileSystem) -> Iterator[RunWriter]:
    with files.create(path) as stream:
        stream.write(header(0))
        writer = RunWriter(path, stream)
        yield writer
        stream.seek(0)
        stream.write(header(writer.rows))


def read_bytes(path: str, start: int, size: int, files: FileSystem) -> bytes:
    """`size` bytes from the row `start` on."""
    data = files.read_range(path, HEADER_BYTES + start * ROW_BYTES, size)
    if len(data) != size:
        raise ModelError(f"{path} is damaged: it is cut short")
    return data


def read_rows(path: str, start: int, stop: int, files: FileSystem) -> Array:
    data = read_bytes(path, start, (stop - start) * ROW_BYTES, files)
    return np.frombuffer(bytearray(data), np.uint64).reshape(-1, 3)


def in_shard(run: Run, shard: int, shards: int, files: FileSystem) -> Run:
    """The part of the run that lies in one of `shards` equal ranges of keys. It may be empty."""
    start, stop = (_first_row(run, (edge << 64) // shards, files) for edge in (shard, shard + 1))
    return run._replace(start=start, stop=stop)


def cut_into_shards(run: Run, shards: int, files: FileSystem) -> Iterator[tuple[int, Run]]:
    """The part of the run in each of those ranges, where it has one."""
    for shard in range(shards):
        stop = _first_row(run, (shard + 1 << 64) // shards, files)
        if stop > run.start:
            yield shard, run._replace(stop=stop)
        run = run._replace(start=stop)


def _first_row(run: Run, key: int, files: FileSystem) -> int:
    """Where the keys from `key` up begin."""
    low, high = run.start, run.stop
    if not 0 < key < 1 << 64:
        return high if key else low
    while high - low > 4096:
        middle = (low + high) // 2
        below = int(read_rows(run.path, middle, middle + 1, files)[0, 0]) < key
        low, high = (middle + 1, high) if below else (low, middle)
    return low + int(np.searchsorted(read_rows(run.path, low, high, files)[:, 0], np.uint64(key)))


def merge_runs(runs: Sequence[Run], files: FileSystem) -> Iterator[Array]:
    """The sum of the runs, in order, in chunks that are not empty and never part the rows of one key."""
    block = max(_ROWS_IN_MEMORY // max(len(runs), 1), 256)
    unread = [run.start for run in runs]
    held = [no_rows() for _ in runs]
    while True:
        for i, run in enumerate(runs):
            # Rows that all have one key cannot be given out yet, however many they are.
            if unread[i] < run.stop and (len(held[i]) < block // 2 or held[i][0, 0] == held[i][-1, 0]):
                stop = min(unread[i] + max(block, len(held[i])), run.stop)
                rows = read_rows(run.path, unread[i], stop, files)
                if run.sign < 0:
                    rows[:, 2] = -rows[:, 2]
                held[i], unread[i] = np.concatenate([held[i], rows]) if len(held[i]) else rows, stop
        # Every row with a key below the least of these has been read.
        open_keys = [rows[-1, 0] for rows, run, at in zip(held, runs, unread, strict=True) if at < run.stop]
        limit = min(open_keys, default=None)
        cuts = [len(rows) if limit is None else np.searchsorted(rows[:, 0], limit) for rows in held]
        merged = add_tables([rows[:cut] for rows, cut in zip(held, cuts, strict=True)])
        held = [rows[cut:] for rows, cut in zip(held, cuts, strict=True)]
        if len(merged):
            yield merged
        if limit is None:
            return
