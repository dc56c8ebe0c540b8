"""What a program hands over: documents in their usual shapes, and options as keywords."""

import dataclasses
import difflib
import math
import numbers
import os
from collections.abc import Collection, Mapping
from typing import Any, TypeVar

from titlecore.errors import UsageError
from titlecore.formats.languages import language_code
from titlecore.records import Document

Options = TypeVar("Options")
Path = str | os.PathLike[str]


def as_document(element: Any, text_field: str = "text") -> Document:
    """From a `Document`, a text, or a dict or a schema's row that has the text in `text_field`."""
    if isinstance(element, Document):
        if isinstance(element.text, str) and isinstance(element.title, str | None):
            return element
        return dataclasses.replace(element, text=_text(element.text), title=_text(element.title) or None)
    if hasattr(element, "_asdict"):
        element = element._asdict()
    if not isinstance(element, Mapping):
        return Document("", None, _text(element))
    title, language, meta = element.get("title"), element.get("language"), element.get("meta")
    return Document(
        "" if element.get("id") is None else str(element["id"]),
        title if isinstance(title, str) else None,
        _text(_field(element, text_field)),
        language_code(language) if isinstance(language, str) else None,
        str(element.get("source") or ""),
        {**element, **(meta if isinstance(meta, Mapping) else {})},
    )


def refuse_table(documents: Any) -> None:
    """Iterating over a data frame gives the names of its columns, which would pass for texts."""
    if hasattr(documents, "columns"):
        raise UsageError("expected documents, not a table; pass one column, or frame.to_dict('records')")


def in_language(element: Any, language: str | None) -> Document:
    """As `as_document`, in the `language` if one is given."""
    document = as_document(element)
    return dataclasses.replace(document, language=language_code(language)) if language else document


def is_keyed(element: Any) -> bool:
    """Whether it is a pair of a key and a document. A schema's row may be a tuple too, but a named one."""
    return type(element) is tuple and len(element) == 2


def _field(record: Mapping[str, Any], name: str) -> Any:
    """By its name, or by a dotted path."""
    value: Any = record
    for step in [name] if name in record else name.split("."):
        value = value._asdict() if hasattr(value, "_asdict") else value
        if not isinstance(value, Mapping) or step not in value:
            raise UsageError(f"a document needs a field {name!r}; this one has {list(record)}")
        value = value[step]
    return value


def _text(value: Any) -> str:
    """A data frame writes a missing text as None, NaN or pandas's NA."""
    if isinstance(value, str):
        return value
    is_nan = isinstance(value, numbers.Real) and math.isnan(value)
    if is_nan or type(value).__name__ == "NAType" or not value:
        return ""
    raise TypeError(f"a text must be a string, not {type(value).__name__}")


def as_tuple(values: Any) -> tuple[Any, ...]:
    """A single name or path may stand for a collection of them."""
    return (values,) if isinstance(values, str | os.PathLike) else tuple(values)


def option(default: Any, help: str, metavar: str | None = None, **more: Any) -> Any:
    """A field of a dataclass of options, which is also a flag and a config key.

    `more` may hold `choices`, `short` (another flag), `positional`, `required` and `commas` (lists as a,b),
    and the bounds `least` and `most`, which only the command line checks.
    """
    return dataclasses.field(default=default, metadata={"help": help, "metavar": metavar, **more})


def as_options(kind: type[Options], given: Mapping[str, Any], also: Collection[str] = ()) -> Options:
    """The dataclass `kind` from keywords. `also` names the caller's own, which a misspelt one may mean."""
    defaults = {each.name: each.default for each in dataclasses.fields(kind)}  # type: ignore[arg-type]
    for name in given.keys() - defaults.keys():
        known = [*defaults, *also]
        close = difflib.get_close_matches(name, known, 1)
        hint = f"did you mean {close[0]!r}?" if close else f"the options are {', '.join(known)}"
        raise UsageError(f"unknown option {name!r}; {hint}")
    tuples = {name: as_tuple(given[name]) for name in given if isinstance(defaults[name], tuple)}
    return kind(**{**given, **tuples})
