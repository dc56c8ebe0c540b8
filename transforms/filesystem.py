"""Local paths and the URLs of Beam's file systems, behind `titlecore.storage.FileSystem`."""

from __future__ import annotations

import contextlib
import errno
import fnmatch
import functools
import hashlib
import importlib.util
import io
import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO

from titlecore.storage import LOCAL, FileInfo, FileSystem, cache_folder, is_url

_BLOCK = 1 << 20
_EXTRAS = {"s3": "aws", "gs": "gcp", "hdfs": "hadoop", "azfs": "azure"}
_STATUS_ERRNO = {403: errno.EACCES, 404: errno.ENOENT}


class BeamFileSystem(FileSystem):
    """Adds `s3://`, `gs://`, `hdfs://` and any other scheme that Beam has a file system for.

    `options` are Beam's `PipelineOptions` or their flags; without them, those of the running pipeline
    apply. Beam is imported when the first URL is used.
    """

    def __init__(self, options: Any = None) -> None:
        if options is not None and not isinstance(options, Sequence):
            options = _as_flags(options)
        self._flags = None if options is None else tuple(options)

    def open(self, path: str) -> BinaryIO:
        if not is_url(path):
            return super().open(path)
        with self._store(path) as store:
            return io.BufferedReader(_Reader(store, self._existing(path)), _BLOCK)

    def read_range(self, path: str, offset: int, length: int) -> bytes:
        if not is_url(path):
            return super().read_range(path, offset, length)
        with self._store(path) as store:
            return store.read(path, offset, length) if length else b""

    @contextlib.contextmanager
    def create(self, path: str, *, sync: bool = True) -> Iterator[BinaryIO]:
        if not is_url(path):
            with super().create(path, sync=sync) as stream:
                yield stream
            return
        with tempfile.TemporaryFile() as spool:
            try:
                # A writer may close the stream that it is given, so that is not the spool itself.
                with open(spool.fileno(), "wb", closefd=False) as stream:
                    yield stream
            except OSError as error:
                if error.errno and not error.filename:
                    error.filename = f"{tempfile.gettempdir()} (writing {path})"
                raise
            spool.seek(0)
            with self._store(path) as store:
                store.upload(spool, path)

    def info(self, path: str) -> FileInfo | None:
        if not is_url(path):
            return super().info(path)
        with self._store(path) as store:
            return None if path.endswith("/") or path.count("/") < 3 else store.info(path)

    def walk(self, folder: str) -> list[FileInfo]:
        if not is_url(folder):
            return super().walk(folder)
        return self._list(folder.removesuffix("/") + "/")

    def glob(self, pattern: str) -> list[FileInfo]:
        if not is_url(pattern):
            return super().glob(pattern)
        if literal := self.info(pattern):
            return [literal]
        prefix = re.split(r"[*?\[]", pattern)[0]
        if (below := self.walk(pattern)) or prefix == pattern:
            return below
        if prefix.count("/") < 3:
            raise OSError(errno.EINVAL, "a bucket's name cannot be a pattern", pattern)
        wanted = pattern.rstrip("/").split("/")
        return [file for file in self._list(prefix) if _matches(wanted, file.path.split("/"))]

    def delete(self, path: str) -> None:
        if not is_url(path):
            super().delete(path)
            return
        with self._store(path) as store:
            store.delete(path)

    def local_copy(self, path: str) -> str:
        if not is_url(path):
            return path
        file = self._existing(path)
        key = hashlib.sha256(repr(file).encode()).hexdigest()[:32]
        copy = os.path.join(cache_folder(), "files", f"{key}-{path.rpartition('/')[2][-50:]}")
        held = LOCAL.info(copy)
        if not held or held.size != file.size:
            with self.open(path) as source, LOCAL.create(copy) as target:
                shutil.copyfileobj(source, target, 16 * _BLOCK)
        return copy

    def _existing(self, path: str) -> FileInfo:
        if found := self.info(path):
            return found
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)

    def _list(self, prefix: str) -> list[FileInfo]:
        with self._store(prefix) as store:
            # Consoles make empty objects such as `a/` to stand for folders.
            files = [file for file in store.list(prefix) if not file.path.endswith("/")]
        return sorted(files, key=lambda file: file.path)

    @contextlib.contextmanager
    def _store(self, path: str) -> Iterator[_Store]:
        with _naming(path):
            flags = _running_flags() if self._flags is None else self._flags
            yield _connect(path.partition("://")[0], flags, os.getpid())


