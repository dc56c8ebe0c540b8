"""Parquet. A row group belongs to the piece that holds its first byte; a position is a row's number."""

from collections.abc import Iterator
from typing import Any

import pyarrow.parquet as pq

from titlecore.formats import arrow
from titlecore.formats.faults import BadHeader, BadRecord, blame, blaming, too_large
from titlecore.formats.fields import Fields
from titlecore.formats.input_file import InputFile
from titlecore.records import Document, Documents


def read(infile: InputFile) -> Iterator[Document | Documents]:
    with infile.seekable() as file:
        with blaming(BadHeader("truncated file", "the Parquet footer cannot be read")):
            table = pq.ParquetFile(
                file,
                buffer_size=1 << 20,
                pre_buffer=False,
                page_checksum_verification=True,
                coerce_int96_timestamp_unit="us",
            )
            groups = list(map(table.metadata.row_group, range(table.num_row_groups)))
            # A damaged offset may lie beyond the file, where no piece would take its row group.
            places = [(min(_offset(group), file.size - 1), group.num_rows) for group in groups]
        json_meta = arrow.has_own_meta(table.metadata.metadata)
        fields = Fields(infile)
        first = 1
        for index, (offset, count) in enumerate(places):
            if count and infile.start <= offset and (infile.end is None or offset < infile.end):
                yield from _group(table, index, first, json_meta, fields, infile)
            first += count


def _offset(group: Any) -> int:
    return max(0, group.column(0).data_page_offset) if group.num_columns else 0


def _group(
    table: Any, index: int, first: int, json_meta: bool, fields: Fields, infile: InputFile
) -> Iterator[Document | Documents]:
    group = table.metadata.row_group(index)
    number = first
    try:
        for batch in table.iter_batches(_batch_rows(group, infile), row_groups=[index], use_threads=False):
            yield from arrow.documents(batch, number, json_meta, fields, infile)
            number += batch.num_rows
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
    rows = 4 if expanded > max(50 * stored, 1 << 20) else arrow.BATCH_ROWS
    return int(max(1, min(rows, (32 << 20) * group.num_rows // max(expanded, 1))))
