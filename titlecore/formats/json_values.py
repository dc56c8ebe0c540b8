"""JSON files: an array of records, an object that wraps one, or objects one after another."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from titlecore.formats import field_names
from titlecore.formats.faults import BadFile, BadRecord, Truncated, too_deep
from titlecore.formats.fields import Fields, json_safe
from titlecore.formats.source import Source, undecodable
from titlecore.formats.streams import Stream
from titlecore.records import Document

# Python's own parser takes what many exporters write: NaN, and raw tabs in strings.
_LENIENT = json.JSONDecoder(strict=False)
_STRING = rb'"(?:[^"\\]++|\\.)*+"'
_SCALAR = rb"(?:" + _STRING + rb"|[-+.\w]++)"
_KEY = (
    rb'"(?:data|items|records|rows|results?|docs|documents|articles|news|hits|list|entries|posts|response)"'
)
# An object that reaches an array of objects through such keys, past scalars and flat objects only.
WRAPPER = re.compile(
    rb"\s*(?:\{\s*(?:"
    + _STRING
    + rb"\s*:\s*(?:"
    + _SCALAR
    + rb"|\{[^{}\[\]]*+\})\s*,\s*)*?"
    + _KEY
    + rb"\s*:\s*){1,3}"
    rb"(?=\[\s*\{)",
    re.IGNORECASE,
)
_HOPELESS_DEPTH = 1_000_000  # Up to here, the end of a record that nests too deeply is still sought.
_OVERLAP = 256  # Bytes kept of an oversized value, since a boundary may lie across two blocks.
_JOINED = re.compile(rb'\}\s*\{"')
_MARK = re.compile(rb'["{}\[\],]')
_BRACKET = re.compile(rb'(?:[^"{}\[\]]++|' + _STRING + rb')*+(["{}\[\]])', re.DOTALL)
_STRING_BODY = re.compile(rb'(?:[^"\\]++|\\.)*+', re.DOTALL)
_FIRST_KEY = re.compile(rb'[^{"]*+\{\s*(' + _STRING + rb")\s*:")
COMMENTS = r"(?:(?://|```|# ).*\s*)"  # Lines that people put round pasted JSON.
_BETWEEN = re.compile(rb"[\s,]*+" + COMMENTS.encode() + rb"*+")


def wrapper_end(head: bytes) -> int:
    """Where the wrapped array begins; 0 if `head` starts with no wrapper."""
    found = WRAPPER.match(head)
    if not found:
        return 0
    keys = re.findall(r'"([^"]*)"\s*:', found[0].decode("utf-8", "replace"))
    return 0 if any(field_names.part_of(key) in (("text", 0), ("text", 1)) for key in keys) else found.end()


def read(source: Source) -> Iterator[Document]:
    fields = Fields(source)
    stream = source.utf8()
    skipped = wrapper_end(stream.head)
    stream.read(skipped)
    first = _FIRST_KEY.match(stream.head, skipped)
    opening = rb"\{\s*" + re.escape(first[1]) + rb"\s*:" if first else rb"(?!)"
    like_first, boundary = re.compile(opening), re.compile(rb"[^\s:\[]\s*+" + opening)
    rejected, is_astray = source.log.rejected, False
    values = _values(stream, source, boundary, wrapped=skipped > 0)
    for number, value in enumerate(values, 1):
        if isinstance(value, _Unread):
            source.reject_hidden(number, value.hidden, "invalid JSON")
            if value.is_cut:
                raise Truncated("the JSON ends inside a value, or a quote or bracket in it is unbalanced")
            source.reject_too_large(number)
        elif is_astray and value[:1] in b'{["' and not like_first.match(value):
            source.reject(number, BadRecord("invalid JSON", "it may be part of a broken record"), value)
            source.reject_hidden(number, len(boundary.findall(value)), "invalid JSON")
        else:
            before = rejected.get("invalid JSON")
            yield from documents_in(value, number, fields, source)
            is_invalid = first is not None and rejected.get("invalid JSON") != before
            # A wrong quote or bracket moves the ends of values, until one starts as the first record did.
            is_astray = is_invalid or (is_astray and value[:1] != b"{")
            if is_astray:
                source.reject_hidden(number, len(boundary.findall(value)), "invalid JSON")


class _Unread(NamedTuple):
    """A value that is too large or has no end, and the number of other records that seem to start in it."""

    hidden: int
    is_cut: bool = False


def _values(
    stream: Stream, source: Source, boundary: re.Pattern[bytes], *, wrapped: bool
) -> Iterator[bytes | _Unread]:
    """Each record's bytes, found by brackets alone. `boundary` matches where a further record may start."""
    data, at = b"", 0
    start = -1  # Of the record in `data`; -1 between records.
    depth, in_array, in_string, oversized = 0, False, False, False
    hidden = 0  # The boundaries in the part of an oversized value that was dropped.
    while block := stream.read():
        keep = at if start < 0 else max(start, at - _OVERLAP) if oversized else start
        if oversized:
            hidden += sum(found.start() < keep for found in boundary.finditer(data, start))
        data, at, start = data[keep:] + block, at - keep, min(start, 0)
        while at < len(data):
            if start < 0:
                at = _BETWEEN.match(data, at).end()  # type: ignore[union-attr]
                if at == len(data):
                    break
                if data[at] == (ord("]") if in_array else ord("[")):
                    in_array, at = not in_array, at + 1
                    if wrapped and not in_array:
                        _after_wrapped(data[at:], stream, boundary, source)
                        return
                    continue
                start = at
            if in_string:
                at = _STRING_BODY.match(data, at).end()  # type: ignore[union-attr]
                if data[at : at + 1] != b'"':
                    break
                in_string, at = False, at + 1
                continue
            found = _BRACKET.match(data, at) if depth else _MARK.search(data, at)
            if not found:
                at = len(data)
                break
            at = found.end()
            mark = data[at - 1 : at]
            if mark == b'"':
                in_string = True
            elif mark in b"{[":
                depth += 1
                if depth > _HOPELESS_DEPTH:
                    raise BadFile(*too_deep())
            elif depth > 1:
                depth -= 1
            else:
                if not depth and at - 1 > start:  # What ends a scalar is no part of it.
                    at -= 1
                if oversized or at - start > source.limit:
                    yield _Unread(hidden + len(boundary.findall(data, start, at)))
                else:
                    yield data[start:at]
                start, depth, oversized, hidden = -1, 0, False, 0
        oversized = oversized or (start >= 0 and at - start > source.limit)
    if oversized:
        yield _Unread(hidden + len(boundary.findall(data, start)))
    elif start >= 0 and not (depth or in_string or in_array):
        yield data[start:]
    elif start >= 0 or in_array:
        yield _Unread(len(boundary.findall(data, start)) if start >= 0 else 0, is_cut=True)


