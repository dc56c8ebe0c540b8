"""Writes and reads `run.json` as a stream, since it has an item for each of perhaps millions of files."""

import itertools
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

from titlecore.storage import FileSystem, from_json, to_json

_INDENT = b"  "
_FILES = b'  "files": [\n'
_PATH = b'      "path": '


def items_text(items: list[Any], depth: int = 1) -> bytes:
    """The items as they stand in a list that lies within so many objects."""
    return _INDENT * depth + _text(items, depth)[2 + 2 * depth : -2 - 2 * depth] if items else b""


def _text(value: Any, depth: int) -> bytes:
    return to_json(value, indent=True).replace(b"\n", b"\n" + _INDENT * depth)


class LongList:
    """Stands for a list in a run's record. `texts` come from `items_text`, and are gone through once."""

    def __init__(self, texts: Iterable[bytes]) -> None:
        self.texts = texts


class GrowingList:
    """Gathers a list that will lie within `depth` objects, in little memory. `first` has a few items."""

    def __init__(self, depth: int = 1) -> None:
        self._depth, self._chunks = depth, list[bytes]()
        self.first: list[Any] = []
        self.length = 0

    def extend(self, items: list[Any]) -> None:
        self._chunks.append(zlib.compress(items_text(items, self._depth), 1))
        self.first += items[: 10 - len(self.first)]
        self.length += len(items)

    @property
    def whole(self) -> LongList:
        return LongList(map(zlib.decompress, self._chunks))


def write(path: str, run: dict[str, Any], files: FileSystem) -> None:
    """Its `files` come last, so that all else can be read without them."""
    with files.create(path) as stream:
        stream.writelines(_pieces(dict(sorted(run.items(), key=lambda each: each[0] == "files")), 0))
        stream.write(b"\n")


def _pieces(value: Any, depth: int) -> Iterator[bytes]:
    end = b"\n" + _INDENT * depth
    if isinstance(value, LongList):
        before = b"[\n"
        for text in filter(None, value.texts):
            yield from (before, text)
            before = b",\n"
        yield end + b"]" if before == b",\n" else b"[]"
    elif isinstance(value, dict) and value and depth < 2:
        for number, (name, each) in enumerate(value.items()):
            yield b"%s%s%s%s: " % (b"," if number else b"{", end, _INDENT, to_json(name))
            yield from _pieces(each, depth + 1)
        yield end + b"}"
    else:
        yield _text(value, depth)


def read(path: str, needed: str, files: FileSystem) -> dict[str, Any]:
    """The record without its `files`, unless those come before the `needed` field, as they once did.

    Raises `ValueError` or `TypeError` for a damaged file.
    """
    with files.open(path) as lines:
        head = _head(lines)
    return head if needed in head else dict(files.read_json(path))


def field(path: str, name: str, files: FileSystem) -> Any:
    return read(path, name, files)[name]


def input_paths(path: str, files: FileSystem) -> Iterator[str]:
    """The path of each item of `files`. Raises `KeyError` too, for a damaged file."""
    with files.open(path) as lines:
        yield from (each["path"] for each in _head(lines)["files"])
        for line in itertools.takewhile(lambda line: not line.startswith(b"  ]"), lines):
            if line.startswith(_PATH):
                yield from_json(line.removeprefix(_PATH).rstrip(b",\n"))


def _head(lines: Iterable[bytes]) -> dict[str, Any]:
    """Reads up to the first item of `files`, or all of a file that is laid out in another way."""
    head = []
    for line in lines:
        head.append(line)
        if line == _FILES:
            return dict(from_json(b"".join(head) + b"]}"))
    return dict(from_json(b"".join(head)))
