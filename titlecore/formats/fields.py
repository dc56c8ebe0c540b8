"""Turns a record with named fields (from JSON, Avro, Parquet, XML or a table) into a document."""

import base64
import datetime
import itertools
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from types import NoneType
from typing import Any

import orjson

from titlecore.formats import field_names, json_layouts, labels
from titlecore.formats.decoding import UNDECODED
from titlecore.formats.faults import MAX_NESTING, BadHeader, BadRecord, blame, too_deep
from titlecore.formats.input_file import InputFile, undecodable
from titlecore.formats.label_names import LabelNames
from titlecore.formats.languages import language_code
from titlecore.records import Document, Documents

FORMAT_VERSION = 2
_OWN_KEYS = ("id", "title", "text", "language", "source", "meta")
_MAX_LAYOUTS = 4096

Columns = dict[str, Sequence[Any]]  # Records that have the same keys, in the same order.


def are_all(values: Iterable[Any], *types: type) -> bool:
    return set(map(type, values)).issubset(types)


def json_safe(value: Any, depth: int = 0, *, mend: bool = False) -> Any:
    """`value` in the types that JSON has. With `mend`, lone surrogates become U+FFFD."""
    if isinstance(value, str):
        return UNDECODED.sub("\ufffd", value) if mend and not value.isascii() else value
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int):
        return value if -(1 << 63) <= value < 1 << 64 else str(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, dict | list | tuple):
        if depth >= MAX_NESTING:
            raise BadRecord(*too_deep())
        if isinstance(value, dict):
            return {
                json_safe(str(key), mend=mend): json_safe(item, depth + 1, mend=mend)
                for key, item in value.items()
            }
        return [json_safe(item, depth + 1, mend=mend) for item in value]
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeDecodeError:
            return base64.b64encode(value).decode()
    return value.isoformat() if isinstance(value, datetime.date | datetime.time) else str(value)


def has_json_meta(metadata: dict[str, str]) -> bool:
    """Whether an Avro or Parquet file's `meta` values are JSON text. Refuses a newer format."""
    version = metadata.get("titlecore.format")
    if version is None:
        return False
    if not re.fullmatch("[0-9]{1,9}", version) or int(version) > FORMAT_VERSION:
        raise BadHeader(
            "newer format",
            f"titlecore.format is {version}, and this release reads up to {FORMAT_VERSION}; "
            "upgrade titlecore",
        )
    return metadata.get("titlecore.meta") == "json"


def plain_record(
    record: Any, json_meta: bool, infile: InputFile, keys: Iterable[str] | None = None
) -> dict[str, Any]:
    """An Avro or Parquet record in JSON's types.

    `keys` names the fields that may hold anything but a string or null, where the schema tells.
    """
    if type(record) is not dict:
        raise BadRecord("not an object", "the schema is not that of a record")
    if json_meta and record.get("meta"):
        try:
            record["meta"] = _decoded(record["meta"])
        except (ValueError, TypeError) as error:
            raise blame(error, BadRecord("invalid JSON", f"in meta: {error}")) from None
    elif json_meta and "meta" in record:
        record["meta"] = None
    for key in record if keys is None else keys:
        value = record[key]
        if type(value) is bytes and _is_content(key, infile):
            record[key] = infile.decode_value(value)
            if UNDECODED.search(record[key]):
                raise undecodable()
        elif value is not None and type(value) is not str:
            record[key] = json_safe(value)
    return record


def plain_columns(columns: Columns, json_meta: bool) -> Columns | None:
    """As `plain_record` for each record. None unless that would change nothing but `meta`."""
    columns = dict(columns)
    metas = columns.get("meta") if json_meta else None
    if not all(are_all(each, str, NoneType) for each in columns.values() if each is not metas):
        return None
    try:
        if metas is not None:
            columns["meta"] = [json_safe(_decoded(each)) if each else None for each in metas]
    except (ValueError, TypeError, BadRecord):
        return None
    return columns


def _decoded(meta: Any) -> dict[str, Any]:
    return {key: orjson.loads(value) for key, value in dict(meta).items()}


def _is_content(key: str, infile: InputFile) -> bool:
    part = (field_names.part_of(key) or ("",))[0]
    return part in ("title", "text") or key in (infile.options.title_field, infile.options.text_field)


@dataclass(slots=True)
class _Layout:
    """For one sequence of keys, the key that plays each part."""

    id: str | None
    title: str | None
    text: str | None
    language: str | None
    own: bool  # One of our ingested documents.
    ingested: bool  # It is `own`, in our order, and each field plays its own part.
    nested: bool  # Some part may lie deeper.
    labelled: bool
    has_lists: bool  # They may or may not hold labels.
    may_be_feed: bool
    plain: bool = False  # It has a text, and none of `own`, `nested`, `labelled` and `may_be_feed` applies.


