"""Decides what a job has to read, given what its ledger knows, and enters what has been read."""

import hashlib
import itertools
from collections import Counter
from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import cast

from titlecore.corpus import growth, outcome
from titlecore.corpus.content import holds
from titlecore.corpus.identity import Found, recognise, relocated
from titlecore.corpus.split_reader import DUPLICATES, Receipt
from titlecore.corpus.splits import Slice, uncovered
from titlecore.corpus.waves import Wave
from titlecore.formats import reading
from titlecore.formats.input_file import printable
from titlecore.formats.options import ReadOptions
from titlecore.results import renaming
from titlecore.results.folder import OutputFolder
from titlecore.results.ledger import Entry, Ledger, Reading, Update
from titlecore.storage import FileInfo, to_json


def reading_key(part: Slice, replaces: list[str]) -> str:
    """The same for the same work, so that a job finds the splits which a stopped one committed."""
    facts = [part.path, part.file.signature, part.start, part.limit, bool(part.before), replaces]
    return hashlib.sha256(to_json(facts)).hexdigest()[:24]


def apply_updates(book: Ledger) -> None:
    """Enters each update whose slice has been read to its end. The others stay."""
    receipts, waiting, replaced = book.receipts(sound=True), [], set()
    for update in book.updates:
        entry, read = update.entry, receipts[update.slice.reading]
        if uncovered([update.slice], [each.slice for each in read]):
            waiting.append(update)
            continue
        entry.content = outcome.content_read(entry.content, read)
        if outcome.is_from_the_start(read):
            entry.readings = entry.readings[-1:]
        if update.slice.limit is not None:
            entry.names = dict.fromkeys(entry.names, "")  # The next job reads it again.
        replaced.update(update.replaces)
        book.unjudged += [] if update.is_repair else [update.slice.reading]
    kept = [entry for entry in book.entries if entry.id not in replaced]
    still_waiting = set(map(id, waiting))
    book.entries = kept + [update.entry for update in book.updates if id(update) not in still_waiting]
    book.updates = waiting


def relocate(
    entries: Sequence[Entry],
    known: Iterable[Entry],
    listed: Collection[str],
    named: Sequence[str],
    home: str | None,
    folder: OutputFolder,
) -> None:
    """Gives `entries`, which are among the `known`, their paths of today. They were listed at `home`."""
    paths = (path for entry in known for path in entry.names)
    if new := relocated(paths, listed, named, (home, folder.path), folder.files):
        for entry in entries:
            entry.names = {new.get(path, path): signature for path, signature in entry.names.items()}


