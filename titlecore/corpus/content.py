"""What a file holds, whatever it is called and however it is compressed.

A digest is the sum of the hashes of the content's blocks. Workers hash the blocks that start in their own
slices, and the sum is the same however the file was cut.
"""

import contextlib
import errno
import hashlib
import io
import re
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO, NamedTuple

from titlecore import pickling
from titlecore.formats.compression import Allowance, compression_of, decompressed
from titlecore.formats.faults import BadFile, OutsideError
from titlecore.formats.options import ReadOptions
from titlecore.formats.reading import MAX_LAYERS
from titlecore.formats.streams import StoredFile, Stream, blocks
from titlecore.storage import FileInfo, FileSystem

# Starts the digest of a file of which only the beginning was read. Where no more could be, because the
# compression is damaged, there follow the digests of that beginning and of the stored bytes.
PARTIAL = "part-"
NO_BLOCKS = "0" * 32  # The digest of a slice in which no block is hashed.
RECORD_ENDS = b"\r\n\x1d"  # The last is MARC's.
_RECORD_END = re.compile(b"[%s]" % RECORD_ENDS)
_BLOCK = 1 << 20
_HEAD = 4096
_ZIP = b"PK\x03\x04"
_SMALL = 1 << 16


@pickling.by_fields
@dataclass(frozen=True, slots=True)
class Content:
    """`size` and `digest` are those of the decompressed bytes. `digest` is empty until they have been hashed.

    `head` stands for the first records. It finds the few contents that a file could be, or have grown from,
    without reading the whole file. Format 1 stored no `head`, and took a compressed file as it was stored.
    """

    size: int
    digest: str = ""
    head: str | None = None
    format: str | None = None

    @property
    def is_partial(self) -> bool:
        return self.digest.startswith(PARTIAL)

    @property
    def beginning(self) -> str | None:
        """The digest of the first `size` bytes of any file that continues this one, if that is known."""
        if not self.is_partial:
            return self.digest
        readable, is_damaged, _ = self.digest.removeprefix(PARTIAL).partition("-")
        return readable if is_damaged else None


def changed_meanwhile(path: str) -> OSError:
    return OSError(errno.EIO, "the file changed while it was being read; run the job again", path)


class AsListed(FileSystem):
    """Opens one file as it was when it was listed. What has been appended since is out of sight.

    A small file is fetched only once, however often it is opened.
    """

    def __init__(self, file: FileInfo, files: FileSystem) -> None:
        self._file, self._files = file, files
        self._data: bytes | None = None
        self._bounded: _Bounded | None = None

    def open(self, path: str) -> Any:
        if self._data is None:
            self._bounded = _Bounded(self._files.open(path), self._file)
            if self._file.size > _SMALL:
                return self._bounded
            with self._bounded as stream:
                self._data = stream.read()
        return io.BytesIO(self._data)

    @property
    def position(self) -> int:
        """How far the reading has come."""
        return self._bounded.tell() if self._bounded else 0


class _Bounded(io.RawIOBase):
    def __init__(self, stream: BinaryIO, file: FileInfo) -> None:
        self._stream, self._file, self._position = stream, file, 0

    def read(self, size: int | None = -1) -> bytes:
        left = max(self._file.size - self._position, 0)
        wanted = left if size is None or size < 0 else min(size, left)
        if len(data := self._stream.read(wanted)) < wanted:
            raise changed_meanwhile(self._file.path)
        self._position += wanted
        return data

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = self._stream.seek(offset + (0, self._position, self._file.size)[whence])
        return self._position

    def tell(self) -> int:
        return self._position

    def close(self) -> None:
        self._stream.close()


@contextlib.contextmanager
def _opened(file: FileInfo, files: FileSystem) -> Iterator[Stream]:
    """The content. Its `stored` is None if the file is compressed, which a zip of one file is too."""
    try:
        with AsListed(file, files).open(file.path) as stored:
            stream = Stream.of(StoredFile(stored))
            allowance = Allowance(file.size, ReadOptions.max_record_bytes)
            if stream.head.startswith(_ZIP):
                stream = _unzipped(stream, allowance)
            for _ in range(MAX_LAYERS):
                if kind := compression_of(stream.head):
                    stream = Stream(decompressed(stream, kind, allowance))
            yield stream
    except OutsideError as failure:
        raise failure.error from None


def _unzipped(stream: Stream, allowance: Allowance) -> Stream:
    stored: Any = stream.stored
    damage = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError)

    def chunks(member: BinaryIO) -> Iterator[bytes]:
        allowance.spend(stored.size, 0)
        try:
            for block in blocks(member):
                allowance.spend(0, len(block))
                yield block
        except damage as error:
            raise BadFile("damaged file", str(error)) from None

    with contextlib.suppress(*damage):
        archive = zipfile.ZipFile(stored)
        [name] = [each for each in archive.namelist() if not re.search("/$|^__MACOSX/", each)]
        member: Any = archive.open(name)
        return Stream(chunks(member))
    stream.jump(0)
    return stream


