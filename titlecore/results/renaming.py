"""Gives a ledger's entries the names that their files have now, and finds those whose file has changed."""

import contextlib
import functools
import itertools
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import cast

from titlecore.corpus.identity import Found, stem
from titlecore.corpus.listing import retired_parts
from titlecore.errors import TitlecoreError
from titlecore.formats.input_file import printable
from titlecore.results.folder import OutputFolder
from titlecore.results.ledger import Entry, Ledger
from titlecore.results.parts import read_part
from titlecore.storage import FileInfo

FirstIds = Callable[[FileInfo, int], list[str]]
_IDS_COMPARED = 1000


def enter_names(
    book: Ledger, found: Sequence[Found], folder: OutputFolder, first_ids: FirstIds, witnesses: Sequence[str]
) -> dict[Found, list[Entry]]:
    """Returns for each new content the entries that it is to replace, once it has been read.

    An entry whose place needs no reading to be taken leaves the ledger at once. `witnesses` stand for the
    listed files that are in other waves.
    """
    files, ids = folder.files, _Ids(book, folder, first_ids)
    by_path = {file.path: each for each in found for file in each.files}
    by_stem = {stem(file.path): each for each in found if not each.known for file in each.files}
    held = {each.known for each in found if not each.is_branch}
    others = [entry for entry in book.entries if entry not in held]
    retired = retired_parts([path for entry in others for path in entry.names], [*by_path, *witnesses], files)
    _enter_held(found, by_path.keys())
    replaced, dropped = defaultdict(list), set()
    for entry in others:
        gone = {path for path in entry.names if path not in by_path and not files.info(path)}
        takers = {
            path: by_stem.get(stem(path)) if path in gone else by_path.get(path) for path in entry.names
        }
        left = {path: old for path, old in entry.names.items() if not takers[path] and path not in retired}
        taker = next(filter(None, takers.values()), None)
        if left or not entry.names or (taker and ids.are_unrelated(entry, taker)):
            entry.names, entry.is_gone = left, left.keys() <= gone
        elif taker and not taker.known:
            replaced[taker].append(entry)
        else:
            dropped.add(entry)
    book.entries = [entry for entry in book.entries if entry not in dropped]
    # Should the job be stopped, the next must find the same branches.
    for each in found:
        if each.known and each.is_branch:
            each.known.names |= dict.fromkeys(each.names, "")
    return replaced


def _enter_held(found: Sequence[Found], listed: Collection[str]) -> None:
    """A file that has grown has no signature until its tail has been read."""
    for each in found:
        if each.known and not each.is_branch:
            entry, left = cast(Entry, each.known), set(each.moved_from)
            kept = {path: old for path, old in entry.names.items() if path not in listed and path not in left}
            entry.names = (dict.fromkeys(each.names, "") if each.grown else each.names) | kept
            entry.is_gone = False


class _Ids:
    def __init__(self, book: Ledger, folder: OutputFolder, first_ids: FirstIds) -> None:
        self._book, self._folder, self._first_ids = book, folder, first_ids
        self._in_part = functools.lru_cache(4)(self._read)

    def are_unrelated(self, entry: Entry, taker: Found) -> bool:
        """New content under an old name is a change, but for two cases in which it has none of the old ids.

        One is a name that an earlier job saw vacant, as in an inbox. The other is the last name in a rotation
        of numbered logs, where each file takes the name of the one before.
        """
        is_rotation = any(map(self._folder.files.info, taker.moved_from))
        if not entry.is_gone and not is_rotation:
            return False
        file = taker.files[0]
        new = set(self._first_ids(file, _IDS_COMPARED))
        if is_rotation:  # Ids that are made from the name say nothing of a file that has just got it.
            new = {id for id in new if not id.startswith(printable(file.path))}
        keys = [each.key for each in entry.readings]
        return all(new.isdisjoint(self._in_part(number)[key]) for key in keys for number in self._parts[key])

    @functools.cached_property
    def _parts(self) -> defaultdict[str, list[int]]:
        """By the key of a reading, the numbers of the parts that have its rows."""
        parts = defaultdict(list)
        for number, part in enumerate(self._book.parts):
            for key in {each.slice.reading for each in part.receipts}:
                parts[key].append(number)
        return parts

    def _read(self, number: int) -> defaultdict[str, list[str]]:
        part, ids = self._book.parts[number], defaultdict[str, list[str]](list)
        rows = read_part(self._folder.part(part.name), self._folder.files)
        with contextlib.suppress(TitlecoreError, FileNotFoundError, LookupError, TypeError):  # It is damaged.
            for receipt in part.receipts:
                found = itertools.islice(rows, receipt.counters["documents"])
                ids[receipt.slice.reading] += (row["id"] for row in found)
        return ids
