"""Samples on disk: a run of rows (key, size, 1), and straight after it the records' bytes in that order."""

import itertools
from collections.abc import Sequence

import numpy as np

from titlecore.counts import sample
from titlecore.counts.runs import ROW_BYTES, Run, RunWriter, read_bytes, read_rows
from titlecore.kernels.jit import Array
from titlecore.storage import FileSystem


def write_sample(writer: RunWriter, records: dict[int, bytes]) -> Run:
    keys, sizes = sample.keys_and_sizes(records)
    return _write(writer, keys, sizes, b"".join([*records.values(), bytes(-int(sizes.sum()) % ROW_BYTES)]))


def write_merged(writer: RunWriter, runs: Sequence[Run], files: FileSystem) -> Run:
    """Writes the sample of the union."""
    return _write(writer, *_merged(runs, files))


def merge_samples(runs: Sequence[Run], files: FileSystem) -> dict[int, bytes]:
    """The sample of the union, by ascending key."""
    keys, sizes, data = _merged(runs, files)
    ends = np.cumsum(sizes).tolist()
    records = (bytes(data[start:end]) for start, end in itertools.pairwise([0, *ends]))
    return dict(zip(keys.tolist(), records, strict=True))


def _write(writer: RunWriter, keys: Array, sizes: Array, data: bytes | memoryview) -> Run:
    run = writer.write([np.stack([keys, sizes.view(np.uint64), np.ones_like(keys)], axis=1)])
    writer.write([np.frombuffer(data, np.uint64).reshape(-1, 3)])
    return run


def _merged(runs: Sequence[Run], files: FileSystem) -> tuple[Array, Array, memoryview]:
    """Keys, sizes, and the records end to end in whole rows. Only the start of each run's records is read."""
    cutoff = _cutoff(runs, files)
    keys, sizes = cutoff.keys, cutoff.sizes
    places, total = np.cumsum(sizes) - sizes, int(sizes.sum())
    merged = np.zeros(total + -total % ROW_BYTES, np.uint8).data
    missing = np.ones(len(keys), bool)
    for run in runs:
        rows = _rows_up_to(cutoff.key, run, files)
        ends = np.cumsum(rows[:, 1]).astype(np.int64)
        found = np.searchsorted(keys, rows[:, 0])
        new = missing[found]
        if new.any():
            found, ends = found[new], ends[new]
            missing[found] = False
            data = memoryview(read_bytes(run.path, run.stop, int(ends[-1]), files))
            for place, size, end in zip(
                places[found].tolist(), sizes[found].tolist(), ends.tolist(), strict=True
            ):
                merged[place : place + size] = data[end - size : end]
    return keys, sizes, merged


def _cutoff(runs: Sequence[Run], files: FileSystem) -> sample.Cutoff:
    cutoff = sample.Cutoff(sample.BUDGET)
    waiting = []
    for i, run in enumerate(runs, 1):
        waiting.append(_rows_up_to(cutoff.key, run, files))
        if i == len(runs) or len(waiting) >= 256 or sum(map(len, waiting)) > 1 << 16:
            rows = np.concatenate(waiting)
            cutoff.show(rows[:, 0], rows[:, 1].astype(np.int64))
            waiting = []
    return cutoff


def _rows_up_to(key: int, run: Run, files: FileSystem) -> Array:
    rows = read_rows(run.path, run.start, run.stop, files)
    return rows[rows[:, 0] <= np.uint64(key)]
