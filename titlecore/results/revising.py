"""Writes a part again from its own rows: without some of its slices, or with other duplicates dropped."""

from __future__ import annotations

import contextlib
import itertools
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import orjson

from titlecore.compiled import Array
from titlecore.corpus.split_reader import DUPLICATES, Receipt
from titlecore.records import Row
from titlecore.results import duplicates, examples
from titlecore.results.commits import commit
from titlecore.results.folder import OutputFolder
from titlecore.results.ledger import Part
from titlecore.results.parts import PartWriter, read_part, write_part
from titlecore.results.scoring import Scoring
from titlecore.storage import join

_BATCH = 1000


@dataclass
class Revision:
    """What must become of `part`. The lists and the keys of `cuts` go by the position of its receipts.

    A cut is the offset of a last line that was rejected while it was being written, and has now been read
    again. `orders` places each slice among those of all the parts. `name` is that of the new part.
    """

    part: Part
    keep: list[bool]
    cuts: dict[int, int]
    orders: list[int] = field(default_factory=list)
    name: str = ""

    @property
    def changes_slices(self) -> bool:
        return not all(self.keep) or bool(self.cuts)

    def manifest(self, folder: OutputFolder) -> str:
        """It lies in the scratch folder, since a stopped job's revisions are out of date."""
        return join(folder.scratch, f"revised-{self.name}.json")

    def placed_hashes(self, folder: OutputFolder) -> Array:
        """Of the rows that still count."""
        rows = duplicates.load_hashes(self.part, folder)
        return duplicates.placed(rows, self.orders)[np.array(self.keep)[rows[:, 2] & ~duplicates.DROPPED]]


def revise(revision: Revision, work: Scoring) -> Part:
    """Writes the new part and commits it. Doing so twice leaves the same files."""
    folder, old = work.folder, revision.part
    positions = list(itertools.compress(itertools.count(), revision.keep))
    receipts = {i: replace(old.receipts[i], counters=Counter(old.receipts[i].counters)) for i in positions}
    new = Part(
        revision.name, [], old.model_version, old.method, damage=old.damage, is_reported=old.is_reported
    )
    shown = folder.examples(old.name)
    wanted, written = {(each["slice"], each.get("id")) for each in shown}, set()
    hashes, was_dropped, is_dropped = _drops(revision, work)
    spare: Counter[int] = Counter()
    with contextlib.ExitStack() as exits:
        writers: dict[str, PartWriter] = {}
        for kind in ("rows", "duplicates") if is_dropped.any() else ("rows",):
            path = new.path(kind, folder, work.extension)
            writers[kind] = exits.enter_context(write_part(path, work.maker.columns, folder.files))
        rows = zip(_rows(old, was_dropped, work), was_dropped.tolist(), is_dropped.tolist(), strict=True)
        while batch := list(itertools.islice(rows, _BATCH)):
            by_kind: dict[str, list[Row]] = {kind: [] for kind in writers}
            for (position, row), was, now in batch:
                if position not in receipts:
                    continue
                by_kind["duplicates" if now else "rows"].append(row)
                if was != now:
                    receipts[position].counters.update({"documents": was - now, DUPLICATES: now - was})
                if now:
                    spare[position] += 1
                elif (example := (position, examples.short_id(row["id"]))) in wanted:
                    written.add(example)
            for kind, found in by_kind.items():
                writers[kind](found)
    _copy_rejects(revision, receipts, folder)
    new.receipts, new.spare = list(receipts.values()), [spare[i] for i in positions] if spare else []
    for kind, writer in writers.items():
        new.seal(kind, writer.checksum, folder, work.extension)
    if old.damage:
        del new.checksums["rows"]  # It would pass the altered rows as sound.
    renumbered = np.cumsum(revision.keep) - 1
    if work.dedup:
        held = hashes[:, 2] & ~duplicates.DROPPED
        hashes[:, 2] = renumbered[held].astype(np.uint64) | is_dropped * duplicates.DROPPED
        duplicates.save_hashes(new, [hashes[np.array(revision.keep)[held]]], folder)
    shown = [each for each in shown if (each["slice"], each.get("id")) in written]
    folder.write_examples(new.name, [{**each, "slice": int(renumbered[each["slice"]])} for each in shown])
    for receipt in new.receipts:
        receipt.counters = Counter({name: n for name, n in receipt.counters.items() if n or ": " not in name})
    commit(new, revision.manifest(folder), folder)
    return new


def _drops(revision: Revision, work: Scoring) -> tuple[Array, Array, Array]:
    """The part's hashes, and for each of its documents whether it was dropped and whether it is to be."""
    folder, part = work.folder, revision.part
    if not work.dedup:
        return np.zeros((0, 3), np.uint64), *[np.zeros(part.documents, bool)] * 2  # type: ignore[return-value]
    hashes = duplicates.load_hashes(part, folder)
    was = hashes[:, 2] >= duplicates.DROPPED
    if not (file := folder.files.info(duplicates.misplaced_path(folder, part.name))):
        return hashes, was, was
    places = np.frombuffer(folder.files.read_range(file.path, 0, file.size), np.uint64)
    return hashes, was, was != np.isin(duplicates.placed(hashes, revision.orders)[:, 2], places)


def _rows(part: Part, was_dropped: Array, work: Scoring) -> Iterator[tuple[int, Row]]:
    """Every document's row in the order of reading, after the position of its receipt."""
    paths = [part.path(kind, work.folder, work.extension) for kind in ("rows", "duplicates")]
    streams, flags = [read_part(path, work.folder.files) for path in paths], iter(was_dropped.tolist())
    for position, receipt in enumerate(part.receipts):
        for dropped in itertools.islice(flags, receipt.counters["documents"] + part.spare_rows(position)):
            yield position, next(streams[dropped])


def _copy_rejects(revision: Revision, receipts: dict[int, Receipt], folder: OutputFolder) -> None:
    """Takes the reject of each cut line out of the file and out of its receipt."""
    with contextlib.ExitStack() as exits:
        old = folder.files.info(folder.rejects(revision.part.name))  # The user may have cleared it away.
        lines, new = exits.enter_context(folder.files.open(old.path)) if old else iter(()), None
        for position, was in enumerate(revision.part.receipts):
            cut = revision.cuts.get(position)
            if cut is not None and was.is_a_range:
                receipts[position].slice = replace(was.slice, end=cut)
            for line in itertools.islice(lines, was.rejected):
                if cut is not None and b'"position":"%d"' % cut in line:
                    receipts[position].counters[f"rejected: {orjson.loads(line)['reason']}"] -= 1
                elif position in receipts:
                    new = new or exits.enter_context(folder.files.create(folder.rejects(revision.name)))
                    new.write(line)
