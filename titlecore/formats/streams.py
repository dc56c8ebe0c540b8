"""Byte streams that can be looked into before they are read, and cut into records in bounded memory."""

from __future__ import annotations

import contextlib
import io
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO, TypeVar

from titlecore.formats.faults import BadFile, OutsideError

T = TypeVar("T")

HEAD_BYTES = 1 << 16
BLOCK_BYTES = 1 << 16


class StoredFile(io.RawIOBase):
    """A file in storage. Its errors are marked, since parsers raise the same types for bad content.

    `failure` keeps the last of them, in case a library swallows it.
    """

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.failure: OutsideError | None = None
        self._position = 0
        self._call(file.seek, 0, io.SEEK_END)
        self.size: int = self._call(file.tell)
        self.seek(0)

    def _call(self, method: Callable[..., Any], *arguments: int) -> Any:
        try:
            return method(*arguments)
        except Exception as error:
            self.failure = OutsideError(error)
            raise self.failure from error

    def read(self, size: int | None = -1) -> bytes:
        left = self.size - self._position
        size = left if size is None or size < 0 else min(size, left)
        data: bytes = self._call(self._file.read, size) if size else b""
        self._position += len(data)
        return data

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        offset += (0, self._position, self.size)[whence]
        if not 0 <= offset <= self.size:
            raise OSError("an offset lies outside the file")  # The content's fault, so not marked.
        self._call(self._file.seek, offset, io.SEEK_SET)
        self._position = offset
        return offset

    def tell(self) -> int:
        return self._position

    def chunks(self) -> Iterator[bytes]:
        """Reads grow, since a glance at the head is often all that is wanted, and each may be a request."""
        size = HEAD_BYTES
        while chunk := self.read(size):
            yield chunk
            size = min(2 * size, 1 << 20)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True


class Stream:
    """Reads forward. Bytes that precede a fault are handed over first, and the next read raises it."""

    def __init__(self, chunks: Iterator[bytes], stored: StoredFile | None = None) -> None:
        self.stored = stored  # Set only where the stream's bytes are the stored file's own.
        self._chunks = chunks
        self._buffer = b""
        self._used = 0
        self._position = 0
        self.fault: BadFile | None = None
        self._fill(HEAD_BYTES)
        self.head = self._buffer[:HEAD_BYTES]
        self.is_short = len(self.head) < HEAD_BYTES  # Then `head` is all there is.

    @classmethod
    def of(cls, file: StoredFile) -> Stream:
        return cls(file.chunks(), file)

    @classmethod
    def within(cls, whole: Stream, offset: int, chunks: Iterator[bytes]) -> Stream:
        """A stretch of `whole` from `offset` on. It has that one's head, and so its format and encoding."""
        stream = cls(chunks)
        stream.head, stream.is_short, stream._position = whole.head, whole.is_short, offset
        return stream

    def _fill(self, size: int) -> None:
        parts = [self._buffer[self._used :]] if self._used < len(self._buffer) else []
        size -= len(self._buffer) - self._used
        try:
            while size > 0 and (chunk := next(self._chunks, None)) is not None:
                parts.append(chunk)
                size -= len(chunk)
        except BadFile as fault:
            self.fault = fault
        self._buffer, self._used = b"".join(parts), 0

    def read(self, size: int = BLOCK_BYTES) -> bytes:
        if not (data := self.take(size)) and size and self.fault:
            raise self.fault
        return data

    def take(self, size: int) -> bytes:
        """As `read`, but a fault is only an end."""
        data = self.peek(size)
        self._used += len(data)
        self._position += len(data)
        return data

    def peek(self, size: int) -> bytes:
        """The next bytes, which stay unread."""
        if len(self._buffer) - self._used < size:
            self._fill(size)
        return self._buffer[self._used : self._used + size]

    def readline(self, limit: int) -> bytes:
        if (end := self._buffer.find(b"\n", self._used, self._used + limit)) < 0:
            self._fill(limit)
            end = self._buffer.find(b"\n", 0, limit)
        return self.read(limit if end < 0 else end + 1 - self._used)

    def tell(self) -> int:
        return self._position

    def jump(self, offset: int) -> None:
        """Moves within a stored file."""
        assert self.stored is not None
        self._position = self.stored.seek(min(offset, self.stored.size))
        self._chunks, self._buffer, self._used = self.stored.chunks(), b"", 0


def blocks(file: Any) -> Iterator[bytes]:
    while block := file.read(BLOCK_BYTES):
        yield block


def until_fault(parts: Iterator[T]) -> Iterator[T]:
    """Ends quietly at a stream's fault. The stream keeps it, and it is reported after the records."""
    with contextlib.suppress(BadFile):
        yield from parts


def runs(
    stream: Stream,
    separator: bytes,
    limit: int,
    on_too_large: Callable[[int, bytes], None],
    start: int,
    end: int | None,
) -> Iterator[tuple[int, bytes]]:
    """The (offset, bytes) of runs of whole records, with their separators: those that start in [start, end).

    A record that outgrows `limit` while it is buffered is passed over, and `on_too_large` gets its offset and
    first bytes. One that lies within a run is for the caller to measure.
    """
    width = len(separator)
    stop = 1 << 63 if end is None else end
    if start:
        stream.jump(max(0, start - width))
    offset, data = stream.tell(), b""
    passing = start > 0  # Inside a record that is another piece's, or too large.
    while offset < stop and (block := stream.read(max(BLOCK_BYTES, len(data) // 2))):
        data += block
        if passing:
            found = data.find(separator)
            passing = found < 0
            passed = max(0, len(data) - width + 1) if passing else found + width
            offset, data = offset + passed, data[passed:]
            if passing or offset >= stop:
                continue
        last = data.find(separator, max(0, stop - offset - width)) if stop - offset <= len(data) else -1
        if last >= 0 or (last := data.rfind(separator)) >= 0:
            yield offset, data[: last + width]
            offset, data = offset + last + width, data[last + width :]
        if offset < stop and len(data) > limit + width:
            on_too_large(offset, data)
            passing = True
    if data and not passing and offset < stop:
        yield offset, data
