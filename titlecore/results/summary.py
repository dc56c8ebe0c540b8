"""What `run.json` says of all that a ledger holds."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from titlecore import run_file
from titlecore.corpus import accounts
from titlecore.corpus.split_reader import Receipt
from titlecore.results import grouping
from titlecore.results.folder import OutputFolder
from titlecore.results.ledger import Group, Ledger, Part


def describe(book: Ledger) -> dict[str, Any]:
    """Its `files` leave out those that are in groups."""
    entries = {each.key: entry for entry in book.entries for each in entry.readings}
    grouped: defaultdict[object, list[Receipt]] = defaultdict(list)
    for receipt in (each for part in book.present for each in part.receipts):
        grouped[entries.get(receipt.slice.reading) or receipt.slice.reading].append(receipt)
    files = [grouping.item_of(entries.get(each[0].slice.reading), each) for each in grouped.values()]
    total: Counter[str] = accounts.total(each for receipts in grouped.values() for each in receipts)
    for group in book.groups:
        total.update(group.counters)
    return {
        "counters": accounts.described(total),
        "files": sorted(files, key=lambda file: file["path"]),
        "splits": [_split(part, book) for part in book.present],
    }


def all_files(loose: list[dict[str, Any]], book: Ledger, folder: OutputFolder) -> run_file.LongList:
    """The `files` of `describe`, and each group's where its first belongs among them."""

    def texts() -> Iterator[bytes]:
        things = [*((each["path"], each) for each in loose), *((each.first, each) for each in book.groups)]
        ordered = (each for _, each in sorted(things, key=lambda each: each[0]))
        for kind, run in itertools.groupby(ordered, type):
            alike: list[Any] = list(run)
            if kind is Group:
                yield from (grouping.read(each, folder).text("files") for each in alike)
            else:
                yield run_file.items_text(alike)

    return run_file.LongList(texts())


def _split(part: Part, book: Ledger) -> dict[str, Any]:
    return {
        "part": book.file_name(part),
        "model_version": part.model_version,
        "method": part.method,
        "sha256": part.checksums.get("rows"),
        **({"damage": part.damage} if part.damage else {}),
    }
