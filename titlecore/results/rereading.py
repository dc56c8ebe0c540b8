"""Finds the document that a row was made from, by the slice that its part read. Ids need not be unique."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from titlecore.corpus.content import holds
from titlecore.corpus.split_reader import Receipt
from titlecore.errors import TitlecoreError
from titlecore.formats import reading
from titlecore.formats.options import ReadOptions
from titlecore.records import Document, Row
from titlecore.results.ledger import Entry, Ledger
from titlecore.storage import FileInfo, FileSystem


class InputLost(TitlecoreError):
    """No file has the document of a row any more."""


class Place(NamedTuple):
    """A receipt's documents are those of `file` from byte `start` on, after the first `skipped`."""

    file: FileInfo
    start: int
    skipped: int


def own_id(id: str, source: str) -> str:
    """An id that was made from a position holds the name that the file had then. This leaves that out."""
    return id.removeprefix(source) if id.startswith(f"{source}#") else id


class Inputs:
    """Where each receipt's documents are now: their file may have moved, grown or been compressed."""

    def __init__(self, book: Ledger, options: ReadOptions, files: FileSystem) -> None:
        self._options, self._files = options, files
        self._entries: defaultdict[str, list[Entry]] = defaultdict(list)  # Branches share a reading.
        self._holders: dict[Entry, FileInfo | None] = {}
        self._earlier: dict[tuple[str, int], int] = {}
        receipts = book.receipts()
        for entry in book.entries:
            count = 0
            for key in (each.key for each in entry.readings):
                self._entries[key].append(entry)
                for receipt in sorted(receipts[key], key=lambda each: each.slice.start):
                    self._earlier[key, receipt.slice.start] = count
                    count += receipt.counters["documents"]

    def earlier(self, receipt: Receipt) -> int:
        """How many documents precede the receipt's in their file."""
        return self._earlier.get((receipt.slice.reading, receipt.slice.start), 0)

    def digest(self, receipt: Receipt) -> str | None:
        """That of the whole content which the receipt is from, if all of it was read."""
        contents = (entry.content for entry in self._entries[receipt.slice.reading])
        return next((each.digest for each in contents if not each.is_partial), None)

    def place(self, receipt: Receipt) -> Place:
        """Raises `InputLost` if the file is gone or has changed."""
        part, entries = receipt.slice, self._entries[receipt.slice.reading]
        if not (file := next(filter(None, map(self._holder, entries)), None)):
            names = [name for entry in entries for name in entry.names] or [part.path]
            if changed := next(filter(self._files.info, names), None):
                raise InputLost(f"{changed} has changed since it was read")
            raise InputLost(f"the input {part.path} is gone")
        is_a_later_range = part.start and receipt.is_a_range
        if is_a_later_range and reading.is_splittable(file.path, self._options, files=self._files):
            return Place(file, part.start, 0)
        return Place(file, 0, self.earlier(receipt))

    def _holder(self, entry: Entry) -> FileInfo | None:
        if entry not in self._holders:
            found = filter(None, map(self._files.info, entry.names))
            self._holders[entry] = next((file for file in found if self._begins_with(file, entry)), None)
        return self._holders[entry]

    def _begins_with(self, file: FileInfo, entry: Entry) -> bool:
        content = entry.content
        is_untouched = file.signature == entry.names[file.path]
        return is_untouched or content.is_partial or holds(file, content, self._files, or_more=True)


class Rereader:
    """Reads on from where it stands, so a file is parsed once if its documents are asked for in order."""

    def __init__(self, options: ReadOptions, files: FileSystem) -> None:
        self.options, self._files = options, files
        self._piece: tuple[FileInfo, int] | None = None
        self._documents: Iterator[Document] = iter(())
        self._passed = 0

    def document(self, place: Place, number: int, row: Row) -> Document:
        """The document of `row`, which is at `number` among its receipt's, with the row's id and source."""
        piece, wanted = (place.file, place.start), place.skipped + number
        if piece != self._piece or wanted < self._passed:
            self._piece, self._passed = piece, 0
            self._documents = reading.read(
                reading.Piece(place.file.path, place.start), self.options, files=self._files
            )
        document = next(itertools.islice(self._documents, wanted - self._passed, None), None)
        self._passed = wanted + 1
        if not document or (
            document.id != row["id"]
            and own_id(document.id, document.source) != own_id(row["id"], row["source"])
        ):
            raise InputLost(f"{place.file.path} no longer has the document {row['id']} where it was")
        document.id, document.source = row["id"], row["source"]
        return document
