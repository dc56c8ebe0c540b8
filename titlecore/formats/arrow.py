"""Arrow's file and stream formats, which Feather and Hugging Face use. A position is a row's number."""

import itertools
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from titlecore.formats import decoding
from titlecore.formats.faults import BadHeader, Truncated, blame, blaming
from titlecore.formats.fields import Columns, Fields, has_json_meta, plain_columns, plain_record
from titlecore.formats.input_file import InputFile
from titlecore.records import Document, Documents

BATCH_ROWS = 1024


def read(infile: InputFile) -> Iterator[Document | Documents]:
    fields, number = Fields(infile), 1
    with infile.seekable(partial=True) as file:
        options = pa.ipc.IpcReadOptions(use_threads=False)
        with blaming(BadHeader("truncated file", "the Arrow schema cannot be read")):
            if infile.stream.head.startswith(b"ARROW1"):
                reader = pa.ipc.open_file(file, options=options)
                batches = map(reader.get_batch, range(reader.num_record_batches))
            else:
                batches = reader = pa.ipc.open_stream(file, options=options)
        json_meta = has_own_meta(reader.schema.metadata)
        for batch in _checked(batches):
            for at in range(0, batch.num_rows, BATCH_ROWS):
                yield from documents(batch.slice(at, BATCH_ROWS), number + at, json_meta, fields, infile)
            number += batch.num_rows
    if number == 1:
        infile.skip("file without records")


def _checked(batches: Iterator[Any]) -> Iterator[Any]:
    """Arrow trusts a file's offsets, so a damaged one could otherwise crash the process."""
    with blaming(Truncated("an Arrow batch cannot be read", "damaged file")):
        for batch in batches:
            batch.validate(full=True)
            yield batch


def has_own_meta(metadata: dict[bytes, bytes] | None) -> bool:
    return has_json_meta(
        {key.decode("latin-1"): each.decode("latin-1") for key, each in (metadata or {}).items()}
    )


def documents(
    batch: Any, first: int, json_meta: bool, fields: Fields, infile: InputFile
) -> Iterator[Document | Documents]:
    """Of a batch of Arrow's or Parquet's, whose first row has the number `first`."""
    rows = at_once = None
    try:
        for index, column in enumerate(batch.schema):
            if getattr(column.type, "unit", None) == "ns":  # Python's own types cannot hold nanoseconds.
                batch = batch.set_column(index, column.name, batch.column(index).cast(pa.string()))
        if batch.nbytes <= infile.limit:
            columns = _columns(batch, json_meta)
            plain = plain_columns(columns, json_meta)
            if not (at_once := plain and fields.documents(plain, itertools.count(first))):
                rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    except Exception as error:
        blame(error)
    if at_once:
        yield at_once
        return
    convert = fields.salvaged if rows is None else fields.document
    for at in range(batch.num_rows):
        row = None
        try:
            row = rows[at] if rows else _row(batch, at)
            # A row's own size would count all of a dictionary or a buffer that it shares with others.
            if rows is None and _size(row) > infile.limit:
                infile.reject_too_large(first + at)
            else:
                yield convert(plain_record(row, json_meta, infile), first + at)
        except Exception as error:
            infile.reject(first + at, error, repr(row))


def _columns(batch: Any, json_meta: bool) -> Columns:
    """Asking for maps as dicts is several times slower for any column, and our own `meta` does without."""
    columns: Columns = {}
    for field, column in zip(batch.schema, batch.columns, strict=True):
        is_plain = field.type in (pa.string(), pa.large_string()) or (json_meta and field.name == "meta")
        columns[field.name] = column.to_pylist(maps_as_pydicts=None if is_plain else "strict")
    return columns


def _row(batch: Any, at: int) -> dict[str, Any]:
    return {name: _value(column[at]) for name, column in zip(batch.schema.names, batch.columns, strict=True)}


def _size(value: Any) -> int:
    if isinstance(value, dict | list):
        return sum(map(_size, value.values() if isinstance(value, dict) else value))
    value = value.encode(errors="replace") if isinstance(value, str) else value
    return len(value) if isinstance(value, bytes) else 8


def _value(scalar: Any) -> Any:
    """What Python's types cannot hold, such as a date after the year 9999, is given as text."""
    try:
        return scalar.as_py(maps_as_pydicts="strict")
    except Exception as error:
        blame(error)
    if isinstance(scalar, pa.StructScalar):
        return {name: _value(each) for name, each in scalar.items()}
    if isinstance(scalar, pa.ListScalar):
        return list(map(_value, scalar.values))
    if isinstance(scalar, pa.BinaryScalar):
        return decoding.decode(scalar.as_buffer().to_pybytes(), "utf-8")
    if isinstance(scalar.value, pa.Scalar):  # Of a dictionary or an extension type.
        return _value(scalar.value)
    try:
        return scalar.cast(pa.string()).as_py()
    except pa.ArrowInvalid:
        return scalar.value
