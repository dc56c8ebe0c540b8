"""Local paths and the URLs of object stores, behind `titlecore.storage.FileSystem`."""

import contextlib
import errno
import functools
import hashlib
import io
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from typing import Any, BinaryIO

from titlecore.storage import LOCAL, FileInfo, FileSystem, cache_folder, is_url
from transforms.stores import STORES

_BLOCK = 1 << 20


class BeamFileSystem(FileSystem):
    """Adds `s3://`, `gs://`, `azfs://` and `hdfs://`, with the URLs and options that Beam uses for them.

    `options` are Beam's `PipelineOptions` or their flags, and travel to the workers with this object. Beam
    and the store's library are imported when the first URL is used.
    """

    def __init__(self, options: Any = ()) -> None:
        self._flags = tuple(options) if isinstance(options, Sequence) else _as_flags(options)

    def open(self, path: str) -> BinaryIO:
        if not is_url(path):
            return super().open(path)
        with self._client(path) as (client, name):
            stream = client.open(name, cache_type="none")
        stream.cache.fetcher = functools.partial(_fetch, path, stream.size, stream.cache.fetcher)
        return io.BufferedReader(stream, _BLOCK)

    def read_range(self, path: str, offset: int, length: int) -> bytes:
        if not is_url(path):
            return super().read_range(path, offset, length)
        try:
            with self._client(path) as (client, name):
                return client.cat_file(name, start=offset, end=offset + length) if length else b""
        except OSError:
            if (file := self.info(path)) and offset >= file.size:  # Stores refuse a range past the end.
                return b""
            raise

    @contextlib.contextmanager
    def create(self, path: str, *, sync: bool = True) -> Iterator[BinaryIO]:
        if not is_url(path):
            with super().create(path, sync=sync) as stream:
                yield stream
            return
        with tempfile.TemporaryFile() as spool:  # It has no name, so a killed job leaves nothing behind.
            try:
                # A writer may close the stream that it is given, so that is not the spool itself.
                with open(spool.fileno(), "wb", closefd=False) as stream:
                    yield stream
            except OSError as error:
                if error.errno and not error.filename:
                    error.filename = f"{tempfile.gettempdir()} (writing {path})"
                raise
            spool.seek(0)
            with self._client(path) as (client, name):
                client.put_file(f"/dev/fd/{spool.fileno()}", name)

    def info(self, path: str) -> FileInfo | None:
        if not is_url(path):
            return super().info(path)
        with contextlib.suppress(FileNotFoundError), self._client(path) as (client, name):
            found = not path.endswith("/") and client.info(name)
            if found and found["type"] == "file" and (found["size"] or not self.walk(path)):
                return _described(path, found)
        return None

    def walk(self, folder: str) -> Sequence[FileInfo]:
        return self._list(folder.removesuffix("/") + "/") if is_url(folder) else super().walk(folder)

    def glob(self, pattern: str) -> Sequence[FileInfo]:
        if not is_url(pattern):
            return super().glob(pattern)
        from wcmatch import glob

        if literal := self.info(pattern):
            return [literal]
        prefix = re.split(r"[*?\[]", pattern)[0]
        if (below := self.walk(pattern)) or prefix == pattern:
            return below
        matches = glob.compile(pattern, flags=glob.GLOBSTAR).match
        return [
            file
            for file in self._list(prefix)
            if any(matches(file.path[: step.end()]) for step in re.finditer("/|$", file.path))
        ]

    def delete(self, path: str) -> None:
        if not is_url(path):
            super().delete(path)
        else:
            with contextlib.suppress(FileNotFoundError), self._client(path) as (client, name):
                client.rm_file(name)

    def local_copy(self, path: str) -> str:
        if not is_url(path):
            return path
        if not (file := self.info(path)):
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)
        key = hashlib.sha256(repr(file).encode()).hexdigest()[:32]
        copy = os.path.join(cache_folder(), "files", f"{key}-{path.rpartition('/')[2][-50:]}")
        held = LOCAL.info(copy)
        if not held or held.size != file.size:
            with self.open(path) as source, LOCAL.create(copy) as target:
                shutil.copyfileobj(source, target, 16 * _BLOCK)
        return copy

    def _list(self, prefix: str) -> list[FileInfo]:
        """Every file whose URL starts with `prefix`. An empty object `a` or `a/` may stand for a folder."""
        with self._client(prefix) as (client, name):
            if "/" not in name:
                raise OSError(errno.EINVAL, "a URL needs the full name of a bucket")
            bucket, start = name.split("/", 1)
            found = client.find(bucket, prefix=start, detail=True)
        root = prefix.removesuffix(name)
        entries = {root + key.lstrip("/"): each for key, each in found.items()}
        folders = {url[: slash.start()] for url in entries for slash in re.finditer("/", url)}
        return [
            _described(url, each)
            for url, each in sorted(entries.items())
            if each["type"] == "file" and url.startswith(prefix) and not url.endswith("/")
            if each["size"] or url not in folders
        ]

    @contextlib.contextmanager
    def _client(self, url: str) -> Iterator[tuple[Any, str]]:
        """The store's client, and its name for `url`, which starts with the bucket."""
        with _naming(url):
            scheme, _, name = url.partition("://")
            account = ""
            if scheme == "azfs" or (scheme == "hdfs" and "--hdfs_full_urls" in self._flags):
                account, _, name = name.partition("/")
            yield _connect(scheme, account, self._flags, os.getpid()), name.lstrip("/")


def _fetch(url: str, size: int, fetcher: Callable[[int, int], bytes], start: int, end: int) -> bytes:
    """Asks for no bytes past the end: gcsfs would answer a long range of that kind with none at all."""
    with _naming(url):
        if len(content := fetcher(start, end := min(end, size))) != end - start:
            raise OSError(errno.EIO, "the file changed while it was being read")
    return content


def _described(url: str, found: dict[str, Any]) -> FileInfo:
    return FileInfo(url, found["size"], str(found[STORES[url.partition(":")[0]].stamp]).strip('"'))


@functools.cache
def _connect(scheme: str, account: str, flags: tuple[str, ...], process: int) -> Any:
    """One client for each process. A forked one must neither use nor close the connections of its parent."""
    from apache_beam.options.pipeline_options import PipelineOptions

    if not (store := STORES.get(scheme)):
        known = ", ".join(f"{name}://" for name in STORES)
        raise OSError(errno.EPROTONOSUPPORT, f"no file system reads {scheme}:// (known: {known})")
    try:
        return store.connect(PipelineOptions(list(flags)).get_all_options(), account)
    except ImportError as error:
        advice = f"{scheme}:// needs more packages ({error}): pip install {store.packages}"
        raise OSError(errno.EPROTONOSUPPORT, advice) from None


@contextlib.contextmanager
def _naming(url: str) -> Iterator[None]:
    """Turns whatever a client library raises into an `OSError` that names the file."""
    try:
        yield
    except FileNotFoundError as error:
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), url) from error
    except Exception as error:
        number = errno.EACCES if isinstance(error, PermissionError) else getattr(error, "errno", None)
        cause = getattr(error, "strerror", None) or " ".join(str(error).split())[:300] or repr(error)
        raise OSError(number or errno.EIO, cause, url) from error


def _as_flags(options: Any) -> tuple[str, ...]:
    """File systems have only text options and switches."""
    return tuple(
        f"--{name}" if value is True else f"--{name}={value}"
        for name, value in options.get_all_options(drop_default=True).items()
        if value is True or isinstance(value, str)
    )
