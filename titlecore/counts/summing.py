"""The combiner of counts, written without Beam. It passes references to runs, never the rows."""

import uuid
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from titlecore.counts.runs import Run, create_runs, merge_runs
from titlecore.counts.table import fingerprint
from titlecore.kernels.jit import Array
from titlecore.storage import FileSystem, join

FAN_IN = 128


@dataclass(frozen=True)
class Shard:
    """A file that holds the sum of one range of one statistic's keys."""

    file: str
    rows: int
    checksum: str
    fingerprint: int


@dataclass(frozen=True)
class RunSum:
    """An accumulator is a list of runs, and the first one passed may be changed.

    A long list is merged into a file in `scratch`; the sum goes to `folder`. Every file gets a new name and
    none is deleted here, so a retried bundle does no harm.
    """

    folder: str
    scratch: str
    files: FileSystem

    def create_accumulator(self) -> list[Run]:
        return []

    def add_input(self, runs: list[Run], run: Run) -> list[Run]:
        runs.append(run)
        if len(runs) >= 2 * FAN_IN:
            # The shortest, so that no row is rewritten more than a few times.
            runs.sort(key=lambda each: each.start - each.stop)
            with create_runs(join(self.scratch, f"{uuid.uuid4().hex}.npy"), self.files) as writer:
                runs[FAN_IN:] = [writer.write(merge_runs(runs[FAN_IN:], self.files))]
        return runs

    def merge_accumulators(self, accumulators: Iterable[list[Run]]) -> list[Run]:
        merged: list[Run] = []
        for runs in accumulators:
            for run in runs:
                self.add_input(merged, run)
        return merged

    def extract_output(self, runs: list[Run]) -> Shard:
        name = f"total-{uuid.uuid4().hex}.npy"
        prints = []

        def chunks() -> Iterator[Array]:
            for rows in merge_runs(runs, self.files):
                prints.append(int(fingerprint(rows)))
                yield rows

        with create_runs(join(self.folder, name), self.files) as writer:
            writer.write(chunks())
        return Shard(name, writer.rows, writer.checksum, sum(prints) % 2**64)