def _as_flags(options: Any) -> tuple[str, ...]:
    """From `PipelineOptions` or a dictionary of them. File systems have only text options and switches."""
    values = options if isinstance(options, dict) else options.get_all_options(drop_default=True)
    return tuple(
        f"--{name}" if value is True else f"--{name}={value}"
        for name, value in values.items()
        if value is True or isinstance(value, str)
    )


def _running_flags() -> tuple[str, ...]:
    from apache_beam.io.filesystems import FileSystems
    from apache_beam.options.value_provider import RuntimeValueProvider

    options = FileSystems._pipeline_options or RuntimeValueProvider.runtime_options or {}
    return _as_flags(options) if isinstance(options, dict) else _cached_flags(options)


_cached_flags = functools.lru_cache(maxsize=1)(_as_flags)


def _matches(pattern: Sequence[str], names: Sequence[str]) -> bool:
    """Whether a path, or a folder above it, matches by the rules of a local recursive glob."""
    if not pattern or not names:
        return not pattern
    hidden = names[0].startswith(".") and not pattern[0].startswith(".")
    if pattern[0] == "**":
        return _matches(pattern[1:], names) or (not hidden and _matches(pattern, names[1:]))
    return not hidden and fnmatch.fnmatchcase(names[0], pattern[0]) and _matches(pattern[1:], names[1:])


def _http_status(error: BaseException) -> int | None:
    response = getattr(error, "response", None)
    return response.get("ResponseMetadata", {}).get("HTTPStatusCode") if isinstance(response, dict) else None


@contextlib.contextmanager
def _naming(path: str) -> Iterator[None]:
    """Turns whatever a client library raises into an `OSError` that names the path."""
    try:
        yield
    except Exception as error:
        causes = getattr(error, "exception_details", None) or {path: error}  # As in a BeamIOError.
        cause = next(iter(causes.values()))
        number = getattr(cause, "errno", None) or _STATUS_ERRNO.get(_http_status(cause) or 0, errno.EIO)
        raise OSError(number, getattr(cause, "strerror", None) or str(cause), path) from error


@functools.lru_cache(maxsize=16)
def _connect(scheme: str, flags: tuple[str, ...], process: int) -> _Store:
    """One client for each process: a forked worker must not share its parent's connections."""
    from apache_beam.io.filesystem import FileSystem as BeamSystem
    from apache_beam.options.pipeline_options import PipelineOptions

    systems = {system.scheme(): system for system in BeamSystem.get_all_subclasses()}
    missing = f"{scheme}:// needs more packages: pip install 'apache-beam[{_EXTRAS.get(scheme)}]'"
    if scheme not in systems and scheme not in _EXTRAS:
        known = ", ".join(f"{name}://" for name in _EXTRAS)
        raise OSError(errno.EPROTONOSUPPORT, f"no file system reads {scheme}:// (known: {known})")
    if scheme not in systems or (scheme == "s3" and not importlib.util.find_spec("boto3")):
        raise OSError(errno.EPROTONOSUPPORT, missing)
    options = PipelineOptions(list(flags))
    if scheme == "s3":
        from apache_beam.io.aws.clients.s3 import boto3_client

        return _S3Store(boto3_client.Client(options).client)
    try:
        return _Store(systems[scheme](options))
    except ImportError:
        raise OSError(errno.EPROTONOSUPPORT, missing) from None


