"""Reads a block of Avro records that hold only strings as columns, three times as fast as fastavro does."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from titlecore.formats.fields import Columns
from titlecore.kernels.jit import Array, hot, inlined

# A field's type. That of an optional string is also the branch of its union that is null.
_NULL_FIRST, _NULL_SECOND, _STRING, _MAP = range(4)
_TYPES = [["null", "string"], ["string", "null"], "string", {"type": "map", "values": "string"}]


class StringRecord(NamedTuple):
    """A schema whose fields are strings, optional strings and maps of strings."""

    names: list[str]
    types: Array

    @classmethod
    def of(cls, schema: Any) -> StringRecord | None:
        fields = schema["fields"] if isinstance(schema, dict) and schema["type"] == "record" else []
        if not fields or not all(each["type"] in _TYPES for each in fields):
            return None
        return cls(
            [each["name"] for each in fields], np.array([_TYPES.index(each["type"]) for each in fields])
        )

    def columns(self, count: int, block: bytes) -> Columns | None:
        """None if anything is amiss, which is left to fastavro to name, or if a string holds a NUL."""
        width = len(self.names)
        if not 0 < count * width <= len(block):
            return None
        firsts, joined = np.zeros(count * width + 1, np.int64), np.empty(len(block), np.uint8)
        size = _join_strings(np.frombuffer(block, np.uint8), self.types, firsts, joined)
        try:
            strings: list[Any] = str(joined.data[: max(size, 0)], "utf-8").split("\0")
        except UnicodeDecodeError:
            return None
        if size < 0 or len(strings) != firsts[-1] + 1:
            return None
        strings[-1] = None
        columns: Columns = {}
        for field, name in enumerate(self.names):
            starts, ends = firsts[field:-1:width], firsts[field + 1 :: width]
            if self.types[field] == _MAP:
                columns[name] = [
                    dict(zip(strings[start:end:2], strings[start + 1 : end : 2], strict=True))
                    if end > start
                    else {}
                    for start, end in zip(starts.tolist(), ends.tolist(), strict=True)
                ]
            else:
                columns[name] = [strings[i] for i in np.where(ends > starts, starts, -1).tolist()]
        return columns


@inlined
def _number(block: Array, at: int) -> tuple[int, int]:
    """A count or a length, and the offset after it. It is -1 where the bytes are no such number."""
    value = 0
    for i in range(min(5, len(block) - at)):
        value |= (block[at + i] & 0x7F) << 7 * i
        if block[at + i] < 0x80:
            return -1 if value & 1 else value >> 1, at + i + 1
    return -1, at


@hot
def _join_strings(block: Array, types: Array, firsts: Array, joined: Array) -> int:
    """Copies each string to `joined`, with a NUL after it. `firsts` counts the strings before each value.

    Returns the size of what it has copied, or -1 unless the records fill the block exactly.
    """
    at = size = strings = 0
    for value in range(len(firsts) - 1):
        kind, wanted = types[value % len(types)], 1
        while wanted:
            if kind != _STRING:
                number, at = _number(block, at)
                if number < 0 or (kind != _MAP and number > 1):
                    return -1
                wanted = 2 * number if kind == _MAP else int(number != kind)
            for _ in range(wanted):
                length, at = _number(block, at)
                if not 0 <= length <= len(block) - at:
                    return -1
                for i in range(length):
                    joined[np.uint64(size + i)] = block[np.uint64(at + i)]
                joined[size + length] = 0
                at, size, strings = at + length, size + length + 1, strings + 1
            wanted *= kind == _MAP  # A map comes in runs of pairs, the last of which is empty.
        firsts[value + 1] = strings
    return size if at == len(block) else -1
