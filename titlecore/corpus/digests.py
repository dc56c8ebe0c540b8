"""Knowing a file by its content.

A digest is the sum of the hashes of a file's blocks. Workers hash the blocks that start in their own pieces,
and the sum is the same however the file was cut.
"""

from __future__ import annotations

import contextlib
import hashlib
from collections.abc import Iterable

from titlecore.storage import FileInfo, FileSystem

_BLOCK = 1 << 20


def range_digest(path: str, start: int, end: int, files: FileSystem) -> str:
    hashes = []
    with files.open(path) as stream:
        for offset in range(-(-start // _BLOCK) * _BLOCK, end, _BLOCK):
            stream.seek(offset)
            block = hashlib.sha256(offset.to_bytes(8, "little"))
            block.update(stream.read(_BLOCK))
            hashes.append(block.hexdigest()[:32])
    return add_digests(hashes)


def add_digests(digests: Iterable[str]) -> str:
    return f"{sum(int(digest, 16) for digest in digests) % 2**128:032x}"


class Digests:
    """Hashes files at launch, and remembers the results at `path`, so a file only touched is read once."""

    def __init__(self, path: str, files: FileSystem) -> None:
        self._path = path
        self._files = files
        self._remembered: dict[str, list[str]] = {}
        self._used: dict[str, list[str]] = {}
        with contextlib.suppress(OSError, ValueError, TypeError):
            self._remembered = dict(files.read_json(path))

    def of(self, file: FileInfo) -> str:
        stamp = f"{file.size}:{file.stamp}"
        entry = self._used.get(file.path) or self._remembered.get(file.path)
        if not entry or entry[0] != stamp:
            entry = [stamp, range_digest(file.path, 0, file.size, self._files)]
        self._used[file.path] = entry
        return entry[1]

    def same(self, file: FileInfo, size: int, stamp: str, digest: str | None) -> bool:
        """Whether `file` still holds what it did. It is hashed only if its stamp alone has changed."""
        return file.size == size and (file.stamp == stamp or (digest is not None and self.of(file) == digest))

    def save(self) -> None:
        if self._used and self._used != self._remembered:
            self._files.write_json(self._path, self._used)
