"""Files. Everything that reads or writes takes a `FileSystem`; `transforms` has one that adds URLs."""

import contextlib
import errno
import glob
import hashlib
import io
import json
import os
import shutil
import stat
import tempfile
import uuid
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from typing import Any, BinaryIO, cast

import orjson

from titlecore.file_info import FileInfo, packed, paths_of, rows_of

UNFINISHED_PREFIX = ".unfinished-"


def is_url(path: str) -> bool:
    return "://" in path


def absolute(path: str) -> str:
    return path if is_url(path) else os.path.abspath(path)


def real(path: str) -> str:
    """The one name of a file or folder that links may give several."""
    return path.rstrip("/") if is_url(path) else os.path.realpath(path)


class RealPaths:
    """Does what `real` does for the absolute paths of many files, and follows each folder's links once."""

    def __init__(self) -> None:
        self._folder, self._real = "", ""

    def __call__(self, path: str) -> str:
        if is_url(path) or os.path.islink(path):
            return real(path)
        folder, _, name = path.rpartition("/")
        if folder != self._folder:
            self._folder, self._real = folder, os.path.realpath(folder + "/").rstrip("/")
        return path if self._real == folder else f"{self._real}/{name}"


def join(folder: str, *names: str) -> str:
    return "/".join([folder.rstrip("/"), *names])


def cache_folder() -> str:
    """A writable folder for things that can be made again."""
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    folder = os.environ.get("TITLECORE_CACHE") or os.path.join(home, "titlecore")
    with contextlib.suppress(OSError):
        os.makedirs(folder, exist_ok=True)
    return folder if os.access(folder, os.W_OK) else tempfile.mkdtemp(prefix="titlecore-")


def _as_dict(record: Any) -> dict[str, Any]:
    return {each.name: getattr(record, each.name) for each in fields(record)}  # `asdict` garbles a Counter.


def to_json(value: Any, *, indent: bool = False) -> bytes:
    """orjson, or else the standard library, for huge integers and file names that are not UTF-8."""
    try:
        return orjson.dumps(value, option=orjson.OPT_INDENT_2 if indent else None)
    except TypeError:
        text = json.dumps(value, ensure_ascii=False, default=_as_dict, indent=2 if indent else None)
        return text.encode(errors="backslashreplace")


def from_json(data: bytes) -> Any:
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError:
        return json.loads(data)


def make_folder(folder: str) -> None:
    """Makes a local folder and those above it, so that they outlast a power cut."""
    if not os.path.isdir(folder := os.path.abspath(folder)):
        make_folder(parent := os.path.dirname(folder))
        os.makedirs(folder, exist_ok=True)
        _sync_folder(parent)


def _sync_folder(folder: str) -> None:
    try:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except OSError as error:
        # Some file systems cannot sync a folder, and one that may not be read cannot be opened.
        if error.errno not in (errno.EINVAL, errno.ENOTSUP, errno.EACCES):
            raise


class FileSystem:
    """The local disk. Every failure is an `OSError`, in subclasses too. Instances can be pickled."""

    def open(self, path: str) -> BinaryIO:
        """A seekable stream of the file's bytes as stored, never decompressed."""
        return open(path, "rb")

    def read_range(self, path: str, offset: int, length: int) -> bytes:
        with open(path, "rb") as stream:
            stream.seek(offset)
            return stream.read(length)

    @contextlib.contextmanager
    def create(self, path: str, *, sync: bool = True) -> Iterator[BinaryIO]:
        """A seekable stream that appears at `path` whole when the block ends, or not at all.

        With `sync` it is on the disk by then, so a manifest written later never names what a power cut lost.
        """
        folder = os.path.dirname(path) or "."
        make_folder(folder)
        unfinished = os.path.join(folder, UNFINISHED_PREFIX + uuid.uuid4().hex)
        try:
            with open(unfinished, "wb", buffering=0) as file:
                # A writer may close the stream that it is given, so that is not the file itself.
                with open(file.fileno(), "wb", closefd=False) as stream:
                    yield stream
                if sync:
                    os.fsync(file.fileno())
            os.replace(unfinished, path)
            if sync:
                _sync_folder(folder)
        except BaseException as error:
            with contextlib.suppress(OSError):
                os.unlink(unfinished)
            if isinstance(error, OSError) and error.errno and error.filename in (None, unfinished):
                error.filename = path
            raise

    def info(self, path: str) -> FileInfo | None:
        """None unless `path`, taken literally, is a file."""
        try:
            found = os.stat(path)
        except OSError as error:
            if error.errno not in (errno.ENOENT, errno.ENOTDIR, errno.ELOOP):
                raise
            return None
        if not stat.S_ISREG(found.st_mode):
            return None
        return FileInfo(path, found.st_size, f"{found.st_mtime_ns}:{found.st_ctime_ns}")

    def walk(self, folder: str) -> Sequence[FileInfo]:
        """Every file below `folder`, by path; none if it is no folder. An unreadable folder raises."""

        def fail(error: OSError) -> None:
            raise error

        if not os.path.isdir(folder):
            return []
        paths: list[str] = []
        entered = set()
        for parent, folders, names in os.walk(folder, onerror=fail, followlinks=True):
            folders.sort()
            if (real := os.path.realpath(parent)) in entered:
                folders.clear()
                continue
            entered.add(real)
            paths += map(os.path.join(parent, "").__add__, names)
        paths.sort()
        return self._described(paths)

    def glob(self, pattern: str) -> Sequence[FileInfo]:
        """The files that match, and those below folders that match, by path."""
        found: set[str] = set()
        for path in glob.iglob(pattern, recursive=True):
            found.update(paths_of(self.walk(path)) if os.path.isdir(path) else [path])
        return self._described(sorted(found))

    def _described(self, paths: Iterable[str]) -> Sequence[FileInfo]:
        return packed(rows_of(filter(None, map(self.info, paths))))

    def delete(self, path: str) -> None:
        """Removes a file, if it is there."""
        with contextlib.suppress(FileNotFoundError):
            os.unlink(path)

    def move(self, path: str, new: str) -> None:
        """Gives a file another name in a folder that exists."""
        if is_url(path):
            with self.open(path) as old, self.create(new) as copy:
                shutil.copyfileobj(old, copy, 1 << 20)
            self.delete(path)
        else:
            os.replace(path, new)
            _sync_folder(os.path.dirname(new))

    def delete_folder(self, folder: str) -> None:
        """Removes a folder of our own, with all below it."""
        if is_url(folder):
            for file in self.walk(folder):
                self.delete(file.path)
        elif os.path.isdir(folder):
            shutil.rmtree(folder)

    def children(self, folder: str) -> list[str]:
        """The paths of the files directly in `folder`."""
        if is_url(folder):
            return [file.path for file in self.walk(folder) if os.path.dirname(file.path) == folder]
        if not os.path.isdir(folder):
            return []
        with os.scandir(folder) as found:
            return sorted(entry.path for entry in found if entry.is_file())

    def local_copy(self, path: str) -> str:
        """A path on this machine with the content of `path`, which must never change."""
        return path

    def checksum(self, path: str) -> str:
        """The file's SHA-256."""
        with self.open(path) as stream:
            return hashlib.file_digest(cast(io.BufferedIOBase, stream), "sha256").hexdigest()

    def read_json(self, path: str) -> Any:
        with self.open(path) as stream:
            return from_json(stream.read())

    def write_json(self, path: str, value: Any, *, indent: bool = False, sync: bool = True) -> None:
        with self.create(path, sync=sync) as stream:
            stream.write(to_json(value, indent=indent) + b"\n")


LOCAL = FileSystem()
