"""zip and tar archives. Members are streamed, never unpacked, and one bad member costs only itself."""

from __future__ import annotations

import struct
import tarfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from titlecore.formats import decoding
from titlecore.formats.compression import decompressor
from titlecore.formats.faults import BadFile, Truncated, blame
from titlecore.formats.source import Source
from titlecore.formats.streams import BLOCK_BYTES, Stream
from titlecore.records import Document

_LOCAL_HEADER = struct.Struct("<4s2xHH4xIIIHH")
_METHODS = {8: "deflate", 12: "bzip2", 93: "zstd", 95: "xz"}
_ENCRYPTED, _SIZES_FOLLOW, _UTF8_NAME = 0x1, 0x8, 0x800
Member = tuple[str, Iterator[bytes]]


def read(
    source: Source, kind: str, read_member: Callable[[Source], Iterator[Document]]
) -> Iterator[Document]:
    if kind == "tar":
        yield from _each(source, _tar_members(source), read_member)
        return
    with source.seekable(partial=True) as file:
        try:
            listed = zipfile.ZipFile(file).infolist()
        except Exception as error:
            blame(error)
            listed = None
        if listed is None:
            yield from _each(source, _salvaged_members(file, source), read_member)
            return
        names = {entry.filename for entry in listed}
        if {"xl/workbook.xml", "[Content_Types].xml"} <= names:
            from titlecore.formats import xlsx

            yield from xlsx.read_workbook(file, source)
        elif "[Content_Types].xml" in names or {"mimetype", "content.xml"} <= names:
            raise BadFile("unsupported format", "it is an office document; save it as xlsx, CSV or text")
        else:
            members = ((_name(entry), _listed_content(file, entry, source)) for entry in listed)
            yield from _each(source, members, read_member)


def _each(
    source: Source, members: Iterator[Member], read_member: Callable[[Source], Iterator[Document]]
) -> Iterator[Document]:
    seen: Counter[int] = Counter()
    for name, content in members:
        parts = name.split("/")
        if not parts[-1]:
            continue
        if parts[-1].startswith(".") or "__MACOSX" in parts or parts[-1] in ("Thumbs.db", "desktop.ini"):
            source.skip("hidden file")
            continue
        seen[hash(name)] += 1
        times = seen[hash(name)]  # An archive may hold a name twice, and ids must differ.
        yield from read_member(source.inner(Stream(content), name if times == 1 else f"{times}:{name}"))
    if not seen:
        source.skip("file without records")


def _decoded_name(name: bytes) -> str:
    """Windows writes names in its own code page."""
    return decoding.decode(name, decoding.choose(name, declared="gb18030"))


def _name(entry: zipfile.ZipInfo) -> str:
    if entry.flag_bits & _UTF8_NAME or entry.filename.isascii():
        return entry.filename
    return _decoded_name(entry.filename.encode("cp437", "replace"))


def _listed_content(file: Any, entry: zipfile.ZipInfo, source: Source) -> Iterator[bytes]:
    """`zipfile` itself would expand a bzip2 or LZMA member without bound."""
    if entry.flag_bits & _ENCRYPTED:
        raise BadFile("unsupported format", "the member is encrypted")
    try:
        file.seek(entry.header_offset)
        *_, name_size, extra_size = _LOCAL_HEADER.unpack(file.read(_LOCAL_HEADER.size))
        file.read(name_size + extra_size)
    except (OSError, ValueError, struct.error) as error:
        fault = BadFile("damaged file", "the member is not where the zip's directory says")
        raise blame(error, fault) from None
    checksum = 0
    for block in _content(file, entry.compress_type, entry.compress_size, source):
        checksum = zlib.crc32(block, checksum)
        yield block
    if checksum != entry.CRC:
        raise BadFile("damaged file", "the member's checksum is wrong, so its records may be too")


