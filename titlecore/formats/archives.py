"""zip and tar archives. Members are streamed, never unpacked, and one bad member costs only itself."""

import sys
import tarfile
from collections import Counter
from collections.abc import Callable, Container, Iterator
from types import SimpleNamespace
from typing import Any

from titlecore.formats import decoding, side_files
from titlecore.formats.faults import BadFile, Truncated, blame, blaming, described
from titlecore.formats.input_file import InputFile
from titlecore.formats.streams import BLOCK_BYTES, Stream, blocks
from titlecore.records import Document, Documents

if sys.version_info >= (3, 14):
    import zipfile
else:
    from backports.zstd import zipfile  # It also reads zstd members.

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_DEFLATE64 = 9
Member = tuple[str, Iterator[bytes]]


def read(
    infile: InputFile, kind: str, read_member: Callable[[InputFile], Iterator[Document | Documents]]
) -> Iterator[Document | Documents]:
    if kind == "tar":
        yield from _each(infile, _tar_members(infile), read_member)
        return
    with infile.seekable(partial=True) as file:
        try:
            archive = zipfile.ZipFile(file)
        except Exception as error:
            blame(error)
            archive = None
        if archive is None:
            yield from _each(infile, _salvaged_members(file, infile), read_member)
            return
        names = set(archive.namelist())
        if {"xl/workbook.xml", "[Content_Types].xml"} <= names:
            from titlecore.formats import xlsx

            yield from xlsx.read_workbook(file, infile)
        elif "[Content_Types].xml" in names or {"mimetype", "content.xml"} <= names:
            raise BadFile("unsupported format", "it is an office document; save it as xlsx, CSV or text")
        else:
            members = ((_name(entry), _content(archive, entry, infile)) for entry in archive.infolist())
            yield from _each(infile, members, read_member, side_files.among(list(names)))


def _each(
    infile: InputFile,
    members: Iterator[Member],
    read_member: Callable[[InputFile], Iterator[Document | Documents]],
    aside: Container[str] = (),
) -> Iterator[Document | Documents]:
    seen: Counter[int] = Counter()
    for name, content in members:
        parts = name.split("/")
        if not parts[-1]:
            continue
        if parts[-1].startswith(".") or "__MACOSX" in parts or name in aside or side_files.among([name]):
            infile.skip("hidden file")
            continue
        seen[hash(name)] += 1
        times = seen[hash(name)]  # An archive may hold a name twice, and ids must differ.
        yield from read_member(infile.member(Stream(content), name if times == 1 else f"{times}:{name}"))
    if not seen:
        infile.skip("file without records")


def _decoded_name(name: bytes) -> str:
    """Windows writes names in its own code page."""
    return decoding.decode(name, decoding.guess(name) or "gb18030")


def _name(entry: zipfile.ZipInfo) -> str:
    if entry.flag_bits & _UTF8_NAME or entry.filename.isascii():
        return entry.filename
    return _decoded_name(entry.filename.encode("cp437", "replace"))


def _content(archive: Any, entry: zipfile.ZipInfo, infile: InputFile) -> Iterator[bytes]:
    infile.allowance.spend(entry.compress_size, 0)
    try:
        # `zipfile` cannot read Deflate64, and would expand bzip2 without bound.
        if entry.compress_type in (_DEFLATE64, zipfile.ZIP_BZIP2) and not entry.flag_bits & _ENCRYPTED:
            archive.fp.seek(entry.header_offset)
            yield from _spending(next(_from_the_front(archive.fp))[2], infile)
        else:
            with archive.open(entry) as member:
                yield from _spending(iter(lambda: member.read1(4096), b""), infile)
    except RuntimeError as error:
        raise blame(
            error, BadFile("unsupported format", "it is encrypted, or its zip method is unknown")
        ) from None
    except Exception as error:
        raise blame(error, Truncated(f"in the zip member: {described(error)}", "damaged file")) from None


def _spending(content: Iterator[bytes], infile: InputFile) -> Iterator[bytes]:
    for block in content:
        infile.allowance.spend(0, len(block))
        yield block


def _from_the_front(file: Any) -> Iterator[tuple[bytes, int, Iterator[bytes]]]:
    from stream_unzip import stream_unzip

    return stream_unzip(blocks(file))


def _salvaged_members(file: Any, infile: InputFile) -> Iterator[Member]:
    """A zip's directory is at its end, so a truncated one is read from the front."""
    cut = Truncated("the zip has no directory and breaks off, so members may be missing")
    is_reported = False

    def content(chunks: Iterator[bytes]) -> Iterator[bytes]:
        nonlocal is_reported
        try:
            yield from _spending(chunks, infile)
        except Exception as error:
            is_reported = True
            raise blame(error, cut) from None

    file.seek(0)
    infile.allowance.spend(file.size, 0)
    try:
        for name, _, chunks in _from_the_front(file):
            if name.startswith((b"[Content_Types]", b"docProps/", b"xl/", b"_rels/")):
                raise Truncated("the workbook has no end")
            yield _decoded_name(name), (member := content(chunks))
            for _ in member:
                pass
            if is_reported:
                return
    except Exception as error:
        raise blame(error, cut) from None
    raise cut


def _tar_members(infile: InputFile) -> Iterator[Member]:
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
                fault, infile.stream.fault = infile.stream.fault, None  # The member reports it.
                raise fault or Truncated("the tar archive ends inside this member")
            left -= len(block)
            yield block

    # Given an end in place of the stream's fault, `tarfile` hands over the bytes before it.
    forward: Any = SimpleNamespace(read=infile.stream.take)
    archive: Any
    with (
        blaming(Truncated("in the tar archive")),
        tarfile.open(fileobj=forward, mode="r|", tarinfo=Header, encoding="utf-8") as archive,
    ):
        while not ends and (member := archive.next()):
            archive.members.clear()
            if member.isfile() and not member.issparse():
                name = _decoded_name(member.name.encode("utf-8", "surrogateescape"))
                yield name.removeprefix("./"), content(member.size)
            elif not member.isdir():
                infile.skip("link or special file")
            if archive.offset - infile.stream.tell() > 1 << 40:
                break  # `tarfile` would try to read its way there.
    if not ends:
        raise Truncated("the tar archive has no end marker, so members may be missing")
    while ends == ["marker"] and infile.stream.read():  # A compression's checksum comes last.
        pass
