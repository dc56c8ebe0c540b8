"""Writes a part again from its own rows: without some of its slices, or with other duplicates dropped."""

import contextlib
import itertools
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import orjson

from titlecore.corpus.split_reader import DUPLICATES, Receipt
from titlecore.kernels.jit import Array
from titlecore.records import Row
from titlecore.results import duplicates, examples
from titlecore.results.folder import OutputFolder
from titlecore.results.ledger import MODEL, Part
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


def revise(revision: Revision, work: Scoring) -> str:
    """Writes the new part, commits it and returns its name. Doing so twice leaves the same files."""
    folder, old = work.folder, revision.part
    assert not old.group, "its rows would be lost"
    # The receipts that stay, by their position in the old part.
    receipts = {
        position: replace(receipt, counters=Counter(receipt.counters))
        for position, receipt in itertools.compress(enumerate(old.receipts), revision.keep)
    }
    new = replace(old, name=revision.name, receipts=list(receipts.values()), signatures={})
    new.checksums = {kind: checksum for kind, checksum in old.checksums.items() if kind == MODEL}
    was_dropped = is_dropped = np.zeros(old.documents, bool)
    if work.dedup:
        was_dropped, is_dropped = _revise_hashes(revision, new, folder)
    _copy_rows(revision, new, receipts, (was_dropped, is_dropped), work)
    copy_rejects(revision, receipts, folder)
    if old.damage:
        del new.checksums["rows"]  # It would pass the altered rows as sound.
    for receipt in new.receipts:
        receipt.counters = Counter({name: n for name, n in receipt.counters.items() if n or ": " not in name})
    new.commit(revision.manifest(folder), folder)
    return new.name


def _revise_hashes(revision: Revision, new: Part, folder: OutputFolder) -> tuple[Array, Array]:
    """Returns for each document of the old part whether it was dropped, and whether it is now."""
    hashes = duplicates.load_hashes(revision.part, folder)
    was_dropped = is_dropped = hashes[:, 2] >= duplicates.DROPPED
    if file := folder.files.info(duplicates.misplaced_path(folder, revision.part.name)):
        places = np.frombuffer(folder.files.read_range(file.path, 0, file.size), np.uint64)
        is_dropped = was_dropped != np.isin(duplicates.placed(hashes, revision.orders)[:, 2], places)
    positions, keep = hashes[:, 2] & ~duplicates.DROPPED, np.array(revision.keep)
    hashes[:, 2] = (np.cumsum(keep) - 1).astype(np.uint64)[positions] | is_dropped * duplicates.DROPPED
    duplicates.save_hashes(new, [hashes[keep[positions]]], folder)
    return was_dropped, is_dropped


def _copy_rows(
    revision: Revision, new: Part, receipts: dict[int, Receipt], drops: tuple[Array, Array], work: Scoring
) -> None:
    """Writes the rows that stay, the dropped ones, and the examples that are still among the rows."""
    folder, (was_dropped, is_dropped) = work.folder, drops
    shown = {(each["slice"], each.get("id")): each for each in folder.examples(revision.part.name)}
    renumbered = {position: number for number, position in enumerate(receipts)}
    spare, still_shown = dict.fromkeys(receipts, 0), []
    with contextlib.ExitStack() as exits:
        writers: dict[str, PartWriter] = {}
        for kind in ("rows", "duplicates") if is_dropped.any() else ("rows",):
            path = folder.part(new.name, kind)
            writers[kind] = exits.enter_context(write_part(path, work.maker.columns, folder.files))
        rows = zip(
            _rows(revision.part, was_dropped, folder), was_dropped.tolist(), is_dropped.tolist(), strict=True
        )
        staying = (each for each in rows if each[0][0] in receipts)
        while batch := list(itertools.islice(staying, _BATCH)):
            by_kind: dict[str, list[Row]] = {kind: [] for kind in writers}
            for (position, row), was, now in batch:
                by_kind["duplicates" if now else "rows"].append(row)
                spare[position] += now
                if was != now:
                    receipts[position].counters.update({"documents": was - now, DUPLICATES: now - was})
                if not now and (example := shown.pop((position, examples.short_id(row["id"])), None)):
                    still_shown.append({**example, "slice": renumbered[position]})
            for kind, found in by_kind.items():
                writers[kind].write(found)
    for kind, writer in writers.items():
        new.seal(kind, writer.checksum, folder)
    new.spare = list(spare.values()) if any(spare.values()) else []
    folder.write_examples(new.name, still_shown)


def _rows(part: Part, was_dropped: Array, folder: OutputFolder) -> Iterator[tuple[int, Row]]:
    """Every document's row in the order of reading, after the position of its receipt."""
    streams = [read_part(folder.part(part.name, kind), folder.files) for kind in ("rows", "duplicates")]
    flags = iter(was_dropped.tolist())
    for position, receipt in enumerate(part.receipts):
        for dropped in itertools.islice(flags, receipt.counters["documents"] + part.spare_rows(position)):
            yield position, next(streams[dropped])


def copy_rejects(revision: Revision, receipts: dict[int, Receipt], folder: OutputFolder) -> None:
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
