"""JSON files: an array of records, an object that wraps one, or objects one after another."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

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
_MARK = re.compile(rb'["{}\[\],]')
_BRACKET = re.compile(rb'(?:[^"{}\[\]]++|' + _STRING + rb')*+(["{}\[\]])', re.DOTALL)
_STRING_BODY = re.compile(rb'(?:[^"\\]++|\\.)*+', re.DOTALL)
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
    for number, value in enumerate(_values(stream, source, wrapped=skipped > 0), 1):
        if value is None:
            source.reject_too_large(number)
        else:
            yield from documents_in(value, number, fields, source)


def _values(stream: Stream, source: Source, *, wrapped: bool) -> Iterator[bytes | None]:
    """Each record's bytes (None if too large), found by brackets alone, so a bad one costs no other."""
    data, at = b"", 0
    start = -1  # Of the record in `data`; -1 between records.
    depth, in_array, in_string, oversized = 0, False, False, False
    while block := stream.read():
        keep = at if start < 0 or oversized else start
        data, at, start = data[keep:] + block, at - keep, min(start, 0)
        while at < len(data):
            if start < 0:
                at = _BETWEEN.match(data, at).end()  # type: ignore[union-attr]
                if at == len(data):
                    break
                if data[at] == (ord("]") if in_array else ord("[")):
                    in_array, at = not in_array, at + 1
                    if wrapped and not in_array:
                        yield from _after_wrapped(data[at:] + stream.read(), source)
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
                yield None if oversized or at - start > source.limit else data[start:at]
                start, depth, oversized = -1, 0, False
        oversized = oversized or (start >= 0 and at - start > source.limit)
    if oversized:
        yield None
    elif start >= 0 and not (depth or in_string or in_array):
        yield data[start:]
    elif start >= 0 or in_array:
        raise Truncated("the JSON ends inside a value, or a quote or bracket in it is unbalanced")


def _after_wrapped(rest: bytes, source: Source) -> Iterator[bytes]:
    """Only the wrapper's first array is read; a second one must not vanish unreported."""
    if re.search(rb"\[\s*\{", rest):
        fault = BadRecord("records left unread", "a second array follows; save each as a file, or as a line")
        source.reject("end", fault, rest)
    yield from ()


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
        return source.reject(position, BadRecord("invalid JSON", str(error)), data)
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
