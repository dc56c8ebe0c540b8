"""Avro container files. They are cut at sync markers, so a damaged block costs only itself.

A record's position is `offset.n`: its block's byte offset, and its number in the block.
"""

from __future__ import annotations

import io
import itertools
from collections.abc import Iterator
from typing import Any

import fastavro
import orjson

from titlecore.formats.compression import decompressor
from titlecore.formats.faults import BadFile, BadRecord, too_large
from titlecore.formats.fields import Fields, has_json_meta, plain_record
from titlecore.formats.source import Source
from titlecore.formats.streams import split
from titlecore.records import Document

_HEADER = fastavro.parse_schema(
    {
        "type": "record",
        "name": "Header",
        "fields": [
            {"name": "magic", "type": {"type": "fixed", "name": "Magic", "size": 4}},
            {"name": "meta", "type": {"type": "map", "values": "bytes"}},
            {"name": "sync", "type": {"type": "fixed", "name": "Sync", "size": 16}},
        ],
    }
)
_CODECS = {"null": "", "deflate": "deflate", "bzip2": "bzip2", "xz": "xz", "zstandard": "zstd", "snappy": ""}
_MIN_BLOCK_LIMIT = 64 << 20


def read(source: Source) -> Iterator[Document]:
    header = _header(source)
    metadata = {key: value.decode("utf-8", "replace") for key, value in header["meta"].items()}
    json_meta = has_json_meta(metadata)
    codec = metadata.get("avro.codec", "null")
    if codec not in _CODECS:
        raise BadFile("unsupported format", f"the Avro codec is {codec!r}, not one of {', '.join(_CODECS)}")
    schema = fastavro.parse_schema(orjson.loads(metadata["avro.schema"]))
    fields, keys = Fields(source), _not_strings(schema)
    limit = max(_MIN_BLOCK_LIMIT, 4 * source.limit)
    blocks = split(source.stream, header["sync"], limit, source.reject_too_large, source.start, source.end)
    for offset, block in blocks:
        if offset == 0:
            if len(block) + len(header["sync"]) == source.stream.tell() and source.stream.is_short:
                source.skip("file without records")
            continue
        try:
            for number, (record, size) in enumerate(_records(block, codec, schema, limit, source), 1):
                position = f"{offset}.{number}"
                try:
                    if size > source.limit:
                        raise BadRecord(*too_large(source.limit))
                    yield fields.document(plain_record(record, json_meta, source, keys), position)
                except BadRecord as fault:
                    source.reject(position, fault, repr(record))
        except BadRecord as fault:
            if fault.reason == "damaged block" and offset + len(block) == source.stream.tell():
                source.log.truncated, fault = True, BadRecord("truncated file", fault.detail)
            source.reject(offset, fault, block)


def _not_strings(schema: Any) -> list[str] | None:
    if not isinstance(schema, dict) or schema["type"] != "record":
        return None
    strings = ("string", ["null", "string"], ["string", "null"])
    return [field["name"] for field in schema["fields"] if field["type"] not in strings]


def _header(source: Source) -> Any:
    data = source.stream.head
    if source.stream.stored and not source.stream.is_short and data.count(b'"name"') > 200:  # A huge schema.
        stored = source.stream.stored
        stored.seek(0)
        data = stored.read(4 << 20)
        source.stream.jump(0)
    try:
        header: Any = fastavro.schemaless_reader(io.BytesIO(data), _HEADER)
    except Exception:
        header = None
    if not header or header["magic"] != b"Obj\x01":
        raise BadFile("damaged file", "it has no whole Avro header")
    return header


def _records(block: bytes, codec: str, schema: Any, limit: int, source: Source) -> Iterator[tuple[Any, int]]:
    """Each record, and its size in bytes; 0 where the whole block is within the limit on a record."""
    try:
        stream = io.BytesIO(block)
        count: Any = fastavro.schemaless_reader(stream, "long")
        encoded_count = block[: stream.tell()]
        size: Any = fastavro.schemaless_reader(stream, "long")
        data = block[stream.tell() :]
        if len(data) < size:
            raise BadRecord("damaged block", f"a block of {count} records ends early")
        if len(data) >= size + 16:
            source.reject(
                f"{size} bytes into a block", BadRecord("damaged block", "a sync marker is missing")
            )
        data = _expanded(data[:size], codec, limit)
        if not 0 <= count <= len(data):
            raise ValueError(f"{count} records cannot fit in {len(data)} bytes")
        if len(data) <= min(source.limit, 1 << 20) and (records := _at_once(encoded_count + data, schema)):
            yield from zip(records, itertools.repeat(0))
            return
        stream, before = io.BytesIO(data), 0
        for _ in range(count):
            record = fastavro.schemaless_reader(stream, schema)
            after = stream.tell()
            yield record, after - before
            before = after
    except BadRecord:
        raise
    except Exception as error:
        raise BadRecord("damaged block", f"the rest of the block is lost: {error!r}") from None


def _at_once(block: bytes, schema: Any) -> Any:
    """A count and its records are also an Avro array, which takes one call. None if a record is damaged."""
    try:
        return fastavro.schemaless_reader(io.BytesIO(block + b"\0"), {"type": "array", "items": schema})
    except Exception:
        return None


def _expanded(data: bytes, codec: str, limit: int) -> bytes:
    if codec == "snappy":
        import pyarrow

        size = 0
        for index, byte in enumerate(data[:5]):
            size |= (byte & 0x7F) << 7 * index
            if byte < 0x80:
                break
        if size <= limit:
            return bytes(pyarrow.decompress(data[:-4], size, "snappy", asbytes=True))
    else:
        data = data if codec == "null" else decompressor(_CODECS[codec]).decompress(data, limit + 1)
        if len(data) <= limit:
            return data
    raise BadRecord(*too_large(limit))