def _content(file: Any, method: int, size: int | None, source: Source) -> Iterator[bytes]:
    """Leaves `file` just after the member's data. Where `size` is unknown, the data shows its own end."""
    if method not in (0, 14, *_METHODS) or (size is None and method not in _METHODS):
        raise BadFile("unsupported format", f"the member cannot be read with zip method {method}")
    member = decompressor(_METHODS[method]) if method in _METHODS else None
    lzma = zipfile.LZMADecompressor() if method == 14 else None  # type: ignore[attr-defined]
    left = 1 << 62 if size is None else size
    while not member.eof if member else left:
        data = b""
        if member is None or member.needs_input:
            data = file.read(min(left, 256 if lzma else 1 << 14))
            if not data and size == 0:
                return
            if not data:
                raise Truncated("the zip member ends early")
            left -= len(data)
        try:
            block = (
                member.decompress(data, BLOCK_BYTES) if member else lzma.decompress(data) if lzma else data
            )
        except Exception as error:
            raise blame(error, Truncated(f"in the zip member: {error}", "damaged file")) from None
        source.allowance.spend(len(data), len(block))
        yield block
    if member:
        file.seek(-len(member.unused_data), 1)


def _salvaged_members(file: Any, source: Source) -> Iterator[Member]:
    """A zip's directory is at its end, so a truncated one is walked from the front."""
    file.seek(0)
    while len(header := file.read(_LOCAL_HEADER.size)) == _LOCAL_HEADER.size:
        magic, flags, method, _, size, _, name_size, extra_size = _LOCAL_HEADER.unpack(header)
        if magic != b"PK\x03\x04" or flags & _ENCRYPTED:
            break
        name = _decoded_name(file.read(name_size + extra_size)[:name_size])
        if name.startswith(("[Content_Types]", "docProps/", "xl/", "_rels/")):
            raise Truncated("the workbook has no end")
        known = not flags & _SIZES_FOLLOW and size != 0xFFFFFFFF
        finished: list[bool] = []
        content = _noting_end(_content(file, method, size if known else None, source), finished)
        yield name, content
        for _ in content:
            pass
        if not finished:  # The member has reported the cut.
            return
        if flags & _SIZES_FOLLOW:
            after = file.read(28)
            following = after.find(b"PK\x03\x04", 12)
            file.seek(following - len(after) if following >= 0 else 0, 1)
    raise Truncated("the zip's directory is missing, so members may be too")


def _noting_end(content: Iterator[bytes], finished: list[bool]) -> Iterator[bytes]:
    yield from content
    finished.append(True)


class _UpToFault:
    """Ends where the stream's fault is, so that `tarfile` hands over the bytes before it."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream

    def read(self, size: int) -> bytes:
        try:
            return self._stream.read(size)
        except BadFile:
            return b""


def _tar_members(source: Source) -> Iterator[Member]:
    ends: list[str] = []

    class Header(tarfile.TarInfo):
        """`tarfile` stops at a damaged or missing header just as it does at the end marker."""

        @classmethod
        def fromtarfile(cls, archive: Any) -> Any:
            try:
                return super().fromtarfile(archive)
            except tarfile.EOFHeaderError:  # type: ignore[attr-defined]
                ends.append("marker")
                raise

    def content(left: int) -> Iterator[bytes]:
        while left > 0:
            if not (block := archive.fileobj.read(min(left, BLOCK_BYTES))):
                ends.append("cut")
                fault, source.stream.fault = source.stream.fault, None  # The member reports it.
                raise fault or Truncated("the tar archive ends inside this member")
            left -= len(block)
            yield block

    try:
        forward: Any = _UpToFault(source.stream)
        with tarfile.open(fileobj=forward, mode="r|", tarinfo=Header, encoding="utf-8") as opened:
            archive: Any = opened
            while not ends and (member := archive.next()):
                archive.members.clear()
                if member.isfile() and not member.issparse():
                    name = _decoded_name(member.name.encode("utf-8", "surrogateescape"))
                    yield name.removeprefix("./"), content(member.size)
                elif not member.isdir():
                    source.skip("link or special file")
                if archive.offset - source.stream.tell() > 1 << 40:
                    break  # `tarfile` would try to read its way there.
    except Exception as error:
        raise blame(error, Truncated(f"in the tar archive: {error}")) from None
    if not ends:
        raise Truncated("the tar archive has no end marker, so members may be missing")
    while ends == ["marker"] and source.stream.read():  # A compression's checksum comes last.
        pass
