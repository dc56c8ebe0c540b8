"""What a listing says of a file, and long listings in little memory."""

from __future__ import annotations

import itertools
import marshal
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from titlecore import pickling

_FILES_IN_A_CHUNK = 1024

Row = tuple[str, int, str]  # The fields of a `FileInfo`.


@pickling.by_fields
@dataclass(frozen=True, slots=True)
class FileInfo:
    """`stamp` changes whenever the content may have: a modification time or an etag."""

    path: str
    size: int
    stamp: str

    @property
    def signature(self) -> str:
        """While this stays the same, the file is taken to hold the same bytes."""
        return f"{self.size}:{self.stamp}"


class PackedFiles(Sequence[FileInfo]):
    """A listing in compressed chunks, at some 15 bytes a file. It is quickest when read in order."""

    def __init__(self, rows: Iterable[Row]) -> None:
        self._chunks: list[bytes] = []
        self._length, rows = 0, iter(rows)
        while chunk := list(itertools.islice(rows, _FILES_IN_A_CHUNK)):
            self._chunks.append(zlib.compress(marshal.dumps(chunk), 1))
            self._length += len(chunk)
        self._open: tuple[int, list[Row]] = (-1, [])

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[FileInfo]:
        return itertools.starmap(FileInfo, self.rows())

    def __getitem__(self, position: Any) -> Any:
        if isinstance(position, slice):
            return [self[each] for each in range(self._length)[position]]
        number, offset = divmod(range(self._length)[position], _FILES_IN_A_CHUNK)
        if self._open[0] != number:
            self._open = number, _unpacked(self._chunks[number])
        return FileInfo(*self._open[1][offset])

    def rows(self) -> Iterator[Row]:
        return itertools.chain.from_iterable(map(_unpacked, self._chunks))


def _unpacked(chunk: bytes) -> list[Row]:
    return marshal.loads(zlib.decompress(chunk))


def rows_of(files: Iterable[FileInfo]) -> Iterator[Row]:
    """Several times quicker than the files themselves, if those are packed."""
    if isinstance(files, PackedFiles):
        return files.rows()
    return ((file.path, file.size, file.stamp) for file in files)


def paths_of(files: Iterable[FileInfo]) -> Iterator[str]:
    return (row[0] for row in rows_of(files))


def packed(rows: Iterable[Row]) -> Sequence[FileInfo]:
    """A plain list, if they are few."""
    first = list(itertools.islice(rows := iter(rows), _FILES_IN_A_CHUNK))
    if len(first) < _FILES_IN_A_CHUNK:
        return list(itertools.starmap(FileInfo, first))
    return PackedFiles(itertools.chain(first, rows))


def chosen(files: Sequence[FileInfo], flags: Sequence[bool]) -> Sequence[FileInfo]:
    return files if all(flags) else packed(itertools.compress(rows_of(files), flags))