def _after_wrapped(rest: bytes, stream: Stream, boundary: re.Pattern[bytes], source: Source) -> None:
    """Only the wrapper's first array is read; records after its end must not vanish unreported."""
    rest += stream.read()
    if re.search(rb"\[\s*\{", rest):
        fault = BadRecord("records left unread", "a second array follows; save each as a file, or as a line")
        source.reject("end", fault, rest)
    hidden = 0
    while block := stream.read():
        keep = max(0, len(rest) - _OVERLAP)
        hidden += sum(found.start() < keep for found in boundary.finditer(rest))
        rest = rest[keep:] + block
    source.reject_hidden("end", hidden + len(boundary.findall(rest)), "records left unread")


def documents_in(data: bytes, position: object, fields: Fields, source: Source) -> Iterator[Document]:
    """The careful path: one JSON value, which may hold several records, or a fault to name."""
    try:
        text = data.decode().strip("\ufeff\x1e\x1a\0 \t\r\n").removesuffix(",")
        if not text:
            return
        if re.fullmatch(COMMENTS, text):
            return source.skip("comment")
        value = json_safe(_LENIENT.decode(text))
        inner = _inner_records(value)
    except UnicodeDecodeError:
        return source.reject(position, undecodable(), data)
    except RecursionError:
        return source.reject(position, BadRecord(*too_deep()), data)
    except ValueError as error:
        source.reject(position, BadRecord("invalid JSON", str(error)), data)
        if source.format == "jsonl":  # A line end may be lost between records.
            source.reject_hidden(position, len(_JOINED.findall(data)), "invalid JSON")
        return None
    except Exception as error:
        return source.reject(position, error, data)
    places = [(f"{position}.{number}", each) for number, each in enumerate(inner, 1)]
    for place, record in places or [(str(position), value)]:
        if isinstance(record, str) and source.format == "json":
            record = {"title" if source.role == "catalogue" else "text": record}
        try:
            if not isinstance(record, dict):
                raise BadRecord("not an object", "a record is a JSON object")
            yield fields.document(record, place)
        except Exception as error:
            source.reject(place, error, data)


def _is_record(value: Any) -> bool:
    return isinstance(value, dict) and any(
        isinstance(value[key], str)
        for part in ("text", "title")
        for key in field_names.candidates(value, part)
    )


def _inner_records(value: Any, depth: int = 0) -> list[Any]:
    """The records in a value that is none itself, such as a page of an API's results."""
    if isinstance(value, list):
        wrapped = (isinstance(each, dict) and any(map(_is_record, each.values())) for each in value)
        return value if any(map(_is_record, value)) or any(wrapped) else []
    if not isinstance(value, dict) or depth > 2 or _is_record(value) or "annotations" in value:
        return []
    if len(value) > 1 and all(map(_is_record, value.values())):  # Keyed by id.
        return [
            each if field_names.candidates(each, "id") else {"id": key, **each} for key, each in value.items()
        ]
    return [record for each in value.values() for record in _inner_records(each, depth + 1)]
