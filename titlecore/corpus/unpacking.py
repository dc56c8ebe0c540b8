"""Reads a slice of a compressed file of lines, which has to be unpacked from its start.

A slice ends with the first line end that comes out once its stored bytes have been taken in. Unpacking is
quick beside the work on the lines, and a process carries on from where its last slice ended.
"""

from __future__ import annotations

import contextlib
import math
from collections import deque
from collections.abc import Iterator

from titlecore.corpus.content import AsListed, Meter
from titlecore.corpus.spare import Spare
from titlecore.corpus.splits import Slice
from titlecore.formats.compression import Allowance, compression_of, decompressed
from titlecore.formats.faults import BadFile
from titlecore.formats.streams import StoredFile, Stream
from titlecore.storage import FileInfo, FileSystem

_spare: Spare[Cursor] = Spare()


class Cursor:
    """A place between two lines. `meter` has seen all the content before it, which is `offset` bytes."""

    def __init__(self, file: FileInfo, files: FileSystem, max_record_bytes: int) -> None:
        self.file, self.meter, self.offset, self.first = file, Meter(), 0, 0
        self.view = AsListed(file, files)
        self._chunks = self._unpacked(Allowance(file.size, max_record_bytes))
        self._rest, self._taken = b"", 0
        self._end = 0  # Of the last slice.
        self._cut: float = 0  # How many stored bytes had been taken in when that slice's last line came out.

    def _unpacked(self, allowance: Allowance) -> Iterator[bytes]:
        with self.view.open(self.file.path) as file:
            stored = Stream.of(StoredFile(file))
            for chunk in self.meter.watch(decompressed(stored, str(compression_of(stored.head)), allowance)):
                self._taken = stored.tell()
                yield chunk

    @classmethod
    @contextlib.contextmanager
    def before(cls, part: Slice, files: FileSystem, max_record_bytes: int) -> Iterator[Cursor]:
        """One that has not passed the slice's start. It serves a later slice if the block ends well."""
        cursor = _spare.take()
        if not cursor or cursor.file != part.file or cursor._end > part.start:
            cursor = cls(part.file, files, max_record_bytes)
        yield cursor
        if part.end < part.size:
            _spare.leave(cursor)

    def lines(self, start: int, end: int | None) -> tuple[int, Iterator[bytes]]:
        """The offset in the content, and the bytes. Damage before `start` is another slice's to report."""
        with contextlib.suppress(BadFile):
            deque(self._until(start) if start else (), 0)
        self.first = self.offset
        return self.first, self._until(self.file.size if end is None else end)

    def _until(self, end: int) -> Iterator[bytes]:
        self._end = end
        while self._cut <= end:
            chunk, self._rest = self._rest or next(self._chunks, None), b""
            if chunk is None:
                self._cut = math.inf
                return
            if self._taken > end and (length := chunk.find(b"\n") + 1):
                chunk, self._rest, self._cut = chunk[:length], chunk[length:], self._taken
            self.offset += len(chunk)
            yield chunk