class _Store:
    """Any Beam file system."""

    def __init__(self, client: Any) -> None:
        self._client = client

    def read(self, path: str, offset: int, length: int, stamp: str | None = None) -> bytes:
        """A store that can tell returns nothing when the file no longer has `stamp`."""
        with self._client.open(path, compression_type="uncompressed") as stream:
            stream.seek(offset)
            # Beam's buffer reads 16 MB ahead. The stream below it fetches only what is asked for.
            raw, content = getattr(stream, "raw", stream), bytearray()
            while len(content) < length and (piece := raw.read(length - len(content))):
                content += piece
            return bytes(content)

    def upload(self, source: BinaryIO, path: str) -> None:
        # An object appears only when it is complete, but a file in a real folder appears at once.
        folder, _, name = path.rpartition("/")
        target = f"{folder}/.unfinished-{os.urandom(16).hex()}" if self._client.has_dirs() else path
        with self._client.create(target, compression_type="uncompressed") as stream:
            shutil.copyfileobj(source, stream, _BLOCK)
        if target != path:
            self.delete(path)
            self._client.rename([target], [path])

    def info(self, path: str) -> FileInfo | None:
        if not self._client.exists(path):
            return None
        found = self._client.metadata(path)
        return None if self._is_folder(found) else self._described(found)

    def list(self, prefix: str) -> Iterator[FileInfo]:
        """Every file whose path starts with `prefix`. Beam's `match` would take `[` for a pattern."""
        start = prefix.rpartition("/")[0] if self._client.has_dirs() else prefix
        if self._client.has_dirs() and (not self._client.exists(start) or self.info(start)):
            return
        for found in self._client._list(start):
            if not found.path.startswith(prefix):
                continue
            if self._is_folder(found):
                yield from self.list(found.path + "/")
            else:
                yield self._described(found)

    def delete(self, path: str) -> None:
        if self.info(path):
            self._client.delete([path])

    def _is_folder(self, found: Any) -> bool:
        """Beam describes a folder as an empty file, but only a folder can be listed."""
        if found.size_in_bytes or not self._client.has_dirs():
            return False
        try:
            next(iter(self._client._list(found.path)), None)
        except OSError:
            return False
        return True

    @staticmethod
    def _described(found: Any) -> FileInfo:
        return FileInfo(found.path, found.size_in_bytes, repr(found.last_updated_in_seconds))


class _S3Store(_Store):
    """S3 through the boto3 client that Beam configures.

    Beam's own wrapper makes a new client for every call, lists no etags, and retries an unreachable
    endpoint for hours.
    """

    @staticmethod
    def _address(path: str) -> dict[str, str]:
        bucket, _, key = path.removeprefix("s3://").partition("/")
        return {"Bucket": bucket, "Key": key}

    def read(self, path: str, offset: int, length: int, stamp: str | None = None) -> bytes:
        span = f"bytes={offset}-{offset + length - 1}"
        try:
            found = self._client.get_object(**self._address(path), Range=span)
        except Exception as error:
            if _http_status(error) == 416:  # The range starts past the end.
                return b""
            raise
        with contextlib.closing(found["Body"]) as body:
            return body.read() if stamp in (None, found["ETag"].strip('"')) else b""

    def upload(self, source: BinaryIO, path: str) -> None:
        from boto3.s3.transfer import TransferConfig

        self._client.upload_fileobj(source, **self._address(path), Config=TransferConfig(use_threads=False))

    def info(self, path: str) -> FileInfo | None:
        try:
            found = self._client.head_object(**self._address(path))
        except Exception as error:
            if _http_status(error) == 404:
                return None
            raise
        return FileInfo(path, found["ContentLength"], found["ETag"].strip('"'))

    def list(self, prefix: str) -> Iterator[FileInfo]:
        bucket, start = self._address(prefix).values()
        for page in self._client.get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=start):
            for found in page.get("Contents", ()):
                yield FileInfo(f"s3://{bucket}/{found['Key']}", found["Size"], found["ETag"].strip('"'))

    def delete(self, path: str) -> None:
        self._client.delete_object(**self._address(path))


class _Reader(io.RawIOBase):
    """A seekable stream over ranged reads."""

    def __init__(self, store: _Store, file: FileInfo) -> None:
        self._store, self._file, self._position = store, file, 0
        self.name = file.path

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position = offset + (0, self._position, self._file.size)[whence]
        if position < 0:
            raise OSError(errno.EINVAL, "seek before the start of the file", self.name)
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        content = self._take(len(buffer))
        buffer[: len(content)] = content
        return len(content)

    def readall(self) -> bytes:
        return self._take(self._file.size)

    def _take(self, length: int) -> bytes:
        length = min(length, self._file.size - self._position)
        if length <= 0:
            return b""
        with _naming(self.name):
            content = self._store.read(self.name, self._position, length, self._file.stamp)
        if len(content) < length:
            raise OSError(errno.EIO, "the file changed while it was being read", self.name)
        self._position += length
        return content
