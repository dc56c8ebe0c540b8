"""The records that flow through every job."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, NotRequired, TypedDict, TypeVar

Row = dict[str, Any]
_Item = TypeVar("_Item")

BATCH_CHARACTERS = 1 << 18
DOCUMENT_WEIGHT = 32  # What a document costs besides its text, in characters.


@dataclass(slots=True)
class Document:
    """One input record. A catalogue record has a title, and its summary or nothing as text.

    `language` is None until a field, a flag or the script has decided it. `meta` holds the record's
    other fields as JSON values. A labelled record has `meta["titles"]` and perhaps `meta["neutral"]`:
    lists of `[start, end]` in the code points of `text`. `meta["kinds"]` has each title's kind, or "".
    """

    id: str
    title: str | None
    text: str
    language: str | None = None
    source: str = ""
    meta: dict[str, Any] | None = None


_values = operator.attrgetter(*(each.name for each in fields(Document)))


class Documents(Sequence[Document]):
    """Documents as a column for each field, since an object for each costs more than tagging a short text.

    A `Document` is made whenever one is asked for, so changing it changes nothing here.
    """

    def __init__(self, *columns: Sequence[Any]) -> None:
        self._columns = columns
        self.ids, self.titles, self.texts, self.languages, self.sources, self.metas = columns

    @classmethod
    def of(cls, documents: Sequence[Document]) -> Documents:
        if isinstance(documents, cls):
            return documents
        return cls(*zip(*map(_values, documents), strict=True) if documents else [()] * len(fields(Document)))

    @classmethod
    def joined(cls, parts: Sequence[Sequence[Document]]) -> Documents:
        columns = zip(*(cls.of(part)._columns for part in parts or [[]]), strict=True)
        return cls(
            *(each[0] if len(each) == 1 else functools.reduce(operator.iadd, each, []) for each in columns)
        )

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, position: Any) -> Any:
        kind = Documents if isinstance(position, slice) else Document
        return kind(*[column[position] for column in self._columns])

    def __iter__(self) -> Iterator[Document]:
        return map(Document, *self._columns)

    def take(self, positions: Sequence[int]) -> Documents:
        if len(positions) < 2:
            return Documents.of([self[i] for i in positions])
        return Documents(*map(operator.itemgetter(*positions), self._columns))

    def replaced(self, documents: Mapping[int, Document]) -> Documents:
        """With these in place of those at their positions."""
        columns = list(map(list, self._columns))
        for position, document in documents.items():
            for column, value in zip(columns, _values(document), strict=True):
                column[position] = value
        return Documents(*columns)


class Title(TypedDict):
    """A tagged span.

    `text` is `[start:end]` of the document's `field`, in code points and without its marks. `record`
    is the id of a catalogue's record. `same_as` is the title in the same document of which this one is a
    short form or another name.
    """

    field: str
    start: int
    end: int
    text: str
    score: float
    evidence: str
    kind: str | None
    record: str | None
    same_as: str | None


class Headline(TypedDict):
    """`words` are the selected words, best first. `reason` says why a document could not be served.

    `confidence` is the chance that the headline can be published unchanged.
    """

    headline: str
    words: list[str]
    confidence: float
    needs_review: bool
    method: NotRequired[str]
    candidates: NotRequired[list[dict[str, Any]]]
    reason: NotRequired[str]


@dataclass(frozen=True, slots=True)
class Reject:
    """A record that could not be read. `reason` is short and fixed, so that rejects can be counted by it."""

    file: str
    position: str
    reason: str
    detail: str = ""
    record: bytes = b""


def weight(document: Document) -> int:
    """How much of a batch the document fills."""
    return len(document.text) + DOCUMENT_WEIGHT


def batched(documents: Iterable[Document], characters: int = BATCH_CHARACTERS) -> Iterator[list[Document]]:
    """Groups documents into lists of about `characters`, which compiled loops take in one call."""
    return (batch for batch, _ in weighed_batches(documents, weight, characters))


def weighed_batches(
    items: Iterable[_Item], weigh: Callable[[_Item], int], limit: int = BATCH_CHARACTERS
) -> Iterator[tuple[list[_Item], int]]:
    """Each batch with its weight. Only the last weighs less than `limit`."""
    batch: list[_Item] = []
    size = 0
    for item in items:
        batch.append(item)
        size += weigh(item)
        if size >= limit:
            yield batch, size
            batch, size = [], 0
    if batch:
        yield batch, size
