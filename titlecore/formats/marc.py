"""MARC 21, UNIMARC, CNMARC and CMARC in ISO 2709. A record's position is its byte offset.

Lengths and leaders are often wrong once a file has been converted, so records and fields are cut at their
terminators, and each record's encoding is decided from its bytes.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterator

from titlecore.formats import bibliographic, charsets
from titlecore.formats.faults import BadRecord, blame
from titlecore.formats.source import Source
from titlecore.records import Document

_START = re.compile(rb"[\d ]{5}[^\x1e]{7}[\d ]{5}[^\x1e]{7}((?:\w{3}\d{9})++)\x1e")
_LATER_START = re.compile(rb"\d{5}[a-z]{2}[^\x1e]{3}22\d{5}[^\x1e]{3}45[^\x1e]{2}(?:\w{3}\d{9})++\x1e")
_PADDING = b"\xef\xbb\xbf\r\n\0\x1a"


def read(source: Source) -> Iterator[Document]:
    last: str | None = None
    for offset, chunk in source.records(source.stream, b"\x1d"):
        # A record that has lost its end must not take the next one with it.
        starts = [0, *(found.start() for found in _LATER_START.finditer(chunk, 8))]
        for start, end in zip(starts, [*starts[1:], len(chunk)], strict=True):
            data = chunk[start:end].lstrip(_PADDING)
            if not data.strip():
                continue
            try:
                raw = _fields(data)
                last = _encoding(data, raw, source.options.encoding, last)
                source.note_encoding(last)
                decode = _decoder(last)
                fields = [_field(tag, decode(value)) for tag, value in raw if tag in bibliographic.TAGS]
                yield bibliographic.document(fields, offset + start, source)
            except Exception as error:
                fault = blame(error)
                is_last = offset + end == source.stream.tell()
                source.log.truncated |= is_last and fault.reason == "invalid MARC record"
                source.reject(offset + start, fault, data)


def _fields(data: bytes) -> list[tuple[str, bytes]]:
    found = _START.match(data)
    if not found:
        raise BadRecord("invalid MARC record", "it has no valid leader and directory")
    entries = [found[1][at : at + 12] for at in range(0, len(found[1]), 12)]
    values = data[found.end() :].split(b"\x1e")
    if not values[-1].strip() or len(values) <= len(entries) and len(data) + 1 != int(data[:5].strip() or 0):
        values.pop()
    if len(values) != len(entries):
        raise BadRecord("invalid MARC record", f"it lists {len(entries)} fields and has {len(values)}")
    entries.sort(key=lambda entry: entry[7:])
    return [(entry[:3].decode(), value) for entry, value in zip(entries, values, strict=True)]


def _field(tag: str, value: str) -> bibliographic.Field:
    if tag < "010":
        return tag, [("", value)]
    return tag, [(part[0], part[1:]) for part in value.split("\x1f")[1:] if part]


def _decoder(encoding: str) -> Callable[[bytes], str]:
    if encoding == "marc-8":
        from titlecore.formats import marc8

        return marc8.decode
    return lambda value: charsets.decode(value, encoding)


def _encoding(data: bytes, fields: list[tuple[str, bytes]], forced: str | None, last: str | None) -> str:
    """`last` is the encoding of the record before, which settles a close call."""
    if name := charsets.canonical(forced):
        return name
    is_marc21 = any(tag == "245" for tag, _ in fields)
    if data.isascii() and b"\x1b" not in data:
        return "marc-8" if is_marc21 and data[9:10] == b" " and b"&#x" in data else last or "utf-8"
    text = re.sub(rb"\x1f.", b"\n", b"\n".join(value for _, value in fields))
    found = charsets.detect(text, last if last in ("gb18030", "cp950", "big5hkscs") else None)
    if found == "utf-8" and not data.isascii():
        return found
    if b"\x1b" in data:
        return "marc-8"
    if found and found != "cp1252":
        return found
    if is_marc21 and _is_marc8(text):
        return "marc-8"
    # In ISO 5426, which is not read, these bytes are accents that precede a small letter.
    if found and (is_marc21 or not re.search(rb"[a-z][\xc1-\xcf][a-z]", text)):
        return found
    raise BadRecord("unknown encoding", charsets.unknown_encoding().detail)


def _is_marc8(text: bytes) -> bool:
    """Other encodings, read as MARC-8, give unknown codes and accents that fit no letter."""
    decoded = unicodedata.normalize("NFC", _decoder("marc-8")(text))
    stray = len(re.findall("[\u0300-\u0303\u0306-\u030c\ud800-\udfff]", decoded))
    return 3 * stray <= len(text) - len(text.decode("ascii", "ignore")) - 1
