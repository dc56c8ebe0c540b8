"""Decides what a job that runs again can keep, and takes the rows of changed inputs out of its parts."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from titlecore.corpus.digests import Digests, add_digests
from titlecore.corpus.split_reader import Receipt
from titlecore.corpus.splits import Slice, uncovered
from titlecore.records import Row
from titlecore.results import duplicates
from titlecore.results.folder import Finished, OutputFolder
from titlecore.results.parts import read_part, write_part
from titlecore.results.schemas import Columns
from titlecore.storage import FileInfo

T = TypeVar("T")


def compare(
    listed: Sequence[FileInfo], finished: Sequence[Finished], digests: Digests, folder: OutputFolder
) -> tuple[set[str], list[Slice]]:
    """The paths whose rows are out of date, and what is left to read.

    The rows of a file that is gone, or no longer named, stay. A file that was only moved is not read again.
    """
    receipts: dict[str, list[Receipt]] = defaultdict(list)
    for receipt in (receipt for split in finished for receipt in split.receipts):
        receipts[receipt.slice.path].append(receipt)
    named = {file.path for file in listed}
    elsewhere = defaultdict(list)
    for path in sorted(receipts.keys() - named):
        elsewhere[receipts[path][0].slice.size].append(path)

    stale, wanted = set(), []
    for file in listed:
        if found := receipts.get(file.path):
            read = found[0].slice
            if not all(each.digest for each in found) or not digests.same(
                file, read.size, read.stamp, _whole(found)
            ):
                stale.add(file.path)
        else:
            gone = (path for path in elsewhere.get(file.size, ()) if not folder.files.info(path))
            if moved := next((path for path in gone if _whole(receipts[path]) == digests.of(file)), None):
                elsewhere[file.size].remove(moved)
                continue
        wanted.append(Slice.whole(file))
    if stale:
        # The first copy of a dropped duplicate may have been in a stale file.
        stale |= {path for path in named if any(each.counters[duplicates.COUNTER] for each in receipts[path])}
    done = [each.slice for path, found in receipts.items() if path not in stale for each in found]
    return stale, uncovered(wanted, done)


def _whole(receipts: list[Receipt]) -> str | None:
    """The file's digest, if the receipts cover all of it."""
    digests = [each.digest for each in receipts if each.digest]
    covered = sum(each.slice.end - each.slice.start for each in receipts) == receipts[0].slice.size
    return add_digests(digests) if covered and len(digests) == len(receipts) else None


def without(
    split: Finished, stale: set[str], folder: OutputFolder, extension: str, columns: Columns
) -> Finished | None:
    """The split less its stale files, committed under a new name. Its other files may be gone by now."""
    keep = [receipt.slice.path not in stale for receipt in split.receipts]
    if all(keep) or not any(keep):
        return split if all(keep) else None
    name, files = folder.new_name(int(split.name.partition("-")[0])), folder.files
    receipts = list(itertools.compress(split.receipts, keep))
    with write_part(folder.part(name, extension), columns, files) as write:
        rows = read_part(folder.part(split.name, extension), files)
        kept_rows = _kept(rows, [each.counters["documents"] for each in split.receipts], keep)
        while batch := list(itertools.islice(kept_rows, 1000)):
            write(batch)
    if any(each.rejected for each in receipts) and files.info(folder.rejects(split.name)):
        with files.open(folder.rejects(split.name)) as old, files.create(folder.rejects(name)) as new:
            new.writelines(_kept(old, [each.rejected for each in split.receipts], keep))
    duplicates.copy_hashes(folder, split.name, name, keep)
    examples: list[Row] = [
        {**each, "slice": sum(keep[: each["slice"]])}
        for each in folder.examples(split.name)
        if keep[each["slice"]]
    ]
    rewritten = replace(split, name=name, receipts=receipts, replaces=split.name)
    folder.commit(rewritten, examples)
    return rewritten


def _kept(items: Iterable[T], counts: list[int], keep: list[bool]) -> Iterator[T]:
    return itertools.compress(items, itertools.chain.from_iterable(map(itertools.repeat, keep, counts)))
