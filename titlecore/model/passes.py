"""One pass of counting: new splits are counted, and added to what stays of the old totals."""

import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from titlecore.corpus import splits
from titlecore.corpus.splits import Slice, Split
from titlecore.counts.runs import ROW_BYTES, Run, cut_into_shards
from titlecore.counts.summing import RunSum, Shard
from titlecore.formats.options import ReadOptions
from titlecore.model import building, gathering
from titlecore.model.counting import Pass, SplitCounter
from titlecore.model.packs import Listing, Pack
from titlecore.model.settings import Settings
from titlecore.model.state import State

_INPUT_BYTES_A_SHARD = 8 << 30
_RUNS_A_TASK = 2000

Key = tuple[str, int]  # A statistic, and the number of one of its shards.
Output = Listing | tuple[Key, Shard]


@dataclass(frozen=True)
class Task:
    """One of three things: a `split` to count, a `pack` that an interrupted job left, or `runs` to add."""

    work: Pass
    shards: int
    split: tuple[Split, ReadOptions] | None = None
    pack: str | None = None
    runs: Sequence[tuple[str, Run]] = ()

    @property
    def weight(self) -> int:
        return self.split[0].weight if self.split else 1


class Plan(NamedTuple):
    """`uncut` has the large files that one worker must read alone."""

    tasks: list[Task]
    uncut: list[str]


def plan(
    work: Pass,
    state: State,
    wanted: Sequence[tuple[Slice, ReadOptions]],
    carried: Iterable[tuple[str, Run]],
    settings: Settings,
) -> Plan:
    """The tasks whose sum is `carried` plus the counts of `wanted`."""
    packs = gathering.leftovers(work, state, [each for each, _ in wanted], settings.find_faults)
    done = [receipt.slice for pack in packs for receipt in pack.receipts]
    todo, uncut, slots = [], [], settings.slots
    for reading, role in dict.fromkeys((reading, each.role) for each, reading in wanted):
        left = splits.uncovered((each for each, own in wanted if (own, each.role) == (reading, role)), done)
        groups, large = splits.plan(
            left, reading, work.store.files, slots, settings.split_bytes, is_crowded=settings.is_crowded
        )
        todo += [(Split(uuid.uuid4().hex, group), reading) for group in groups]
        uncut += large
    runs = list(carried)
    size = sum(each.weight for each, _ in wanted) + sum(run.stop - run.start for _, run in runs) * ROW_BYTES
    shards = max(slots if size > 16 << 20 else 1, size // _INPUT_BYTES_A_SHARD)
    tasks = [Task(work, shards, split=each) for each in todo]
    tasks += [Task(work, shards, pack=each.name) for each in packs]
    tasks += [Task(work, shards, runs=runs[i : i + _RUNS_A_TASK]) for i in range(0, len(runs), _RUNS_A_TASK)]
    return Plan(tasks, uncut)


class Worker:
    """Does the tasks of one pass, one after another. It maps the pass's tables only once."""

    _counter: SplitCounter | None = None

    def run(self, task: Task) -> tuple[Listing | None, Iterator[tuple[Key, Run]]]:
        """The listing of the task's pack, if it has one, and its runs by shard."""
        store, pack = task.work.store, None
        if task.split:
            self._counter = self._counter or SplitCounter(task.work)
            pack = self._counter.count(*task.split)
        elif task.pack:
            pack = Pack.read(store.data, task.pack, store.files)
        runs = pack.runs(store.data, range(len(pack.spans))) if pack else task.runs
        return gathering.listing_of(pack, store) if pack else None, (
            ((statistic, shard), part)
            for statistic, run in runs
            for shard, part in cut_into_shards(run, task.shards, store.files)
        )


def run_here(tasks: Sequence[Task]) -> list[Output]:
    """What the stage `CountSplits` gives, made in this process."""
    if not tasks:
        return []
    store, outputs = tasks[0].work.store, list[Output]()
    summer, sums = RunSum(store.data, store.scratch, store.files), defaultdict[Key, list[Run]](list)
    for listing, runs in map(Worker().run, tasks):
        outputs += [listing] if listing else []
        for key, run in runs:
            summer.add_input(sums[key], run)
    return [*outputs, *((key, summer.extract_output(runs)) for key, runs in sums.items())]


def gather(
    outputs: Iterable[Output], state: State, layer: str
) -> tuple[list[Listing], dict[str, list[Shard]]]:
    """A pass's packs, and the totals of `state` with the layer's replaced by the new sums."""
    listings, sums = [], []
    for output in outputs:
        if isinstance(output, Listing):
            listings.append(output)
        elif output[1].rows:
            sums.append(output)
    totals = {name: kept for name, kept in state.totals.items() if not building.in_layer(name, layer)}
    for (name, _), shard in sorted(sums, key=lambda each: each[0]):
        totals.setdefault(name, []).append(shard)
    return sorted(listings, key=_place), totals


def _place(listing: Listing) -> tuple[str, int]:
    return listing.receipts[0].slice.path, listing.receipts[0].slice.start
