"""The kind of a catalogue's record, which tables give in a field such as `type` or 類型."""

import functools
import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from titlecore.formats import field_names
from titlecore.formats.kind_names import kind_named, may_be_genre
from titlecore.records import Document

# Best first.
_FIELDS = (
    re.compile("kind"),
    re.compile(
        "(work|media|material|resource|item|content|title|document|record)(type|kind)|medium"
        "|(作品|[资資][料源]|文[献獻]|媒[体體]|[馆館]藏)([类類][型别別]|[种種][类類]|種別)"
    ),
    re.compile("type|[类類]型|[种種][类類]|[体體]裁|種別|媒体"),
    re.compile("category|format|form|class|[类類][别別]|分[类類]|形式|ジャンル|カテゴリー?"),
)
_EARLY_RECORDS = 1000
_MOST_REPORTED = 20


def kind_of(record: Document) -> str | None:
    """By the best of its fields that names a kind."""
    return next(filter(None, (kind_named(value) for _, value in _stated(record))), None)


def settled(
    records: Iterable[Document],
    kind: str | None,
    from_the_start: Callable[[], Iterable[Document]],
    unknown: Counter[str],
) -> Iterator[Document]:
    """The records of one file, changed so that `kind_of` needs nothing but the record.

    `kind` is that of the whole file, and overrules the records' own. Only the file's first records tell
    whether 音樂 is a kind or a genre, so that every split agrees. `unknown` counts the values that gave none.
    """
    genres = functools.cache(lambda: _fields_of_genres(itertools.islice(from_the_start(), _EARLY_RECORDS)))
    for record in records:
        if kind:
            record.meta = {"kind": kind} | (record.meta or {}) | {"kind": kind}
        elif record.meta and (stated := _stated(record)):
            for field, value in stated:
                if may_be_genre(value) and field in genres():
                    record.meta["genre"] = record.meta.pop(field)
                elif kind_named(value):
                    break
            else:
                value = stated[0][1][:40]
                unknown[value if value in unknown or len(unknown) < _MOST_REPORTED else "…"] += 1
        yield record


def _fields_of_genres(records: Iterable[Document]) -> set[str]:
    """Those in which values that name no kind are common, and of more sorts than those that clearly do."""
    columns: dict[str, list[str]] = {}
    for field, value in itertools.chain.from_iterable(map(_stated, records)):
        columns.setdefault(field, []).append(value)
    found = set()
    for field, values in columns.items():
        others = [value for value in values if not kind_named(value)]
        clear = {value for value in values if kind_named(value) and not may_be_genre(value)}
        if len(set(others)) > len(clear) and 10 * len(others) > len(values):
            found.add(field)
    return found


def _stated(record: Document) -> list[tuple[str, str]]:
    """Its fields that may name a kind, with their values."""
    meta = record.meta or {}
    return [
        (field, "/".join(said)) for field in _fields(tuple(meta)) if (said := field_names.texts(meta[field]))
    ]


@functools.lru_cache(maxsize=4096)
def _fields(names: tuple[str, ...]) -> list[str]:
    return field_names.matching(names, *_FIELDS)
