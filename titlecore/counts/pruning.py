"""From any number of counts to a scoring table of a stated size, in bounded memory."""

import itertools
import tempfile
from collections.abc import Iterable, Iterator

import numpy as np

from titlecore.counts.runs import create_runs, merge_runs
from titlecore.counts.table import Accumulator, Table
from titlecore.kernels.jit import Array
from titlecore.storage import LOCAL, join

_ROWS_IN_MEMORY = 300_000


def summed(parts: Iterable[tuple[Array, int, Array]]) -> Iterator[Table]:
    """Adds up (keys, sub, counts) that come in any order, and gives the sum as `Totals.scan` would.

    All of `parts` is read before the first chunk is given. Only a large sum uses the temporary folder.
    """
    tables = _partial_sums(parts)
    first = next(tables)
    if len(first) <= _ROWS_IN_MEMORY:
        yield from [Table(first)] if len(first) else []
        return
    with tempfile.TemporaryDirectory(prefix="titlecore-") as folder:
        with create_runs(join(folder, "runs.npy"), LOCAL) as writer:
            runs = [writer.write([rows]) for rows in itertools.chain([first], tables)]
        yield from map(Table, merge_runs(runs, LOCAL))


def _partial_sums(parts: Iterable[tuple[Array, int, Array]]) -> Iterator[Array]:
    """Sorted rows. All but the last have more than `_ROWS_IN_MEMORY`."""
    held = Accumulator()
    for keys, sub, counts in parts:
        held.add(keys, np.array([sub], np.uint64), counts.view(np.uint64))
        if held.size > _ROWS_IN_MEMORY:
            rows, held = held.rows(), Accumulator()
            yield rows
    yield held.rows()


def by_sub(chunk: Table, width: int) -> tuple[Array, Array]:
    """The chunk's distinct keys, and their counts with a column for each sub."""
    keys = chunk.keys
    new = np.append(True, keys[1:] != keys[:-1])
    counts = np.zeros((int(new.sum()), width), np.int64)
    counts[np.cumsum(new) - 1, chunk.subs] = chunk.counts
    return keys[new], counts


def commonest(chunks: Iterable[tuple[Array, Array]], width: int, most: int) -> tuple[Array, Array]:
    """Of ascending keys with rows of counts, the `most` with the largest sums. Ties go to the lower key."""
    keys, counts = [np.zeros(0, np.uint64)], [np.zeros((0, width), np.int64)]
    floor = 0

    def prune() -> None:
        nonlocal floor
        keys[:], counts[:] = [np.concatenate(keys)], [np.concatenate(counts)]
        if len(keys[0]) > most:
            sums = counts[0].sum(axis=1)
            floor = np.partition(sums, -most)[-most]
            kept = sums > floor
            kept[np.flatnonzero(sums == floor)[: most - kept.sum()]] = True
            keys[:], counts[:] = [keys[0][kept]], [counts[0][kept]]

    for chunk_keys, chunk_counts in chunks:
        wanted = chunk_counts.sum(axis=1) > floor
        keys.append(chunk_keys[wanted])
        counts.append(chunk_counts[wanted])
        if sum(map(len, keys)) > 1.5 * most:
            prune()
    prune()
    return keys[0], counts[0]
