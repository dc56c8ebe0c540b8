"""JSON Lines. A record's position is the byte offset of its line."""

from __future__ import annotations

from collections.abc import Iterator

import orjson

from titlecore.formats import json_values
from titlecore.formats.faults import MAX_NESTING, BadRecord
from titlecore.formats.fields import Fields
from titlecore.formats.source import Source
from titlecore.records import Document


def is_plain(source: Source) -> bool:
    """Whether lines can be cut from the bytes as they are."""
    head = source.stream.head
    return source.encoding == "utf-8" and (b"\n" in head or b"}\r{" not in head)


def read(source: Source) -> Iterator[Document]:
    plain = is_plain(source)
    if plain:
        source.note_encoding("utf-8")
    fields = Fields(source)
    loads, convert = orjson.loads, fields.document
    for offset, line in source.records(source.stream if plain else source.utf8(), b"\n"):
        try:
            document = convert(record, offset) if type(record := loads(line)) is dict else None
        except (orjson.JSONDecodeError, BadRecord):
            document = None
        # orjson reads deeper nesting than it writes, and rounds whole numbers beyond 64 bits.
        if (
            document is None
            or (document.meta and line.count(b"[") + line.count(b"{") > MAX_NESTING)
            or (len(document.id) > 18 and document.id.lstrip("-").isdigit())
        ):
            yield from json_values.documents_in(line, offset, fields, source)
        else:
            yield document
