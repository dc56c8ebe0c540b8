"""Avro container files. They are cut at sync markers, so a damaged block costs only itself.

A record's position is `offset.n`: its block's byte offset, and its number in the block.
"""

import io
import itertools
import json
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

import fastavro
import orjson
from fastavro.read import HEADER_SCHEMA, MAGIC, SYNC_SIZE

from titlecore.formats.avro_columns import StringRecord
from titlecore.formats.compression import MAX_EXPANSION, decompressor
from titlecore.formats.decoding import MARK
from titlecore.formats.faults import BadHeader, BadRecord, Fault, blame, blaming, described, too_large
from titlecore.formats.fields import Fields, has_json_meta, plain_columns, plain_record
from titlecore.formats.input_file import InputFile
from titlecore.formats.streams import Stream
from titlecore.records import Document, Documents

_CODECS = {
    "null": "",
    "deflate": "deflate block",
    "bzip2": "bzip2",
    "xz": "xz",
    "zstandard": "zstd",
    "snappy": "",
}
_MIN_BLOCK_LIMIT = 64 << 20
_MAX_LOST = 1 << 20  # A damaged block that states more records than this has a damaged count.


def read(infile: InputFile) -> Iterator[Document | Documents]:
    with blaming(BadHeader("damaged file", "it has no whole Avro header")):
        header = _header(infile.stream)
        metadata = {key: value.decode("utf-8", "replace") for key, value in header["meta"].items()}
        json_meta = has_json_meta(metadata)
        schema = fastavro.parse_schema(orjson.loads(metadata["avro.schema"]))
        bare = fastavro.parse_schema(json.loads(metadata["avro.schema"], object_hook=_without_logical_type))
        keys = _not_strings(schema)
        if _takes_no_bytes(schema):  # Then a damaged count could ask for any number of records.
            raise BadHeader("damaged file", "its schema gives a record no content")
    codec = metadata.get("avro.codec", "null")
    if codec not in _CODECS:
        raise BadHeader("unsupported format", f"the Avro codec is {codec!r}, not one of {', '.join(_CODECS)}")
    fields, of_strings = Fields(infile), StringRecord.of(schema)
    limit = max(_MIN_BLOCK_LIMIT, 4 * infile.limit)
    for start, chunk in infile.records(header["sync"], limit):
        if start == 0:
            if len(chunk) + SYNC_SIZE == infile.stream.tell() and infile.stream.is_short:
                infile.skip("file without records")
            continue
        for offset, count, data in _blocks(chunk, start, infile):
            try:
                block = _expanded(data, codec, limit)
                columns = of_strings and len(block) <= infile.limit and of_strings.columns(count, block)
                plain = columns and plain_columns(columns, json_meta)
                at_once = plain and fields.documents(plain, (f"{offset}.{n}" for n in itertools.count(1)))
                records = [] if at_once else _records(count, block, schema, bare, infile)
            except Exception as error:
                fault = blame(error, _damaged(error))
                is_believable = 0 < count <= min(MAX_EXPANSION * len(chunk), _MAX_LOST)
                infile.log.truncated |= not is_believable or offset > start  # No count shows what is lost.
                for number in range(1, count + 1 if is_believable else 2):
                    infile.reject(f"{offset}.{number}", fault, data if number == 1 else b"")
                break  # Its size may be wrong too, so only a sync marker shows where the next block starts.
            if at_once:
                yield at_once
            convert = fields.document if isinstance(records, list) else fields.salvaged
            for number, record in enumerate(records, 1):
                position = f"{offset}.{number}"
                if isinstance(record, Fault):
                    infile.reject(position, record)
                    continue
                try:
                    yield convert(plain_record(record, json_meta, infile, keys), position)
                except Exception as error:
                    infile.reject(position, error, repr(record))


def _without_logical_type(schema: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in schema.items() if key != "logicalType"}


def _not_strings(schema: Any) -> list[str] | None:
    if not isinstance(schema, dict) or schema["type"] != "record":
        return None
    strings = ("string", ["null", "string"], ["string", "null"])
    return [field["name"] for field in schema["fields"] if field["type"] not in strings]


def _takes_no_bytes(schema: Any) -> bool:
    if isinstance(schema, dict) and schema["type"] == "record":
        return all(_takes_no_bytes(field["type"]) for field in schema["fields"])
    return schema in ("null", {"type": "null"})


def _header(stream: Stream) -> Any:
    has_huge_schema = stream.head.count(b'"name"') > 200
    data = stream.peek(4 << 20) if has_huge_schema else stream.head
    header: Any = fastavro.schemaless_reader(io.BytesIO(data), HEADER_SCHEMA)
    if header["magic"] != MAGIC:
        raise BadHeader("damaged file", "it has no whole Avro header")
    return header


