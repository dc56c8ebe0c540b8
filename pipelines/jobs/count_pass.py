"""One pass of counting as a pipeline: new splits are counted, and added to what stays of the old totals."""

from __future__ import annotations

import uuid
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from pipelines.console import Console, plural
from pipelines.options import JobOptions
from pipelines.runners.session import Session
from pipelines.runners.startup import import_beam
from titlecore.corpus import splits
from titlecore.corpus.splits import Slice, Split
from titlecore.counts.runs import ROW_BYTES, Run
from titlecore.counts.summing import Shard
from titlecore.formats.options import ReadOptions
from titlecore.model import building, gathering
from titlecore.model.counting import Pass
from titlecore.model.packs import Listing, Pack
from titlecore.model.state import COUNTS, State

_INPUT_BYTES_A_SHARD = 8 << 30
_RUNS_AN_ITEM = 2000


def run_pass(
    work: Pass,
    state: State,
    wanted: Sequence[tuple[Slice, ReadOptions]],
    carried: Iterable[tuple[str, Run]],
    options: JobOptions,
    session: Session,
) -> tuple[list[Listing], dict[str, list[Shard]]]:
    """Returns the packs of `wanted`, and the totals of `state` with the layer's now theirs plus `carried`."""
    store, files, slots, console = work.store, work.store.files, session.options.slots, Console(options.quiet)
    packs = gathering.leftovers(work, state, [each for each, _ in wanted])
    done = [receipt.slice for pack in packs for receipt in pack.receipts]
    todo: list[tuple[Split, ReadOptions]] = []
    for reading, role in dict.fromkeys((reading, each.role) for each, reading in wanted):
        left = splits.uncovered((each for each, own in wanted if (own, each.role) == (reading, role)), done)
        groups, uncut = splits.plan(left, reading, files, slots, options.split_bytes)
        todo += [(Split(uuid.uuid4().hex, group), reading) for group in groups]
        console.uncut(uncut if work.layer == COUNTS else [])
    if packs:
        console.say(f"Carrying on from {plural(len(packs), 'finished split')}.")

    runs = list(carried)
    runs += [run for pack in packs for run in pack.runs(store.data, range(len(pack.spans)))]
    old = [runs[i : i + _RUNS_AN_ITEM] for i in range(0, len(runs), _RUNS_AN_ITEM)]
    weight = sum(split.weight for split, _ in todo)
    size = weight + sum(run.stop - run.start for _, run in runs) * ROW_BYTES
    shards = max(slots if size > 16 << 20 else 1, size // _INPUT_BYTES_A_SHARD)
    files.delete_folder(work.sums)
    if items := [*todo, *old]:
        import_beam()
        from transforms.counting import CountSplits

        weights = [split.weight for split, _ in todo] + [1] * len(old)
        session.start(len(items))
        with console.progress(
            "count" if work.layer == COUNTS else "second pass", weight, work.progress, files
        ):
            session.run(items, lambda each: each | CountSplits(work, shards), weights=weights)

    listings = [pack.listing for pack in packs]
    listings += [
        Pack.read(store.data, files.read_json(work.pointer(split)), files).listing for split, _ in todo
    ]
    totals = defaultdict(
        list, {name: kept for name, kept in state.totals.items() if not building.in_layer(name, work.layer)}
    )
    for file in files.walk(work.sums):
        if file.path.endswith(".json"):
            described: dict[str, Any] = files.read_json(file.path)
            if described["rows"]:
                totals[described.pop("statistic")].append(Shard(**described))
    return listings, dict(totals)
