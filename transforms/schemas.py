"""The columns of a job's rows as a Beam schema."""

from collections.abc import Sequence
from typing import Any

import apache_beam as beam
from apache_beam.typehints.row_type import RowTypeConstraint

from titlecore.records import Row
from titlecore.results.schemas import Columns
from titlecore.storage import to_json

_PRIMITIVES = {"string": str, "string?": str | None, "long": int, "double": float}


def row_type(kind: Any) -> Any:
    if isinstance(kind, dict):
        return RowTypeConstraint.from_fields([(name, row_type(each)) for name, each in kind.items()])
    if isinstance(kind, list):
        return beam.typehints.Sequence[row_type(kind[0])]
    return _PRIMITIVES[kind]


def as_rows(rows: Sequence[Row], columns: Columns) -> list[beam.Row]:
    """As in a job's Parquet files, a missing list is empty, and a kept field that is no string is JSON."""
    return [_value(row, columns) for row in rows]


def _value(value: Any, kind: Any) -> Any:
    if isinstance(kind, dict):
        return beam.Row(**{name: _value(value.get(name), each) for name, each in kind.items()})
    if isinstance(kind, list):
        return [_value(each, kind[0]) for each in value or ()]
    is_other = kind == "string?" and not isinstance(value, str | None)
    return to_json(value).decode() if is_other else value
