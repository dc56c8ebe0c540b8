"""gzip, bzip2, xz and zstd: every member, in bounded memory, and with an early end noticed.

`bz2.open` and `lzma.open` would end without an error at a later member whose header is damaged. The sizes of
the reads here decide how much of a damaged file is read, and so the digest that models have stored for it.
"""

import re
import sys
import zlib
from collections.abc import Iterator
from typing import Any

from titlecore.formats.faults import ExpandsTooMuch, Truncated, blame
from titlecore.formats.streams import BLOCK_BYTES, Stream

MAX_EXPANSION = 500
_FREE_RECORDS = 16  # Any file may expand to this many records of the largest size.
_FREE_BYTES = 256 << 20
_MAGIC = re.compile(
    rb"(?P<gzip>\x1f\x8b\x08)|(?P<bzip2>BZh[1-9](?:1AY&SY|\x17rE8P\x90))|(?P<xz>\xfd7zXZ\x00)"
    rb"|(?P<zstd>\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18)"
)
SUFFIX = re.compile(r"\.(gz|gzip|bz2|xz|zst|zstd)$", re.IGNORECASE)


class Allowance:
    """How many bytes one stored file may still expand to, over all the layers in it."""

    def __init__(self, stored_bytes: int, max_record_bytes: int) -> None:
        self._stored = stored_bytes
        self._free = max(max_record_bytes * _FREE_RECORDS, _FREE_BYTES)
        self._packed = self._expanded = 0

    def spend(self, packed: int, expanded: int) -> None:
        self._packed += packed
        self._expanded += expanded
        if self._expanded > max(self._free, MAX_EXPANSION * min(self._packed, self._stored)):
            raise ExpandsTooMuch(
                "expands too much",
                f"to over {self._free:,} bytes and {MAX_EXPANSION} times its size; "
                "unpack it first if it is genuine",
            )


def compression_of(head: bytes) -> str | None:
    found = _MAGIC.match(head)
    return found.lastgroup if found else None


class _Inflater:
    """zlib, with the interface that the other decompressors share."""

    def __init__(self, window: int, library: Any = zlib) -> None:
        self._zlib = library.decompressobj(window)
        self.needs_input = True
        self.eof = False
        self.unused_data = b""

    def decompress(self, data: bytes, max_length: int) -> bytes:
        output = self._zlib.decompress(self._zlib.unconsumed_tail + data, max_length)
        self.needs_input = len(output) < max_length
        self.eof, self.unused_data = self._zlib.eof, self._zlib.unused_data
        return output


def decompressor(kind: str) -> Any:
    if kind == "bzip2":
        import bz2

        return bz2.BZ2Decompressor()
    if kind == "xz":
        import lzma

        return lzma.LZMADecompressor(memlimit=256 << 20)
    if kind == "zstd":
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd
        window = zstd.DecompressionParameter.window_log_max  # `zstd --long` goes beyond the default.
        return zstd.ZstdDecompressor(options={window: window.bounds()[1]})
    if kind == "deflate block":
        # ISA-L is twice as fast, but holds back the end of a cut stream and misreads a divided gzip header.
        from isal import isal_zlib

        return _Inflater(-15, isal_zlib)
    return _Inflater({"gzip": 31, "zlib": 15, "deflate": -15}[kind])


def decompressed(stream: Stream, kind: str, allowance: Allowance) -> Iterator[bytes]:
    data, counted = b"", 0
    while data or (data := stream.read(1 << 14)):
        if not (data := data.lstrip(b"\0")):  # Tapes and xz pad between members.
            continue
        member = decompressor(kind)
        while not member.eof:
            if member.needs_input and not data and not (data := stream.read(1 << 14)):
                raise Truncated(f"the {kind} data ends early, at byte {stream.tell():,}")
            try:
                output = member.decompress(data, BLOCK_BYTES)
            except Exception as error:
                detail = f"{kind} data before byte {stream.tell():,}: {error}"
                raise blame(error, Truncated(detail, "damaged file")) from None
            allowance.spend(stream.tell() - counted, len(output))
            data, counted = b"", stream.tell()
            yield output
        data = member.unused_data
