"""Decides what a job has to read, given what its ledger knows, and enters what has been read."""

from __future__ import annotations

import contextlib
import hashlib
import itertools
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import cast

from titlecore.corpus import growth, outcome
from titlecore.corpus.content import holds
from titlecore.corpus.identity import Found, recognise, relocated, stem
from titlecore.corpus.listing import retired_parts
from titlecore.corpus.split_reader import DUPLICATES, Receipt
from titlecore.corpus.splits import Slice, uncovered
from titlecore.errors import TitlecoreError
from titlecore.formats import reading
from titlecore.formats.options import ReadOptions
from titlecore.formats.source import printable
from titlecore.results.folder import OutputFolder
from titlecore.results.ledger import MISSING, Entry, Ledger, Reading, Update
from titlecore.results.parts import read_part
from titlecore.storage import FileInfo, to_json

_IDS_COMPARED = 1000


@dataclass
class Plan:
    """`repairs` make slices of damaged parts again, and must not be cut."""

    new: list[Slice] = field(default_factory=list)
    repairs: list[Slice] = field(default_factory=list)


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
        self._plan = Plan()

    def plan(self, wholes: Sequence[Slice], named: Sequence[str]) -> Plan:
        """`wholes` has a slice for each listed file, and `named` what the user called them."""
        book, limits = self._book, {each.path: each.limit for each in wholes}
        listed = [each.file for each in wholes]
        self._relocate(limits, named)
        listed += self._unnamed_but_needed(limits)
        found = recognise(book.entries, listed, self._files, self._has_ids)
        displaced = self._displace(found)
        book.updates = []
        for each in found:
            whole = Slice.whole(each.files[0])
            if not each.known or each.known.content.is_partial:  # A limit never takes back what is there.
                whole = replace(whole, limit=limits.get(whole.path))
            if each.known:
                self._plan_known(each, cast(Entry, each.known), whole)
            else:
                self._add_update(whole, Entry(each.content, _names(each), []), displaced.pop(each, []))
        dropped = {entry for entries in displaced.values() for entry in entries}
        book.entries = [entry for entry in book.entries if entry not in dropped]
        done = (each.slice for update in book.updates for each in self._sound[update.slice.reading])
        self._plan.new = uncovered([update.slice for update in book.updates], done)
        return self._plan

    def _relocate(self, listed: Iterable[str], named: Sequence[str]) -> None:
        book = self._book
        paths = (path for entry in book.entries for path in entry.names)
        if new := relocated(paths, set(listed), named, (book.home, self._folder.path), self._files):
            for entry in book.entries:
                entry.names = {new.get(path, path): signature for path, signature in entry.names.items()}
        book.home = self._folder.path

    def _unnamed_but_needed(self, listed: Container[str]) -> Iterator[FileInfo]:
        """The unchanged inputs of damaged parts, where this run does not name them."""
        for entry in self._book.entries:
            if any(self._lost.get(each.key) for each in entry.readings):
                others = (self._files.info(path) for path in entry.names if path not in listed)
                for file in filter(None, others):
                    is_untouched = file.signature == entry.names[file.path]
                    if is_untouched or holds(file, entry.content, self._files):
                        yield file

    def _displace(self, found: list[Found]) -> dict[Found | None, list[Entry]]:
        """The entries whose rows must go, by what has taken their file's name.

        Under None are parts of another job's output that it has replaced.
        """
        by_path = {file.path: each for each in found for file in each.files}
        by_stem = {stem(file.path): each for each in found if not each.known for file in each.files}
        taken = {each.known for each in found}
        others = [entry for entry in self._book.entries if entry not in taken]
        retired = retired_parts([path for entry in others for path in entry.names], self._files)
        displaced: dict[Found | None, list[Entry]] = {}
        for each in found:
            if each.known:
                names = each.known.names.items()
                kept = {
                    path: old for path, old in names if path not in by_path and path not in each.moved_from
                }
                each.known.names = kept | (dict.fromkeys(_names(each), "") if each.grown else _names(each))
        for entry in others:
            gone = {path for path in entry.names if path not in by_path and not self._files.info(path)}
            takers = {
                path: by_stem.get(stem(path)) if path in gone else by_path.get(path) for path in entry.names
            }
            left = {
                path: old for path, old in entry.names.items() if not takers[path] and path not in retired
            }
            taker = next(filter(None, takers.values()), None)
            if left or not entry.names or (taker and self._has_only_lost_its_name(entry, taker, by_path)):
                entry.names, entry.is_gone = left, left.keys() <= gone
            else:
                displaced.setdefault(taker, []).append(entry)
        return displaced

    def _has_only_lost_its_name(self, entry: Entry, taker: Found, listed: Container[str]) -> bool:
        """New content under an old name is a change, but for two cases in which it has none of the old ids.

        One is a name that an earlier job saw vacant, as in an inbox. The other is the last name in a rotation
        of numbered logs, where each file takes the name of the one before.
        """
        if not entry.is_gone and not any(path in listed for path in taker.moved_from):
            return False
        return set(self._first_ids(taker.files[0], _IDS_COMPARED)).isdisjoint(self._ids_of(entry))

    def _plan_known(self, found: Found, entry: Entry, whole: Slice) -> None:
        entry.is_gone = False
        keys = [each.key for each in entry.readings]
        sound = [each for key in keys for each in self._sound[key]]
        lost = [each for key in keys for each in self._lost[key]]
        part = None
        if found.grown:
            part = growth.tail(whole, entry.content, _counters([*sound, *lost]), self._options, self._files)
        else:
            entry.content = found.content
        if lost and ((part and not part.start) or not self._is_read_by_ranges(whole, [*sound, *lost])):
            part, lost = whole, []
        cut = part.start if part and 0 < part.start < entry.content.size else None
        readings = [replace(each, cut=_least(each.cut, cut)) for each in entry.readings]
        cuts = {each.key: each.cut for each in readings}
        for each in (receipt.slice for receipt in lost):
            if each.start < (end := min(each.end, cuts[each.reading] or each.end)):
                self._plan.repairs.append(replace(whole, start=each.start, end=end, reading=each.reading))
        if part:
            grown = Entry(found.content, entry.names | _names(found), readings)
            self._add_update(part, grown, [entry], is_repair=not found.grown)

    def _is_read_by_ranges(self, whole: Slice, receipts: list[Receipt]) -> bool:
        return all(each.is_a_range for each in receipts) and reading.is_splittable(
            whole.path, self._options, files=self._files
        )

    def _add_update(
        self, part: Slice, entry: Entry, replaces: list[Entry], *, is_repair: bool = False
    ) -> None:
        key = reading_key(part, [each.readings[-1].key for each in replaces])
        if replaces and not part.start and not part.before:
            rank = replaces[0].readings[0].rank
        else:
            rank = self._ranks[key] if key in self._ranks else next(self._new_ranks)
        entry.readings.append(Reading(key, rank))
        self._book.updates.append(
            Update(replace(part, reading=key), entry, [each.id for each in replaces], is_repair)
        )

    def _has_ids(self, file: FileInfo) -> bool:
        """Records without ids take them from their file's name, so a copy of the file holds other records."""
        return any(not id.startswith(printable(file.path)) for id in self._first_ids(file, 1))

    def _first_ids(self, file: FileInfo, count: int) -> list[str]:
        documents = reading.read(file.path, self._options, files=self._files)
        return [document.id for document in itertools.islice(documents, count)]

    def _ids_of(self, entry: Entry) -> Iterator[str]:
        keys = {each.key for each in entry.readings}
        for part in self._book.parts:
            if part.damage != MISSING and any(each.slice.reading in keys for each in part.receipts):
                rows = read_part(self._folder.part(part.name, self._book.extension), self._files)
                with contextlib.suppress(TitlecoreError):
                    for receipt in part.receipts:
                        ids = [row["id"] for row in itertools.islice(rows, receipt.counters["documents"])]
                        yield from ids if receipt.slice.reading in keys else ()


def _names(found: Found) -> dict[str, str]:
    return {file.path: file.signature for file in found.files}


def _least(*offsets: int | None) -> int | None:
    return min((each for each in offsets if each is not None), default=None)


def _counters(receipts: list[Receipt]) -> dict[str, int]:
    """As the reader counted, which was before any duplicate was dropped."""
    total: Counter[str] = Counter(documents=0, characters=0)
    for receipt in receipts:
        total.update(receipt.counters)
    total["documents"] += total.pop(DUPLICATES, 0)
    return total
