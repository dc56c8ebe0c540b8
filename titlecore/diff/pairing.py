"""Pairs the rows of two outputs that are of one document, in a database, since there may be millions."""

import os
import sqlite3
from collections.abc import Iterator
from typing import Any

import orjson

from titlecore.corpus.identity import stem
from titlecore.results.rereading import own_id
from titlecore.results.row_texts import RowTexts

# `number` counts the rows of a side, and `position` the documents of an input. `content` stands for the
# input's digest, and `spans` is null for a document that could not be served.
_TABLES = """
create table documents (side, number, position, content, source, name, id, is_positional, spans);
create table pairs (old integer primary key, new integer unique);
"""

# What two rows must share besides their id, from the surest sign to the weakest, and which of the rows that
# are left may be paired so. An id says nothing without its file if it is a position, or if others have it.
_PASSES = {
    "content": "content is not null",
    "source": "true",
    "name": "true",
    "null": "not is_positional and id not in (select id from pairs join documents on documents.rowid = old)",
}

# Where an id repeats, the first is paired with the first, and so on.
_PAIR = """
insert into pairs
select min(row), max(row) from (
    select rowid as row, {key} as key, id,
        row_number() over (partition by side, {key}, id order by {order}, rowid) as repeat
    from documents
    where rowid not in (select old from pairs) and rowid not in (select new from pairs) and {condition}
)
group by key, id, repeat having count(*) = 2
"""


def pair(database: sqlite3.Connection, old: RowTexts, new: RowTexts) -> None:
    """Fills the tables `documents` and `pairs`. The latter holds rowids of the former."""
    database.executescript(_TABLES)
    contents: dict[str, int] = {}
    for side, texts in enumerate((old, new)):
        rows = _documents(side, texts, contents)
        database.executemany("insert into documents values (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
    for key, condition in _PASSES.items():
        # The rows of one content have two sources if the file was renamed and then grew.
        order = "position, source" if key == "content" else "source, position"
        database.execute(_PAIR.format(key=key, condition=condition, order=order))


def _documents(side: int, texts: RowTexts, contents: dict[str, int]) -> Iterator[tuple[Any, ...]]:
    last, content, earlier, source, name = None, None, 0, None, ""
    for number, (row, receipt, offset) in enumerate(texts.rows()):
        if receipt is not last:
            digest = receipt and texts.inputs.digest(receipt)
            content = contents.setdefault(digest, len(contents)) if digest else None
            last, earlier = receipt, texts.inputs.earlier(receipt) if receipt else 0
        if row["source"] != source:
            source, name = row["source"], os.path.basename(stem(row["source"]))
        id = own_id(row["id"], row["source"])
        spans = [(each["field"], each["start"], each["end"], each["text"]) for each in row["titles"]]
        stored = None if row.get("reason") else orjson.dumps(spans).decode()  # Text binds faster than bytes.
        yield side, number, earlier + offset, content, source, name, id, int(id != row["id"]), stored
