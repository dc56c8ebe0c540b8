"""Turns the packs that workers wrote into sources, and finds those that an interrupted job left."""

import contextlib
import sys
import uuid
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from titlecore.corpus import outcome
from titlecore.corpus.split_reader import Receipt
from titlecore.corpus.splits import Slice
from titlecore.counts import sample
from titlecore.counts.runs import Run, create_runs
from titlecore.counts.sample_runs import write_merged
from titlecore.errors import ModelError
from titlecore.model.changes import Addition
from titlecore.model.counting import Pass
from titlecore.model.packs import Listing, Pack, runs_of
from titlecore.model.state import COUNTS, SAMPLES, Entry, Source, State
from titlecore.model.store import Store
from titlecore.storage import join

FileKey = tuple[str, str]  # Role and path.


def leftovers(work: Pass, published: State, wanted: Sequence[Slice]) -> list[Pack]:
    """Finished packs of the same recipe that hold only unchanged files of `wanted`, and never overlap."""
    store = work.store
    wholes = {(each.role, each.path): each for each in wanted if each.limit is None}
    taken: dict[FileKey, list[Slice]] = defaultdict(list)

    def fits(part: Slice) -> bool:
        key = (part.role, part.path)
        apart = not any(map(part.overlaps, taken[key]))
        whole = wholes.get(key)
        within = (
            whole and whole.file == part.file and whole.start <= part.start and whole.before == part.before
        )
        return bool(within) and part.limit is None and apart

    packs = []
    for name in store.data_files():
        if name.startswith(work.layer) and name.endswith(".json") and name not in published.checksums:
            with contextlib.suppress(ModelError):
                pack = Pack.read(store.data, name.removesuffix(".json"), store.files)
                if pack.recipe == work.recipe and all(fits(each.slice) for each in pack.receipts):
                    for each in [pack, samples_of(pack.name, store)] if work.layer == COUNTS else [pack]:
                        store.verify(each.checksums)
                    packs.append(pack)
                    for receipt in pack.receipts:
                        taken[receipt.slice.role, receipt.slice.path].append(receipt.slice)
    return packs


def samples_of(name: str, store: Store) -> Pack:
    return Pack.read(store.data, name.replace(COUNTS, SAMPLES), store.files)


def by_file(packs: Iterable[Listing]) -> dict[FileKey, list[tuple[Entry, Receipt]]]:
    found = defaultdict(list)
    for pack in packs:
        for position, receipt in enumerate(pack.receipts):
            found[receipt.slice.role, receipt.slice.path].append(((pack.name, position), receipt))
    return found


def new_sources(
    packs: Sequence[Listing], additions: Sequence[Addition], store: Store
) -> tuple[list[Source], dict[str, str]]:
    """The sources that first-pass packs make up, and the checksums of their files.

    An addition loses its base if its file turned out to need reading whole.
    """
    checksums: dict[str, str] = {}
    for pack in packs:
        checksums |= pack.checksums | samples_of(pack.name, store).checksums
    sources, gathered = [], by_file(packs)
    for addition in additions:
        part = addition.slice
        found = [each for read in addition.slices for each in gathered[read.role, read.path]]
        counts, receipts = [entry for entry, _ in found], [receipt for _, receipt in found]
        content = addition.content
        if addition.spooled is None:
            content = outcome.content_read(content, receipts)
        outcome.check_only_grown(content, receipts, store.files)
        if addition.base and outcome.is_from_the_start(receipts):
            addition.read_whole()
        base = addition.base or Source(part.role, "", 0, "", "", addition.reading, 0, 0, 0, {})
        samples = [(sys.intern(name.replace(COUNTS, SAMPLES)), position) for name, position in counts]
        samples = [*base.entries.get(SAMPLES, ()), *samples]
        if len(samples) > 1 and (merged := _merged_samples(samples, store)):
            samples = [(merged.name, 0)]
            checksums |= merged.checksums
        was_cut = 0 < part.start < base.content.size and base.rejected > 0  # That line has been read again.
        source = replace(
            base,
            documents=base.documents + sum(receipt.counters["documents"] for receipt in receipts),
            characters=base.characters + sum(receipt.counters["characters"] for receipt in receipts),
            rejected=base.rejected - was_cut + sum(receipt.rejected for receipt in receipts),
            entries={**base.entries, COUNTS: [*base.entries.get(COUNTS, ()), *counts], SAMPLES: samples},
        )
        for file in addition.files:
            sources.append(source.held_by(file if part.limit is None else replace(file, stamp=""), content))
    return sources, checksums


def _merged_samples(entries: list[Entry], store: Store) -> Pack | None:
    """One pack for a large file's samples, which otherwise could be a copy of the whole file."""
    paths = {join(store.data, f"{name}.npy") for name, _ in entries}
    if sum(found.size for found in map(store.files.info, paths) if found) < sample.BUDGET:
        return None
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