class Glance(NamedTuple):
    """The first bytes of a file's content."""

    data: bytes
    is_compressed: bool

    @property
    def head(self) -> str:
        """That of a short file leaves out an unfinished last record, so that `earlier_heads` can find it."""
        last = max(map(self.data.rfind, RECORD_ENDS)) if len(self.data) < _HEAD else 0
        return _short_hash(self.data[:last].rstrip(RECORD_ENDS) if last > 0 else self.data)

    def earlier_heads(self) -> set[str]:
        """Every `head` that the file may have had while it was shorter, and its own."""
        ends = [found.start() for found in _RECORD_END.finditer(self.data)]
        return {self.head, *(_short_hash(self.data[:end]) for end in ends)}


def _short_hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def glance(file: FileInfo, files: FileSystem) -> Glance:
    with files.open(file.path) as stored:  # A plain file is spared the layers.
        data = stored.read(size := min(file.size, _HEAD))
    if len(data) == size and not data.startswith(_ZIP) and not compression_of(data):
        return Glance(data, False)
    with _opened(file, files) as stream:
        return Glance(stream.head[:_HEAD], stream.stored is None)


class Measure(NamedTuple):
    """`beginnings` has the digest of the first n bytes, for each n that was asked for and that there are."""

    size: int
    digest: str
    beginnings: dict[int, str]


class Meter:
    """Measures the content whose blocks pass through it. `result` is None until the last has passed."""

    def __init__(self, beginnings: Collection[int] = ()) -> None:
        self._wanted = sorted(beginnings, reverse=True)
        self._size, self._finished, self._block = 0, add_digests([]), _block_hash(0)
        self._beginnings: dict[int, str] = {}
        self.result: Measure | None = None

    def watch(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        for chunk in chunks:
            left = memoryview(chunk)
            while left:
                stop = min([self._size + len(left), (self._size // _BLOCK + 1) * _BLOCK, *self._wanted[-1:]])
                self._block.update(left[: stop - self._size])
                left, self._size = left[stop - self._size :], stop
                if stop % _BLOCK == 0:
                    self._finished = add_digests([self._finished, self._block.hexdigest()[:32]])
                    self._block = _block_hash(stop)
                if stop in self._wanted[-1:]:
                    self._beginnings[self._wanted.pop()] = self._digest()
            yield chunk
        self.result = self.so_far()

    def so_far(self) -> Measure:
        return Measure(self._size, self._digest(), self._beginnings)

    def _digest(self) -> str:
        last = [self._block.hexdigest()[:32]] if self._size % _BLOCK else []
        return add_digests([self._finished, *last])


def measure(file: FileInfo, files: FileSystem, beginnings: Collection[int] = ()) -> Measure:
    """Reads the whole content once. That of a damaged compressed file is partial."""
    meter = Meter(beginnings)
    with _opened(file, files) as stream, contextlib.suppress(BadFile):
        for _ in meter.watch(blocks(stream)):
            pass
    if meter.result:
        return meter.result
    size, readable, found = meter.so_far()
    return Measure(size, f"{PARTIAL}{readable}-{range_digest(file, 0, file.size, files)}", found)


def holds(file: FileInfo, content: Content, files: FileSystem, *, or_more: bool = False) -> bool:
    """Whether the file has this content, or with `or_more` begins with it."""
    found = measure(file, files, [content.size])
    if content.digest in (found.digest, or_more and found.beginnings.get(content.size)):
        return True
    as_stored = not content.head and file.size == content.size
    return as_stored and range_digest(file, 0, file.size, files) == content.digest


def range_digest(file: FileInfo, start: int, end: int, files: FileSystem) -> str:
    """Of the blocks of the stored bytes that start in the range."""
    hashes = []
    with AsListed(file, files).open(file.path) as stream:
        for offset in range(-(-start // _BLOCK) * _BLOCK, end, _BLOCK):
            stream.seek(offset)
            hashed = _block_hash(offset)
            hashed.update(stream.read(_BLOCK))
            hashes.append(hashed.hexdigest()[:32])
    return add_digests(hashes)


def _block_hash(offset: int) -> Any:
    return hashlib.sha256(offset.to_bytes(8, "little"))


def add_digests(digests: Iterable[str]) -> str:
    return f"{sum(int(digest, 16) for digest in digests) % 2**128:032x}"


def read_content(file: FileInfo, start: int, length: int, files: FileSystem) -> bytes:
    """Some bytes of the content. A compressed file has to be read up to them."""
    with _opened(file, files) as stream:
        if stream.stored:
            stream.jump(start)
        while stream.tell() < start and stream.read(min(start - stream.tell(), _BLOCK)):
            pass
        return stream.read(length)
