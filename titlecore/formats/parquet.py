"""Parquet. A row group belongs to the piece that holds its first byte; a position is a row's number."""

import contextlib
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from titlecore.formats.faults import BadHeader, BadRecord, Fault, blame, blaming, too_large
from titlecore.formats.fields import Fields, has_json_meta, plain_record
from titlecore.formats.input_file import InputFile
from titlecore.records import Document

_BATCH_ROWS = 1024


def read(infile: InputFile) -> Iterator[Document]:
    with infile.seekable() as file:
        with blaming(BadHeader("truncated file", "the Parquet footer cannot be read")):
            table = pq.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
            stated = (table.metadata.metadata or {}).items()
            groups = map(table.metadata.row_group, range(table.num_row_groups))
            # A damaged offset may lie beyond the file, where no piece would take its row group.
            places = [(min(_offset(group), file.size - 1), group.num_rows) for group in groups]
        json_meta = has_json_meta({k.decode("latin-1"): v.decode("latin-1") for k, v in stated})
        fields = Fields(infile)
        first = 1
        for index, (offset, count) in enumerate(places):
            if count and infile.start <= offset and (infile.end is None or offset < infile.end):
                for number, row in _rows(table, index, first, infile):
                    try:
                        yield fields.document(plain_record(row, json_meta, infile), number)
                    except Exception as error:
                        infile.reject(number, error, repr(row))
            first += count


def _offset(group: Any) -> int:
    return max(0, group.column(0).data_page_offset) if group.num_columns else 0


def _rows(table: Any, index: int, first: int, infile: InputFile) -> Iterator[tuple[int, dict[str, Any]]]:
    group = table.metadata.row_group(index)
    number = first
    try:
        for batch in table.iter_batches(_batch_rows(group, infile), row_groups=[index], use_threads=False):
            batch = _with_times_as_text(batch)
            whole = _converted(batch) if batch.nbytes <= infile.limit else None
            for at in range(batch.num_rows):
                if whole is not None:
                    yield number, whole[at]
                elif batch.slice(at, 1).nbytes > infile.limit:
                    infile.reject_too_large(number)
                elif one := _converted(batch.slice(at, 1)):
                    yield number, one[0]
                else:
                    infile.reject(
                        number, BadRecord("bad encoding", "a value is not valid for its column's type")
                    )
                number += 1
        if number < first + group.num_rows:
            raise BadRecord("damaged block", "the row group holds fewer rows than the footer states")
    except Exception as error:
        fault = blame(error, BadRecord("damaged block", str(error)))
        for lost in range(number, first + min(group.num_rows, 1 << 24)):
            infile.reject(lost, fault)


def _batch_rows(group: Any, infile: InputFile) -> int:
    columns = [group.column(each) for each in range(group.num_columns)]
    stored = sum(column.total_compressed_size for column in columns)
    expanded = sum(column.total_uncompressed_size for column in columns)
    if expanded > max(4 * infile.limit, 64 << 20) * group.num_rows:
        raise BadRecord(*too_large(infile.limit))
    # One huge value in a dictionary can stand in every row, so what packs very well is taken in small steps.
    rows = 4 if expanded > max(50 * stored, 1 << 20) else _BATCH_ROWS
    return int(max(1, min(rows, (32 << 20) * group.num_rows // max(expanded, 1))))


def _with_times_as_text(batch: Any) -> Any:
    """Python's own types cannot hold nanoseconds."""
    for index, column in enumerate(batch.schema):
        if getattr(column.type, "unit", None) == "ns":
            batch = batch.set_column(index, column.name, batch.column(index).cast(pa.string()))
    return batch


def _converted(batch: Any) -> list[dict[str, Any]] | None:
    with contextlib.suppress(Fault), blaming():
        return list(batch.to_pylist(maps_as_pydicts="strict"))
    return None