class Planner:
    """Brings the ledger's names up to date with the listed files, and gives it an update for each reading."""

    def __init__(self, book: Ledger, folder: OutputFolder, options: ReadOptions) -> None:
        self._book, self._folder, self._files, self._options = book, folder, folder.files, options
        apply_updates(book)
        self._sound, self._lost = book.receipts(sound=True), book.receipts(sound=False)
        # What a stopped job began keeps its place in the order of the documents.
        self._ranks = {each.slice.reading: each.entry.readings[-1].rank for each in book.updates}
        taken = [*self._ranks.values(), *(each.rank for each in book.readings.values())]
        self._new_ranks = itertools.count(max(taken, default=-1) + 1)
        self._keys = set(book.readings)
        self._repairs: dict[tuple[str, int], Slice] = {}

    def plan(
        self, wholes: Sequence[Slice], named: Sequence[str], wave: Wave | None = None
    ) -> tuple[list[Slice], list[Slice]]:
        """`wholes` has a slice for each listed file, and `named` what the user called them.

        Returns the new slices, and those that make damaged parts again, which must not be cut.
        """
        book, limits = self._book, {each.path: each.limit for each in wholes}
        relocate(book.entries, book.entries, limits, named, book.home, self._folder)
        book.home = self._folder.path
        listed = [*(each.file for each in wholes), *self._unnamed_but_needed(limits)]
        found = recognise(book.entries, listed, self._files, self._has_ids, wave.heads if wave else None)
        replaced = renaming.enter_names(
            book, found, self._folder, self._first_ids, wave.witnesses if wave else ()
        )
        book.updates = []
        for each in (each for each in found if each.known and not each.grown):
            self._repair_in_one(cast(Entry, each.known), Slice.whole(each.files[0]))
        for each in found:
            whole = Slice.whole(each.files[0])
            if not each.known or each.known.content.is_partial:  # A file that was read whole is not cut back.
                whole = replace(whole, limit=limits.get(whole.path))
            if each.known:
                self._plan_known(each, cast(Entry, each.known), whole)
            else:
                self._add_update(whole, Entry(each.content, each.names, []), replaced.get(each, []))
        done = (each.slice for update in book.updates for each in self._sound[update.slice.reading])
        return uncovered([update.slice for update in book.updates], done), list(self._repairs.values())

    def _unnamed_but_needed(self, listed: Container[str]) -> Iterator[FileInfo]:
        """The unchanged inputs of damaged parts, where this run does not name them."""
        for entry in self._book.entries:
            if any(self._lost.get(each.key) for each in entry.readings):
                others = (self._files.info(path) for path in entry.names if path not in listed)
                for file in filter(None, others):
                    is_untouched = file.signature == entry.names[file.path]
                    if is_untouched or holds(file, entry.content, self._files):
                        yield file

    def _repair_in_one(self, entry: Entry, whole: Slice) -> None:
        """Content that was read in one slice is read again under the same key, which branches may share."""
        lost = self._lost[entry.id]
        if len(entry.readings) == len(lost) == 1 and not self._sound[entry.id]:
            self._repairs[entry.id, 0] = replace(whole, reading=entry.id)
            self._sound[entry.id], self._lost[entry.id] = lost, []

    def _plan_known(self, found: Found, entry: Entry, whole: Slice) -> None:
        lost = [receipt for each in entry.readings for receipt in self._lost[each.key]]
        receipts = [*(receipt for each in entry.readings for receipt in self._sound[each.key]), *lost]
        part = None
        if found.grown:
            part = growth.tail(whole, entry.content, _counters(receipts), self._options, self._files)
        else:
            for receipt in receipts if found.content.size != entry.content.size else ():
                receipt.unpacked = found.content.size  # Format 1 did not say which files were compressed.
            entry.content = found.content
        if lost and ((part and not part.start) or not self._is_read_by_ranges(whole, receipts)):
            part, lost = whole, []
        cut = part.start if part and 0 < part.start < entry.content.size else None
        readings = [replace(each, cut=_least(each.cut, cut)) for each in entry.readings]
        self._repair(lost, whole, {each.key: each.cut for each in readings})
        if part:
            updated = Entry(
                found.content, found.names if found.is_branch else entry.names | found.names, readings
            )
            self._add_update(part, updated, [] if found.is_branch else [entry], is_repair=not found.grown)

    def _repair(self, lost: list[Receipt], whole: Slice, cuts: dict[str, int | None]) -> None:
        for each in (receipt.slice for receipt in lost):
            if each.start < (end := min(each.end, cuts[each.reading] or each.end)):
                again = replace(whole, start=each.start, end=end, reading=each.reading)
                self._repairs[each.reading, each.start] = again

    def _is_read_by_ranges(self, whole: Slice, receipts: list[Receipt]) -> bool:
        return all(each.is_a_range for each in receipts) and reading.is_splittable(
            whole.path, self._options, files=self._files
        )

    def _add_update(
        self, part: Slice, entry: Entry, replaces: list[Entry], *, is_repair: bool = False
    ) -> None:
        key = reading_key(part, [each.id for each in replaces])
        while key in self._keys:  # The file's earlier rows have gone with a copy of it.
            key = reading_key(part, [key])
        if replaces and not part.start and not part.before:
            rank = replaces[0].readings[0].rank
        else:
            rank = self._ranks[key] if key in self._ranks else next(self._new_ranks)
        entry.readings.append(Reading(key, rank, is_open=growth.is_being_written(part, self._files)))
        self._book.updates.append(
            Update(replace(part, reading=key), entry, [each.id for each in replaces], is_repair)
        )

    def _has_ids(self, file: FileInfo) -> bool:
        """Records without ids take them from their file's name, so a copy of the file holds other records."""
        return any(not id.startswith(printable(file.path)) for id in self._first_ids(file, 1))

    def _first_ids(self, file: FileInfo, count: int) -> list[str]:
        documents = reading.read(file.path, self._options, files=self._files)
        return [document.id for document in itertools.islice(documents, count)]


def _least(*offsets: int | None) -> int | None:
    return min((each for each in offsets if each is not None), default=None)


def _counters(receipts: list[Receipt]) -> dict[str, int]:
    """As the reader counted, which was before any duplicate was dropped."""
    total: Counter[str] = Counter(documents=0, characters=0)
    for receipt in receipts:
        total.update(receipt.counters)
    total["documents"] += total.pop(DUPLICATES, 0)
    return total
