"""Turns the packs that workers wrote into sources, and finds those that an interrupted job left."""

import contextlib
import functools
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from titlecore.corpus import outcome
from titlecore.corpus.content import Content
from titlecore.corpus.split_reader import Receipt
from titlecore.corpus.splits import Slice
from titlecore.errors import ModelError
from titlecore.model import sample_merging
from titlecore.model.changes import Addition
from titlecore.model.counting import Pass
from titlecore.model.packs import Listing, Pack
from titlecore.model.sample_merging import Merger
from titlecore.model.state import COUNTS, SAMPLES, Entry, Source, State
from titlecore.model.store import FaultFinder, Store
from titlecore.storage import join

FileKey = tuple[str, str]  # Role and path.


def leftovers(
    work: Pass, published: State, wanted: Sequence[Slice], find_faults: FaultFinder
) -> list[Listing]:
    """Finished packs of the same recipe that hold only unchanged files of `wanted`, and never overlap."""
    store = work.store
    wholes = {(each.role, each.path): each for each in wanted if each.limit is None}

    def is_wanted(part: Slice) -> bool:
        if not (whole := wholes.get((part.role, part.path))) or part.limit is not None:
            return False
        return whole.file == part.file and whole.start <= part.start and whole.before == part.before

    found = []
    for name in store.data_files() if wholes else ():
        if name.startswith(work.layer) and name.endswith(".json") and name not in published.checksums:
            with contextlib.suppress(ModelError):
                if is_wanted(_first_slice(store, name := name.removesuffix(".json"))):
                    pack = Pack.read(store.data, name, store.files)
                    if pack.recipe == work.recipe and all(is_wanted(each.slice) for each in pack.receipts):
                        found.append(listing_of(pack, store))
    faults = find_faults(store, {name: sum for each in found for name, sum in each.checksums.items()})
    return list(_apart(each for each in found if faults.keys().isdisjoint(each.checksums)))


@functools.lru_cache(1 << 16)  # Each wave of a job looks through the same packs, which never change.
def _first_slice(store: Store, pack: str) -> Slice:
    return Pack.read(store.data, pack, store.files).receipts[0].slice


def _apart(packs: Iterable[Listing]) -> Iterator[Listing]:
    taken: dict[FileKey, list[Slice]] = defaultdict(list)
    for pack in packs:
        slices = [each.slice for each in pack.receipts]
        if not any(part.overlaps(other) for part in slices for other in taken[part.role, part.path]):
            yield pack
            for part in slices:
                taken[part.role, part.path].append(part)


def listing_of(pack: Pack, store: Store) -> Listing:
    checksums = pack.checksums
    if pack.name.startswith(COUNTS):
        checksums |= samples_of(pack.name, store).checksums
    files = {name: store.files.info(join(store.data, name)) for name in checksums}
    signatures = {name: file.signature for name, file in files.items() if file}
    return Listing(pack.name, pack.receipts, checksums, signatures)


def samples_of(name: str, store: Store) -> Pack:
    return Pack.read(store.data, name.replace(COUNTS, SAMPLES), store.files)


def by_file(packs: Iterable[Listing]) -> dict[FileKey, list[tuple[Entry, Receipt]]]:
    found = defaultdict(list)
    for pack in packs:
        for position, receipt in enumerate(pack.receipts):
            found[receipt.slice.role, receipt.slice.path].append(((pack.name, position), receipt))
    return found


def new_sources(
    packs: Sequence[Listing], additions: Sequence[Addition], store: Store, merge: Merger
) -> tuple[list[Source], dict[str, str]]:
    """The sources that first-pass packs make up, and the checksums of their files.

    An addition loses its base if its file turned out to need reading whole.
    """
    checksums = {name: checksum for pack in packs for name, checksum in pack.checksums.items()}
    made, shares, gathered = list[tuple[Source, Content]](), [], by_file(packs)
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
        shares += sample_merging.shares(len(made), samples, store)
        was_cut = 0 < part.start < base.content.size and base.rejected > 0  # That line has been read again.
        source = replace(
            base,
            documents=base.documents + sum(receipt.counters["documents"] for receipt in receipts),
            characters=base.characters + sum(receipt.counters["characters"] for receipt in receipts),
            rejected=base.rejected - was_cut + sum(receipt.rejected for receipt in receipts),
            entries={**base.entries, COUNTS: [*base.entries.get(COUNTS, ()), *counts], SAMPLES: samples},
        )
        made.append((source, content))
    for number, merged in merge(store, shares):
        made[number][0].entries[SAMPLES] = [(merged.name, 0)]
        checksums |= merged.checksums
    return [
        source.held_by(file if addition.slice.limit is None else replace(file, stamp=""), content)
        for addition, (source, content) in zip(additions, made, strict=True)
        for file in addition.files
    ], checksums