def _blocks(chunk: bytes, start: int, infile: InputFile) -> Iterator[tuple[int, int, bytes]]:
    """The offset, count and data of each block between two sync markers: one, unless a marker is damaged."""
    stream = io.BytesIO(chunk)
    while (at := stream.tell()) < len(chunk):
        try:
            count: Any = fastavro.schemaless_reader(stream, "long")
            size: Any = fastavro.schemaless_reader(stream, "long")
        except Exception as error:
            infile.log.truncated = True
            infile.reject(start + at, blame(error, _damaged(error)), chunk[at:])
            return
        data = stream.read(max(0, min(size, len(chunk))))
        if len(data) < size and start + len(chunk) == infile.stream.tell():
            infile.log.truncated = True
            fault = BadRecord("truncated file", f"a block of {count} records ends early")
            infile.reject(start + at, fault, chunk[at:])
            return
        yield start + at, count, data
        stream.seek(SYNC_SIZE, io.SEEK_CUR)


def _damaged(error: Exception) -> BadRecord:
    return BadRecord("damaged block", described(error))


def _records(count: int, data: bytes, schema: Any, bare: Any, infile: InputFile) -> Iterable[Any]:
    """Each record of a block, or the `Fault` that stands in its place.

    Records have no marks between them, so those that follow damage can be read from the wrong bytes. None
    is believed unless together they fill the block exactly.
    """
    if not 0 <= count <= len(data):
        raise BadRecord("damaged block", f"{count} records cannot fit in {len(data)} bytes")
    if len(data) <= min(infile.limit, 1 << 20) and (records := _at_once(count, data, schema, None)):
        return records
    if data and not _at_once(count, data, schema, _without_fields(schema)):
        raise BadRecord("damaged block", f"the block does not hold the {count} records that it states")
    return _one_by_one(count, data, schema, bare, infile)


def _without_fields(schema: Any) -> Any:
    """A reader's schema that passes over a record, and so converts none of its values."""
    if isinstance(schema, dict) and schema["type"] == "record":
        return {"type": "record", "name": schema["name"], "fields": []}
    return None


class _Exact(io.BytesIO):
    """fastavro does not notice the end while it passes over values, so a damaged count would never end."""

    def read(self, size: int | None = -1) -> bytes:
        if len(data := super().read(size)) != size:
            raise EOFError("the block ends inside a value")
        return data


def _at_once(count: int, data: bytes, schema: Any, wanted: Any) -> list[Any] | None:
    """A count and its records are also an Avro array, which takes one call. None if they do not add up."""
    stream = _Exact() if wanted else io.BytesIO()
    fastavro.schemaless_writer(stream, "long", count)
    stream.write(data + b"\0")
    end = stream.tell()
    stream.seek(0)
    try:
        records: Any = fastavro.schemaless_reader(
            stream, {"type": "array", "items": schema}, wanted and {"type": "array", "items": wanted}
        )
    except Exception as error:
        blame(error)
        return None
    return records if len(records) == count and stream.tell() == end else None


def _one_by_one(count: int, data: bytes, schema: Any, bare: Any, infile: InputFile) -> Iterator[Any]:
    """`bare` serves for a record with a value that Python cannot hold, as a date after the year 9999."""
    stream = io.BytesIO(data)
    for _ in range(count):
        before = stream.tell()
        for each in (schema, bare):
            try:
                record: Any = fastavro.schemaless_reader(stream, each, handle_unicode_errors=MARK)
                break
            except Exception as error:
                record = blame(error)
                stream.seek(before)
        else:
            fastavro.schemaless_reader(stream, schema, _without_fields(schema))
        yield BadRecord(*too_large(infile.limit)) if stream.tell() - before > infile.limit else record


def _expanded(data: bytes, codec: str, limit: int) -> bytes:
    if codec == "snappy":
        import pyarrow

        # The data starts with its expanded size, written as Avro writes a number but without a sign bit.
        signed: Any = fastavro.schemaless_reader(io.BytesIO(data), "long")
        size = 2 * signed if signed >= 0 else -2 * signed - 1
        if size <= limit:
            expanded = bytes(pyarrow.decompress(data[:-4], size, "snappy", asbytes=True))
            if zlib.crc32(expanded) != int.from_bytes(data[-4:]):
                raise BadRecord("damaged block", "its checksum does not match its content")
            return expanded
    else:
        data = data if codec == "null" else decompressor(_CODECS[codec]).decompress(data, limit + 1)
        if len(data) <= limit:
            return data
    raise BadRecord(*too_large(limit))
