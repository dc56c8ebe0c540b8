"""Checks the files of the parts against their checksums."""

import contextlib
from collections import Counter

from titlecore.errors import TitlecoreError
from titlecore.results import duplicates
from titlecore.results.folder import OutputFolder
from titlecore.results.ledger import ALTERED, MISSING, UNREADABLE, Ledger, Part
from titlecore.results.parts import read_part

_NEEDED = {"ingest": {"title", "text"}, "tag": {"titles"}, "headline": {"headline", "words"}}


def check(book: Ledger, folder: OutputFolder) -> None:
    """Notes in each part what is wrong with it. A file is read only if its signature has changed."""
    for part in book.parts:
        before = part.damage
        _check_rows(part, folder, book)
        if part.damage != before and part.name in book.published:
            book.published.remove(part.name)
        if not book.job.get("dedup"):
            continue
        if "duplicates" in part.checksums and not _is_sound(part, "duplicates", folder):
            part.spare = []
            del part.checksums["duplicates"]
            part.checksums.pop("hashes", None)
        if not _is_sound(part, "hashes", folder):
            part.checksums.pop("hashes", None)
            if part.damage not in (UNREADABLE, MISSING):
                duplicates.hash_again(part, folder)


def _check_rows(part: Part, folder: OutputFolder, book: Ledger) -> None:
    path = folder.part(part.name)
    if not (file := folder.files.info(path)):
        part.damage, part.signatures["rows"] = MISSING, ""
    elif file.signature != part.signatures["rows"]:
        checksum = folder.files.checksum(path)
        if checksum == part.checksums.get("rows"):
            part.damage, part.is_reported = None, False
        elif not _is_readable(part, path, folder, _NEEDED[book.job["command"]]):
            part.damage = UNREADABLE
        elif "rows" not in part.checksums and part.signatures["rows"] == f"{file.size}:":
            part.checksums["rows"] = checksum  # Format 1 had only the size.
        else:
            part.damage = ALTERED
        part.signatures["rows"] = file.signature


def _is_readable(part: Part, path: str, folder: OutputFolder, columns: set[str]) -> bool:
    with contextlib.suppress(TitlecoreError):
        rows = read_part(path, folder.files)
        found = Counter(isinstance(row, dict) and {"id", "source", *columns} <= row.keys() for row in rows)
        return found == Counter({True: part.documents})
    return False


def _is_sound(part: Part, kind: str, folder: OutputFolder) -> bool:
    file = folder.files.info(path := folder.part(part.name, kind))
    if not file or kind not in part.checksums:
        return False
    if file.signature != part.signatures[kind] and folder.files.checksum(path) != part.checksums[kind]:
        return False
    part.signatures[kind] = file.signature
    return True
