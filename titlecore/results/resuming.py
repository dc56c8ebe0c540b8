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
from titlecore.storage import FileInfo, FileSystem, real

T = TypeVar("T")


def carry_on(
    listed: Sequence[FileInfo], folder: OutputFolder, extension: str, columns: Columns
) -> tuple[list[Finished], list[Slice]]:
    """Clears the folder of all that is unfinished or out of date. Returns what stays, and what is left to
    read.

    The rows of a file that is gone, or no longer named, stay.
    """
    finished, files = folder.finished(extension), folder.files
    receipts: dict[str, list[Receipt]] = {}
    for receipt in (receipt for split in finished for receipt in split.receipts):
        receipts.setdefault(real(receipt.slice.path), []).append(receipt)
    digests, moves_path = Digests(folder.state("digests.json"), files), folder.state("moves.json")
    before = files.read_json(moves_path) if files.info(moves_path) else []
    at = {file: real(file.path) for file in listed}  # Links give a file several paths, and this is one.
    moves = _moves(at, receipts, dict(before), digests, files)
    # The paths that each file has been read under, and what was read.
    names = {file: {path, moves.get(path, path)} & receipts.keys() for file, path in at.items()}
    read = {file: [each for path in paths for each in receipts[path]] for file, paths in names.items()}

    changed = {file for file, found in read.items() if found and not _is_current(file, found, digests)}
    if changed:
        # The first copy of a dropped duplicate may have been in a changed file.
        changed |= {file for file in listed if any(each.counters[duplicates.COUNTER] for each in read[file])}
    stale = {path for file in changed for path in names[file]}
    changed = {file for file in listed if names[file] & stale}
    stale = {path for file in changed for path in names[file]}
    # A file that was moved to a name with a past is read again, so the rows under its old name go.
    gone = _gone(at, receipts, moves, files) if changed else {}
    sizes = {size for size, _ in gone}
    for file in changed:
        if file.size in sizes and (alike := gone.get((file.size, digests.of(file)))):
            stale.add(alike.pop())

    digests.save()
    folder.keep_only(finished)
    kept = [each for split in finished if (each := _without(split, stale, folder, extension, columns))]
    if stale:
        folder.keep_only(kept)
    if (after := [[new, old] for new, old in moves.items() if old not in stale]) != before:
        files.write_json(moves_path, after)
    done = [
        replace(each.slice, path=file.path) for file in listed if file not in changed for each in read[file]
    ]
    return kept, uncovered(map(Slice.whole, listed), done)


def _moves(
    at: dict[FileInfo, str],
    receipts: dict[str, list[Receipt]],
    known: dict[str, str],
    digests: Digests,
    files: FileSystem,
) -> dict[str, str]:
    """For each file that has been moved, the path that it was read under."""
    moves = {new: old for new, old in known.items() if old in receipts}
    unknown = [file for file, path in at.items() if path not in receipts and path not in moves]
    gone = _gone(at, receipts, moves, files) if unknown else {}
    sizes = {size for size, _ in gone}
    for file in unknown:
        if file.size in sizes and (alike := gone.get((file.size, digests.of(file)))):
            moves[at[file]] = alike.pop()
    return moves


def _gone(
    at: dict[FileInfo, str], receipts: dict[str, list[Receipt]], moves: dict[str, str], files: FileSystem
) -> dict[tuple[int, str | None], list[str]]:
    """By size and digest, the paths that were read and that no file stands for now."""
    claimed = {each for path in at.values() for each in (path, moves.get(path))}
    gone = defaultdict(list)
    for path in sorted(receipts.keys() - claimed):
        if not files.info(path):
            gone[receipts[path][0].slice.size, _whole(receipts[path])].append(path)
    return gone


def _is_current(file: FileInfo, receipts: list[Receipt], digests: Digests) -> bool:
    read = receipts[0].slice
    return all(each.digest for each in receipts) and digests.same(
        file, read.size, read.stamp, _whole(receipts)
    )


def _whole(receipts: list[Receipt]) -> str | None:
    """The file's digest, if the receipts cover all of it."""
    digests = [each.digest for each in receipts if each.digest]
    covered = sum(each.slice.end - each.slice.start for each in receipts) == receipts[0].slice.size
    return add_digests(digests) if covered and len(digests) == len(receipts) else None


def _without(
    split: Finished, stale: set[str], folder: OutputFolder, extension: str, columns: Columns
) -> Finished | None:
    """The split less its stale files, committed under a new name. Its other files may be gone by now."""
    keep = [real(receipt.slice.path) not in stale for receipt in split.receipts]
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
    folder.commit(rewritten, extension, examples)
    return rewritten


def _kept(items: Iterable[T], counts: list[int], keep: list[bool]) -> Iterator[T]:
    return itertools.compress(items, itertools.chain.from_iterable(map(itertools.repeat, keep, counts)))
