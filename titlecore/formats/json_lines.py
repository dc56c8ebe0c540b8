"""JSON Lines. A record's position is the byte offset of its line."""

import io
import itertools
import operator
from collections.abc import Iterator
from typing import Any

import orjson

from titlecore.formats import json_values
from titlecore.formats.faults import MAX_NESTING, blame
from titlecore.formats.fields import Columns, Fields, are_all
from titlecore.formats.input_file import InputFile
from titlecore.formats.streams import runs
from titlecore.records import Document, Documents


def is_plain(infile: InputFile) -> bool:
    """Whether lines can be cut from the bytes as they are."""
    head = infile.stream.head
    return infile.encoding == "utf-8" and (b"\n" in head or b"}\r{" not in head)


def read(infile: InputFile) -> Iterator[Document | Documents]:
    plain = is_plain(infile)
    if plain:
        infile.note_encoding("utf-8")
    fields, hasty = Fields(infile), Fields(infile, hasty=True)
    loads, convert, limit = orjson.loads, hasty.document, infile.limit
    stream = infile.stream if plain else infile.utf8()
    for end, run in runs(stream, b"\n", limit, infile.reject_too_large, infile.start, infile.end):
        if run.isspace() and len(run) <= limit:
            continue
        may_overflow = len(run) > limit
        lines = io.BytesIO(run).readlines()  # Over twice as fast as `split`.
        records = [] if may_overflow else _parsed(lines)
        if documents := _at_once(records, lines, end, hasty):
            yield documents
            continue
        for line, record in itertools.zip_longest(lines, records):
            offset = end
            end += len(line)
            if may_overflow and len(line) - line.endswith(b"\n") > limit:
                infile.reject_too_large(offset, line.removesuffix(b"\n"))
                continue
            try:
                record = record or loads(line)
                document = convert(record, offset) if type(record) is dict else None
            except Exception as error:  # The careful path reads the line again, and names the fault.
                blame(error)
                document = None
            if document is not None:
                exact = _is_exact(document.id)
                if record:
                    for value in record.values():
                        if type(value) is list or type(value) is dict:
                            exact = exact and _is_shallow(line)
                            break
                if exact:
                    yield document
                    continue
            yield from json_values.documents_in_line(line.removesuffix(b"\n"), offset, fields, infile)


def _parsed(lines: list[bytes]) -> list[Any]:
    """Nothing, unless every line is JSON."""
    try:
        return list(map(orjson.loads, lines))
    except orjson.JSONDecodeError:
        return []


def _at_once(records: list[Any], lines: list[bytes], start: int, fields: Fields) -> Documents | None:
    if not (
        records and are_all(records, dict) and list(itertools.chain(*records)) == [*records[0]] * len(records)
    ):
        return None
    columns: Columns = {key: list(map(operator.itemgetter(key), records)) for key in records[0]}
    documents = fields.documents(columns, itertools.accumulate(map(len, lines), initial=start))
    if documents and any(documents.metas):
        return documents if all(map(_is_shallow, lines)) and all(map(_is_exact, documents.ids)) else None
    return documents


def _is_exact(id: str) -> bool:
    """orjson rounds whole numbers beyond 64 bits."""
    return len(id) < 19 or not id.lstrip("-").isdigit()


def _is_shallow(line: bytes) -> bool:
    """orjson reads deeper nesting than it writes."""
    return line.count(b"[") + line.count(b"{") <= MAX_NESTING
