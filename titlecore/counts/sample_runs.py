"""Samples on disk: a run of rows (key, size, 1), and straight after it the records' bytes in that order."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from titlecore.counts import sample
from titlecore.counts.runs import HEADER_BYTES, ROW_BYTES, Run, RunWriter, read_rows
from titlecore.storage import FileSystem


def write_sample(writer: RunWriter, records: dict[int, bytes]) -> Run:
    keys, sizes = sample.keys_and_sizes(records)
    run = writer.write([np.stack([keys, sizes.view(np.uint64), np.ones_like(keys)], axis=1)])
    data = b"".join([*records.values(), bytes(-int(sizes.sum()) % ROW_BYTES)])
    writer.write([np.frombuffer(data, np.uint64).reshape(-1, 3)])
    return run


def merge_samples(runs: Sequence[Run], files: FileSystem) -> dict[int, bytes]:
    """The sample of the union, by ascending key. Only the start of each run's records is read."""
    cutoff = sample.Cutoff(sample.BUDGET)
    waiting = []
    for i, run in enumerate(runs, 1):
        rows = read_rows(run.path, run.start, run.stop, files)
        waiting.append(rows[rows[:, 0] <= np.uint64(cutoff.key)])
        if i == len(runs) or len(waiting) >= 256 or sum(map(len, waiting)) > 1 << 16:
            rows = np.concatenate(waiting)
            cutoff.show(rows[:, 0], rows[:, 1].astype(np.int64))
            waiting = []
    records: dict[int, bytes] = {}
    for run in runs:
        rows = read_rows(run.path, run.start, run.stop, files)
        rows = rows[rows[:, 0] <= np.uint64(cutoff.key)]
        ends = np.cumsum(rows[:, 1]).tolist()
        data = files.read_range(run.path, HEADER_BYTES + run.stop * ROW_BYTES, ends[-1]) if ends else b""
        for key, start, end in zip(rows[:, 0].tolist(), [0, *ends], ends, strict=False):
            if key not in records:
                records[key] = data[start:end]
    return dict(sorted(records.items()))