class Fields:
    """The choice of fields depends on a record alone, never on those before it, so any split agrees."""

    def __init__(
        self,
        infile: InputFile,
        named: dict[str, str] | None = None,
        *,
        flat: bool = False,
        hasty: bool = False,
    ) -> None:
        """`named` replaces the user's choice of fields. If `flat`, no name is a dotted path.

        If `hasty`, a record that may hold several is an error, after which the caller looks closer.
        """
        self._hasty = hasty
        self._flat = flat
        self._infile = infile
        self._named = field_names.named(infile.options) if named is None else named
        self._layouts: dict[tuple[str, ...], _Layout] = {}
        self._label_names = LabelNames(infile)
        self._role = infile.role
        self._name = infile.name
        self._language = infile.language

    def document(self, record: dict[str, Any], position: object) -> Document:
        """Takes `record` over as the document's `meta`. Its values must be JSON-safe."""
        keys = tuple(record)
        layout = self._layouts.get(keys) or self._layout(keys)
        if layout.ingested:
            id, title, text, language, source, meta = record.values()
            if (
                type(id) is type(text) is type(language) is type(source) is str
                and id
                and source
                and (title is None or type(title) is str)
                and (meta is None or type(meta) is dict)
            ):
                language = language_code(language) or self._language
                return Document(id, title or None, text, language, source, meta or None)
        own_source = record["source"] if layout.own else None  # A flag may choose this field for a part.
        id = record.pop(layout.id) if layout.id else None
        title = record.pop(layout.title) if layout.title else None
        text = record.pop(layout.text) if layout.text else None
        has_spans = layout.has_lists and labels.has_span_list(record)
        is_plain = layout.plain and not layout.language and not has_spans
        if is_plain and type(text) is str and (title is None or type(title) is str):
            if type(id) is not str or not id:
                id = _identifier(id, record, layout.id) or f"{self._name}#{position}"
            return Document(id, title or None, text, self._language, self._name, record or None)
        language = record.pop(layout.language) if layout.language else None
        if layout.nested:
            id, title, text, language = self._dig(record, layout, [id, title, text, language])
        if (
            self._hasty
            and (layout.may_be_feed or type(text) is not str)
            and _may_hold_several(id, title, text, record)
        ):
            raise BadRecord("several records")
        if type(title) is not str and title is not None:
            title = self._string(title, "title")
        if type(text) is not str:
            text = self._other_text(text, title, keys, layout)
        if type(id) is not str or not id:
            id = _identifier(id, record, layout.id) or f"{self._name}#{position}"
        if language is not None:
            code = language_code(language) if type(language) is str else None
            if code is None and language and layout.language:
                record[layout.language] = language
            language = code
        source = self._name
        if type(own_source) is str and isinstance(record["meta"], dict | None):
            source, record = own_source or source, record["meta"] or {}
        if layout.labelled or has_spans:
            labels.normalise(record, text, self._label_names, required=self._role == "labelled")
        elif self._role == "catalogue" and not title:
            raise BadRecord("no title", _found(keys, "title"))
        return Document(id, title or None, text, language or self._language, source, record or None)

    def documents(self, columns: Columns, positions: Iterable[object]) -> Documents | None:
        """As `document` for each record, and several times faster. None if any needs a closer look."""
        layout = self._layouts.get(keys := tuple(columns)) or self._layout(keys)
        if not (layout.ingested or layout.plain) or layout.has_lists:
            return None
        others: dict[Any, Sequence[Any]] = dict(columns)
        texts = others.pop(layout.text)
        nothing = [None] * len(texts)
        ids, titles, stated = (others.pop(key, nothing) for key in (layout.id, layout.title, layout.language))
        if not layout.id:
            ids = [f"{self._name}#{position}" for position in itertools.islice(positions, len(texts))]
        elif are_all(ids, int):
            ids = list(map(str, ids))
        if layout.ingested:
            sources, metas = others.values()
            if not (are_all(sources, str) and all(sources) and are_all(metas, dict, NoneType)):
                return None
            metas = [each or None for each in metas]
        else:
            rows = zip(*others.values(), strict=True)
            sources = [self._name] * len(texts)
            metas = [dict(zip(others, row, strict=True)) for row in rows] or nothing
        if not (are_all(ids, str) and all(ids) and are_all(texts, str) and are_all(titles, str, NoneType)):
            return None
        if not (
            languages := self._languages(stated, layout) if layout.language else [self._language] * len(texts)
        ):
            return None
        titles = [each or None for each in titles] if "" in titles else titles
        return Documents(ids, titles, texts, languages, sources, metas)

    def _languages(self, stated: Sequence[Any], layout: _Layout) -> list[str | None] | None:
        """None if a value names no language, and so has to be kept among the other fields."""
        if not are_all(stated, str, NoneType):
            return None
        codes = {each: language_code(each) for each in set(stated) if each}
        if not (layout.ingested or all(codes.values())):
            return None
        return [codes.get(each) or self._language for each in stated]

    def salvaged(self, record: dict[str, Any], position: object) -> Document:
        """As `document`, for a record that may hold undecodable bytes. In a side field they become U+FFFD."""
        document = self.document(record, position)
        if UNDECODED.search(f"{document.id}{document.title}{document.text}{document.source}"):
            raise undecodable()
        document.meta = json_safe(document.meta, mend=True)
        return document

    def _layout(self, keys: tuple[str, ...]) -> _Layout:
        chosen: dict[str, str | None] = {}
        for part, name in self._named.items():
            chosen[part] = field_names.find((key for key in keys if key not in chosen.values()), name)
        free = [key for key in keys if key != "titles" and key not in chosen.values()]
        for part in field_names.PARTS:
            if part not in chosen:
                chosen[part] = next(iter(field_names.candidates(free, part)), None)
        if "title" not in self._named and field_names.is_byline(chosen["title"], chosen["text"], self._role):
            chosen["title"] = None
        self._infile.note_fields(**{part: key for part, key in chosen.items() if key is not None})
        wanted = [*self._named, "title" if self._role == "catalogue" else "text"]
        layout = _Layout(
            id=chosen["id"],
            title=chosen["title"],
            text=chosen["text"],
            language=chosen["language"],
            own=set(keys) == set(_OWN_KEYS) and "meta" not in chosen.values(),
            ingested=self._role == "text" and keys == _OWN_KEYS and not self._named,
            nested=not self._flat and any(chosen[part] is None for part in wanted),
            labelled=self._role == "labelled" or (self._role == "text" and labels.may_hold(keys)),
            has_lists=self._role == "text" and any(key in keys for key in labels.COMMON_LISTS),
            may_be_feed=self._hasty and json_layouts.may_be_feed(keys, self._infile),
        )
        special = layout.own or layout.nested or layout.labelled or layout.may_be_feed
        layout.plain = self._role == "text" and layout.text is not None and not special
        if len(self._layouts) >= _MAX_LAYOUTS:
            self._layouts.clear()
        self._layouts[keys] = layout
        return layout

    def _dig(self, record: dict[str, Any], layout: _Layout, values: list[Any]) -> list[Any]:
        """Follows dotted paths, and looks inside a wrapper such as `_source` or `data`."""
        wrapper = None if layout.text or "text" in self._named else _wrapper(record)
        for index, part in enumerate(field_names.PARTS):
            if getattr(layout, part) is not None:
                continue
            if part in self._named:
                path = self._named[part].split(".")
            elif wrapper and (inner := field_names.candidates(record[wrapper], part)):
                path = [wrapper, inner[0]]
            else:
                continue
            values[index] = _take(record, path)
            if values[index] is not None:
                self._infile.note_fields(**{part: ".".join(path)})
        if layout.labelled and values[2] is None and type(record.get("data")) is str:  # An older doccano.
            values[2] = record.pop("data")
            self._infile.note_fields(text="data")
        if wrapper and not record[wrapper]:
            del record[wrapper]
        return values

    def _other_text(self, text: Any, title: str | None, keys: tuple[str, ...], layout: _Layout) -> str:
        if text is not None:
            return self._string(text, "text")
        if title or self._role == "catalogue":
            return ""
        if layout.text is not None:
            raise BadRecord("no text", f"the field {layout.text!r} is null")
        raise BadRecord("no text field", _found(keys, "text"))

    def _string(self, value: Any, part: str) -> str:
        if part == "title" and type(value) in (int, float):  # 1984
            return str(value)
        if isinstance(value, list) and {str}.issuperset(map(type, value)):
            return ("\n" if part == "text" else " ").join(value)
        if isinstance(value, dict):
            inner = field_names.candidates(value, part) or field_names.candidates(value, "text")
            key = next(iter(inner or [k for k in json_layouts.VALUE_KEYS if k in value]), None)
            if key and isinstance(value[key], str):
                return str(value[key])
        kind = {dict: "an object", list: "a list", bool: "true or false"}.get(type(value), "a number")
        raise BadRecord(f"{part} is not a string", f"it is {kind}; --{part}-field takes a dotted path")


