"""Gives a large file one pack of samples. Those of its splits could add up to a copy of the whole file."""

import math
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from titlecore.counts import sample
from titlecore.counts.runs import Run, create_runs
from titlecore.counts.sample_runs import write_merged
from titlecore.model.packs import Pack, runs_of
from titlecore.model.state import SAMPLES, Entry
from titlecore.model.store import Store
from titlecore.storage import join

FEWEST_IN_A_SHARE = 16


class Share(NamedTuple):
    """Some of the samples of one file, which one worker merges. `number` stands for the file."""

    number: int
    entries: list[Entry]


# From the shares of some files to each file's number and pack.
Merger = Callable[[Store, Sequence[Share]], Iterable[tuple[int, Pack]]]


def shares(number: int, entries: list[Entry], store: Store) -> list[Share]:
    """None if the samples are small. Merging the shares' packs is as much work as merging one share."""
    paths = {join(store.data, f"{name}.npy") for name, _ in entries} if len(entries) > 1 else ()
    if sum(found.size for found in map(store.files.info, paths) if found) < sample.BUDGET:
        return []
    size = max(math.isqrt(len(entries)), FEWEST_IN_A_SHARE)
    return [Share(number, entries[i : i + size]) for i in range(0, len(entries), size)]


def merge(entries: Iterable[Entry], store: Store) -> Pack:
    groups: dict[str, list[Run]] = defaultdict(list)
    for group, run in runs_of(entries, store.data, store.files):
        groups[group].append(run)
    name = f"{SAMPLES}-{uuid.uuid4().hex}"
    spans = []
    with create_runs(join(store.data, f"{name}.npy"), store.files) as writer:
        for group, runs in sorted(groups.items()):
            run = write_merged(writer, runs, store.files)
            spans.append((group, run.start, run.stop))
    pack = Pack(name, "", [], [spans], None, writer.checksum)
    pack.write(store.data, store.files)
    return pack


def unite(packs: Iterable[Pack], store: Store) -> Pack:
    """A file's pack, from those of its shares."""
    first, *others = packs
    return merge([(each.name, 0) for each in (first, *others)], store) if others else first


def merge_here(store: Store, todo: Sequence[Share]) -> Iterable[tuple[int, Pack]]:
    """What the stage `MergeSamples` gives, made in this process."""
    whole = defaultdict[int, list[Entry]](list)
    for share in todo:
        whole[share.number] += share.entries
    return [(number, merge(entries, store)) for number, entries in whole.items()]
