"""The document behind each row of tags: from the row if the tag job kept it, or else from the job's input."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

from titlecore.corpus.spare import Spare
from titlecore.formats.options import ReadOptions
from titlecore.records import Document, Row
from titlecore.results.parts import read_part
from titlecore.results.rereading import InputLost, Place, Rereader
from titlecore.results.row_texts import check_titles
from titlecore.storage import FileSystem
from titlecore.works.index.dates import date_fields

_FIELDS = ("title", "text")
_UNKNOWN = "\n"  # Stands for each character of a lost text, so that a title there has a line to itself.
# Each part of a compressed input would otherwise parse all that precedes it.
_spare: Spare[Rereader] = Spare()


@dataclass(frozen=True)
class TagPart:
    """`places` is as `RowTexts.places` gives it, and `number` is the part's among all that the job reads.

    `catalogue` is the checksum of the one that the tag job linked to, or empty.
    """

    number: int
    path: str
    places: tuple[tuple[int | None, Place | str], ...]
    reading: ReadOptions
    catalogue: str


def with_documents(
    part: TagPart, date_field: str | None, files: FileSystem
) -> Iterator[tuple[Row, Document | None, str | None]]:
    """Each row; its document, if it has titles; and why that is only what the row holds of it, if it is."""
    rows, reader = read_part(part.path, files), _spare.take()
    if not reader or reader.options != part.reading:
        reader = Rereader(part.reading, files)
    for count, place in part.places:
        for number, row in enumerate(itertools.islice(rows, count)):
            if not row["titles"]:
                yield row, None, None
            elif all(each["field"] in row for each in row["titles"]) and date_fields(row, date_field):
                yield row, _kept(row), None
            elif isinstance(place, str):
                yield row, _kept(row), place
            else:
                yield row, *_reread(reader, place, number, row)
    _spare.leave(reader)


def _reread(reader: Rereader, place: Place, number: int, row: Row) -> tuple[Document, str | None]:
    try:
        document = reader.document(place, number, row)
        for field in _FIELDS:
            check_titles(row, field, getattr(document, field) or "")
    except InputLost as lost:
        return _kept(row), str(lost)
    return document, None


def _kept(row: Row) -> Document:
    title, text = (row.get(field) or _bare_titles(row, field) for field in _FIELDS)
    return Document(row["id"], title or None, text, source=row["source"], meta=row)


def _bare_titles(row: Row, field: str) -> str:
    text = ""
    for title in sorted(row["titles"], key=lambda title: title["start"]):
        if title["field"] == field:
            text = text.ljust(title["start"], _UNKNOWN)
            text += title["text"][len(text) - title["start"] :]
    return text