def _may_hold_several(id: Any, title: Any, text: Any, others: dict[str, Any]) -> bool:
    if type(title) is list or type(id) is list:
        return True
    if type(text) is list:
        return id is None and any(type(each) is list and len(each) == len(text) for each in others.values())
    return bool(json_layouts.wrapped_lists(others))


def _found(keys: tuple[str, ...], part: str) -> str:
    return f"the fields are {field_names.listing(keys) or 'none'}; pass --{part}-field to name the {part}"


def _identifier(value: Any, record: dict[str, Any], key: str | None) -> str | None:
    if value is None:
        return None
    if type(value) is float and value.is_integer():  # A column of whole numbers with a gap in it.
        return str(int(value))
    if type(value) in (int, float):
        return str(value)
    if isinstance(value, dict) and isinstance(value.get("$oid"), str):
        return str(value["$oid"])
    if key and value != "":
        record[key] = value
    return None


def _wrapper(record: dict[str, Any]) -> str | None:
    inner = [key for key, value in record.items() if isinstance(value, dict)]
    found = [key for key in inner if field_names.candidates(record[key], "text")]
    return found[0] if len(found) == 1 else "data" if "data" in found else None


def _take(value: Any, path: list[str]) -> Any:
    """The value at `path`, which is removed if it is an object's."""
    for depth, step in enumerate(path, 1):
        if isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        elif isinstance(value, dict) and (key := field_names.find(value, step)) is not None:
            value = value.pop(key) if depth == len(path) else value[key]
        else:
            return None
    return value
