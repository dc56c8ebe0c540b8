"""What `run.json` says of all that a ledger holds."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from titlecore.corpus import accounts
from titlecore.corpus.split_reader import Receipt
from titlecore.results.ledger import Ledger, Part


def describe(book: Ledger) -> dict[str, Any]:
    """Each file stands under the name that it has now, which its rows' `source` may not be."""
    entries = {each.key: entry for entry in book.entries for each in entry.readings}
    grouped: defaultdict[object, list[Receipt]] = defaultdict(list)
    for receipt in (each for part in book.present for each in part.receipts):
        grouped[entries.get(receipt.slice.reading) or receipt.slice.reading].append(receipt)
    files = []
    for receipts in grouped.values():
        files.append(file := accounts.of_file(receipts))
        if (entry := entries.get(receipts[0].slice.reading)) and entry.names:
            (file["path"], signature), *copies = entry.names.items()
            file["bytes"] = int(signature.partition(":")[0] or file["bytes"])
            if copies:
                file["copies"] = [path for path, _ in copies]
    return {
        "counters": accounts.counters(each for receipts in grouped.values() for each in receipts),
        "files": sorted(files, key=lambda file: file["path"]),
        "splits": [_split(part, book) for part in book.present],
    }


def _split(part: Part, book: Ledger) -> dict[str, Any]:
    return {
        "part": book.file_name(part),
        "model_version": part.model_version,
        "method": part.method,
        "sha256": part.checksums.get("rows"),
        **({"damage": part.damage} if part.damage else {}),
    }


def new_receipts(book: Ledger, keys: Collection[str]) -> list[Receipt]:
    """Those of the readings with these keys."""
    keys = set(keys)
    return [each for part in book.present for each in part.receipts if each.slice.reading in keys]


def too_many_rejects(book: Ledger, keys: Collection[str], limit: float, folder: str) -> str | None:
    """Judges these readings. The half-written last line of a growing log is no fault: it is read again."""
    receipts, readings = new_receipts(book, keys), book.readings
    unfinished = {
        each.slice.reading for each in receipts if each.rejected and readings[each.slice.reading].is_open
    }
    return accounts.too_many_rejects(receipts, limit, folder, excused=len(unfinished))


def still_there(book: Ledger, keys: Collection[str]) -> list[str]:
    """Those of the keys whose files are not gone."""
    keys = set(keys)
    return [
        each.key for entry in book.entries if not entry.is_gone for each in entry.readings if each.key in keys
    ]
