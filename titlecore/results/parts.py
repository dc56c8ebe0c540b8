"""Writes and reads the files that hold a job's rows."""

import contextlib
import hashlib
import io
import itertools
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, BinaryIO

import orjson

from titlecore.errors import TitlecoreError
from titlecore.formats.faults import OutsideError, blame
from titlecore.records import Row
from titlecore.results.schemas import FORMAT_VERSION, Columns, arrow_type, avro_name, avro_type
from titlecore.results.tag_rows import TagRows
from titlecore.storage import FileSystem, to_json

Write = Callable[[Sequence[Row]], object]
_METADATA = {"titlecore.format": str(FORMAT_VERSION), "titlecore.meta": "json"}
_ROW_GROUP_BYTES = 32 << 20
# Avro's is usually random, but two attempts at one split must write the same bytes.
_SYNC_MARKER = hashlib.sha256(b"titlecore").digest()[:16]


@contextlib.contextmanager
def _json_lines(stream: BinaryIO, columns: Columns) -> Iterator[Write]:
    yield lambda rows: rows and stream.write(_lines(rows))


def _lines(rows: Sequence[Row]) -> bytes:
    if isinstance(rows, TagRows):
        with contextlib.suppress(TypeError):  # A file's name is not UTF-8.
            return rows.json_lines()
    return b"\n".join([*map(to_json, rows), b""])


def _typed(given: Sequence[Row], columns: Columns) -> list[Row]:
    """The rows as their schema has them: every list present, and JSON text where a string must stand."""
    rows = list(given)
    for name, kind in columns.items():
        for row in rows:
            value = row.get(name)
            if kind == "json map":
                row[name] = {key: to_json(each).decode() for key, each in (value or {}).items()}
            elif value is None:
                row[name] = [] if isinstance(kind, list) else None
            elif kind == "string?" and not isinstance(value, str):
                row[name] = to_json(value).decode()
    return rows


def _renamed(rows: Iterable[Any], names: dict[str, str]) -> Iterable[Any]:
    return ({names.get(name, name): value for name, value in row.items()} for row in rows) if names else rows


@contextlib.contextmanager
def _avro(stream: BinaryIO, columns: Columns) -> Iterator[Write]:
    from fastavro.write import Writer

    writer = Writer(
        stream,
        avro_type(columns, "Row"),
        codec="deflate",
        compression_level=1,
        sync_interval=1 << 18,
        metadata=dict(_METADATA),
        sync_marker=_SYNC_MARKER,
    )
    names = {name: avro_name(name) for name in columns if avro_name(name) != name}
    yield lambda rows: list(map(writer.write, _renamed(_typed(rows, columns), names)))
    writer.flush()


@contextlib.contextmanager
def _parquet(stream: BinaryIO, columns: Columns) -> Iterator[Write]:
    import pyarrow
    from pyarrow import parquet

    schema = pyarrow.schema(arrow_type(columns), _METADATA)
    held: list[Any] = []

    def write(rows: Sequence[Row], at_least: int = _ROW_GROUP_BYTES) -> None:
        held.append(pyarrow.Table.from_pylist(_typed(rows, columns), schema))
        if sum(each.nbytes for each in held) >= at_least and any(map(len, held)):
            writer.write_table(pyarrow.concat_tables(held))
            held.clear()

    with parquet.ParquetWriter(stream, schema, compression="zstd") as writer:
        yield write
        write([], 0)


WRITERS = {"jsonl": _json_lines, "avro": _avro, "parquet": _parquet}


class _Hashed(io.RawIOBase):
    def __init__(self, stream: BinaryIO) -> None:
        self._stream, self.hash = stream, hashlib.sha256()

    def write(self, data: Any) -> int:
        self.hash.update(data)
        return self._stream.write(data)

    def writable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._stream.tell()


@dataclass
class PartWriter:
    """`write` takes batches of rows, and may change them. `checksum` is the file's, once it is whole."""

    write: Write
    checksum: str = ""


@contextlib.contextmanager
def write_part(path: str, columns: Columns, files: FileSystem) -> Iterator[PartWriter]:
    """The file appears when the block ends well. The same batches give the same bytes."""
    with files.create(path) as stream:
        hashed: Any = _Hashed(stream)
        with WRITERS[path.rpartition(".")[2]](hashed, columns) as write:
            yield (writer := PartWriter(write))
        writer.checksum = hashed.hash.hexdigest()


def read_part(path: str, files: FileSystem) -> Iterator[Row]:
    with files.open(path) as stream:
        try:
            if path.endswith(".jsonl"):
                yield from map(orjson.loads, itertools.filterfalse(bytes.isspace, stream))
                return
            for row in _typed_rows(path, stream):
                if "meta" in row and "language" in row:
                    row["meta"] = {key: json.loads(value) for key, value in dict(row["meta"]).items()}
                yield row
        except Exception as error:  # Decoders raise errors of every type for damaged bytes.
            try:
                blame(error)
            except OutsideError as failure:
                raise failure.error from None
            raise TitlecoreError(f"{path} is damaged: {error}") from error


def _typed_rows(path: str, stream: BinaryIO) -> Iterator[Any]:
    if path.endswith(".avro"):
        import fastavro

        reader: Any = fastavro.reader(stream)
        fields = reader.writer_schema["fields"]
        yield from _renamed(reader, {each["name"]: each["doc"] for each in fields if "doc" in each})
    else:
        from pyarrow import parquet

        for batch in parquet.ParquetFile(stream).iter_batches(4096):
            yield from batch.to_pylist()
